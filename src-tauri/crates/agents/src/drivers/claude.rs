//! Claude Code, over its stream-json protocol.

use std::collections::HashMap;
use std::io;

use sconce_model::agent::{BackgroundCommand, PermissionRequest, ProviderKind, ToolCall, ToolKind};
use serde_json::{Value, json};

use super::{Driver, SERVER};
use crate::chat::{Chat, Question};
use crate::process::Invocation;
use crate::program::Program;
use crate::scratch::Scratch;
use crate::text::{self, items, string};
use crate::{Exit, Launch, Outcome};

pub(super) fn configure(launch: &Launch, scratch: &Scratch, invocation: &mut Invocation) -> io::Result<()> {
    // Without `alwaysLoad` the model would have to search for Sconce's tools first.
    let servers = json!({"mcpServers": {SERVER: {
        "type": "http",
        "url": launch.tools.url,
        "headers": {"Authorization": super::authorization(&launch.tools)},
        "alwaysLoad": true,
    }}});
    invocation.add(["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]);
    invocation.add(["--include-partial-messages", "--permission-prompt-tool", "stdio"]);
    invocation.add(["--permission-mode", "manual", "--allowedTools", &format!("mcp__{SERVER}")]);
    // A chat has no form to answer this tool in, so the model asks in words instead.
    invocation.add(["--disallowedTools", "AskUserQuestion"]);
    invocation.add(["--system-prompt-snapshot", "off", "--append-system-prompt-file"]);
    invocation.add([scratch.write("prompt.md", &launch.system_prompt)?]);
    invocation.add(["--mcp-config"]);
    invocation.add([scratch.write("mcp.json", &servers.to_string())?]);
    invocation.add(super::model(launch).map(|model| format!("--model={model}")));
    invocation.add(launch.resume.iter().flat_map(|resume| ["--resume", &resume.conversation]));
    Ok(())
}

pub(super) struct Claude {
    /// Asked to resume, and no turn has shown yet that it could.
    resuming: bool,
    /// The message whose text came as deltas, and so must not be shown again when it comes whole.
    streamed_message: String,
    /// The command of each task, which the list of tasks only describes.
    task_commands: HashMap<String, String>,
    login_refused: bool,
}

impl Claude {
    pub fn new(launch: &Launch) -> Self {
        Self {
            resuming: launch.resume.is_some(),
            streamed_message: String::new(),
            task_commands: HashMap::new(),
            login_refused: false,
        }
    }

    fn system(&mut self, message: &Value, chat: &mut Chat) {
        match string(&message["subtype"]) {
            "init" => {
                self.resuming = false;
                let ours = items(&message["mcp_servers"]).iter().find(|server| server["name"] == SERVER);
                let status = ours.map(|server| string(&server["status"]));
                chat.set_tools_available(matches!(status, Some("connected" | "pending")));
                chat.start_turn(string(&message["session_id"]));
            }
            "background_tasks_changed" => {
                let tasks = items(&message["tasks"]).iter().map(|task| BackgroundCommand {
                    id: string(&task["task_id"]).into(),
                    command: string(&task["description"]).into(),
                });
                self.list_tasks(tasks.collect(), chat);
            }
            "task_started" => {
                if let Some(call) = chat.open_call(string(&message["tool_use_id"])) {
                    self.task_commands.insert(string(&message["task_id"]).into(), call.subject.clone());
                    self.list_tasks(chat.background().to_vec(), chat);
                }
            }
            // It would retry a refused key for minutes, in silence. The first retries may renew a login.
            "api_retry" if message["error_status"] == 401 && message["attempt"].as_u64() >= Some(3) => {
                self.login_refused = true;
                self.interrupt(chat);
            }
            _ => {}
        }
    }

    fn list_tasks(&self, mut tasks: Vec<BackgroundCommand>, chat: &mut Chat) {
        for task in &mut tasks {
            if let Some(command) = self.task_commands.get(&task.id).filter(|command| !command.is_empty()) {
                task.command.clone_from(command);
            }
        }
        chat.set_background(tasks);
    }

    fn stream_event(&mut self, event: &Value, chat: &mut Chat) {
        if event["type"] == "message_start" {
            self.streamed_message = string(&event["message"]["id"]).into();
            chat.new_paragraph();
        }
        chat.text(string(&event["delta"]["text"]));
        chat.thinking(string(&event["delta"]["thinking"]));
    }

    fn assistant(&self, message: &Value, chat: &mut Chat) {
        // An API error comes as a message too, and again in the result.
        let is_new_text = message["message"]["id"] != *self.streamed_message && message["error"].is_null();
        for block in items(&message["message"]["content"]) {
            match string(&block["type"]) {
                "tool_use" => chat.tool_called(tool_call(&block["id"], &block["name"], &block["input"])),
                "text" if is_new_text => chat.text(string(&block["text"])),
                _ => {}
            }
        }
    }

    fn result(&mut self, message: &Value, chat: &mut Chat) {
        let login_refused = std::mem::take(&mut self.login_refused);
        if message["is_error"] != true {
            // A command that it handles by itself may come with no `init`.
            if chat.awaiting_turn {
                chat.start_turn(string(&message["session_id"]));
            }
            return chat.end_turn(Outcome::Completed);
        }
        let program = Program::of(ProviderKind::Claude);
        let reason = text::content(
            message.get("errors").filter(|errors| !items(errors).is_empty()).unwrap_or(&message["result"]),
        );
        let sentence = if login_refused || reason.starts_with("Not logged in") {
            program.how_to_log_in()
        } else {
            text::error_message(&reason.into())
        };
        if chat.in_turn() {
            chat.end_turn(Outcome::Failed(sentence));
        } else if self.resuming {
            chat.exit = Some(Exit::CannotResume);
        } else if chat.awaiting_turn {
            chat.fail(format!("{} could not start: {sentence}", program.name));
        }
    }
}

impl Driver for Claude {
    fn is_ready(&self) -> bool {
        true
    }

    fn prompt(&mut self, text: &str, chat: &mut Chat) {
        chat.send(json!({"type": "user", "message": {"role": "user", "content": text}}));
    }

    fn receive(&mut self, message: &Value, chat: &mut Chat) {
        // A subagent's work shows as the one call that started it. Its questions still come through.
        let from_subagent = message["parent_tool_use_id"].is_string();
        match string(&message["type"]) {
            "control_request" => control_request(message, chat),
            "control_cancel_request" => chat.withdraw(string(&message["request_id"])),
            _ if from_subagent => {}
            "system" => self.system(message, chat),
            "stream_event" => self.stream_event(&message["event"], chat),
            "assistant" => self.assistant(message, chat),
            "user" => {
                for block in items(&message["message"]["content"]) {
                    let output = text::content(&block["content"]);
                    chat.tool_finished(string(&block["tool_use_id"]), output, block["is_error"] == true);
                }
            }
            "result" => self.result(message, chat),
            _ => {}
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
    json!({"type": "control_request", "request_id": uuid::Uuid::new_v4().to_string(), "request": request})
}

fn control_request(message: &Value, chat: &mut Chat) {
    let (id, request) = (string(&message["request_id"]), &message["request"]);
    let respond = |subtype: &str, field: &str, value: Value| json!({"type": "control_response", "response": {"subtype": subtype, "request_id": id, field: value}});
    if request["subtype"] != "can_use_tool" {
        return chat.send(respond("error", "error", "Sconce does not support this request.".into()));
    }
    let input = &request["input"];
    let call = tool_call(&request["tool_use_id"], &request["tool_name"], input);
    let diff = match call.name.as_str() {
        "Edit" => Some(text::diff(string(&input["old_string"]), string(&input["new_string"]))),
        "Write" => Some(text::diff(&current_text(&call.subject), string(&input["content"]))),
        _ => None,
    };
    chat.ask(Question {
        edited_paths: ["file_path", "notebook_path"]
            .iter()
            .filter_map(|key| input[key].as_str())
            .map(Into::into)
            .collect(),
        request: PermissionRequest {
            id: id.into(),
            call: ToolCall { diff, ..call },
            ask: Default::default(),
        },
        allow: respond("success", "response", json!({"behavior": "allow", "updatedInput": input})),
        deny: respond("success", "response", json!({"behavior": "deny", "message": "The user denied this."})),
    });
}

fn tool_call(id: &Value, name: &Value, input: &Value) -> ToolCall {
    let name = string(name);
    let ours = name.strip_prefix(&format!("mcp__{SERVER}__"));
    let kind = match name {
        _ if ours.is_some() => ToolKind::Sconce,
        "Bash" | "PowerShell" | "Monitor" => ToolKind::Shell,
        "Read" => ToolKind::Read,
        "Edit" | "Write" | "NotebookEdit" => ToolKind::Edit,
        "Grep" | "Glob" | "WebSearch" => ToolKind::Search,
        "WebFetch" => ToolKind::Fetch,
        _ => ToolKind::Other,
    };
    ToolCall {
        diff: None,
        id: string(id).into(),
        name: ours.unwrap_or(name).into(),
        kind,
        subject: text::subject(input).filter(|_| ours.is_none()).unwrap_or_default().into(),
        input: text::arguments(input),
    }
}

/// What a write would replace. Empty for a new file, and for one that is too large or odd to show.
fn current_text(path: &str) -> String {
    let is_showable = std::fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() < 1 << 20);
    is_showable.then(|| std::fs::read_to_string(path).ok()).flatten().unwrap_or_default()
}
