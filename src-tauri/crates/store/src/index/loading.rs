//! [`Index::load`] is the one way in: at start-up, after a write and after an edit by hand.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sconce_model::Result;
use sconce_model::ids::{NoteId, SessionId, TicketKey};
use sconce_model::note::Note;
use sconce_model::session::{Session, SessionAgents};
use sconce_model::ticket::Ticket;
use serde::de::DeserializeOwned;

use super::{Chat, Index};
use crate::encoding;
use crate::key::Key;

fn decode<T: DeserializeOwned>(text: Option<String>, problem: &mut Option<String>) -> Option<T> {
    encoding::decode(&text?).map_err(|cause| *problem = Some(cause)).ok()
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

    /// A file that cannot be read becomes a problem, and its record is left out. True if the index changed.
    pub(crate) fn load(&mut self, key: &Key, text: Result<Option<String>>) -> bool {
        let (text, mut problem) = match text {
            Ok(text) => (text, None),
            Err(error) => (None, Some(error.message)),
        };
        let cause = &mut problem;
        let changed = match key {
            // Losing the settings would lose the owner, so the last good ones stay.
            Key::Settings => {
                decode(text, cause).is_some_and(|settings| replace(&mut self.settings, settings))
            }
            Key::Secrets => replace(&mut self.secrets, decode(text, cause).unwrap_or_default()),
            Key::Tokens => replace(&mut self.tokens, decode(text, cause).unwrap_or_default()),
            Key::Delivery(number) => set(&mut self.outbox, number, decode(text, cause)),
            Key::Channel(id) => set(&mut self.channels, id, decode(text, cause)),
            Key::Spending(id, day) => set(&mut self.spending, &(id.clone(), *day), decode(text, cause)),
            Key::Preset(name) => set(&mut self.presets, name, text.as_deref().map(encoding::decode_preset)),
            Key::Project(id) => set(&mut self.projects, id, decode(text, cause)),
            Key::Ticket(key) => self.set_ticket(key, decode(text, cause)),
            Key::Session(id) => self.set_session(id, decode(text, cause)),
            Key::Agents(id) => {
                let agents: Box<SessionAgents> = decode(text, cause).unwrap_or_default();
                self.sessions.get_mut(id).is_some_and(|chat| {
                    let old = std::mem::replace(&mut chat.agents, agents.into());
                    old.get().is_some() && old != chat.agents
                })
            }
            Key::Note(scope, id) => {
                set_note(self.notes.entry(scope.clone()).or_default(), id, decode(text, cause))
            }
        };
        let may_differ = problem.is_some() || !self.problems.is_empty();
        (may_differ && self.set_problem(key.path(&self.root), problem)) || changed
    }

    pub(crate) fn set_problem(&mut self, path: PathBuf, cause: Option<String>) -> bool {
        let changed = set(&mut self.problems, &path, cause);
        self.problems_revision += u64::from(changed);
        changed
    }

    fn set_ticket(&mut self, key: &TicketKey, ticket: Option<Box<Ticket>>) -> bool {
        if self.find_ticket(key) == ticket.as_deref() {
            return false;
        }
        let board = self.boards.entry(key.project.clone()).or_default();
        let mut concerned = Vec::new();
        if let Some(old) = board.tickets.remove(&key.id) {
            board.by_status.entry(old.status).or_default().remove(&(old.updated_at, key.id.clone()));
            board.by_creation.remove(&(old.created_at, key.id.clone()));
            for blocker in old.blocked_by {
                board.dependents.entry(blocker).or_default().remove(&key.id);
            }
            for session in &old.sessions {
                self.listed_in.entry(session.clone()).or_default().retain(|listing| listing != key);
            }
            concerned = old.sessions;
        }
        if let Some(ticket) = ticket {
            board
                .by_status
                .entry(ticket.status.clone())
                .or_default()
                .insert((ticket.updated_at, key.id.clone()));
            board.by_creation.insert((ticket.created_at, key.id.clone()));
            for blocker in &ticket.blocked_by {
                board.dependents.entry(blocker.clone()).or_default().insert(key.id.clone());
            }
            for session in &ticket.sessions {
                let listings = self.listed_in.entry(session.clone()).or_insert_with(|| Vec::with_capacity(1));
                listings.extend((!listings.contains(key)).then(|| key.clone()));
            }
            concerned.extend(ticket.sessions.iter().filter(|id| self.sessions.contains_key(id)).cloned());
            board.tickets.insert(key.id.clone(), ticket);
        }
        concerned.iter().for_each(|id| self.sort_into_roster(id));
        true
    }

    fn set_session(&mut self, id: &SessionId, session: Option<Session>) -> bool {
        if self.find_session(id) == session.as_ref() {
            return false;
        }
        let old = self.sessions.remove(id);
        if let Some(Chat { session: old, .. }) = old.as_deref() {
            let place = (old.last_active, id.clone());
            if let Some(roster) = old.listed_under().and_then(|project| self.rosters.get_mut(project)) {
                roster.count -= 1;
                roster.untracked.remove(&place);
            }
            self.sessions_by_activity.remove(&place);
            self.flagged.remove(id);
        }
        if let Some(session) = session {
            self.add_chat(id, Chat { session, agents: old.map(|old| old.agents).unwrap_or_default() }.into());
        }
        true
    }

    fn add_chat(&mut self, id: &SessionId, chat: Box<Chat>) {
        let session = &chat.session;
        self.flagged
            .extend((session.unattended.is_some() || session.attention.is_some()).then(|| id.clone()));
        self.sessions_by_activity.insert((session.last_active, id.clone()));
        if let Some(project) = session.listed_under() {
            self.rosters.entry(project.clone()).or_default().count += 1;
        }
        self.sessions.insert(id.clone(), chat);
        self.sort_into_roster(id);
    }

    fn sort_into_roster(&mut self, id: &SessionId) {
        let Some(session) = self.sessions.get(id).map(|chat| &chat.session) else { return };
        let Some(project) = session.listed_under() else { return };
        let is_tracked =
            self.listed_in.get(id).is_some_and(|keys| keys.iter().any(|key| key.project == *project));
        let (untracked, place) = (
            &mut self.rosters.entry(project.clone()).or_default().untracked,
            (session.last_active, id.clone()),
        );
        if is_tracked {
            untracked.remove(&place)
        } else {
            untracked.insert(place)
        };
    }

    /// Takes in an index that holds only chats and their notes.
    pub(crate) fn absorb(&mut self, chats: Self) {
        (self.sessions, self.flagged, self.rosters) = (chats.sessions, chats.flagged, chats.rosters);
        // That index knew no ticket, so it took every chat for untracked.
        self.rosters.values_mut().for_each(|roster| roster.untracked.clear());
        chats.sessions_by_activity.iter().for_each(|(_, id)| self.sort_into_roster(id));
        self.sessions_by_activity = chats.sessions_by_activity;
        self.notes.extend(chats.notes);
        self.problems.extend(chats.problems);
    }
}
