//! Every use case. Front ends call these operations with an `Actor`, and access, hidden notes and
//! limits are checked here, once. The folders are layers, whose order is in `docs/architecture.md`.
//!
//! Operations block on the disk: from async code, call them through [`Engine::blocking`].

/// Declares a group of operations, such as `engine.tickets()`, and the layer that it stands on.
macro_rules! subject {
    ($name:ident, $field:ident: $layer:ty) => {
        pub struct $name<'a> {
            pub(crate) $field: &'a $layer,
        }

        impl<'a> $name<'a> {
            pub(crate) fn new($field: &'a $layer) -> Self {
                Self { $field }
            }
        }
    };
}

mod automation;
mod board;
mod change_steps;
mod core;
mod deletion;
mod guards;
mod integrations;
mod landing;
mod planning;
mod review;
mod runners;
mod runtime;
mod search;
mod sessions;
mod settings;
mod space;
mod startup;
mod subjects;
mod transfer;
pub mod views;
mod widgets;

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sconce_model::actor::Actor;
use sconce_model::ids::PersonId;
use sconce_model::time::Time;
use sconce_model::{Error, Result};
use sconce_store::Store;

use crate::automation::awake::{self, Awake};
use crate::automation::machine;
use crate::automation::scheduler::{self, Agenda};
use crate::core::{Core, hand_edits};
use crate::integrations::channels::Connections;
use crate::integrations::github::Rounds;
use crate::landing::Landing;
use crate::planning::Planner;
use crate::runtime::{Runtime, pool};
use crate::settings::health;
use crate::views::page_events::Feeds;

pub use sconce_agents::{Environment, shell_words};
pub use sconce_store::{Holder, Instance};
pub use sconce_worker::link::serve_stdio as serve_as_worker;
pub use sconce_worker::relay::{ask as ask_relay, is_relay};

pub use crate::core::clock::{Clock, Sleep, SystemClock, sleep_until_any};
pub use crate::core::events::{EngineEvent, Listening};
pub use crate::core::{Config, KeepAwake, ThisMachine, Trash};
pub use crate::runtime::following::{Answering, TurnEvent};
pub use crate::sessions::types::TurnEnd;
pub use crate::space::{DAYS_OF_LOGS, LOG_MB_A_DAY};
pub use crate::startup::Opening;
pub use crate::transfer::backup::restore;
pub use crate::widgets::Fingerprint;

#[derive(Clone)]
pub struct Engine(Arc<Layers>);

/// The state of every layer.
pub(crate) struct Layers {
    runtime: Runtime,
    landing: Landing,
    agenda: Arc<Agenda>,
    awake: Arc<Mutex<Awake>>,
    planner: Planner,
    connections: Connections,
    rounds: Rounds,
    feeds: Feeds,
    is_closing: AtomicBool,
}

impl Deref for Engine {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        &self.0.runtime
    }
}

impl Engine {
    /// Opens the data folder and brings it up to date. No agent or timer runs until [`Self::start`].
    pub fn open(config: Config) -> Result<Self> {
        Opening::begin(config)?.finish()
    }

    fn new(config: Config, store: Store, owner: PersonId) -> Self {
        Self(Arc::new_cyclic(|steps: &Weak<Layers>| {
            let runtime = Runtime::new(Core::new(config, store, owner, steps.clone()));
            let landing = Landing::new(runtime.clone());
            Layers {
                runtime,
                planner: Planner::new(landing.clone()),
                landing,
                agenda: Arc::default(),
                awake: Arc::default(),
                connections: Connections::default(),
                rounds: Rounds::default(),
                feeds: Feeds::default(),
                is_closing: AtomicBool::new(false),
            }
        }))
    }

    fn agenda(&self) -> &Arc<Agenda> {
        &self.0.agenda
    }

    /// `tool_url` is where agents reach the MCP server.
    pub fn start(&self, tool_url: String) {
        health::check_all(self);
        self.spawn(pool::stop_idle_processes(Runtime::clone(self)));
        self.runners.start();
        machine::start(&self.0.landing);
        pool::start(self, tool_url);
        self.0.landing.start();
        self.spawn(scheduler::run(Runtime::clone(self), self.agenda().clone()));
        self.spawn(search::keep_current(Core::clone(self)));
        self.spawn(space::expiry::remove_expired_daily(Core::clone(self)));
        self.spawn(awake::follow_work(self.0.landing.clone(), self.0.awake.clone()));
        hand_edits::watch(self);
    }

    /// In place of [`Self::start`]: agents answer new messages, but no timer or earlier queue runs.
    pub fn start_on_demand(&self, tool_url: String) {
        pool::start(self, tool_url);
        self.0.landing.start();
    }

    /// Says how to answer what runs on a runner when it calls a tool or a command.
    pub fn answer_relays_with(&self, answer: fn(&Self, &Actor, &str) -> Result<String>) {
        let layers = Arc::downgrade(&self.0);
        self.relay_answerer.get_or_init(|| {
            Box::new(move |actor, request| {
                answer(
                    &Self(layers.upgrade().ok_or_else(|| Error::not_found("Sconce has closed."))?),
                    actor,
                    request,
                )
            })
        });
    }

    /// Does what is due, and gives the next deadline. A started engine does this by itself.
    pub fn sweep(&self) -> Option<Time> {
        scheduler::sweep(self, self.agenda())
    }

    /// Removes the checkpoints, output and unsent files that have passed their age. A started engine does this daily.
    pub fn remove_expired(&self) {
        space::expiry::remove_expired(self);
    }

    /// Whether any chat is queued or mid-turn, or any ticket's work is being checked or landed.
    pub fn has_work(&self) -> bool {
        self.pool.has_work() || self.0.landing.is_busy()
    }

    /// Whether the machine is being kept from idle sleep.
    pub fn awake(&self) -> Awake {
        self.0.awake.lock().clone()
    }

    /// Lets other commands find this process.
    pub fn publish_instance(&self, instance: &Instance) -> Result<()> {
        self.store.publish(instance)
    }

    /// Waits for every agent to end. What is queued stays queued on disk.
    pub fn close(&self) {
        self.0.is_closing.store(true, Ordering::Relaxed);
        self.end_tasks();
        self.runners.stop_waiting();
        self.pool.close();
        self.0.landing.close();
        self.runners.close();
        self.0.planner.forget_all();
        self.followers.close();
        self.0.feeds.close();
        self.store.close();
    }

    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.clone();
        self.off_thread(move || work(&engine)).await
    }
}
