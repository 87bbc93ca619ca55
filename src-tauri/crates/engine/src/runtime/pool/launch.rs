//! How a chat's process is to be started, read afresh for each one.

use std::path::{Path, PathBuf};

use sconce_agents::{Cli, Environment, Launch, Resume, SandboxLimits, ToolServer};
use sconce_model::agent::PermissionMode;
use sconce_model::board::BoardConfig;
use sconce_model::ids::{PresetName, RunnerName, SessionId};
use sconce_model::session::Session;
use sconce_model::ticket::Ticket;
use sconce_model::transcript::NoticeKind;
use sconce_model::trust::TrustState;
use sconce_model::{Error, Result};
use sconce_store::{Index, Key};
use sconce_worker::Place;
use sconce_worker::agent::{RunAgent, Variables};
use sconce_worker::relay::Relay;

use crate::board::{folders, work};
use crate::core::log_failure;
use crate::runners::files::OpenWorktree;
use crate::runtime::Runtime;
use crate::sessions::profile::{ChatRecords, Profile};
use crate::sessions::prompts;
use crate::sessions::terminal_turns::{self, Occasion};
use crate::sessions::trust::FolderTrust;
use crate::settings::health;

/// How a conversation's folder begins where that is on a runner. The runner's name and a colon follow.
pub(in crate::runtime) const ON_RUNNER: &str = "runner:";

/// Where a CLI runs. Its paths are that machine's.
pub(super) struct Site {
    pub place: Place,
    pub runner: Option<RunnerName>,
    pub folder: PathBuf,
    /// Empty here, where a prompt's files stay in the data folder.
    pub attachments: PathBuf,
    /// Its ticket's, unless it reviews.
    pub worktree: Option<OpenWorktree>,
}

impl Site {
    pub fn here(runtime: &Runtime) -> Self {
        let (folder, attachments) = Default::default();
        Self { place: runtime.runners.here(), runner: None, folder, attachments, worktree: None }
    }

    /// As it is stored. The same path on another machine is another folder.
    pub fn conversation_folder(&self) -> PathBuf {
        match &self.runner {
            Some(runner) => format!("{ON_RUNNER}{runner}:{}", self.folder.display()).into(),
            None => self.folder.clone(),
        }
    }
}

/// Why no process was started.
pub(super) struct Refusal {
    pub kind: Option<NoticeKind>,
    pub message: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let kind = match error.field.as_deref() {
            Some("folder") => Some(NoticeKind::FolderMissing),
            Some("provider") => Some(NoticeKind::ProviderUnavailable),
            _ => None,
        };
        Self { kind, message: error.message }
    }
}

/// Reads again the files that are often edited by hand, and gives the profile as it then is.
pub(super) fn refresh(runtime: &Runtime, id: &SessionId) -> Result<Profile> {
    let session = runtime.store.index().session(id)?.clone();
    let presets = session.preset.into_iter().chain([PresetName::built_in()]).map(Key::Preset);
    let mut needed = vec![Key::Secrets, Key::Agents(id.clone())];
    needed.extend(session.project_id.map(Key::Project));
    runtime.refresh(&presets.chain(needed.iter().cloned()).collect::<Vec<_>>());
    let index = runtime.store.index();
    // Without these it would run in the wrong folder, or on the wrong account.
    needed.iter().try_for_each(|key| index.check_readable(key))?;
    Profile::of(&index, id).ok_or_else(|| Key::Session(id.clone()).missing())
}

pub(super) fn is_read_only(runtime: &Runtime, id: &SessionId) -> bool {
    runtime.store.index().find_session(id).is_some_and(Session::is_read_only)
}

/// Whether the CLI may load the folder's own programs. Where the owner has not said, this asks.
pub(super) fn is_trusted(runtime: &Runtime, id: &SessionId, profile: &Profile, site: &Site) -> Result<bool> {
    // The work under review must not bring its own hooks or allow rules to its reviewer.
    if is_read_only(runtime, id) {
        return Ok(false);
    }
    if profile.permissions == PermissionMode::Full {
        return Ok(true);
    }
    let trust = FolderTrust::read_at(runtime, id, &site.place, &site.folder)?;
    log_failure(trust.ask_if_unanswered(runtime, id));
    Ok(trust.state() == TrustState::Trusted)
}

/// The chat's folder on this machine. For a chat on a runner, nothing is there.
pub(super) fn folder(runtime: &Runtime, id: &SessionId, is_here: bool) -> Result<PathBuf> {
    let (folder, project_name) = {
        let index = runtime.store.index();
        let session = index.session(id)?;
        let name = index.project_of(session).map(|(_, project)| project.name.clone());
        (folders::of_chat(runtime, &index, id, session), name.unwrap_or_default())
    };
    if is_here { folders::ensure(runtime, folder, &project_name) } else { Ok(folder) }
}

/// Whether a turn is recorded on its ticket.
pub(super) fn follows_turns(ticket: &Ticket, board: &BoardConfig) -> bool {
    board.verifies_work() || !board.started_status.is_empty() || ticket.open_work().is_some()
}

/// What a process is told of its chat and its ticket.
pub(super) fn own_variables(runtime: &Runtime, index: &Index, chat: ChatRecords) -> Result<Environment> {
    let mut own = Environment::from([("SCONCE_SESSION".into(), chat.id.as_str().into())]);
    if let Some((key, ticket)) = chat.ticket
        && let Some(work) = ticket.open_work()
    {
        let project_folder = folders::of_project(runtime, &key.project, index.project(&key.project)?);
        own.extend(work::variables(key.id.as_str(), &project_folder, work.port));
    }
    Ok(own)
}

/// The CLI with its environment here, or what a runner's own environment gains.
pub(super) fn cli_of(
    runtime: &Runtime,
    profile: &Profile,
    own: Environment,
    relay: Option<&Relay>,
) -> Result<(Cli, Variables)> {
    let provider = profile.provider.clone()?;
    let runner =
        profile.runner.as_ref().map(|name| runtime.store.index().settings.runner(name)).transpose()?;
    let Some(runner) = runner else {
        let mut cli = runtime.config.tokio.block_on(health::cli_of(runtime, &provider, &profile.env));
        cli.environment.extend(own);
        cli.environment.insert("SCONCE_HOME".into(), runtime.store.root().into());
        return Ok((cli, Variables::new()));
    };
    let own = own.into_iter().filter(|(name, _)| name != "SCONCE_PROJECT_DIR");
    let own = own.map(|(name, value)| (name.display().to_string(), value.display().to_string()));
    let own = own.chain(relay.into_iter().flat_map(Relay::variables));
    let mut variables = health::variables_for(runtime, &runner, &profile.env);
    variables.extend(own.map(|(name, value)| (name, Some(value))));
    Ok((health::cli_on_runner(runtime, &provider), variables))
}

/// `cwd` is the chat's [`folder`].
pub(super) fn prepare(
    runtime: &Runtime,
    id: &SessionId,
    profile: &Profile,
    (site, cwd): (&Site, &Path),
    (tools, relay): (ToolServer, Option<&Relay>),
) -> Result<RunAgent> {
    log_failure(terminal_turns::catch_up(runtime, id, Occasion::Launch));
    let own = {
        let index = runtime.store.index();
        own_variables(runtime, &index, ChatRecords::stored(&index, id)?)?
    };
    let (cli, variables) = cli_of(runtime, profile, own, relay)?;
    let trusted = is_trusted(runtime, id, profile, site)?;
    let index = runtime.store.index();
    let chat = ChatRecords::stored(&index, id)?;
    let launch = describe(runtime, &index, chat, profile, (site, cwd), (cli, tools, trusted));
    Ok(RunAgent { launch, variables, attachments: site.attachments.clone() })
}

pub(super) fn describe(
    runtime: &Runtime,
    index: &Index,
    chat: ChatRecords,
    profile: &Profile,
    (site, cwd): (&Site, &Path),
    (cli, tools, trusted): (Cli, ToolServer, bool),
) -> Launch {
    let resume = chat.agent.and_then(|agent| {
        let moved =
            agent.cli_cwd.as_ref().is_some_and(|earlier| site.conversation_folder() != Path::new(earlier));
        Some(Resume {
            conversation: agent.cli_session_id.clone()?,
            moved,
            up_to: agent.cli_resume_at.clone(),
        })
    });
    let place = chat.ticket.and_then(|(_, ticket)| ticket.open_work()?.place.as_ref());
    let own_branch = place.filter(|place| cwd.starts_with(&place.worktree)).map(|place| place.branch.clone());
    Launch {
        cli,
        scratch: runtime.store.scratch_folder().join(ulid::Ulid::generate().to_string()),
        system_prompt: prompts::system(index, chat),
        tools,
        permissions: profile.permissions,
        denied: profile.denied.clone(),
        sandbox: SandboxLimits { hosts: profile.sandbox_hosts.clone(), own_branch },
        refuses_requests: chat.session.is_read_only(),
        trusted,
        resume,
        cwd: site.folder.clone(),
    }
}
