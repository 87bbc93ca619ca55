//! Long changes and backups, with other writes going on beside them.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sconce_model::actor::Actor;
use sconce_model::ids::TicketKey;
use sconce_model::note::{Note, NoteScope};
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::{ErrorCode, Result};
use sconce_store::{Index, Key, RecordChange, Store, Tx};
use tempfile::{TempDir, tempdir};

/// More than two batches, with their notes.
const TICKETS: usize = 250;
const LAST: usize = TICKETS - 1;

fn open() -> (TempDir, Arc<Store>) {
    let folder = tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store.into())
}

fn key(project: &str, number: usize) -> TicketKey {
    TicketKey { project: project.parse().unwrap(), id: format!("t{number:04}").parse().unwrap() }
}

fn file_of(root: &Path, key: &TicketKey) -> PathBuf {
    root.join(format!("agents/projects/{}/tickets/{}/ticket.json", key.project, key.id))
}

fn write(store: &Store, change: impl FnOnce(&mut Tx) -> Result<()>) {
    store.write(&Actor::System, Time::default, change).unwrap();
}

fn retitle(tx: &mut Tx, key: &TicketKey, title: &str) -> Result<()> {
    tx.upsert(key, |ticket: &mut Ticket| {
        ticket.title = title.into();
        Ok(())
    })
}

fn fill(tx: &mut Tx) -> Result<()> {
    for key in (0..TICKETS).map(|number| key("big", number)) {
        retitle(tx, &key, "Imported")?;
        let id = format!("on-{}", key.id).parse()?;
        tx.upsert(&(NoteScope::Ticket(key), id), |note: &mut Note| {
            note.body = "A note".into();
            Ok(())
        })?;
    }
    Ok(())
}

/// Fills the board in a long change, and calls `meanwhile` once, when its first batch has been staged.
fn fill_beside(store: &Arc<Store>, meanwhile: impl FnOnce(&Store) + 'static) -> Result<bool> {
    let depends_on = |_: &Index, other: &RecordChange| matches!(other.key(), Key::Ticket(it) if it.project.as_str() == "big");
    let (shared, meanwhile) = (store.clone(), Cell::new(Some(meanwhile)));
    let written = store.try_long_write(&Actor::System, Time::default(), &depends_on, |tx| {
        tx.report_progress(move |done, _| {
            if done > 0 {
                meanwhile.take().into_iter().for_each(|meanwhile| meanwhile(&shared));
            }
        });
        fill(tx)
    });
    Ok(written?.is_some())
}

fn title(store: &Store, key: &TicketKey) -> Option<String> {
    store.index().find_ticket(key).map(|ticket| ticket.title.clone())
}

fn size(store: &Store) -> usize {
    store.index().tickets(&key("big", 0).project).count()
}

fn paths_in(root: &Path) -> Vec<PathBuf> {
    walkdir::WalkDir::new(root).into_iter().flatten().map(walkdir::DirEntry::into_path).collect()
}

fn litter(root: &Path) -> Vec<PathBuf> {
    let is_litter = |path: &PathBuf| {
        let is_of_a_ticket = path.parent().is_some_and(|folder| folder.ends_with("tickets"));
        path.file_name().unwrap().to_string_lossy().contains(".tmp-")
            || path.ends_with("long.jsonl")
            || (is_of_a_ticket && !path.join("ticket.json").exists())
    };
    paths_in(root).into_iter().filter(is_litter).collect()
}

/// The folder as a crash at this moment would leave it.
fn copy_of(root: &Path) -> TempDir {
    let copy = tempdir().unwrap();
    for path in paths_in(root).iter().filter(|path| !path.starts_with(root.join("run"))) {
        let to = copy.path().join(path.strip_prefix(root).unwrap());
        if path.is_dir() { fs::create_dir_all(to) } else { fs::copy(path, to).map(drop) }.unwrap();
    }
    copy
}

#[test]
fn other_writes_go_on_beside_a_long_change_which_is_absent_until_it_is_whole() {
    let (folder, store) = open();
    let meanwhile = |store: &Store| {
        write(store, |tx| retitle(tx, &key("other", 1), "Meanwhile"));
        assert_eq!(size(store), 0);

        let crashed = copy_of(store.root());
        let restarted = Store::open(crashed.path()).unwrap();
        assert_eq!((size(&restarted), title(&restarted, &key("other", 1))), (0, Some("Meanwhile".into())));
        assert_eq!(litter(crashed.path()), Vec::<PathBuf>::new());
    };
    assert!(fill_beside(&store, meanwhile).unwrap());
    assert_eq!((size(&store), litter(folder.path())), (TICKETS, vec![]));
    store.close();

    let store = Store::open(folder.path()).unwrap();
    assert_eq!((size(&store), title(&store, &key("other", 1))), (TICKETS, Some("Meanwhile".into())));
    // The clock stands still, so only its number tells this line from the first.
    write(&store, |tx| retitle(tx, &key("big", LAST), "Later"));
    assert_eq!(store.history(&key("big", LAST)).unwrap().count(), 2);
}

#[test]
fn a_long_change_gives_way_to_a_write_or_an_edit_of_what_it_depends_on() {
    type Meanwhile = fn(&Store);
    let ways: [(usize, Meanwhile); 3] = [
        (0, |store| write(store, |tx| retitle(tx, &key("big", 0), "Mine"))),
        (TICKETS, |store| write(store, |tx| retitle(tx, &key("big", TICKETS), "Mine"))),
        (1, |store| fs::write(file_of(store.root(), &key("big", 1)), r#"{"title": "Mine"}"#).unwrap()),
    ];
    for (number, meanwhile) in ways {
        let (folder, store) = open();
        assert!(!fill_beside(&store, meanwhile).unwrap());
        store.reload(&[Key::Ticket(key("big", number))]);
        assert_eq!((size(&store), title(&store, &key("big", number))), (1, Some("Mine".into())));
        assert_eq!(litter(folder.path()), Vec::<PathBuf>::new());
    }
}

#[test]
fn a_long_change_whose_files_will_not_go_into_place_shows_whole_and_is_finished_later() {
    let (folder, store) = open();
    let lose_a_staged_file = |store: &Store| {
        let folder = file_of(store.root(), &key("big", 50)).with_file_name("notes");
        paths_in(&folder).iter().skip(1).for_each(|staged| fs::remove_file(staged).unwrap());
    };
    assert_eq!(fill_beside(&store, lose_a_staged_file).unwrap_err().code, ErrorCode::Unfinished);
    let last = key("big", LAST);
    assert!(!file_of(folder.path(), &last).exists());
    store.reload(&[Key::Ticket(last.clone())]);
    assert_eq!(size(&store), TICKETS);
    assert!(store.index().read_file::<Ticket>(&last).unwrap().is_some());

    let crashed = copy_of(folder.path());
    write(&store, |tx| retitle(tx, &key("other", 1), "Next"));
    for store in [&store, &Store::open(crashed.path()).unwrap()] {
        assert_eq!((size(store), store.index().all_notes().count()), (TICKETS, TICKETS));
        assert_eq!(litter(store.root()), Vec::<PathBuf>::new());
        for number in [0, 50, LAST] {
            assert_eq!(store.history(&key("big", number)).unwrap().count(), 1);
        }
    }
}

/// These remove folders that the job may have open. Windows can then refuse the job’s next step.
#[cfg(unix)]
mod at_the_same_instant {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::thread;

    use sconce_model::ids::SessionId;
    use sconce_model::session::Session;
    use sconce_model::settings::{Secrets, Settings};
    use sconce_model::transcript::Turn;

    use super::*;

    /// The write nearly always comes before the last batch, and must come out the same if it does not.
    #[test]
    fn a_write_to_a_record_that_is_not_yet_in_place_comes_after_the_long_change_and_outlasts_a_crash() {
        let (folder, store) = open();
        let log = folder.path().join("changes/long.jsonl");
        let (edited, deleted) = (key("big", LAST), key("big", LAST - 1));
        let unfinished_log = thread::scope(|scope| {
            let long = scope.spawn(|| fill_beside(&store, |_| {}).unwrap());
            while size(&store) == 0 && !long.is_finished() {
                thread::yield_now();
            }
            assert_eq!(size(&store), TICKETS);
            let mut notes = 0;
            write(&store, |tx| {
                notes = tx.notes(&NoteScope::Ticket(edited.clone()))?.len();
                assert_eq!(tx.get::<Ticket>(&edited)?.title, "Imported");
                retitle(tx, &edited, "Mine").and_then(|()| tx.delete_folder(Key::Ticket(deleted.clone())))
            });
            assert_eq!(notes, 1);
            fs::read(&log).ok()
        });
        store.close();
        unfinished_log.into_iter().for_each(|text| fs::write(&log, text).unwrap());

        let store = Store::open(folder.path()).unwrap();
        assert_eq!((title(&store, &edited), title(&store, &deleted)), (Some("Mine".into()), None));
        assert_eq!((size(&store), litter(folder.path())), (TICKETS - 1, vec![]));
        let history = Vec::from_iter(store.history(&edited).unwrap().flatten());
        assert!(history.len() == 2 && history[0].change > history[1].change);
    }

    /// Each round retitles the first and the last ticket, moves a third up by one, and adds a turn to a chat.
    #[test]
    fn a_backup_is_of_one_moment_while_writes_go_on() {
        let (_folder, store) = open();
        let (chat, outside): (SessionId, _) = ("chat".parse().unwrap(), tempdir().unwrap());
        let round = |tx: &mut Tx, round: usize| {
            [0, LAST].iter().try_for_each(|number| retitle(tx, &key("big", *number), &round.to_string()))?;
            if round > 0 {
                tx.delete_folder(Key::Ticket(key("moving", round - 1)))?;
            }
            retitle(tx, &key("moving", round), "Moving")?;
            tx.upsert(&(), |secrets: &mut Secrets| {
                secrets.github.insert(format!("p{round}").parse()?, Default::default());
                Ok(())
            })?;
            tx.append_turn(&chat, Turn::notice(None, "A turn".to_owned(), Time::default()))
        };
        write(&store, |tx| {
            tx.put(&(), &Settings::default())?;
            tx.put(&chat, &Session::default())?;
            fill(tx).and_then(|()| round(tx, 0))
        });
        let backups = [1, 2, 3].map(|number| outside.path().join(format!("{number}.tar.gz")));
        let is_done = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                let rounds = (1..).take_while(|_| !is_done.load(Ordering::Relaxed));
                rounds.for_each(|number| write(&store, |tx| round(tx, number)));
            });
            let outcome = backups.iter().try_for_each(|file| store.back_up(file).map(drop));
            is_done.store(true, Ordering::Relaxed);
            outcome.unwrap();
        });
        for file in backups {
            let root = file.with_extension("restored");
            sconce_store::restore(&root, &file, false, Time::default()).unwrap();
            assert_eq!((litter(&root), root.join("secrets.json").exists()), (vec![], false));
            let store = Store::open(&root).unwrap();
            let round: usize = title(&store, &key("big", 0)).unwrap().parse().unwrap();
            assert_eq!(title(&store, &key("big", LAST)), Some(round.to_string()));
            let moving: Vec<_> =
                store.index().tickets(&key("moving", 0).project).map(|(key, _)| key).collect();
            assert_eq!((moving, size(&store)), (vec![key("moving", round)], TICKETS));
            assert_eq!(store.turns(&chat).unwrap().len(), round + 1);
            assert_eq!(store.history(&key("big", LAST)).unwrap().count(), round + 1);
        }
    }
}
