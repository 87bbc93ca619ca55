//! What each kind of file is called, and its bound. `docs/data-folder.md` has them in full.

use super::types::{ByteCount, SpaceKind, SpaceRow};
use super::{DAYS_OF_LOGS, DAYS_OF_SCRIPT_OUTPUT, LOG_MB_A_DAY};
use crate::integrations::outbox::{DAYS_TO_WAIT, MOST_WAITING_LONG};
use crate::runtime::checkpoints::DAYS_KEPT;

pub(super) fn row(kind: SpaceKind, bytes: u64) -> SpaceRow {
    let row = |is_yours, label: &str, bound: &str| SpaceRow {
        kind,
        label: label.to_owned(),
        bound: bound.to_owned(),
        is_yours,
        bytes: ByteCount(bytes),
    };
    let yours = |label, bound| row(true, label, bound);
    let bounded = |label, bound: &str| row(false, label, bound);
    match kind {
        SpaceKind::Tickets => yours("Tickets and notes", "Until you delete the ticket or its project"),
        SpaceKind::Chats => yours("Chats", "Until you delete the chat. Archiving frees nothing"),
        SpaceKind::Attachments => yours("Attached files", "Until you delete their chat or ticket"),
        SpaceKind::WorkingFolders => {
            yours("Managed folders", "Until you delete the project or chat that works in them")
        }
        SpaceKind::Worktrees => yours("Worktrees", "Until their ticket lands, or its work is discarded"),
        SpaceKind::KeptWork => {
            yours("Kept work", "Files saved from removed worktrees, until you delete them")
        }
        SpaceKind::BeforeRestore => yours("Data from before a restore", "Until you remove it"),
        SpaceKind::Other => {
            yours("Settings and the rest", "Presets, drafts, and whatever else is in the folder")
        }
        SpaceKind::Checkpoints => {
            bounded("Checkpoints", &format!("{DAYS_KEPT} days. Git’s own clean-up then frees the space"))
        }
        SpaceKind::SearchIndex => {
            bounded("Search index", "Grows with your text, and reuses the space of deleted text")
        }
        SpaceKind::Caches => {
            bounded("Caches", &format!("Files that Changes has shown, for {DAYS_KEPT} days"))
        }
        SpaceKind::Logs => bounded(
            "Logs",
            &format!(
                "{DAYS_OF_LOGS} days, of up to {LOG_MB_A_DAY} MB each. Finished checks’ output stays {DAYS_OF_SCRIPT_OUTPUT} days"
            ),
        ),
        SpaceKind::Deliveries => bounded(
            "Queued deliveries",
            &format!("Only a webhook’s newest {MOST_WAITING_LONG} wait longer than {DAYS_TO_WAIT} days"),
        ),
        SpaceKind::Running => {
            bounded("Change log and undo", "About 4 MB, and what you can undo until Sconce quits")
        }
    }
}
