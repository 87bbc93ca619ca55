//! [`Index::decode`] puts a record in: at start-up, after a write and after an edit by hand.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use sconce_model::Result;
use sconce_model::ids::{NoteId, SessionId, TicketKey};
use sconce_model::note::Note;
use sconce_model::session::{Session, SessionAgents};
use sconce_model::ticket::Ticket;
use serde::de::DeserializeOwned;

use super::Index;
use crate::key::Key;
use crate::{copies, encoding};

/// Puts a record that has been read into the index. True if that changed it.
type Insertion<'k> = Box<dyn FnOnce(&mut Index) -> bool + 'k>;

/// A file that cannot be read becomes a problem, and its record is left out.
fn inserting<'k, T: 'k>(
    key: &'k Key,
    record: Result<Option<T>, String>,
    insert: impl FnOnce(&mut Index, Option<T>) -> bool + 'k,
) -> Insertion<'k> {
    let (record, problem) = record.map_or_else(|cause| (None, Some(cause)), |record| (record, None));
    Box::new(move |index| {
        let changed = insert(index, record);
        index.set_problem_of(key, problem) || changed
    })
}

pub(super) fn json<T: DeserializeOwned>(text: Result<Option<String>, String>) -> Result<Option<T>, String> {
    text?.as_deref().map(encoding::decode).transpose()
}

// Each of these says whether it changed anything.

fn replace<T: PartialEq>(place: &mut T, value: T) -> bool {
    std::mem::replace(place, value) != *place
}

fn set<K: Ord + Clone, V: PartialEq>(map: &mut BTreeMap<K, V>, key: &K, value: Option<V>) -> bool {
    let old = match value {
        Some(value) => map.insert(key.clone(), value),
        None => map.remove(key),
    };
    old.as_ref() != map.get(key)
}

fn set_note(notes: &mut Vec<(NoteId, Note)>, id: &NoteId, note: Option<Note>) -> bool {
    match (notes.binary_search_by_key(&id, |(id, _)| id), note) {
        (Ok(place), Some(note)) => return replace(&mut notes[place].1, note),
        (Ok(place), None) => drop(notes.remove(place)),
        (Err(place), Some(note)) => {
            // A vector would begin with room for four, and most tickets have fewer.
            notes.reserve_exact(usize::from(notes.len() < 4));
            notes.insert(place, (id.clone(), note));
        }
        (Err(_), None) => return false,
    }
    true
}

impl Index {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), ..Self::default() }
    }

    /// True if the index changed.
    pub(crate) fn load(&mut self, key: &Key, text: Result<Option<String>>) -> bool {
        Self::decode(&self.root, key, text)(self)
    }

    /// The slow half of [`Self::load`], which needs no lock.
    pub(crate) fn decode<'k>(root: &Path, key: &'k Key, text: Result<Option<String>>) -> Insertion<'k> {
        let original = copies::original_of_record(root, key, text.as_ref().ok().and_then(Option::as_deref));
        let insert = Self::decode_record(key, text);
        Box::new(move |index| {
            // Or a later first reading would take this text for the one before it.
            index.keep_folder_of(key);
            let changed = index.set_original(key, original);
            let insert =
                if index.copy_around(key).is_some() { Self::decode_record(key, Ok(None)) } else { insert };
            insert(index) || changed
        })
    }

    fn decode_record(key: &Key, text: Result<Option<String>>) -> Insertion<'_> {
        let text = text.map_err(|error| error.message);
        match key {
            // Losing the settings would lose the owner, so the last good ones stay.
            Key::Settings => inserting(key, json(text), |index, settings| {
                settings.is_some_and(|settings| replace(&mut index.settings, settings))
            }),
            Key::Secrets => {
                inserting(key, json(text), |index, new| replace(&mut index.secrets, new.unwrap_or_default()))
            }
            Key::Tokens => {
                inserting(key, json(text), |index, new| replace(&mut index.tokens, new.unwrap_or_default()))
            }
            Key::Devices => {
                inserting(key, json(text), |index, new| replace(&mut index.devices, new.unwrap_or_default()))
            }
            Key::Machine => inserting(key, json(text), |index, new| {
                new.is_some() && replace(&mut index.named_machine, new)
            }),
            Key::Delivery(number) => {
                inserting(key, json(text), |index, new| set(&mut index.outbox, number, new))
            }
            Key::Channel(id) => inserting(key, json(text), |index, new| set(&mut index.channels, id, new)),
            Key::Spending(id, day) => {
                inserting(key, json(text), |index, new| set(&mut index.spending, &(id.clone(), *day), new))
            }
            Key::Github(id) => inserting(key, json(text), |index, new| set(&mut index.github, id, new)),
            Key::Preset(name) => inserting(key, text, |index, text| {
                set(&mut index.presets, name, text.as_deref().map(encoding::decode_preset))
            }),
            Key::Project(id) => inserting(key, json(text), |index, new| set(&mut index.projects, id, new)),
            Key::Ticket(ticket) => inserting(key, json(text), |index, new| index.set_ticket(ticket, new)),
            Key::Session(id) => inserting(key, json(text), |index, new| index.set_session(id, new)),
            Key::Agents(id) => inserting(key, json(text), |index, agents: Option<Box<SessionAgents>>| {
                index.find_session(id).is_some() && {
                    let chat = index.chat_folder_mut(id);
                    let old = std::mem::replace(&mut chat.agents, agents.unwrap_or_default().into());
                    old.get().is_some() && old != chat.agents
                }
            }),
            Key::Review(_) => Box::new(|_| false),
            Key::Note(scope, id) => inserting(key, json(text), |index, new| {
                index.find_note(scope, id) != new.as_ref() && set_note(index.notes_mut(scope), id, new)
            }),
        }
    }

    pub(super) fn set_ticket(&mut self, key: &TicketKey, ticket: Option<Arc<Ticket>>) -> bool {
        if self.find_ticket(key) == ticket.as_deref() {
            return false;
        }
        if ticket.as_ref().is_some_and(|ticket| ticket.open_work().is_some()) {
            self.open_work.insert(key.clone());
        } else {
            self.open_work.remove(key);
        }
        let is_flagged = |ticket: &Arc<Ticket>| {
            ticket.breakdown.is_some()
                || ticket.github.as_ref().is_some_and(|issue| issue.may_need_a_person())
                || ticket.work.as_ref().is_some_and(|work| work.is_unread)
        };
        if ticket.as_ref().is_some_and(is_flagged) {
            self.flagged_tickets.insert(key.clone());
        } else {
            self.flagged_tickets.remove(key);
        }
        let board = self.boards.entry(key.project.clone()).or_default();
        board.untracked.take();
        let mut concerned = Vec::new();
        if let Some(old) = board.tickets.remove(&key.id) {
            board.by_status.entry(old.status.clone()).or_default().remove(&(old.updated_at, key.id.clone()));
            board.by_creation.remove(&(old.created_at, key.id.clone()));
            for blocker in &old.blocked_by {
                board.dependents.entry(blocker.clone()).or_default().remove(&key.id);
            }
            for session in &old.sessions {
                self.chats.entry(session.clone()).or_default().listed_in.retain(|listing| listing != key);
            }
            concerned.clone_from(&old.sessions);
        }
        if let Some(ticket) = ticket {
            board
                .by_status
                .entry(ticket.status.clone())
                .or_default()
                .insert((ticket.updated_at, key.id.clone()));
            board.by_creation.insert((ticket.created_at, key.id.clone()), ticket.clone());
            for blocker in &ticket.blocked_by {
                board.dependents.entry(blocker.clone()).or_default().insert(key.id.clone());
            }
            for session in &ticket.sessions {
                let listings = &mut self.chats.entry(session.clone()).or_default().listed_in;
                listings.extend((!listings.contains(key)).then(|| key.clone()));
            }
            concerned.extend_from_slice(&ticket.sessions);
            board.tickets.insert(key.id.clone(), ticket);
        }
        if self.lists.get().is_some() {
            concerned.iter().for_each(|id| self.relist(id));
        }
        true
    }

    fn set_session(&mut self, id: &SessionId, session: Option<Session>) -> bool {
        if self.find_session(id) == session.as_ref() {
            return false;
        }
        let folder = self.chat_folder_mut(id);
        if session.is_none() {
            folder.agents.take();
        }
        folder.session = session;
        self.relist(id);
        true
    }
}
