//! Interrupts, background commands, and the end of the process tree. All in Full access, which never asks.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use sconce_agents::{Command, Event};
use sconce_model::agent::{BackgroundCommand, PermissionMode, ProviderKind};

use crate::rig::{Chat, Rig, Watched, write_script};

on_every_cli!(interrupts_and_stops_end_commands);

async fn interrupts_and_stops_end_commands(kind: ProviderKind) {
    let mut rig = Rig::new(kind, PermissionMode::Full).await;
    let cli = rig.watch_cli();
    let mut chat = rig.start();

    chat.prompt("SLOW Interrupted before it began");
    chat.interrupt().await;
    chat.prompt("SLOW One moment please");
    chat.first_text().await;
    chat.interrupt().await;

    let (command, server) = rig.endless_command("server");
    chat.say(&format!("WRITE a.txt unasked\nBACKGROUND {command}")).await;
    assert_eq!(rig.read("a.txt").unwrap(), "unasked\n");
    server.started().await;
    let listed = background(&chat);

    let (foreground_command, foreground) = rig.endless_command("foreground");
    chat.prompt(&format!("SHELL {foreground_command}"));
    foreground.started().await;
    chat.interrupt().await;
    foreground.ended().await;
    assert!(server.is_running(), "an interrupt should spare the commands of earlier turns");

    // opencode has no background commands of its own: its `command &` is an orphan that it never reports.
    let mut left_running = server;
    if kind != ProviderKind::Opencode {
        assert_eq!(listed.iter().map(|listed| &listed.command).collect::<Vec<_>>(), [&command]);
        chat.send(Command::StopBackground(listed[0].id.clone()));
        chat.until(|event| (*event == Event::Background(Vec::new())).then_some(())).await;
        left_running.ended().await;

        let (command, second) = rig.endless_command("second");
        chat.say(&format!("BACKGROUND {command}")).await;
        second.started().await;
        left_running = second;
    }

    chat.shut_down().await;
    assert!(!left_running.is_running() && !cli.is_running());
}

fn background(chat: &Chat) -> Vec<BackgroundCommand> {
    let list = |event: &Event| if let Event::Background(list) = event { Some(list.clone()) } else { None };
    chat.seen.iter().rev().find_map(list).unwrap_or_default()
}

#[tokio::test]
async fn dropping_the_agent_ends_even_what_hides_or_ignores_signals() {
    let mut rig = Rig::new(ProviderKind::Claude, PermissionMode::Full).await;
    let [(orphan, first), (untagged, second)] = ["orphan", "untagged"].map(|name| rig.endless_command(name));
    let detach = rig.root.join("detach");
    write_script(
        &detach,
        r#"exec node -e 'child_process.spawn(process.argv[1], process.argv.slice(2), {detached: true})' "$@""#,
    );
    let stubborn = rig.root.join("stubborn");
    write_script(&stubborn, r#"trap '' TERM; exec "$@""#);
    let (detach, stubborn) = (detach.display(), stubborn.display());
    let parent = rig.watched("parent");
    rig.replace_cli(&format!(
        "{detach} {stubborn} {orphan} & echo $! > '{}'; {detach} env -i {stubborn} {untagged}",
        parent.0.display()
    ));

    let chat = rig.start();
    first.started().await;
    second.started().await;
    parent.started().await;
    parent.kill();
    drop(chat);
    first.ended().await;
    second.ended().await;
}

/// Runs itself again as the app, which is then killed.
#[tokio::test]
async fn the_tree_ends_when_the_app_is_killed() {
    const AS_APP: &str = "SCONCE_TEST_AS_APP";
    if std::env::var_os(AS_APP).is_some() {
        let mut rig = Rig::new(ProviderKind::Claude, PermissionMode::Full).await;
        rig.watch_cli();
        let [(server, _), (tests, _)] = ["server", "tests"].map(|name| rig.endless_command(name));
        let mut chat = rig.start();
        chat.prompt(&format!("BACKGROUND {server}\nSHELL {tests}"));
        println!("\nroot={}", rig.root.display());
        chat.outcome().await;
        return;
    }

    let folder = tempfile::tempdir().unwrap();
    let mut app = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "processes::the_tree_ends_when_the_app_is_killed", "--nocapture"])
        .env(AS_APP, "1")
        .env("TMPDIR", folder.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(app.stdout.take().unwrap()).lines();
    let root = lines.find_map(|line| line.unwrap().strip_prefix("root=").map(String::from)).unwrap();
    let tree = ["cli", "server", "tests"].map(|name| Watched(format!("{root}/{name}.pid").into()));
    for process in &tree {
        process.started().await;
    }

    app.kill().unwrap();
    app.wait().unwrap();
    for process in &tree {
        process.ended().await;
    }
}
