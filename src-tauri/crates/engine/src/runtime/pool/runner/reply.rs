//! One turn's reply, from its start to the transcript, and the notices that may go with it.

use std::time::Duration;

use sconce_model::actor::Actor;
use sconce_model::reply::Part;
use sconce_model::rewind::Bookmark;
use sconce_model::time::Time;
use sconce_model::transcript::{NoticeKind, TraceEvent, TraceKind, Turn};
use tokio::time::Instant;

use super::Runner;
use crate::core::events::{EngineEvent, Topic};
use crate::core::log_failure;
use crate::guards::outcomes::TurnFacts;
use crate::runtime::checkpoints::Recorder;
use crate::runtime::following::TurnEvent;
use crate::runtime::pool::delivery::Opening;
use crate::runtime::pool::live::LiveReply;
use crate::runtime::pool::{Phase, delivery};
use crate::sessions::types::TurnEnd;

/// Deltas reach the window in batches, about 30 times a second. The first after a pause goes at once.
const BATCH: Duration = Duration::from_millis(33);

impl Runner {
    pub(super) fn begin_reply(&mut self, conversation: String, prompted: bool, now: Time) {
        let offer = self.offer.take_if(|_| prompted);
        let mut live = LiveReply::new(&self.profile.key, offer.as_ref().map_or(now, |offer| offer.at));
        self.begin_recording();
        live.turn.checkpoint = self.recorder.as_ref().and_then(Recorder::open_checkpoint);
        self.conversation.clone_from(&conversation);
        let (id, turn) = (live.id().to_owned(), live.turn.clone());
        self.latest_turn.clone_from(&id);
        *self.live.lock() = Some(live);
        let inflight = LiveReply::store_unfinished(&self.runtime, &self.chat, |_| {})
            .and_then(|()| self.runtime.store.begin_inflight(&self.chat, &turn));
        self.inflight = inflight.inspect_err(|error| tracing::warn!("{error}")).ok();
        let earlier = std::mem::take(&mut self.facts);
        self.facts = match &offer {
            Some(offer) => offer.facts_on(&self.profile.login_key()),
            // A turn of the CLI's own goes on with what the work was asked for.
            None => TurnFacts { provider: self.profile.login_key(), provider_failure: None, ..earlier },
        };
        self.end = TurnEnd { began: true, ..TurnEnd::default() };
        self.resendable.clear();
        if let Some(offer) = &offer {
            self.under_way.clone_from(&offer.messages);
        }
        // A slash command takes no digest along, so the next message still needs one.
        if let Some(offer) = offer.as_ref().filter(|offer| !offer.is_command)
            && std::mem::replace(&mut self.opening, Opening::Resumed) != Opening::AfterOverflow
        {
            self.resendable.clone_from(&offer.messages);
        }
        delivery::begin_turn(&self.runtime, &self.chat, id, offer.unwrap_or_default());
        log_failure(delivery::remember(
            &self.runtime,
            &self.chat,
            &self.profile.key,
            conversation,
            &self.site.conversation_folder(),
        ));
        self.change(|process| {
            process.phase = if process.phase == Phase::Stopping { Phase::Stopping } else { Phase::Turn };
            process.is_delivering &= !prompted;
        });
        self.runtime.announce([Topic::Transcript { id: self.chat.clone() }]);
    }

    pub(super) fn record(&mut self, event: TraceEvent) {
        let mut live = self.live.lock();
        let Some(live) = live.as_mut() else { return };
        self.inflight.iter_mut().for_each(|inflight| log_failure(inflight.append(&event)));
        if event.r#type == TraceKind::TextDelta && !event.text.is_empty() {
            let goes_on = self.end.text.is_empty() || matches!(live.reply.parts.last(), Some(Part::Text(_)));
            let text = if goes_on { event.text.clone() } else { format!("\n\n{}", event.text) };
            self.end.text.push_str(&text);
            self.runtime.followers.tell(&self.chat, TurnEvent::Text(text));
        }
        live.push(event);
        self.flush_at.get_or_insert_with(|| self.flushed_at.map_or_else(Instant::now, |last| last + BATCH));
    }

    pub(super) fn note_bookmark(&self, at: String) {
        if let Some(live) = self.live.lock().as_mut() {
            live.turn.bookmark = Some(Bookmark {
                provider: self.profile.key.clone(),
                conversation: self.conversation.clone(),
                at: Some(at),
                folder: Some(self.site.conversation_folder().display().to_string()),
            });
        }
    }

    pub(super) fn flush(&mut self) {
        (self.flush_at, self.flushed_at) = (None, Some(Instant::now()));
        if let Some(update) = self.live.lock().as_mut().and_then(|live| live.take_update(&self.chat)) {
            self.runtime.publish(EngineEvent::Streamed(update));
        }
    }

    pub(super) fn end_reply(&mut self, interrupted: bool) {
        self.flush();
        let was_logged = self.inflight.take().is_some();
        // It stays in view until it is in the transcript.
        let Some(mut live) = self.live.lock().clone() else { return };
        live.turn.checkpoint = self.take_checkpoint().or(live.turn.checkpoint);
        match live.store(&self.runtime, &self.chat, interrupted, |_| {}) {
            Ok(()) if was_logged => log_failure(self.runtime.store.end_inflight(&self.chat)),
            Ok(()) => {}
            Err(error) => self.report_failure(None, format!("The reply could not be stored yet. {error}")),
        }
        self.has_replied = true;
        self.end.interrupted = interrupted;
        *self.live.lock() = None;
        self.runtime.announce([Topic::Transcript { id: self.chat.clone() }]);
    }

    pub(super) fn warn_of_tools(&mut self) {
        if !std::mem::replace(&mut self.has_warned_of_tools, true) {
            let notice = "The agent could not connect to Sconce’s ticket and note tools, so it goes on without \
                          them. A proxy, a firewall or a policy of the CLI may be in the way.";
            self.add_error_notice(None, notice.to_owned());
        }
    }

    pub(super) fn warn_that_allowing_lasts(&self) {
        let notice = "This agent has no way to be allowed only once. If you allow its request, it may not ask \
                      about the like again.";
        log_failure(
            self.runtime
                .write(&Actor::System, |tx| tx.append_turn(&self.chat, Turn::notice(None, notice, tx.now()))),
        );
    }

    pub(super) fn report_failure(&mut self, kind: Option<NoticeKind>, cause: String) {
        self.end.failure = Some(cause.clone());
        self.add_error_notice(kind, cause);
    }

    fn add_error_notice(&self, kind: Option<NoticeKind>, cause: String) {
        log_failure(
            self.runtime
                .write(&Actor::System, |tx| tx.append_turn(&self.chat, Turn::failure(kind, cause, tx.now()))),
        );
    }
}
