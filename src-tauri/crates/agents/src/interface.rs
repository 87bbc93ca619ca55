//! The one interface that every driver serves.

use std::path::PathBuf;

use sconce_model::agent::{
    BackgroundCommand, Decision, PermissionMode, PermissionRequest, PlanStep, ProviderKind, Response,
    SlashCommand, ToolCall,
};
use sconce_model::time::Time;
use sconce_model::usage::{ContextUse, Usage};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

pub use sconce_process::Environment;

/// How to find and call one CLI.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cli {
    pub kind: ProviderKind,
    /// A path or a command name. `None` means the kind's usual name.
    pub binary: Option<String>,
    pub args: Vec<String>,
    pub model: Option<String>,
    /// It stays on its machine.
    #[serde(skip)]
    pub environment: Environment,
}

/// Sconce's MCP server, as one spawn may reach it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum ToolServer {
    Http {
        url: String,
        token: String,
    },
    /// Over stdio, from Sconce's own program, which is given this path.
    Relay(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resume {
    pub conversation: String,
    /// The conversation last ran in a folder other than this launch's.
    pub moved: bool,
    /// An [`Event::Bookmark`] of that conversation. The CLI goes on from there in a copy, so the model sees
    /// nothing later, and the conversation itself stays whole.
    pub up_to: Option<String>,
}

/// What commands may use in the Sandboxed mode, beyond the working folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SandboxLimits {
    pub hosts: Vec<String>,
    /// The branch of the worktree that the agent runs in. Commands may commit on one that is named like
    /// `sconce/T-1/work`, and no other branch may be in its folder.
    pub own_branch: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub cli: Cli,
    pub cwd: PathBuf,
    /// A private folder for this spawn's prompt and MCP files. The driver creates and removes it.
    #[serde(skip)]
    pub scratch: PathBuf,
    pub system_prompt: String,
    pub tools: ToolServer,
    pub permissions: PermissionMode,
    /// Command patterns that are refused in every mode.
    pub denied: Vec<String>,
    pub sandbox: SandboxLimits,
    /// The caller refuses every request, and the agent is to go on without.
    pub refuses_requests: bool,
    /// Without trust, the CLI gets the repository's instructions and deny rules, and none of its
    /// [`repository_programs`](crate::repository_programs).
    pub trusted: bool,
    pub resume: Option<Resume>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prompt {
    /// A slash command comes alone, and reaches the CLI as one.
    pub text: String,
    /// The agent may read these unasked, and sees an image as an image.
    pub files: Vec<PromptFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PromptFile {
    pub name: String,
    pub path: PathBuf,
    pub mime: String,
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), files: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Command {
    /// Starts a turn. May be sent straight after the spawn, and between turns while subagents run.
    Prompt(Prompt),
    Answer {
        request: String,
        decision: Decision,
    },
    /// For a request whose `ask` is not a plain permission. `Answer` also serves for those.
    Respond {
        request: String,
        response: Response,
    },
    /// Ends the turn as [`Outcome::Interrupted`], with any command that it was running, and stops the
    /// subagents. Between turns it stops those alone.
    Interrupt,
    StopBackground(String),
    /// Ends the process tree. Dropping every command sender does the same.
    Shutdown,
    /// The same, but the CLI gets no time to run anything as it ends.
    Kill,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The agent has the prompt, in a conversation that a later launch can resume. Once a turn,
    /// before the turn's other events; also opens a turn that the CLI began by itself.
    TurnStarted {
        conversation: String,
        prompted: bool,
    },
    Text(String),
    Thinking(String),
    /// May come again with the same id when the CLI learns more about the call.
    ToolCalled(ToolCall),
    ToolFinished {
        id: String,
        output: String,
        is_error: bool,
    },
    /// A step of the subagent that `call` started, in a turn or between turns. Subagents may start others.
    Subagent {
        call: String,
        step: SubagentStep,
    },
    /// The agent offers no way to allow a request only once. It follows that request.
    AllowingLasts,
    /// The whole checklist, each time that it changes.
    Plan(Vec<PlanStep>),
    /// The slash commands that the CLI has in this folder.
    Commands(Vec<SlashCommand>),
    /// The CLI was kept from loading changed settings, since the folder has programs that it lacked at the start.
    /// Only a new process gets them. It may come at any time.
    SettingsHeldBack,
    PermissionAsked(PermissionRequest),
    /// The CLI no longer waits for this answer. A subagent's request outlives its parent's turn.
    PermissionWithdrawn(String),
    /// The whole list, each time that it changes. Subagents are not in it.
    Background(Vec<BackgroundCommand>),
    /// The CLI reported that it could not connect to Sconce's tools.
    ToolsUnavailable,
    /// What this turn alone used. At most once a turn, before its end or the exit that cuts it short.
    /// What subagents used after the last turn comes before [`Event::WorkEnded`].
    /// Not sent if the CLI reports nothing.
    Usage(Usage),
    /// How full the model's context is, each time that the CLI says so within a turn.
    Context(ContextUse),
    /// The CLI made room in the context by itself.
    Compacted,
    /// Why this turn is about to end as [`Outcome::Failed`], or this start as [`Exit::Failed`].
    Failing(FailureCause),
    /// Where the conversation stands after this turn, for [`Resume::up_to`]. It comes before the turn's end,
    /// and only from a CLI that can go back to it.
    Bookmark(String),
    /// Comes just before the end of a turn that is not the end of the work, and when a subagent wakes
    /// up after the work had ended.
    WorkGoesOn,
    TurnEnded(Outcome),
    /// No subagent is left, and the CLI owes no turn of its own. Background commands may still run.
    /// It follows [`Event::TurnEnded`] at once, unless [`Event::WorkGoesOn`] came before that.
    WorkEnded,
    /// Always the last event, sent once the whole process tree is gone.
    Exited(Exit),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SubagentStep {
    Started,
    /// A whole message.
    Text(String),
    ToolCalled(ToolCall),
    ToolFinished {
        id: String,
        output: String,
        is_error: bool,
    },
    /// It may be given more work later, and start again.
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Completed,
    Interrupted,
    /// The model or the CLI refused; the process lives on. Holds a sentence for people.
    Failed(String),
}

/// A failure that is not the fault of the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureCause {
    /// A usage limit, a quota or spent credit.
    Limit {
        resets_at: Option<Time>,
    },
    Login,
    /// The provider is down, overloaded or out of reach, and the CLI has given up trying.
    Outage,
    /// The conversation does not fit the model's context, and the CLI could not make it fit.
    Overflow,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Requested,
    /// The CLI no longer knows the conversation, or cannot carry it into this folder.
    CannotResume,
    /// It could not start, or it died. Holds a sentence that names the cause and what to do.
    Failed(String),
}

/// A running agent. Every failure, a failed start included, arrives as [`Event::Exited`].
pub struct Agent {
    pub commands: mpsc::UnboundedSender<Command>,
    pub events: mpsc::Receiver<Event>,
}
