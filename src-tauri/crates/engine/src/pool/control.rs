//! What people can do to running agents.

use sconce_agents::Command;
use sconce_model::actor::Actor;
use sconce_model::agent::Decision;
use sconce_model::ids::SessionId;
use sconce_model::pool::Occupancy;
use sconce_model::{Error, Result};

use super::{Order, Phase, Process};
use crate::access;
use crate::views::{PoolStatus, count};

subject!(agents, Agents);

impl Agents<'_> {
    pub fn status(&self, actor: &Actor) -> PoolStatus {
        let viewer = self.engine.viewer(actor);
        let state = self.engine.pool.state.lock();
        let processes = || state.processes.values();
        let mut running = viewer.chat_rows(state.processes.keys());
        running.sort_by_key(|chat| (!chat.activity.is_under_way(), chat.id.clone()));
        PoolStatus {
            slots_used: count(
                processes().filter(|process| process.occupancy() != Occupancy::WaitingForPerson).count(),
            ),
            cap: viewer.index.settings.pool.max_concurrent,
            running,
            queued: viewer
                .chat_rows(state.waiting_for_slots().filter(|chat| !state.processes.contains_key(chat))),
            busy: count(
                processes()
                    .filter(|process| process.is_mid_turn() || !process.seen.background.is_empty())
                    .count(),
            ),
        }
    }

    /// Who is behind an MCP token. A token dies with its process.
    pub fn actor_for(&self, token: &str) -> Option<Actor> {
        let mut state = self.engine.pool.state.lock();
        let (session, process) =
            state.processes.iter_mut().find(|(_, process)| is_same_secret(&process.token, token))?;
        process.is_token_used = true;
        let person = self.engine.store.index().find_session(session)?.user_id.clone();
        Some(Actor::Agent { person, session: session.clone() })
    }

    /// Messages that were waiting become unsent. A second Stop ends a process that ignored the first.
    pub fn stop(&self, actor: &Actor, chat: &SessionId) -> Result<()> {
        self.control(actor, chat, true, |process| match process.phase {
            Phase::Turn if !process.is_interrupted => {
                process.is_interrupted = true;
                process.order(Order::Pass(Command::Interrupt));
            }
            Phase::Starting | Phase::Turn => process.end(),
            Phase::IdleSince(_) | Phase::Stopping => {}
        })?;
        Ok(())
    }

    pub fn end(&self, actor: &Actor, chat: &SessionId) -> Result<()> {
        self.control(actor, chat, false, Process::end).map(drop)
    }

    pub fn answer(&self, actor: &Actor, chat: &SessionId, request: &str, decision: Decision) -> Result<()> {
        let answered = self.control(actor, chat, false, |process| {
            let place = process.seen.requests.iter().position(|waiting| waiting.id == request)?;
            process.order(Order::Pass(Command::Answer {
                request: process.seen.requests[place].id.clone(),
                decision,
            }));
            Some(process.seen.requests.remove(place))
        })?;
        answered
            .flatten()
            .map(drop)
            .ok_or_else(|| Error::not_found("The agent no longer waits for this answer."))
    }

    pub fn stop_background(&self, actor: &Actor, chat: &SessionId, command: &str) -> Result<()> {
        let order = Order::Pass(Command::StopBackground(command.to_owned()));
        self.control(actor, chat, false, |process| process.order(order)).map(drop)
    }

    /// Gives `None` where the chat has no process.
    fn control<T>(
        &self,
        actor: &Actor,
        chat: &SessionId,
        leaves_queue: bool,
        work: impl FnOnce(&mut Process) -> T,
    ) -> Result<Option<T>> {
        access::chat_as_person(&self.engine.store.index(), actor, chat)?;
        if leaves_queue {
            self.engine.pool.dequeue(chat);
        }
        let outcome = self.engine.pool.with_process(chat, work);
        super::settle(self.engine, chat);
        Ok(outcome)
    }
}

/// Takes the same time wherever the two differ.
fn is_same_secret(one: &str, other: &str) -> bool {
    one.len() == other.len()
        && one.bytes().zip(other.bytes()).fold(0, |differs, (a, b)| differs | (a ^ b)) == 0
}
