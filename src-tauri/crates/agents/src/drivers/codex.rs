//! Codex, over the JSON-RPC of `codex app-server`.

use std::collections::{HashMap, HashSet};

use sconce_model::agent::{Ask, BackgroundCommand, ProviderKind, Response, SlashCommand};
use sconce_model::time::Time;
use serde_json::{Value, json};

use super::codex_items::{self, SPARE_SERVER, is_our_server};
use super::meters::CodexMeter;
use super::{Driver, SERVER};
use crate::attachments::Message;
use crate::chat::{Chat, Question};
use crate::limit::{self, Limit};
use crate::program::Program;
use crate::rpc::{self, Calls, Incoming};
use crate::text::{self, items, string};
use crate::{Exit, Launch, Outcome, offers};

pub(crate) const SUBCOMMAND: &str = "app-server";

pub(crate) fn initialize_params() -> Value {
    // Listing and stopping background commands is in the experimental part.
    json!({
        "clientInfo": {"name": "sconce", "title": "Sconce", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {"experimentalApi": true},
    })
}

/// Its slash commands belong to its terminal. These have a request of their own.
pub(crate) fn commands() -> Vec<SlashCommand> {
    [offers::COMPACT, offers::REVIEW].map(offers::command).into()
}

enum Purpose {
    Initialize,
    ReadConfig,
    OpenThread,
    RenewInstructions,
    StartTurn,
    RunCommand,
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
    /// The turn is a `/compact`, which says nothing by itself.
    compacting: bool,
    /// Held back until the commands of an interrupted turn have stopped.
    outcome: Option<Outcome>,
    /// Unfinished items by id, a subagent's too: a request for approval only names its item.
    open_items: HashMap<String, Value>,
    streamed_items: HashSet<String>,
    /// The handle that stops each background command, by item id.
    processes: HashMap<String, Value>,
    meter: CodexMeter,
    limit_resets_at: Option<Time>,
}

impl Codex {
    pub fn start(launch: &Launch, chat: &mut Chat) -> Self {
        let mut calls = Calls::new();
        chat.send(calls.request(Purpose::Initialize, "initialize", initialize_params()));
        chat.set_commands(commands());
        Self {
            launch: launch.clone(),
            calls,
            ready: false,
            thread: String::new(),
            turn: None,
            compacting: false,
            outcome: None,
            open_items: HashMap::new(),
            streamed_items: HashSet::new(),
            processes: HashMap::new(),
            meter: CodexMeter::default(),
            limit_resets_at: None,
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
            "model": super::model(&launch.cli).or(config["model"].as_str()),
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
        // Without these it keeps no checklist, and asks questions only in its own plan mode.
        params["config"]["tools.update_plan.enabled"] = true.into();
        params["config"]["features.default_mode_request_user_input"] = true.into();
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
            (Purpose::StartTurn | Purpose::RunCommand, Ok(_)) | (Purpose::Interrupt, _) => {}
            (Purpose::RunCommand, Err(error)) => {
                chat.start_turn(&self.thread);
                chat.end_turn(Outcome::Failed(refusal(error)));
            }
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
            "turn/started" => self.meter.turn_started(params),
            "thread/tokenUsage/updated" => chat.add_usage(self.meter.read(params)),
            "account/rateLimits/updated" => self.limit_resets_at = last_reset(&params["rateLimits"]),
            "serverRequest/resolved" => {
                let request = params["requestId"].to_string();
                chat.withdraw(&request);
                chat.tool_finished(&codex_items::question_call(&request), text::NO_ANSWER.into(), true);
            }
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
            "turn/plan/updated" => chat.plan(text::steps(&params["plan"], "step")),
            "item/completed" if item["type"] == "contextCompaction" && self.compacting => {
                chat.text(text::COMPACTED)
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
                let outcome = outcome(&params["turn"]);
                if let Outcome::Failed(sentence) = &outcome
                    && (params["turn"]["error"]["codexErrorInfo"] == "usageLimitExceeded"
                        || limit::is_named_in(sentence))
                {
                    chat.limit = Some(Limit::new(sentence, self.limit_resets_at));
                }
                self.call(Purpose::ListCommands(outcome), "thread/backgroundTerminals/list", json!({}), chat);
            }
            _ => {}
        }
    }
}

impl Driver for Codex {
    fn is_ready_for(&self, _: &str) -> bool {
        self.ready
    }

    fn prompt(&mut self, Message { text, images }: Message, chat: &mut Chat) {
        let command = text::slash_command(&text);
        self.compacting = matches!(command, Some(("compact", _)));
        match command {
            Some(("compact", _)) => self.call(Purpose::RunCommand, "thread/compact/start", json!({}), chat),
            Some(("review", instructions)) => {
                let target = match instructions {
                    "" => json!({"type": "uncommittedChanges"}),
                    _ => json!({"type": "custom", "instructions": instructions}),
                };
                self.call(Purpose::RunCommand, "review/start", json!({"target": target}), chat);
            }
            _ => {
                let images = images.iter().map(|image| {
                    json!({"type": "image", "url": format!("data:{};base64,{}", image.mime, image.base64)})
                });
                let input: Value =
                    [json!({"type": "text", "text": text})].into_iter().chain(images).collect();
                self.call(Purpose::StartTurn, "turn/start", json!({"input": input}), chat);
            }
        }
    }

    fn respond(&mut self, question: Question, response: &Response, chat: &mut Chat) {
        if let Response::Answers { answers } = response {
            codex_items::answer(question, answers, chat);
        }
    }

    fn receive(&mut self, message: &Value, chat: &mut Chat) {
        match self.calls.classify(message) {
            Some(Incoming::Reply(purpose, reply)) => self.reply(purpose, reply, chat),
            Some(Incoming::Notification { method, params }) => self.notification(method, params, chat),
            Some(Incoming::Request { id, method, params }) => {
                let item = self.open_items.get(string(&params["itemId"])).unwrap_or(&Value::Null);
                match codex_items::question(id, method, params, item) {
                    Some(question) => {
                        // Codex has no item for its own questions, and the transcript should keep them.
                        if question.request.ask != Ask::Permission {
                            chat.tool_called(question.request.call.clone());
                        }
                        chat.ask(question);
                    }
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

/// Work can go on once every window that is used up has reset.
fn last_reset(limits: &Value) -> Option<Time> {
    let windows = [&limits["primary"], &limits["secondary"]].into_iter();
    let used_up = windows.filter(|window| window["usedPercent"].as_f64() >= Some(100.0));
    used_up.filter_map(|window| limit::unix_time(&window["resetsAt"])).max()
}

fn refusal(error: &Value) -> String {
    let (program, reason) = (Program::of(ProviderKind::Codex), text::error_message(error));
    // How it names a method or a value that it does not have.
    match reason.split_once("unknown variant `").and_then(|(_, rest)| rest.split_once('`')) {
        Some((lacking, _)) => program.with_install_hint(program.too_old(lacking)),
        None => format!("Codex refused the request: {reason}"),
    }
}
