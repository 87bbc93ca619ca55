//! Agent processes and the queue for them. Every turn starts from the queue, in [`dispatch`].
//!
//! The pool's lock may be taken during a write, but no write may be made while it is held.

mod control;
mod delivery;
mod dispatching;
mod early;
mod grants;
mod launch;
mod live;
mod process;
mod queue;
mod runner;
mod slots;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::Ordering;

use parking_lot::{Condvar, Mutex};
use sconce_model::agent::Ask;
use sconce_model::ids::{RunnerName, SessionId};
use sconce_model::time::Time;
use tokio::sync::{Notify, watch};

use self::early::EarlyProcess;
use self::process::{Order, Phase, Process, ProcessView};
use super::Runtime;
use super::types::Activity;

pub(crate) use self::control::Agents;
pub(crate) use self::dispatching::{dispatch, stop_idle_processes};
pub(crate) use self::early::EarlyStarts;
pub(super) use self::launch::ON_RUNNER;
pub(crate) use self::live::LiveReply;
pub(crate) use self::queue::{enqueue, follow_change, persist_status, resume_queue};

#[derive(Default)]
pub(crate) struct Pool {
    state: Mutex<State>,
    process_ended: Condvar,
    /// Taken before any other lock.
    starting_early: Mutex<()>,
    /// When the next idle process times out, or a held chat may be let go.
    wake_at: watch::Sender<Option<Time>>,
    /// Told whenever a chat may have come to rest or a slot may have come free.
    pub changed: Notify,
}

#[derive(Default)]
struct State {
    /// `None` before the engine starts and after it closes: then nothing is dispatched.
    tool_url: Option<String>,
    /// Chats with messages that want a turn, oldest first.
    queue: Vec<SessionId>,
    processes: HashMap<SessionId, Process>,
    /// Oldest first.
    early: Vec<EarlyProcess>,
    /// How often in a row a chat's turn was lost with its runner.
    cuts: HashMap<SessionId, u32>,
    /// The runner that each queued chat was last known to wait for.
    awaited: HashMap<SessionId, RunnerName>,
}

impl State {
    fn has(&self, chat: &SessionId) -> bool {
        self.processes.contains_key(chat) || self.queue.contains(chat)
    }

    fn is_working(&self, chat: &SessionId) -> bool {
        self.processes.get(chat).is_some_and(Process::is_working)
    }

    /// A chat whose message waits behind its own turn is not waiting for a slot.
    fn waiting_for_slots(&self) -> impl Iterator<Item = &SessionId> {
        self.queue.iter().filter(|chat| !self.is_working(chat))
    }
}

impl Pool {
    pub fn activities(&self) -> HashMap<SessionId, Activity> {
        let state = self.state.lock();
        let queued =
            state.waiting_for_slots().zip(1..).map(|(chat, position)| (chat, Activity::Queued { position }));
        let running = state.processes.iter().filter_map(|(chat, process)| match process.phase {
            _ if !process.view.requests.is_empty() => {
                let question = matches!(process.view.requests[0].ask, Ask::Questions { .. });
                Some((chat, Activity::Waiting { question }))
            }
            Phase::Starting => Some((chat, Activity::Starting)),
            Phase::Turn | Phase::BetweenTurns => {
                Some((chat, Activity::Working { tool: process.tool.clone() }))
            }
            Phase::IdleSince(_) | Phase::Stopping => None,
        });
        queued.chain(running).map(|(chat, activity)| (chat.clone(), activity)).collect()
    }

    /// The chats that have a process.
    pub fn running(&self) -> Vec<SessionId> {
        self.state.lock().processes.keys().cloned().collect()
    }

    pub fn has(&self, chat: &SessionId) -> bool {
        self.state.lock().has(chat)
    }

    pub fn is_under_way(&self, chat: &SessionId) -> bool {
        let state = self.state.lock();
        state.is_working(chat) || state.queue.contains(chat)
    }

    pub fn is_started(&self) -> bool {
        self.state.lock().tool_url.is_some()
    }

    pub fn has_work(&self) -> bool {
        let state = self.state.lock();
        !state.queue.is_empty() || state.processes.values().any(Process::is_working)
    }

    pub fn is_delivering(&self, chat: &SessionId) -> bool {
        self.with_process(chat, |process| process.is_delivering && process.is_working()).unwrap_or(false)
    }

    pub fn process(&self, chat: &SessionId) -> Option<ProcessView> {
        self.with_process(chat, |process| process.view.clone())
    }

    pub fn live_reply(&self, chat: &SessionId) -> Option<LiveReply> {
        self.with_process(chat, |process| process.live.clone())?.lock().clone()
    }

    fn with_process<T>(&self, chat: &SessionId, work: impl FnOnce(&mut Process) -> T) -> Option<T> {
        self.state.lock().processes.get_mut(chat).map(work)
    }

    pub fn dequeue(&self, chat: &SessionId) {
        self.state.lock().queue.retain(|queued| queued != chat);
    }

    /// Ends the processes that match by chat and folder, and waits until they are gone.
    pub fn end_where(&self, matches: impl Fn(&SessionId, Option<&Path>) -> bool) {
        self.end_processes(matches, |_| true);
    }

    /// The same for a chat's process, unless that is at work.
    pub fn end_idle(&self, chat: &SessionId) {
        self.end_processes(|other, _| other == chat, |process| !process.is_working());
    }

    fn end_processes(
        &self,
        matches: impl Fn(&SessionId, Option<&Path>) -> bool,
        may_end: impl Fn(&Process) -> bool,
    ) {
        let mut state = self.state.lock();
        let mut doomed = state.end_early(|chat, folder| matches(chat, Some(folder)));
        for (chat, process) in &mut state.processes {
            if matches(chat, process.view.cwd.as_deref()) && may_end(process) {
                process.end();
                doomed.push(process.token.clone());
            }
        }
        let any_left = |state: &mut State| {
            state.has_early_among(&doomed)
                || state.processes.values().any(|process| doomed.contains(&process.token))
        };
        self.process_ended.wait_while(&mut state, any_left);
    }

    pub fn close(&self) {
        self.state.lock().tool_url = None;
        self.end_where(|_, _| true);
    }
}

/// Leaves every turn as a quit would, for another machine to take up. New messages are still answered.
pub(crate) fn stand_down(runtime: &Runtime) {
    let tool_url = {
        let mut state = runtime.pool.state.lock();
        state.queue.clear();
        state.tool_url.take()
    };
    runtime.pool.end_where(|_, _| true);
    tool_url.into_iter().for_each(|tool_url| start(runtime, tool_url));
}

pub(crate) fn start(runtime: &Runtime, tool_url: String) {
    runtime.health.is_in_use.store(true, Ordering::Relaxed);
    runtime.pool.state.lock().tool_url = Some(tool_url);
    dispatch(runtime);
}
