//! A ticket as a card or a row.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

use sconce_model::board::BoardConfig;
use sconce_model::dependency::BlockerState;
use sconce_model::ids::{ProjectId, TicketId, TicketKey};
use sconce_model::note::{NoteCounts, NoteScope};
use sconce_model::session::Session;
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::unattended::AttentionKind;
use serde::Serialize;
use specta::Type;

use super::inbox;
use super::runners::{self, RunnerView};
use super::selection::Listed;
use crate::automation::autopilot;
use crate::automation::scheduler::deadlines;
use crate::board::dependencies::{self, key_in};
use crate::core::paging::count;
use crate::core::viewer::PersonRef;
use crate::guards::spending;
use crate::guards::types::UsageView;
use crate::landing::status::{self, WorkView};
use crate::runtime::activity::ChatViewer;
use crate::runtime::types::{Activity, ChatRow};

const CHATS_ON_A_CARD: usize = 3;

#[derive(Clone, Debug, Serialize, Type)]
pub struct Card {
    pub key: TicketKey,
    pub title: String,
    pub status: String,
    pub assignee: Option<PersonRef>,
    /// Only the fields that are marked Card and have a value.
    pub fields: Vec<CardField>,
    pub counts: NoteCounts,
    /// The first few, with those under way first.
    pub chats: Vec<ChatRow>,
    pub chat_count: u32,
    /// The blockers that still hold it up.
    pub waits_for: Vec<TicketId>,
    pub usage: Option<UsageView>,
    pub followup_at: Option<Time>,
    pub work: Option<WorkView>,
    /// Only while its work waits for that.
    pub runner: Option<RunnerView>,
    pub created_at: Time,
    pub updated_at: Time,
    /// In autopilot's queue, where 1 is next.
    pub queue_position: Option<u32>,
    /// Why its latest run came to nothing.
    pub stuck: Option<String>,
    pub files: u32,
    pub parent: Option<TicketId>,
    pub parts: Option<Progress>,
    /// Smaller tickets that were proposed, and not yet accepted.
    pub drafts: u32,
    pub is_archived: bool,
    pub blocked_by: Vec<TicketId>,
    /// Of all the fields of the schema.
    pub values: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct CardField {
    pub key: String,
    pub label: String,
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Type)]
pub struct Progress {
    pub done: u32,
    pub total: u32,
}

/// Makes the cards of one board.
pub(super) fn card_maker<'a>(
    viewer: &'a ChatViewer,
    project: &'a ProjectId,
    board: &'a BoardConfig,
) -> impl Fn(Listed) -> Card + 'a {
    let queue = LazyCell::new(move || {
        let waiting =
            board.piloted().map(|status| autopilot::candidates(&viewer.index, project, board, status));
        waiting.into_iter().flatten().map(|(key, _)| key.id).zip(1..).collect::<HashMap<_, u32>>()
    });
    move |(id, ticket)| {
        let queue_position =
            (board.piloted() == Some(&ticket.status)).then(|| queue.get(id).copied()).flatten();
        Card { queue_position, ..card(viewer, key_in(project, id), ticket, board) }
    }
}

fn card(viewer: &ChatViewer, key: TicketKey, ticket: &Ticket, board: &BoardConfig) -> Card {
    let mut chats = viewer.chats_on(&key);
    if viewer.is_opening {
        // The queue has not been resumed yet, and its chats would seem to have failed.
        let waits =
            |chat: &&mut ChatRow| viewer.index.find_session(&chat.id).is_some_and(Session::is_waiting);
        chats.iter_mut().filter(waits).for_each(|chat| chat.activity = Activity::Starting);
    }
    let latest = chats
        .first()
        .filter(|chat| !chat.activity.is_under_way() && !ticket.is_finished(board) && !ticket.is_handed_in());
    let attention = latest.and_then(|chat| viewer.index.find_session(&chat.id)?.attention.as_deref());
    let stuck =
        attention.filter(|attention| attention.kind != AttentionKind::Finished).map(inbox::line_of_outcome);
    let parts = ticket.parts.iter().filter_map(|id| viewer.index.find_ticket(&key_in(&key.project, id)));
    let (done, open): (Vec<_>, Vec<_>) = parts.partition(|part| part.is_finished(board));
    let parts = Progress { done: count(done.len()), total: count(done.len() + open.len()) };
    let values = board.fields.iter().map(|field| (field.key.clone(), ticket.field(&field.key).to_owned()));
    chats.retain(|chat| !chat.archived || chat.activity.is_under_way());
    chats.sort_by_key(|chat| !chat.activity.is_under_way());
    let chat_count = count(chats.len());
    chats.truncate(CHATS_ON_A_CARD);
    let shown =
        board.fields.iter().filter(|field| field.show_on_card && !ticket.field(&field.key).is_empty());
    let fields = shown.map(|field| CardField {
        key: field.key.clone(),
        label: field.shown_label().to_owned(),
        value: ticket.field(&field.key).to_owned(),
    });
    let holds_it_up = |id: &&TicketId| {
        dependencies::state_of(&viewer.index, &key.project, id, board) != BlockerState::Finished
    };
    Card {
        title: ticket.title.clone(),
        status: ticket.status.clone(),
        assignee: ticket.assignee().map(|id| viewer.person(id)),
        fields: fields.collect(),
        counts: viewer.index.note_counts(&NoteScope::Ticket(key.clone())),
        chats,
        chat_count,
        waits_for: ticket.blocked_by.iter().filter(holds_it_up).cloned().collect(),
        usage: spending::of_ticket(&viewer.index, &key, ticket),
        followup_at: deadlines(&viewer.index, &key, ticket, board).followup,
        created_at: ticket.created_at,
        updated_at: ticket.updated_at,
        queue_position: None,
        stuck,
        files: count(ticket.files.len()),
        parent: ticket.parent.clone(),
        parts: Some(parts).filter(|parts| parts.total > 0),
        drafts: count(ticket.breakdown.as_ref().map_or(0, |open| open.drafts.len())),
        is_archived: ticket.is_archived(board),
        blocked_by: ticket.blocked_by.clone(),
        values: values.filter(|(_, value)| !value.is_empty()).collect(),
        work: status::view(&viewer.index, &key, ticket, board),
        runner: runners::holding_up(viewer, &key),
        key,
    }
}
