//! One thread for each process: it hands over messages, and stores and reports what comes back.
//!
//! A message starts a piece of work, which is one turn or several: subagents may outlast a turn, and
//! the CLI may then start more by itself. Each turn has its reply and its usage. The work has one outcome.

mod cuts;
mod ending;
mod events;
mod failures;
mod recording;
mod reply;
mod silence;
mod site;
mod subagents;
mod watchdog;
mod worktree;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use sconce_agents::{Agent, Command, Event, Exit, Launch};
use sconce_model::Error;
use sconce_model::ids::SessionId;
use sconce_model::message::Message;
use sconce_model::time::Time;
use sconce_model::transcript::NoticeKind;
use sconce_store::Inflight;
use sconce_worker::agent::RunAgent;
use sconce_worker::relay::Relay;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};

use self::silence::Silence;
use self::site::TicketClaim;
use self::watchdog::Watchdog;
use super::delivery::{self, Offer, Opening};
use super::launch::Site;
use super::live::LiveReply;
use super::process::new_token;
use super::{Order, Phase, Process, ProcessView, early, launch};
use crate::core::clock::sleep_until_any;
use crate::core::events::Topic;
use crate::core::log_failure;
use crate::guards::outcomes::TurnFacts;
use crate::runtime::Runtime;
use crate::runtime::checkpoints::Recorder;
use crate::sessions::profile::Profile;
use crate::sessions::types::TurnEnd;

pub(super) fn start(runtime: &Runtime, chat: SessionId, profile: Profile, tool_url: &str) -> Process {
    let (orders, inbox) = mpsc::unbounded_channel();
    let token = new_token();
    let live = Arc::<Mutex<Option<LiveReply>>>::default();
    let is_ended = watch::Sender::new(false);
    let runner = Runner {
        runtime: runtime.clone(),
        chat,
        profile: profile.clone(),
        tool_url: tool_url.to_owned(),
        token: token.clone(),
        claim: None,
        site: Site::here(runtime),
        relay: None,
        watchdog: None,
        is_ended: is_ended.subscribe(),
        under_way: Vec::new(),
        loss: None,
        goes_back_to_queue: false,
        inbox,
        live: live.clone(),
        inflight: None,
        cwd: PathBuf::new(),
        worktree: None,
        recorder: None,
        has_run_between_turns: false,
        has_warned_of_checkpoints: false,
        conversation: String::new(),
        latest_turn: String::new(),
        subagent_turns: HashMap::new(),
        offer: None,
        opening: Opening::Resumed,
        resendable: Vec::new(),
        has_overflowed: false,
        needs_new_process: false,
        silence: Silence::default(),
        wants_turn: false,
        is_trusted: false,
        restarts: false,
        own_turns: 0,
        is_held: false,
        is_metered: false,
        has_replied: false,
        has_warned_of_tools: false,
        flush_at: None,
        flushed_at: None,
        end: TurnEnd::default(),
        work: None,
        work_goes_on: false,
        facts: TurnFacts::default(),
    };
    std::thread::spawn(move || runner.run());
    Process {
        profile,
        token,
        is_token_used: false,
        orders,
        phase: Phase::Starting,
        is_delivering: true,
        is_interrupted: false,
        is_ended,
        tool: None,
        view: ProcessView::default(),
        live,
    }
}

struct Runner {
    runtime: Runtime,
    chat: SessionId,
    profile: Profile,
    tool_url: String,
    token: String,
    /// On its ticket's worker, from before the worktree is made until the process has ended.
    claim: Option<TicketClaim>,
    site: Site,
    relay: Option<Relay>,
    watchdog: Option<Watchdog>,
    is_ended: watch::Receiver<bool>,
    /// The messages that this work answers last.
    under_way: Vec<Message>,
    /// Why the worker was lost before the work's files came home.
    loss: Option<Error>,
    /// The pending messages need a new process, which this one's end starts.
    goes_back_to_queue: bool,
    inbox: mpsc::UnboundedReceiver<Order>,
    live: Arc<Mutex<Option<LiveReply>>>,
    inflight: Option<Inflight>,
    /// On a runner, the folder that the chat would have here.
    cwd: PathBuf,
    /// The same, if that is in a ticket's worktree.
    worktree: Option<String>,
    recorder: Option<Recorder>,
    /// Subagents may have changed files since the last checkpoint.
    has_run_between_turns: bool,
    has_warned_of_checkpoints: bool,
    /// The CLI's own, of the latest turn.
    conversation: String,
    latest_turn: String,
    /// The turn under which each subagent shows, by the call that started it.
    subagent_turns: HashMap<String, String>,
    offer: Option<Offer>,
    /// Of the next prompt.
    opening: Opening,
    /// This turn's messages, unless they have had their second try.
    resendable: Vec<Message>,
    has_overflowed: bool,
    /// The next turn must not go to this CLI process.
    needs_new_process: bool,
    silence: Silence,
    /// A turn was ordered while the CLI could not be given it.
    wants_turn: bool,
    /// The CLI was allowed to load the folder's own programs.
    is_trusted: bool,
    /// The CLI is being ended so that the turn can have a new one.
    restarts: bool,
    /// Turns in a row that the CLI started by itself.
    own_turns: u32,
    /// A guard stopped the last of those.
    is_held: bool,
    /// This turn answers a message, so it shows what the CLI reports. A slash command need not.
    is_metered: bool,
    has_replied: bool,
    has_warned_of_tools: bool,
    flush_at: Option<Instant>,
    flushed_at: Option<Instant>,
    /// What is known so far of how this turn ends.
    end: TurnEnd,
    /// The turns that have ended, taken together, until the work has ended too.
    work: Option<TurnEnd>,
    /// The work outlasts the latest turn.
    work_goes_on: bool,
    facts: TurnFacts,
}

enum Step {
    Order(Order),
    Event(Event),
    Flush,
    /// Nothing has happened up to this deadline.
    Silence(Time),
    MakeWay,
}

/// Frees the slot and revokes the token, even after a panic.
impl Drop for Runner {
    fn drop(&mut self) {
        self.recorder = None;
        (self.relay, self.watchdog) = (None, None);
        self.site = Site::here(&self.runtime);
        {
            let mut state = self.runtime.pool.state.lock();
            state.end_early(|chat, _| *chat == self.chat);
            let is_stopped = state.processes.remove(&self.chat).is_none_or(|process| process.is_stopped());
            if self.goes_back_to_queue && !is_stopped && !state.queue.contains(&self.chat) {
                state.queue.insert(0, self.chat.clone());
                state.awaited.extend(self.profile.runner.clone().map(|runner| (self.chat.clone(), runner)));
            }
        }
        self.runtime.pool.process_ended.notify_all();
        super::persist_status(&self.runtime, &self.chat);
    }
}

impl Runner {
    fn run(mut self) {
        let mut exit = self.run_processes();
        if exit == Exit::CannotResume {
            let notice =
                "The agent could not resume this conversation here, so it starts fresh with a digest of it.";
            log_failure(delivery::start_afresh(&self.runtime, &self.chat, notice, Vec::new()));
            exit = self.run_processes();
        }
        let was_working = self.live.lock().is_some() || self.work.is_some();
        let was_starting = self.offer.is_some();
        if was_working || was_starting {
            exit = self.check_for_loss(exit, was_working);
        }
        if self.goes_back_to_queue {
            return;
        }
        // A process that was ending just as its next turn was ordered leaves that turn to a new one.
        let is_owed_a_turn = |process: &mut Process| {
            process.is_delivering && process.phase == Phase::Turn && !process.is_interrupted
        };
        if self.has_replied && !was_working && self.change(is_owed_a_turn) {
            return super::enqueue(&self.runtime, &self.chat);
        }
        self.end_reply(true);
        self.end.interrupted |= was_working;
        match exit {
            Exit::Failed(cause) if was_starting => {
                self.report_failure(Some(NoticeKind::ProviderUnavailable), self.with_runner(cause));
                self.check_health();
            }
            Exit::Failed(cause) if was_working => self.report_failure(None, cause),
            Exit::Failed(_) => tracing::info!(chat = %self.chat, "an idle agent ended by itself"),
            Exit::CannotResume => {
                self.report_failure(None, "The agent could not start a conversation.".to_owned())
            }
            Exit::Requested => {}
        }
        self.close_turn();
        self.conclude_work();
    }

    fn run_processes(&mut self) -> Exit {
        loop {
            let exit = self.run_process();
            if !std::mem::take(&mut self.restarts) || self.loss.is_some() {
                return exit;
            }
        }
    }

    fn run_process(&mut self) -> Exit {
        let request = match self.get_ready() {
            Ok(Some(request)) => request,
            Ok(None) => return Exit::Requested,
            Err(refusal) => {
                self.report_failure(refusal.kind, refusal.message);
                return Exit::Requested;
            }
        };
        let launch = &request.launch;
        if self.opening != Opening::AfterOverflow {
            self.opening = if launch.resume.is_some() { Opening::Resumed } else { Opening::Digest };
        }
        self.needs_new_process = false;
        self.silence = Silence::default();
        self.is_trusted = launch.trusted;
        let is_stopped = self.change(|process| {
            process.profile = self.profile.clone();
            process.view.cwd = Some(self.cwd.clone());
            process.phase == Phase::Stopping
        });
        if is_stopped {
            return Exit::Requested;
        }
        let executor = self.runtime.config.tokio.clone();
        let mut agent = self.adopt_or_start(request);
        self.offer_pending(&agent);
        loop {
            match executor.block_on(self.next_step(&mut agent)) {
                Step::Order(Order::Turn) if self.live.lock().is_some() => self.wants_turn = true,
                Step::Order(Order::Turn) => self.offer_or_restart(&agent),
                Step::Order(Order::Pass(command)) => drop(agent.commands.send(command)),
                Step::Event(Event::Exited(exit)) => return exit,
                Step::Event(event) => self.handle_event(event, &agent),
                Step::Flush => self.flush(),
                Step::MakeWay => self.change(|process| {
                    if process.is_idle() {
                        process.end();
                    }
                }),
                Step::Silence(deadline) => self.stop_if_stuck(deadline, &agent),
            }
            if self.loss.is_some() {
                return Exit::Requested;
            }
        }
    }

    fn adopt_or_start(&mut self, request: RunAgent) -> Agent {
        if let Some((agent, token)) = self.adopt(&request.launch) {
            self.token = token;
            return agent;
        }
        tracing::info!(chat = %self.chat, provider = self.profile.key, "starting an agent");
        self.runtime.config.tokio.block_on(async { sconce_worker::agent::start(&self.site.place, request) })
    }

    /// Both the checkpoint and the look at an early process wait for git, so they go side by side.
    fn adopt(&mut self, launch: &Launch) -> Option<(Agent, String)> {
        let (runtime, chat) = (self.runtime.clone(), self.chat.clone());
        let offered = early::Offered::to(&runtime, &chat)?;
        std::thread::scope(|scope| {
            let adopting = scope.spawn(|| offered.adopt(&runtime, &chat, launch));
            self.begin_recording();
            adopting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    async fn next_step(&mut self, agent: &mut Agent) -> Step {
        let flush_at = self.flush_at.unwrap_or_else(Instant::now);
        let too_silent_at = self.silence_deadline();
        let is_idle = self.site.runner.is_some()
            && self.runtime.pool.with_process(&self.chat, |process| process.is_idle()) == Some(true);
        tokio::select! {
            biased;
            Some(order) = self.inbox.recv() => Step::Order(order),
            () = sleep_until(flush_at), if self.flush_at.is_some() => Step::Flush,
            event = agent.events.recv() => Step::Event(event.unwrap_or(Event::Exited(Exit::Requested))),
            () = TicketClaim::wanted(self.claim.as_ref()), if is_idle => Step::MakeWay,
            () = sleep_until_any(self.runtime.clock(), too_silent_at) => Step::Silence(too_silent_at.unwrap_or_default()),
        }
    }

    /// The owner may have answered since the CLI started, and the folder or its programs may have changed.
    fn offer_or_restart(&mut self, agent: &Agent) {
        let is_trusted = launch::is_trusted(&self.runtime, &self.chat, &self.profile, &self.site);
        if is_trusted == Ok(self.is_trusted) && self.is_in_place() && !self.needs_new_process {
            self.offer_pending(agent);
        } else if self.work.is_some() {
            // A restart would end the subagents.
            self.wants_turn = true;
        } else {
            self.restarts = true;
            self.change(|process| process.view = ProcessView::default());
            agent.commands.send(Command::Shutdown).ok();
        }
    }

    fn offer_pending(&mut self, agent: &Agent) {
        // A CLI that is new starts up meanwhile.
        self.begin_recording();
        match Offer::of_pending(&self.runtime, &self.chat, self.opening) {
            Ok(Some((offer, prompt))) => {
                agent.commands.send(Command::Prompt(prompt)).ok();
                self.offer = Some(offer);
            }
            Ok(None) => self.cancel_delivery(),
            Err(error) => {
                let is_working = self.work.is_some();
                self.report_failure(None, error.message);
                self.close_turn();
                if !is_working {
                    self.conclude_work();
                }
                self.cancel_delivery();
            }
        }
    }

    fn change<T: Default>(&self, edit: impl FnOnce(&mut Process) -> T) -> T {
        let outcome = self.runtime.pool.with_process(&self.chat, edit);
        self.runtime.announce([Topic::Chat(self.chat.clone())]);
        outcome.unwrap_or_default()
    }

    /// For a change that may free the slot, or keep the process from being stopped.
    fn reschedule(&self, edit: impl FnOnce(&mut Process)) {
        self.change(edit);
        super::dispatch(&self.runtime);
    }
}
