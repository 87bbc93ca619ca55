//! Which chats wait for a turn, and the status that is stored for each.

use sconce_model::actor::Actor;
use sconce_model::ids::SessionId;
use sconce_model::session::{Session, SessionStatus};
use sconce_store::{Key, RecordChange, Versions};

use super::{Phase, dispatch};
use crate::core::change_set::{Cause, ChangeSet};
use crate::core::events::Topic;
use crate::core::log_failure;
use crate::runtime::Runtime;
use crate::runtime::following::TurnEvent;

/// Resumes this machine's queue as it stood when the app last ended.
pub(crate) fn resume_queue(runtime: &Runtime) {
    let (mut state, index) = (runtime.pool.state.lock(), runtime.store.index());
    let is_owed = |id: &SessionId| !state.processes.get(id).is_some_and(|process| process.is_delivering);
    let waiting = index
        .active_sessions()
        .filter(|(id, chat)| chat.is_waiting() && index.other_machine_with(chat).is_none() && is_owed(id));
    state.queue = waiting.map(|(id, _)| id.clone()).collect();
    state.queue.reverse();
}

pub(crate) fn enqueue(runtime: &Runtime, chat: &SessionId) {
    {
        let mut state = runtime.pool.state.lock();
        if !state.queue.contains(chat) {
            state.queue.push(chat.clone());
        }
    }
    persist_status(runtime, chat);
}

/// A later change may have taken the message back, and been heard first.
fn enqueue_if_still_wanted(runtime: &Runtime, chat: &SessionId) {
    {
        let (mut state, index) = (runtime.pool.state.lock(), runtime.store.index());
        let is_wanted = index.find_session(chat).is_some_and(|session| !session.pending_input.is_empty());
        if is_wanted && !state.queue.contains(chat) {
            state.queue.push(chat.clone());
        }
    }
    persist_status(runtime, chat);
}

/// After a chat's place in the pool has changed: lets others move up, and stores the chat's status.
pub(crate) fn persist_status(runtime: &Runtime, chat: &SessionId) {
    dispatch(runtime);
    runtime.announce([Topic::Chat(chat.clone())]);
    // What the stored status says when the app ends is what the next start resumes.
    if runtime.pool.state.lock().tool_url.is_none() {
        return;
    }
    log_failure(runtime.write_for(&Actor::System, Cause::Bookkeeping, |tx| {
        let status = {
            let state = runtime.pool.state.lock();
            match state.processes.get(chat).map(|process| process.phase) {
                _ if state.tool_url.is_none() => return Ok(()),
                Some(Phase::Turn | Phase::BetweenTurns) => SessionStatus::Running,
                Some(Phase::Starting) => SessionStatus::Queued,
                _ if state.queue.contains(chat) => SessionStatus::Queued,
                _ => SessionStatus::Idle,
            }
        };
        let Some(mut session) = tx.find::<Session>(chat)? else { return Ok(()) };
        if tx.index().other_machine_with(&session).is_some() {
            return Ok(());
        }
        session.set_status(status, tx.index().guest());
        tx.put(chat, &session)
    }));
    if !runtime.pool.is_under_way(chat) {
        runtime.followers.tell(chat, TurnEvent::Rested);
    }
}

/// Queues the chats whose turn a change asks for, withdraws those whose messages it took back, and looks
/// again at what waits.
pub(crate) fn follow_change(runtime: &Runtime, change: &ChangeSet) {
    if change.cause == Cause::Bookkeeping {
        return;
    }
    let mut may_free_a_chat = false;
    for record in &change.records {
        match record {
            RecordChange::Session(chat, Versions { before, after: Some(after) }) => {
                // A record that arrives in a file asks for nothing: it may have been queued on another machine.
                if change.cause == Cause::Request && after.asks_for_a_turn_since(before.as_deref()) {
                    enqueue_if_still_wanted(runtime, chat);
                } else if after.pending_input.is_empty()
                    && before.as_ref().is_some_and(|before| !before.pending_input.is_empty())
                {
                    withdraw(runtime, chat);
                } else {
                    may_free_a_chat = true;
                }
            }
            RecordChange::Note(..)
            | RecordChange::Other(Key::Tokens | Key::Delivery(_) | Key::Channel(_) | Key::Github(_)) => {}
            _ => may_free_a_chat = true,
        }
    }
    if may_free_a_chat {
        dispatch(runtime);
    }
}

fn withdraw(runtime: &Runtime, chat: &SessionId) {
    {
        let mut state = runtime.pool.state.lock();
        // Another message may have come since.
        if runtime.store.index().find_session(chat).is_some_and(|session| !session.pending_input.is_empty()) {
            return;
        }
        state.queue.retain(|queued| queued != chat);
        if let Some(process) =
            state.processes.get_mut(chat).filter(|process| process.is_delivering && process.is_working())
        {
            process.end();
        }
    }
    persist_status(runtime, chat);
}
