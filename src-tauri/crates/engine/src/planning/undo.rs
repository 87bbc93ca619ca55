//! Undoing a person's latest changes to tickets and notes. They are kept in memory.

use std::collections::HashMap;

use sconce_model::actor::Actor;
use sconce_model::ids::{SessionId, TicketId, TicketKey, UploadId};
use sconce_model::note::NoteScope;
use sconce_model::project::Project;
use sconce_model::session::Session;
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::transcript::Role;
use sconce_model::unattended::{Attention, AttentionKind};
use sconce_model::work::{Place, Work, WorkEvent, WorkState};
use sconce_model::{Error, ErrorCode, Result, dependency};
use sconce_store::{Key, RecordChange, Reversible, SetAside, Tx, Versions};

use super::Planning;
use crate::board::dependencies::key_in;
use crate::board::{folders, membership, repository, work};
use crate::core::{access, log_failure};
use crate::guards::outcomes;

/// Of each actor. The window and a person's devices take back only their own changes.
const MOST_ENTRIES: usize = 100;

pub(super) struct Entry {
    actor: Actor,
    at: Time,
    label: String,
    change: Reversible,
    aside: Option<SetAside>,
}

fn refusal(cause: String) -> Error {
    Error::new(ErrorCode::Conflict, format!("{cause}, so that was not undone."))
}

impl Planning<'_> {
    /// Gives the label back, unless there is nothing to undo.
    pub(super) fn remember(
        &self,
        actor: &Actor,
        label: String,
        change: Reversible,
        aside: Option<SetAside>,
    ) -> Option<String> {
        if !change.changes_anything() {
            return None;
        }
        let mut entries = self.planner.undoable.lock();
        entries.push(Entry {
            actor: actor.clone(),
            at: self.planner.clock().now(),
            label: label.clone(),
            change,
            aside,
        });
        if entries.iter().filter(|entry| entry.actor == *actor).count() > MOST_ENTRIES {
            entries.extract_if(.., |entry| entry.actor == *actor).next();
        }
        Some(label)
    }

    pub(super) fn uploads_of(&self, key: &TicketKey) -> Vec<(TicketKey, UploadId)> {
        let index = self.planner.store.index();
        let files = index.find_ticket(key).into_iter().flat_map(|ticket| &ticket.files);
        files.filter_map(|file| Some((key.clone(), file.stored_name.parse().ok()?))).collect()
    }

    pub(super) fn set_aside(
        &self,
        histories: &[TicketKey],
        uploads: &[(TicketKey, UploadId)],
    ) -> Result<SetAside> {
        self.planner.store.set_aside(&ulid::Ulid::generate().to_string(), histories, uploads)
    }

    pub(super) fn discard_unlisted(&self, uploads: &[(TicketKey, UploadId)]) {
        for (key, id) in uploads.iter().filter(|upload| !self.uploads_of(&upload.0).contains(upload)) {
            log_failure(self.planner.store.discard_ticket_upload(key, id));
        }
    }

    /// Takes back the caller's latest change, and says what that was. One that no longer fits is refused and dropped.
    pub fn undo(&self, actor: &Actor) -> Result<Option<String>> {
        access::person(actor)?;
        let mut entries = self.planner.undoable.lock();
        let Some(place) = entries.iter().rposition(|entry| entry.actor == *actor) else { return Ok(None) };
        let entry = &entries[place];
        let tickets =
            entry.change.keys().filter_map(|key| if let Key::Ticket(key) = key { Some(key) } else { None });
        let uploads: Vec<_> = tickets.flat_map(|key| self.uploads_of(key)).collect();
        let outcome = self.planner.write(actor, |tx| {
            tx.take_back(&entry.change)?;
            let changes = tx.changes();
            check_fit(tx, actor, &changes)?;
            for change in changes {
                let RecordChange::Ticket(key, Versions { before, after: Some(ticket) }) = change else {
                    continue;
                };
                let mut ticket = Ticket::clone(&ticket);
                match before {
                    None => self.revive(tx, &key, ticket.clone())?,
                    Some(before) if before.status != ticket.status => {
                        check_move(&key, &before, entry.at)?;
                        ticket.drop_marks_kept_from(&before);
                        tx.put(&key, &ticket)?;
                    }
                    Some(_) => continue,
                }
                self.take_up_run(tx, &key, ticket.autopilot_session.as_ref())?;
            }
            entry.aside.iter().try_for_each(|aside| tx.put_back(aside))
        });
        self.discard_unlisted(&uploads);
        let label = format!("Undid: {}", entry.label);
        // After a full disk, it can be tried again.
        if !outcome.as_ref().is_err_and(|error| error.code == ErrorCode::Storage) {
            entries.remove(place);
        }
        outcome.map(|()| Some(label))
    }

    /// The change that was undone may have cancelled autopilot's run, or taken it off Needs you.
    fn take_up_run(&self, tx: &mut Tx, key: &TicketKey, run: Option<&SessionId>) -> Result<()> {
        let Some(run) = run.filter(|run| !self.planner.pool.is_under_way(run)) else { return Ok(()) };
        let logged = self.planner.store.conversation(run).ok();
        let last_reply = logged.and_then(|logged| logged.turns().rfind(|turn| turn.role == Role::Assistant));
        match tx.find::<Session>(run)?.zip(last_reply) {
            Some((mut session, reply)) => {
                let stuck = Attention {
                    kind: AttentionKind::Stuck,
                    text: outcomes::ending_of(&reply.text),
                    at: reply.ts,
                };
                session.attention.get_or_insert(Box::new(stuck));
                tx.put(run, &session)
            }
            None => tx.update(key, |ticket: &mut Ticket| {
                ticket.autopilot_session = None;
                Ok(())
            }),
        }
    }

    /// A deleted ticket's worktree is gone, and its branch too unless that held work.
    fn revive(&self, tx: &mut Tx, key: &TicketKey, mut ticket: Ticket) -> Result<()> {
        let project = tx.get::<Project>(&key.project)?;
        let was_in_progress = ticket.open_work().is_none_or(|work| work.state() == WorkState::Working);
        if let Some(old) = ticket.work.take_if(|work| work.is_open()) {
            let is_kept = |place: &Place| {
                let repository = repository::open(
                    self.planner,
                    &folders::of_project(self.planner, &key.project, &project),
                );
                repository.and_then(|repository| repository.tip(&place.branch)).is_ok_and(|tip| tip.is_some())
            };
            if let Some(place) = old.place.clone().filter(is_kept) {
                let mut work = Work::new(true, work::free_ports_in(tx)?, old.began_at);
                work.place = Some(Place { is_set_up: false, ..place });
                work.pull = old.pull.clone();
                work.files = old.files.max(1);
                work.added = old.added;
                work.removed = old.removed;
                ticket.work = Some(Box::new(work));
            }
        }
        tx.put(key, &ticket)?;
        if !was_in_progress && ticket.open_work().is_some() {
            work::advance(tx, key, WorkEvent::CheckAsked)?;
        }
        // The notes that its chats have written since come along.
        for chat in &ticket.sessions {
            let Some(session) =
                tx.find::<Session>(chat)?.filter(|session| session.ticket_id.as_ref() == Some(&key.id))
            else {
                continue;
            };
            if session.project_id.as_ref() != Some(&key.project) {
                return Err(refusal(format!("The chat “{}” is in another project now", session.title())));
            }
            membership::place(tx, chat, Some(key))?;
        }
        Ok(())
    }
}

/// The status is as the change left it, but more has been built on that since.
fn check_move(key: &TicketKey, present: &Ticket, changed_at: Time) -> Result<()> {
    if present.work.as_ref().and_then(|work| work.landed_at) > Some(changed_at) {
        return Err(refusal(format!("{} has landed since", key.id)));
    }
    if present.archived_at > Some(changed_at) {
        return Err(refusal(format!("{} has been archived since", key.id)));
    }
    Ok(())
}

/// Refuses what the board could no longer hold, or what would take others' later work with it.
fn check_fit(tx: &mut Tx, actor: &Actor, changes: &[RecordChange]) -> Result<()> {
    let (index, mut after) = (tx.index(), HashMap::new());
    for change in changes {
        match change {
            RecordChange::Ticket(key, versions) => drop(after.insert(key, versions)),
            RecordChange::Note(NoteScope::Ticket(key), ..) if !tx.exists(&Key::Ticket(key.clone()))? => {
                return Err(refusal(format!("{} has been deleted", key.id)));
            }
            RecordChange::Note(NoteScope::Session(chat), _, Versions { before: None, .. })
                if index.find_session(chat).is_none() || index.ticket_of(chat).is_some() =>
            {
                return Err(refusal("The note’s chat has been moved or deleted".to_owned()));
            }
            RecordChange::Note(scope, ..) if !access::sees_notes(&index, actor, scope) => {
                return Err(refusal("The note belongs to someone else now".to_owned()));
            }
            _ => {}
        }
    }
    for (key, versions) in &after {
        let board = &access::project(&index, actor, &key.project)?.board;
        let Some(ticket) = &versions.after else {
            if index.notes(&NoteScope::Ticket((*key).clone())).next().is_some()
                || index.dependents(key).next().is_some()
            {
                return Err(refusal(format!("{} has notes now, or others wait for it", key.id)));
            }
            continue;
        };
        if versions.before.is_some()
            && versions.differ_in(|ticket| &ticket.status)
            && board.check_status(&ticket.status).is_err()
        {
            return Err(refusal(format!("The column that {} was in is gone", key.id)));
        }
        let blockers_of = |id: &TicketId| {
            let key = key_in(&key.project, id);
            let ticket =
                after.get(&key).map_or(index.find_ticket(&key), |versions| versions.after.as_deref());
            ticket.map_or(&[][..], |ticket| &ticket.blocked_by)
        };
        if versions.differ_in(|ticket| &ticket.blocked_by)
            && dependency::cycle(&key.id, &ticket.blocked_by, blockers_of).is_some()
        {
            return Err(refusal(format!("{} would wait for a ticket that now waits for it", key.id)));
        }
    }
    Ok(())
}
