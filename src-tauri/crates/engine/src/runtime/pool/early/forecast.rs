//! How a message that is still being typed would have its process started. Nothing is saved or made.

use sconce_agents::{Launch, ToolServer};
use sconce_model::actor::Actor;
use sconce_model::agent::PermissionMode;
use sconce_model::ids::{SessionId, TicketKey};
use sconce_model::project::Project;
use sconce_model::runner::Location;
use sconce_model::session::{Session, SessionAgents};
use sconce_model::ticket::Ticket;
use sconce_model::trust::TrustState;
use sconce_model::work::Work;
use sconce_model::{Error, ErrorCode, Result};
use sconce_store::Tx;

use crate::board::{folders, work};
use crate::core::access;
use crate::runtime::Runtime;
use crate::runtime::pool::launch::{self, Site};
use crate::runtime::types::Upcoming;
use crate::sessions::messages;
use crate::sessions::profile::{ChatRecords, Profile};
use crate::sessions::trust::FolderTrust;
use crate::sessions::types::Origin;

pub(super) struct Forecast {
    pub chat: SessionId,
    pub profile: Profile,
    pub launch: Launch,
}

/// As they would stand when the turn begins.
struct Records {
    id: SessionId,
    session: Session,
    agents: SessionAgents,
    ticket: Option<(TicketKey, Ticket)>,
}

impl Forecast {
    /// It refuses what a send would refuse. `None` where the process needs something that only the send may
    /// bring about, such as a worktree, a runner or trust.
    pub fn of(
        runtime: &Runtime,
        actor: &Actor,
        upcoming: &Upcoming,
        reserved: Option<SessionId>,
        (tool_url, token): (&str, &str),
    ) -> Result<Option<Self>> {
        let rehearsed =
            rehearse(runtime, actor, |tx| Records::after_send(runtime, tx, actor, upcoming, reserved));
        let Some(Records { id, session, agents, ticket }) = rehearsed? else { return Ok(None) };
        let ticket = ticket.as_ref().map(|(key, ticket)| (key, ticket));
        let chat = ChatRecords { id: &id, session: &session, agent: agents.active(&session), ticket };
        let (profile, variables, folder) = {
            let index = runtime.store.index();
            let folder = match ticket.and_then(|(_, ticket)| ticket.open_work()?.folder()) {
                Some(worktree) => worktree.into(),
                None => folders::of_chat(runtime, &index, &id, &session),
            };
            (Profile::on(&index, chat, None), launch::own_variables(runtime, &index, chat)?, folder)
        };
        if !folder.is_dir() || chat.agent.is_some_and(|agent| agent.in_terminal.is_some()) {
            return Ok(None);
        }
        // Full access implies trust, but only once a message is sent.
        let trusted = FolderTrust::read(runtime, &folder).state() == TrustState::Trusted;
        if profile.permissions == PermissionMode::Full && !trusted {
            return Ok(None);
        }
        let (cli, _) = launch::cli_of(runtime, &profile, variables, None)?;
        let site = Site { folder, ..Site::here(runtime) };
        let tools = ToolServer::Http { url: tool_url.to_owned(), token: token.to_owned() };
        let index = runtime.store.index();
        let launch =
            launch::describe(runtime, &index, chat, &profile, (&site, &site.folder), (cli, tools, trusted));
        Ok(Some(Self { chat: id, profile, launch }))
    }
}

impl Records {
    fn after_send(
        runtime: &Runtime,
        tx: &mut Tx,
        actor: &Actor,
        upcoming: &Upcoming,
        reserved: Option<SessionId>,
    ) -> Result<Option<Self>> {
        let id = match upcoming {
            Upcoming::Chat(id) => access::chat_as_person(&tx.index(), actor, id).map(|_| id.clone())?,
            Upcoming::NewChat(new) => {
                messages::create_as(runtime, tx, actor, &Origin::window(), new, reserved)?
            }
        };
        let session: Session = tx.get(&id)?;
        let key = match upcoming {
            Upcoming::Chat(_) => tx.index().ticket_of(&id).cloned(),
            Upcoming::NewChat(new) if new.ticket.is_none() => {
                messages::auto_create(tx, &id, &new.text)?;
                if tx.get::<Session>(&id)?.ticket_id.is_some() {
                    return Ok(None);
                }
                None
            }
            Upcoming::NewChat(_) => {
                let place = session.project_id.clone().zip(session.ticket_id.clone());
                place.map(|(project, id)| TicketKey { project, id })
            }
        };
        if session.is_read_only() || tx.index().other_machine_with(&session).is_some() {
            return Ok(None);
        }
        let mut ticket = None;
        if let Some(key) = key {
            let Some(at_its_turn) = ticket_at_its_turn(tx, &key)? else { return Ok(None) };
            ticket = Some((key, at_its_turn));
        }
        Ok(Some(Self { agents: tx.find(&id)?.unwrap_or_default(), id, session, ticket }))
    }
}

/// `None` unless a turn could begin at once, on this machine.
fn ticket_at_its_turn(tx: &mut Tx, key: &TicketKey) -> Result<Option<Ticket>> {
    let (project, mut ticket) = (tx.get::<Project>(&key.project)?, tx.get::<Ticket>(key)?);
    let admits_a_turn = |ticket: &Ticket| ticket.open_work().is_none_or(Work::admits_a_turn);
    if Location::wanted(&project, &ticket).runner().is_some() || !admits_a_turn(&ticket) {
        return Ok(None);
    }
    if launch::follows_turns(&ticket, &project.board) {
        let has_worktree = work::want_turn(tx, key)?.is_some_and(|work| work.folder().is_some());
        if has_worktree && !tx.index().runs_here() {
            return Ok(None);
        }
        ticket = tx.get(key)?;
    }
    Ok(Some(ticket).filter(admits_a_turn))
}

/// Gives what `change` would come to, and keeps none of it.
fn rehearse<T>(runtime: &Runtime, actor: &Actor, change: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
    let mut outcome = None;
    let abandoned = runtime.write(actor, |tx| {
        outcome = Some(change(tx));
        Err(Error::new(ErrorCode::Internal, "This change was only rehearsed."))
    });
    outcome.unwrap_or(abandoned)
}
