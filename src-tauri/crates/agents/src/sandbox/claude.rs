//! Claude Code's sandbox. It still asks about any command that it cannot parse, so Sconce answers for those.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sconce_model::agent::ToolCall;
use serde_json::{Value, json};

use super::git::GitFolder;
use crate::chat::Chat;
use crate::lenient::{self, lenient_structs};
use crate::process::{Invocation, lookup};
use crate::scratch::Scratch;
use crate::{Launch, environment};

/// On Linux it puts a device in the place of each of these that is missing, which `git add -A` would fail on.
const PLACEHOLDERS: &str = ".bash_profile\n.bashrc\n.claude\n.gitconfig\n.gitmodules\n.idea\n.mcp.json\n\
                            .profile\n.ripgreprc\n.vscode\n.zprofile\n.zshrc\n";

pub(super) async fn configure(
    launch: &Launch,
    scratch: &Scratch,
    invocation: &mut Invocation,
) -> io::Result<()> {
    let limits = git_limits(launch);
    if limits.is_some() && cfg!(target_os = "linux") {
        let ignored = scratch.write("ignore", &(users_ignores(invocation).await + "\n" + PLACEHOLDERS))?;
        add_git_setting(invocation, "core.excludesFile", &ignored);
    }
    let mut filesystem = limits.unwrap_or_default();
    filesystem["disabled"] = false.into();
    let settings = json!({"sandbox": {
        "enabled": true,
        "failIfUnavailable": true,
        "autoAllowBashIfSandboxed": true,
        "filesystem": filesystem,
        "network": {"allowedDomains": launch.sandbox.hosts, "allowAllUnixSockets": false},
    }});
    invocation.add(["--settings"]);
    invocation.add([scratch.write("sandbox.json", &settings.to_string())?]);
    Ok(())
}

/// Left alone, it opens the whole git folder but for hooks, configuration and other worktrees.
/// `None` outside a repository.
pub(crate) fn git_limits(launch: &Launch) -> Option<Value> {
    let (git, mut filesystem) = (GitFolder::of(launch)?, json!({}));
    let names = |paths: &[PathBuf]| paths.iter().map(|path| path.to_string_lossy()).collect::<Value>();
    if git.open.is_empty() || !cfg!(target_os = "linux") {
        filesystem["denyWrite"] = names(std::slice::from_ref(&git.common));
        return Some(filesystem);
    }
    let present = |names: &[&str]| -> Vec<_> {
        names.iter().map(|name| git.common.join(name)).filter(|path| path.exists()).collect()
    };
    let holders = present(&["refs", "logs"]);
    // Only what lasts: it would put an empty file in the place of one that has gone, such as `MERGE_HEAD`.
    let others = present(&["HEAD", "index", "packed-refs", "reftable", "info", "modules"]);
    // `denyWrite` would also close the branch's folder inside. Hidden and shown again, a folder is read-only
    // around what `allowWrite` names.
    filesystem["denyRead"] = names(&holders);
    filesystem["allowRead"] = names(&holders);
    filesystem["allowWrite"] = names(&git.open);
    filesystem["denyWrite"] = names(&[others, git.closed].concat());
    Some(filesystem)
}

/// What the user's global ignore file holds. Git reads only one.
async fn users_ignores(invocation: &Invocation) -> String {
    let variables = &invocation.environment;
    let Some(binary) = lookup::on_path(Path::new("git"), variables) else { return String::new() };
    let git = Invocation { binary, args: Vec::new(), ..invocation.clone() };
    let named = git.with_args(["config", "--type=path", "--get", "core.excludesFile"]).output().await;
    let named = named.ok().filter(|output| output.ended.succeeded());
    let usual = environment::variable(variables, "XDG_CONFIG_HOME").map(PathBuf::from);
    let usual = usual.or(environment::home(variables).map(|home| home.join(".config")));
    let file = named.map(|output| invocation.cwd.join(output.stdout.trim_end_matches('\n')));
    let content = file.or(usual.map(|folder| folder.join("git/ignore"))).and_then(|file| fs::read(file).ok());
    String::from_utf8_lossy(&content.unwrap_or_default()).into_owned()
}

fn add_git_setting(invocation: &mut Invocation, key: &str, value: &Path) {
    let variables = &mut invocation.environment;
    let given = environment::variable(variables, "GIT_CONFIG_COUNT");
    let count: u16 = given.and_then(|count| count.to_str()?.parse().ok()).unwrap_or_default();
    environment::set(variables, &format!("GIT_CONFIG_KEY_{count}"), key);
    environment::set(variables, &format!("GIT_CONFIG_VALUE_{count}"), value);
    environment::set(variables, "GIT_CONFIG_COUNT", count.saturating_add(1).to_string());
}

lenient_structs! {
    /// What Claude says of its sandbox, once every layer of settings has applied.
    struct Report {
        enabled: bool,
        excluded_commands: Vec<String>,
    }
}

pub(crate) fn report_request() -> Value {
    json!({"subtype": "get_sandbox_dialog"})
}

pub(crate) fn reported(reply: &Value, chat: &mut Chat) {
    let report: Report = lenient::read(reply);
    if report.enabled {
        chat.permissions.claude_sandbox = Some(report);
    } else {
        let reason = "Claude Code did not turn its sandbox on. It may be too old, or a policy may forbid it.";
        chat.fail(super::refusal(reason));
    }
}

impl Report {
    /// Whether the command surely runs inside the sandbox.
    pub fn confines(&self, call: &ToolCall) -> bool {
        let Ok(input) = serde_json::from_str::<Value>(&call.input) else { return false };
        let line = call.subject.replace(['\\', '\'', '"'], "");
        let may_be_excluded = |pattern: &String| {
            line.contains(pattern.trim().split([' ', ':', '*']).next().unwrap_or_default())
        };
        call.name == "Bash"
            && matches!(input["dangerouslyDisableSandbox"], Value::Null | Value::Bool(false))
            && !self.excluded_commands.iter().any(may_be_excluded)
    }
}
