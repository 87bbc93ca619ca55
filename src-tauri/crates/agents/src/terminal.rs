//! The command with which a person carries a conversation on in their own terminal.

use std::path::Path;

use sconce_model::agent::ProviderKind;

use crate::Cli;

/// `None` where the CLI has no such command. No environment variable is in it.
pub fn terminal_command(cli: &Cli, cwd: &Path, conversation: &str) -> Option<String> {
    let flag = match cli.kind {
        ProviderKind::Claude | ProviderKind::Gemini => "--resume",
        ProviderKind::Codex => "resume",
        ProviderKind::Opencode => "--session",
        ProviderKind::Acp => return None,
    };
    let quoted = |word: &str| format!("'{}'", word.replace('\'', "'\\''"));
    let binary = cli.binary.as_deref().unwrap_or(cli.kind.as_str());
    Some(format!("cd {} && {} {flag} {}", quoted(cwd.to_str()?), quoted(binary), quoted(conversation)))
}
