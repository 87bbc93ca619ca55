//! What a rewind does to the files.

use chrono::TimeDelta;
use sconce_engine::views::*;
use sconce_model::work::WorkState;
use serde_json::json;

use super::shop::*;
use crate::rig::*;

fn left(plan: &RewindPlan) -> Vec<&str> {
    plan.left.iter().map(|file| file.path.as_str()).collect()
}

fn kept_refs(shop: &Shop) -> usize {
    shop.sh("git for-each-ref refs/sconce/checkpoints").lines().count()
}

#[test]
fn others_work_that_the_turn_brought_in_stays() {
    let news = "echo x > news; sed -i 's/^1$/one/' list; git add .; git commit -qm News";
    for command in
        ["git merge -q --no-edit main", "git rebase -q main", "git merge -q --no-commit --no-ff main"]
    {
        let shop = Shop::with_branch(json!({}));
        shop.say("SHELL sed -i 's/^10$/ten/' list && git commit -qam Good");
        shop.sh_in_project(news);
        shop.say(&format!("SHELL {command} && touch bad && sed -i 's/^20$/bad/' list"));
        let plan = shop.rewind(1).unwrap();
        assert!(plan.deleted == ["bad"] && plan.left.is_empty(), "{command}: {plan:?}");
        assert_eq!(shop.sh("cat news; sed -n '1p;10p;20p' list"), "x\none\nten\n20", "{command}");
    }

    let shop = Shop::shared(Rig::with_agent());
    shop.sh(&format!("git switch -qc other; {news}; git switch -q main"));
    shop.say("SHELL git merge -q other && touch bad && git add . && git commit -qm Bad");
    assert_eq!(shop.rewind(1).unwrap().files, ["bad"]);
}

#[test]
fn a_conflict_that_the_turn_resolved_does_not_come_back() {
    let shop = Shop::with_branch(json!({}));
    shop.say("SHELL echo ours > list && git commit -qam Ours");
    shop.sh_in_project("echo theirs > list; git commit -qam Theirs");
    shop.sh("git merge -q main || true");
    shop.say("SHELL echo both > list && git commit -qam Both");
    assert_eq!((left(&shop.rewind(1).unwrap()), shop.sh("cat list")), (vec!["list"], "both".into()));
}

#[test]
fn work_that_has_landed_stays_in_the_next_worktree() {
    let shop = Shop::with_branch(json!({}));
    shop.submit("SHELL touch feature");
    shop.work().land_and_wait(&shop.me, shop.key()).unwrap();
    shop.say("SHELL touch more");
    let plan = shop.rewind(2).unwrap();
    assert!(plan.files == ["more"] && plan.notes[0].contains("has landed"), "{plan:?}");
}

#[test]
fn a_file_that_was_there_before_but_not_recorded_is_neither_deleted_nor_reset() {
    for (before, turn, named, kept) in [
        ("git init -q lib; echo mine > lib/a", "rm -rf lib/.git", &["lib/"][..], "lib/a"),
        ("echo mine > .env", "mv .env settings", &[".env", "settings"], "settings"),
        ("echo mine > ../outside", "mv ../outside .", &["outside"], "outside"),
        (
            "echo mine > list; git update-index --skip-worktree list",
            "git update-index --no-skip-worktree list",
            &["list"],
            "list",
        ),
    ] {
        let shop = Shop::shared(Rig::with_agent());
        shop.sh(before);
        shop.say("TEXT Time passes.");
        shop.say(&format!("SHELL {turn} && touch made"));
        let plan = shop.rewind(1).unwrap();
        assert_eq!((left(&plan), &plan.files), (named.to_vec(), &vec!["made".to_owned()]), "{turn}");
        assert_eq!(shop.sh(&format!("cat {kept}")), "mine");
    }

    let shop = Shop::with_branch(json!({"branches": {"setup": "echo x > by-setup"}}));
    shop.say("SHELL git add -A && mv list numbers");
    let plan = shop.rewind(1).unwrap();
    assert_eq!((left(&plan), shop.sh("ls")), (vec!["by-setup"], "by-setup\nlist".into()));
}

#[test]
fn it_names_an_ignored_file_that_was_edited_and_no_large_file_that_was_not() {
    let shop = Shop::shared(Rig::with_agent());
    shop.sh("head -c 11000000 /dev/zero > huge");
    shop.say("WRITE .env spoiled");
    assert_eq!(left(&shop.rewind(1).unwrap()), [".env"]);
    shop.rewinds().undo(&shop.me, &shop.chat).unwrap();
    assert_eq!(shop.say("Go on"), "You said: Go on");
}

#[test]
fn what_a_person_changes_during_a_turn_is_not_the_turns() {
    for (step, unsure) in [("WRITE own x", &["by-hand"][..]), ("SHELL touch own", &[])] {
        let shop = Shop::shared(Rig::with_agent());
        shop.sh("echo draft > in-review");
        shop.send(&shop.chat, &format!("{step}\nSLOW Thinking"));
        shop.hear(&shop.chat, "Thinking");
        shop.change("in-review", FileEdit::Write { text: "better\n".into() }).unwrap();
        shop.sh("touch by-hand");
        shop.agents().stop(&shop.me, &shop.chat).unwrap();
        shop.finish(&shop.chat);
        let plan = shop.rewind(1).unwrap();
        assert_eq!((left(&plan), shop.sh("cat in-review")), (unsure.to_vec(), "better".into()));
        // A command could have made it.
        assert_eq!(
            plan.notes.iter().any(|note| note.ends_with("them: by-hand, own.")),
            unsure.is_empty(),
            "{plan:?}"
        );
    }
}

#[test]
fn files_keep_their_line_endings_and_their_privacy() {
    let shop = Shop::shared(Rig::with_agent());
    shop.sh("echo '* text=auto' > .gitattributes; printf 'a\\r\\n' > run.bat; git add .; git commit -qm More
        echo secret > key; chmod 600 key");
    shop.say("SHELL printf 'b\\r\\n' >> run.bat && mv key other-key");
    let run = || std::fs::read_to_string(shop.place.join("run.bat")).unwrap();
    shop.rewind(1).unwrap();
    assert_eq!((run(), shop.sh("stat -c %a key")), ("a\r\n".into(), "600".into()));
    shop.rewinds().undo(&shop.me, &shop.chat).unwrap();
    assert_eq!((run(), shop.sh("stat -c %a other-key")), ("a\r\nb\r\n".into(), "600".into()));

    shop.change("run.bat", FileEdit::Write { text: "a\nc\n".into() }).unwrap();
    let discarded = shop.change("other-key", FileEdit::DiscardFile).unwrap();
    shop.file_edits().undo(&shop.me, &shop.subject, &discarded.id).unwrap();
    assert_eq!((run(), shop.sh("stat -c %a other-key")), ("a\r\nc\r\n".into(), "600".into()));
}

#[test]
fn a_filter_that_drops_text_or_fails_costs_no_file() {
    let shop = Shop::with_branch(json!({}));
    shop.sh("git config filter.strip.clean 'sed /^output/d'; echo 'book filter=strip' > .gitattributes
        printf 'cell\\noutput\\n' > book; git add .; git commit -qm Book");
    shop.say("SHELL echo more >> book");
    assert_eq!(left(&shop.rewind(1).unwrap()), ["book"]);
    refused(shop.change("book", FileEdit::DiscardFile), "could not be undone");

    shop.say("SHELL touch made && echo again >> book");
    shop.sh("git config filter.strip.required true; git config filter.strip.smudge false");
    refused(shop.rewind(1), "smudge");
    assert_eq!(shop.sh("cat book made"), "cell\noutput\nmore\nagain");
    assert!(!shop.state(&shop.chat).can_undo_rewind);
}

#[test]
fn a_file_that_the_repository_encrypts_is_not_recorded_as_clear_text() {
    let shop = Shop::shared(Rig::with_agent());
    shop.sh("for way in clean smudge; do git config filter.crypt.$way 'tr a-z n-za-m'; done
        echo 'vault filter=crypt' > .gitattributes; echo password > vault; git add .; git commit -qm Vault");
    shop.say("SHELL echo more >> vault");
    assert_eq!(
        (left(&shop.rewind(1).unwrap()), shop.sh("cat vault")),
        (vec!["vault"], "password\nmore".into())
    );
    refused(shop.change("vault", FileEdit::DiscardFile), "could not be undone");
    assert!(
        !shop
            .sh("git rev-list --all --objects --no-object-names | git cat-file --batch")
            .contains("password")
    );
}

#[test]
fn in_a_shared_folder_it_names_and_leaves_what_something_else_changed() {
    let shop = Shop::shared(Rig::with_agent());
    shop.sh("echo secret > .env; head -c 11000000 /dev/zero > huge");
    shop.say("SHELL echo x | tee own both >> huge && : > .gitignore");
    shop.sh("echo mine | tee -a both > new");
    let plan = shop.rewind(1).unwrap();
    assert_eq!(plan.files, [".gitignore", "own"]);
    assert_eq!(left(&plan), [".env", "both", "huge"]);
    assert_eq!(shop.sh("cat .env both new; wc -c < huge"), "secret\nx\nmine\nmine\n11000002");
    assert!(shop.say("Go on").contains("`both`"));
}

#[test]
fn it_is_refused_while_work_runs_in_the_folder_and_spares_what_that_work_made() {
    let shop = Shop::shared(Rig::with_agent());
    shop.send(&shop.chat, "WRITE own x\nSLOW Thinking");
    shop.hear(&shop.chat, "Thinking");
    refused(shop.rewind(1), "at work in this chat");
    let other = shop.rig.chat(&shop.project, "WRITE theirs x\nSHELL touch by-shell\nSLOW Busy");
    shop.hear(&other, "Busy");
    shop.agents().stop(&shop.me, &shop.chat).unwrap();
    shop.finish(&shop.chat);
    refused(shop.rewind(1), "at work in the same folder");
    shop.agents().stop(&shop.me, &other).unwrap();
    shop.finish(&other);

    let plan = shop.rewind(1).unwrap();
    assert_eq!((&plan.files, left(&plan)), (&vec!["own".to_owned()], vec!["by-shell", "theirs"]));
    assert_eq!(shop.sh("ls"), "by-shell\nlist\ntheirs");
}

#[test]
fn a_turn_that_a_restart_cut_short_can_be_rewound() {
    let mut shop = Shop::with_branch(json!({}));
    shop.send(&shop.chat, "WRITE half x\nSHELL touch other\nSLOW Thinking");
    shop.hear(&shop.chat, "Thinking");
    shop.rig.reopen();
    assert_eq!(shop.rewind(1).unwrap().files, ["half", "other"]);
}

#[test]
fn on_a_branch_it_withdraws_the_submission_and_keeps_later_edits_to_other_lines() {
    let shop = Shop::with_branch(json!({}));
    shop.say("SHELL touch good && git add . && git commit -qm Good");
    shop.submit("SHELL touch bad && sed -i s/^2$/two/ list && git add . && git commit -qm Bad");
    shop.sh("echo 21 >> list");
    shop.work().refresh(&shop.me, shop.key()).unwrap();
    shop.reaches(WorkState::Review);
    let plan = shop.rewind(1).unwrap();
    assert_eq!(plan.files, ["bad", "list"]);
    assert!(plan.notes[0].contains("Commits stay in the history"));
    assert_eq!(shop.work_view().state, WorkState::Working);
    assert_eq!(shop.listed(&DiffScope::All), ["good Added +0 -0", "list Modified +1 -0"]);

    shop.work().land_and_wait(&shop.me, shop.key()).unwrap();
    assert_eq!(shop.sh_in_project("git ls-files; sed -n '2p;21p' list"), ".gitignore\ngood\nlist\n2\n21");
    let after_landing = shop.rewind(1).unwrap();
    assert!(after_landing.files.is_empty() && after_landing.notes[0].contains("has landed"));
}

#[test]
fn without_checkpoints_only_the_words_go_back_and_it_says_so() {
    let shop = Shop::shared(Rig::with_agent());
    shop.change_project(&shop.project, json!({"checkpoints": false})).unwrap();
    let refs = kept_refs(&shop);
    shop.say("WRITE stays x");
    let plan = shop.rewind(1).unwrap();
    assert!(plan.files.is_empty() && plan.notes[0].contains("no checkpoint"));
    assert_eq!((shop.sh("cat stays"), kept_refs(&shop)), ("x".into(), refs));
}

#[test]
fn checkpoints_outlast_gits_cleaning_and_go_after_thirty_days_or_with_their_chat() {
    let shop = Shop::shared(Rig::with_agent());
    shop.say("WRITE old x");
    shop.say("WRITE old y");
    let would_restore = || {
        shop.remove_expired();
        shop.sh("git gc -q --prune=now");
        shop.rewinds().last(&shop.me, &shop.chat, 1, true).unwrap().0
    };
    shop.advance(TimeDelta::days(29));
    assert_eq!(would_restore().files, ["old"]);
    shop.advance(TimeDelta::days(3));
    assert!(would_restore().notes[0].contains("after 30 days"));
    assert_eq!(kept_refs(&shop), 0);

    shop.say("WRITE new x");
    assert_eq!(kept_refs(&shop), 2);
    shop.deletion().chat(&shop.me, &shop.chat).unwrap();
    assert_eq!(kept_refs(&shop), 0);
}
