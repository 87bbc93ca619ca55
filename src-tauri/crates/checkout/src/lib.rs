//! The folder that a chat works in: the user's own `git`, scripts and terminals. This crate knows nothing of tickets,
//! projects or the store.
//!
//! Every call blocks, so it belongs on a plain thread, and every call can be repeated after a crash.
//! Commits and trees are their full ids.

pub mod editor;
mod error;
mod files;
mod gh;
mod git;
pub mod lines;
mod lock;
mod patterns;
mod proposal;
pub mod reading;
mod repository;
mod screen;
pub mod script;
mod status;
mod terminal;
mod travel;
mod trees;
mod worktree;

pub use files::{Stamp, remove as remove_path, stamp_of};
pub use gh::gh_token;
pub use git::Git;
pub use proposal::{Proposal, propose};
pub use repository::{
    CopiedFile, DiffStat, FastForward, Leftovers, Push, Repository, free_branch_name_among,
};
pub use sconce_process::Environment;
pub use screen::{Screen, TerminalText};
pub use status::status_report;
pub use terminal::Terminal;
pub use travel::{AtHome, Home, Sender, Traits, WorkFiles, check_ids};
pub use trees::{
    Change, Checkout, Disk, Entry, Footprint, InTree, LARGEST_RECORDED, Left, Mark, Obstacles, Recorded,
    Replacements, Reversal, Series, Step, is_in_repository, prune_objects, repositories_below,
};
pub use worktree::{Prepared, Refusal, Snapshot, Worktree};
