//! What these operations take and give.

use std::collections::HashSet;

use sconce_model::ids::{RunnerName, SessionId};
use sconce_model::review::{CommentState, LineRange, Side};
use sconce_model::time::Time;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::sessions::types::Upload;

/// Which changes to show.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DiffScope {
    /// A ticket's work against its base. With no branch, what changed since the commit at which the chat began.
    All,
    Uncommitted,
    SinceLooked,
    /// `turn` is the key of a reply.
    Turn {
        chat: SessionId,
        turn: String,
    },
}

#[derive(Clone, Debug, Default, Serialize, Type)]
pub struct Diff {
    /// By path.
    pub files: Vec<ChangedFile>,
    /// How many more have changed than are listed.
    pub unlisted: u32,
    /// Sentences on what could not be read.
    pub problems: Vec<String>,
    pub has_repository: bool,
    /// Whether the files can be discarded and edited from this view.
    pub can_change: bool,
    /// Where the files are, unless that is this machine.
    pub runner: Option<RunnerName>,
    /// Names the files as they are shown. Comments and "looked" refer to it.
    pub snapshot: String,
    /// Whether there is an earlier look to compare with.
    pub has_looked: bool,
    /// The turns that changed files and are not rewound, oldest first.
    pub turns: Vec<TurnChoice>,
    /// A chat is long, and `turns` has only its latest.
    pub has_earlier_turns: bool,
    /// With their lines as they are in this view. Dismissed ones are left out.
    pub comments: Vec<CommentView>,
    /// The person's latest discards and edits that are not undone, newest first.
    pub edits: Vec<EditView>,
    /// `None` without a ticket's branch.
    pub branch: Option<BranchFacts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
pub struct BranchFacts {
    /// Its own, without merges.
    pub commits: u32,
    /// The base's commits that it lacks.
    pub behind: u32,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct TurnChoice {
    pub chat: SessionId,
    pub turn: String,
    /// The start of the message that it answered.
    pub label: String,
    pub at: Time,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct ChangedFile {
    /// Names the file and both its versions, so it differs once the file has changed again.
    pub key: String,
    pub path: String,
    /// Where it was renamed from.
    pub old_path: Option<String>,
    pub change: FileChange,
    /// `None` for a binary or a huge file.
    pub lines: Option<LineCounts>,
    /// A sentence, where it became executable or a link, or stopped being one.
    pub mode_change: Option<String>,
    /// A lock file, or one that a program wrote. It starts folded.
    pub is_generated: bool,
    pub is_viewed: bool,
    /// By one of the agent's editing tools. It is only told in a shared folder, where others change files too.
    pub is_touched: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Modified,
    Added,
    Deleted,
    Renamed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
pub struct LineCounts {
    pub added: u32,
    pub removed: u32,
}

/// A changed file's two versions. A side that does not exist is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileContent {
    /// Lines end in `\n` alone, however the file has them.
    Text {
        old: Option<String>,
        new: Option<String>,
        /// A sentence on a change that the lines do not show, such as of line endings.
        note: Option<String>,
        can_edit: bool,
        can_discard_hunks: bool,
    },
    /// As `data:` URLs.
    Picture { old: Option<String>, new: Option<String> },
    /// Why there are no lines to show.
    Summary { text: String },
}

/// Lines are counted from 1. Where a side has no lines, its start is the line before which they would be.
#[derive(Clone, Copy, Debug, Deserialize, Type)]
pub struct Hunk {
    pub old_start: u32,
    pub old_lines: u32,
    pub new_start: u32,
    pub new_lines: u32,
}

/// What a person does to a changed file. It is refused if the file is no longer what its key says.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileEdit {
    DiscardFile,
    DiscardHunk {
        hunk: Hunk,
    },
    /// The whole file, with `\n`. It keeps its own line endings.
    Write {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct EditView {
    pub id: String,
    /// "Discarded src/cart.js".
    pub label: String,
    pub at: Time,
}

#[derive(Clone, Debug, Deserialize, Type)]
pub struct NewComment {
    pub snapshot: String,
    pub key: String,
    pub side: Side,
    pub lines: LineRange,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CommentEdit {
    /// Only of a draft.
    Text { text: String },
    /// Makes a draft of a reviewer's remark, or of a comment that was sent.
    AddToRequest,
    /// Removes it, whatever its state.
    Dismiss,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct CommentView {
    pub id: String,
    /// The file's name in this view, which need not list it.
    pub path: String,
    pub side: Side,
    pub lines: LineRange,
    /// The lines as they read when it was written.
    pub code: String,
    pub text: String,
    /// The provider key of the reviewer that wrote it.
    pub reviewer: Option<String>,
    pub state: CommentState,
    /// Its lines have changed since it was written. For removed lines: they are back.
    pub has_changed: bool,
}

/// What a rewind would do, or did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct RewindPlan {
    pub turns: u32,
    /// The files that go back to what they were, or go away.
    pub files: Vec<String>,
    /// Those of them that go away.
    pub deleted: Vec<String>,
    /// The files that stay as they are, each with the reason.
    pub left: Vec<LeftFile>,
    /// Sentences on what else is not taken back.
    pub notes: Vec<String>,
}

impl RewindPlan {
    pub fn restored(&self) -> Vec<String> {
        let deleted: HashSet<_> = self.deleted.iter().collect();
        self.files.iter().filter(|path| !deleted.contains(path)).cloned().collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct LeftFile {
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct Rewound {
    pub plan: RewindPlan,
    /// What the person had written, for the composer. Empty where Sconce wrote the message.
    pub message: String,
    /// Its attachments, as a draft's.
    pub files: Vec<Upload>,
}
