//! The reply that is streaming now.

use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::ids::SessionId;
use sconce_model::reply::Reply;
use sconce_model::session::{MAIN_AGENT, Session};
use sconce_model::time::Time;
use sconce_model::transcript::{Role, TraceEvent, Turn};

use crate::views::{StreamUpdate, count};
use crate::{Engine, transcripts};

#[derive(Clone)]
pub(crate) struct LiveReply {
    /// All but the text and the trace.
    pub turn: Turn,
    pub reply: Reply,
    pub revision: u32,
    /// The first part that changed since the last update.
    changed_from: Option<usize>,
}

impl LiveReply {
    pub fn new(provider: &str, began_at: Time) -> Self {
        let turn = Turn {
            turn_id: Some(began_at.timestamp_nanos_opt().unwrap_or_default().to_string()),
            ts: began_at,
            role: Role::Assistant,
            agent: MAIN_AGENT.to_owned(),
            provider: provider.to_owned(),
            ..Turn::default()
        };
        Self { turn, reply: Reply::default(), revision: 0, changed_from: None }
    }

    /// A reply that never reached the transcript, because of a crash or a disk that refused it.
    pub fn unfinished(engine: &Engine, session: &SessionId) -> Result<Option<Self>> {
        let Some(logged) = engine.store.unfinished_reply(session)? else { return Ok(None) };
        let provider = engine.store.index().agent(session).map(|agent| agent.provider.clone());
        let first_event = logged.events.first().map(|event| event.at).filter(|at| at.timestamp() > 0);
        let mut live = Self::new(
            &provider.unwrap_or_default(),
            first_event.unwrap_or_else(|| engine.config.clock.now()),
        );
        (live.turn.turn_id, live.turn.interrupted) = (logged.turn_id.or(live.turn.turn_id), true);
        live.reply = Reply::from_events(logged.events);
        Ok(Some(live))
    }

    pub fn store_unfinished(engine: &Engine, session: &SessionId) -> Result<()> {
        let Some(live) = Self::unfinished(engine, session)? else { return Ok(()) };
        if !engine.store.turns(session)?.iter().any(|turn| turn.turn_id == live.turn.turn_id) {
            live.store(engine, session, true)?;
        }
        engine.store.end_inflight(session)
    }

    pub fn id(&self) -> &str {
        self.turn.turn_id.as_deref().unwrap_or_default()
    }

    pub fn push(&mut self, event: TraceEvent) {
        self.changed_from = self.changed_from.into_iter().chain(self.reply.push(event)).min();
    }

    pub fn take_update(&mut self, session: &SessionId) -> Option<StreamUpdate> {
        let (from, silent) = (self.changed_from.take()?, transcripts::is_silent(&self.reply));
        self.revision += 1;
        Some(StreamUpdate {
            session: session.clone(),
            turn: self.id().to_owned(),
            revision: self.revision,
            from: count(from),
            blocks: transcripts::blocks(&self.reply, from, silent),
            silent,
        })
    }

    pub fn store(self, engine: &Engine, session: &SessionId, interrupted: bool) -> Result<()> {
        if self.reply.parts.is_empty() && !interrupted {
            return Ok(());
        }
        let id = self.id().to_owned();
        let (text, trace) = self.reply.into_stored();
        let has_trace = !trace.is_empty();
        if has_trace {
            engine.store.write_trace(session, &id, trace)?;
        }
        engine.write(&Actor::System, |tx| {
            let now = tx.now();
            tx.append_turn(session, Turn { ts: now, text, has_trace, interrupted, ..self.turn })?;
            // A chat that waits keeps its place in the queue, and a damaged record must not cost the reply.
            match tx.find::<Session>(session) {
                Ok(Some(chat)) if chat.pending_input.is_empty() => {
                    tx.put(session, &Session { last_active: now, ..chat })
                }
                _ => Ok(()),
            }
        })
    }
}
