//! What drivers, transcripts and the window all say about an agent, whichever CLI it is.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ProviderKind {
    #[default]
    Claude,
    Codex,
    Gemini,
    Opencode,
    /// Any other command that speaks the Agent Client Protocol.
    Acp,
}

impl ProviderKind {
    /// The kinds that have an instance before anyone adds one.
    pub const BUILT_IN: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Opencode];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Acp => "acp",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PermissionMode {
    /// Ask before commands and edits.
    #[default]
    Ask,
    /// Edit files unasked; ask before commands.
    Edits,
    /// Never ask.
    Full,
}

/// What a probe of a CLI found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct Health {
    pub state: HealthState,
    pub path: Option<String>,
    pub version: Option<String>,
    /// What is wrong, as a sentence. Empty when ready.
    pub problem: String,
    /// A command to run in a terminal that mends it.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum HealthState {
    Ready,
    NotFound,
    TooOld,
    LoggedOut,
    Broken,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Shell,
    Read,
    Edit,
    Search,
    Fetch,
    /// One of Sconce's own ticket and note tools.
    Sconce,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Type)]
pub struct ToolCall {
    pub id: String,
    /// The CLI's name for the tool; for Sconce's own, the bare name such as `notes_add`.
    pub name: String,
    pub kind: ToolKind,
    /// What it acts on: the exact command, a path, a pattern or a URL. May be empty.
    pub subject: String,
    /// The arguments as JSON text. Empty when the CLI does not report them.
    pub input: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct PermissionRequest {
    pub id: String,
    pub call: ToolCall,
    /// For an edit: what would change, as unified diff lines.
    pub diff: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allow,
    Deny,
}

/// A command, such as a dev server, that the agent left running between turns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct BackgroundCommand {
    pub id: String,
    pub command: String,
}
