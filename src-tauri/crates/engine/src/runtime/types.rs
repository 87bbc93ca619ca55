//! What these operations take and give.

use sconce_model::agent::{PermissionRequest, ToolKind};
use sconce_model::grant::Grant;
use sconce_model::ids::{MessageId, PersonId, ProjectId, RunnerName, SessionId, TicketId};
use sconce_model::time::Time;
use sconce_model::transcript::{NoticeKind, Role};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::core::events::Block;
use crate::guards::types::UsageView;
use crate::sessions::types::{NewChat, Upload};

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ChatRow {
    pub id: SessionId,
    pub title: String,
    pub project: Option<ProjectId>,
    pub ticket: Option<TicketId>,
    /// `ui`, `slack`, `telegram`, `rest`, or another.
    pub origin: String,
    #[serde(skip)]
    pub began_by: Option<PersonId>,
    pub last_active: Time,
    pub activity: Activity,
    /// The runner without which its turn cannot start.
    pub awaited_runner: Option<RunnerName>,
    pub pinned: bool,
    pub archived: bool,
    /// Its last reply has not been seen.
    pub is_unread: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Activity {
    Idle,
    /// Holds messages that the agent never got, after a stop or a failed start.
    Unsent,
    /// Position 1 is next in line.
    Queued {
        position: u32,
    },
    Starting,
    Working {
        tool: Option<ToolBrief>,
    },
    /// Waits for a person to answer a question, or else to approve something.
    Waiting {
        question: bool,
    },
}

impl Activity {
    pub fn is_under_way(&self) -> bool {
        !matches!(self, Self::Idle | Self::Unsent)
    }

    /// Wick's word for it.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Idle | Self::Unsent => "idle",
            Self::Queued { .. } => "queued",
            Self::Starting | Self::Working { .. } | Self::Waiting { .. } => "running",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ToolBrief {
    pub name: String,
    pub kind: ToolKind,
    pub subject: String,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct RequestView {
    #[serde(flatten)]
    pub request: PermissionRequest,
    /// What allowing it for the chat or project would remember. `None` where nothing can be.
    pub grant: Option<Grant>,
    /// The command patterns that would cover it. Only the owner is offered any.
    pub patterns: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct WaitingRequest {
    /// Names it across chats.
    pub handle: String,
    pub chat: ChatRow,
    pub request: RequestView,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Also approves a plan.
    Allow,
    AllowInChat,
    AllowInProject,
    /// Also declines a question or a plan.
    Deny,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct TerminalCommand {
    pub command: String,
    /// Variables that the instance sets or unsets. They are not in the command, since they may be secret.
    pub variables: Vec<String>,
    /// What is said in the terminal is added to the transcript.
    pub comes_back: bool,
    /// The runner that has the conversation, and on which the command is to be run.
    pub runner: Option<String>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct PoolStatus {
    /// Processes that hold a slot, idle ones included.
    pub slots_used: u32,
    /// 0 means no cap.
    pub cap: u32,
    /// Every chat that has a process.
    pub running: Vec<ChatRow>,
    /// In the order in which they will start.
    pub queued: Vec<ChatRow>,
    /// How many chats quitting would cut short: mid-turn, or with a background command.
    pub busy: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct TurnView {
    /// A reply keeps its key from its first word until it is stored.
    pub key: String,
    /// For a user turn, unless Wick or an earlier release logged it.
    pub message_id: Option<MessageId>,
    pub role: Role,
    pub at: Time,
    /// For a user turn: `ui`, a channel, or `ticket` for a follow-up.
    pub source: String,
    pub provider: String,
    pub blocks: Vec<Block>,
    pub attachments: Vec<Upload>,
    pub interrupted: bool,
    pub is_error: bool,
    /// The reply opened with `[silent]`, which is left out of its text.
    pub silent: bool,
    pub notice: Option<NoticeKind>,
    pub usage: Option<UsageView>,
    /// It was taken back, and the model no longer sees it.
    pub is_rewound: bool,
    /// A reply whose checkpoint shows changed files.
    pub has_changes: bool,
    /// Set while the reply streams: the last [`StreamUpdate`] that these blocks hold.
    pub revision: Option<u32>,
}

/// Where the message that is being typed will go.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Upcoming {
    Chat(SessionId),
    /// With the beginning of its text.
    NewChat(NewChat),
}

impl Upcoming {
    /// Without what is typed and attached.
    pub(crate) fn choices(&self) -> Self {
        match self.clone() {
            Self::NewChat(new) => Self::NewChat(NewChat { text: String::new(), files: None, ..new }),
            chat => chat,
        }
    }
}
