//! What these operations take and give.

use sconce_model::agent::PermissionMode;
use sconce_model::grant::Grant;
use sconce_model::ids::{PresetName, ProjectId, SessionId, TicketId, UploadId};
use sconce_model::trust::{RepositoryProgram, TrustState};
use sconce_model::usage::Usage;
use serde::{Deserialize, Serialize};
use specta::Type;

/// Where a composer's next message goes.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", content = "id", rename_all = "snake_case")]
pub enum Composing {
    Chat(SessionId),
    NewChat(ProjectId),
}

/// Whatever is left out comes from the project, and a chat that names no project joins `default`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct NewChat {
    pub text: String,
    #[specta(optional)]
    pub files: Option<Vec<Upload>>,
    /// Empty means the instance's own.
    #[specta(optional)]
    pub model: Option<String>,
    #[specta(optional)]
    pub project: Option<ProjectId>,
    #[specta(optional)]
    pub ticket: Option<TicketId>,
    #[specta(optional)]
    pub provider: Option<String>,
    #[specta(optional)]
    pub preset: Option<PresetName>,
    #[specta(optional)]
    pub permission_mode: Option<PermissionMode>,
}

/// Where a chat's messages come from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub name: String,
    /// `dm`, `channel` or `thread`.
    pub channel_kind: Option<String>,
}

impl Origin {
    pub fn window() -> Self {
        Self::named("ui")
    }

    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), channel_kind: None }
    }
}

#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "set", content = "to", rename_all = "snake_case")]
pub enum ChatEdit {
    Title(String),
    Archived(bool),
    Pinned(bool),
    Preset(PresetName),
    Provider(String),
    /// Empty means the instance's own.
    Model(String),
    /// Takes back an "Allow for this chat".
    Revoke(Grant),
    /// `None` follows the project.
    PermissionMode(Option<PermissionMode>),
    /// The chat leaves its ticket and takes its notes.
    Project(Option<ProjectId>),
}

/// What a folder's own configuration would have agents run.
#[derive(Clone, Debug, Serialize, Type)]
pub struct TrustView {
    /// What the answer holds for, with the home folder as `~`.
    pub repository: String,
    pub state: TrustState,
    pub programs: Vec<ProgramView>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct ProgramView {
    #[serde(flatten)]
    pub program: RepositoryProgram,
    pub is_trusted: bool,
}

/// A file that is attached to a draft or a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Upload {
    pub id: UploadId,
    pub name: String,
    pub size: u32,
    /// A preview can be fetched.
    pub is_image: bool,
}

#[derive(Clone, Debug, Default)]
pub struct TurnEnd {
    /// False where the agent could not start, so that the messages are still unsent.
    pub began: bool,
    pub text: String,
    pub interrupted: bool,
    pub failure: Option<String>,
    pub usage: Option<Usage>,
}
