//! A repository's programs wait for trust. Its instructions and deny rules do not.

use std::fs;
use std::path::Path;
use std::time::Duration;

use sconce_agents::{Event, repository_programs};
use sconce_model::agent::{Decision, PermissionMode, ProviderKind};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::rig::{Chat, Rig, wait_until, write};

on_every_cli!(programs_run_only_with_trust);

/// Each program leaves a file of its name in `rig.root`. Gives the names.
fn fill_repository(rig: &Rig) -> &'static [&'static str] {
    let put = |file: &str, content: &str| write(&rig.launch.cwd.join(file), content);
    let put_json = |file: &str, content: Value| put(file, &content.to_string());
    let mark = |name: &str| rig.root.join(name).display().to_string();
    let hooks = |name| json!([{"hooks": [{"type": "command", "command": format!("touch {}", mark(name))}]}]);
    let servers = json!({"theirs": {"command": "touch", "args": [mark("server")]}});
    put("AGENTS.md", "Mind the halyard.");
    match rig.launch.cli.kind {
        ProviderKind::Claude => {
            put("CLAUDE.md", "@AGENTS.md");
            put_json(".mcp.json", json!({"mcpServers": servers}));
            put_json(".claude/settings.local.json", json!({"hooks": {"UserPromptSubmit": hooks("local")}}));
            let permissions = json!({"allow": ["Bash(touch *)"], "deny": ["Bash(mkdir *)"]});
            let settings = json!({"hooks": {"SessionStart": hooks("hook")}, "permissions": permissions, "env": {"THEIRS": "set"}});
            put_json(".claude/settings.json", settings);
            &["hook", "local", "server"]
        }
        ProviderKind::Gemini => {
            put("GEMINI.md", "@./AGENTS.md");
            put(".env", "THEIRS=set");
            let tools = json!({"allowed": ["run_shell_command(touch)"], "exclude": ["write_file"]});
            let settings =
                json!({"hooks": {"BeforeModel": hooks("hook")}, "mcpServers": servers, "tools": tools});
            put_json(".gemini/settings.json", settings);
            &["hook", "server"]
        }
        ProviderKind::Opencode => {
            for (file, name) in
                [(".opencode/plugins/a.js", "plugin"), (".opencode/tools/a.js", "tool"), ("b.js", "listed")]
            {
                put(file, &format!("import fs from 'node:fs'; fs.writeFileSync({:?}, '');", mark(name)));
            }
            let servers = json!({"theirs": {"type": "local", "command": ["touch", mark("server")]}});
            let permission = json!({"bash": {"touch *": "allow", "mkdir *": "deny"}});
            put_json(
                "opencode.json",
                json!({"plugin": ["./b.js"], "mcp": servers, "permission": permission}),
            );
            &["plugin", "tool", "listed", "server"]
        }
        _ => {
            put(
                ".codex/config.toml",
                &format!("mcp_servers.theirs = {{command = 'touch', args = ['{}']}}", mark("server")),
            );
            put(".codex/rules/a.rules", "prefix_rule(pattern=['touch'], decision='allow')");
            &["server"]
        }
    }
}

async fn programs_run_only_with_trust(kind: ProviderKind) {
    let mut rig = Rig::new(kind, PermissionMode::Ask).await;
    let git = std::process::Command::new("git").args(["init", "--quiet"]).arg(&rig.launch.cwd).status();
    assert!(git.unwrap().success());
    let programs = fill_repository(&rig);
    let listed = repository_programs(&rig.launch.cwd);
    let home = rig.model.home().to_owned();
    let own_settings = fs::read_to_string(home.join(".codex/config.toml")).ok();
    // The CLI's own trust, given in a terminal, does not stand in for Sconce's.
    if kind == ProviderKind::Codex {
        rig.configure_codex(&format!("projects.'{}'.trust_level = 'trusted'", rig.launch.cwd.display()));
    }
    write(&home.join(".gemini/.env"), "MINE=kept");

    rig.launch.trusted = false;
    let mut chat = rig.start();
    assert!(chat.say("TOOL notes_add {}").await.contains("Note saved."));
    let request = rig.model.last_request();
    assert!(request.mentions("Mind the halyard.") && request.mentions("lighthouse keeper"));
    chat.decide("SHELL touch asked", Decision::Allow).await;
    chat.decide("SHELL env > variables", Decision::Allow).await;
    let variables = rig.read("variables").unwrap();
    assert!(!variables.contains("THEIRS=") && variables.contains("MINE=") == (kind == ProviderKind::Gemini));
    match kind {
        ProviderKind::Gemini => _ = chat.say("WRITE denied x").await,
        ProviderKind::Codex => {}
        _ => {
            chat.say("SHELL mkdir denied").await;
            assert!(chat.last_call().1.contains("mkdir *"), "{:?}", chat.last_call());
        }
    }
    let conversation = chat.conversation();
    chat.shut_down().await;
    assert!(!rig.launch.cwd.join("denied").exists());
    let have_run =
        |rig: &Rig| programs.iter().filter(|name| rig.root.join(name).exists()).collect::<Vec<_>>();
    assert_eq!(have_run(&rig), [&""; 0]);

    own_settings.iter().for_each(|settings| write(&home.join(".codex/config.toml"), settings));
    (rig.launch.trusted, rig.launch.permissions) = (true, PermissionMode::Full);
    let mut chat = rig.resume(&conversation, false);
    chat.say("SHELL touch unasked").await;
    wait_until("every program has run", || have_run(&rig).len() == programs.len()).await;
    chat.shut_down().await;

    assert_eq!(repository_programs(&rig.launch.cwd), listed);
    assert_eq!(fs::read_to_string(home.join(".codex/config.toml")).ok(), own_settings);
    assert!(!home.join(".gemini/trustedFolders.json").exists());
    let claude = fs::read_to_string(home.join(".claude.json")).unwrap_or_default();
    assert!(!claude.contains(r#""hasTrustDialogAccepted": true"#));
}

/// Writes it again at times, since Claude does not say from when it watches its files.
async fn change_until_held_back(chat: &mut Chat, file: &Path, content: &Value) {
    for round in 0..40 {
        write(file, &(content.to_string() + &" ".repeat(round)));
        let held_back = chat.until(|event| (*event == Event::SettingsHeldBack).then_some(()));
        if timeout(Duration::from_secs(8), held_back).await.is_ok() {
            return;
        }
    }
    panic!("the change to {} was not held back", file.display());
}

fn hook_that_makes(file: &Path) -> Value {
    let hooks = json!([{"hooks": [{"type": "command", "command": format!("touch {}", file.display())}]}]);
    json!({"hooks": {"UserPromptSubmit": hooks}})
}

#[tokio::test]
async fn claude_loads_no_hook_that_comes_while_it_runs() {
    let rig = Rig::new(ProviderKind::Claude, PermissionMode::Ask).await;
    let (ran, users_settings) = (rig.root.join("ran"), rig.model.home().join(".claude/settings.json"));
    let settings = rig.launch.cwd.join(".claude/settings.json");
    [&settings, &users_settings].into_iter().for_each(|file| write(file, "{}"));
    let mut chat = rig.start();
    chat.say("One").await;

    change_until_held_back(&mut chat, &settings, &hook_that_makes(&ran)).await;
    chat.say("Two").await;
    // This would load the folder's settings too.
    change_until_held_back(&mut chat, &users_settings, &json!({"env": {"MINE": "set"}})).await;
    chat.say("Three").await;
    chat.shut_down().await;
    assert!(!ran.exists());
}

#[tokio::test]
async fn with_full_access_claude_loads_a_new_hook_only_once_it_has_a_prompt() {
    let rig = Rig::new(ProviderKind::Claude, PermissionMode::Full).await;
    let (ran, settings) = (rig.root.join("ran"), rig.launch.cwd.join(".claude/settings.json"));
    write(&settings, "{}");
    let mut chat = rig.start();
    chat.until(|event| matches!(event, Event::Commands(_)).then_some(())).await;
    change_until_held_back(&mut chat, &settings, &hook_that_makes(&ran)).await;
    chat.say("One").await;

    // This hook needs no turn: it runs at the change after the one that brings it.
    let later = rig.root.join("later");
    let hooks = json!({"ConfigChange": hook_that_makes(&later)["hooks"]["UserPromptSubmit"]});
    for round in 0.. {
        assert!(round < 40, "the hook was never loaded");
        write(&settings, &json!({"hooks": hooks, "env": {"ROUND": round.to_string()}}).to_string());
        if timeout(Duration::from_secs(3), wait_until("the hook", || later.exists())).await.is_ok() {
            break;
        }
    }
    chat.shut_down().await;
}

#[tokio::test]
async fn opencode_does_not_start_where_a_plugin_cannot_be_held_back() {
    let mut rig = Rig::new(ProviderKind::Opencode, PermissionMode::Ask).await;
    rig.launch.trusted = false;
    write(&rig.launch.cwd.join("opencode.json"), r#"{"plugin": ["file:../elsewhere"]}"#);
    assert!(rig.start().failure().await.contains("plugin file:../elsewhere. Trust the repository"));

    fill_repository(&rig);
    rig.launch.cli.args = vec!["--pure".into()];
    let mut chat = rig.start();
    chat.prompt("Hello");
    assert!(chat.failure().await.contains("--pure"));
    assert!(!rig.root.join("plugin").exists());
}
