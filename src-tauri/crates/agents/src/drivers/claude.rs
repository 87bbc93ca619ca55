//! Claude Code, over its stream-json protocol.

use std::collections::HashMap;
use std::path::PathBuf;

use sconce_model::agent::{BackgroundCommand, ProviderKind, Response};
use sconce_model::time::Time;
use serde_json::{Value, json};

use super::claude_messages::{
    ApiEvent, ChatMessage, ControlReply, ControlRequest, Incoming, Model, Offered, Origin, Rule, RulesReply,
    SettingsReply, System, Task, TaskType, ToolInput, ToolResultMeta, TurnResult, UsageReply,
};
use super::claude_reloads::{self, ReloadGuard};
use super::meters::ClaudeMeter;
use super::{Driver, SERVER, claude_tools, denials, refusals};
use crate::attachments::Message;
use crate::chat::{Chat, Question};
use crate::failure::{self, Failure};
use crate::program::Program;
use crate::{Exit, Launch, Outcome, environment, lenient, offers, sandbox, text};

pub(crate) const PROTOCOL: [&str; 6] =
    ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

/// Also keeps out the repository's `.mcp.json`, skills, commands, subagents and instructions.
pub(crate) const ONLY_USERS_SETTINGS: [&str; 2] = ["--setting-sources", "user"];

/// Its reply lists the models and the commands.
pub(crate) fn initialize() -> Value {
    control(json!({"subtype": "initialize"}))
}

/// Why a control request was sent.
enum Purpose {
    Initialize,
    ListRules,
    /// Nothing runs until it has said that its sandbox is on.
    ReadSandbox,
    /// With no model chosen, a resumed conversation would keep the one that it last had. So Claude is asked
    /// for its settings, and then told to use their model.
    ReadSettings,
    /// Its totals may or may not carry over a resume.
    ReadTotals,
}

pub(super) struct Claude {
    cwd: PathBuf,
    /// The control requests that wait for a reply, by id.
    requests: HashMap<String, Purpose>,
    reload_guard: Option<ReloadGuard>,
    meter: ClaudeMeter,
    /// It tells a subscriber this only when it changes.
    limit_resets_at: Option<Time>,
    model_variable: Option<String>,
    /// As `initialize` lists them, with what each short name stands for.
    models: Vec<Model>,
    /// Its permission rules, to name the one that refuses a call.
    rules: Vec<Rule>,
    /// Asked to resume, and no turn has shown yet that it could.
    resuming: bool,
    /// The message whose text came as deltas, and so must not be shown again when it comes whole.
    streamed_message: String,
    /// The command of each task, which the list of tasks only describes.
    task_commands: HashMap<String, String>,
    login_refused: bool,
    /// After compacting, it repeats the output of earlier commands.
    compacted: bool,
    /// It starts the new conversation only after saying so.
    cleared: bool,
}

impl Claude {
    pub fn start(launch: &Launch, chat: &mut Chat) -> Self {
        let cli = &launch.cli;
        let has_model = super::model(cli).is_some() || cli.args.iter().any(|arg| arg.starts_with("--model"));
        let mut requests = HashMap::new();
        let mut ask = |purpose, request| {
            let id = uuid::Uuid::new_v4().to_string();
            chat.send(control_with_id(&id, request));
            requests.insert(id, purpose);
        };
        let (reload_guard, mut hooks) = (ReloadGuard::of(launch), denials::claude_hooks(&launch.denied));
        if reload_guard.is_some() {
            hooks["ConfigChange"] = ReloadGuard::hook();
        }
        ask(Purpose::Initialize, json!({"subtype": "initialize", "hooks": hooks}));
        ask(Purpose::ListRules, json!({"subtype": "list_permission_rules"}));
        if sandbox::is_on(launch) {
            ask(Purpose::ReadSandbox, sandbox::claude::report_request());
        }
        if launch.resume.is_some() {
            if !has_model {
                ask(Purpose::ReadSettings, json!({"subtype": "get_settings"}));
            }
            ask(Purpose::ReadTotals, json!({"subtype": "get_usage", "skip_behaviors": true}));
        }
        let variable =
            environment::variable(&cli.environment, "ANTHROPIC_MODEL").filter(|model| !model.is_empty());
        Self {
            requests,
            reload_guard,
            meter: ClaudeMeter::new(launch.resume.is_some()),
            limit_resets_at: None,
            models: Vec::new(),
            rules: Vec::new(),
            model_variable: variable.map(|model| model.to_string_lossy().into()),
            cwd: launch.cwd.clone(),
            resuming: launch.resume.is_some(),
            streamed_message: String::new(),
            task_commands: HashMap::new(),
            login_refused: false,
            compacted: false,
            cleared: false,
        }
    }

    fn system(&mut self, message: System, chat: &mut Chat) {
        match message {
            System::Init(init) => {
                self.resuming = false;
                let ours = init.mcp_servers.iter().find(|server| server.name == SERVER);
                let status = ours.map(|server| server.status.as_str());
                chat.set_tools_available(matches!(status, Some("connected" | "pending")));
                chat.start_turn(&init.session_id);
            }
            // For `/compact`, `init` comes only at the end, minutes later.
            System::Status(status) if status.status == "compacting" && chat.awaiting_turn => {
                chat.start_turn(&status.session_id);
            }
            System::CompactBoundary(boundary) => {
                self.compacted = true;
                if boundary.compact_metadata.trigger == "manual" {
                    chat.text(text::COMPACTED);
                } else {
                    chat.compacted();
                }
            }
            System::BackgroundTasksChanged(list) => self.tasks_changed(list.tasks, chat),
            System::SessionStateChanged(session) if session.state == "idle" => chat.expects_own_turn = false,
            System::TaskNotification(task) => chat.subagent_ended(&task.tool_use_id),
            System::TaskStarted(task) if task.task_type != TaskType::Other => {
                chat.subagent_started(&task.tool_use_id)
            }
            System::TaskStarted(task) => {
                if let Some(call) = chat.open_call(&task.tool_use_id) {
                    self.task_commands.insert(task.task_id, call.subject.clone());
                    self.list_tasks(chat.background().to_vec(), chat);
                }
            }
            // It would retry a refused key for minutes, in silence. The first retries may renew a login.
            System::ApiRetry(retry) if retry.error_status == 401 && retry.attempt >= 3 => {
                self.login_refused = true;
                self.interrupt(chat);
            }
            _ => {}
        }
    }

    fn tasks_changed(&self, tasks: Vec<Task>, chat: &mut Chat) {
        let (commands, subagents): (Vec<_>, Vec<_>) =
            tasks.into_iter().partition(|task| task.task_type == TaskType::Other);
        chat.set_has_subagents(!subagents.is_empty());
        // It reports on each finished subagent, in the running turn or in one of its own.
        chat.expects_own_turn |= !subagents.is_empty();
        let listed = |task: Task| BackgroundCommand { id: task.task_id, command: task.description };
        self.list_tasks(commands.into_iter().map(listed).collect(), chat);
    }

    fn list_tasks(&self, mut tasks: Vec<BackgroundCommand>, chat: &mut Chat) {
        for task in &mut tasks {
            if let Some(command) = self.task_commands.get(&task.id).filter(|command| !command.is_empty()) {
                task.command.clone_from(command);
            }
        }
        chat.set_background(tasks);
    }

    fn stream_event(&mut self, event: ApiEvent, chat: &mut Chat) {
        if event.r#type == "message_start" {
            self.meter.note_call(&event.message);
            self.report_context(chat);
            self.streamed_message = event.message.id.unwrap_or_default();
            chat.new_paragraph();
        }
        chat.text(&event.delta.text);
        chat.thinking(&event.delta.thinking);
    }

    fn report_context(&self, chat: &mut Chat) {
        let (used, size) = self.meter.context();
        chat.set_context(used, size);
    }

    fn assistant(&self, message: &ChatMessage, chat: &mut Chat) {
        chat.set_bookmark(&message.uuid);
        let was_streamed = message.message.id.as_ref() == Some(&self.streamed_message);
        // An API error comes as a message too, and again in the result.
        let is_new_text = !was_streamed && message.error.is_null();
        let is_command_output = message.local_command_source.is_some();
        for block in &message.message.content {
            match block.r#type.as_str() {
                "tool_use" => match lenient::read::<ToolInput>(&block.input).todos {
                    Some(todos) if block.name == "TodoWrite" => chat.plan(text::steps(&todos)),
                    _ => chat.tool_called(claude_tools::tool_call(
                        &block.id,
                        &block.name,
                        &block.input,
                        &self.cwd,
                    )),
                },
                "text" if is_command_output && self.compacted => {}
                "text" if is_command_output => {
                    chat.new_paragraph();
                    chat.text(&command_output(&block.text));
                }
                "text" if is_new_text => chat.text(&block.text),
                _ => {}
            }
        }
    }

    fn tool_results(&self, message: &ChatMessage, chat: &mut Chat) {
        chat.set_bookmark(&message.uuid);
        for block in &message.message.content {
            let id = &block.tool_use_id;
            let Some(call) = chat.open_call(id) else { continue };
            let is_refusal = |about: &ToolResultMeta| about.id == *id && about.refused_by == "rule";
            let output = if message.tool_result_meta.iter().any(is_refusal) {
                refusals::claude(&self.rules, call)
            } else {
                text::content(&block.content)
            };
            if let Some(call) = claude_tools::as_it_ran(call, &message.tool_use_result) {
                chat.tool_called(call);
            }
            // The rest of this is advice for the model.
            let is_launch = output.starts_with("Async agent launched");
            chat.tool_finished(id, if is_launch { String::new() } else { output }, block.is_error);
        }
    }

    fn control_response(&mut self, reply: &ControlReply, chat: &mut Chat) {
        let result = &reply.response;
        match self.requests.remove(&reply.request_id) {
            Some(Purpose::Initialize) if result.is_object() => {
                let offered: Offered = lenient::read(result);
                chat.set_commands(offers::claude_commands(&offered));
                self.models = offered.models;
            }
            Some(Purpose::ListRules) => self.rules = lenient::read::<RulesReply>(result).state.rules,
            Some(Purpose::ReadSandbox) => sandbox::claude::reported(result, chat),
            Some(Purpose::ReadTotals) => {
                let usage: UsageReply = lenient::read(result);
                self.meter.start_from(usage.session.model_usage.as_ref());
            }
            Some(Purpose::ReadSettings) if result.is_object() => {
                self.use_configured_model(&lenient::read(result), chat)
            }
            _ => {}
        }
    }

    fn use_configured_model(&self, settings: &SettingsReply, chat: &mut Chat) {
        let configured = self.model_variable.as_deref().or(settings.effective.model.as_deref());
        let model = configured.unwrap_or("default");
        let listed = self.models.iter().find(|listed| listed.value == model);
        let full_name = listed.map_or(model, |listed| &listed.resolved_model);
        if settings.applied.model.as_deref() != Some(full_name) {
            chat.send(control(json!({"subtype": "set_model", "model": model})));
        }
    }

    fn control_request(&self, ControlRequest { request_id, request }: &ControlRequest, chat: &mut Chat) {
        if request.subtype == "can_use_tool" {
            chat.ask(claude_tools::question(request_id, request, &self.cwd));
        } else if request.callback_id == claude_reloads::CALLBACK
            && let Some(guard) = &self.reload_guard
        {
            guard.answer(request_id, chat);
        } else if request.subtype == "hook_callback" {
            chat.send(denials::claude_hook_reply(&chat.permissions.denied, request_id, request));
        } else {
            let reason = "Sconce does not support this request.";
            chat.send(claude_tools::control_response(request_id, "error", "error", reason.into()));
        }
    }

    fn result(&mut self, message: TurnResult, chat: &mut Chat) {
        let login_refused = std::mem::take(&mut self.login_refused);
        let cleared = std::mem::take(&mut self.cleared);
        self.compacted = false;
        chat.add_usage(self.meter.read(&message));
        self.report_context(chat);
        if !message.is_error {
            // A command that it handles by itself may come with no `init`.
            if chat.awaiting_turn {
                chat.start_turn(&message.session_id);
                chat.text(&command_output(&message.result));
            }
            if cleared {
                chat.text("Cleared the conversation. The agent no longer knows what is above.");
            }
            return chat.end_turn(Outcome::Completed);
        }
        let program = Program::of(ProviderKind::Claude);
        let reason =
            if message.errors.is_empty() { message.result } else { text::content(&message.errors.into()) };
        let is_unknown =
            ["No conversation found", "No message found"].iter().any(|words| reason.starts_with(words));
        let sentence = text::error_message(&reason.into());
        let failure = match message.api_error_status {
            _ if login_refused => Some(Failure::login(ProviderKind::Claude)),
            429 => Some(Failure::limit(&sentence, self.limit_resets_at)),
            status => Failure::recognise(ProviderKind::Claude, status, &sentence),
        };
        if chat.in_turn() {
            chat.failure = failure;
            chat.end_turn(Outcome::Failed(sentence));
        } else if self.resuming && is_unknown {
            chat.exit = Some(Exit::CannotResume);
        } else if self.resuming || chat.awaiting_turn {
            match failure {
                Some(failure) => chat.fail_for(failure),
                None => chat.fail(format!("{} could not start: {sentence}", program.name)),
            }
        }
    }
}

impl Driver for Claude {
    fn is_ready_for(&self, _: &str) -> bool {
        !self.requests.values().any(|purpose| {
            matches!(purpose, Purpose::ReadSandbox | Purpose::ReadSettings | Purpose::ReadTotals)
        })
    }

    fn prompt(&mut self, Message { text, images }: Message, chat: &mut Chat) {
        self.reload_guard.iter_mut().for_each(ReloadGuard::note_prompt);
        // It looks for a slash command in the last block.
        let images = images.into_iter().map(|image| {
            json!({"type": "image", "source": {"type": "base64", "media_type": image.mime, "data": image.base64}})
        });
        let content: Value = images.chain([json!({"type": "text", "text": text})]).collect();
        chat.send(json!({"type": "user", "message": {"role": "user", "content": content}}));
    }

    fn respond(&mut self, question: Question, response: &Response, chat: &mut Chat) {
        chat.send(claude_tools::response(question, response));
    }

    fn receive(&mut self, message: &Value, chat: &mut Chat) {
        let starter = lenient::read::<Origin>(message).parent_tool_use_id;
        let starter = starter.as_deref();
        match lenient::read::<Incoming>(message) {
            Incoming::ControlRequest(request) => self.control_request(&request, chat),
            Incoming::ControlResponse(reply) => self.control_response(&reply.response, chat),
            Incoming::ControlCancelRequest(request) => chat.withdraw(&request.request_id),
            Incoming::Assistant(message) => chat.as_subagent(starter, |chat| self.assistant(&message, chat)),
            Incoming::User(message) => chat.as_subagent(starter, |chat| self.tool_results(&message, chat)),
            _ if starter.is_some() => {}
            Incoming::ConversationReset => {
                self.cleared = true;
                self.meter = ClaudeMeter::new(false);
            }
            Incoming::RateLimitEvent(event) => {
                let info = event.rate_limit_info;
                self.limit_resets_at =
                    failure::unix_time(info.resets_at).filter(|_| info.status == "rejected");
            }
            Incoming::System(message) => self.system(message, chat),
            Incoming::StreamEvent(message) => self.stream_event(message.event, chat),
            Incoming::Result(message) => self.result(message, chat),
            Incoming::Unknown => {}
        }
    }

    fn interrupt(&mut self, chat: &mut Chat) {
        chat.send(control(json!({"subtype": "interrupt"})));
    }

    fn stop_background(&mut self, id: &str, chat: &mut Chat) {
        chat.send(control(json!({"subtype": "stop_task", "task_id": id})));
    }
}

fn control(request: Value) -> Value {
    control_with_id(&uuid::Uuid::new_v4().to_string(), request)
}

fn control_with_id(id: &str, request: Value) -> Value {
    json!({"type": "control_request", "request_id": id, "request": request})
}

/// Some commands print markdown, and some print columns for a terminal.
fn command_output(output: &str) -> String {
    let is_columns = !output.starts_with('#') && output.trim().contains('\n') && output.contains("   ");
    if is_columns { text::fenced(output.trim_end()) } else { output.into() }
}
