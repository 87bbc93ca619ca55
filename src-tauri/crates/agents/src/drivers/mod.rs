//! One translator for each protocol. None reads a pipe or a clock, or waits.

pub(crate) mod acp;
pub(crate) mod acp_handshake;
pub(crate) mod acp_messages;
pub(crate) mod acp_setup;
mod acp_tools;
pub(crate) mod claude;
pub(crate) mod claude_messages;
mod claude_reloads;
pub(crate) mod claude_rewind;
pub(crate) mod claude_setup;
pub(crate) mod claude_tools;
pub(crate) mod codex;
pub(crate) mod codex_deny_hook;
mod codex_failures;
pub(crate) mod codex_handshake;
mod codex_hosts;
pub(crate) mod codex_items;
pub(crate) mod codex_messages;
mod codex_rollout;
mod codex_setup;
mod codex_subagents;
pub(crate) mod denials;
mod meters;
pub(crate) mod opencode_setup;
mod refusals;

use std::io;
use std::path::Path;

use sconce_model::agent::{Decision, ProviderKind, Response, ToolRelay};
use serde_json::Value;

use crate::attachments::Message;
use crate::chat::{Chat, Question};
use crate::process::Invocation;
use crate::repository::Repository;
use crate::scratch::Scratch;
use crate::{Cli, Launch, Resume, own_program};

/// The name under which each CLI knows Sconce's MCP server.
const SERVER: &str = "sconce";

const TRUST_OR_SWITCH: &str = "Trust the repository, or choose another provider.";

pub(crate) trait Driver: Send {
    /// The handshake has come far enough for this prompt to be sent.
    fn is_ready_for(&self, text: &str) -> bool;
    /// Where attached files must be copied, for a CLI that cannot read them where they are.
    fn folder_for_attachments(&self) -> Option<&Path> {
        None
    }
    fn prompt(&mut self, message: Message, chat: &mut Chat);
    /// `response` fits what `question` asks.
    fn respond(&mut self, question: Question, response: &Response, chat: &mut Chat);
    /// Follows the answer to a request, which has been sent.
    fn answered(&mut self, _request: &str, _: Decision, _: &mut Chat) {}
    fn receive(&mut self, message: &Value, chat: &mut Chat);
    /// Stops the turn and the subagents. Called again each second until the work has ended.
    fn interrupt(&mut self, chat: &mut Chat);
    /// It has the prompt, but may not have come far enough to act on an interrupt.
    fn may_still_be_starting(&self) -> bool {
        false
    }
    fn stop_background(&mut self, id: &str, chat: &mut Chat);
    /// Called each second.
    fn tick(&mut self, _: &mut Chat) {}
}

/// ACP agents tie a conversation to its folder: Gemini refuses another, and opencode stays in the old one.
pub(crate) fn can_try(cli: &Cli, resume: &Resume) -> bool {
    match cli.kind {
        // Anything else would be read as a title to search for, or as a flag.
        ProviderKind::Claude => {
            uuid::Uuid::try_parse(&resume.conversation).is_ok() && claude_rewind::can_try(cli, resume)
        }
        ProviderKind::Codex => true,
        ProviderKind::Opencode => !resume.moved,
        // ACP can copy only a whole conversation.
        ProviderKind::Gemini | ProviderKind::Acp => !resume.moved && resume.up_to.is_none(),
    }
}

/// The conversation and the bookmark to go back to.
fn rewind(launch: &Launch) -> Option<(&str, &str)> {
    let resume = launch.resume.as_ref()?;
    Some((&resume.conversation, resume.up_to.as_deref()?))
}

/// Adds the arguments, variables and files that put the CLI in its protocol.
pub(crate) fn configure(launch: &Launch, scratch: &Scratch, invocation: &mut Invocation) -> io::Result<()> {
    match launch.cli.kind {
        ProviderKind::Claude => claude_setup::configure(launch, scratch, invocation)?,
        ProviderKind::Codex => {
            scratch.write(codex_setup::CLOSED_FILE, "")?;
            invocation.add([codex::SUBCOMMAND]);
        }
        ProviderKind::Opencode => opencode_setup::configure(launch, scratch, invocation)?,
        kind @ (ProviderKind::Gemini | ProviderKind::Acp) => acp_setup::configure(
            kind,
            &launch.system_prompt,
            untrusted(launch).as_ref(),
            scratch,
            invocation,
        )?,
    }
    if launch.cli.kind == ProviderKind::Gemini {
        denials::configure_gemini(&launch.denied, scratch, invocation)?;
    }
    Ok(())
}

pub(crate) fn start(launch: &Launch, process_id: u32, chat: &mut Chat) -> Box<dyn Driver> {
    match launch.cli.kind {
        ProviderKind::Claude => Box::new(claude::Claude::start(launch, chat)),
        ProviderKind::Codex => Box::new(codex::Codex::start(launch, chat)),
        ProviderKind::Gemini | ProviderKind::Opencode | ProviderKind::Acp => {
            Box::new(acp::Acp::start(launch, process_id, chat))
        }
    }
}

fn untrusted(launch: &Launch) -> Option<Repository> {
    (!launch.trusted).then(|| Repository::untrusted(&launch.cwd, &launch.cli.environment)).flatten()
}

/// Why the CLI cannot be started without running a program of the untrusted repository.
pub(crate) fn needs_trust(launch: &Launch) -> Option<String> {
    let repository = untrusted(launch).filter(|_| launch.cli.kind == ProviderKind::Opencode)?;
    let plugin = opencode_setup::Plugins::of(&repository).unstoppable?;
    Some(format!("opencode cannot be kept from loading this repository's plugin {plugin}. {TRUST_OR_SWITCH}"))
}

fn authorization(token: &str) -> String {
    format!("Bearer {token}")
}

/// The program and the arguments that serve the tools over stdio.
fn relay_command(path: &Path) -> (String, [String; 2]) {
    let program = own_program().map_or_else(|_| "sconce".into(), |path| path.to_string_lossy().into_owned());
    (program, [ToolRelay::ARGUMENT.to_owned(), path.to_string_lossy().into_owned()])
}

pub(crate) fn model(cli: &Cli) -> Option<&str> {
    cli.model.as_deref().map(str::trim).filter(|model| !model.is_empty())
}
