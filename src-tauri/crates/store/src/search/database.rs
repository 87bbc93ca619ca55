//! The tables. A source is a ticket, a note or a chat; its entries are what can be found in it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Result, params};
use sconce_model::search::indexed;
use sconce_model::transcript::Role;

use super::indexed_part::IndexedPart;
use crate::{Key, Store, encoding};

const FILE: &str = "1.sqlite";

/// An index with other columns fails at its first use, and so is built again.
const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 4000000;
    CREATE TABLE IF NOT EXISTS sources
        (id INTEGER PRIMARY KEY, key TEXT UNIQUE, digest INT, bytes INT, turns INT, checksum INT, compared INT);
    CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, source INT, turn INT, turn_id TEXT, text TEXT);
    CREATE INDEX IF NOT EXISTS entries_by_source ON entries (source);";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shelf {
    TicketTitles,
    /// The title, the description and the fields.
    Tickets,
    Notes,
    /// Titles and turns.
    Chats,
}

pub struct Found {
    pub key: Key,
    /// For a turn: its place in the log, its id if it has one, and its text.
    pub turn: Option<(usize, Option<String>, String)>,
}

pub(super) struct Database(Connection);

fn table_of(key: &Key) -> &'static str {
    match key {
        Key::Ticket(_) => "tickets",
        Key::Note(..) => "notes",
        _ => "chats",
    }
}

/// A record's title and body.
fn texts_of(store: &Store, key: &Key) -> Option<(String, String)> {
    let index = store.index();
    Some(match key {
        Key::Ticket(key) => {
            let ticket = index.find_ticket(key)?;
            (format!("{} {}", key.id, ticket.title), ticket.searched_text())
        }
        Key::Note(scope, id) => (String::new(), index.note_in_passing(scope, id)?.body.clone()),
        Key::Session(id) => (index.session_in_passing(id)?.label.clone(), String::new()),
        _ => return None,
    })
}

fn read_key(text: &str) -> Result<Key> {
    serde_json::from_str(text).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

impl Database {
    pub fn open(folder: &Path) -> Result<Self> {
        let connection = Connection::open(folder.join(FILE))?;
        connection.execute_batch(SCHEMA)?;
        for table in ["tickets", "notes", "chats"] {
            connection.execute_batch(&format!(
                "CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING fts5(title, body, content = '', \
                 contentless_delete = 1, tokenize = 'ascii', prefix = '1 2')"
            ))?;
        }
        connection.set_prepared_statement_cache_capacity(32);
        Ok(Self(connection))
    }

    pub fn sources(&self, keep: impl Fn(&Key) -> bool) -> Result<Vec<Key>> {
        let mut statement = self.0.prepare("SELECT key FROM sources")?;
        let keys = statement.query_map([], |row| read_key(row.get_ref(0)?.as_str()?))?;
        keys.filter(|key| key.as_ref().map_or(true, &keep)).collect()
    }

    /// The transcripts among `surveyed` may have been edited anywhere, and those among `changed` have only grown.
    pub fn bring_into_line(&mut self, store: &Store, changed: &[Key], surveyed: &[Key]) -> Result<()> {
        let transaction = self.0.transaction()?;
        changed.iter().try_for_each(|key| refresh(&transaction, store, key, false))?;
        surveyed.iter().try_for_each(|key| refresh(&transaction, store, key, true))?;
        transaction.commit()
    }

    pub fn find(
        &self,
        shelf: Shelf,
        expression: &str,
        mut visit: impl FnMut(Found) -> ControlFlow<()>,
    ) -> Result<()> {
        let (table, column) = match shelf {
            Shelf::TicketTitles => ("tickets", "title"),
            Shelf::Tickets => ("tickets", "tickets"),
            Shelf::Notes => ("notes", "notes"),
            Shelf::Chats => ("chats", "chats"),
        };
        let mut statement = self.0.prepare_cached(&format!(
            "SELECT key, turn, turn_id, text FROM {table} CROSS JOIN entries ON entries.id = {table}.rowid \
             CROSS JOIN sources ON sources.id = source WHERE {table}.{column} MATCH ? ORDER BY {table}.rowid DESC"
        ))?;
        let mut rows = statement.query([expression])?;
        while let Some(row) = rows.next()? {
            let turn = match row.get::<_, Option<u32>>(1)? {
                Some(place) => Some((place as usize, row.get(2)?, row.get(3)?)),
                None => None,
            };
            if visit(Found { key: read_key(row.get_ref(0)?.as_str()?)?, turn }).is_break() {
                break;
            }
        }
        Ok(())
    }
}

fn refresh(database: &Connection, store: &Store, key: &Key, is_survey: bool) -> Result<()> {
    let (name, table, texts) = (encoding::to_value(key).to_string(), table_of(key), texts_of(store, key));
    let run =
        |sql: &str, values: &[&dyn rusqlite::ToSql]| database.prepare_cached(sql)?.execute(values).map(drop);
    let known: Option<(i64, i64, IndexedPart)> = database
        .prepare_cached("SELECT id, digest, bytes, turns, checksum, compared FROM sources WHERE key = ?")?
        .query_row([&name], |row| {
            let (source, digest, bytes, turns, checksum, compared) = row.try_into()?;
            Ok((source, digest, IndexedPart { bytes, turns, checksum, compared }))
        })
        .optional()?;
    let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(&texts) as i64;

    let remove = |source: i64, which: &str| {
        let entries = format!("entries WHERE source = ? AND {which}");
        run(&format!("DELETE FROM {table} WHERE rowid IN (SELECT id FROM {entries})"), params![source])?;
        run(&format!("DELETE FROM {entries}"), params![source])
    };

    let chat = if let Key::Session(id) = key { texts.as_ref().and(Some(id)) } else { None };
    let old = known.map(|(.., part)| part).unwrap_or_default();
    let transcript = chat.and_then(|id| old.open_if_changed(store, id, is_survey));
    // A transcript that has only grown keeps its entries, also under a new title.
    let kept =
        known.filter(|_| texts.is_some() && transcript.as_ref().is_none_or(|now| now.begins_with(old)));
    if let Some((source, ..)) = known.filter(|_| kept.is_none()) {
        remove(source, "true")?;
        run("DELETE FROM sources WHERE id = ?", params![source])?;
    }
    let Some((title, body)) = texts else { return Ok(()) };
    let add = |source: i64, turn: Option<(u32, Option<&str>)>, title: &str, body: &str| {
        let (place, id, text) =
            (turn.map(|(place, _)| place), turn.and_then(|(_, id)| id), turn.map(|_| body));
        run(
            "INSERT INTO entries (source, turn, turn_id, text) VALUES (?, ?, ?, ?)",
            params![source, place, id, text],
        )?;
        let values = params![database.last_insert_rowid(), indexed(title), indexed(body)];
        run(&format!("INSERT INTO {table} (rowid, title, body) VALUES (?, ?, ?)"), values)
    };
    let (source, old) = match kept {
        Some((source, old_digest, _)) => {
            if old_digest != digest {
                remove(source, "turn IS NULL")?;
                add(source, None, &title, &body)?;
                run("UPDATE sources SET digest = ? WHERE id = ?", params![digest, source])?;
            }
            (source, old)
        }
        None => {
            run(
                "INSERT INTO sources (key, digest, bytes, turns, checksum) VALUES (?, ?, 0, 0, 0)",
                params![name, digest],
            )?;
            let source = database.last_insert_rowid();
            add(source, None, &title, &body).map(|()| (source, IndexedPart::default()))?
        }
    };
    let Some(transcript) = transcript else { return Ok(()) };
    let new = transcript.whole(old);
    for (place, turn) in (old.turns..new.turns).map(|place| (place, transcript.turns.turn(place as usize))) {
        if turn.role != Role::System {
            add(source, Some((place, turn.turn_id.as_deref())), "", &turn.text)?;
        }
    }
    run(
        "UPDATE sources SET bytes = ?, turns = ?, checksum = ?, compared = ? WHERE id = ?",
        params![new.bytes, new.turns, new.checksum, new.compared, source],
    )
}
