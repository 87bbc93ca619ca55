//! Messages to agents. One is on disk before it is acknowledged, and pending until the agent has it.

use sconce_model::actor::Actor;
use sconce_model::agent::PermissionMode;
use sconce_model::auto_create::{self, FirstMessage};
use sconce_model::ids::{MessageId, SessionId};
use sconce_model::message::Message;
use sconce_model::note::NoteScope;
use sconce_model::session::{MAIN_AGENT, Session, SessionAgents, SessionStatus};
use sconce_model::ticket::{Ticket, TicketPatch};
use sconce_model::transcript::{Attachment, Turn};
use sconce_model::unattended::is_unattended_source;
use sconce_model::{Error, ErrorCode, Result, text};
use sconce_store::{Key, Tx};

use super::terminal_turns::{self, Occasion};
use super::types::{NewChat, Origin, Upload};
use super::uploads;
use crate::board::{membership, tickets};
use crate::core::{Core, access, log_failure, new_id};
use crate::settings::providers::{self, Providers};
use crate::settings::{self, presets};

subject!(Messages, core: Core);

/// A message that is on disk.
pub(crate) struct Posted {
    pub chat: SessionId,
    pub message: MessageId,
    /// It gave the chat its title.
    pub is_first: bool,
}

/// Logs a message and makes it pending.
pub(crate) fn post(
    tx: &mut Tx,
    id: &SessionId,
    source: &str,
    text: &str,
    files: Vec<Attachment>,
) -> Result<Posted> {
    let now = tx.now();
    mark_waiting(tx, id)?;
    let message = Message { id: new_id(), source: source.to_owned(), text: text.to_owned(), files };
    let (message_id, attachments) = (Some(message.id.clone()), message.files.clone());
    tx.append_turn(id, Turn { message_id, attachments, ..Turn::user(source, text, now) })?;
    tx.update(id, |session: &mut Session| {
        let is_first = session.label.is_empty() && !session.title_custom;
        if is_first {
            session.label = text::title_from(text);
        }
        let posted = Posted { chat: id.clone(), message: message.id.clone(), is_first };
        session.add_pending(message);
        // A read-only chat is reached from its ticket, and stays out of the lists.
        session.archived = session.is_read_only();
        // A follow-up must not take a chat off Needs you before anyone has looked.
        if !is_unattended_source(source) {
            session.unattended = None;
            session.attention = None;
            session.unread = None;
            session.is_started_run = false;
        }
        Ok(posted)
    })
}

/// Who the change that posts a message is by. Histories and webhooks say that Sconce made a rule's
/// ticket, and not the person whose message it was.
pub(crate) fn author(sender: &Actor, may_auto_create: bool) -> &Actor {
    if may_auto_create { &Actor::System } else { sender }
}

/// Puts a chat that is on no ticket on a new one, if a rule of its project asks for that.
pub(crate) fn auto_create(tx: &mut Tx, chat: &SessionId, first_message: &str) -> Result<()> {
    let (index, session) = (tx.index(), tx.get::<Session>(chat)?);
    let board =
        index.project_of(&session).filter(|(_, project)| project.board.enabled && !session.is_child());
    let Some((project_id, project)) = board else { return Ok(()) };
    let message = FirstMessage {
        origin: session.origin.to_string(),
        channel_kind: session.channel_kind.clone(),
        text: first_message.to_owned(),
    };
    let Some(title) = auto_create::decide(&project.board.auto_create, &message).title else { return Ok(()) };
    let values = TicketPatch { title: Some(title), ..TicketPatch::default() };
    // A rule that gives no valid ticket must not cost the message.
    let ticket = Ticket::new(&values, &project.board, tx.now());
    let Ok(ticket) = ticket.inspect_err(|error| tracing::warn!("{error}")) else { return Ok(()) };
    let key = tickets::generated_key(tx, project_id)?;
    tx.put(&key, &ticket)?;
    membership::place(tx, chat, Some(&key))
}

/// After a restart the queue is rebuilt in the order of `last_active`, so waiting does not renew it.
pub(crate) fn mark_waiting(tx: &mut Tx, id: &SessionId) -> Result<()> {
    let mut session: Session = tx.get(id)?;
    // Both machines would run what is pending.
    if let Some(name) = tx.index().other_machine_with(&session) {
        let message = format!(
            "This chat is queued or running on {name}. Wait for it, or write there. If that machine is gone, run `sconce session stop {id}`."
        );
        return Err(Error::new(ErrorCode::Conflict, message));
    }
    if session.status != SessionStatus::Queued {
        session.last_active = tx.now();
    }
    if session.status == SessionStatus::Idle {
        session.set_status(SessionStatus::Queued, tx.index().guest());
    }
    tx.put(id, &session)
}

/// A chat with no message yet, set up from its project and put on its ticket.
pub(crate) fn create(
    core: &Core,
    tx: &mut Tx,
    actor: &Actor,
    origin: &Origin,
    new: &NewChat,
) -> Result<SessionId> {
    create_as(core, tx, actor, origin, new, None)
}

/// The same with an id that was reserved for it, unless a chat has that by now.
pub(crate) fn create_as(
    core: &Core,
    tx: &mut Tx,
    actor: &Actor,
    origin: &Origin,
    new: &NewChat,
    reserved: Option<SessionId>,
) -> Result<SessionId> {
    let id = match reserved {
        Some(id) if !tx.exists(&Key::Session(id.clone()))? => id,
        _ => new_id(),
    };
    let (index, now) = (tx.index(), tx.now());
    let project_id = new.project.as_ref().map_or_else(|| settings::default_project(&index), Ok)?;
    let project = access::project(&index, actor, project_id)?;
    new.permission_mode
        .iter()
        .try_for_each(|mode| access::mode(&index, actor, PermissionMode::Ask, *mode))?;
    new.preset.iter().try_for_each(|preset| presets::check_exists(&index, preset))?;
    let ticket =
        new.ticket.as_ref().and_then(|id| index.find_ticket(&tickets::stored_key(&index, project_id, id)));
    let usual = Providers::new(core).choose_for_ticket(&index, project, ticket);
    let provider = new
        .provider
        .as_ref()
        .map_or(Ok(usual.clone()), |key| providers::usable(&index, key).map(|its| its.key()))?;
    let session = Session {
        project_id: Some(project_id.clone()),
        origin: origin.name.as_str().into(),
        channel_kind: origin.channel_kind.clone(),
        active_agent: MAIN_AGENT.into(),
        created_at: now,
        preset: Some(new.preset.clone().unwrap_or_else(|| project.preset())),
        permission_mode: new.permission_mode,
        user_id: actor.person().cloned(),
        ..Session::default()
    };
    let mut agents = SessionAgents::default();
    let agent = agents.active_mut(&session, now);
    let of_ticket =
        ticket.map(|ticket| ticket.model.clone()).filter(|model| !model.is_empty() && provider == usual);
    let usual_model = of_ticket.or_else(|| index.settings.default_model_of(project, &provider));
    agent.model_id = new.model.as_deref().map_or(Ok(usual_model), providers::checked_model)?;
    agent.provider = provider;
    tx.put(&id, &session)?;
    tx.put(&id, &agents)?;
    if let Some(ticket) = &new.ticket {
        membership::place(tx, &id, Some(&tickets::stored_key(&index, project_id, ticket)))?;
    }
    Ok(id)
}

/// Files alone are a message too.
pub(crate) fn checked(typed: &str, files: &[Upload]) -> Result<String> {
    if typed.trim().is_empty() && !files.is_empty() {
        return text::message(&format!(
            "See {}.",
            files.iter().map(|file| &*file.name).collect::<Vec<_>>().join(", ")
        ));
    }
    text::message(typed)
}

impl Messages<'_> {
    /// The chat is on its ticket before its first turn.
    pub fn start(&self, actor: &Actor, origin: &Origin, new: NewChat) -> Result<SessionId> {
        self.post_to_new_chat(actor, origin, new, None).map(|posted| posted.chat)
    }

    pub fn send(
        &self,
        actor: &Actor,
        origin: &Origin,
        id: &SessionId,
        message: &str,
        files: &[Upload],
    ) -> Result<()> {
        self.post_to_chat(actor, origin, id, message, files).map(drop)
    }

    pub(crate) fn post_to_new_chat(
        &self,
        actor: &Actor,
        origin: &Origin,
        new: NewChat,
        reserved: Option<SessionId>,
    ) -> Result<Posted> {
        let files = new.files.as_deref().unwrap_or_default();
        let message = checked(&new.text, files)?;
        if actor.is_agent() {
            return Err(Error::forbidden("An agent cannot start another chat."));
        }
        uploads::check_own(self.core, actor, files.iter().map(|file| &file.id))?;
        let may_auto_create = new.ticket.is_none();
        let posted = self.core.write(author(actor, may_auto_create), |tx| {
            let id = create_as(self.core, tx, actor, origin, &new, reserved)?;
            if may_auto_create {
                auto_create(tx, &id, &message)?;
            }
            let attachments = uploads::give_to(tx, &NoteScope::Session(id.clone()), files)?;
            post(tx, &id, &origin.name, &message, attachments)
        })?;
        uploads::discard_all(self.core, files);
        Ok(posted)
    }

    pub(crate) fn post_to_chat(
        &self,
        actor: &Actor,
        origin: &Origin,
        id: &SessionId,
        message: &str,
        files: &[Upload],
    ) -> Result<Posted> {
        let message = checked(message, files)?;
        access::chat_as_person(&self.core.store.index(), actor, id)?;
        uploads::check_own(self.core, actor, files.iter().map(|file| &file.id))?;
        log_failure(terminal_turns::catch_up(self.core, id, Occasion::Message));
        let may_auto_create = {
            let index = self.core.store.index();
            index.ticket_of(id).is_none() && index.find_session(id).is_some_and(|chat| chat.label.is_empty())
        };
        let posted = self.core.write(author(actor, may_auto_create), |tx| {
            access::chat_as_person(&tx.index(), actor, id)?;
            let attachments = uploads::give_to(tx, &NoteScope::Session(id.clone()), files)?;
            let posted = post(tx, id, &origin.name, &message, attachments)?;
            if posted.is_first && tx.index().ticket_of(id).is_none() {
                auto_create(tx, id, &message)?;
            }
            Ok(posted)
        })?;
        uploads::discard_all(self.core, files);
        Ok(posted)
    }
}
