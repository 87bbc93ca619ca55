//! Sending messages again, taking them back, and following their answers.

use sconce_model::actor::Actor;
use sconce_model::ids::{MessageId, SessionId};
use sconce_model::message::without_undelivered;
use sconce_model::session::Session;
use sconce_model::transcript::{Role, Turn};
use sconce_model::unattended::is_unattended_source;
use sconce_model::{Error, Result, text};

use super::following::Answering;
use super::pool::{self, Agents};
use crate::core::access;
use crate::guards::counts;
use crate::sessions::history;
use crate::sessions::messages::{self, Messages};
use crate::sessions::types::{NewChat, Origin};

/// What Retry sends again when no message is pending.
fn to_send_again(turns: Vec<Turn>, unanswered: &[MessageId]) -> Vec<Turn> {
    let went_wrong = turns.last().is_some_and(|turn| turn.is_error || turn.interrupted);
    let mut delivered = without_undelivered(turns, &[]);
    delivered.retain(|turn| turn.role == Role::User);
    let is_unanswered = |turn: &Turn| turn.message_id.as_ref().is_some_and(|id| unanswered.contains(id));
    if delivered.iter().any(is_unanswered) {
        return delivered.into_iter().filter(is_unanswered).collect();
    }
    // The CLI began the turn that went wrong, or its message was logged without an id.
    delivered.pop().filter(|_| went_wrong || !unanswered.is_empty()).into_iter().collect()
}

impl Agents<'_> {
    pub fn start_and_follow(&self, actor: &Actor, origin: &Origin, new: NewChat) -> Result<Answering> {
        Answering::after(self.runtime, || {
            Messages::new(self.runtime).post_to_new_chat(actor, origin, new, None)
        })
    }

    pub fn send_and_follow(
        &self,
        actor: &Actor,
        origin: &Origin,
        id: &SessionId,
        message: &str,
    ) -> Result<Answering> {
        Answering::after(self.runtime, || {
            Messages::new(self.runtime).post_to_chat(actor, origin, id, message, &[])
        })
    }

    /// Queues the unsent messages again. With none, sends those of a failed or stopped turn again.
    pub fn retry(&self, actor: &Actor, id: &SessionId) -> Result<()> {
        self.runtime.write(actor, |tx| {
            access::chat_as_person(&tx.index(), actor, id)?;
            let mut session: Session = tx.get(id)?;
            session.attention = None;
            tx.put(id, &session)?;
            if !session.pending_input.is_empty() {
                return messages::mark_waiting(tx, id);
            }
            let again = to_send_again(
                history::without_rewound(self.runtime, id, &session.rewinds)?,
                &session.unanswered,
            );
            if again.is_empty() || self.runtime.pool.is_under_way(id) {
                return Err(Error::invalid("text", "There is nothing to try again."));
            }
            for turn in again {
                if is_unattended_source(&turn.source) {
                    counts::post(tx, id, &turn.source, &turn.text, 1)?;
                } else {
                    messages::post(tx, id, &turn.source, &turn.text, turn.attachments)?;
                }
            }
            Ok(())
        })?;
        // The chat’s record may say already that it waits, and then the change has queued nothing.
        pool::enqueue(self.runtime, id);
        Ok(())
    }

    /// Discards every pending message.
    pub fn discard(&self, actor: &Actor, id: &SessionId) -> Result<()> {
        let pending = self.runtime.store.index().session(id)?.pending_ids();
        self.discard_only(actor, id, &pending)
    }

    /// They stay in the transcript, with a line saying that the agent never got them.
    pub fn discard_only(&self, actor: &Actor, id: &SessionId, messages: &[MessageId]) -> Result<()> {
        self.runtime.write(actor, |tx| {
            access::chat_as_person(&tx.index(), actor, id)?;
            let mut session: Session = tx.get(id)?;
            let discarded_ids = session.remove_pending(messages);
            let is_too_late =
                discarded_ids.is_empty() && messages.iter().any(|one| session.unanswered.contains(one));
            if is_too_late || self.runtime.pool.is_delivering(id) {
                return Err(Error::invalid(
                    "text",
                    "The message is on its way to the agent. Use Stop instead.",
                ));
            }
            session.attention = None;
            if session.pending_input.is_empty() {
                session.unattended.take_if(|_| !discarded_ids.is_empty());
            }
            if !discarded_ids.is_empty() {
                let counted = text::counted(discarded_ids.len(), "message");
                let notice = format!("Discarded {counted} that the agent never got.");
                tx.append_turn(id, Turn { discarded_ids, ..Turn::notice(None, notice, tx.now()) })?;
            }
            tx.put(id, &session)
        })
    }
}
