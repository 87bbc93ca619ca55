//! The records in memory, and the questions that they answer. Chats and notes are read at first use.

mod chat_lists;
mod damage;
mod excerpt;
mod folders;
mod loading;
mod path_map;
mod warming;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;
use sconce_model::Result;
use sconce_model::channel::ChannelState;
use sconce_model::delivery::Delivery;
use sconce_model::github::state::SyncState;
use sconce_model::ids::{ChannelId, NoteId, PresetName, ProjectId, SessionId, TicketId, TicketKey};
use sconce_model::machine::Machine;
use sconce_model::note::{Note, NoteScope};
use sconce_model::project::Project;
use sconce_model::session::{Session, SessionAgent};
use sconce_model::settings::{Secrets, Settings};
use sconce_model::spending::{Day, DaySpent};
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::token::Tokens;
use sconce_model::web::device::Devices;
use sconce_model::work::Work;

use self::chat_lists::{ByActivity, ChatLists};
use self::folders::{Chat, TicketNotes};
use self::path_map::PathMap;
use crate::files;
use crate::key::{Key, Record};

/// A whole board is some 100,000 look-ups, and the standard hash would be most of their cost.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

#[derive(Default)]
pub struct Index {
    pub(crate) root: PathBuf,
    /// Only the settings, presets and projects have been read so far.
    pub is_outline: bool,
    /// When the reading of every record began.
    pub(crate) reading_began: Option<SystemTime>,
    pub(crate) unplaced: crate::long_change::Unplaced,
    pub settings: Settings,
    pub secrets: Secrets,
    pub tokens: Tokens,
    pub devices: Devices,
    pub(crate) named_machine: Option<Machine>,
    pub(crate) this_machine: Machine,
    /// Oldest first.
    pub outbox: BTreeMap<u64, Delivery>,
    pub channels: BTreeMap<ChannelId, ChannelState>,
    pub spending: BTreeMap<(ProjectId, Day), DaySpent>,
    pub github: BTreeMap<ProjectId, SyncState>,
    pub presets: BTreeMap<PresetName, String>,
    pub projects: BTreeMap<ProjectId, Project>,
    boards: HashMap<ProjectId, Board>,
    ticket_notes: HashMap<TicketKey, TicketNotes>,
    // Boxed, since maps keep much spare room.
    chats: HashMap<SessionId, Box<Chat>>,
    lists: OnceLock<ChatLists>,
    by_activity: OnceLock<ByActivity>,
    edited_since_survey: Mutex<Vec<Key>>,
    /// The projects whose chats and notes are all kept. `None` stands for every folder.
    pub(crate) read_ahead: Mutex<Vec<Option<ProjectId>>>,
    /// The tickets whose work is open.
    open_work: BTreeSet<TicketKey>,
    /// Those that are being broken down, whose landing is unread, or whose issue may need a person.
    flagged_tickets: BTreeSet<TicketKey>,
    /// Files that could not be read, and why.
    pub(crate) problems: PathMap<String>,
    /// By a copy's path, its original's.
    pub(crate) copies: PathMap<PathBuf>,
    /// Grows whenever either changes.
    pub(crate) problems_revision: AtomicU64,
}

#[derive(Default)]
struct Board {
    tickets: HashMap<TicketId, Arc<Ticket>>,
    by_status: BTreeMap<String, BTreeSet<(Time, TicketId)>>,
    by_creation: BTreeMap<(Time, TicketId), Arc<Ticket>>,
    /// By blocker, the tickets that name it.
    dependents: BTreeMap<TicketId, BTreeSet<TicketId>>,
    /// The project's chats that are on no ticket, until the lists of all chats are made.
    untracked: OnceLock<ByActivity>,
}

impl Index {
    /// The other records in this one's folder.
    pub(crate) fn keys_under(&self, key: &Key) -> Vec<Key> {
        let notes = |scope: NoteScope| -> Vec<Key> {
            self.notes(&scope).map(|(id, _)| Key::Note(scope.clone(), id.clone())).collect()
        };
        match key {
            Key::Project(id) => (self.tickets(id).map(|(key, _)| Key::Ticket(key)))
                .flat_map(|ticket| self.keys_under(&ticket).into_iter().chain([ticket]))
                .chain(self.days_spent(id, Day::MIN).map(|(day, _)| Key::Spending(id.clone(), day)))
                .chain(self.github.contains_key(id).then(|| Key::Github(id.clone())))
                .collect(),
            Key::Ticket(key) => notes(NoteScope::Ticket(key.clone())),
            Key::Session(id) => {
                [notes(NoteScope::Session(id.clone())), vec![Key::Agents(id.clone())]].concat()
            }
            _ => Vec::new(),
        }
    }

    /// For a project, a ticket, a chat, a note or the machine.
    pub(crate) fn holds(&self, key: &Key) -> bool {
        match key {
            Key::Project(id) => self.projects.contains_key(id),
            Key::Ticket(key) => self.find_ticket(key).is_some(),
            Key::Session(id) => self.find_session(id).is_some(),
            Key::Note(scope, id) => self.find_note(scope, id).is_some(),
            Key::Machine => self.named_machine.is_some(),
            _ => false,
        }
    }

    /// For a record that is not kept in memory.
    pub fn read_file<R: Record>(&self, id: &R::Id) -> Result<Option<R>> {
        let key = R::key(id);
        let decoded = self.read_text(&key)?.as_deref().map(crate::encoding::decode).transpose();
        decoded.map_err(|cause| files::damaged(&key.path(&self.root), cause))
    }

    fn found<T>(&self, key: &Key, record: Option<T>) -> Result<T> {
        record.ok_or_else(|| self.absence_of(key))
    }

    pub fn project(&self, id: &ProjectId) -> Result<&Project> {
        self.found(&Key::Project(id.clone()), self.projects.get(id))
    }

    pub fn find_ticket(&self, key: &TicketKey) -> Option<&Ticket> {
        self.boards.get(&key.project)?.tickets.get(&key.id).map(Arc::as_ref)
    }

    pub(crate) fn shared_ticket(&self, key: &TicketKey) -> Option<Arc<Ticket>> {
        self.boards.get(&key.project)?.tickets.get(&key.id).cloned()
    }

    /// Every project, ticket, chat and note.
    pub(crate) fn record_keys(&self) -> impl Iterator<Item = Key> {
        let projects = self.projects.keys().cloned().map(Key::Project);
        let tickets = self.boards.keys().flat_map(|id| self.tickets(id)).map(|(key, _)| Key::Ticket(key));
        let chats = self.chat_folders().cloned().map(Key::Session).filter(|key| self.holds(key));
        let notes = self.all_notes().map(|(scope, id, _)| Key::Note(scope, id.clone()));
        projects.chain(tickets).chain(chats).chain(notes)
    }

    pub fn ticket(&self, key: &TicketKey) -> Result<&Ticket> {
        self.found(&Key::Ticket(key.clone()), self.find_ticket(key))
    }

    /// The most recently created first.
    pub fn tickets<'a>(
        &'a self,
        project: &ProjectId,
    ) -> impl Iterator<Item = (TicketKey, &'a Ticket)> + use<'a> {
        self.tickets_before(project, None)
    }

    /// The rest of [`Self::tickets`] after the one with this creation time and id.
    pub fn tickets_before<'a>(
        &'a self,
        project: &ProjectId,
        last: Option<(Time, TicketId)>,
    ) -> impl Iterator<Item = (TicketKey, &'a Ticket)> + use<'a> {
        let (end, project) = (last.map_or(Unbounded, Excluded), project.clone());
        let tickets = self.boards.get(&project).map(|board| board.by_creation.range((Unbounded, end)).rev());
        let keyed = move |id: &TicketId| TicketKey { project: project.clone(), id: id.clone() };
        tickets.into_iter().flatten().map(move |((_, id), ticket)| (keyed(id), &**ticket))
    }

    /// The most recently updated first.
    pub fn column<'a>(
        &'a self,
        project: &ProjectId,
        status: &str,
    ) -> impl Iterator<Item = (&'a TicketId, &'a Ticket)> + use<'a> {
        let column = self.boards.get(project).and_then(|board| Some((board, board.by_status.get(status)?)));
        column.into_iter().flat_map(|(board, ids)| ids.iter().rev().map(|(_, id)| (id, &*board.tickets[id])))
    }

    /// Each status that a ticket holds, and how many do.
    pub fn status_counts(&self, project: &ProjectId) -> BTreeMap<&str, usize> {
        let columns = self.boards.get(project).into_iter().flat_map(|board| &board.by_status);
        columns.filter(|(_, ids)| !ids.is_empty()).map(|(status, ids)| (&**status, ids.len())).collect()
    }

    /// The tickets that name this one as a blocker.
    pub fn dependents<'a>(&'a self, key: &TicketKey) -> impl Iterator<Item = &'a TicketId> + use<'a> {
        self.boards.get(&key.project).and_then(|board| board.dependents.get(&key.id)).into_iter().flatten()
    }

    /// The ids that some ticket of the project names as a blocker, or did.
    pub fn blockers<'a>(&'a self, project: &ProjectId) -> impl Iterator<Item = &'a TicketId> + use<'a> {
        self.boards.get(project).into_iter().flat_map(|board| board.dependents.keys())
    }

    /// Oldest first.
    pub fn days_spent<'a>(
        &'a self,
        id: &ProjectId,
        from: Day,
    ) -> impl Iterator<Item = (Day, &'a DaySpent)> + use<'a> {
        self.spending
            .range((id.clone(), from)..=(id.clone(), Day::MAX))
            .map(|((_, day), spent)| (*day, spent))
    }

    pub fn open_work(&self) -> impl Iterator<Item = (&TicketKey, &Ticket, &Work)> {
        self.open_work.iter().filter_map(|key| {
            let ticket = self.find_ticket(key)?;
            Some((key, ticket, ticket.open_work()?))
        })
    }

    /// The tickets that are being broken down, whose landing is unread, or whose issue may need a person.
    pub fn flagged_tickets(&self) -> impl Iterator<Item = (&TicketKey, &Ticket)> {
        self.flagged_tickets.iter().filter_map(|key| Some((key, self.find_ticket(key)?)))
    }

    pub fn find_session(&self, id: &SessionId) -> Option<&Session> {
        self.chat_folder(id)?.session.as_ref()
    }

    pub fn session(&self, id: &SessionId) -> Result<&Session> {
        self.found(&Key::Session(id.clone()), self.find_session(id))
    }

    /// The chat, if it is one of [`Self::active_sessions`]. No other is brought into memory.
    pub fn active_session(&self, id: &SessionId) -> Option<&Session> {
        self.summary(id).filter(|summary| summary.is_active).and_then(|_| self.find_session(id))
    }

    pub fn agent(&self, id: &SessionId) -> Option<&SessionAgent> {
        let chat = self.chat_folder(id)?;
        let session = chat.session.as_ref()?;
        let read =
            || files::read_json(&Key::Agents(id.clone()).path(&self.root)).ok().flatten().unwrap_or_default();
        chat.agents.get_or_init(read).active(session)
    }

    /// `None` also where the chat names a project that is gone.
    pub fn project_of(&self, session: &Session) -> Option<(&ProjectId, &Project)> {
        self.projects.get_key_value(session.project_id.as_ref()?)
    }

    /// Every ticket whose list names the chat. Wick could leave it in several, and in other projects.
    pub fn tickets_listing(&self, id: &SessionId) -> impl Iterator<Item = &TicketKey> {
        self.chats.get(id).into_iter().flat_map(|chat| &chat.listed_in)
    }

    /// The one ticket that a chat is on: of those in its project that list it, its hint or the newest.
    pub fn ticket_of(&self, id: &SessionId) -> Option<&TicketKey> {
        let summary = self.summary(id)?;
        let project = summary.project.as_ref().filter(|project| self.projects.contains_key(project))?;
        let rank = |key: &TicketKey| {
            let hint = self.find_session(id).and_then(|session| session.ticket_id.as_ref());
            (Some(&key.id) == hint, self.find_ticket(key).map(|ticket| ticket.created_at), key.id.clone())
        };
        self.tickets_listing(id)
            .filter(|key| key.project == *project)
            .max_by(|one, other| rank(one).cmp(&rank(other)))
    }

    /// The last of [`Self::sessions_on`] that is no child session. It brings no chat into memory.
    pub fn last_session_on(&self, key: &TicketKey) -> Option<&SessionId> {
        let listed = &self.find_ticket(key)?.sessions;
        let firsts = listed.iter().enumerate().rev().filter(|(place, id)| !listed[..*place].contains(id));
        firsts.map(|(_, id)| id).find(|id| {
            self.summary(id).is_some_and(|summary| !summary.is_child) && self.ticket_of(id) == Some(key)
        })
    }

    /// The chats that are on a ticket, in attach order.
    pub fn sessions_on(&self, key: &TicketKey) -> Vec<&SessionId> {
        self.records_on(key).into_iter().map(|(id, _)| id).collect()
    }

    /// The same, each with its record.
    pub fn records_on(&self, key: &TicketKey) -> Vec<(&SessionId, &Session)> {
        let ticket = self.find_ticket(key).filter(|_| self.projects.contains_key(&key.project));
        let listed = ticket.into_iter().flat_map(|ticket| &ticket.sessions);
        let mut chats: Vec<_> = listed.filter_map(|id| Some((id, self.find_session(id)?))).collect();
        // An id has one record, and addresses compare faster than ids.
        let mut seen = BTreeSet::new();
        chats.retain(|(id, session)| {
            // The hint nearly always settles it, with no further look-up.
            let is_hinted = session.ticket_id.as_ref() == Some(&key.id)
                && session.project_id.as_ref() == Some(&key.project);
            (is_hinted || self.ticket_of(id) == Some(key)) && seen.insert(std::ptr::from_ref(*session))
        });
        chats
    }

    /// Where a chat reads and writes its notes.
    pub fn scope_of(&self, id: &SessionId) -> NoteScope {
        self.ticket_of(id)
            .map_or_else(|| NoteScope::Session(id.clone()), |key| NoteScope::Ticket(key.clone()))
    }

    pub fn notes<'a>(&'a self, scope: &NoteScope) -> impl Iterator<Item = (&'a NoteId, &'a Note)> + use<'a> {
        self.notes_in(scope).iter().map(|(id, note)| (id, note))
    }

    pub fn find_note(&self, scope: &NoteScope, id: &NoteId) -> Option<&Note> {
        let notes = self.notes_in(scope);
        Some(&notes[notes.binary_search_by_key(&id, |(id, _)| id).ok()?].1)
    }
}
