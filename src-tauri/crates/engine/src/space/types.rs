use sconce_model::ids::{ProjectId, SessionId, TicketKey};
use sconce_model::time::Time;
use serde::Serialize;
use specta::Type;

/// A number of bytes. JavaScript holds it exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
pub struct ByteCount(#[specta(type = u32)] pub u64);

#[derive(Clone, Debug, Serialize, Type)]
pub struct SpaceView {
    pub measured_at: Time,
    /// The sum of the next three, and of `kinds`.
    pub total: ByteCount,
    pub in_data_folder: ByteCount,
    pub in_worktrees: ByteCount,
    /// What only Sconce's hidden refs hold.
    pub in_repositories: ByteCount,
    /// Every kind, the largest first.
    pub kinds: Vec<SpaceRow>,
    /// The largest few projects, chats and worktrees, each in that order.
    pub largest: Vec<LargeItem>,
    pub leftovers: Vec<Leftover>,
    /// Files, folders and repositories that could not be measured.
    pub unreadable: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SpaceKind {
    Tickets,
    Chats,
    Attachments,
    WorkingFolders,
    Worktrees,
    KeptWork,
    BeforeRestore,
    Other,
    Checkpoints,
    SearchIndex,
    Caches,
    Logs,
    Deliveries,
    Running,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct SpaceRow {
    pub kind: SpaceKind,
    pub label: String,
    /// How much of it there can be, or for how long.
    pub bound: String,
    /// It is the user's content. Otherwise Sconce keeps it within its bound.
    pub is_yours: bool,
    pub bytes: ByteCount,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct LargeItem {
    pub subject: SpaceSubject,
    pub name: String,
    pub bytes: ByteCount,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SpaceSubject {
    /// With its chats and its worktrees.
    Project {
        id: ProjectId,
    },
    Chat {
        id: SessionId,
    },
    Worktree {
        key: TicketKey,
    },
}

/// Nothing uses it, but it may be the only copy of someone's work.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Leftover {
    pub kind: LeftoverKind,
    pub path: String,
    pub bytes: ByteCount,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LeftoverKind {
    BeforeRestore {
        name: String,
    },
    /// No ticket's open work is in it.
    Worktree,
    /// The path is the repository's.
    KeptWork {
        refs: u32,
    },
}
