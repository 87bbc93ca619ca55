//! What every layer stands on: the store, the one way to write, access and the clock.

pub(crate) mod access;
pub(crate) mod change_set;
pub(crate) mod clock;
pub(crate) mod events;
pub(crate) mod hand_edits;
pub(crate) mod health_checks;
pub(crate) mod paging;
pub(crate) mod viewer;
pub(crate) mod web_listener;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sconce_agents::Environment;
use sconce_model::actor::Actor;
use sconce_model::ids::PersonId;
use sconce_model::{Error, ErrorCode, Result};
use sconce_store::{Reversible, Store};
use tokio::runtime::Handle;
use tokio::sync::broadcast;
use tokio::task::JoinSet;

use self::change_set::ChangeSteps;
use self::clock::Clock;
use self::events::{EngineEvent, Topic};
use self::hand_edits::HandEditState;
use self::health_checks::HealthChecks;
use self::web_listener::WebListener;

/// Moves a folder to the OS trash, or says why it could not.
pub type Trash = Arc<dyn Fn(&Path) -> Result<(), String> + Send + Sync>;

/// Keeps the machine from idle sleep until the value is dropped, on the same thread. Or says why it cannot.
pub type KeepAwake = Arc<dyn Fn() -> Result<Box<dyn Any>, String> + Send + Sync>;

/// Tells it from the others that share a synced data folder.
pub struct ThisMachine {
    pub id: String,
    pub name: String,
    pub is_name_chosen: bool,
}

/// All that the engine knows of the machine. It reads no variable and no clock by itself.
pub struct Config {
    pub data_folder: PathBuf,
    /// What `~` stands for.
    pub home: Option<PathBuf>,
    /// The name that the owner gets at the first launch.
    pub user_name: String,
    pub machine: ThisMachine,
    pub environment: Environment,
    pub clock: Arc<dyn Clock>,
    pub trash: Trash,
    pub keep_awake: KeepAwake,
    pub tokio: Handle,
}

/// All that the lower layers are given.
#[derive(Clone)]
pub struct Core {
    pub(crate) config: Arc<Config>,
    pub(crate) store: Arc<Store>,
    pub(crate) owner: PersonId,
    /// Until the start has looked at every chat.
    pub(crate) is_opening: Arc<AtomicBool>,
    pub(crate) health: Arc<HealthChecks>,
    /// Where the REST API listens, or why it does not.
    pub(crate) api_address: Arc<Mutex<Option<Result<String>>>>,
    pub(crate) web_listener: Arc<WebListener>,
    /// Where set, it gets the files of each change that is made through this copy.
    recorded: Option<Arc<Mutex<Reversible>>>,
    steps: Weak<dyn ChangeSteps>,
    hand_edits: Arc<HandEditState>,
    events: broadcast::Sender<EngineEvent>,
    tasks: Arc<Mutex<JoinSet<()>>>,
}

impl Core {
    pub(crate) fn new(config: Config, store: Store, owner: PersonId, steps: Weak<dyn ChangeSteps>) -> Self {
        Self {
            hand_edits: Arc::new(HandEditState::new(config.clock.now())),
            config: config.into(),
            store: store.into(),
            owner,
            is_opening: Arc::new(true.into()),
            health: Arc::default(),
            api_address: Arc::default(),
            web_listener: Arc::default(),
            recorded: None,
            steps,
            events: broadcast::Sender::new(1024),
            tasks: Arc::default(),
        }
    }

    /// Also gives the last change that `work` made, so that it can be undone.
    pub(crate) fn recording<T>(&self, work: impl FnOnce(&Self) -> Result<T>) -> Result<(T, Reversible)> {
        let recorded = Arc::<Mutex<Reversible>>::default();
        let value = work(&Self { recorded: Some(recorded.clone()), ..self.clone() })?;
        Ok((value, std::mem::take(&mut *recorded.lock())))
    }

    pub fn clock(&self) -> &dyn Clock {
        &*self.config.clock
    }

    pub fn owner(&self) -> Actor {
        Actor::at_machine(self.owner.clone())
    }

    pub fn subscribe(&self) -> broadcast::Receiver<EngineEvent> {
        self.events.subscribe()
    }

    pub(crate) fn announce(&self, topics: impl IntoIterator<Item = Topic>) {
        let mut topics: Vec<_> = topics.into_iter().collect();
        topics.sort();
        topics.dedup();
        if !topics.is_empty() {
            self.publish(EngineEvent::Changed(topics));
        }
    }

    pub(crate) fn publish(&self, event: EngineEvent) {
        // It fails only when nobody listens.
        self.events.send(event).ok();
    }

    /// The task ends when the engine closes.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let mut tasks = self.tasks.lock();
        while tasks.try_join_next().is_some() {}
        tasks.spawn_on(task, &self.config.tokio);
    }

    /// Nothing is deleted unless this succeeds.
    pub(crate) fn trash(&self, folder: &Path) -> Result<()> {
        if !self.store.holds_files(folder) {
            return Ok(());
        }
        self.move_to_trash(folder)
    }

    pub(crate) fn move_to_trash(&self, path: &Path) -> Result<()> {
        (self.config.trash)(path).map_err(|cause| {
            let path = path.display();
            let message =
                format!("Could not move {path} to the trash ({cause}). Move it yourself, then try again.");
            Error::new(ErrorCode::External, message)
        })
    }

    pub(crate) fn end_tasks(&self) {
        self.tasks.lock().abort_all();
    }

    /// Runs work that blocks, from async code.
    pub(crate) async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let outcome = self.config.tokio.spawn_blocking(work).await;
        outcome.map_err(|error| Error::new(ErrorCode::Internal, format!("Sconce failed inside: {error}.")))?
    }

    pub(crate) fn shown_path(&self, path: &Path) -> String {
        sconce_model::folder::for_display(path, self.config.home.as_deref())
    }
}

pub(crate) fn new_id<Id: FromStr<Err = Error>>() -> Id {
    ulid::Ulid::generate().to_string().parse().expect("a ULID is a valid id of every kind")
}

/// For work that nobody waits on.
pub(crate) fn log_failure<T>(result: Result<T>) {
    if let Err(error) = result {
        tracing::warn!("{error}");
    }
}
