//! One thread for each early process: it holds the process until a chat takes it, or ends it.

use chrono::TimeDelta;
use sconce_agents::{Agent, Command, Event, Launch, StartingFiles};
use sconce_model::time::Time;
use sconce_worker::agent::RunAgent;
use tokio::sync::{mpsc, oneshot};

use crate::runtime::Runtime;

/// From the last time that its composer asked for it.
const LONGEST_WAIT: TimeDelta = TimeDelta::minutes(2);

pub(super) enum Order {
    WaitUntil(Time),
    HandOver(oneshot::Sender<Agent>),
    End,
}

pub(super) fn deadline(runtime: &Runtime) -> Time {
    runtime.clock().now() + LONGEST_WAIT
}

pub(super) fn start(
    runtime: &Runtime,
    launch: Launch,
    provider: &str,
    token: &str,
) -> mpsc::UnboundedSender<Order> {
    let (orders, inbox) = mpsc::unbounded_channel();
    let keeper = Keeper {
        runtime: runtime.clone(),
        launch,
        provider: provider.to_owned(),
        token: Some(token.to_owned()),
        inbox,
        until: deadline(runtime),
    };
    std::thread::spawn(move || keeper.run());
    orders
}

struct Keeper {
    runtime: Runtime,
    launch: Launch,
    provider: String,
    /// `None` once the process is a chat's.
    token: Option<String>,
    inbox: mpsc::UnboundedReceiver<Order>,
    until: Time,
}

/// Revokes the token, even after a panic.
impl Drop for Keeper {
    fn drop(&mut self) {
        self.runtime.pool.state.lock().early.retain(|early| Some(&early.token) != self.token.as_ref());
        self.runtime.pool.process_ended.notify_all();
    }
}

impl Keeper {
    fn run(mut self) {
        let executor = self.runtime.config.tokio.clone();
        let request =
            RunAgent { launch: self.launch.clone(), variables: Vec::new(), attachments: Default::default() };
        let here = self.runtime.runners.here();
        let mut agent = executor.block_on(async { sconce_worker::agent::start(&here, request) });
        if let Some(taker) = executor.block_on(self.wait(&mut agent)) {
            self.token = None;
            return drop(taker.send(agent));
        }
        let mut state = self.runtime.pool.state.lock();
        let own = state.early.iter_mut().filter(|early| Some(&early.token) == self.token.as_ref());
        own.for_each(|early| early.is_ending = true);
        drop(state);
        // While Claude ends, nobody is there to keep it from loading a hook that has just come, and running it.
        let may_run_hooks = StartingFiles::read(&self.launch).is_none();
        agent.commands.send(if may_run_hooks { Command::Kill } else { Command::Shutdown }).ok();
        while agent.events.blocking_recv().is_some() {}
    }

    /// Gives who takes the process, if anyone does.
    async fn wait(&mut self, agent: &mut Agent) -> Option<oneshot::Sender<Agent>> {
        loop {
            tokio::select! {
                biased;
                event = agent.events.recv() => match event? {
                    Event::Commands(commands) => {
                        self.runtime.completions.set_commands(&self.provider, &self.launch.cwd, commands);
                    }
                    // It has failed, is outdated, or does more than wait. The message's own start will show what is wrong.
                    _ => return None,
                },
                order = self.inbox.recv() => match order? {
                    Order::WaitUntil(until) => self.until = until,
                    Order::HandOver(taker) => return Some(taker),
                    Order::End => return None,
                },
                () = self.runtime.clock().sleep_until(self.until) => return None,
            }
        }
    }
}
