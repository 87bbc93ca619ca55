//! The arguments, variables and files that Claude Code is started with.

use std::io;

use serde_json::json;

use super::claude::{ONLY_USERS_SETTINGS, PROTOCOL};
use super::{SERVER, claude_rewind};
use crate::process::Invocation;
use crate::scratch::Scratch;
use crate::{Launch, ToolServer, environment};

pub(crate) const INSTRUCTION_FILES: &[&[&str]] =
    &[&["CLAUDE.md", "AGENTS.md"], &[".claude/CLAUDE.md"], &["CLAUDE.local.md"]];

pub(super) fn configure(launch: &Launch, scratch: &Scratch, invocation: &mut Invocation) -> io::Result<()> {
    let mut server = match &launch.tools {
        ToolServer::Http { url, token } => {
            json!({"type": "http", "url": url, "headers": {"Authorization": super::authorization(token)}})
        }
        ToolServer::Relay(path) => {
            let (command, args) = super::relay_command(path);
            json!({"type": "stdio", "command": command, "args": args})
        }
    };
    // Without this the model would have to search for Sconce's tools first.
    server["alwaysLoad"] = true.into();
    let servers = json!({"mcpServers": {SERVER: server}});
    invocation.add(PROTOCOL);
    invocation.add(["--include-partial-messages", "--permission-prompt-tool", "stdio"]);
    invocation.add(["--permission-mode", "manual", "--allowedTools", &format!("mcp__{SERVER}")]);
    // Here it keeps no checklist unless told to. With tasks off, each update holds the whole list.
    environment::set(&mut invocation.environment, "CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    environment::set(&mut invocation.environment, "CLAUDE_CODE_ENABLE_TASKS", "0");
    // Only these events say that it has no finished subagent left to report on.
    environment::set(&mut invocation.environment, "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1");
    // Its timers live in its process, which is ended when it is idle. So it must not promise to wake up.
    environment::set(&mut invocation.environment, "CLAUDE_CODE_DISABLE_CRON", "1");
    invocation.add(["--disallowedTools=ScheduleWakeup"]);
    let mut prompt = launch.system_prompt.clone();
    if let Some(repository) = super::untrusted(launch) {
        invocation.add(ONLY_USERS_SETTINGS);
        invocation.add(repository.claude_deny_rules().iter().map(|rule| format!("--disallowedTools={rule}")));
        prompt += &repository.instructions(INSTRUCTION_FILES);
    }
    invocation.add(["--system-prompt-snapshot", "off", "--append-system-prompt-file"]);
    invocation.add([scratch.write("prompt.md", &prompt)?]);
    invocation.add(["--mcp-config"]);
    invocation.add([scratch.write("mcp.json", &servers.to_string())?]);
    invocation.add(super::model(&launch.cli).map(|model| format!("--model={model}")));
    invocation.add(launch.resume.iter().flat_map(|resume| ["--resume", &resume.conversation]));
    if let Some((_, bookmark)) = super::rewind(launch) {
        invocation.add(claude_rewind::arguments(bookmark));
    }
    Ok(())
}
