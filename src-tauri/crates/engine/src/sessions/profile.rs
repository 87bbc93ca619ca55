//! What a chat’s process is started with.

use sconce_model::agent::{PermissionMode, ProviderKind};
use sconce_model::ids::{RunnerName, SessionId, TicketKey};
use sconce_model::provider::{EnvVar, Provider, promote};
use sconce_model::runner::Location;
use sconce_model::sandbox::is_host;
use sconce_model::session::{Session, SessionAgent};
use sconce_model::ticket::Ticket;
use sconce_model::widget::Policy;
use sconce_model::{Error, Result};
use sconce_store::Index;

use crate::settings::{health, providers};

/// What a process is started from. For an early start, these are not stored yet.
#[derive(Clone, Copy)]
pub(crate) struct ChatRecords<'a> {
    pub id: &'a SessionId,
    pub session: &'a Session,
    pub agent: Option<&'a SessionAgent>,
    pub ticket: Option<(&'a TicketKey, &'a Ticket)>,
}

impl<'a> ChatRecords<'a> {
    pub fn stored(index: &'a Index, id: &'a SessionId) -> Result<Self> {
        let ticket = index.ticket_of(id).and_then(|key| Some((key, index.find_ticket(key)?)));
        Ok(Self { id, session: index.session(id)?, agent: index.agent(id), ticket })
    }
}

/// What a running process cannot change. When it differs, the next turn gets a new process.
#[derive(Clone, PartialEq)]
pub(crate) struct Profile {
    pub key: String,
    /// Where it runs, if not on this machine.
    pub runner: Option<RunnerName>,
    /// The names of the variables that the runner gets.
    pub sent: Vec<String>,
    /// With the chat's model.
    pub provider: Result<Provider, Error>,
    pub env: Vec<EnvVar>,
    pub permissions: PermissionMode,
    pub denied: Vec<String>,
    /// Empty in any mode but Sandboxed.
    pub sandbox_hosts: Vec<String>,
}

impl Profile {
    pub fn provider_key(index: &Index, id: &SessionId, session: &Session) -> String {
        Self::key_for(index, session, index.agent(id))
    }

    fn key_for(index: &Index, session: &Session, agent: Option<&SessionAgent>) -> String {
        let own = agent.map(|agent| agent.provider.as_str()).filter(|key| !key.is_empty());
        let of_project = || index.settings.default_provider_of(index.project_of(session)?.1);
        let first_enabled = || index.settings.instances().iter().find(|one| !one.disabled).map(Provider::key);
        let chosen = own.map(promote).or_else(of_project).or_else(first_enabled);
        chosen.unwrap_or_else(|| promote(ProviderKind::Claude.as_str()))
    }

    /// The ticket in whose files the chat works: its own, or the one that it is reviewing now.
    pub fn ticket_at_work(index: &Index, id: &SessionId) -> Option<TicketKey> {
        let Some(key) = index.find_session(id)?.reviewed_ticket() else {
            return index.ticket_of(id).cloned();
        };
        let opinion = index.find_ticket(&key)?.open_work()?.opinion.as_ref()?;
        (opinion.chat == *id).then_some(key)
    }

    pub fn runner_of(index: &Index, id: &SessionId) -> Option<RunnerName> {
        let key = Self::ticket_at_work(index, id)?;
        let ticket = index.find_ticket(&key)?;
        // A reviewer moves no work, and reads it where it is.
        if index.find_session(id)?.reviews.is_some() {
            return ticket.open_work()?.place.as_ref()?.runner.clone();
        }
        Location::wanted(index.projects.get(&key.project)?, ticket).runner().cloned()
    }

    /// `None` where the chat is gone.
    pub fn of(index: &Index, id: &SessionId) -> Option<Self> {
        Some(Self::on(index, ChatRecords::stored(index, id).ok()?, Self::runner_of(index, id)))
    }

    pub fn on(
        index: &Index,
        ChatRecords { session, agent, .. }: ChatRecords,
        runner: Option<RunnerName>,
    ) -> Self {
        let key = Self::key_for(index, session, agent);
        let model = agent.and_then(|agent| agent.model_id.clone());
        let with_model = |provider: Provider| Provider { model: model.unwrap_or(provider.model), ..provider };
        let project = index.project_of(session).map(|(_, project)| project);
        let permissions = if session.is_read_only() {
            PermissionMode::Ask
        } else {
            session.permission_mode.or(project.map(|project| project.permission_mode)).unwrap_or_default()
        };
        let sandboxed = project.filter(|_| permissions == PermissionMode::Sandboxed);
        let hosts = sandboxed.into_iter().flat_map(|project| &project.sandbox_hosts);
        let of_runner = runner.as_ref().and_then(|name| index.settings.runners.get(name));
        Self {
            sent: of_runner.map(|runner| runner.send_env.clone()).unwrap_or_default(),
            runner,
            provider: providers::usable(index, &key).map(with_model),
            env: index.secrets.env_of(&key),
            denied: project.map(|project| project.command_patterns.deny.clone()).unwrap_or_default(),
            permissions,
            sandbox_hosts: hosts.filter(|host| is_host(host)).cloned().collect(),
            key,
        }
    }

    pub fn login_key(&self) -> String {
        health::login_key(&self.key, self.runner.as_ref())
    }

    pub fn cap(&self) -> u32 {
        self.provider.as_ref().map_or(0, |provider| provider.max_concurrent)
    }
}

pub(crate) fn widget_policy(index: &Index, session: &Session) -> Policy {
    Policy::of(&index.settings.widget, index.project_of(session).map(|(_, project)| &project.widget))
}
