//! What these operations take and give.

use sconce_model::branches::{Branches, Check};
use sconce_model::ids::ProjectId;
use sconce_model::review::LineRange;
use serde::{Deserialize, Serialize};
use specta::Type;

/// What turning branches on would begin with, from what the repository holds.
#[derive(Clone, Debug, Serialize, Type)]
pub struct BranchProposal {
    pub branches: Branches,
    pub check: Check,
    /// The repository's branches, for the base.
    pub bases: Vec<String>,
}

/// What a folder would be as a project.
#[derive(Clone, Debug, Serialize, Type)]
pub struct FolderFacts {
    pub folder: String,
    pub name: String,
    /// The project that has this folder already.
    pub existing: Option<ProjectId>,
    pub proposal: Option<BranchProposal>,
    /// Why it can have no branches.
    pub problem: Option<String>,
}

/// How a check, a landing or a trial came out.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Verification {
    pub passed: bool,
    /// A sentence.
    pub summary: String,
    pub output: String,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct WorktreesView {
    /// As it was set. Empty means the usual one.
    pub chosen: String,
    pub folder: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TerminalKind {
    Shell,
    /// The project's `run` script.
    Run,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct TerminalView {
    /// A terminal that is started again has a new one.
    pub id: String,
    pub kind: TerminalKind,
    pub is_running: bool,
    /// Where the `run` script serves, once it says so or listens on the ticket's port.
    pub address: Option<String>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct TerminalOutput {
    pub text: String,
    /// Where to read on from.
    pub next: f64,
    /// A reader has had this text before, so the questions in it must not be answered again.
    pub is_replay: bool,
    /// A sentence, once the program has ended and all is read.
    pub ended: Option<String>,
}

/// What a reviewer says of some lines.
#[derive(Clone, Debug)]
pub struct Remark {
    pub path: String,
    pub lines: LineRange,
    pub text: String,
}
