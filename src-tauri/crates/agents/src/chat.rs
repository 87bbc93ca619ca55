//! What every driver says through. It keeps events in the order that the interface promises.

mod subagents;

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use sconce_model::agent::{
    Ask, BackgroundCommand, Decision, PermissionRequest, PlanStep, Response, SlashCommand, ToolCall,
};
use sconce_model::usage::{ContextUse, Usage};
use serde_json::Value;

use self::subagents::Subagents;
use crate::failure::Failure;
use crate::permissions::Permissions;
use crate::{Event, Exit, Outcome, SubagentStep};

const UNFINISHED: &str = "Stopped before it finished.";

/// A CLI's question, with the message to send it for either answer. Null is not sent.
pub(crate) struct Question {
    pub request: PermissionRequest,
    /// The files that the call would read or change.
    pub paths: Vec<PathBuf>,
    pub allow: Value,
    pub deny: Value,
}

pub(crate) struct Chat {
    pub events: VecDeque<Event>,
    pub outgoing: Vec<Value>,
    /// Set by a driver that can go no further.
    pub exit: Option<Exit>,
    /// The driver has a prompt whose turn has not started.
    pub awaiting_turn: bool,
    /// From an interrupt until the work has ended.
    pub interrupting: bool,
    /// The CLI is likely to start a turn by itself, so the end of this one is not the end of the work.
    pub expects_own_turn: bool,
    pub permissions: Permissions,
    /// The failure that this turn ends on, whatever the CLI then calls its end.
    pub failure: Option<Failure>,
    /// The latest point of this turn that the CLI can go back to.
    bookmark: Option<String>,
    /// Not reported yet. What a subagent uses between turns waits for the next one, or for the work's end.
    usage: Option<Usage>,
    in_turn: bool,
    /// From the start of a turn until [`Event::WorkEnded`].
    is_working: bool,
    has_subagents: bool,
    subagents: Subagents,
    mid_text: bool,
    tools_unavailable: bool,
    open_calls: Vec<ToolCall>,
    questions: BTreeMap<String, Question>,
    background: Vec<BackgroundCommand>,
}

impl Chat {
    pub fn new(permissions: Permissions) -> Self {
        Self {
            events: VecDeque::new(),
            outgoing: Vec::new(),
            exit: None,
            awaiting_turn: false,
            interrupting: false,
            expects_own_turn: false,
            permissions,
            failure: None,
            bookmark: None,
            usage: None,
            in_turn: false,
            is_working: false,
            has_subagents: false,
            subagents: Subagents::default(),
            mid_text: false,
            tools_unavailable: false,
            open_calls: Vec::new(),
            questions: BTreeMap::new(),
            background: Vec::new(),
        }
    }

    pub fn send(&mut self, message: Value) {
        if !message.is_null() {
            self.outgoing.push(message);
        }
    }

    fn emit(&mut self, event: Event) {
        self.mid_text = matches!(event, Event::Text(_));
        self.events.push_back(event);
    }

    pub fn fail(&mut self, sentence: String) {
        self.exit = Some(Exit::Failed(sentence));
    }

    pub fn fail_for(&mut self, Failure { cause, sentence }: Failure) {
        self.emit(Event::Failing(cause));
        self.fail(sentence);
    }

    /// A size or a use of 0 is how CLIs say that they do not know.
    pub fn set_context(&mut self, used: u64, size: u64) {
        if self.in_turn && used > 0 && size > 0 {
            self.events.push_back(Event::Context(ContextUse::new(used, size)));
        }
    }

    pub fn compacted(&mut self) {
        if self.in_turn {
            self.events.push_back(Event::Compacted);
        }
    }

    pub fn in_turn(&self) -> bool {
        self.in_turn
    }

    /// In a turn, and no subagent is speaking.
    fn is_own_turn(&self) -> bool {
        self.in_turn && self.subagents.speaking.is_none()
    }

    pub fn start_turn(&mut self, conversation: &str) {
        if std::mem::replace(&mut self.in_turn, true) {
            return;
        }
        self.is_working = true;
        let prompted = std::mem::take(&mut self.awaiting_turn);
        self.emit(Event::TurnStarted { conversation: conversation.to_owned(), prompted });
        if self.tools_unavailable {
            self.emit(Event::ToolsUnavailable);
        }
    }

    pub fn end_turn(&mut self, outcome: Outcome) {
        let failure = self.failure.take();
        if !self.in_turn {
            return;
        }
        if self.interrupting || !self.has_subagents {
            self.deny_all();
        }
        if !self.has_subagents {
            self.end_subagents();
        }
        for ToolCall { id, .. } in std::mem::take(&mut self.open_calls) {
            self.emit(Event::ToolFinished { id, output: UNFINISHED.into(), is_error: true });
        }
        self.report_usage();
        if let Some(bookmark) = self.bookmark.take() {
            self.emit(Event::Bookmark(bookmark));
        }
        self.in_turn = false;
        // The CLIs report an interrupt variously as an error or as success.
        let outcome = if self.interrupting {
            Outcome::Interrupted
        } else if let Some(Failure { cause, sentence }) = failure {
            self.emit(Event::Failing(cause));
            Outcome::Failed(sentence)
        } else {
            outcome
        };
        let goes_on = self.has_subagents || (self.expects_own_turn && outcome == Outcome::Completed);
        if goes_on {
            self.emit(Event::WorkGoesOn);
        }
        self.emit(Event::TurnEnded(outcome));
        if !goes_on {
            self.end_work();
        }
    }

    pub fn set_bookmark(&mut self, bookmark: &str) {
        if self.is_own_turn() && !bookmark.is_empty() {
            self.bookmark = Some(bookmark.to_owned());
        }
    }

    /// No turn runs, but the work has not ended.
    pub fn is_between_turns(&self) -> bool {
        self.is_working && !self.in_turn
    }

    /// Between turns, with no subagent and no prompt to wait for.
    pub fn has_nothing_running(&self) -> bool {
        self.is_between_turns() && !self.has_subagents && !self.awaiting_turn
    }

    pub fn set_has_subagents(&mut self, has_subagents: bool) {
        self.has_subagents = has_subagents;
        if has_subagents && !self.is_working {
            self.is_working = true;
            self.emit(Event::WorkGoesOn);
        }
    }

    pub fn end_work(&mut self) {
        self.deny_all();
        self.end_subagents();
        self.report_usage();
        self.is_working = false;
        self.interrupting = false;
        self.expects_own_turn = false;
        self.emit(Event::WorkEnded);
    }

    fn deny_all(&mut self) {
        for (id, question) in std::mem::take(&mut self.questions) {
            self.send(question.deny);
            self.emit(Event::PermissionWithdrawn(id));
        }
    }

    /// If one part has no price, the whole has none. A price of 0 is how CLIs say that they know none.
    pub fn add_usage(&mut self, parts: impl IntoIterator<Item = Usage>) {
        for part in parts.into_iter().filter(|part| part.tokens() > 0) {
            let sum = self.usage.get_or_insert(Usage { cost_usd: Some(0.0), ..Usage::default() });
            sum.input_tokens = sum.input_tokens.saturating_add(part.input_tokens);
            sum.cached_tokens = sum.cached_tokens.saturating_add(part.cached_tokens);
            sum.output_tokens = sum.output_tokens.saturating_add(part.output_tokens);
            sum.cost_usd = sum.cost_usd.zip(part.cost_usd.filter(|cost| *cost > 0.0)).map(|(a, b)| a + b);
        }
    }

    pub fn report_usage(&mut self) {
        if let Some(mut usage) = self.usage.take_if(|_| self.is_working) {
            // Drops the noise that sums and differences of floats leave.
            usage.cost_usd = usage.cost_usd.map(|cost| (cost * 1e9).round() / 1e9);
            self.emit(Event::Usage(usage));
        }
    }

    /// While they are unavailable, each turn says so once.
    pub fn set_tools_available(&mut self, available: bool) {
        if self.in_turn && !available && !self.tools_unavailable {
            self.emit(Event::ToolsUnavailable);
        }
        self.tools_unavailable = !available;
    }

    /// Dropped outside a turn, where it is a CLI's replay of an earlier one.
    pub fn text(&mut self, text: &str) {
        if self.subagents.speaking.is_some() {
            self.subagent_step(SubagentStep::Text(text.to_owned()));
        } else if self.in_turn && !text.is_empty() {
            self.emit(Event::Text(text.to_owned()));
        }
    }

    /// Keeps two messages in a row from running together.
    pub fn new_paragraph(&mut self) {
        if self.mid_text {
            self.text("\n\n");
        }
    }

    pub fn thinking(&mut self, text: &str) {
        if self.is_own_turn() && !text.is_empty() {
            self.emit(Event::Thinking(text.to_owned()));
        }
    }

    pub fn plan(&mut self, steps: Vec<PlanStep>) {
        // Not through `emit`: only a turn's first checklist takes a place between two texts.
        if self.is_own_turn() {
            self.events.push_back(Event::Plan(steps));
        }
    }

    pub fn settings_held_back(&mut self) {
        self.events.push_back(Event::SettingsHeldBack);
    }

    pub fn set_commands(&mut self, commands: Vec<SlashCommand>) {
        self.events.push_back(Event::Commands(commands));
    }

    pub fn open_call(&self, id: &str) -> Option<&ToolCall> {
        self.subagents.open_calls().unwrap_or(&self.open_calls).iter().find(|call| call.id == id)
    }

    pub fn tool_called(&mut self, call: ToolCall) {
        if self.subagents.speaking.is_some() {
            self.subagent_step(SubagentStep::ToolCalled(call));
        } else if self.in_turn && !self.open_calls.contains(&call) {
            self.open_calls.retain(|open| open.id != call.id);
            self.open_calls.push(call.clone());
            self.emit(Event::ToolCalled(call));
        }
    }

    pub fn tool_finished(&mut self, id: &str, output: String, is_error: bool) {
        if self.subagents.speaking.is_some() {
            self.subagent_step(SubagentStep::ToolFinished { id: id.to_owned(), output, is_error });
        } else if self.open_call(id).is_some() {
            self.open_calls.retain(|open| open.id != id);
            self.emit(Event::ToolFinished { id: id.to_owned(), output, is_error });
        }
    }

    pub fn ask(&mut self, question: Question) {
        if self.interrupting {
            self.send(question.deny);
        } else if let Some(refusal) = self.permissions.refusal(&question.request.call) {
            let call = &question.request.call;
            self.as_subagent(self.subagents.starter_of(&call.id).as_deref(), |chat| {
                chat.tool_called(call.clone());
                chat.tool_finished(&call.id, refusal, true);
            });
            self.send(question.deny);
        } else if question.request.ask == Ask::Permission
            && self.permissions.allow_unasked(&question.request.call, &question.paths)
        {
            self.send(question.allow);
        } else {
            self.emit(Event::PermissionAsked(question.request.clone()));
            self.questions.insert(question.request.id.clone(), question);
        }
    }

    pub fn is_asking(&self, request: &str) -> bool {
        self.questions.contains_key(request)
    }

    /// The question that was asked last is waiting for a person, whose yes the agent would remember.
    pub fn warn_that_allowing_lasts(&mut self, request: &str) {
        if self.is_asking(request) {
            self.emit(Event::AllowingLasts);
        }
    }

    pub fn answer(&mut self, request: &str, decision: Decision) {
        if let Some(Question { request, allow, deny, .. }) = self.questions.remove(request) {
            // A bare yes answers no question.
            let is_allowed = decision == Decision::Allow && !matches!(request.ask, Ask::Questions { .. });
            self.send(if is_allowed { allow } else { deny });
        }
    }

    /// The question that `response` settles. One that it does not fit goes on waiting.
    pub fn take_question(&mut self, request: &str, response: &Response) -> Option<Question> {
        match (&self.questions.get(request)?.request.ask, response) {
            (Ask::Questions { .. }, Response::Answers { .. })
            | (Ask::Plan { .. }, Response::Revise { .. }) => self.questions.remove(request),
            _ => None,
        }
    }

    pub fn withdraw(&mut self, request: &str) {
        if self.questions.remove(request).is_some() {
            self.emit(Event::PermissionWithdrawn(request.to_owned()));
        }
    }

    /// Withdraws every question, and returns the ids that they had.
    pub fn withdraw_all(&mut self) -> Vec<String> {
        let requests: Vec<_> = self.questions.keys().cloned().collect();
        requests.iter().for_each(|request| self.withdraw(request));
        requests
    }

    pub fn background(&self) -> &[BackgroundCommand] {
        &self.background
    }

    pub fn set_background(&mut self, commands: Vec<BackgroundCommand>) {
        if commands != self.background {
            self.background.clone_from(&commands);
            self.events.push_back(Event::Background(commands));
        }
    }

    pub fn retain_background(&mut self, keep: impl Fn(&BackgroundCommand) -> bool) {
        self.set_background(self.background.iter().filter(|command| keep(command)).cloned().collect());
    }
}
