//! Processes that start while a person types, so that the message finds its agent ready.
//!
//! Such a process belongs to no chat and holds no slot. A chat's runner works out its own launch as ever, and
//! adopts the process only if that is the launch it was given. So a wrong forecast costs only time.

mod conditions;
mod forecast;
mod keeper;

use std::path::Path;
use std::sync::Arc;

use sconce_agents::{Agent, Launch};
use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::ids::SessionId;
use sconce_model::pool::{Occupancy, PoolLimits};
use subtle::ConstantTimeEq;
use tokio::sync::{mpsc, oneshot};

use self::conditions::Conditions;
use self::forecast::Forecast;
use self::keeper::Order;
use super::process::{Phase, new_token};
use super::{Pool, State};
use crate::core::access;
use crate::runtime::Runtime;
use crate::runtime::types::Upcoming;
use crate::sessions::messages::Messages;
use crate::sessions::profile::Profile;
use crate::sessions::types::{NewChat, Origin};

/// In all. Each person has at most one.
const MOST_PROCESSES: usize = 2;

pub(super) struct EarlyProcess {
    /// For a new chat, the id that it will get. The process has that in its environment.
    chat: SessionId,
    starter: Actor,
    choices: Upcoming,
    profile: Profile,
    conditions: Arc<Conditions>,
    /// It lists the tools, and may call none.
    token: String,
    is_token_used: bool,
    orders: mpsc::UnboundedSender<Order>,
    is_ending: bool,
}

impl EarlyProcess {
    fn order(&self, order: Order) {
        // It fails only when the process is ending anyway.
        self.orders.send(order).ok();
    }

    fn end(&mut self) {
        self.is_ending = true;
        self.order(Order::End);
    }
}

impl State {
    /// The one whose message this person has yet to send.
    fn early_process_of(&self, actor: &Actor) -> Option<&EarlyProcess> {
        self.early.iter().find(|early| early.starter == *actor && !early.is_ending && !self.has(&early.chat))
    }

    /// Whether a slot would be free beside the real processes and these early ones.
    fn has_room(&self, limits: &PoolLimits, profile: &Profile, earlier: &[EarlyProcess]) -> bool {
        let real = (self.processes.values())
            .filter(|process| process.occupancy() != Occupancy::WaitingForPerson)
            .map(|process| &process.profile);
        let early = (earlier.iter())
            .filter(|early| !early.is_ending && !self.processes.contains_key(&early.chat))
            .map(|early| &early.profile);
        let here: Vec<_> = real.chain(early).filter(|other| other.runner.is_none()).collect();
        let of_provider = here.iter().filter(|other| other.key == profile.key).count();
        let is_below = |used: usize, cap: u32| cap == 0 || used < cap as usize;
        is_below(here.len(), limits.max_concurrent) && is_below(of_provider, profile.cap())
    }

    /// Ends those whose slot real work has taken. That work has not waited for it.
    pub(super) fn end_early_without_room(&mut self, limits: &PoolLimits) {
        for place in 0..self.early.len() {
            let EarlyProcess { chat, profile, .. } = &self.early[place];
            if !self.processes.contains_key(chat) && !self.has_room(limits, profile, &self.early[..place]) {
                self.early[place].end();
            }
        }
    }

    /// Ends those that match by chat and folder, and gives their tokens.
    pub(super) fn end_early(&mut self, matches: impl Fn(&SessionId, &Path) -> bool) -> Vec<String> {
        let matching = self.early.iter_mut().filter(|early| matches(&early.chat, early.conditions.folder()));
        let end = |early: &mut EarlyProcess| {
            early.end();
            early.token.clone()
        };
        matching.map(end).collect()
    }

    pub(super) fn has_early_among(&self, tokens: &[String]) -> bool {
        self.early.iter().any(|early| tokens.contains(&early.token))
    }
}

impl Pool {
    /// Waits until it is gone, since two processes must not have one conversation.
    fn end_early_for(&self, chat: &SessionId) {
        let mut state = self.state.lock();
        let doomed = state.end_early(|other, _| other == chat);
        self.process_ended.wait_while(&mut state, |state| state.has_early_among(&doomed));
    }
}

subject!(EarlyStarts, runtime: Runtime);

impl EarlyStarts<'_> {
    /// Has a process wait for this message, in place of any that the person had. A repeat keeps it waiting.
    /// False where none can start yet, and the message then starts its own.
    pub fn start(&self, actor: &Actor, upcoming: &Upcoming) -> Result<bool> {
        access::person(actor)?;
        let pool = &self.runtime.pool;
        let _one_at_a_time = pool.starting_early.lock();
        let (choices, token) = (upcoming.choices(), new_token());
        let tool_url = {
            let mut state = pool.state.lock();
            pool.process_ended
                .wait_while(&mut state, |state| state.early.iter().any(|early| early.is_ending));
            state.tool_url.clone().unwrap_or_default()
        };
        let reserved = self.id_kept_for(actor, &choices);
        let Some(forecast) = Forecast::of(self.runtime, actor, upcoming, reserved, (&tool_url, &token))?
        else {
            return self.end(actor).map(|()| false);
        };
        let mut conditions = Conditions::of(self.runtime, &forecast.launch);
        let outdated = match pool.state.lock().early_process_of(actor) {
            Some(own) if own.choices == choices && Some(&*own.conditions) == conditions.as_ref() => {
                own.order(Order::WaitUntil(keeper::deadline(self.runtime)));
                return Ok(true);
            }
            own => own.map(|own| own.chat.clone()),
        };
        if let Some(chat) = outdated {
            pool.end_early_for(&chat);
            // As it ends, it adds to the conversation that it had resumed.
            conditions = Conditions::of(self.runtime, &forecast.launch);
        }
        let Some(conditions) = conditions.map(Arc::new) else { return Ok(false) };

        let mut state = pool.state.lock();
        let Forecast { chat, profile, launch } = forecast;
        let may_start = !tool_url.is_empty()
            && state.tool_url == Some(tool_url)
            && !state.has(&chat)
            && state.early.len() < MOST_PROCESSES
            && state.early.iter().all(|early| early.chat != chat)
            && state.has_room(&self.runtime.store.index().settings.pool, &profile, &state.early);
        if may_start {
            tracing::info!(%chat, provider = profile.key, "starting an agent early");
            state.early.push(EarlyProcess {
                orders: keeper::start(self.runtime, launch, &profile.key, &token),
                starter: actor.clone(),
                is_token_used: false,
                is_ending: false,
                chat,
                choices,
                profile,
                conditions,
                token,
            });
        }
        Ok(may_start)
    }

    /// The person has left the composer. A process whose message was sent stays.
    pub fn end(&self, actor: &Actor) -> Result<()> {
        access::person(actor)?;
        let mut state = self.runtime.pool.state.lock();
        let own = state.early_process_of(actor).map(|own| own.chat.clone());
        state.end_early(|chat, _| Some(chat) == own.as_ref());
        Ok(())
    }

    /// Starts a chat from the window, under the id that its early process knows.
    pub fn start_chat(&self, actor: &Actor, new: NewChat) -> Result<SessionId> {
        let reserved = self.id_kept_for(actor, &Upcoming::NewChat(new.clone()).choices());
        let posted = Messages::new(self.runtime).post_to_new_chat(actor, &Origin::window(), new, reserved)?;
        Ok(posted.chat)
    }

    fn id_kept_for(&self, actor: &Actor, choices: &Upcoming) -> Option<SessionId> {
        let state = self.runtime.pool.state.lock();
        state.early_process_of(actor).filter(|own| own.choices == *choices).map(|own| own.chat.clone())
    }

    /// Whether this is the MCP token of a process that no chat has adopted yet.
    pub fn knows_token(&self, token: &str) -> bool {
        let mut state = self.runtime.pool.state.lock();
        let found =
            state.early.iter_mut().find(|early| early.token.as_bytes().ct_eq(token.as_bytes()).into());
        found.map(|early| early.is_token_used = true).is_some()
    }
}

/// The process that waits for a chat whose message has been sent.
pub(super) struct Offered {
    conditions: Arc<Conditions>,
    orders: mpsc::UnboundedSender<Order>,
}

impl Offered {
    pub fn to(runtime: &Runtime, chat: &SessionId) -> Option<Self> {
        let state = runtime.pool.state.lock();
        let early = state.early.iter().find(|early| early.chat == *chat)?;
        Some(Self { conditions: early.conditions.clone(), orders: early.orders.clone() })
    }

    /// Gives it, with the token that the chat has from now on, if it is what `launch` would start. Otherwise it
    /// is ended.
    pub fn adopt(self, runtime: &Runtime, chat: &SessionId, launch: &Launch) -> Option<(Agent, String)> {
        let (pool, (handing, handed)) = (&runtime.pool, oneshot::channel());
        let is_asked = Conditions::of(runtime, launch).as_ref() == Some(&*self.conditions)
            && self.orders.send(Order::HandOver(handing)).is_ok();
        let Some(agent) = is_asked.then(|| handed.blocking_recv().ok()).flatten() else {
            pool.end_early_for(chat);
            return None;
        };
        // In one step, so that the token is never unknown.
        let mut state = pool.state.lock();
        let early = state.early.extract_if(.., |early| early.chat == *chat).next()?;
        pool.process_ended.notify_all();
        let process = state.processes.get_mut(chat)?;
        // Whoever is ending a process knows it by its token.
        if process.phase != Phase::Stopping {
            (process.token, process.is_token_used) = (early.token, early.is_token_used);
        }
        Some((agent, process.token.clone()))
    }
}
