//! Gemini CLI, opencode and any other agent that speaks version 1 of the Agent Client Protocol.

use std::collections::HashMap;
use std::io;

use sconce_model::agent::{BackgroundCommand, PermissionMode, ProviderKind, ToolKind};
use serde_json::{Value, json};

use super::acp_tools::Report;
use super::{Driver, SERVER};
use crate::chat::Chat;
use crate::process::Invocation;
use crate::process::branch::Branch;
use crate::program::Program;
use crate::rpc::{self, Calls, Incoming};
use crate::scratch::Scratch;
use crate::text::{self, items, string};
use crate::{Exit, Launch, Outcome, environment};

pub(crate) fn initialize_params() -> Value {
    let client = json!({"name": "sconce", "title": "Sconce", "version": env!("CARGO_PKG_VERSION")});
    json!({"protocolVersion": 1, "clientCapabilities": {}, "clientInfo": client})
}

/// Gemini gives the code for "authentication required" to other failures too.
pub(crate) fn is_logged_out(error: &Value) -> bool {
    let message = string(&error["message"]).to_lowercase();
    error["code"] == -32000 && ["auth", "key", "log in", "login"].iter().any(|word| message.contains(word))
}

pub(crate) fn configure(
    kind: ProviderKind,
    system_prompt: &str,
    permissions: PermissionMode,
    scratch: &Scratch,
    invocation: &mut Invocation,
) -> io::Result<()> {
    match kind {
        ProviderKind::Gemini => {
            // Outside a code fence it would take each `@word` for a file to import.
            let longest_run = system_prompt.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run + 3);
            scratch.write(
                "GEMINI.md",
                &format!("Follow these instructions:\n{fence}\n{system_prompt}\n{fence}\n"),
            )?;
            invocation.add(["--acp", "--approval-mode", "default"]);
            // In a folder that it does not trust, it drops Sconce's tools without a word.
            invocation.add(["--skip-trust", "--include-directories"]);
            invocation.add([scratch.path()]);
            environment::set(&mut invocation.environment, "GEMINI_CLI_NO_RELAUNCH", "true");
        }
        ProviderKind::Opencode => {
            const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
            let prompt = scratch.write("prompt.md", system_prompt)?;
            let given = environment::variable(&invocation.environment, CONFIG).unwrap_or_default();
            let config = opencode_config(&given.to_string_lossy(), &prompt.to_string_lossy(), permissions);
            invocation.add(["acp"]);
            environment::set(&mut invocation.environment, CONFIG, config.to_string());
            // It also serves an HTTP API on loopback, open to every local user unless it has a password.
            let password = uuid::Uuid::new_v4().to_string();
            environment::set(&mut invocation.environment, "OPENCODE_SERVER_PASSWORD", password);
        }
        _ => {}
    }
    Ok(())
}

/// Adds to the configuration that the user may have put in the same variable.
fn opencode_config(given: &str, prompt_file: &str, permissions: PermissionMode) -> Value {
    let mut config = Value::Object(serde_json::from_str(given).unwrap_or_default());
    config["instructions"] = [items(&config["instructions"]), &[prompt_file.into()]].concat().into();
    if !config["permission"].is_object() {
        config["permission"] = config["permission"].as_str().map_or(json!({}), |rule| json!({"*": rule}));
    }
    config["permission"][format!("{SERVER}_*")] = "allow".into();
    if permissions != PermissionMode::Full {
        for tool in ["bash", "edit", "webfetch"] {
            config["permission"][tool] = "ask".into();
        }
    }
    config
}

enum Purpose {
    Initialize,
    OpenSession,
    SetModel,
    Prompt,
}

pub(super) struct Acp {
    launch: Launch,
    process_id: u32,
    calls: Calls<Purpose>,
    ready: bool,
    session: String,
    /// ACP has no system prompt, so an agent that Sconce cannot configure gets it with the first message.
    unsent_instructions: Option<String>,
    slash_commands: Vec<String>,
    reports: HashMap<String, Report>,
    background: HashMap<String, Branch>,
}

impl Acp {
    pub fn start(launch: &Launch, process_id: u32, chat: &mut Chat) -> Self {
        let mut calls = Calls::new();
        chat.send(calls.request(Purpose::Initialize, "initialize", initialize_params()));
        let in_message = launch.cli.kind == ProviderKind::Acp && !launch.system_prompt.is_empty();
        Self {
            launch: launch.clone(),
            process_id,
            calls,
            ready: false,
            session: String::new(),
            unsent_instructions: in_message.then(|| launch.system_prompt.clone()),
            slash_commands: Vec::new(),
            reports: HashMap::new(),
            background: HashMap::new(),
        }
    }

    fn call(&mut self, purpose: Purpose, method: &str, mut params: Value, chat: &mut Chat) {
        params["sessionId"] = self.session.as_str().into();
        chat.send(self.calls.request(purpose, method, params));
    }

    fn open_session(&mut self, capabilities: &Value, chat: &mut Chat) {
        let tools = &self.launch.tools;
        let header = json!({"name": "Authorization", "value": super::authorization(tools)});
        let server = json!({"type": "http", "name": SERVER, "url": tools.url, "headers": [header]});
        let speaks_http = capabilities["mcpCapabilities"]["http"] == true;
        chat.set_tools_available(speaks_http);
        let servers = Vec::from_iter(speaks_http.then_some(server));
        let params = json!({"cwd": self.launch.cwd.to_string_lossy(), "mcpServers": servers});

        let Some(resume) = &self.launch.resume else {
            return chat.send(self.calls.request(Purpose::OpenSession, "session/new", params));
        };
        self.session.clone_from(&resume.conversation);
        if capabilities["sessionCapabilities"]["resume"].is_object() {
            self.call(Purpose::OpenSession, "session/resume", params, chat);
        } else if capabilities["loadSession"] == true {
            self.call(Purpose::OpenSession, "session/load", params, chat);
        } else {
            chat.exit = Some(Exit::CannotResume);
        }
    }

    fn set_model(&mut self, session: &Value, chat: &mut Chat) {
        let option = items(&session["configOptions"]).iter().find(|option| option["category"] == "model");
        let (method, params) = match (super::model(&self.launch), option) {
            (None, _) => return self.ready = true,
            (Some(model), None) => ("session/set_model", json!({"modelId": model})),
            (Some(model), Some(option)) => {
                ("session/set_config_option", json!({"configId": option["id"], "value": model}))
            }
        };
        self.call(Purpose::SetModel, method, params, chat);
    }

    fn reply(&mut self, purpose: Purpose, reply: Result<&Value, &Value>, chat: &mut Chat) {
        let program = Program::of(self.launch.cli.kind);
        match (purpose, reply) {
            (Purpose::Initialize, Ok(result)) => self.open_session(&result["agentCapabilities"], chat),
            (Purpose::OpenSession, Ok(result)) => {
                if let Some(session) = result["sessionId"].as_str() {
                    self.session = session.into();
                }
                self.set_model(result, chat);
            }
            (Purpose::SetModel, Ok(_)) => self.ready = true,
            (Purpose::Prompt, reply) => {
                self.reports.clear();
                chat.end_turn(match reply {
                    Ok(result) => outcome(string(&result["stopReason"])),
                    Err(error) if is_logged_out(error) => Outcome::Failed(program.how_to_log_in()),
                    Err(error) => Outcome::Failed(text::error_message(error)),
                });
            }
            (_, Err(error)) if is_logged_out(error) => chat.fail(program.how_to_log_in()),
            (Purpose::OpenSession, Err(_)) if self.launch.resume.is_some() => {
                chat.exit = Some(Exit::CannotResume)
            }
            (Purpose::SetModel, Err(error)) => chat.fail(format!(
                "{} cannot use the model that is set for this provider: {}",
                program.name,
                text::error_message(error)
            )),
            (_, Err(error)) => {
                chat.fail(format!("{} could not start: {}", program.name, text::error_message(error)))
            }
        }
    }

    fn update(&mut self, update: &Value, chat: &mut Chat) {
        match string(&update["sessionUpdate"]) {
            "available_commands_update" => {
                let commands = items(&update["availableCommands"]).iter();
                self.slash_commands = commands.map(|command| string(&command["name"]).into()).collect();
            }
            // The replay of a loaded conversation.
            _ if !chat.in_turn() => {}
            "agent_message_chunk" => chat.text(string(&update["content"]["text"])),
            "agent_thought_chunk" => chat.thinking(string(&update["content"]["text"])),
            "tool_call" | "tool_call_update" => {
                let report = self.report(update);
                if report.finished {
                    return;
                }
                let call = report.call();
                chat.tool_called(call.clone());
                if let status @ ("completed" | "failed") = string(&update["status"]) {
                    report.finished = true;
                    let output = report.output();
                    if call.kind == ToolKind::Shell {
                        self.watch_background(
                            &output,
                            BackgroundCommand { id: call.id.clone(), command: call.subject },
                            chat,
                        );
                    }
                    chat.tool_finished(&call.id, output, status == "failed");
                }
            }
            _ => {}
        }
    }

    fn report(&mut self, fields: &Value) -> &mut Report {
        let report =
            self.reports.entry(string(&fields["toolCallId"]).into()).or_insert_with(|| Report::new(fields));
        report.merge(fields);
        report
    }

    /// ACP has no word for a background command. Gemini names its process in the tool's output.
    fn watch_background(&mut self, output: &str, command: BackgroundCommand, chat: &mut Chat) {
        let id =
            output.strip_prefix("Command moved to background (PID: ").and_then(|rest| rest.split_once(')'));
        if let Some(branch) = id.and_then(|(id, _)| Branch::find(self.process_id, id.parse().ok()?)) {
            self.background.insert(command.id.clone(), branch);
            chat.set_background([chat.background(), &[command]].concat());
        }
    }
}

impl Driver for Acp {
    fn is_ready(&self) -> bool {
        self.ready
    }

    fn prompt(&mut self, text: &str, chat: &mut Chat) {
        // opencode drops a message that starts with a slash, such as a path, unless it names a command.
        let command = text.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
        let is_unknown = command.is_some_and(|name| !self.slash_commands.iter().any(|known| known == name));
        let as_text = is_unknown.then(|| "What follows is a message, not a command.".to_owned());
        let instructions = self.unsent_instructions.take().or(as_text);
        let instructions =
            instructions.map(|text| format!("<sconce-instructions>\n{text}\n</sconce-instructions>\n\n"));
        let blocks = instructions.as_deref().into_iter().chain([text]);
        let blocks: Vec<_> = blocks.map(|text| json!({"type": "text", "text": text})).collect();
        self.call(Purpose::Prompt, "session/prompt", json!({"prompt": blocks}), chat);
        chat.start_turn(&self.session);
    }

    fn receive(&mut self, message: &Value, chat: &mut Chat) {
        match self.calls.classify(message) {
            Some(Incoming::Reply(purpose, reply)) => self.reply(purpose, reply, chat),
            Some(Incoming::Notification { method: "session/update", params }) => {
                if params["sessionId"] == *self.session {
                    self.update(&params["update"], chat);
                }
            }
            Some(Incoming::Request { id, method: "session/request_permission", params }) => {
                let question = self.report(&params["toolCall"]).question(id, items(&params["options"]));
                chat.tool_called(question.request.call.clone());
                chat.ask(question);
            }
            Some(Incoming::Request { id, method, .. }) => chat.send(rpc::unsupported(id, method)),
            Some(Incoming::Notification { .. }) | None => {}
        }
    }

    fn interrupt(&mut self, chat: &mut Chat) {
        chat.send(rpc::notification("session/cancel", json!({"sessionId": self.session})));
        // The agent waits for these answers even after a cancel. A question's id is its request's, as JSON.
        for id in chat.withdraw_all().iter().filter_map(|id| serde_json::from_str(id).ok()) {
            chat.send(rpc::reply(&id, json!({"outcome": {"outcome": "cancelled"}})));
        }
    }

    fn stop_background(&mut self, id: &str, _: &mut Chat) {
        if let Some(branch) = self.background.get(id) {
            branch.end();
        }
    }

    fn tick(&mut self, chat: &mut Chat) {
        self.background.retain(|_, branch| branch.is_running());
        chat.retain_background(|command| self.background.contains_key(&command.id));
    }
}

fn outcome(stop_reason: &str) -> Outcome {
    match stop_reason {
        "cancelled" => Outcome::Interrupted,
        "refusal" => Outcome::Failed("The model refused to go on.".into()),
        "max_tokens" => Outcome::Failed("The model reached its limit of tokens.".into()),
        "max_turn_requests" => Outcome::Failed("The agent reached its limit of steps for one turn.".into()),
        _ => Outcome::Completed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_inline_opencode_configuration_survives() {
        let given = r#"{"model": "a/b", "instructions": ["mine.md"], "permission": "allow"}"#;
        let expected = json!({
            "model": "a/b",
            "instructions": ["mine.md", "prompt.md"],
            "permission": {"*": "allow", "sconce_*": "allow", "bash": "ask", "edit": "ask", "webfetch": "ask"},
        });
        assert_eq!(opencode_config(given, "prompt.md", PermissionMode::Ask), expected);
    }
}
