//! What these operations take and give.

use std::collections::BTreeMap;
use std::str::FromStr;

use sconce_model::Error;
use sconce_model::agent::PermissionMode;
use sconce_model::auto_create::AutoCreateRule;
use sconce_model::board::{BoardPatch, Column, Field};
use sconce_model::branches::{Branches, Check, Reviewer};
use sconce_model::command_patterns::PatternsPatch;
use sconce_model::dependency::BlockerState;
use sconce_model::ids::{NoteId, PresetName, ProjectId, SessionId, TicketKey};
use sconce_model::integrations::Integrations;
use sconce_model::note::{Audience, NoteScope};
use sconce_model::spending::Budget;
use sconce_model::ticket::TicketPatch;
use sconce_model::time::Time;
use sconce_model::unattended::Autopilot;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::core::viewer::{ChatBrief, PersonRef};

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ProjectRow {
    pub id: ProjectId,
    pub name: String,
    pub icon: String,
    /// Archived chats are not counted. `None` while the data folder is being opened.
    pub chats: Option<u32>,
    /// Those that are not finished.
    pub open_tickets: u32,
    /// The caller's "Pin as default".
    pub pinned: bool,
    /// `default` or a personal project: it cannot be deleted.
    pub protected: bool,
    pub tickets_enabled: bool,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct BoardSettings {
    pub enabled: bool,
    pub columns: Vec<Column>,
    pub tickets_by_status: BTreeMap<String, u32>,
    pub fields: Vec<Field>,
    /// 0 is off.
    pub followup_after_sec: u32,
    pub followup_prompt: String,
    /// What is sent while `followup_prompt` is empty.
    pub built_in_followup_prompt: String,
    /// 0 is off.
    pub auto_resolve_after_sec: u32,
    pub auto_create: Vec<AutoCreateRule>,
    /// With secrets masked.
    pub integrations: Integrations,
    pub autopilot: Autopilot,
    /// What is sent while autopilot's prompt is empty.
    pub built_in_autopilot_prompt: String,
    pub budget: Budget,
    pub check: Check,
    pub branches: Branches,
    pub reviewer: Reviewer,
    pub started_status: String,
    pub review_status: String,
}

#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FolderChoice {
    Managed,
    /// As it was typed or pasted.
    Custom {
        path: String,
    },
}

/// Whatever is left out stays as it is. A blank provider, model or fallback clears it.
#[derive(Clone, Debug, Default, Deserialize, Type)]
pub struct ProjectPatch {
    #[specta(optional)]
    pub name: Option<String>,
    #[specta(optional)]
    pub icon: Option<String>,
    #[specta(optional)]
    pub description: Option<String>,
    #[specta(optional)]
    pub folder: Option<FolderChoice>,
    #[specta(optional)]
    pub preset: Option<PresetName>,
    #[specta(optional)]
    pub provider: Option<String>,
    #[specta(optional)]
    pub model: Option<String>,
    #[specta(optional)]
    pub fallback: Option<String>,
    #[specta(optional)]
    pub system_addon: Option<String>,
    #[specta(optional)]
    pub permission_mode: Option<PermissionMode>,
    /// Replaced whole.
    #[specta(optional)]
    pub sandbox_hosts: Option<Vec<String>>,
    #[specta(optional)]
    pub command_patterns: Option<PatternsPatch>,
    #[specta(optional)]
    pub board: Option<BoardPatch>,
    /// Replaced whole. A masked secret stays as it is.
    #[specta(optional)]
    pub integrations: Option<Integrations>,
    /// A blank status turns it off.
    #[specta(optional)]
    pub autopilot: Option<Autopilot>,
    #[specta(optional)]
    pub budget: Option<Budget>,
    #[specta(optional)]
    pub check: Option<Check>,
    #[specta(optional)]
    pub branches: Option<Branches>,
    #[specta(optional)]
    pub reviewer: Option<Reviewer>,
    #[specta(optional)]
    pub checkpoints: Option<bool>,
    /// A runner's name. `local` or blank means this machine.
    #[specta(optional)]
    pub runner: Option<String>,
    /// Blank means none.
    #[specta(optional)]
    pub started_status: Option<String>,
    #[specta(optional)]
    pub review_status: Option<String>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct TicketLink {
    pub key: TicketKey,
    pub title: String,
    pub state: BlockerState,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct TicketBrief {
    pub key: TicketKey,
    pub title: String,
}

#[derive(Clone, Debug, Default, Deserialize, Type)]
pub struct NewTicket {
    pub values: TicketPatch,
    /// An id from another tracker. With none, one is generated.
    #[specta(optional)]
    pub id: Option<String>,
    /// A chat to attach. It lends its title where `values` has none.
    #[specta(optional)]
    pub session: Option<SessionId>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct HistoryPage {
    /// Newest first.
    pub items: Vec<HistoryRow>,
    /// `None` where many more follow, since counting them would read them.
    pub total: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct HistoryRow {
    pub at: Time,
    pub by: ActorKind,
    /// The person, or the one for whom an agent or token acted.
    pub person: Option<PersonRef>,
    /// The agent's chat, unless it was deleted.
    pub chat: Option<ChatBrief>,
    /// Reads on from the actor's name: "moved it from Open to Done".
    pub what: String,
    /// The description that this change replaced.
    pub earlier_text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ActorKind {
    Person,
    Agent,
    Api,
    System,
    /// The file was edited outside Sconce.
    Hand,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct NoteList {
    /// Where they live: the ticket, for a chat that is on one.
    pub scope: NoteScope,
    /// Those that were asked for, oldest first.
    pub notes: Vec<NoteView>,
    /// How many there are in all.
    pub total: u32,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct NoteView {
    pub id: NoteId,
    pub scope: NoteScope,
    pub body: String,
    pub audience: Audience,
    pub checkable: bool,
    pub done: bool,
    pub hidden: bool,
    /// The person's present name, or "unknown user".
    pub author: String,
    pub by_me: bool,
    pub via_agent: bool,
    /// The chat that it was written from, and travels with.
    pub source: Option<ChatBrief>,
    pub created_at: Time,
    pub updated_at: Time,
}

/// Of the lists that other programs get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Order {
    #[default]
    Newest,
    Rank,
}

impl FromStr for Order {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        match written.trim() {
            "" | "newest" => Ok(Self::Newest),
            "rank" => Ok(Self::Rank),
            _ => Err(Error::invalid("order", "order must be “rank” or “newest”, or left out.")),
        }
    }
}
