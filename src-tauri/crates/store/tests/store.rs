use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use sconce_model::actor::Actor;
use sconce_model::ids::{ProjectId, SessionId, TicketKey};
use sconce_model::note::NoteScope;
use sconce_model::project::Project;
use sconce_model::review::{Review, ReviewSubject};
use sconce_model::session::Session;
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::transcript::Turn;
use sconce_model::{ErrorCode, Result};
use sconce_store::{Key, Store, Tx};
use serde_json::{Value, json};
use tempfile::tempdir;

fn write(store: &Store, change: impl FnOnce(&mut Tx) -> Result<()>) -> Result<()> {
    store.write(&Actor::System, Time::default, change).map(drop)
}

fn key(id: &str) -> TicketKey {
    TicketKey { project: "p".parse().unwrap(), id: id.parse().unwrap() }
}

fn file_of(root: &Path, id: &str) -> PathBuf {
    root.join(format!("agents/projects/p/tickets/{id}/ticket.json"))
}

fn put(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn retitle(tx: &mut Tx, ids: &[&str], title: &str) -> Result<()> {
    ids.iter().try_for_each(|id| {
        tx.upsert(&key(id), |ticket: &mut Ticket| {
            ticket.title = title.into();
            Ok(())
        })
    })
}

fn titles(store: &Store, ids: &[&str]) -> Vec<String> {
    ids.iter().map(|id| store.index().ticket(&key(id)).unwrap().title.clone()).collect()
}

fn until(holds: &dyn Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting");
        thread::sleep(Duration::from_millis(10));
    }
}

fn temp_files(root: &Path) -> usize {
    let names = walkdir::WalkDir::new(root).into_iter().flatten();
    names.filter(|entry| entry.file_name().to_string_lossy().contains(".tmp-")).count()
}

#[test]
fn one_store_owns_a_folder_until_it_closes() {
    let folder = tempdir().unwrap();
    let first = Store::open(folder.path()).unwrap();
    assert_eq!(Store::open(folder.path()).err().unwrap().code, ErrorCode::Locked);
    first.close();
    assert_eq!(write(&first, |tx| retitle(tx, &["a"], "Late")).unwrap_err().code, ErrorCode::Locked);
    Store::open(folder.path()).unwrap();
}

#[test]
fn an_outline_has_the_projects_and_takes_no_write_until_the_boards_are_read() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    let chat = |id: &str, text: &str| put(&root.join(format!("agents/sessions/{id}/meta.json")), text);
    put(&root.join("agents/projects/p/meta.json"), r#"{"name": "Shop"}"#);
    // Enough for several readers. Each ticket also lists a chat that all list, and one that is gone.
    for n in 0..200 {
        let ticket = json!({ "title": "Old", "sessions": [format!("on-{n}"), "everywhere", "gone"] });
        put(&file_of(root, &format!("t{n}")), ticket.to_string());
        chat(&format!("on-{n}"), if n == 7 { "{" } else { r#"{"project_id": "p"}"# });
        chat(&format!("loose-{n}"), r#"{"project_id": "p"}"#);
    }
    chat("everywhere", r#"{"project_id": "p"}"#);

    let (store, project) = (Store::open_outline(root).unwrap(), key("t0").project);
    assert_eq!((&*store.index().projects[&project].name, store.index().folder_count()), ("Shop", 0));
    assert_eq!(write(&store, |tx| retitle(tx, &["t0"], "New")).unwrap_err().code, ErrorCode::Locked);

    store.read_boards().unwrap();
    write(&store, |tx| retitle(tx, &["t0"], "New")).unwrap();
    let index = store.index();
    let counts =
        (index.tickets(&project).count(), index.chat_count(&project), index.untracked_count(&project));
    assert_eq!(counts, (200, 400, 200));
    assert_eq!(Vec::from_iter(index.problems().keys()), [&root.join("agents/sessions/on-7/meta.json")]);
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_folder() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempdir().unwrap();
    let store = Store::open(&folder.path().join("new/data")).unwrap();
    assert_eq!(fs::metadata(store.root()).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_newer_or_damaged_format_is_refused_without_a_write() {
    for (settings, words) in
        [(r#"{"format": 99, "people": 1}"#, "newer Sconce"), ("{\"format\": 1,", "not valid JSON")]
    {
        let folder = tempdir().unwrap();
        put(&folder.path().join("settings.json"), settings);
        assert!(Store::open(folder.path()).err().unwrap().message.contains(words));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_new_file_names_itself_as_wick_expects() {
    let folder = tempdir().unwrap();
    write(&Store::open(folder.path()).unwrap(), |tx| retitle(tx, &["a"], "New")).unwrap();
    let file = read(&file_of(folder.path(), "a"));
    assert_eq!(
        [&file["id"], &file["project_id"], &file["last_followup_at"]],
        ["a", "p", "0001-01-01T00:00:00Z"]
    );
}

#[test]
fn unknown_keys_survive_a_rewrite_even_in_a_reordered_list() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("agents/projects/p/meta.json");
    let statuses = json!([{"key": "a", "color": "red"}, {"key": "b", "color": "blue"}, {"key": "c"}]);
    let meta = json!({"future": [1], "name": "P", "icon": "🛒", "tags": null, "ticket": {"statuses": statuses, "x": 1}});
    put(&path, format!("\u{feff}{meta:#}\n").replace('\n', "\r\n"));

    let edit = |project: &mut Project| {
        project.icon.clear();
        project.board.statuses.pop();
        project.board.statuses.reverse();
        project.board.statuses[0].label = "B".into();
        Ok(())
    };
    write(&Store::open(folder.path()).unwrap(), |tx| tx.update(&"p".parse::<ProjectId>().unwrap(), edit))
        .unwrap();
    let statuses = json!([{"key": "b", "color": "blue", "label": "B"}, {"key": "a", "color": "red"}]);
    assert_eq!(
        read(&path),
        json!({"future": [1], "name": "P", "tags": null, "ticket": {"statuses": statuses, "x": 1}})
    );
}

#[test]
fn a_write_starts_from_the_file_and_not_from_the_index() {
    let folder = tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    write(&store, |tx| retitle(tx, &["a"], "One")).unwrap();
    put(&file_of(folder.path(), "a"), r#"{"title": "One", "body": "by hand"}"#);
    write(&store, |tx| retitle(tx, &["a"], "Two")).unwrap();
    assert_eq!(store.index().ticket(&key("a")).unwrap().body, "by hand");
}

#[test]
fn a_change_that_cannot_be_staged_leaves_no_trace() {
    let folder = tempdir().unwrap();
    let (root, chat) = (folder.path(), "s".parse::<SessionId>().unwrap());
    let store = Store::open(root).unwrap();
    write(&store, |tx| retitle(tx, &["a"], "Old").and_then(|()| tx.put(&chat, &Session::default()))).unwrap();
    put(&root.join("agents/projects/p/tickets/b"), "a file where a folder must go");

    let failed = write(&store, |tx| {
        tx.append_turn(&chat, Turn::user("ui", "Refused", tx.now()))?;
        retitle(tx, &["a", "b"], "New")
    });
    assert!(failed.unwrap_err().message.contains("tickets"));
    assert_eq!(
        (titles(&store, &["a"]), store.turns(&chat).unwrap().len(), temp_files(root)),
        (vec!["Old".into()], 0, 0)
    );
    drop(store);
    assert_eq!(titles(&Store::open(root).unwrap(), &["a"]), ["Old"]);
}

#[test]
fn a_file_that_is_edited_while_a_change_is_being_saved_is_not_overwritten() {
    let folder = tempdir().unwrap();
    let (store, path) = (Store::open(folder.path()).unwrap(), file_of(folder.path(), "b"));
    write(&store, |tx| retitle(tx, &["a", "b"], "Old")).unwrap();
    let refused = write(&store, |tx| {
        tx.report_progress(move |_, _| put(&path, r#"{"title": "By hand"}"#));
        retitle(tx, &["a", "b", "c"], "New")
    });
    assert_eq!(refused.unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(titles(&store, &["a", "b"]), ["Old", "By hand"]);
    assert_eq!(temp_files(folder.path()), 0);
    assert!(!file_of(folder.path(), "c").parent().unwrap().exists());
}

// Other systems watch the whole tree.
#[cfg(target_os = "linux")]
#[test]
fn past_the_watch_budget_a_ticket_is_read_again_when_it_is_opened_or_rechecked() {
    let folder = tempdir().unwrap();
    let edit = |id: &str, title: &str, day: u8| {
        let time = format!("2026-03-0{day}T09:00:00Z");
        put(&file_of(folder.path(), id), json!({ "title": title, "updated_at": time }).to_string());
    };
    put(&folder.path().join("agents/projects/p/meta.json"), r#"{"name": "P"}"#);
    ["a", "b", "c", "d"].iter().zip(1..).for_each(|(id, day)| edit(id, "Old", day));
    let store = Arc::new(Store::open(folder.path()).unwrap());
    let watcher = thread::spawn({
        let store = store.clone();
        // Enough for two tickets.
        move || store.watch(4, |read| read())
    });
    let ticket = |id| Key::Ticket(key(id));
    let shows = |id: &str, title: &str| {
        until(&|| store.index().find_ticket(&key(id)).is_some_and(|ticket| ticket.title == title))
    };
    until(&|| store.unwatched() == [ticket("b"), ticket("a")]);

    ["a", "b", "d"].iter().zip([1, 2, 4]).for_each(|(id, day)| edit(id, "New", day));
    shows("d", "New");
    assert_eq!(titles(&store, &["a", "b"]), ["Old", "Old"]);
    store.watch_and_refresh(&ticket("a"));
    assert_eq!(titles(&store, &["a", "b"]), ["New", "Old"]);
    assert_eq!(store.unwatched(), [ticket("c"), ticket("b")]);
    store.unwatched().iter().for_each(|key| store.reread(key));
    assert_eq!(titles(&store, &["b"]), ["New"]);

    // A change to the tickets' folder has all of them read again, and the open one stays watched.
    edit("b", "Newer", 2);
    let tickets = folder.path().join("agents/projects/p/tickets");
    fs::rename(&tickets, tickets.with_extension("aside")).unwrap();
    fs::rename(tickets.with_extension("aside"), &tickets).unwrap();
    shows("b", "Newer");
    until(&|| store.unwatched() == [ticket("c"), ticket("b")]);
    edit("a", "Still watched", 1);
    shows("a", "Still watched");

    let note = file_of(folder.path(), "c").with_file_name("notes/n1.json");
    put(&note, "{");
    store.reread(&ticket("c"));
    assert!(store.index().problems().contains_key(&note));
    fs::remove_file(&note).unwrap();
    store.reread(&ticket("c"));
    assert!(store.index().problems().is_empty());
    store.close();
    watcher.join().unwrap().unwrap();
}

#[test]
fn a_glance_past_the_watch_budget_sees_each_kind_of_edit_to_files_that_were_old_at_the_start() {
    let folder = tempdir().unwrap();
    let file = |id: &str, name: &str| file_of(folder.path(), id).with_file_name(name);
    put(&folder.path().join("agents/projects/p/meta.json"), r#"{"name": "P"}"#);
    for id in ["backdated", "reworded", "added", "removed", "gone", "bare"] {
        put(&file(id, "ticket.json"), r#"{"title": "Old"}"#);
        if id != "bare" {
            put(&file(id, "notes/n1.json"), r#"{"body": "Old"}"#);
        }
    }
    let written = SystemTime::now();
    until(&|| written.elapsed().is_ok_and(|age| age.as_secs() > 2));
    let store = Arc::new(Store::open(folder.path()).unwrap());
    let (started, has_started) = mpsc::channel();
    let watcher = thread::spawn({
        let store = store.clone();
        move || {
            store.watch(0, |read| {
                read();
                started.send(()).unwrap();
            })
        }
    });
    has_started.recv().unwrap();

    put(&file("backdated", "ticket.json"), r#"{"title": "New"}"#);
    let backdated = fs::File::options().write(true).open(file("backdated", "ticket.json")).unwrap();
    backdated.set_modified(written - Duration::from_secs(3600)).unwrap();
    for (id, note) in [("reworded", "n1"), ("added", "n2"), ("bare", "n1")] {
        put(&file(id, &format!("notes/{note}.json")), r#"{"body": "New"}"#);
    }
    fs::remove_file(file("removed", "notes/n1.json")).unwrap();
    let seen = |id: &str| {
        store.refresh_if_stale(&Key::Ticket(key(id)));
        let (index, scope) = (store.index(), NoteScope::Ticket(key(id)));
        let title = index.find_ticket(&key(id)).map(|ticket| ticket.title.clone());
        Vec::from_iter(title.into_iter().chain(index.notes(&scope).map(|(_, note)| note.body.clone())))
    };
    assert_eq!(seen("backdated"), ["New", "Old"]);
    assert_eq!(seen("reworded"), ["Old", "New"]);
    assert_eq!(seen("added"), ["Old", "Old", "New"]);
    assert_eq!(seen("bare"), ["Old", "New"]);
    assert_eq!(seen("removed"), ["Old"]);
    fs::remove_dir_all(file("gone", "")).unwrap();
    assert!(seen("gone").is_empty());
    store.close();
    watcher.join().unwrap().unwrap();
}

/// Leaves the folder as a crash would: the change is logged, and only `a` is replaced.
fn crash_mid_change(root: &Path) {
    let store = Store::open(root).unwrap();
    write(&store, |tx| retitle(tx, &["a", "b", "c"], "Old")).unwrap();
    let old = ["b", "c"].map(|id| (file_of(root, id), fs::read(file_of(root, id)).unwrap()));
    write(&store, |tx| retitle(tx, &["a", "b", "c"], "New")).unwrap();
    drop(store);
    old.iter().for_each(|(path, text)| put(path, text));
    put(&file_of(root, "b").with_extension("json.tmp-2"), "{\"tit");
    let log = root.join("changes/log.jsonl");
    put(&log, fs::read_to_string(&log).unwrap().strip_suffix("{\"done\":2}\n").unwrap());
}

#[test]
fn start_up_finishes_a_change_that_was_cut_short_but_not_over_a_later_edit() {
    let folder = tempdir().unwrap();
    crash_mid_change(folder.path());
    put(&file_of(folder.path(), "c"), r#"{"title": "By hand"}"#);

    let store = Store::open(folder.path()).unwrap();
    assert_eq!(titles(&store, &["a", "b", "c"]), ["New", "New", "By hand"]);
    assert_eq!((temp_files(folder.path()), store.history(&key("b")).unwrap().count()), (0, 2));
}

#[test]
fn history_is_rebuilt_from_the_log_and_numbers_go_on_after_records_are_dropped() {
    let folder = tempdir().unwrap();
    crash_mid_change(folder.path());
    fs::remove_file(file_of(folder.path(), "a").with_file_name("history.jsonl")).unwrap();
    Store::open(folder.path()).unwrap().close();
    let log = folder.path().join("changes/log.jsonl");
    assert_eq!(fs::read(&log).unwrap(), b"");

    put(&log, "{\"change\":{\"number\":3,\"at\"");
    let store = Store::open(folder.path()).unwrap();
    write(&store, |tx| retitle(tx, &["a"], "Newer")).unwrap();
    assert_eq!(
        store.history(&key("a")).unwrap().map(|entry| entry.unwrap().change).collect::<Vec<_>>(),
        [3, 2, 1]
    );
}

#[test]
fn a_torn_transcript_line_costs_only_that_line() {
    let folder = tempdir().unwrap();
    let (store, chat) = (Store::open(folder.path()).unwrap(), "s".parse::<SessionId>().unwrap());
    let say = |text: &str| {
        write(&store, |tx| {
            tx.put(&chat, &Session::default())
                .and_then(|()| tx.append_turn(&chat, Turn::user("ui", text, tx.now())))
        })
    };
    say("one").unwrap();
    let path = folder.path().join("agents/sessions/s/conversation.jsonl");
    put(&path, [&fs::read(&path).unwrap()[..], b"{\"text\":\"\xe9\xa1"].concat());
    say("two").unwrap();
    assert_eq!(
        store.turns(&chat).unwrap().iter().map(|turn| &*turn.text).collect::<Vec<_>>(),
        ["one", "Line 3 of this chat’s conversation.jsonl cannot be read, and is left out.", "two"]
    );
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_listed_is_a_problem_and_the_rest_loads() {
    let folder = tempdir().unwrap();
    put(&file_of(folder.path(), "a"), r#"{"title": "Fine"}"#);
    let notes = file_of(folder.path(), "a").with_file_name("notes");
    std::os::unix::fs::symlink(&notes, &notes).unwrap();
    let store = Store::open(folder.path()).unwrap();
    assert_eq!(titles(&store, &["a"]), ["Fine"]);
    assert!(store.index().problems().contains_key(&notes));
}

/// `tests/faults/folder.test.mjs` checks those of its records that the command line shows.
fn copy_of_fixture(name: &str) -> tempfile::TempDir {
    let folder = tempdir().unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures").join(name);
    for file in walkdir::WalkDir::new(&fixture).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        put(&folder.path().join(file.path().strip_prefix(&fixture).unwrap()), fs::read(file.path()).unwrap());
    }
    folder
}

#[test]
fn a_folder_of_format_2_keeps_its_views_repeats_and_comments() {
    let folder = copy_of_fixture("format-2");
    let store = Store::open(folder.path()).unwrap();
    let index = store.index();
    assert!(index.problems().is_empty());

    let (_, shop) = index.projects.iter().find(|(_, project)| project.name == "Shop").unwrap();
    assert_eq!([&shop.views[0].name, &shop.views[0].filter], ["By status", "basket"]);
    assert_eq!(shop.repeats[0].repeat.title, "Update the packages");
    let (key, ..) = index.open_work().next().unwrap();
    let review: Review = index.read_file(&ReviewSubject::Ticket { key: key.clone() }).unwrap().unwrap();
    assert_eq!([&review.comments[0].path, &review.comments[0].text], ["basket.txt", "Say what is in it"]);
}

#[test]
fn a_folder_of_format_1_keeps_its_drafts_traces_and_queues() {
    let folder = copy_of_fixture("format-1");
    let store = Store::open(folder.path()).unwrap();
    let index = store.index();
    assert_eq!((index.outbox.len(), index.spending.len(), index.problems().len()), (3, 1, 0));
    assert_eq!(index.channels.values().next().unwrap().cursor, "103");
    assert_eq!(Vec::from_iter(store.memos(None).unwrap().into_values()), ["Half a thought"]);

    let (chat, _) = index.sessions().find(|(_, chat)| chat.label == "Why is it slow?").unwrap();
    assert!(index.agent(chat).unwrap().cli_session_id.is_some());
    assert_eq!(store.history(index.ticket_of(chat).unwrap()).unwrap().count(), 7);
    let turns = store.turns(chat).unwrap();
    assert_eq!(turns[0].attachments.len(), 1);
    let trace = store.trace(chat, &turns[1], true).unwrap();
    assert!(trace.iter().any(|event| event.large && event.text.trim_end().ends_with("2400")));
}
