//! One spawn from start to exit: carries messages between the process, its driver and the caller.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior, interval};

use crate::chat::Chat;
use crate::drivers::codex_deny_hook::DenyHook;
use crate::drivers::{self, Driver};
use crate::permissions::Permissions;
use crate::process::{Invocation, Process};
use crate::program::{Program, locate};
use crate::scratch::Scratch;
use crate::{Agent, Command, Event, Exit, Launch, Outcome, Prompt, attachments, health, sandbox};

/// From a prompt to the start of its turn. Once a turn runs, no silence is too long.
pub(crate) const START_LIMIT: Duration = Duration::from_secs(180);
/// A CLI that has not ended its work this long after it could hear an interrupt is ended.
const INTERRUPT_LIMIT: Duration = Duration::from_secs(15);
/// How long the end of the work waits for a turn that the CLI is expected to start by itself.
const OWN_TURN_LIMIT: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_secs(1);

/// Starts an agent. Call it inside a tokio runtime.
pub fn spawn(mut launch: Launch) -> Agent {
    let about_sandbox = sandbox::instructions(&launch);
    launch.system_prompt += &about_sandbox;
    let (commands, command_receiver) = mpsc::unbounded_channel();
    let (event_sender, events) = mpsc::channel(256);
    tokio::spawn(async move {
        let mut chat = Chat::new(Permissions::new(launch.permissions, &launch.cwd));
        chat.permissions.denied.clone_from(&launch.denied);
        let (Ok(exit) | Err(exit)) = run(&launch, &mut chat, command_receiver, &event_sender).await;
        chat.report_usage();
        for event in chat.events.into_iter().chain([Event::Exited(exit)]) {
            event_sender.send(event).await.ok();
        }
    });
    Agent { commands, events }
}

async fn run(
    launch: &Launch,
    chat: &mut Chat,
    commands: mpsc::UnboundedReceiver<Command>,
    events: &mpsc::Sender<Event>,
) -> Result<Exit, Exit> {
    let program = Program::of(launch.cli.kind);
    if !launch.cwd.is_dir() {
        let folder = launch.cwd.display();
        return Err(Exit::Failed(format!("The folder {folder} does not exist. Choose the folder again.")));
    }
    let binary = locate(&launch.cli).map_err(|problem| Exit::Failed(program.with_install_hint(problem)))?;
    if launch.resume.as_ref().is_some_and(|resume| !drivers::can_try(&launch.cli, resume)) {
        return Err(Exit::CannotResume);
    }

    if let Some(sentence) = drivers::needs_trust(launch) {
        return Err(Exit::Failed(sentence));
    }

    let cannot_write =
        |error| Exit::Failed(format!("Could not write to {}: {error}", launch.scratch.display()));
    let scratch = Scratch::create(&launch.scratch).map_err(cannot_write)?;
    let bare = Invocation::new(binary, &launch.cli, &launch.cwd);
    if sandbox::is_on(launch) {
        let trial = Invocation { cwd: scratch.path().to_owned(), ..bare.clone() };
        if let Some(reason) = sandbox::why_none(launch.cli.kind, &trial).await {
            return Err(Exit::Failed(sandbox::refusal(&reason)));
        }
    }
    let mut invocation = bare.with_args(&launch.cli.args);
    sandbox::configure(launch, &scratch, &mut invocation).await.map_err(cannot_write)?;
    let _deny_hook = DenyHook::start(launch, &scratch, &mut invocation).await.map_err(cannot_write)?;
    drivers::configure(launch, &scratch, &mut invocation).map_err(cannot_write)?;
    let mut process = Process::start(&invocation).map_err(Exit::Failed)?;

    let driver = drivers::start(launch, process.id(), chat);
    let mut session = Session::new(program.name, driver, chat);
    let exit = session.converse(&mut process, commands, events).await;
    if session.is_killed {
        process.kill().await;
        return Ok(Exit::Requested);
    }
    let spoke = process.spoke();
    let ended = process.end(exit.is_none()).await;
    if let Some(exit) = exit {
        return Ok(exit);
    }
    if !spoke && drivers::claude_rewind::is_too_old(&ended.last_words) {
        return Err(Exit::CannotResume);
    }
    if !spoke && let Some(lacking) = health::lacking(&program, &bare).await {
        return Err(Exit::Failed(program.with_install_hint(program.too_old(lacking))));
    }
    Err(Exit::Failed(program.stopped(&ended)))
}

struct Session<'a> {
    name: &'static str,
    driver: Box<dyn Driver>,
    chat: &'a mut Chat,
    /// A prompt waits here for the handshake, or for a turn that the CLI began by itself.
    prompts: VecDeque<Prompt>,
    prompted_at: Option<Instant>,
    interrupted_at: Option<Instant>,
    /// Since when the CLI has been able to act on the interrupt.
    interrupt_heard_at: Option<Instant>,
    /// Since when nothing but an expected turn has kept the work from ending.
    quiet_since: Option<Instant>,
    is_killed: bool,
}

impl<'a> Session<'a> {
    fn new(name: &'static str, driver: Box<dyn Driver>, chat: &'a mut Chat) -> Self {
        Self {
            name,
            driver,
            chat,
            prompts: VecDeque::new(),
            prompted_at: None,
            interrupted_at: None,
            interrupt_heard_at: None,
            quiet_since: None,
            is_killed: false,
        }
    }

    /// `None` when the process ended by itself.
    async fn converse(
        &mut self,
        process: &mut Process,
        mut commands: mpsc::UnboundedReceiver<Command>,
        events: &mpsc::Sender<Event>,
    ) -> Option<Exit> {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while self.chat.exit.is_none() {
            self.end_finished_work();
            self.hand_over_prompt();
            self.chat.outgoing.drain(..).for_each(|message| process.send(&message));
            // A caller that falls behind slows the CLI down, but its commands are still heard.
            let backlog = !self.chat.events.is_empty();
            tokio::select! {
                command = commands.recv() => self.obey(command.unwrap_or(Command::Shutdown)),
                () = events.closed() => self.obey(Command::Shutdown),
                Ok(permit) = events.reserve(), if backlog => {
                    if let Some(event) = self.chat.events.pop_front() {
                        permit.send(event);
                    }
                }
                message = process.next(), if !backlog => self.driver.receive(&message?, self.chat),
                _ = ticks.tick() => self.tick(Instant::now()),
            }
        }
        self.chat.exit.take()
    }

    fn end_finished_work(&mut self) {
        if !self.chat.has_nothing_running() {
            self.quiet_since = None;
        } else if !self.chat.expects_own_turn {
            self.chat.end_work();
        }
    }

    fn hand_over_prompt(&mut self) {
        let chat = &mut *self.chat;
        // The interrupt that is stopping subagents would stop this prompt's turn too.
        let is_stopping = chat.interrupting && chat.is_between_turns();
        if self.prompts.front().is_some_and(|prompt| self.driver.is_ready_for(&prompt.text))
            && !chat.in_turn()
            && !chat.awaiting_turn
            && !is_stopping
            && let Some(prompt) = self.prompts.pop_front()
        {
            chat.awaiting_turn = true;
            chat.permissions.attached.extend(prompt.files.iter().map(|file| file.path.clone()));
            let message = attachments::message(prompt, self.driver.folder_for_attachments());
            self.driver.prompt(message, chat);
        }
        if self.chat.in_turn() {
            self.prompted_at = None;
        }
    }

    fn is_working(&self) -> bool {
        self.chat.in_turn() || self.chat.is_between_turns()
    }

    fn is_starting_turn(&self) -> bool {
        !self.chat.in_turn() && (self.chat.awaiting_turn || !self.prompts.is_empty())
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Prompt(prompt) => self.prompts.push_back(prompt),
            Command::Respond { request, response } => {
                if let Some(question) = self.chat.take_question(&request, &response) {
                    self.driver.respond(question, &response, self.chat);
                }
            }
            Command::Answer { request, decision } if self.chat.is_asking(&request) => {
                self.chat.answer(&request, decision);
                self.driver.answered(&request, decision, self.chat);
            }
            Command::Answer { .. } => {}
            Command::StopBackground(id) => self.driver.stop_background(&id, self.chat),
            Command::Shutdown => self.chat.exit = Some(Exit::Requested),
            Command::Kill => (self.chat.exit, self.is_killed) = (Some(Exit::Requested), true),
            Command::Interrupt if self.chat.interrupting => {}
            Command::Interrupt => {
                self.chat.interrupting = self.is_working() || self.is_starting_turn();
                let now = Instant::now();
                (self.interrupted_at, self.interrupt_heard_at) = (Some(now), None);
                self.press_interrupt(now);
            }
        }
    }

    /// Repeated at each tick, because a CLI misses an interrupt that comes as its turn starts.
    fn press_interrupt(&mut self, now: Instant) {
        if self.chat.interrupting && self.is_working() {
            self.driver.interrupt(self.chat);
            if !self.driver.may_still_be_starting() {
                self.interrupt_heard_at.get_or_insert(now);
            }
        }
    }

    fn tick(&mut self, now: Instant) {
        self.driver.tick(self.chat);
        self.press_interrupt(now);
        self.prompted_at = self.is_starting_turn().then(|| self.prompted_at.unwrap_or(now));
        self.quiet_since = self.chat.has_nothing_running().then(|| self.quiet_since.unwrap_or(now));
        let overdue = |since: Option<Instant>, limit| since.is_some_and(|since| now - since > limit);
        let ignores_interrupt = match self.interrupt_heard_at {
            Some(_) => overdue(self.interrupt_heard_at, INTERRUPT_LIMIT),
            None => self.is_working() && overdue(self.interrupted_at, START_LIMIT),
        };
        if self.chat.interrupting && ignores_interrupt {
            self.chat.end_turn(Outcome::Interrupted);
            self.chat.exit = Some(Exit::Requested);
        } else if overdue(self.quiet_since, OWN_TURN_LIMIT) {
            self.chat.end_work();
        } else if overdue(self.prompted_at, START_LIMIT) {
            self.chat.fail(format!(
                "{} did not answer within {} seconds. Check that it starts in a terminal.",
                self.name,
                START_LIMIT.as_secs()
            ));
        }
    }
}

#[cfg(test)]
mod tests {
    use sconce_model::agent::{PermissionMode, ProviderKind};
    use serde_json::json;

    use super::*;
    use crate::{Cli, ToolServer};

    const DAY: Duration = Duration::from_secs(24 * 60 * 60);

    /// Runs `test` on a Claude session that has been given a prompt.
    fn prompted(test: impl FnOnce(&mut Session)) -> Chat {
        prompted_on(ProviderKind::Claude, test)
    }

    fn prompted_on(kind: ProviderKind, test: impl FnOnce(&mut Session)) -> Chat {
        let launch = Launch {
            cli: Cli { kind, ..Cli::default() },
            cwd: "project".into(),
            scratch: "scratch".into(),
            system_prompt: String::new(),
            tools: ToolServer::Http { url: String::new(), token: String::new() },
            permissions: PermissionMode::Ask,
            denied: Vec::new(),
            sandbox: Default::default(),
            refuses_requests: false,
            trusted: true,
            resume: None,
        };
        let mut chat = Chat::new(Permissions::new(launch.permissions, &launch.cwd));
        let mut session = Session::new("Claude Code", drivers::start(&launch, 0, &mut chat), &mut chat);
        session.obey(Command::Prompt("Hello".into()));
        session.hand_over_prompt();
        session.tick(Instant::now());
        test(&mut session);
        chat
    }

    fn last_two(chat: &Chat) -> Vec<&Event> {
        chat.events.range(chat.events.len() - 2..).collect()
    }

    fn start_turn(session: &mut Session) {
        session.driver.receive(&json!({"type": "system", "subtype": "init"}), session.chat);
    }

    #[test]
    fn a_turn_that_never_starts_is_given_up_on() {
        let chat = prompted(|session| session.tick(Instant::now() + DAY));
        let sentence = "Claude Code did not answer within 180 seconds. Check that it starts in a terminal.";
        assert_eq!(chat.exit, Some(Exit::Failed(sentence.into())));
    }

    #[test]
    fn a_silent_turn_is_left_alone() {
        let chat = prompted(|session| {
            start_turn(session);
            session.tick(Instant::now() + DAY);
        });
        assert!(chat.in_turn() && chat.exit.is_none());
    }

    #[test]
    fn a_cli_that_ignores_an_interrupt_is_ended() {
        let chat = prompted(|session| {
            start_turn(session);
            session.obey(Command::Interrupt);
            session.tick(Instant::now() + INTERRUPT_LIMIT + TICK);
        });
        assert_ended_as_interrupted(&chat);
    }

    fn assert_ended_as_interrupted(chat: &Chat) {
        assert_eq!(last_two(chat), [&Event::TurnEnded(Outcome::Interrupted), &Event::WorkEnded]);
        assert_eq!(chat.exit, Some(Exit::Requested));
    }

    /// Lets a minute pass, in which the CLI must not be ended.
    fn wait_a_minute(session: &mut Session, now: &mut Instant) {
        for _ in 0..60 {
            *now += TICK;
            session.tick(*now);
        }
        assert_eq!(session.chat.exit, None);
    }

    fn use_up_interrupt_limit(session: &mut Session, now: Instant) {
        session.tick(now);
        session.tick(now + INTERRUPT_LIMIT);
        assert_eq!(session.chat.exit, None);
        session.tick(now + INTERRUPT_LIMIT + TICK);
    }

    #[test]
    fn the_time_to_obey_an_interrupt_counts_from_the_start_of_the_turn() {
        let chat = prompted(|session| {
            let mut now = Instant::now();
            session.obey(Command::Interrupt);
            wait_a_minute(session, &mut now);
            start_turn(session);
            use_up_interrupt_limit(session, now);
        });
        assert_ended_as_interrupted(&chat);
    }

    fn open_acp_turn(session: &mut Session) {
        for reply in [json!({"id": 1, "result": {}}), json!({"id": 2, "result": {"sessionId": "s"}})] {
            session.driver.receive(&reply, session.chat);
        }
        session.hand_over_prompt();
        assert!(session.chat.in_turn());
    }

    #[test]
    fn an_acp_agent_is_starting_until_it_shows_work_on_its_first_prompt() {
        let chat = prompted_on(ProviderKind::Acp, |session| {
            let mut now = Instant::now();
            session.obey(Command::Interrupt);
            wait_a_minute(session, &mut now);
            open_acp_turn(session);
            wait_a_minute(session, &mut now);
            let update =
                json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Hi"}});
            let message = json!({"method": "session/update", "params": {"sessionId": "s", "update": update}});
            session.driver.receive(&message, session.chat);
            use_up_interrupt_limit(session, now);
        });
        assert_ended_as_interrupted(&chat);
    }

    #[test]
    fn an_interrupted_cli_that_never_gets_going_is_ended_at_the_limit_of_its_start() {
        let interrupt_and_wait = |session: &mut Session| {
            session.obey(Command::Interrupt);
            session.tick(Instant::now() + START_LIMIT + TICK);
        };
        assert!(matches!(prompted(interrupt_and_wait).exit, Some(Exit::Failed(_))));
        assert_ended_as_interrupted(&prompted_on(ProviderKind::Acp, |session| {
            open_acp_turn(session);
            interrupt_and_wait(session);
        }));
    }

    #[test]
    fn an_interrupt_that_comes_too_late_spares_the_next_turn() {
        let chat = prompted(|session| {
            start_turn(session);
            session.chat.end_turn(Outcome::Completed);
            session.obey(Command::Interrupt);
            start_turn(session);
            session.chat.end_turn(Outcome::Completed);
        });
        assert_eq!(last_two(&chat), [&Event::TurnEnded(Outcome::Completed), &Event::WorkEnded]);
    }

    #[test]
    fn a_subagent_is_waited_for_without_limit_and_the_turn_that_should_follow_is_not() {
        let list = |session: &mut Session, tasks| {
            let message = json!({"type": "system", "subtype": "background_tasks_changed", "tasks": tasks});
            session.driver.receive(&message, session.chat);
            session.end_finished_work();
        };
        let chat = prompted(|session| {
            start_turn(session);
            list(session, json!([{"task_id": "a", "task_type": "local_agent"}]));
            session.chat.end_turn(Outcome::Completed);
            let now = Instant::now();
            session.tick(now);
            session.tick(now + DAY);
            list(session, json!([]));
            session.tick(now + DAY);
            assert!(session.chat.is_between_turns());
            session.tick(now + DAY * 2);
        });
        assert_eq!(last_two(&chat), [&Event::TurnEnded(Outcome::Completed), &Event::WorkEnded]);
        assert_eq!(chat.exit, None);
    }
}
