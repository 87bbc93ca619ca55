//! A ticket's history, in words. Names and labels are today's.

use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::board::BoardConfig;
use sconce_model::history::{HistoryEntry, HistoryEvent};
use sconce_model::ids::{SessionId, TicketKey};
use sconce_model::text::clip;

use super::types::{ActorKind, HistoryPage, HistoryRow};
use crate::core::paging::Slice;
use crate::core::viewer::Viewer;
use crate::core::{Core, access};

/// How many rows past a page are counted.
const COUNTED_AHEAD: usize = 50;

subject!(History, core: Core);

impl History<'_> {
    /// For people only: it tells of hidden notes too.
    pub fn of(&self, actor: &Actor, key: &TicketKey, slice: Slice) -> Result<HistoryPage> {
        access::person(actor)?;
        let enough = (slice.offset.saturating_add(slice.limit) as usize).saturating_add(COUNTED_AHEAD);
        let (mut entries, mut rows) = (Vec::new(), 0);
        for entry in self.core.store.history(key)? {
            let entry = entry?;
            rows += entry.events.len();
            entries.push(entry);
            if rows > enough {
                break;
            }
        }
        let viewer = self.core.viewer(actor);
        let board = &access::ticket(&viewer.index, actor, key)?.0.board;
        let events =
            entries.iter().flat_map(|entry| entry.events.iter().rev().map(move |event| (entry, event)));
        let page = slice.of(events, |(entry, event)| row(&viewer, board, entry, event));
        Ok(HistoryPage { items: page.items, total: (rows <= enough).then_some(page.total) })
    }
}

fn row(viewer: &Viewer, board: &BoardConfig, entry: &HistoryEntry, event: &HistoryEvent) -> HistoryRow {
    let chat = |id: &SessionId| {
        viewer
            .chat_brief(id)
            .map_or("a chat that was deleted".to_owned(), |chat| format!("the chat “{}”", chat.title))
    };
    let what = match event {
        HistoryEvent::Created if entry.actor == Actor::System && !entry.by_hand => {
            "created it by an auto-create rule".to_owned()
        }
        HistoryEvent::Created => "created it".to_owned(),
        HistoryEvent::BroughtIn => "brought it in from GitHub".to_owned(),
        HistoryEvent::Changed { key, from, to } => change(viewer, board, key, from, to),
        HistoryEvent::Attached { session } => format!("attached {}", chat(session)),
        HistoryEvent::Detached { session } => format!("detached {}", chat(session)),
        HistoryEvent::FollowedUp => "sent a follow-up".to_owned(),
        HistoryEvent::AutoResolved => "auto-resolved it".to_owned(),
        HistoryEvent::Confirmed => "confirmed that it is finished".to_owned(),
        HistoryEvent::Submitted => "submitted its work".to_owned(),
        HistoryEvent::CheckPassed => "ran the check, which passed".to_owned(),
        HistoryEvent::CheckFailed => "ran the check, which failed".to_owned(),
        HistoryEvent::Landed { commit } => format!("landed it as {}", commit.get(..7).unwrap_or(commit)),
        HistoryEvent::Discarded => "discarded its work".to_owned(),
        HistoryEvent::NoteAdded => "added a note".to_owned(),
        HistoryEvent::NoteEdited => "edited a note".to_owned(),
        HistoryEvent::NoteChecked { done: true } => "checked a note".to_owned(),
        HistoryEvent::NoteChecked { done: false } => "unchecked a note".to_owned(),
        HistoryEvent::NoteHidden { hidden: true } => "hid a note from agents".to_owned(),
        HistoryEvent::NoteHidden { hidden: false } => "showed a note to agents again".to_owned(),
        HistoryEvent::NoteDeleted => "deleted a note".to_owned(),
    };
    HistoryRow {
        at: entry.at,
        by: match entry.actor {
            _ if entry.by_hand => ActorKind::Hand,
            Actor::Person { .. } => ActorKind::Person,
            Actor::Agent { .. } | Actor::Guest { .. } => ActorKind::Agent,
            Actor::Api { .. } => ActorKind::Api,
            Actor::System => ActorKind::System,
        },
        person: entry.actor.person().map(|id| viewer.person(id)),
        chat: entry.actor.session().and_then(|id| viewer.chat_brief(id)),
        what,
        earlier_text: match event {
            HistoryEvent::Changed { key, from, .. } if key == "body" && !from.is_empty() => {
                Some(from.clone())
            }
            _ => None,
        },
    }
}

fn change(viewer: &Viewer, board: &BoardConfig, key: &str, from: &str, to: &str) -> String {
    let column = |status: &str| {
        board
            .columns()
            .into_iter()
            .find(|column| column.key == status)
            .map_or(status.to_owned(), |column| column.label)
    };
    let quoted = |value: &str| format!("“{}”", clip(value, 120));
    match (key, from, to) {
        ("title", ..) => format!("renamed it from {} to {}", quoted(from), quoted(to)),
        ("body", "", _) => "added a description".to_owned(),
        ("body", _, "") => "removed the description".to_owned(),
        ("body", ..) => "edited the description".to_owned(),
        ("status", ..) => format!("moved it from {} to {}", column(from), column(to)),
        ("blocked_by", _, "") => "removed its blockers".to_owned(),
        ("blocked_by", ..) => format!("made it wait for {}", to.replace(',', ", ")),
        ("runner", _, "") => "let it run where its project’s tickets do".to_owned(),
        ("runner", _, sconce_model::runner::LOCAL) => "chose this machine for its work".to_owned(),
        ("runner", ..) => format!("chose the runner {} for its work", quoted(to)),
        ("assignees", ..) => "changed who else is assigned".to_owned(),
        ("assignee", _, "") => "unassigned it".to_owned(),
        ("assignee", ..) => {
            format!("assigned it to {}", viewer.index.settings.name_of(to.parse().ok().as_ref()))
        }
        _ => {
            let key = key.strip_prefix("fields.").unwrap_or(key);
            let label =
                board.fields.iter().find(|field| field.key == key).map_or(key, |field| field.shown_label());
            match (from, to) {
                (_, "") => format!("cleared {label}"),
                ("", _) => format!("set {label} to {}", quoted(to)),
                _ => format!("changed {label} from {} to {}", quoted(from), quoted(to)),
            }
        }
    }
}
