use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use sconce_engine::views::*;
use sconce_model::actor::Actor;
use sconce_model::agent::ProviderKind;
use sconce_model::ids::ProjectId;
use sconce_model::transcript::Role;
use sconce_model::trust::TrustState::{self, Declined, Trusted, Unanswered};
use serde_json::json;

use crate::rig::*;

fn set_hook(folder: &Path, command: &str) {
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}});
    put(folder.join(".claude/settings.json"), hooks.to_string());
}

fn state(rig: &Rig, project: &ProjectId) -> TrustState {
    rig.trust().get(&rig.me, &Composing::NewChat(project.clone())).unwrap().state
}

fn answer(rig: &Rig, project: &ProjectId, trusted: bool) {
    let place = Composing::NewChat(project.clone());
    let shown = rig.trust().get(&rig.me, &place).unwrap().programs;
    let digests = shown.into_iter().map(|listed| listed.program.digest).collect();
    rig.trust().answer(&rig.me, &place, digests, trusted).unwrap();
}

#[test]
fn a_hook_waits_for_trust_across_a_restart_and_again_when_it_changes() {
    let mut rig = Rig::with_cli(ProviderKind::Claude);
    let (shop, folder) = (rig.project("shop"), rig.folder("shop"));
    rig.change_project(&shop, json!({"permission_mode": "ask"})).unwrap();
    let chat = rig.chat(&shop, "Hello");
    rig.finish(&chat);
    assert_eq!((rig.headlines(), rig.said(&chat, Role::System)), (vec![], vec![]), "nothing to ask about");

    set_hook(&folder, "touch first");
    assert_eq!(rig.ask(&chat, "One"), "You said: One");
    rig.reopen();
    rig.start();
    assert_eq!(rig.headlines(), ["“Hello” works without its repository’s own programs."]);
    assert_eq!(rig.ask(&chat, "Two"), "You said: Two");
    let notices = rig.said(&chat, Role::System);
    assert!(notices.len() == 1 && notices[0].contains("touch first"), "{notices:?}");
    assert!(!folder.join("first").exists());

    answer(&rig, &shop, true);
    assert_eq!((rig.ask(&chat, "Three"), rig.headlines()), ("You said: Three".into(), vec![]));
    assert!(folder.join("first").exists());

    set_hook(&folder, "touch second");
    rig.ask(&chat, "Four");
    assert_eq!(rig.headlines().len(), 1);
    answer(&rig, &shop, false);
    rig.end_process(&chat);
    rig.ask(&chat, "Five");
    assert_eq!((folder.join("second").exists(), rig.headlines()), (false, vec![]));

    rig.change_project(&shop, json!({"permission_mode": "full"})).unwrap();
    rig.ask(&chat, "Six");
    assert!(folder.join("second").exists(), "Full access implies trust");
    assert_eq!(state(&rig, &shop), Declined);
}

#[test]
fn a_hook_that_comes_while_the_agent_runs_is_loaded_once_it_is_trusted() {
    let rig = Rig::with_cli(ProviderKind::Claude);
    let (shop, folder) = (rig.project("shop"), rig.folder("shop"));
    put(folder.join(".claude/settings.json"), "{}");
    rig.change_project(&shop, json!({"permission_mode": "ask"})).unwrap();
    let chat = rig.chat(&shop, "Hello");
    rig.finish(&chat);

    // Trusted before any message, so that no turn ever finds the folder without trust.
    set_hook(&folder, "touch ran");
    answer(&rig, &shop, true);
    let mut written = Instant::now();
    until("a process that has the hook", || {
        // Claude does not say from when it watches its files.
        if written.elapsed() > Duration::from_secs(8) {
            set_hook(&folder, "touch ran");
            written = Instant::now();
        }
        assert_eq!(rig.ask(&chat, "Again"), "You said: Again");
        folder.join("ran").exists()
    });
    assert_eq!(rig.said(&chat, Role::System), Vec::<String>::new());
}

#[test]
fn trust_holds_for_a_repositorys_worktrees_and_subfolders_and_for_no_copy() {
    let rig = Rig::new();
    let main = rig.folder("shop");
    set_hook(&main, "make start");
    set_hook(&main.join("web"), "make start");
    for words in ["init -q", "add .", "commit -qm One", "worktree add -q ../linked", "clone -q . ../copy"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(words.split(' '));
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        assert!(git.current_dir(&main).status().unwrap().success());
    }
    set_hook(&rig.folder("claimant"), "make start");
    std::fs::copy(rig.root.join("linked/.git"), rig.root.join("claimant/.git")).unwrap();
    let projects =
        ["shop", "linked", "copy", "claimant", "shop/web", "linked/web"].map(|name| rig.project(name));
    let states = || projects.each_ref().map(|project| state(&rig, project));
    answer(&rig, &projects[1], true);
    answer(&rig, &projects[4], true);
    assert_eq!(states(), [Trusted, Trusted, Unanswered, Unanswered, Trusted, Trusted]);
    answer(&rig, &projects[0], false);
    assert_eq!(states()[..2], [Declined, Declined]);
}

#[test]
fn only_the_owner_answers_and_only_for_what_was_shown() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let place = Composing::NewChat(shop.clone());
    set_hook(&rig.folder("shop"), "make start");
    let shown = vec![rig.trust().get(&rig.me, &place).unwrap().programs.remove(0).program.digest];
    let other = Actor::at_machine("someone-else".parse().unwrap());
    refused(rig.trust().answer(&other, &place, shown.clone(), true), "Only the owner");
    refused(
        rig.trust().answer(&rig.agent(&rig.chat(&shop, "Hi")), &place, shown.clone(), true),
        "Only a person",
    );
    set_hook(&rig.folder("shop"), "make something-else");
    rig.trust().answer(&rig.me, &place, shown, true).unwrap();
    assert_eq!(state(&rig, &shop), Unanswered);
}
