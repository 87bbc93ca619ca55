//! Each ticket's `history.jsonl`, written from the change log.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::history::{self, HistoryEntry, HistoryEvent};
use sconce_model::ids::TicketKey;
use sconce_model::note::NoteScope;

use crate::files::{self, Appender};
use crate::journal::Change;
use crate::key::{self, Key};
use crate::lines::Backwards;
use crate::record_change::{RecordChange, Versions};
use crate::{Store, commit, os};

pub(crate) type TicketEvents = Vec<(TicketKey, Vec<HistoryEvent>)>;

/// When a file was last changed, and its length.
type Stamp = Option<(SystemTime, u64)>;

fn stamp_of(path: &Path) -> Stamp {
    let facts = path.metadata().ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

pub(crate) fn path_of(root: &Path, ticket: &TicketKey) -> PathBuf {
    key::ticket_folder(root, ticket).join("history.jsonl")
}

pub(crate) struct HistoryReader {
    root: PathBuf,
    unwritten: VecDeque<(TicketKey, HistoryEntry)>,
    unsynced: BTreeSet<PathBuf>,
    opened_at: SystemTime,
    stamps: HashMap<TicketKey, Stamp>,
}

impl HistoryReader {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            unwritten: VecDeque::new(),
            unsynced: BTreeSet::new(),
            opened_at: SystemTime::now(),
            stamps: HashMap::new(),
        }
    }

    /// An entry that cannot be written now stays in the log, and is tried again.
    pub fn take(&mut self, change: Change) {
        let Change { number, at, actor, edits, hand_edits, .. } = change;
        for (ticket, events) in hand_edits {
            let entry = HistoryEntry { change: number, at, actor: Actor::System, by_hand: true, events };
            self.unwritten.push_back((ticket, entry));
        }
        let of_tickets = edits.iter().filter(|edit| matches!(edit.key, Key::Ticket(_) | Key::Note(..)));
        for (ticket, events) in events_of(&Vec::from_iter(of_tickets.map(RecordChange::of_edit))) {
            let entry = HistoryEntry { change: number, at, actor: actor.clone(), by_hand: false, events };
            self.unwritten.push_back((ticket, entry));
        }
        commit::warn(self.write());
    }

    /// Whether something else, such as `git checkout`, has changed the history since it was last looked at.
    /// It then tells of the ticket's edit already.
    pub fn was_replaced(&mut self, ticket: &TicketKey) -> bool {
        let stamp = stamp_of(&path_of(&self.root, ticket));
        match self.stamps.insert(ticket.clone(), stamp) {
            Some(known) => known != stamp,
            None => stamp.is_some_and(|(modified, _)| modified > self.opened_at),
        }
    }

    fn write(&mut self) -> Result<()> {
        while let Some((ticket, entry)) = self.unwritten.front().cloned() {
            let path = self.append(&ticket, &entry)?;
            self.unsynced.extend(path);
            self.unwritten.pop_front();
        }
        Ok(())
    }

    /// Gives the file, which is not yet synced, unless the ticket has gone.
    pub fn append(&mut self, ticket: &TicketKey, entry: &HistoryEntry) -> Result<Option<PathBuf>> {
        if !Key::Ticket(ticket.clone()).path(&self.root).exists() {
            return Ok(None);
        }
        let path = path_of(&self.root, ticket);
        Appender::open(&path)?.append(&files::line_of(entry))?;
        self.stamps.insert(ticket.clone(), stamp_of(&path));
        Ok(Some(path))
    }

    pub fn sync(&mut self) -> Result<()> {
        self.write()?;
        let paths: Vec<_> = self.unsynced.iter().cloned().collect();
        let folders: Vec<_> = paths.iter().map(|path| files::parent(path).to_owned()).collect();
        files::sync_all(&paths, os::sync_file).and_then(|()| files::sync_all(&folders, os::sync_folder))?;
        self.unsynced.clear();
        Ok(())
    }
}

pub(crate) fn events_of(changes: &[RecordChange]) -> TicketEvents {
    let mut places_of_note = BTreeMap::new();
    for change in changes {
        if let RecordChange::Note(_, id, _) = change {
            *places_of_note.entry(id).or_insert(0) += 1;
        }
    }
    let mut by_ticket = BTreeMap::<_, Vec<_>>::new();
    for change in changes {
        let (ticket, events) = match change {
            RecordChange::Ticket(ticket, Versions { before, after: Some(after) }) => {
                (ticket, history::of_ticket(before.as_deref(), after))
            }
            RecordChange::Note(NoteScope::Ticket(ticket), id, Versions { before, after })
                if places_of_note[id] == 1 && before != after =>
            {
                (ticket, vec![history::of_note(before.as_deref(), after.as_deref())])
            }
            _ => continue,
        };
        by_ticket.entry(ticket.clone()).or_default().extend(events);
    }
    by_ticket.into_iter().filter(|(_, events)| !events.is_empty()).collect()
}

impl Store {
    /// Newest first, and read only as far as it is gone through.
    pub fn history(&self, ticket: &TicketKey) -> Result<impl Iterator<Item = Result<HistoryEntry>> + use<>> {
        // After a crash the log is read again, so an entry may be in the file twice.
        let mut seen = BTreeSet::new();
        let mut is_new = move |entry: &HistoryEntry| seen.insert((entry.change, entry.at, entry.by_hand));
        let entries = Backwards::open(&path_of(&self.root, ticket))?.readable();
        Ok(entries.filter(move |entry| entry.as_ref().map_or(true, &mut is_new)))
    }
}
