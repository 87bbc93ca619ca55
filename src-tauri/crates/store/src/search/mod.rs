//! The full-text index in `cache/`. It is only ever compared with the files and brought into line,
//! so it can be deleted, and a crash or a hand edit needs no special care.

mod database;
mod indexed_part;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use parking_lot::{Mutex, MutexGuard};
use sconce_model::ids::{SessionId, TicketKey};
use sconce_model::search::Query;
use sconce_model::{Error, ErrorCode, Result};

use self::database::Database;
pub use self::database::{Found, Shelf};
use crate::{Key, Store, files};

/// Records to a transaction. A query waits for at most one batch.
const BATCH: usize = 100;

#[derive(Default)]
pub(crate) struct Cache {
    /// Opened at its first use.
    database: Mutex<Option<Database>>,
    backlog: Mutex<Backlog>,
}

#[derive(Default)]
struct Backlog {
    /// False until every record has been queued once.
    is_surveyed: bool,
    is_closed: bool,
    /// `None` while they are being listed.
    surveyed: Option<Survey>,
    changed: BTreeSet<Key>,
}

/// Each list is taken from its end. A ticket or chat stands for its notes too. One list of keys would be three
/// times as large.
#[derive(Default)]
struct Survey {
    tickets: Vec<TicketKey>,
    chats: Vec<SessionId>,
    /// Indexed, but no longer there.
    gone: Vec<Key>,
}

impl Survey {
    fn len(&self) -> usize {
        self.tickets.len() + self.chats.len() + self.gone.len()
    }

    fn pop(&mut self) -> Option<Key> {
        let ticket = self.tickets.pop().map(Key::Ticket);
        let next = ticket.or_else(|| self.chats.pop().map(Key::Session)).or_else(|| self.gone.pop());
        if next.is_none() {
            // Frees the lists.
            *self = Self::default();
        }
        next
    }
}

impl Cache {
    pub fn mark(&self, keys: impl Iterator<Item = Key>) {
        let mut backlog = self.backlog.lock();
        if backlog.is_surveyed {
            backlog
                .changed
                .extend(keys.filter(|key| matches!(key, Key::Ticket(_) | Key::Note(..) | Key::Session(_))));
        }
    }

    pub fn mark_everything(&self) {
        self.backlog.lock().is_surveyed = false;
    }

    /// False if none is needed. Changes are noted from here on.
    fn begin_survey(&self) -> bool {
        let mut backlog = self.backlog.lock();
        let is_needed = !std::mem::replace(&mut backlog.is_surveyed, true);
        backlog.surveyed.take_if(|_| is_needed);
        is_needed
    }

    pub fn close(&self) {
        self.backlog.lock().is_closed = true;
        *self.database.lock() = None;
    }
}

impl Store {
    /// How many records wait to be indexed. `None` before that is known.
    pub fn search_backlog(&self) -> Option<usize> {
        let backlog = self.search.backlog.lock();
        backlog
            .surveyed
            .as_ref()
            .filter(|_| backlog.is_surveyed)
            .map(|keys| keys.len() + backlog.changed.len())
    }

    /// Indexes one batch.
    pub fn index_some(&self) -> Result<()> {
        self.with_database(|database| {
            if self.search.begin_survey() {
                let keys = self.survey(database)?;
                self.search.backlog.lock().surveyed = Some(keys);
            }
            let (changed, holders): (Vec<_>, Vec<_>) = {
                let Backlog { surveyed, changed, .. } = &mut *self.search.backlog.lock();
                let surveyed = surveyed.get_or_insert_default();
                let changed = Vec::from_iter(std::iter::from_fn(|| changed.pop_first()).take(BATCH));
                let holders = std::iter::from_fn(|| surveyed.pop()).take(BATCH - changed.len()).collect();
                (changed, holders)
            };
            let mut surveyed = Vec::new();
            for holder in holders {
                surveyed.extend(self.index().note_keys_in_passing(&holder));
                surveyed.push(holder);
            }
            database.bring_into_line(self, &changed, &surveyed)
        })
        .map(drop)
    }

    /// Tickets come out first and the oldest first, so that the newest end up ranking highest.
    fn survey(&self, database: &Database) -> rusqlite::Result<Survey> {
        let gone = database.sources(|key| !self.index().holds_in_passing(key))?;
        let index = self.index();
        let unreadable = index.ticket_folders().filter(|key| index.find_ticket(key).is_none()).cloned();
        let tickets = index.projects.keys().flat_map(|project| index.tickets(project)).map(|(key, _)| key);
        let chats = index.chat_folders().cloned().collect();
        Ok(Survey { tickets: unreadable.chain(tickets).collect(), chats, gone })
    }

    /// Shows `visit` the matches, the most recently changed first, until it has enough. False where
    /// the index turned out to be damaged, and has been emptied for a rebuild.
    pub fn find(
        &self,
        shelf: Shelf,
        query: &Query,
        visit: impl FnMut(Found) -> ControlFlow<()>,
    ) -> Result<bool> {
        let Some(expression) = query.expression() else { return Ok(true) };
        self.with_database(|database| database.find(shelf, &expression, visit))
    }

    fn with_database(&self, work: impl FnOnce(&mut Database) -> rusqlite::Result<()>) -> Result<bool> {
        let (mut slot, folder) = (self.search.database.lock(), self.root.join("cache").join("search"));
        if self.search.backlog.lock().is_closed {
            return Err(crate::closed());
        }
        let opened = match slot.take() {
            Some(database) => Ok(database),
            None => files::create_folder(&folder).map(|()| Database::open(&folder))?,
        };
        let outcome = opened.and_then(|mut database| work(&mut database).map(|()| database));
        let was_whole = outcome.is_ok();
        *slot = Some(outcome.or_else(|error| {
            use rusqlite::ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
            let failed = |error| {
                Error::new(
                    ErrorCode::Storage,
                    format!("Could not keep the search index in {}: {error}.", folder.display()),
                )
            };
            self.search.mark_everything();
            // A rebuild would only fail in the same way.
            if matches!(error.sqlite_error_code(), Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure)) {
                return Err(failed(error));
            }
            tracing::warn!(%error, "rebuilding the search index");
            files::remove_folder(&folder).and_then(|()| files::create_folder(&folder))?;
            Database::open(&folder).map_err(failed)
        })?);
        MutexGuard::unlock_fair(slot);
        Ok(was_whole)
    }
}
