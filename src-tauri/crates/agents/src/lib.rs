//! Agent processes behind one interface. This crate knows nothing of tickets, projects or the store.
//!
//! `run` owns a process and its timers. A driver only translates: it turns the CLI's messages into
//! calls on `Chat`, which keeps the promises that [`Event`] makes and applies the permission mode.
//! Nothing here reads this process's own environment, but for the home folder in [`repository_programs`].

mod attachments;
mod chat;
mod drivers;
mod early;
mod environment;
mod failure;
mod health;
mod interface;
mod lenient;
mod offers;
mod permissions;
mod process;
mod program;
mod repository;
mod rpc;
mod run;
mod sandbox;
pub mod saved;
mod scratch;
mod terminal;
mod text;

pub use early::StartingFiles;
pub use environment::user_environment;
pub use health::probe;
pub use interface::*;
pub use program::own_program;
pub use repository::repository_programs;
pub use run::spawn;
pub use terminal::{posix_terminal_command, shell_words, terminal_command};
