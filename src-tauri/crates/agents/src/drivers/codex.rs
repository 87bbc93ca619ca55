//! Codex, over the JSON-RPC of `codex app-server`.

use std::collections::{HashMap, HashSet};

use sconce_model::agent::{BackgroundCommand, ProviderKind};
use serde_json::{Value, json};

use super::codex_items::{self, SPARE_SERVER, is_our_server};
use super::{Driver, SERVER};
use crate::chat::Chat;
use crate::program::Program;
use crate::rpc::{self, Calls, Incoming};
use crate::text::{self, items, string};
use crate::{Exit, Launch, Outcome};

pub(crate) const SUBCOMMAND: &str = "app-server";

pub(crate) fn initialize_params() -> Value {
    // Listing and stopping background commands is in the experimental part.
    json!({
        "clientInfo": {"name": "sconce", "title": "Sconce", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {"experimentalApi": true},
    })
}

enum Purpose {
    Initialize,
    ReadConfig,
    OpenThread,
    RenewInstructions,
    StartTurn,
    /// The turn is over, but which of its commands still run is not known yet.
    ListCommands(Outcome),
    StopCommand,
    Interrupt,
}

pub(super) struct Codex {
    launch: Launch,
    calls: Calls<Purpose>,
    ready: bool,
    thread: String,
    turn: Option<String>,
    /// Held back until the commands of an interrupted turn have stopped.
    outcome: Option<Outcome>,
    /// Unfinished items by id, a subagent's too: a request for approval only names its item.
    open_items: HashMap<String, Value>,
    streamed_items: HashSet<String>,
    /// The handle that stops each background command, by item id.
    processes: HashMap<String, Value>,
}

impl Codex {
    pub fn start(launch: &Launch, chat: &mut Chat) -> Self {
        let mut calls = Calls::new();
        chat.send(calls.request(Purpose::Initialize, "initialize", initialize_params()));
        Self {
            launch: launch.clone(),
            calls,
            ready: false,
            thread: String::new(),
            turn: None,
            outcome: None,
            open_items: HashMap::new(),
            streamed_items: HashSet::new(),
            processes: HashMap::new(),
        }
    }

    fn call(&mut self, purpose: Purpose, method: &str, mut params: Value, chat: &mut Chat) {
        params["threadId"] = self.thread.as_str().into();
        chat.send(self.calls.request(purpose, method, params));
    }

    fn open_thread(&mut self, config: &Value, chat: &mut Chat) {
        let launch = &self.launch;
        let name_is_taken = config["mcp_servers"][SERVER].is_object();
        let server = if name_is_taken { SPARE_SERVER } else { SERVER };
        // Approval is the gate, as on the other CLIs. The sandbox would leave empty folders in the project.
        let mut params = json!({
            "model": super::model(launch),
            "developerInstructions": launch.system_prompt,
            "approvalPolicy": "untrusted",
            "approvalsReviewer": "user",
            "sandbox": "danger-full-access",
            "config": {format!("mcp_servers.{server}"): {
                "url": launch.tools.url,
                "http_headers": {"Authorization": super::authorization(&launch.tools)},
                "default_tools_approval_mode": "approve",
            }},
        });
        if name_is_taken {
            params["config"][format!("mcp_servers.{SERVER}.enabled")] = false.into();
        }
        // Given a `cwd` at the start of a thread, Codex would mark it as trusted in the user's config.toml.
        let mut method = "thread/start";
        if let Some(resume) = &launch.resume {
            method = "thread/resume";
            params["threadId"] = resume.conversation.as_str().into();
            params["cwd"] = launch.cwd.to_string_lossy().into();
            params["excludeTurns"] = true.into();
        }
        chat.send(self.calls.request(Purpose::OpenThread, method, params));
    }

    /// A resumed thread ignores `developerInstructions`.
    fn renew_instructions(&mut self, chat: &mut Chat) {
        let text = format!(
            "Sconce's earlier instructions no longer apply. These do:\n\n{}",
            self.launch.system_prompt
        );
        let item = json!({"type": "message", "role": "developer", "content": [{"type": "input_text", "text": text}]});
        self.call(Purpose::RenewInstructions, "thread/inject_items", json!({"items": [item]}), chat);
    }

    fn reply(&mut self, purpose: Purpose, reply: Result<&Value, &Value>, chat: &mut Chat) {
        let resuming = self.launch.resume.is_some();
        match (purpose, reply) {
            (Purpose::Initialize, Ok(_)) => {
                chat.send(rpc::notification("initialized", json!({})));
                let params = json!({"cwd": self.launch.cwd.to_string_lossy()});
                chat.send(self.calls.request(Purpose::ReadConfig, "config/read", params));
            }
            (Purpose::ReadConfig, Ok(result)) => self.open_thread(&result["config"], chat),
            (Purpose::OpenThread, Ok(result)) => {
                self.thread = string(&result["thread"]["id"]).into();
                self.ready = !resuming;
                if resuming {
                    self.renew_instructions(chat);
                }
            }
            (Purpose::OpenThread, Err(_)) if resuming => chat.exit = Some(Exit::CannotResume),
            (Purpose::RenewInstructions, Ok(_)) => self.ready = true,
            (Purpose::StartTurn, Ok(_)) | (Purpose::Interrupt, _) => {}
            (Purpose::ListCommands(outcome), reply) => {
                self.settle_commands(reply.map_or(&[], |result| items(&result["data"])), &outcome, chat);
                self.outcome = Some(outcome);
                self.end_turn_once_stopped(chat);
            }
            (Purpose::StopCommand, _) => self.end_turn_once_stopped(chat),
            (_, Err(error)) => chat.fail(refusal(error)),
        }
    }

    /// Codex lets every command outlive its turn. Those of an interrupted turn end; the rest are listed.
    fn settle_commands(&mut self, running: &[Value], outcome: &Outcome, chat: &mut Chat) {
        let mut listed = Vec::new();
        self.processes.clear();
        for command in running {
            let id = string(&command["itemId"]);
            self.processes.insert(id.into(), command["processId"].clone());
            if chat.open_call(id).is_some() && (chat.interrupting || *outcome == Outcome::Interrupted) {
                self.stop_background(id, chat);
            } else if self.open_items.contains_key(id) {
                chat.tool_finished(id, "Still running in the background.".into(), false);
                listed.push(BackgroundCommand { id: id.into(), command: string(&command["command"]).into() });
            }
        }
        chat.set_background(listed);
    }

    fn end_turn_once_stopped(&mut self, chat: &mut Chat) {
        if !self.calls.any_waiting(|purpose| matches!(purpose, Purpose::StopCommand))
            && let Some(outcome) = self.outcome.take()
        {
            chat.end_turn(outcome);
        }
    }

    fn notification(&mut self, method: &str, params: &Value, chat: &mut Chat) {
        let item = &params["item"];
        let item_id = string(&item["id"]);
        match method {
            "item/started" => _ = self.open_items.insert(item_id.into(), item.clone()),
            "item/completed" => _ = self.open_items.remove(item_id),
            "serverRequest/resolved" => chat.withdraw(&params["requestId"].to_string()),
            "mcpServer/startupStatus/updated" if is_our_server(&params["name"]) => {
                chat.set_tools_available(params["status"] != "failed");
            }
            _ => {}
        }
        // Subagents have threads of their own.
        if params["threadId"] != *self.thread {
            return;
        }
        match method {
            "turn/started" => {
                self.turn = Some(string(&params["turn"]["id"]).into());
                chat.start_turn(&self.thread);
            }
            "item/agentMessage/delta" => {
                self.streamed_items.insert(string(&params["itemId"]).into());
                chat.text(string(&params["delta"]));
            }
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                chat.thinking(string(&params["delta"]))
            }
            "item/reasoning/summaryPartAdded" if params["summaryIndex"] != 0 => chat.thinking("\n\n"),
            "item/started" if item["type"] == "agentMessage" => chat.new_paragraph(),
            "item/completed" if item["type"] == "agentMessage" => {
                let was_streamed = self.streamed_items.remove(item_id);
                chat.text(if was_streamed { "" } else { string(&item["text"]) });
            }
            "item/started" => codex_items::started(item, chat),
            "item/completed" => {
                codex_items::completed(item, chat);
                chat.retain_background(|command| command.id != item_id);
            }
            "turn/completed" => {
                self.turn = None;
                let purpose = Purpose::ListCommands(outcome(&params["turn"]));
                self.call(purpose, "thread/backgroundTerminals/list", json!({}), chat);
            }
            _ => {}
        }
    }
}

impl Driver for Codex {
    fn is_ready(&self) -> bool {
        self.ready
    }

    fn prompt(&mut self, text: &str, chat: &mut Chat) {
        self.call(Purpose::StartTurn, "turn/start", json!({"input": [{"type": "text", "text": text}]}), chat);
    }

    fn receive(&mut self, message: &Value, chat: &mut Chat) {
        match self.calls.classify(message) {
            Some(Incoming::Reply(purpose, reply)) => self.reply(purpose, reply, chat),
            Some(Incoming::Notification { method, params }) => self.notification(method, params, chat),
            Some(Incoming::Request { id, method, params }) => {
                let item = self.open_items.get(string(&params["itemId"])).unwrap_or(&Value::Null);
                match codex_items::question(id, method, params, item) {
                    Some(question) => chat.ask(question),
                    None => chat.send(rpc::unsupported(id, method)),
                }
            }
            None => {}
        }
    }

    fn interrupt(&mut self, chat: &mut Chat) {
        if let Some(turn) = self.turn.clone() {
            self.call(Purpose::Interrupt, "turn/interrupt", json!({"turnId": turn}), chat);
        }
    }

    fn stop_background(&mut self, id: &str, chat: &mut Chat) {
        if let Some(process) = self.processes.get(id) {
            let params = json!({"processId": process});
            self.call(Purpose::StopCommand, "thread/backgroundTerminals/terminate", params, chat);
        }
    }
}

fn outcome(turn: &Value) -> Outcome {
    let error = &turn["error"];
    let info = &error["codexErrorInfo"];
    let has_401 = |details: &Value| details["httpStatusCode"] == 401;
    let login_refused =
        info == "unauthorized" || info.as_object().is_some_and(|info| info.values().any(has_401));
    match string(&turn["status"]) {
        "interrupted" => Outcome::Interrupted,
        "failed" if login_refused => Outcome::Failed(Program::of(ProviderKind::Codex).how_to_log_in()),
        "failed" => Outcome::Failed(text::error_message(error)),
        _ => Outcome::Completed,
    }
}

fn refusal(error: &Value) -> String {
    let (program, reason) = (Program::of(ProviderKind::Codex), text::error_message(error));
    // How it names a method or a value that it does not have.
    match reason.split_once("unknown variant `").and_then(|(_, rest)| rest.split_once('`')) {
        Some((lacking, _)) => program.with_install_hint(program.too_old(lacking)),
        None => format!("Codex refused the request: {reason}"),
    }
}
