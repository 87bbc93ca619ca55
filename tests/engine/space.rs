//! What takes the disk's space, and the bounds on it.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use sconce_engine::views::*;
use sconce_model::work::WorkState;
use serde_json::json;

use crate::review::shop::{Shop, sh};
use crate::rig::*;

const MB: u64 = 1_000_000;

/// Bytes that neither git nor a file system can compress.
fn fill(path: PathBuf, megabytes: u64) {
    put(path.clone(), "");
    sh(path.parent().unwrap(), format!("head -c {} /dev/urandom > '{}'", megabytes * MB, path.display()));
}

fn measure(rig: &Rig) -> SpaceView {
    rig.space().measure(&rig.me).unwrap()
}

/// The tests' own records are too small to count.
fn megabytes(bytes: ByteCount) -> u64 {
    bytes.0 / MB
}

fn of_kind(space: &SpaceView, kind: SpaceKind) -> u64 {
    megabytes(space.kinds.iter().find(|row| row.kind == kind).unwrap().bytes)
}

fn date_now(rig: &Rig, file: &Path) {
    File::options().write(true).open(file).unwrap().set_modified(rig.clock().now().into()).unwrap();
}

#[test]
fn each_file_counts_once_under_its_kind_and_no_link_is_followed() {
    let rig = Rig::new();
    let project = rig.project("shop");
    let key = rig.ticket(&project, "Pictures");
    let (large, small) = (rig.chat(&project, "A large chat"), rig.chat(&project, "A small chat"));
    let ticket = format!("agents/projects/{project}/tickets/{}", key.id);
    let files = [
        (SpaceKind::Tickets, format!("{ticket}/big"), 1),
        (SpaceKind::Attachments, format!("{ticket}/uploads/big"), 2),
        (SpaceKind::Chats, format!("agents/sessions/{large}/thinking/big"), 3),
        (SpaceKind::WorkingFolders, format!("agents/projects/{project}/files/deep/big"), 4),
        (SpaceKind::SearchIndex, "cache/search/big".to_owned(), 1),
        (SpaceKind::Caches, "cache/git-objects/big".to_owned(), 2),
        (SpaceKind::Logs, "logs/big".to_owned(), 3),
        (SpaceKind::Deliveries, "outbox/big".to_owned(), 4),
        (SpaceKind::Running, "run/scratch/big".to_owned(), 5),
        (SpaceKind::BeforeRestore, "before-restore-1/agents/big".to_owned(), 6),
        (SpaceKind::Other, "big".to_owned(), 7),
    ];
    files.iter().for_each(|(_, path, size)| fill(rig.data(path), *size));
    fs::hard_link(rig.data("logs/big"), rig.data("logs/same")).unwrap();
    fill(rig.folder("shop").join("big"), 2);
    symlink(rig.folder("shop"), rig.data("logs/out")).unwrap();
    symlink(rig.folder("shop"), rig.data("before-restore-link")).unwrap();
    symlink(rig.data(""), rig.data("logs/circle")).unwrap();
    symlink("nowhere", rig.data("logs/broken")).unwrap();

    let space = measure(&rig);
    for (kind, _, size) in files {
        assert_eq!(of_kind(&space, kind), size, "{kind:?}");
    }
    assert_eq!((megabytes(space.total), space.in_data_folder, space.unreadable), (38, space.total, 0));
    let largest: Vec<_> = space.largest.iter().map(|item| (&item.subject, megabytes(item.bytes))).collect();
    assert_eq!(largest[0], (&SpaceSubject::Project { id: project }, 10));
    let chats = [(&SpaceSubject::Chat { id: large }, 3), (&SpaceSubject::Chat { id: small }, 0)];
    assert_eq!(largest[largest.len() - 2..], chats);
    assert_eq!(space.leftovers[0].kind, LeftoverKind::BeforeRestore { name: "before-restore-1".into() });
}

#[test]
fn files_that_come_and_go_meanwhile_are_no_fault() {
    let rig = Rig::new();
    let folder = rig.data("run/scratch/busy");
    std::thread::scope(|scope| {
        let churning = scope.spawn(|| {
            for _ in 0..50 {
                (0..20).for_each(|number| put(folder.join(format!("{number}/file")), "x"));
                fs::remove_dir_all(&folder).unwrap();
            }
        });
        while !churning.is_finished() {
            assert_eq!(measure(&rig).unreadable, 0);
        }
    });
}

#[test]
fn a_folder_that_cannot_be_read_is_reported_and_the_rest_is_measured() {
    let rig = Rig::new();
    fill(rig.data("logs/big"), 1);
    // Even root cannot open a path that is too long.
    let (deep, outer) = (rig.folder("data/deep"), rig.data("outer"));
    for _ in 0..25 {
        fs::create_dir(&outer).unwrap();
        fs::rename(&deep, outer.join("x".repeat(200))).unwrap();
        fs::rename(&outer, &deep).unwrap();
    }
    let space = measure(&rig);
    assert!(space.unreadable > 0);
    assert_eq!(of_kind(&space, SpaceKind::Logs), 1);
}

#[test]
fn only_what_a_restore_set_aside_can_be_moved_to_the_trash() {
    let rig = Rig::new();
    put(rig.data("before-restore-1/settings.json"), "{}");
    for name in ["agents", "", "before-restore-1/../agents", "before-restore-2"] {
        refused(rig.space().trash_before_restore(&rig.me, name), "no longer there");
    }
    rig.space().trash_before_restore(&rig.me, "before-restore-1").unwrap();
    assert!(rig.root.join("trash/settings.json").exists());
    assert!(measure(&rig).leftovers.is_empty());
}

#[test]
fn worktrees_checkpoints_and_kept_work_are_measured_and_only_checkpoints_expire() {
    let shop = Shop::with_branch(json!({"check": {"command": "cp ../../../built ."}}));
    symlink(sh(&shop.root, "command -v cp"), shop.folder("bin").join("cp")).unwrap();
    fill(shop.root.join("built"), 1);
    fill(shop.place.join("lands"), 2);
    fill(shop.place.join("thrown-away"), 3);
    let stray = shop.place.with_file_name("T-GONE");
    fill(stray.join("big"), 1);
    fill(shop.root.join("data-worktrees/not-sconces/folder/big"), 1);
    shop.say("TEXT Seen.");

    let space = measure(&shop);
    assert_eq!([space.in_worktrees, space.in_repositories].map(megabytes), [6, 5]);
    let worktree = SpaceSubject::Worktree { key: shop.key().clone() };
    let worktree = space.largest.iter().find(|item| item.subject == worktree).unwrap();
    assert_eq!((worktree.name.as_str(), megabytes(worktree.bytes)), ("Count better", 5));
    let leftovers: Vec<_> = space.leftovers.iter().map(|it| (&it.kind, Path::new(&it.path))).collect();
    assert_eq!(leftovers, [(&LeftoverKind::Worktree, &*stray)]);

    shop.sh("rm thrown-away");
    shop.submit("TEXT Done.");
    shop.reaches(WorkState::Review);
    shop.work().land_and_wait(&shop.me, shop.key()).unwrap();
    until("the worktree to go", || !shop.place.exists());
    let in_repository = || {
        let space = measure(&shop);
        [SpaceKind::Checkpoints, SpaceKind::KeptWork].map(|kind| of_kind(&space, kind))
    };
    assert_eq!(in_repository(), [3, 1], "what has landed is the repository’s own");

    shop.advance(TimeDelta::days(400));
    shop.remove_expired();
    assert_eq!(in_repository(), [0, 1]);
    assert!(measure(&shop).leftovers.iter().any(|it| it.kind == LeftoverKind::KeptWork { refs: 1 }));
    assert!(stray.join("big").exists());
}

fn checkpoints(shop: &Shop) -> usize {
    shop.sh_in_project("git for-each-ref refs/sconce/checkpoints").lines().count()
}

#[test]
fn checkpoints_also_expire_in_a_repository_whose_project_is_gone() {
    let shop = Shop::shared(Rig::with_agent());
    shop.deletion().project(&shop.me, &shop.project).unwrap();
    shop.advance(TimeDelta::days(29));
    shop.remove_expired();
    assert_eq!(checkpoints(&shop), 1);
    shop.advance(TimeDelta::days(3));
    shop.remove_expired();
    assert_eq!(checkpoints(&shop), 0);
    assert!(files_in(&shop.data("cache/checkpoints")).is_empty());
}

#[test]
fn a_turn_lets_expired_checkpoints_go_too() {
    let shop = Shop::shared(Rig::with_agent());
    shop.advance(TimeDelta::days(32));
    shop.say("TEXT Again.");
    assert_eq!(checkpoints(&shop), 1);
}

#[test]
fn output_and_unsent_files_go_after_thirty_days_but_not_the_output_of_open_work() {
    let shop = Shop::with_branch(json!({}));
    let output_of = |id: &str| shop.data(format!("logs/checks/{}/{id}.log", shop.project));
    let (open, finished) = (output_of(shop.key().id.as_str()), shop.ticket(&shop.project, "Finished"));
    let (finished, of_deleted) = (output_of(finished.id.as_str()), shop.data("logs/checks/gone/T-1.log"));
    let unsent = shop.uploads().add(&shop.me, "shot.png", b"pixels").unwrap();
    let files = [open, finished, of_deleted, shop.data(format!("uploads/{}", unsent.id))];
    for file in &files {
        put(file.clone(), "x");
        date_now(&shop, file);
    }
    let left_after = |days| {
        shop.advance(TimeDelta::days(days));
        shop.remove_expired();
        files.each_ref().map(|file| file.exists())
    };
    assert_eq!(left_after(29), [true; 4]);
    assert_eq!(left_after(2), [true, false, false, false]);
    assert!(!shop.data("logs/checks/gone").exists());
}
