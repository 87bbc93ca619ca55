//! What Sconce reads of Claude Code's stream-json messages.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::lenient::lenient_structs;
use crate::text::{AskedQuestion, Step};

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Incoming {
    ControlRequest(ControlRequest),
    ControlCancelRequest(ControlRequest),
    ControlResponse(ControlResponse),
    ConversationReset,
    RateLimitEvent(RateLimitEvent),
    System(System),
    StreamEvent(StreamEvent),
    Assistant(ChatMessage),
    User(ChatMessage),
    Result(TurnResult),
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
pub(crate) enum System {
    Init(Init),
    Status(Status),
    CompactBoundary(CompactBoundary),
    BackgroundTasksChanged(TaskList),
    SessionStateChanged(SessionState),
    TaskStarted(Task),
    /// A task has ended.
    TaskNotification(Task),
    ApiRetry(ApiRetry),
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TaskType {
    LocalAgent,
    LocalWorkflow,
    /// A shell command or a monitor, which may never end.
    #[default]
    #[serde(other)]
    Other,
}

lenient_structs! {
    /// Any message may come from a subagent.
    struct Origin {
        parent_tool_use_id: Option<String>,
    }

    struct Init {
        session_id: String,
        mcp_servers: Vec<McpServer>,
    }

    struct McpServer {
        name: String,
        status: String,
    }

    struct Status {
        session_id: String,
        status: String,
    }

    struct CompactBoundary {
        compact_metadata: CompactMetadata,
    }

    struct CompactMetadata {
        trigger: String,
    }

    struct TaskList {
        tasks: Vec<Task>,
    }

    struct Task {
        task_id: String,
        task_type: TaskType,
        description: String,
        tool_use_id: String,
    }

    struct SessionState {
        state: String,
    }

    struct ApiRetry {
        error_status: u16,
        attempt: u32,
    }

    struct RateLimitEvent {
        rate_limit_info: RateLimit,
    }

    #[serde(rename_all = "camelCase")]
    struct RateLimit {
        status: String,
        resets_at: Option<i64>,
    }

    struct StreamEvent {
        event: ApiEvent,
    }

    struct ApiEvent {
        r#type: String,
        message: ApiMessage,
        delta: Delta,
    }

    struct Delta {
        text: String,
        thinking: String,
    }

    struct ChatMessage {
        uuid: String,
        message: ApiMessage,
        error: Value,
        local_command_source: Option<String>,
        tool_use_result: EditResult,
        tool_result_meta: Vec<ToolResultMeta>,
    }

    struct ApiMessage {
        id: Option<String>,
        model: String,
        usage: TurnUsage,
        content: Vec<Block>,
    }

    /// Text, a tool's use or a tool's result.
    struct Block {
        r#type: String,
        text: String,
        id: String,
        name: String,
        input: Value,
        tool_use_id: String,
        content: Value,
        is_error: bool,
    }

    #[serde(rename_all = "camelCase")]
    struct EditResult {
        r#type: String,
        original_file: Option<String>,
    }

    struct ToolResultMeta {
        id: String,
        refused_by: String,
    }

    /// The arguments of the built-in tools that are shown in a way of their own.
    struct ToolInput {
        file_path: Option<String>,
        content: String,
        old_string: String,
        new_string: String,
        replace_all: bool,
        notebook_path: Option<String>,
        cell_id: Option<String>,
        edit_mode: String,
        new_source: String,
        questions: Vec<AskedQuestion>,
        plan: String,
        todos: Option<Vec<Step>>,
    }

    struct TurnResult {
        session_id: String,
        is_error: bool,
        result: String,
        errors: Vec<Value>,
        api_error_status: u16,
        usage: TurnUsage,
        #[serde(rename = "modelUsage")]
        model_usage: Option<BTreeMap<String, ModelTotal>>,
    }

    struct TurnUsage {
        input_tokens: u64,
        cache_creation_input_tokens: u64,
        cache_read_input_tokens: u64,
        output_tokens: u64,
    }

    #[serde(rename_all = "camelCase")]
    struct ModelTotal {
        input_tokens: u64,
        cache_creation_input_tokens: u64,
        cache_read_input_tokens: u64,
        output_tokens: u64,
        #[serde(rename = "costUSD")]
        cost_usd: Option<f64>,
        cost_basis: String,
        context_window: u64,
    }

    struct ControlRequest {
        request_id: String,
        request: ToolRequest,
    }

    struct ToolRequest {
        subtype: String,
        callback_id: String,
        tool_use_id: String,
        tool_name: String,
        input: Value,
    }

    struct ControlResponse {
        response: ControlReply,
    }

    struct ControlReply {
        request_id: String,
        /// Its shape depends on the request. Null after an error.
        response: Value,
    }

    /// The reply to `initialize`.
    struct Offered {
        commands: Vec<Command>,
        models: Vec<Model>,
    }

    #[serde(rename_all = "camelCase")]
    struct Command {
        name: String,
        aliases: Vec<String>,
        description: String,
        menu_description: Option<String>,
        builtin: bool,
    }

    #[serde(rename_all = "camelCase")]
    struct Model {
        value: String,
        display_name: Option<String>,
        resolved_model: String,
    }

    struct RulesReply {
        state: Rules,
    }

    struct Rules {
        rules: Vec<Rule>,
    }

    struct Rule {
        behavior: String,
        rule: String,
    }

    struct UsageReply {
        session: SessionUsage,
    }

    struct SessionUsage {
        model_usage: Option<BTreeMap<String, ModelTotal>>,
    }

    struct SettingsReply {
        effective: Settings,
        applied: Settings,
    }

    struct Settings {
        model: Option<String>,
    }

    /// A line of a session's record on disk.
    #[serde(rename_all = "camelCase")]
    struct TranscriptLine {
        /// Names the messages that compacting kept.
        compact_metadata: Value,
    }

    /// What `claude auth status` prints.
    #[serde(rename_all = "camelCase")]
    struct AuthStatus {
        logged_in: Option<bool>,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lenient;

    #[test]
    fn an_odd_field_costs_only_itself() {
        let message = json!({
            "type": "result", "new": [1], "is_error": true, "result": "No credit.", "errors": "none",
            "api_error_status": null, "usage": {"input_tokens": -1, "output_tokens": 7},
        });
        let Incoming::Result(result) = lenient::read(&message) else { panic!("the result was lost") };
        assert!(result.is_error);
        assert_eq!(result.result, "No credit.");
        assert_eq!((result.usage.input_tokens, result.usage.output_tokens), (0, 7));
    }
}
