//! ACP's tool call reports, which arrive in pieces, as tool calls and questions.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use sconce_model::agent::{Ask, PermissionRequest, PlanStep, ToolCall, ToolKind};
use serde_json::{Value, json};

use super::SERVER;
use crate::chat::Question;
use crate::rpc;
use crate::text::{self, items, string};

/// All that is known of one call.
pub(super) struct Report {
    /// Later titles are the call's subject, which the model chooses, so only the first can name the tool.
    first_title: String,
    first_kind: String,
    fields: Value,
    /// An edit as it was asked about. Later reports hold less of it.
    asked_edit: Option<ToolCall>,
    pub finished: bool,
}

impl Report {
    pub fn new(first: &Value) -> Self {
        let (first_title, first_kind) = (string(&first["title"]).into(), string(&first["kind"]).into());
        Self { first_title, first_kind, fields: json!({}), asked_edit: None, finished: false }
    }

    pub fn merge(&mut self, update: &Value) {
        for (key, value) in update.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            self.fields[key] = value.clone();
        }
    }

    /// Gemini titles a call with its subject, and starts its id with the tool's name.
    fn name(&self) -> &str {
        let from_id = string(&self.fields["toolCallId"]).split_once("__").map(|(name, _)| name);
        from_id.unwrap_or(&self.first_title)
    }

    /// The bare name, if it is one of Sconce's tools. These are allowed unasked, so the match is strict.
    fn sconce_tool(&self) -> Option<&str> {
        static OURS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(r"^(?:mcp(?:__?|\.))?{SERVER}(?:__?|[./])([a-z][a-z_]*)$")).unwrap()
        });
        let server = self.fields["_meta"]["gemini-cli"]["mcp"]["server_name"].as_str();
        let is_builtin =
            matches!(self.first_kind.as_str(), "execute" | "edit" | "delete" | "move" | "read" | "fetch");
        if is_builtin || server.is_some_and(|server| server != SERVER) {
            return None;
        }
        Some(OURS.captures(self.name())?.get(1)?.as_str())
    }

    pub fn call(&self) -> ToolCall {
        if let Some(call) = &self.asked_edit {
            return call.clone();
        }
        let fields = &self.fields;
        let (id, input) = (string(&fields["toolCallId"]).into(), text::arguments(&fields["rawInput"]));
        if let Some(name) = self.sconce_tool() {
            return ToolCall {
                id,
                name: name.into(),
                kind: ToolKind::Sconce,
                subject: String::new(),
                input,
                diff: None,
            };
        }
        // opencode's question about a file outside the project is of the kind "other".
        let is_outside_read = self.first_kind == "read" && fields["kind"] == "other";
        let kind = match string(&fields["kind"]) {
            _ if is_outside_read => ToolKind::Read,
            "execute" => ToolKind::Shell,
            "read" => ToolKind::Read,
            "edit" | "delete" | "move" => ToolKind::Edit,
            "search" => ToolKind::Search,
            "fetch" => ToolKind::Fetch,
            _ => ToolKind::Other,
        };
        let location = fields["locations"][0]["path"].as_str().filter(|_| kind != ToolKind::Shell);
        let title = fields["title"]
            .as_str()
            .filter(|title| *title != self.name() || kind == ToolKind::Shell && fields["rawInput"].is_null());
        let subject = text::subject(&fields["rawInput"]).or(location).or(title).unwrap_or_default();
        let paths = if kind == ToolKind::Edit { self.paths() } else { Vec::new() };
        let subject = if paths.is_empty() { subject.into() } else { paths.join("\n") };
        ToolCall { id, name: self.name().into(), kind, subject, input, diff: self.diff() }
    }

    fn paths(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let places = items(&self.fields["locations"]).iter().chain(self.changes());
        places.map(|place| string(&place["path"])).filter(|path| seen.insert(*path)).collect()
    }

    /// opencode reports its checklist as a tool call.
    pub fn is_checklist(&self) -> bool {
        self.first_title == "todowrite" && self.first_kind == "other"
    }

    pub fn checklist(&self) -> Vec<PlanStep> {
        text::steps(&self.fields["rawInput"]["todos"], "content")
    }

    fn ask(&self) -> Ask {
        let gemini_file = string(&self.fields["title"]).strip_prefix("Requesting plan approval for: ");
        match (gemini_file, self.fields["rawInput"]["plan"].as_str()) {
            (Some(file), _) if self.name() == "exit_plan_mode" => {
                text::proposal(&text::of_file(Path::new(file)))
            }
            (_, Some(plan)) if self.first_kind == "switch_mode" => text::proposal(plan),
            _ => Ask::Permission,
        }
    }

    fn changes(&self) -> impl Iterator<Item = &Value> {
        items(&self.fields["content"]).iter().filter(|block| block["type"] == "diff")
    }

    fn diff(&self) -> Option<String> {
        let is_several = self.changes().count() > 1;
        let diffs = self.changes().map(|change| {
            let header = if is_several { text::diff_header(string(&change["path"])) } else { String::new() };
            header + &text::diff(string(&change["oldText"]), string(&change["newText"]))
        });
        diffs
            .reduce(|all, next| all + &next)
            .or_else(|| self.fields["rawInput"]["diff"].as_str().map(Into::into))
    }

    pub fn output(&self) -> String {
        text::content(&self.fields["content"])
    }

    pub fn question(&mut self, id: &Value, options: &[Value]) -> Question {
        // "Always" is never chosen: it would outlast this answer, and some agents save it.
        let choose = |kind: &str| {
            let outcome = match options.iter().find(|option| option["kind"] == kind) {
                Some(option) => json!({"outcome": "selected", "optionId": option["optionId"]}),
                None => json!({"outcome": "cancelled"}),
            };
            rpc::reply(id, json!({"outcome": outcome}))
        };
        self.asked_edit = None;
        let call = self.call();
        self.asked_edit = call.diff.is_some().then(|| call.clone());
        // For a read, opencode names the file's folder too, which matters only to "always".
        let folder = self.fields["rawInput"]["parentDir"].as_str().filter(|_| call.kind == ToolKind::Read);
        Question {
            request: PermissionRequest { id: id.to_string(), call, ask: self.ask() },
            paths: self.paths().into_iter().filter(|path| Some(*path) != folder).map(Into::into).collect(),
            allow: choose("allow_once"),
            deny: choose("reject_once"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(updates: &[Value]) -> ToolCall {
        let mut report = Report::new(&updates[0]);
        updates.iter().for_each(|update| report.merge(update));
        report.call()
    }

    #[test]
    fn sconces_tools_are_known_under_each_agents_naming() {
        for (id, title) in [
            ("1", "sconce_notes_add"),
            ("1", "mcp__sconce__notes_add"),
            ("1", "mcp.sconce.notes_add"),
            ("mcp_sconce_notes_add__1", "notes_add(body: x)"),
        ] {
            let call = call(&[json!({"toolCallId": id, "title": title, "kind": "other"})]);
            assert_eq!((call.kind, call.name.as_str()), (ToolKind::Sconce, "notes_add"), "{title}");
        }
    }

    #[test]
    fn nothing_else_passes_for_one_of_them() {
        let other_server = json!({"gemini-cli": {"mcp": {"server_name": "sconce_two"}}});
        for updates in [
            vec![json!({"title": "sconce_notes_add", "kind": "execute"})],
            vec![json!({"title": "sconce_notes_add; ls", "kind": "other"})],
            vec![json!({"title": "task", "kind": "other"}), json!({"title": "sconce_notes_add"})],
            vec![json!({"toolCallId": "mcp_sconce_two_run__1", "kind": "other", "_meta": other_server})],
        ] {
            assert_ne!(call(&updates).kind, ToolKind::Sconce, "{updates:?}");
        }
    }
}
