//! The tables. A source is a ticket, a note or a chat; its entries are what can be found in it.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Result, params};
use sconce_model::search::indexed;
use sconce_model::transcript::Role;

use crate::{Key, Store, encoding, transcript};

/// Renaming it makes every folder build a new index.
const FILE: &str = "1.sqlite";

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 4000000;
    CREATE TABLE IF NOT EXISTS sources (id INTEGER PRIMARY KEY, key TEXT UNIQUE, digest INT, bytes INT, turns INT);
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

    pub fn bring_into_line(&mut self, store: &Store, keys: &[Key]) -> Result<()> {
        let transaction = self.0.transaction()?;
        keys.iter().try_for_each(|key| refresh(&transaction, store, key))?;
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

fn refresh(database: &Connection, store: &Store, key: &Key) -> Result<()> {
    let (name, table, texts) = (encoding::to_value(key).to_string(), table_of(key), texts_of(store, key));
    let run =
        |sql: &str, values: &[&dyn rusqlite::ToSql]| database.prepare_cached(sql)?.execute(values).map(drop);
    let known: Option<(i64, i64, i64, u32)> = database
        .prepare_cached("SELECT id, digest, bytes, turns FROM sources WHERE key = ?")?
        .query_row([&name], |row| row.try_into())
        .optional()?;
    let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(&texts) as i64;
    let chat = if let Key::Session(id) = key { Some(id) } else { None };
    let file = chat.and_then(|id| fs::metadata(transcript::conversation_path(&store.root, id)).ok());
    let bytes = file.map_or(0, |file| file.len() as i64);

    let remove = |source: i64, which: &str| {
        let entries = format!("entries WHERE source = ? AND {which}");
        run(&format!("DELETE FROM {table} WHERE rowid IN (SELECT id FROM {entries})"), params![source])?;
        run(&format!("DELETE FROM {entries}"), params![source])
    };

    let has_other_length = known.map_or(0, |(_, _, old_bytes, _)| old_bytes) != bytes;
    let conversation =
        chat.filter(|_| has_other_length && texts.is_some()).and_then(|id| store.conversation(id).ok());
    // A transcript that has only grown keeps its entries, also under a new title. An edit moves their end.
    let kept = known.filter(|(_, _, old_bytes, turns)| {
        let ends_as_before =
            |logged: &transcript::Conversation| logged.end_of(*turns as usize) == Some(*old_bytes as u64);
        texts.is_some() && conversation.as_ref().is_none_or(ends_as_before)
    });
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
    let (source, old_turns) = match kept {
        Some((source, old_digest, _, turns)) => {
            if old_digest != digest {
                remove(source, "turn IS NULL")?;
                add(source, None, &title, &body)?;
                run("UPDATE sources SET digest = ? WHERE id = ?", params![digest, source])?;
            }
            (source, turns)
        }
        None => {
            run(
                "INSERT INTO sources (key, digest, bytes, turns) VALUES (?, ?, 0, 0)",
                params![name, digest],
            )?;
            let source = database.last_insert_rowid();
            add(source, None, &title, &body).map(|()| (source, 0))?
        }
    };
    let Some(conversation) = conversation else { return Ok(()) };
    let turns = conversation.count() as u32;
    for (place, turn) in (old_turns..turns).map(|place| (place, conversation.turn(place as usize))) {
        if turn.role != Role::System {
            add(source, Some((place, turn.turn_id.as_deref())), "", &turn.text)?;
        }
    }
    let bytes = conversation.end_of(turns as usize).unwrap_or_default() as i64;
    run("UPDATE sources SET bytes = ?, turns = ? WHERE id = ?", params![bytes, turns, source])
}
