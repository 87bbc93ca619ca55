use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use sconce_engine::views::*;
use sconce_model::work::WorkState;
use serde_json::json;

use super::shop::*;
use crate::rig::*;

/// Its old and its new text, then its note.
fn texts(content: FileContent) -> [String; 3] {
    let FileContent::Text { old, new, note, .. } = content else { panic!("{content:?}") };
    [old, new, note].map(Option::unwrap_or_default)
}

#[test]
fn it_shows_what_is_staged_unstaged_and_untracked_but_not_ignored() {
    let shop = Shop::bare();
    assert!(!shop.diff().has_repository);
    repository(&shop.place);
    shop.sh("printf 'one\\r\\ntwo' > cart.js; echo x | tee gone > run; git add .; git commit -qm More");
    assert!(shop.diff().has_repository && shop.diff().files.is_empty());

    shop.sh(
        "printf 'one\\r\\n2' > cart.js; mkdir new; printf 'a\\nb' > new/a; echo s > staged; echo s > .env
        git add staged; rm gone; chmod +x run; mv list numbers",
    );
    let expected = [
        "cart.js Modified +1 -1",
        "gone Deleted +0 -1",
        "new/a Added +2 -0",
        "numbers Renamed +0 -0",
        "run Modified +0 -0",
        "staged Added +1 -0",
    ];
    assert_eq!(shop.listed(&DiffScope::All), expected);
    assert_eq!(texts(shop.content("cart.js")), ["one\ntwo", "one\n2", ""]);
    assert_eq!(shop.file("numbers").old_path.unwrap(), "list");
    assert_eq!(shop.file("run").mode_change.unwrap(), "It became executable.");

    for key in [".env", "../outside", ""] {
        assert!(shop.diffs().contents(&shop.me, &shop.subject, &[key.into()]).is_err(), "{key}");
    }
    refused(shop.diffs().get(&shop.agent(&shop.chat), &shop.subject, &DiffScope::All), "Only a person");
}

#[test]
fn without_git_it_says_what_to_install() {
    let shop = Shop::bare();
    repository(&shop.place);
    fs::remove_file(shop.root.join("bin/git")).unwrap();
    let problems = shop.diffs().get(&shop.me, &shop.subject, &DiffScope::All).unwrap().problems;
    assert_eq!(problems, ["There is no `git` on the PATH. Install git 2.38 or newer."]);
}

#[test]
fn it_finds_the_repository_around_the_folder_and_those_inside_it() {
    let shop = Shop::bare();
    shop.sh("echo old | tee own > ../beside; cd ..; git init -q; git add shop beside
        git -c user.name=Test -c user.email=test@example.com commit -qm First");
    repository(&shop.place.join("libs/api"));
    shop.sh("git init -q unborn; echo new | tee ../beside own libs/api/list unborn/staged > unborn/loose
        git -C unborn add staged");
    let expected = [
        "libs/api/list Modified +1 -20",
        "own Modified +1 -1",
        "unborn/loose Added +1 -0",
        "unborn/staged Added +1 -0",
    ];
    assert_eq!(shop.listed(&DiffScope::All), expected);
    for path in ["own", "libs/api/list", "unborn/staged"] {
        assert_eq!(texts(shop.content(path))[1], "new\n");
    }

    put(shop.place.join("unborn/.git/index"), "damaged");
    let diff = shop.diffs().get(&shop.me, &shop.subject, &DiffScope::All).unwrap();
    assert_eq!((diff.files.len(), diff.problems.len()), (2, 1));
    assert!(diff.problems[0].starts_with("unborn: ") && diff.problems[0].contains("unborn/.git/index"));
}

#[test]
fn what_has_no_lines_to_show_is_summarised_and_odd_names_work() {
    let shop = Shop::bare();
    let odd = ["-p", ":(glob)*", "a\tb \"c\"\nd", "é 😀"];
    ["logo", "dump", "endings"].iter().chain(&odd).for_each(|name| put(shop.place.join(name), "old\n"));
    put(shop.place.join("photo.png"), b"\x89PNG\0old");
    repository(&shop.place);
    odd.iter().for_each(|name| put(shop.place.join(name), name));
    put(shop.place.join("logo"), [0, 1, 2]);
    put(shop.place.join("photo.png"), b"\x89PNG\0new");
    put(shop.place.join("dump"), "line\n".repeat(1 << 20));
    put(shop.place.join("endings"), "old\r\n");
    put(shop.place.join("new-huge"), "x".repeat(11 << 20));
    shop.sh("ln -s ../data/settings.json link");
    for name in odd {
        assert_eq!(texts(shop.content(name)), ["old\n", name, ""]);
    }
    put(shop.place.join(OsStr::from_bytes(b"caf\xe9")), b"caf\xe9");
    assert_eq!(texts(shop.content("caf\u{fffd}"))[1], "caf\u{fffd}");
    for (path, text) in [
        ("logo", "A binary file (4 bytes, now 3 bytes)."),
        ("dump", "Too large to show (5.0 MiB)."),
        ("new-huge", "Too large to show (11.0 MiB)."),
        ("link", "A link to ../data/settings.json."),
    ] {
        assert_eq!(shop.content(path), FileContent::Summary { text: text.into() });
    }
    assert_eq!(texts(shop.content("endings"))[2], "Only its line endings changed, from LF to CRLF.");
    let picture = |data: &str| Some(format!("data:image/png;base64,{data}"));
    assert_eq!(
        shop.content("photo.png"),
        FileContent::Picture { old: picture("iVBORwBvbGQ="), new: picture("iVBORwBuZXc=") }
    );

    let before = shop.diff().files.len() as u32;
    (0..5000).for_each(|number| put(shop.place.join(format!("many/{number}")), ""));
    let crowded = shop.diff();
    assert_eq!((crowded.files.len(), crowded.unlisted), (5000, before));
}

#[test]
fn lock_files_and_generated_files_are_marked() {
    let shop = Shop::bare();
    repository(&shop.place);
    shop.sh("mkdir web; echo 'made.js linguist-generated' > .gitattributes
        echo x | tee Cargo.lock web/package-lock.json made.js > written.js");
    let marked: Vec<_> =
        shop.diff().files.into_iter().filter(|file| file.is_generated).map(|file| file.path).collect();
    assert_eq!(marked, ["Cargo.lock", "made.js", "web/package-lock.json"]);
}

#[test]
fn looking_writes_nothing_and_runs_no_program_that_the_repository_names() {
    let shop = Shop::bare();
    let folders = [shop.place.join("module"), shop.place.clone()];
    for folder in &folders {
        ["a", "b", "same"].iter().for_each(|name| put(folder.join(name), "old\n"));
        put(folder.join(".gitattributes"), "a filter=odd=name diff=own\nb filter=long\n");
        repository(folder);
    }
    let (mark, program) = (shop.root.join("ran"), shop.root.join("program"));
    sh(&shop.root, format!("printf '#!/bin/sh\\n: > {}\\n' > program; chmod +x program", mark.display()));
    let keys = "filter.odd=name.clean filter.long.process diff.own.textconv diff.own.command diff.external core.fsmonitor";
    // Git would like to note in the index that `same` has not changed after all.
    let script = format!(
        "for key in {keys}; do git config $key {}; done; git config filter.long.required true
        echo new | tee a > b; touch -d 2001-01-01 same",
        program.display()
    );
    folders.iter().for_each(|folder| drop(sh(folder, &script)));
    let before = files_in(&shop.place);
    let paths = ["a", "b", "module/a", "module/b"];
    assert_eq!(shop.listed(&DiffScope::All), paths.map(|path| format!("{path} Modified +1 -1")));
    paths.iter().for_each(|path| assert_eq!(texts(shop.content(path)), ["old\n", "new\n", ""]));
    assert!(!mark.exists() && files_in(&shop.place) == before);
    shop.sh("git diff -- a || true");
    assert!(mark.exists(), "plain git does run them");
}

#[test]
fn a_chat_with_no_ticket_shows_what_it_committed_and_which_files_it_touched() {
    let shop = Shop::shared(Rig::with_agent());
    shop.say("WRITE made by the agent\nSHELL git add made && git commit -qm Made");
    shop.sh("echo by hand > mine");
    let touched: Vec<_> = shop.diff().files.into_iter().map(|file| (file.path, file.is_touched)).collect();
    assert_eq!(touched, [("made".into(), true), ("mine".into(), false)]);
    assert_eq!(shop.listed(&DiffScope::Uncommitted), ["mine Added +1 -0"]);
}

#[test]
fn a_long_chat_lists_its_latest_turns_and_an_earlier_one_can_still_be_seen_and_rewound() {
    let shop = Shop::with_branch(json!({}));
    shop.say("SHELL echo one > first");
    let TurnChoice { chat, turn, .. } = shop.diff().turns.remove(0);
    assert!(!shop.diff().has_earlier_turns);
    let file = shop.data(format!("agents/sessions/{chat}/conversation.jsonl"));
    let exchange = ["user", "assistant"].map(|role| format!("{}\n", json!({"role": role, "text": "Talk"})));
    fs::write(&file, fs::read_to_string(&file).unwrap() + &exchange.concat().repeat(110)).unwrap();
    shop.say("SHELL echo two > second");

    let diff = shop.diff();
    let labels = Vec::from_iter(diff.turns.iter().map(|turn| &*turn.label));
    assert_eq!((labels, diff.has_earlier_turns), (vec!["SHELL echo two > second"], true));
    assert_eq!(shop.rewinds().preview(&shop.me, &chat, &turn).unwrap().deleted, ["first", "second"]);
    assert_eq!(shop.listed(&DiffScope::Turn { chat, turn }), ["first Added +1 -0"]);
}

#[test]
fn a_ticket_shows_its_work_against_the_base_by_turn_and_since_the_last_look() {
    let shop = Shop::with_branch(json!({}));
    shop.say("SHELL echo one > first && git add . && git commit -qm First");
    let looked = shop.diff();
    shop.diffs().set_looked(&shop.me, &shop.subject, &looked.snapshot).unwrap();
    shop.sh_in_project("echo news > news; git add .; git commit -qm News");
    shop.say("SHELL echo two > second");

    let (first, second) = ("first Added +1 -0", "second Added +1 -0");
    assert_eq!(shop.listed(&DiffScope::All), [first, second]);
    assert_eq!(shop.listed(&DiffScope::Uncommitted), [second]);
    assert_eq!(shop.diff().branch, Some(BranchFacts { commits: 1, behind: 1 }));
    let of_turn = |turn: TurnChoice| shop.listed(&DiffScope::Turn { chat: turn.chat, turn: turn.turn });
    assert_eq!(shop.diff().turns.into_iter().map(of_turn).collect::<Vec<_>>(), [[first], [second]]);

    // The check merges the base in, and what that brings is not the ticket's.
    shop.submit("");
    assert!(shop.place.join("news").exists());
    assert_eq!(shop.listed(&DiffScope::SinceLooked), [second]);
    assert_eq!(shop.listed(&DiffScope::All), [first, second]);

    shop.work().land_and_wait(&shop.me, shop.key()).unwrap();
    shop.reaches(WorkState::Landed);
    assert_eq!(shop.listed(&DiffScope::All), [first, second]);
    assert!(!shop.diff().can_change);
    assert!(shop.change("first", FileEdit::DiscardFile).is_err());
}

#[test]
fn a_viewed_mark_outlasts_a_restart_and_clears_when_the_file_changes_again() {
    let mut shop = Shop::bare();
    repository(&shop.place);
    shop.sh("echo x | tee one > other");
    for path in ["one", "other"] {
        shop.diffs().set_viewed(&shop.me, &shop.subject, &shop.file(path).key, true).unwrap();
    }
    shop.rig.reopen();
    shop.sh("echo y > other");
    assert_eq!((shop.file("one").is_viewed, shop.file("other").is_viewed), (true, false));
}
