//! What a probe says about each state that a CLI can be in.

use std::fs;

use sconce_agents::{Cli, Outcome, probe};
use sconce_model::agent::{HealthState, PermissionMode, ProviderKind};

use crate::rig::Rig;

on_every_cli!(tells_logged_in_from_logged_out);

async fn tells_logged_in_from_logged_out(kind: ProviderKind) {
    let mut rig = Rig::new(kind, PermissionMode::Ask).await;
    let health = probe(&rig.launch.cli, &rig.launch.scratch).await;
    assert_eq!(
        (health.state, &*health.problem, &health.path),
        (HealthState::Ready, "", &rig.launch.cli.binary)
    );
    let pinned = include_str!("../../../../../tests/package.json");
    assert!(pinned.contains(&format!(": \"{}\"", health.version.unwrap())));
    let (model, command) = match kind {
        ProviderKind::Claude => ("sonnet", "compact"),
        ProviderKind::Codex => ("gpt-5.5", "review"),
        ProviderKind::Gemini => ("gemini-2.5-pro", "memory"),
        _ => ("anthropic/claude-haiku-4-5", "compact"),
    };
    assert!(health.models.iter().any(|one| one.id == model && !one.label.is_empty()), "{:?}", health.models);
    let commands: Vec<_> = health.commands.iter().map(|one| &*one.name).collect();
    assert!(commands.contains(&command), "{commands:?}");
    assert!(!commands.contains(&"color") && !commands.contains(&"memory show"), "{commands:?}");

    rig.launch.cli.environment.retain(|name, _| !name.to_string_lossy().ends_with("_API_KEY"));
    let home = rig.model.home();
    if kind == ProviderKind::Codex {
        let path = home.join(".codex/config.toml");
        let config = fs::read_to_string(&path).unwrap();
        fs::write(path, config.replace("env_key = \"SCRIPTED_API_KEY\"", "requires_openai_auth = true"))
            .unwrap();
    } else if kind == ProviderKind::Gemini {
        log_out_of_gemini(&mut rig.launch.cli);
    } else if kind == ProviderKind::Opencode {
        fs::write(home.join(".config/opencode/opencode.json"), r#"{"enabled_providers": ["anthropic"]}"#)
            .unwrap();
    }
    let health = probe(&rig.launch.cli, &rig.launch.scratch).await;
    assert_eq!(health.state, HealthState::LoggedOut, "{health:?}");
    assert!(health.fix.unwrap().starts_with(kind.as_str()));

    assert!(rig.model.requests().is_empty());
    assert_eq!(fs::read_dir(&rig.launch.scratch).unwrap().count(), 0);
}

/// It takes a base URL for a gateway that needs no key.
fn log_out_of_gemini(cli: &mut Cli) {
    cli.environment.retain(|name, _| name != "GEMINI_API_KEY" && name != "GOOGLE_GEMINI_BASE_URL");
}

#[tokio::test]
async fn a_logged_out_cli_says_how_to_log_in() {
    let mut claude = Rig::new(ProviderKind::Claude, PermissionMode::Ask).await;
    claude.launch.cli.environment.retain(|name, _| name != "ANTHROPIC_API_KEY");
    let mut chat = claude.start();
    chat.prompt("Hello");
    let advice = "Claude Code is not logged in. Run `claude auth login` in a terminal, then try again.";
    assert_eq!(chat.outcome().await, Outcome::Failed(advice.into()));
    chat.shut_down().await;

    let mut gemini = Rig::new(ProviderKind::Gemini, PermissionMode::Ask).await;
    log_out_of_gemini(&mut gemini.launch.cli);
    assert!(gemini.start().failure().await.starts_with("Gemini CLI is not logged in."));
}

#[tokio::test]
async fn a_missing_cli_is_named() {
    let mut rig = Rig::new(ProviderKind::Claude, PermissionMode::Ask).await;
    rig.set_variable("PATH", ".:/nowhere");
    crate::rig::write_script(&rig.launch.cwd.join("claude"), "echo 'The project must not supply the CLI.'");
    for (binary, problem) in [
        (None, "there is no `claude` on the PATH"),
        (Some("~/bin/claude"), "there is no program at ~/bin/claude"),
        (Some("./claude"), "./claude is neither a full path nor a command name"),
    ] {
        rig.launch.cli.binary = binary.map(Into::into);
        let health = probe(&rig.launch.cli, &rig.launch.scratch).await;
        assert_eq!(health.state, HealthState::NotFound);
        assert_eq!(health.problem, format!("Claude Code was not found: {problem}."));
        let sentence = rig.start().failure().await;
        assert!(
            sentence.starts_with(&health.problem) && sentence.contains(&health.fix.unwrap()),
            "{sentence}"
        );
    }
}

#[tokio::test]
async fn an_old_cli_is_told_to_update() {
    let mut rig = Rig::new(ProviderKind::Claude, PermissionMode::Ask).await;
    rig.replace_cli(
        r#"case $1 in
        --version) echo '1.0.0 (Claude Code)' ;;
        --help) echo 'Options: -p, --print' ;;
        *) echo "error: unknown option '--include-partial-messages'" >&2; exit 1 ;;
        esac"#,
    );
    let health = probe(&rig.launch.cli, &rig.launch.scratch).await;
    assert_eq!((health.state, health.version.as_deref()), (HealthState::TooOld, Some("1.0.0")));
    let sentence = rig.start().failure().await;
    assert!(
        sentence.starts_with("Claude Code is too old") && sentence.contains("npm install -g"),
        "{sentence}"
    );
}

#[tokio::test]
async fn a_cli_whose_node_is_missing_is_broken() {
    let mut rig = Rig::new(ProviderKind::Codex, PermissionMode::Ask).await;
    rig.set_variable("PATH", "/nowhere");
    let health = probe(&rig.launch.cli, &rig.launch.scratch).await;
    assert_eq!(health.state, HealthState::Broken);
    assert!(health.problem.contains("node"), "{health:?}");
}
