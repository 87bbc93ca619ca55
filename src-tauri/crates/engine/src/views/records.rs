//! Reading boards, tickets and notes in the shapes that other programs get.

use std::cmp::Reverse;
use std::fmt::Display;
use std::str::FromStr;
use std::thread;

use chrono::SecondsFormat;
use sconce_model::actor::Actor;
use sconce_model::board::BoardConfig;
use sconce_model::due::{Deadlines, Due};
use sconce_model::ids::{NoteId, ProjectId, SessionId, TicketKey};
use sconce_model::note::NoteScope;
use sconce_model::session::Session;
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::wire::{NoteRecord, TicketRecord};
use sconce_model::{Error, ErrorCode, Result, rank};
use sconce_store::{Index, Key};
use serde_json::value::{RawValue, to_raw_value};

use super::record_types::{
    BoardQuery, BoardRecord, CardRecord, ListQuery, NotesDetail, NotesTicket, PeopleRecord, SessionRecord,
    StatusRecord, TicketDetail, TicketSummary,
};
use crate::Engine;
use crate::automation::scheduler::deadlines;
use crate::board::types::Order;
use crate::board::{config, dependencies, notes};
use crate::core::access;
use crate::runtime::activity::ChatViewer;
use crate::runtime::types::Activity;

/// As many as fit in the processor's cache.
const CARDS_IN_A_BATCH: usize = 100;
const FEWEST_CARDS_FOR_A_THREAD: usize = 500;

subject!(Records, engine: Engine);

impl Records<'_> {
    /// The board at one instant: writes wait while it is read, but not while it is sent.
    pub fn board(&self, actor: &Actor, id: &ProjectId, query: &BoardQuery) -> Result<BoardRecord> {
        self.engine.refresh_unwatched();
        let is_seen = access::project(&self.engine.store.index(), actor, id).is_ok();
        if is_seen && query.limit.is_none() {
            self.engine.store.read_ahead(Some(id));
        }
        let (viewer, now) = (self.engine.chat_viewer(actor), self.engine.config.clock.now());
        let (index, config) = (&viewer.index, &access::project(&viewer.index, actor, id)?.board);
        let rank_cursor =
            |key: &TicketKey, ticket: &Ticket| format!("{}.{}", rank::of(&key.id, ticket), key.id);
        let rest: Box<dyn Iterator<Item = _>> = match (query.order, query.after.clone().unwrap_or_default()) {
            (Order::Newest, _) => {
                Box::new(index.tickets_before(id, read_cursor("after", query.after.as_deref())?))
            }
            (Order::Rank, last) => {
                let is_rank = |(rank, _): (&str, &str)| rank.bytes().all(|byte| byte.is_ascii_digit());
                if !last.is_empty() && !last.split_once('.').is_some_and(is_rank) {
                    return Err(Error::invalid(
                        "after",
                        "after must be the next of a page in the same order.",
                    ));
                }
                Box::new(
                    config::in_order(index, id, Order::Rank)
                        .skip_while(move |(key, ticket)| rank_cursor(key, ticket) <= last),
                )
            }
        };
        let (tickets, next) = page(
            rest.filter(|(_, ticket)| is_wanted(index, id, ticket, config, query)),
            query.limit.unwrap_or(usize::MAX),
            |(key, ticket)| match query.order {
                Order::Newest => cursor(ticket.created_at, &key.id),
                Order::Rank => rank_cursor(key, ticket),
            },
        );

        let loose = || {
            index
                .untracked(id)
                .filter(|(_, session)| !query.untracked_mine || viewer.is_me(session.user_id.as_ref()))
        };
        let last = read_cursor::<SessionId>("untracked_after", query.untracked_after.as_deref())?;
        let is_later = |(chat, session): &(&SessionId, &Session)| {
            last.as_ref().is_none_or(|(time, id)| (session.last_active, *chat) < (*time, id))
        };
        let (untracked, untracked_next) =
            page(loose().filter(is_later), query.untracked_limit, |(chat, session)| {
                cursor(session.last_active, chat)
            });

        Ok(BoardRecord {
            config: masked(config),
            next,
            untracked: untracked
                .into_iter()
                .map(|(chat, session)| session_row(&viewer, chat, session))
                .collect(),
            untracked_total: if query.untracked_mine { loose().count() } else { index.untracked_count(id) },
            untracked_next,
            unreadable: index.unreadable_tickets(id).iter().map(ToString::to_string).collect(),
            statuses: statuses(config),
            people: people(&viewer),
            tickets: cards(&viewer, &tickets, config, query, now),
        })
    }

    /// `view` gets each ticket, and the name of its assignee.
    pub fn list<T>(
        &self,
        actor: &Actor,
        id: &ProjectId,
        query: &ListQuery,
        mut view: impl FnMut(&TicketKey, &Ticket, Option<&str>) -> T,
    ) -> Result<Vec<T>> {
        self.engine.refresh_unwatched();
        let index = self.engine.store.index();
        let config = &access::project(&index, actor, id)?.board;
        let tickets =
            config::listed(&index, id, config, query.status, &query.assignee, query.only_ready, query.order)?;
        let name = |ticket: &Ticket| ticket.assignee().map(|id| index.settings.name_of(Some(id)));
        Ok(tickets.take(query.limit).map(|(key, ticket)| view(&key, ticket, name(ticket))).collect())
    }

    pub fn ticket(&self, actor: &Actor, key: &TicketKey) -> Result<TicketRecord> {
        Ok(TicketRecord::of(key, access::ticket(&self.engine.store.index(), actor, key)?.1))
    }

    pub fn detail(&self, actor: &Actor, key: &TicketKey) -> Result<TicketDetail> {
        self.engine.refresh_if_stale(Key::Ticket(key.clone()));
        let viewer = self.engine.chat_viewer(actor);
        let (project, ticket) = access::ticket(&viewer.index, actor, key)?;
        Ok(TicketDetail {
            ticket: TicketRecord::of(key, ticket),
            config: masked(&project.board),
            sessions: session_rows(&viewer, key),
            notes: notes_in(&viewer, &NoteScope::Ticket(key.clone())),
            statuses: statuses(&project.board),
            people: people(&viewer),
        })
    }

    pub fn notes(&self, actor: &Actor, asked: &NoteScope) -> Result<NotesDetail> {
        self.engine.refresh_if_stale(notes::holder(self.engine, asked));
        let viewer = self.engine.chat_viewer(actor);
        let (index, scope) = (&viewer.index, notes::resolve(&viewer.index, actor, asked)?);
        let (project, on_ticket) = match &scope {
            NoteScope::Session(chat) => {
                (index.project_of(index.session(chat)?).map(|(_, project)| project), None)
            }
            NoteScope::Ticket(key) => {
                let project = index.project(&key.project)?;
                let Ticket { title, status, body, fields, .. } = index.ticket(key)?.clone();
                let mut ticket_buttons = project.board.integrations.buttons.clone();
                ticket_buttons.retain(|button| !button.is_on_board());
                let on_ticket = NotesTicket {
                    ticket: TicketSummary { id: key.id.clone(), title, status, body, fields: fields.into() },
                    statuses: statuses(&project.board),
                    ticket_fields: project.board.fields.clone(),
                    ticket_buttons,
                };
                (Some(project), Some(on_ticket))
            }
        };
        Ok(NotesDetail {
            notes: notes_in(&viewer, &scope),
            people: people(&viewer),
            ticket_enabled: project.is_some_and(|project| project.board.enabled),
            on_ticket,
        })
    }

    pub fn note(&self, actor: &Actor, asked: &NoteScope, id: &NoteId) -> Result<NoteRecord> {
        let index = self.engine.store.index();
        let scope = notes::resolve(&index, actor, asked)?;
        let found = index.find_note(&scope, id).filter(|note| note.is_visible_to(actor));
        found
            .map(|note| NoteRecord::of(id, note))
            .ok_or_else(|| index.absence_of(&Key::Note(scope, id.clone())))
    }

    /// Where a note lives. Ids are random, so one is enough to find it.
    pub fn scope_of_note(&self, actor: &Actor, id: &NoteId) -> Result<NoteScope> {
        self.engine.store.read_ahead(None);
        let index = self.engine.store.index();
        for (scope, ..) in
            index.all_notes().filter(|(_, other, note)| *other == id && note.is_visible_to(actor))
        {
            match notes::resolve(&index, actor, &scope) {
                Ok(_) => return Ok(scope),
                Err(error) if error.code == ErrorCode::Damaged => return Err(error),
                Err(_) => {}
            }
        }
        index.check_note_readable(id)?;
        Err(Error::not_found(format!("There is no note “{id}”.")))
    }
}

/// Writing the cards is most of a large board's cost, so the cores share it.
fn cards(
    viewer: &ChatViewer,
    tickets: &[(TicketKey, &Ticket)],
    config: &BoardConfig,
    query: &BoardQuery,
    now: Time,
) -> Vec<Box<RawValue>> {
    let write = |share: &[(TicketKey, &Ticket)]| {
        let mut written = Vec::with_capacity(share.len());
        for batch in share.chunks(CARDS_IN_A_BATCH) {
            viewer.index.warm(batch);
            let cards = batch.iter().map(|(key, ticket)| card(viewer, key, ticket, config, query, now));
            written.extend(cards.map(|card| to_raw_value(&card).expect("records have string keys")));
        }
        written
    };
    if tickets.len() <= FEWEST_CARDS_FOR_A_THREAD {
        return write(tickets);
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let shares = tickets.chunks(tickets.len().div_ceil(cores).max(FEWEST_CARDS_FOR_A_THREAD));
    thread::scope(|scope| {
        let threads: Vec<_> = shares.map(|share| scope.spawn(move || write(share))).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("writing does not panic")).collect()
    })
}

fn is_wanted(
    index: &Index,
    id: &ProjectId,
    ticket: &Ticket,
    config: &BoardConfig,
    query: &BoardQuery,
) -> bool {
    query.statuses.as_ref().is_none_or(|statuses| statuses.contains(&ticket.status))
        && config::passes(index, &query.assignee, ticket)
        && (!query.only_ready || dependencies::is_ready(index, id, ticket, config))
}

fn masked(config: &BoardConfig) -> BoardConfig {
    BoardConfig { integrations: config.integrations.masked(), ..config.clone() }
}

fn statuses(config: &BoardConfig) -> Vec<StatusRecord> {
    config.columns().into_iter().map(StatusRecord::from).collect()
}

fn people(viewer: &ChatViewer) -> PeopleRecord {
    let named = viewer.index.settings.people.iter().flat_map(|person| {
        person.aliases.iter().chain([&person.id]).map(|id| (id.clone(), person.name.clone()))
    });
    PeopleRecord { users: named.collect(), me: viewer.actor.person().cloned() }
}

fn notes_in(viewer: &ChatViewer, scope: &NoteScope) -> Vec<NoteRecord> {
    let visible = viewer.index.notes(scope).filter(|(_, note)| note.is_visible_to(viewer.actor));
    let mut notes: Vec<_> = visible.map(|(id, note)| NoteRecord::of(id, note)).collect();
    notes.sort_by_key(|note| Reverse(note.created_at));
    notes
}

fn session_row(viewer: &ChatViewer, id: &SessionId, session: &Session) -> SessionRecord {
    let activity = viewer.activity(id, session);
    SessionRecord {
        id: id.clone(),
        label: session.title().to_owned(),
        status: activity.status(),
        lifecycle: match activity {
            Activity::Starting => Some("spawning"),
            Activity::Working { .. } | Activity::Waiting { .. } => Some("working"),
            _ => None,
        },
        last_active: session.last_active,
    }
}

fn session_rows(viewer: &ChatViewer, key: &TicketKey) -> Vec<SessionRecord> {
    let mut chats = viewer.index.records_on(key);
    chats.retain(|(_, session)| !session.is_child());
    chats.sort_by_key(|(_, session)| Reverse(session.last_active));
    chats.into_iter().map(|(id, session)| session_row(viewer, id, session)).collect()
}

fn card<'a>(
    viewer: &ChatViewer,
    key: &'a TicketKey,
    ticket: &'a Ticket,
    config: &BoardConfig,
    query: &BoardQuery,
    now: Time,
) -> CardRecord<'a> {
    let mut rows = session_rows(viewer, key);
    let sessions = rows.len();
    rows.sort_by_key(|row| row.status != "running");
    rows.truncate(query.rows);
    let is_shown = |name: &str| {
        query.all_fields || config.fields.iter().any(|field| field.show_on_card && field.key == name)
    };
    let fields = ticket.fields.iter().filter(|(name, _)| is_shown(name));
    let counts = viewer.index.note_counts(&NoteScope::Ticket(key.clone()));
    let is_due = |deadlines: Deadlines| deadlines.due(now) == Some(Due::FollowUp);
    CardRecord {
        title: &ticket.title,
        status: &ticket.status,
        assignee: ticket.assignee(),
        assignees: ticket.assignees(),
        fields: fields.collect(),
        session_rows: rows,
        blocked_by: &ticket.blocked_by,
        work: ticket.work.as_deref().map(sconce_model::wire::WorkRecord::of),
        sessions,
        notes: counts.notes,
        open_tasks: counts.open_tasks,
        // The first test is cheap, and spares most cards the search for a chat to follow up in.
        stale: is_due(Deadlines::of(ticket, config, true))
            && is_due(deadlines(&viewer.index, key, ticket, config)),
        updated_at: ticket.updated_at,
        created_at: ticket.created_at,
        id: &key.id,
    }
}

/// The first `limit` items and, if more follow, the cursor of the last.
fn page<T>(
    mut items: impl Iterator<Item = T>,
    limit: usize,
    cursor_of: impl Fn(&T) -> String,
) -> (Vec<T>, Option<String>) {
    let taken: Vec<_> = items.by_ref().take(limit).collect();
    let next = taken.last().filter(|_| items.next().is_some()).map(cursor_of);
    (taken, next)
}

/// A place in a sorted list, so that items which come and go shift no page.
fn cursor(time: Time, id: impl Display) -> String {
    hex::encode(format!("{} {id}", time.to_rfc3339_opts(SecondsFormat::Nanos, true)))
}

fn read_cursor<Id: FromStr>(name: &str, written: Option<&str>) -> Result<Option<(Time, Id)>> {
    let read = |written: &str| {
        let text = String::from_utf8(hex::decode(written).ok()?).ok()?;
        let (time, id) = text.split_once(' ')?;
        Some((time.parse().ok()?, id.parse().ok()?))
    };
    let refusal = || Error::invalid(name, format!("{name} is not a cursor that an earlier page gave."));
    written.filter(|written| !written.is_empty()).map(|written| read(written).ok_or_else(refusal)).transpose()
}
