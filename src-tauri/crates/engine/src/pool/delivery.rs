//! Handing pending messages to a CLI, and keeping track of the conversation that they went into.

use std::collections::BTreeSet;
use std::path::Path;

use sconce_agents::Prompt;
use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::agent::is_slash_command;
use sconce_model::ids::SessionId;
use sconce_model::provider::share_conversations;
use sconce_model::session::{Session, SessionAgents, SessionStatus};
use sconce_model::time::Time;
use sconce_model::transcript::{Attachment, NoticeKind, Turn};

use super::Profile;
use crate::{Engine, prompts, uploads};

/// Messages that were sent, and stay pending until the CLI says that it has them.
#[derive(Default)]
pub(super) struct Offer {
    pub messages: Vec<String>,
    pub sources: BTreeSet<String>,
    files: Vec<Attachment>,
    /// Other messages were pending too, and need a turn of their own.
    leaves_some: bool,
    pub is_command: bool,
    pub at: Time,
}

impl Offer {
    /// Pending messages go as one, except that a slash command goes alone.
    pub fn of_pending(
        engine: &Engine,
        chat: &SessionId,
        with_digest: bool,
    ) -> Result<Option<(Self, Prompt)>> {
        // Under the write lock, so that the transcript and the pending messages agree.
        engine.write(&Actor::System, |tx| {
            let Session {
                pending_input: mut messages,
                pending_files: mut files,
                pending_sources: sources,
                ..
            } = tx.get(chat)?;
            let Some(is_command) = messages.first().map(|first| is_slash_command(first)) else {
                return Ok(None);
            };
            let pending = messages.len();
            messages.truncate(
                messages.iter().position(|message| is_slash_command(message)).unwrap_or(pending).max(1),
            );
            let leaves_some = messages.len() < pending;
            files.retain(|_| !(is_command && leaves_some));

            let turns = if with_digest && !is_command { engine.store.turns(chat)? } else { Vec::new() };
            let digest = prompts::digest(&turns, pending);
            let prompt = Prompt {
                text: digest.iter().chain(&messages).map(String::as_str).collect::<Vec<_>>().join("\n\n"),
                files: files.iter().filter_map(|file| uploads::for_agent(engine, chat, file)).collect(),
            };
            Ok(Some((Self { messages, sources, files, leaves_some, is_command, at: tx.now() }, prompt)))
        })
    }
}

pub(super) fn acknowledge(engine: &Engine, chat: &SessionId, offer: Offer) -> Result<()> {
    engine.write(&Actor::System, |tx| {
        tx.update(chat, |session: &mut Session| {
            if session.pending_input.starts_with(&offer.messages) {
                session.pending_input.drain(..offer.messages.len());
            }
            session.pending_files.retain(|file| !offer.files.contains(file));
            if session.pending_input.is_empty() {
                session.pending_sources.clear();
            }
            session.status = SessionStatus::Running;
            Ok(())
        })
    })?;
    let is_going_on =
        engine.pool.with_process(chat, |process| process.is_mid_turn() && !process.is_interrupted);
    if offer.leaves_some && is_going_on == Some(true) {
        super::enqueue(engine, chat);
    }
    Ok(())
}

/// A write of its own, so that a damaged `agents.json` cannot make messages go out again.
pub(super) fn remember(
    engine: &Engine,
    chat: &SessionId,
    ran_on: &str,
    conversation: String,
    cwd: &Path,
) -> Result<()> {
    engine.write(&Actor::System, |tx| {
        let (now, session) = (tx.now(), tx.get::<Session>(chat)?);
        let provider = Profile::provider_key(&tx.index(), chat, &session);
        if !share_conversations(&provider, ran_on) {
            return Ok(());
        }
        tx.upsert(chat, |agents: &mut SessionAgents| {
            agents.active_mut(&session, now).remember(provider, conversation, cwd);
            Ok(())
        })
    })
}

pub(super) fn forget_conversation(engine: &Engine, chat: &SessionId) -> Result<()> {
    engine.write(&Actor::System, |tx| {
        let (now, session) = (tx.now(), tx.get::<Session>(chat)?);
        tx.update(chat, |agents: &mut SessionAgents| {
            agents.active_mut(&session, now).cli_session_id = None;
            Ok(())
        })?;
        let notice =
            "The agent could not resume this conversation here, so it starts fresh with a digest of it.";
        tx.append_turn(chat, Turn::notice(Some(NoticeKind::FreshStart), notice, now))
    })
}
