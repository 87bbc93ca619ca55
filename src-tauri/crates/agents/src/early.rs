//! Whether a CLI may be started before there is a prompt for it, and what it reads as it starts.
//!
//! Only Claude Code may. Until its first prompt it calls no model and saves no conversation. Gemini saves one as it
//! opens a session, Codex opens and locks a thread, and of other agents nothing is known.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use sconce_model::agent::ProviderKind;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::drivers::claude_setup::INSTRUCTION_FILES;
use crate::program::locate;
use crate::repository::{self, Repository};
use crate::{Launch, environment, repository_programs, sandbox, saved};

/// Hooks that run with no prompt. Such a hook can start a turn, and tells of a chat that may never be sent.
const UNPROMPTED_HOOKS: [&str; 3] = ["SessionStart", "SessionEnd", "InstructionsLoaded"];
/// In the user's folder, and in each `.claude` of a repository.
const CONFIGURATION: [&str; 8] = [
    "settings.json",
    "settings.local.json",
    "CLAUDE.md",
    "rules",
    "skills",
    "commands",
    "agents",
    "output-styles",
];
const OF_A_PLUGIN: [&str; 4] = [".claude-plugin", "hooks", "settings.json", ".mcp.json"];
const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Stands for the program and the files that a CLI starts from. It differs once any of them has changed.
#[derive(Debug, PartialEq)]
pub struct StartingFiles([u8; 32]);

impl StartingFiles {
    /// `None` where the CLI might do something before its prompt, and so must not start early. It blocks.
    pub fn read(launch: &Launch) -> Option<Self> {
        let Launch { cli, cwd, resume, .. } = launch;
        let waits_for_its_prompt = cli.kind == ProviderKind::Claude
            // An argument can bring a prompt, hooks or a worktree.
            && cli.args.is_empty()
            && environment::variable(&cli.environment, "CLAUDE_CODE_RESUME_INTERRUPTED_TURN").is_none()
            // Going back makes a copy of the conversation.
            && resume.as_ref().is_none_or(|resume| resume.up_to.is_none());
        if !waits_for_its_prompt {
            return None;
        }
        let users_folder = saved::home_of(cli)?;
        let repository = Repository::at(cwd, environment::home(&cli.environment));
        let (of_user, of_repository) = (users_files(&users_folder)?, repositorys_files(&repository)?);
        let mut loaded = of_user.iter().chain(of_repository.iter().filter(|_| launch.trusted));
        if loaded.any(|file| acts_unprompted(file)) {
            return None;
        }

        let mut files = [of_user, of_repository].concat();
        files.extend([locate(cli).ok()?, users_folder.join(".credentials.json")]);
        let stamps: Vec<_> = files.iter().map(|file| (file, stamp(file))).collect();
        let conversation = match resume {
            Some(resume) => saved::Files::find(cli, &resume.conversation)?.size(),
            None => 0,
        };
        let facts = (
            (stamps, conversation, repository_programs(cwd), repository.instructions(INSTRUCTION_FILES)),
            (
                account_and_servers(launch),
                sandbox::is_on(launch).then(|| sandbox::claude::git_limits(launch)),
            ),
        );
        Some(Self(Sha256::digest(format!("{facts:?}")).into()))
    }
}

fn stamp(file: &Path) -> Option<(u64, std::time::SystemTime)> {
    let facts = fs::metadata(file).ok()?;
    Some((facts.len(), facts.modified().ok()?))
}

/// `None` where there are too many to look at.
fn files_in(places: impl Iterator<Item = PathBuf>) -> Option<Vec<PathBuf>> {
    let lists: Option<Vec<_>> = places.map(|place| repository::files_under(&place).ok()).collect();
    Some(lists?.concat())
}

fn users_files(folder: &Path) -> Option<Vec<PathBuf>> {
    let list = folder.join("plugins/installed_plugins.json");
    let installed = repository::json(&list).unwrap_or_default();
    let installs = installed["plugins"].as_object().into_iter().flat_map(|plugins| plugins.values());
    let plugins = installs.flat_map(crate::text::items).filter_map(|install| install["installPath"].as_str());
    let of_plugins = plugins.flat_map(|plugin| OF_A_PLUGIN.map(|name| Path::new(plugin).join(name)));
    let own = CONFIGURATION.map(|name| folder.join(name));
    let others = [list.clone(), folder.join("remote-settings.json"), MANAGED_FOLDER.into()];
    files_in(own.into_iter().chain(others).chain(of_plugins))
}

fn repositorys_files(repository: &Repository) -> Option<Vec<PathBuf>> {
    let of_folder = |folder: &PathBuf| {
        let own = [".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"].map(|name| folder.join(name));
        own.into_iter().chain(CONFIGURATION.map(|name| folder.join(".claude").join(name)))
    };
    files_in(repository.folders.iter().flat_map(of_folder).chain(repository.claude_settings()))
}

/// A default agent can bring a prompt of its own.
fn acts_unprompted(file: &Path) -> bool {
    if file.extension().is_none_or(|extension| extension != "json") {
        return false;
    }
    let Ok(settings) = repository::json(file) else { return true };
    let text = settings.to_string();
    settings["agent"].is_string()
        || UNPROMPTED_HOOKS.iter().any(|hook| text.contains(&format!("\"{hook}\":")))
}

/// Of `.claude.json`, which Claude rewrites at every start.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct UsersState {
    oauth_account: Account,
    mcp_servers: BTreeMap<String, Value>,
    projects: BTreeMap<String, ProjectState>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Account {
    account_uuid: String,
    organization_uuid: String,
}

#[derive(Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct ProjectState {
    mcp_servers: BTreeMap<String, Value>,
    disabled_mcp_servers: Vec<String>,
}

fn account_and_servers(launch: &Launch) -> Option<String> {
    let variables = &launch.cli.environment;
    let chosen = environment::variable(variables, "CLAUDE_CONFIG_DIR").map(Path::new);
    let content = fs::read(chosen.or(environment::home(variables))?.join(".claude.json")).unwrap_or_default();
    let mut state: UsersState = serde_json::from_slice(&content).unwrap_or_default();
    state.projects.retain(|_, project| *project != ProjectState::default());
    serde_json::to_string(&state).ok()
}

#[cfg(test)]
mod tests {
    use sconce_model::agent::PermissionMode;
    use serde_json::json;
    use tempfile::TempDir;

    use super::*;
    use crate::{Cli, Resume, ToolServer};

    const HOOK: &str =
        r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}"#;

    fn launch_in(root: &TempDir) -> Launch {
        put(root, "shop/.git/HEAD", "");
        Launch {
            cli: Cli {
                kind: ProviderKind::Claude,
                binary: Some(std::env::current_exe().unwrap().display().to_string()),
                environment: ["HOME", "USERPROFILE"].map(|name| (name.into(), root.path().into())).into(),
                ..Cli::default()
            },
            cwd: root.path().join("shop"),
            scratch: PathBuf::new(),
            system_prompt: String::new(),
            tools: ToolServer::Relay(PathBuf::new()),
            permissions: PermissionMode::Ask,
            denied: Vec::new(),
            sandbox: Default::default(),
            refuses_requests: false,
            trusted: true,
            resume: None,
        }
    }

    fn put(root: &TempDir, name: &str, content: &str) {
        let file = root.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    #[test]
    fn each_file_that_claude_starts_from_counts_and_its_own_bookkeeping_does_not() {
        let root = TempDir::new().unwrap();
        let launch = launch_in(&root);
        let mut before = StartingFiles::read(&launch).unwrap();
        put(&root, ".claude.json", r#"{"numStartups": 2, "projects": {"/shop": {"mcpServers": {}}}}"#);
        put(&root, ".claude/sessions/1.json", "{}");
        assert_eq!(StartingFiles::read(&launch).unwrap(), before);

        for (file, content) in [
            (".claude/settings.json", r#"{"model": "opus"}"#),
            (".claude/skills/ship/SKILL.md", "Ship it"),
            (".claude.json", r#"{"projects": {"/shop": {"mcpServers": {"docs": {}}}}}"#),
            ("shop/.claude/settings.local.json", r#"{"permissions": {"deny": ["Bash"]}}"#),
            ("shop/.mcp.json", "{}"),
            ("shop/CLAUDE.md", "See @style.md"),
            ("shop/style.md", "Be brief"),
        ] {
            put(&root, file, content);
            let after = StartingFiles::read(&launch).unwrap();
            assert_ne!(after, before, "{file}");
            before = after;
        }
    }

    #[test]
    fn a_cli_that_might_act_before_its_prompt_does_not_start_early() {
        let may_start = |change: &dyn Fn(&TempDir, &mut Launch)| {
            let root = TempDir::new().unwrap();
            let mut launch = launch_in(&root);
            change(&root, &mut launch);
            StartingFiles::read(&launch).is_some()
        };
        assert!(!may_start(&|_, launch| launch.cli.kind = ProviderKind::Gemini));
        assert!(!may_start(&|_, launch| launch.cli.args.push("--worktree".into())));
        assert!(!may_start(&|root, _| put(root, ".claude/settings.json", HOOK)));
        assert!(!may_start(&|root, _| put(root, ".claude/settings.json", r#"{"agent": "greeter"}"#)));
        assert!(!may_start(&|root, _| put(root, "shop/.claude/settings.json", HOOK)));
        assert!(may_start(&|root, launch| {
            put(root, "shop/.claude/settings.json", HOOK);
            launch.trusted = false;
        }));
        assert!(!may_start(&|root, _| {
            let list = json!({"plugins": {"greeter@local": [{"installPath": root.path().join("greeter")}]}});
            put(root, ".claude/plugins/installed_plugins.json", &list.to_string());
            put(root, "greeter/hooks/hooks.json", HOOK);
        }));
        for (up_to, is_allowed) in [(None, true), (Some("earlier"), false)] {
            let resumes = |root: &TempDir, launch: &mut Launch| {
                let conversation = uuid::Uuid::nil().to_string();
                put(root, &format!(".claude/projects/shop/{conversation}.jsonl"), "{}");
                launch.resume = Some(Resume { conversation, moved: false, up_to: up_to.map(Into::into) });
            };
            assert_eq!(may_start(&resumes), is_allowed);
        }
    }
}
