//! Which waiting chats get a process, and which idle processes make room.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ids::SessionId;
use crate::time::{Time, after};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(default)]
#[specta(skip_attr = "serde")]
pub struct PoolLimits {
    /// 0 means no cap.
    pub max_concurrent: u32,
    /// How long a process is kept between turns. 0 means for ever.
    pub idle_timeout_sec: u32,
    /// Stop the process that has been idle longest when a chat needs its slot.
    pub preempt_idle: bool,
}

impl Default for PoolLimits {
    fn default() -> Self {
        Self { max_concurrent: 4, idle_timeout_sec: 120, preempt_idle: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupancy {
    /// Starting, mid-turn however silent, or running a background command. Never stopped.
    Busy,
    /// Holds no slot, and is never stopped.
    WaitingForPerson,
    IdleSince(Time),
    Stopping,
}

#[derive(Clone, Debug)]
pub struct Process<'a> {
    pub chat: &'a SessionId,
    pub provider: &'a str,
    pub occupancy: Occupancy,
}

/// A queued chat that has no process.
#[derive(Clone, Debug)]
pub struct Waiter {
    pub chat: SessionId,
    pub provider: String,
    /// The instance's own cap, or 0.
    pub provider_cap: u32,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub start: Vec<SessionId>,
    pub stop: Vec<SessionId>,
    /// When the next idle process times out.
    pub wake_at: Option<Time>,
}

/// The providers of the processes that hold slots.
#[derive(Clone)]
struct Slots<'a>(Vec<&'a str>);

impl Slots<'_> {
    fn provider_is_full(&self, waiter: &Waiter) -> bool {
        is_full(self.0.iter().filter(|held| **held == waiter.provider).count(), waiter.provider_cap)
    }

    fn have_room(&self, waiter: &Waiter, limits: &PoolLimits) -> bool {
        !is_full(self.0.len(), limits.max_concurrent) && !self.provider_is_full(waiter)
    }

    fn release(&mut self, provider: &str) {
        if let Some(place) = self.0.iter().position(|held| *held == provider) {
            self.0.swap_remove(place);
        }
    }
}

fn is_full(used: usize, cap: u32) -> bool {
    cap != 0 && used >= cap as usize
}

/// `queue` is oldest first. A slot goes to the oldest waiter whose instance has room.
pub fn plan(processes: &[Process], queue: &[Waiter], limits: &PoolLimits, now: Time) -> Plan {
    let mut plan = Plan::default();
    let timeout = |since| after(since, limits.idle_timeout_sec.into());
    // `held` is this instant; `settled` is once every stop has finished and every promise is kept.
    let (mut held, mut settled) = (Slots(Vec::new()), Slots(Vec::new()));
    let mut idle = Vec::new();
    for process in processes.iter().filter(|process| process.occupancy != Occupancy::WaitingForPerson) {
        held.0.push(process.provider);
        match process.occupancy {
            Occupancy::IdleSince(since) if timeout(since).is_some_and(|end| now >= end) => {
                plan.stop.push(process.chat.clone());
            }
            Occupancy::IdleSince(since) => {
                idle.push((since, process));
                settled.0.push(process.provider);
            }
            Occupancy::Busy => settled.0.push(process.provider),
            Occupancy::Stopping | Occupancy::WaitingForPerson => {}
        }
    }
    idle.sort_by_key(|(since, process)| (*since, process.chat));

    for waiter in queue {
        let (mut freed, mut spared, mut victims) = (settled.clone(), idle.clone(), Vec::new());
        while limits.preempt_idle && !freed.have_room(waiter, limits) {
            let helps =
                |process: &Process| !freed.provider_is_full(waiter) || process.provider == waiter.provider;
            let Some(place) = spared.iter().position(|(_, process)| helps(process)) else { break };
            let (_, victim) = spared.remove(place);
            freed.release(victim.provider);
            victims.push(victim.chat.clone());
        }
        if !freed.have_room(waiter, limits) {
            continue;
        }
        (settled, idle) = (freed, spared);
        plan.stop.extend(victims);
        settled.0.push(&waiter.provider);
        if held.have_room(waiter, limits) {
            held.0.push(&waiter.provider);
            plan.start.push(waiter.chat.clone());
        }
    }
    plan.wake_at = idle.first().and_then(|(since, _)| timeout(*since));
    plan
}
