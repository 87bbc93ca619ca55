//! Messages to agents. One is on disk before it is acknowledged, and pending until the agent has it.

use sconce_model::actor::Actor;
use sconce_model::auto_create::{self, FirstMessage};
use sconce_model::ids::SessionId;
use sconce_model::provider::promote;
use sconce_model::session::{MAIN_AGENT, Session, SessionAgents, SessionStatus};
use sconce_model::ticket::TicketPatch;
use sconce_model::transcript::{Attachment, Role, Turn};
use sconce_model::unattended::is_unattended_source;
use sconce_model::{Error, Result, text};
use sconce_store::Tx;

use crate::views::{NewChat, NewTicket, Origin, Upload};
use crate::{
    Engine, access, log_failure, membership, new_id, pool, presets, providers, settings, tickets, unattended,
    uploads,
};

subject!(messages, Messages);

/// Logs a message and makes it pending. True if it gave the chat its title.
pub(crate) fn post(
    tx: &mut Tx,
    id: &SessionId,
    source: &str,
    message: &str,
    attachments: Vec<Attachment>,
) -> Result<bool> {
    let now = tx.now();
    tx.append_turn(id, Turn { attachments: attachments.clone(), ..Turn::user(source, message, now) })?;
    tx.update(id, |session: &mut Session| {
        let is_first = session.label.is_empty() && !session.title_custom;
        if is_first {
            session.label = text::title_from(message);
        }
        session.pending_input.push(message.to_owned());
        session.pending_files.extend(attachments);
        session.pending_sources.insert(source.to_owned());
        session.archived = false;
        // A follow-up must not take a chat off Needs you before anyone has looked.
        if !is_unattended_source(source) {
            (session.unattended, session.attention) = (None, None);
        }
        mark_waiting(session, now);
        Ok(is_first)
    })
}

/// After a restart the queue is rebuilt in the order of `last_active`, so waiting does not renew it.
pub(crate) fn mark_waiting(session: &mut Session, now: sconce_model::time::Time) {
    if session.status != SessionStatus::Queued {
        session.last_active = now;
    }
    if session.status == SessionStatus::Idle {
        session.status = SessionStatus::Queued;
    }
}

/// A chat with no message yet, set up from its project and put on its ticket.
pub(crate) fn create(
    engine: &Engine,
    tx: &mut Tx,
    actor: &Actor,
    origin: &Origin,
    new: &NewChat,
) -> Result<SessionId> {
    let (index, now, id) = (tx.index(), tx.now(), new_id());
    let project_id = new.project.as_ref().map_or_else(|| settings::default_project(&index), Ok)?;
    let project = access::project(&index, actor, project_id)?;
    new.preset.iter().try_for_each(|preset| presets::check_exists(&index, preset))?;
    let provider = match &new.provider {
        Some(key) => providers::usable(&index, key)?.key(),
        None => engine.providers().choose_for(&index, project),
    };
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
    let is_default = project.defaults.provider.as_deref().map(promote).as_ref() == Some(&provider);
    let of_project = project.defaults.model.clone().filter(|_| is_default);
    agent.model_id = new.model.as_deref().map_or(Ok(of_project), providers::checked_model)?;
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
        let files = new.files.as_deref().unwrap_or_default();
        let message = checked(&new.text, files)?;
        if actor.is_agent() {
            return Err(Error::forbidden("An agent cannot start another chat."));
        }
        let id = self.engine.write(actor, |tx| {
            let id = create(self.engine, tx, actor, origin, &new)?;
            let attachments = uploads::give_to(tx, &id, files)?;
            post(tx, &id, &origin.name, &message, attachments).map(|_| id)
        })?;
        self.deliver(&id, Some(message), files);
        Ok(id)
    }

    pub fn send(
        &self,
        actor: &Actor,
        origin: &Origin,
        id: &SessionId,
        message: &str,
        files: &[Upload],
    ) -> Result<()> {
        let message = checked(message, files)?;
        let is_first = self.engine.write(actor, |tx| {
            access::chat_as_person(&tx.index(), actor, id)?;
            let attachments = uploads::give_to(tx, id, files)?;
            post(tx, id, &origin.name, &message, attachments)
        })?;
        self.deliver(id, is_first.then_some(message), files);
        Ok(())
    }

    pub(crate) fn deliver(&self, id: &SessionId, first_message: Option<String>, files: &[Upload]) {
        uploads::discard_all(self.engine, files);
        if let Some(message) = first_message {
            log_failure(self.auto_create(id, message));
        }
        pool::enqueue(self.engine, id);
    }

    fn auto_create(&self, id: &SessionId, text: String) -> Result<()> {
        let (project, title) = {
            let index = self.engine.store.index();
            let session = index.session(id)?;
            let is_loose = !session.is_child() && index.ticket_of(id).is_none();
            let board = index.project_of(session).filter(|(_, project)| is_loose && project.ticket.enabled);
            let Some((project_id, project)) = board else { return Ok(()) };
            let message = FirstMessage {
                origin: session.origin.to_string(),
                channel_kind: session.channel_kind.clone(),
                text,
            };
            (project_id.clone(), auto_create::decide(&project.ticket.auto_create, &message).title)
        };
        if title.is_some() {
            let new = NewTicket {
                values: TicketPatch { title, ..TicketPatch::default() },
                id: None,
                session: Some(id.clone()),
            };
            self.engine.tickets().create(&Actor::System, &project, new)?;
        }
        Ok(())
    }

    /// Queues the unsent messages again. With none, after an error or a stop, sends the last one again.
    pub fn retry(&self, actor: &Actor, id: &SessionId) -> Result<()> {
        self.engine.write(actor, |tx| {
            access::chat_as_person(&tx.index(), actor, id)?;
            let mut session: Session = tx.get(id)?;
            session.attention = None;
            if !session.pending_input.is_empty() {
                mark_waiting(&mut session, tx.now());
                return tx.put(id, &session);
            }
            tx.put(id, &session)?;
            let mut turns = self.engine.store.turns(id)?;
            let went_wrong = turns.last().is_some_and(|turn| turn.is_error || turn.interrupted);
            turns.retain(|turn| turn.role == Role::User);
            match turns.pop().filter(|_| went_wrong && !self.engine.pool.is_under_way(id)) {
                Some(last) if is_unattended_source(&last.source) => {
                    unattended::post(tx, id, &last.source, &last.text, 1)
                }
                Some(last) => post(tx, id, &last.source, &last.text, last.attachments).map(drop),
                None => Err(Error::invalid("text", "There is nothing to try again.")),
            }
        })?;
        pool::enqueue(self.engine, id);
        Ok(())
    }

    /// They stay in the transcript, with a line saying that the agent never got them.
    pub fn discard(&self, actor: &Actor, id: &SessionId) -> Result<()> {
        self.engine.write(actor, |tx| {
            access::chat_as_person(&tx.index(), actor, id)?;
            if self.engine.pool.is_delivering(id) {
                return Err(Error::invalid(
                    "text",
                    "The message is on its way to the agent. Use Stop instead.",
                ));
            }
            let discarded = tx.update(id, |session: &mut Session| {
                session.pending_files.clear();
                session.pending_sources.clear();
                session.unattended.take_if(|_| !session.pending_input.is_empty());
                session.attention = None;
                Ok(std::mem::take(&mut session.pending_input).len())
            })?;
            if discarded > 0 {
                let notice =
                    format!("Discarded {} that the agent never got.", text::counted(discarded, "message"));
                tx.append_turn(id, Turn { discarded, ..Turn::notice(None, notice, tx.now()) })?;
            }
            self.engine.pool.dequeue(id);
            Ok(())
        })?;
        pool::settle(self.engine, id);
        Ok(())
    }
}
