//! Every record, in memory. [`Index::load`] is the one way in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};
use std::path::{Path, PathBuf};

use sconce_model::Result;
use sconce_model::channel::ChannelState;
use sconce_model::delivery::Delivery;
use sconce_model::ids::{ChannelId, NoteId, PresetName, ProjectId, SessionId, TicketId, TicketKey};
use sconce_model::note::{Note, NoteCounts, NoteScope};
use sconce_model::project::Project;
use sconce_model::session::{Session, SessionAgent, SessionAgents};
use sconce_model::settings::{Secrets, Settings};
use sconce_model::spending::{Day, DaySpent};
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::token::Tokens;
use serde::de::DeserializeOwned;

use crate::key::{self, Key};
use crate::{encoding, files};

#[derive(Default)]
pub struct Index {
    root: PathBuf,
    pub settings: Settings,
    pub secrets: Secrets,
    pub tokens: Tokens,
    /// Oldest first.
    pub outbox: BTreeMap<u64, Delivery>,
    pub channels: BTreeMap<ChannelId, ChannelState>,
    pub spending: BTreeMap<(ProjectId, Day), DaySpent>,
    pub presets: BTreeMap<PresetName, String>,
    pub projects: BTreeMap<ProjectId, Project>,
    boards: HashMap<ProjectId, Board>,
    notes: HashMap<NoteScope, BTreeMap<NoteId, Note>>,
    sessions: HashMap<SessionId, Session>,
    sessions_by_activity: BTreeSet<(Time, SessionId)>,
    /// Those that are unattended or want attention.
    flagged: BTreeSet<SessionId>,
    listed_in: HashMap<SessionId, BTreeSet<TicketKey>>,
    agents: HashMap<SessionId, SessionAgents>,
    /// Files that could not be read, and why.
    pub problems: BTreeMap<PathBuf, String>,
}

#[derive(Default)]
struct Board {
    tickets: HashMap<TicketId, Ticket>,
    by_status: BTreeMap<String, BTreeSet<(Time, TicketId)>>,
    by_creation: BTreeSet<(Time, TicketId)>,
    /// By blocker, the tickets that name it.
    dependents: BTreeMap<TicketId, BTreeSet<TicketId>>,
}

impl Index {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), ..Self::default() }
    }

    /// A file that cannot be read becomes a problem, and its record is left out.
    pub(crate) fn load(&mut self, key: &Key, text: Result<Option<String>>) {
        let path = key.path(&self.root);
        self.problems.remove(&path);
        let (text, mut problem) = match text {
            Ok(text) => (text, None),
            Err(error) => (None, Some(error.message)),
        };
        fn decode<T: DeserializeOwned>(text: Option<String>, problem: &mut Option<String>) -> Option<T> {
            encoding::decode(&text?).map_err(|cause| *problem = Some(cause)).ok()
        }
        match key {
            // Losing the settings would lose the owner, so the last good ones stay.
            Key::Settings => {
                self.settings = decode(text, &mut problem).unwrap_or_else(|| self.settings.clone());
            }
            Key::Secrets => self.secrets = decode(text, &mut problem).unwrap_or_default(),
            Key::Tokens => self.tokens = decode(text, &mut problem).unwrap_or_default(),
            Key::Delivery(number) => set(&mut self.outbox, number, decode(text, &mut problem)),
            Key::Channel(id) => set(&mut self.channels, id, decode(text, &mut problem)),
            Key::Spending(id, day) => {
                set(&mut self.spending, &(id.clone(), *day), decode(text, &mut problem))
            }
            Key::Preset(name) => set(&mut self.presets, name, text.as_deref().map(encoding::decode_preset)),
            Key::Project(id) => set(&mut self.projects, id, decode(text, &mut problem)),
            Key::Ticket(key) => self.set_ticket(key, decode(text, &mut problem)),
            Key::Session(id) => self.set_session(id, decode(text, &mut problem)),
            Key::Agents(id) => {
                self.agents.remove(id);
                self.agents.extend(decode(text, &mut problem).map(|agents| (id.clone(), agents)));
            }
            Key::Note(scope, id) => {
                set(self.notes.entry(scope.clone()).or_default(), id, decode(text, &mut problem))
            }
        }
        self.problems.extend(problem.map(|cause| (path, cause)));
    }

    fn set_ticket(&mut self, key: &TicketKey, ticket: Option<Ticket>) {
        let board = self.boards.entry(key.project.clone()).or_default();
        if let Some(old) = board.tickets.remove(&key.id) {
            board.by_status.entry(old.status).or_default().remove(&(old.updated_at, key.id.clone()));
            board.by_creation.remove(&(old.created_at, key.id.clone()));
            for blocker in old.blocked_by {
                board.dependents.entry(blocker).or_default().remove(&key.id);
            }
            for session in old.sessions {
                self.listed_in.entry(session).or_default().remove(key);
            }
        }
        let Some(ticket) = ticket else { return };
        board.by_status.entry(ticket.status.clone()).or_default().insert((ticket.updated_at, key.id.clone()));
        board.by_creation.insert((ticket.created_at, key.id.clone()));
        for blocker in &ticket.blocked_by {
            board.dependents.entry(blocker.clone()).or_default().insert(key.id.clone());
        }
        for session in &ticket.sessions {
            self.listed_in.entry(session.clone()).or_default().insert(key.clone());
        }
        board.tickets.insert(key.id.clone(), ticket);
    }

    fn set_session(&mut self, id: &SessionId, session: Option<Session>) {
        if let Some(old) = self.sessions.remove(id) {
            self.sessions_by_activity.remove(&(old.last_active, id.clone()));
        }
        self.flagged.remove(id);
        let Some(session) = session else { return };
        self.flagged
            .extend((session.unattended.is_some() || session.attention.is_some()).then(|| id.clone()));
        self.sessions_by_activity.insert((session.last_active, id.clone()));
        self.sessions.insert(id.clone(), session);
    }

    /// The other records in this one's folder.
    pub(crate) fn keys_under(&self, key: &Key) -> Vec<Key> {
        let notes = |scope: NoteScope| -> Vec<Key> {
            self.notes(&scope).map(|(id, _)| Key::Note(scope.clone(), id.clone())).collect()
        };
        match key {
            Key::Project(id) => (self.tickets(id).map(|(key, _)| Key::Ticket(key)))
                .flat_map(|ticket| self.keys_under(&ticket).into_iter().chain([ticket]))
                .chain(self.days_spent(id, Day::MIN).map(|(day, _)| Key::Spending(id.clone(), day)))
                .collect(),
            Key::Ticket(key) => notes(NoteScope::Ticket(key.clone())),
            Key::Session(id) => {
                [notes(NoteScope::Session(id.clone())), vec![Key::Agents(id.clone())]].concat()
            }
            _ => Vec::new(),
        }
    }

    /// Fails if the record's file is there but cannot be read.
    pub fn check_readable(&self, key: &Key) -> Result<()> {
        let path = key.path(&self.root);
        self.problems.get(&path).map_or(Ok(()), |cause| Err(files::damaged(&path, cause.clone())))
    }

    /// Before a folder is deleted: what cannot be read cannot be counted or given back.
    pub fn check_folder_readable(&self, key: &Key) -> Result<()> {
        let record = key.path(&self.root);
        let within = self.problems.iter().find(|(path, _)| path.starts_with(files::parent(&record)));
        within.map_or(Ok(()), |(path, cause)| Err(files::damaged(path, cause.clone())))
    }

    fn found<T>(&self, key: &Key, record: Option<T>) -> Result<T> {
        record.ok_or_else(|| self.check_readable(key).err().unwrap_or_else(|| key.missing()))
    }

    pub fn project(&self, id: &ProjectId) -> Result<&Project> {
        self.found(&Key::Project(id.clone()), self.projects.get(id))
    }

    pub fn has_damaged_project(&self) -> bool {
        let shelf = key::shelf(&self.root, key::PROJECTS);
        self.problems.keys().any(|path| path.ancestors().nth(2) == Some(&shelf))
    }

    pub fn find_ticket(&self, key: &TicketKey) -> Option<&Ticket> {
        self.boards.get(&key.project)?.tickets.get(&key.id)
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
        let board = self.boards.get(&project).map(|board| (board, board.by_creation.range((Unbounded, end))));
        let tickets =
            board.into_iter().flat_map(|(board, ids)| ids.rev().map(|(_, id)| (id, &board.tickets[id])));
        tickets.map(move |(id, ticket)| (TicketKey { project: project.clone(), id: id.clone() }, ticket))
    }

    /// The most recently updated first.
    pub fn column<'a>(
        &'a self,
        project: &ProjectId,
        status: &str,
    ) -> impl Iterator<Item = (&'a TicketId, &'a Ticket)> + use<'a> {
        let column = self.boards.get(project).and_then(|board| Some((board, board.by_status.get(status)?)));
        column.into_iter().flat_map(|(board, ids)| ids.iter().rev().map(|(_, id)| (id, &board.tickets[id])))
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

    /// The chats that are unattended or want attention.
    pub fn flagged_sessions(&self) -> impl Iterator<Item = (&SessionId, &Session)> {
        self.flagged.iter().map(|id| (id, &self.sessions[id]))
    }

    pub fn find_session(&self, id: &SessionId) -> Option<&Session> {
        self.sessions.get(id)
    }

    pub fn session(&self, id: &SessionId) -> Result<&Session> {
        self.found(&Key::Session(id.clone()), self.find_session(id))
    }

    /// The most recently active first.
    pub fn sessions(&self) -> impl Iterator<Item = (&SessionId, &Session)> {
        self.sessions_by_activity.iter().rev().map(|(_, id)| (id, &self.sessions[id]))
    }

    pub fn agent(&self, id: &SessionId) -> Option<&SessionAgent> {
        self.agents.get(id)?.active(self.sessions.get(id)?)
    }

    /// `None` also where the chat names a project that is gone.
    pub fn project_of(&self, session: &Session) -> Option<(&ProjectId, &Project)> {
        self.projects.get_key_value(session.project_id.as_ref()?)
    }

    /// Every ticket whose list names the chat. Wick could leave it in several, and in other projects.
    pub fn tickets_listing(&self, id: &SessionId) -> impl Iterator<Item = &TicketKey> {
        self.listed_in.get(id).into_iter().flatten()
    }

    /// The one ticket that a chat is on: of those in its project that list it, its hint or the newest.
    pub fn ticket_of(&self, id: &SessionId) -> Option<&TicketKey> {
        let session = self.sessions.get(id)?;
        let (project, _) = self.project_of(session)?;
        self.tickets_listing(id).filter(|key| key.project == *project).max_by_key(|key| {
            (
                Some(&key.id) == session.ticket_id.as_ref(),
                self.find_ticket(key).map(|ticket| ticket.created_at),
            )
        })
    }

    /// The chats that are on a ticket, in attach order.
    pub fn sessions_on(&self, key: &TicketKey) -> Vec<&SessionId> {
        let mut seen = BTreeSet::new();
        let listed = self.find_ticket(key).into_iter().flat_map(|ticket| &ticket.sessions);
        listed.filter(|id| self.ticket_of(id) == Some(key) && seen.insert(*id)).collect()
    }

    /// Where a chat reads and writes its notes.
    pub fn scope_of(&self, id: &SessionId) -> NoteScope {
        self.ticket_of(id)
            .map_or_else(|| NoteScope::Session(id.clone()), |key| NoteScope::Ticket(key.clone()))
    }

    pub fn notes<'a>(&'a self, scope: &NoteScope) -> impl Iterator<Item = (&'a NoteId, &'a Note)> + use<'a> {
        self.notes.get(scope).into_iter().flatten()
    }

    pub fn note_counts(&self, scope: &NoteScope) -> NoteCounts {
        NoteCounts::of(self.notes(scope).map(|(_, note)| note))
    }

    pub fn all_notes(&self) -> impl Iterator<Item = (&NoteScope, &NoteId, &Note)> {
        self.notes.iter().flat_map(|(scope, notes)| notes.iter().map(move |(id, note)| (scope, id, note)))
    }
}

fn set<K: Ord + Clone, V>(map: &mut BTreeMap<K, V>, key: &K, value: Option<V>) {
    match value {
        Some(value) => map.insert(key.clone(), value),
        None => map.remove(key),
    };
}
