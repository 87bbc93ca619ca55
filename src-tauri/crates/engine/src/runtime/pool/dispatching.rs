//! Giving queued chats their turns and their processes.

use std::collections::HashMap;

use super::{Phase, Process, runner, slots};
use crate::core::clock::sleep_until_any;
use crate::core::events::Topic;
use crate::guards::holds;
use crate::runtime::Runtime;
use crate::sessions::profile::Profile;

/// Starts every turn that can start now, and stops the processes that must make room.
pub(crate) fn dispatch(runtime: &Runtime) {
    let mut guard = runtime.pool.state.lock();
    let state = &mut *guard;
    let index = runtime.store.index();
    let (clock, mut profiles) = (runtime.clock(), HashMap::new());
    let mut waiters = Vec::new();
    if let Some(tool_url) = &state.tool_url {
        let release = holds::next_release(&index, clock);
        let orphans = state
            .processes
            .iter_mut()
            .filter(|(chat, process)| process.phase != Phase::Stopping && index.find_session(chat).is_none());
        orphans.for_each(|(_, process)| process.end());
        let mut awaited = std::mem::take(&mut state.awaited);
        state.queue.retain(|chat| {
            let Some(mut profile) = Profile::of(&index, chat) else { return false };
            // One that has lost its ticket keeps its runner, and its process then refuses to start an agent here.
            let left = awaited.remove(chat).filter(|_| Profile::ticket_at_work(&index, chat).is_none());
            let is_held = left.is_none() && holds::is_held(&index, clock, chat);
            profile.runner = profile.runner.or(left);
            let runner = profile.runner.clone();
            match state.processes.get_mut(chat) {
                _ if is_held => {}
                // Other settings need a new process, so such a message waits for the end of the work.
                Some(process)
                    if process.phase == Phase::BetweenTurns
                        && process.profile == profile
                        && !process.is_interrupted =>
                {
                    process.order_turn();
                    return false;
                }
                Some(process) if !matches!(process.phase, Phase::IdleSince(_)) => {}
                Some(process) if process.profile != profile => process.end(),
                Some(process) => {
                    process.order_turn();
                    return false;
                }
                None => {
                    waiters.push(chat.clone());
                    profiles.insert(chat.clone(), profile);
                }
            }
            state.awaited.extend(runner.map(|runner| (chat.clone(), runner)));
            true
        });
        let waiters: Vec<_> = waiters.iter().map(|chat| (chat, &profiles[chat])).collect();
        let plan = slots::plan(&index.settings.pool, clock.now(), &state.processes, &waiters);
        plan.stop.iter().for_each(|chat| state.processes.get_mut(chat).into_iter().for_each(Process::end));
        state.queue.retain(|chat| !plan.start.contains(chat));
        for (chat, profile) in plan.start.iter().filter_map(|chat| profiles.remove_entry(chat)) {
            state.awaited.remove(&chat);
            state.processes.insert(chat.clone(), runner::start(runtime, chat, profile, tool_url));
        }
        let next = plan.wake_at.into_iter().chain(release).min();
        runtime.pool.wake_at.send_if_modified(|wake_at| std::mem::replace(wake_at, next) != next);
        state.end_early_without_room(&index.settings.pool);
    }
    runtime.pool.changed.notify_one();
    runtime.announce([Topic::Chats]);
}

pub(crate) async fn stop_idle_processes(runtime: Runtime) {
    let mut wake_at = runtime.pool.wake_at.subscribe();
    loop {
        let deadline = *wake_at.borrow_and_update();
        tokio::select! {
            _ = wake_at.changed() => {}
            () = sleep_until_any(&*runtime.config.clock, deadline) => dispatch(&runtime),
        }
    }
}
