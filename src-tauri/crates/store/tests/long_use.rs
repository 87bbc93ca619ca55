//! A long transcript, history or list of notes is read only as far as it is needed, and never answers stale.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use sconce_model::actor::Actor;
use sconce_model::ids::{SessionId, TicketKey};
use sconce_model::note::{Note, NoteScope};
use sconce_model::search::Query;
use sconce_model::session::Session;
use sconce_model::time::Time;
use sconce_store::{Key, Shelf, Store};
use serde_json::json;
use tempfile::{TempDir, tempdir};

const TURNS: usize = 2000;
const TICKET: &str = "agents/projects/p/tickets/t";

fn put(path: PathBuf, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn append(path: &Path, text: &str) {
    OpenOptions::new().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

/// What `work` gives, and how many bytes it read. Only Linux counts them.
fn reading<T>(work: impl FnOnce() -> T) -> (T, usize) {
    if !cfg!(target_os = "linux") {
        return (work(), 0);
    }
    let so_far = || -> usize {
        let counts = fs::read_to_string("/proc/thread-self/io").unwrap_or_default();
        counts.lines().find_map(|line| line.strip_prefix("rchar: ")).map_or(0, |bytes| bytes.parse().unwrap())
    };
    let before = so_far();
    (work(), so_far() - before)
}

fn chat() -> SessionId {
    "c".parse().unwrap()
}

fn ticket() -> TicketKey {
    TicketKey { project: "p".parse().unwrap(), id: "t".parse().unwrap() }
}

fn line(text: &str) -> String {
    format!("{}\n", json!({"role": "user", "text": text, "source": "x".repeat(200)}))
}

/// The folder, and the transcript's file.
fn with_long_chat() -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let file = folder.path().join("agents/sessions/c/conversation.jsonl");
    put(file.with_file_name("meta.json"), r#"{"label": "Apples"}"#);
    put(file.clone(), String::from_iter((0..TURNS).map(|place| line(&format!("turn{place}")))));
    (folder, file)
}

fn with_ticket() -> TempDir {
    let folder = tempdir().unwrap();
    put(folder.path().join("agents/projects/p/meta.json"), r#"{"name": "P"}"#);
    put(folder.path().join(TICKET).join("ticket.json"), r#"{"title": "T"}"#);
    folder
}

/// How many turns there are, and the text of the last.
fn end_of(store: &Store) -> (usize, String) {
    let logged = store.conversation(&chat()).unwrap();
    (logged.count(), logged.turn(logged.count() - 1).text)
}

#[test]
fn of_a_transcript_that_grows_only_the_new_lines_are_read() {
    let (folder, file) = with_long_chat();
    let store = Store::open(folder.path()).unwrap();
    assert_eq!(end_of(&store), (TURNS, "turn1999".into()));

    let whole = line("new");
    let steps = [
        (&whole[..50], (TURNS, "turn1999")),
        (&whole[50..whole.len() - 1], (TURNS + 1, "new")),
        ("\n\n", (TURNS + 1, "new")),
        (&line("newer"), (TURNS + 2, "newer")),
        ("", (TURNS + 2, "newer")),
    ];
    for (added, expected) in steps {
        append(&file, added);
        let ((count, last), bytes) = reading(|| end_of(&store));
        assert_eq!((count, &*last), expected);
        assert!(bytes < 2000, "{bytes} bytes");
    }
    append(&file, "damaged\n");
    assert!(end_of(&store).1.starts_with("Line 2004 of"));
}

#[test]
fn a_transcript_that_was_edited_reads_as_it_does_after_a_restart() {
    let edits: [fn(String) -> String; 7] = [
        |text| text.replacen("turn7", "TURN7", 1),
        |text| text.replacen("turn7", "a longer text", 1),
        |text| line("first") + &text,
        |text| text.replacen(&line("turn7"), "", 1) + &line("one") + &line("two"),
        |text| text.replacen(&line("turn1999"), &line("taken back, and another sent"), 1),
        |text| line("turn1000") + &text.replacen(&line("turn1000"), "", 1) + &line("sent after a move"),
        |text| text[..text.len() / 2].to_owned(),
    ];
    for edit in edits {
        let (folder, file) = with_long_chat();
        let store = Store::open(folder.path()).unwrap();
        let texts =
            |store: &Store| Vec::from_iter(store.turns(&chat()).unwrap().into_iter().map(|turn| turn.text));
        let before = texts(&store);
        fs::write(&file, edit(fs::read_to_string(&file).unwrap())).unwrap();
        let after = texts(&store);
        store.close();
        assert!(after != before && after == texts(&Store::open(folder.path()).unwrap()));
    }
}

fn catch_up(store: &Store) {
    while store.search_backlog() != Some(0) {
        store.index_some().unwrap();
    }
}

fn hits(store: &Store, word: &str) -> usize {
    let mut hits = 0;
    let count = |_| {
        hits += 1;
        ControlFlow::Continue(())
    };
    assert!(store.find(Shelf::Chats, &Query::parse(word).unwrap(), count).unwrap());
    hits
}

#[test]
fn a_word_that_was_overwritten_while_closed_is_not_found_after_the_next_start() {
    let (folder, file) = with_long_chat();
    let start = || {
        let store = Store::open(folder.path()).unwrap();
        let ((), bytes) = reading(|| catch_up(&store));
        let found = ["turn1000", "xxxx1000", "turn1001", "xxxx1001"].map(|word| hits(&store, word));
        store.close();
        (found, bytes)
    };
    let overwrite = |word: &str, more: &str, second: u64| {
        let text = fs::read_to_string(&file).unwrap().replace(word, &word.replace("turn", "xxxx"));
        fs::write(&file, text + more).unwrap();
        let written = OpenOptions::new().write(true).open(&file).unwrap();
        written.set_modified(UNIX_EPOCH + Duration::from_secs(1_000_000_000 + second)).unwrap();
    };
    assert_eq!(start().0, [1, 0, 1, 0]);
    overwrite("turn1000", "", 1);
    assert_eq!(start().0, [0, 1, 1, 0]);
    overwrite("turn1001", &line("later"), 2);
    assert_eq!(start().0, [0, 1, 0, 1]);
    let (_, bytes) = start();
    assert!(bytes < fs::metadata(&file).unwrap().len() as usize / 4, "{bytes} bytes with no change");
}

#[test]
fn the_search_index_reads_old_turns_again_only_after_an_edit() {
    let (folder, file) = with_long_chat();
    let store = Store::open(folder.path()).unwrap();
    let (catch_up, hits) = (|| catch_up(&store), |word: &str| hits(&store, word));
    catch_up();
    append(&file, &line("cherries"));
    let rename = |label: &str| {
        let change = |session: &mut Session| {
            session.label = label.into();
            Ok(())
        };
        store.write(&Actor::System, Time::default, |tx| tx.update(&chat(), change)).unwrap();
    };
    rename("Bananas");
    let ((), bytes) = reading(catch_up);
    assert!(bytes < fs::metadata(&file).unwrap().len() as usize / 4, "{bytes} bytes");
    assert_eq!(["apples", "bananas", "cherries", "turn1999"].map(hits), [0, 1, 1, 1]);

    fs::write(&file, fs::read_to_string(&file).unwrap().replace("cherries", "plums") + &line("pears"))
        .unwrap();
    rename("Fruit");
    catch_up();
    assert_eq!(["cherries", "plums", "pears", "turn1999"].map(hits), [0, 1, 1, 1]);
}

#[test]
fn a_history_is_read_from_its_end() {
    let folder = with_ticket();
    let entry = |change: u64| {
        // Some lines are longer than what is read at a time.
        let from = "é".repeat(if change % 1000 == 1 { 40_000 } else { 20 });
        let events = [json!({"type": "changed", "key": "body", "from": from})];
        format!(
            "{}\r\n",
            json!({"change": change, "at": Time::default(), "actor": Actor::System, "events": events})
        )
    };
    // A crash has repeated two entries, and torn the last line.
    let lines = String::from_iter((1..=3000).chain([2999, 3000]).map(entry));
    put(folder.path().join(TICKET).join("history.jsonl"), format!("\u{feff}{lines}damaged\n\n{{\"chan"));
    let store = Store::open(folder.path()).unwrap();
    let changes = || store.history(&ticket()).unwrap().map(|entry| entry.unwrap().change);

    let (newest, bytes) = reading(|| Vec::from_iter(changes().take(3)));
    assert_eq!(newest, [3000, 2999, 2998]);
    assert!(bytes < 20_000, "{bytes} bytes");
    assert!(changes().eq((1..=3000).rev()));
}

#[test]
fn very_many_notes_are_read_at_first_use_and_their_count_follows_changes() {
    let (folder, scope) = (with_ticket(), NoteScope::Ticket(ticket()));
    let file = |name: &str| folder.path().join(TICKET).join(format!("notes/{name}.json"));
    (0..300).for_each(|place| put(file(&format!("n{place}")), r#"{"body": "A note"}"#));
    let store = Store::open(folder.path()).unwrap();
    // Had the start read them, this one would still be counted.
    fs::remove_file(file("n0")).unwrap();
    let count = || store.index().note_counts(&scope).notes;
    assert_eq!(count(), 299);

    let hide = |note: &mut Note| {
        note.hidden = true;
        Ok(())
    };
    let place = (scope.clone(), "n1".parse().unwrap());
    store.write(&Actor::System, Time::default, |tx| tx.update(&place, hide)).unwrap();
    assert_eq!(count(), 298);
    put(file("new"), r#"{"body": "By hand"}"#);
    store.reload(&[Key::Note(scope.clone(), "new".parse().unwrap())]);
    assert_eq!(count(), 299);
}
