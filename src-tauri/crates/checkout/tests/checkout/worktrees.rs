use std::fs;
use std::time::SystemTime;

use sconce_checkout::{Leftovers, Repository};

use crate::rig::*;

fn commit() -> Leftovers {
    Leftovers::Commit { message: "Saved".into() }
}

#[test]
fn ten_worktrees_are_made_at_once() {
    let rig = &Rig::new();
    let config = rig.user("git config branch.autoSetupMerge always; cat .git/config");
    std::thread::scope(|scope| {
        for id in 0..10 {
            scope.spawn(move || assert!(rig.worktree(&format!("T-{id}")).root.join("a.txt").exists()));
        }
    });
    assert_eq!(rig.repository.branches().unwrap().len(), 11);
    assert_eq!(rig.user("cat .git/config"), config);
    assert!(rig.path("T-1").join("a.txt").is_file());
}

#[test]
fn a_missing_worktree_is_made_again_from_its_branch_and_the_users_are_not_forgotten() {
    let rig = Rig::new();
    let worktree = rig.worktree("T-1");
    rig.agent(&worktree, "echo work > a.txt; git commit -qam work");
    rig.user("git worktree add -q ../unmounted; rm -r ../unmounted");
    fs::remove_dir_all(&worktree.root).unwrap();
    assert!(rig.repository.worktree(&worktree.root, "sconce/T-1").is_none());
    assert_refused(worktree.snapshot(), "is gone");

    let again = rig.repository.ensure_worktree(&worktree.root, "sconce/T-1", None).unwrap();
    assert_eq!(rig.agent(&again, "cat a.txt"), "work");
    assert_has(&rig.user("git worktree list"), "unmounted");
    assert_refused(rig.repository.ensure_worktree(&rig.path("T-2"), "sconce/T-2", None), "are gone");
}

#[test]
fn a_subfolder_is_kept_and_only_matching_ignored_files_are_copied() {
    let rig = Rig::new();
    rig.user(
        r"mkdir -p app/conf app/node_modules/x app/linked app/keys; touch app/main; git add .; git commit -qm app
        printf '*.key\nlocal.json\nkeys/\n' >> .gitignore; printf '\357\273\277# Mine\r\nlocal.json\r\n' > .worktreeinclude
        for file in .env app/.env app/conf/.env app/node_modules/x/.env app/linked/.env app/taken.key app/keys/one \
            app/untracked local.json; do echo mine > $file; done; ln -s ../.env app/link.key",
    );
    let repository = Repository::open(&rig.git, &rig.repository.root.join("app")).unwrap();
    let worktree = repository.ensure_worktree(&rig.path("T-1"), "sconce/T-1", Some(&rig.tip())).unwrap();
    assert_eq!(worktree.folder, rig.path("T-1").join("app"));
    rig.agent(&worktree, "mkdir ~/outside; ln -s ~/outside app/linked; echo theirs > app/taken.key");

    let patterns = strings(&[".env", "*.key", "keys/one", "untracked"]);
    assert_eq!(repository.copy_ignored(&worktree, &patterns).unwrap(), 4);
    assert_eq!(repository.copy_ignored(&worktree, &patterns).unwrap(), 0);
    let copied = rig.agent(&worktree, "find . ~/outside -type f -exec grep -l mine {} + | sort");
    assert_eq!(copied, "./app/.env\n./app/conf/.env\n./app/keys/one\n./local.json");
    // The rules that ignore the last two were never committed.
    let tree = rig.prepare(&worktree).unwrap().tree;
    assert_eq!(rig.files(&tree), ".gitignore a.txt app/linked app/main app/taken.key b.txt");
}

#[test]
fn removal_commits_leftovers_and_keeps_the_worktree_if_it_cannot() {
    let rig = Rig::new();
    let worktree = rig.worktree("T-1");
    let remove = || rig.repository.remove_worktree(&worktree.root, Some("sconce/T-1"), commit());
    rig.agent(
        &worktree,
        "echo new > new; mkdir -p node_modules/x; touch node_modules/x/y; chmod 500 node_modules/x",
    );
    rig.hook("pre-commit", "echo not today; exit 1");
    assert_refused(remove(), "not today");
    assert!(worktree.root.join("new").exists());

    rig.hook("pre-commit", "true");
    remove().unwrap();
    remove().unwrap();
    assert!(!worktree.root.exists());
    assert_eq!(rig.user("git show sconce/T-1:new; git worktree list | grep -c ."), "new\n1");
}

#[test]
fn removal_hides_only_what_would_be_lost() {
    let rig = Rig::new();
    let off_branch = "git switch -q --detach; echo off > new; git add .; git commit -qm off";
    for (id, script, leftovers, kept) in [
        ("clean", "true", Leftovers::KeepHidden, ""),
        ("discarded", "echo no > new", Leftovers::Discard, ""),
        ("edited", "echo edit > new", Leftovers::KeepHidden, "edit"),
        ("detached", off_branch, Leftovers::KeepHidden, "edit\noff"),
    ] {
        let worktree = rig.worktree(id);
        rig.agent(&worktree, script);
        rig.repository.remove_worktree(&worktree.root, Some(&format!("sconce/{id}")), leftovers).unwrap();
        assert!(!worktree.root.exists());
        assert_eq!(
            rig.user("git for-each-ref --format='%(refname):new' refs/sconce | xargs -r git show | sort"),
            kept
        );
    }
}

#[test]
fn a_folder_that_is_not_a_worktree_of_the_repository_is_never_removed() {
    let rig = Rig::new();
    let replaced = rig.worktree("T-1").root;
    rig.user("rm -r ../work*/T-1/.git; git clone -q . ../other; git -C ../other worktree add -q ../others");
    for folder in [rig.repository.root.clone(), rig.home.join("other"), rig.home.join("others"), replaced] {
        assert_refused(rig.repository.remove_worktree(&folder, None, Leftovers::Discard), "not a worktree");
        assert_refused(rig.repository.scratch_worktree(&folder, &rig.start), "not a worktree");
        assert!(folder.join("a.txt").exists());
    }
}

#[test]
fn a_scratch_worktree_is_fresh_and_an_agents_own_worktree_is_noticed() {
    let rig = Rig::new();
    let scratch = || rig.repository.scratch_worktree(&rig.path("try"), &rig.start).unwrap();
    rig.agent(&scratch(), "touch old; git worktree add -q ~/stray");
    assert_eq!(rig.agent(&scratch(), "git status --porcelain; git branch --show-current"), "");
    let others = |time| rig.repository.other_worktrees_since(time, &rig.path("")).unwrap();
    assert_eq!(others(SystemTime::UNIX_EPOCH), [rig.home.join("stray")]);
    assert!(others(SystemTime::now()).is_empty());
}

#[test]
fn filters_work_as_in_the_users_checkout() {
    let rig = Rig::new();
    rig.user(
        "git config filter.large.clean 'tr a-z A-Z'; git config filter.large.smudge 'tr A-Z a-z'
        echo '*.big filter=large' > .gitattributes; echo one > one.big; git add .; git commit -qm big",
    );
    let worktree = rig.worktree("T-1");
    assert_eq!(rig.agent(&worktree, "cat one.big; echo two > two.big"), "one");
    assert_eq!(rig.user(&format!("git show {}:two.big", rig.prepare(&worktree).unwrap().tree)), "TWO");
}

#[test]
fn submodules_follow_the_base_and_their_commits_outlive_the_worktree() {
    let rig = Rig::new();
    rig.user("git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library lib; git commit -qm lib");
    let worktree = rig.worktree("T-1");
    assert_eq!(rig.agent(&worktree, "cat lib/a.txt; touch new"), "a");

    rig.user("echo unpushed > lib/a.txt; git -C lib commit -qam newer; git commit -qam bump");
    rig.prepare(&worktree).unwrap();
    assert_eq!(
        rig.agent(&worktree, "cat lib/a.txt; git status --porcelain; echo agent > lib/a.txt"),
        "unpushed"
    );
    assert_has(&format!("{:?}", rig.prepare(&worktree)), "changes in the submodule lib");

    rig.agent(&worktree, "git -C lib commit -qam agent");
    rig.repository.remove_worktree(&worktree.root, Some("sconce/T-1"), commit()).unwrap();
    assert_eq!(rig.user("git -C lib show $(git rev-parse sconce/T-1:lib):a.txt"), "agent");
    assert_eq!(rig.agent(&rig.worktree("T-1"), "cat lib/a.txt"), "agent");
}
