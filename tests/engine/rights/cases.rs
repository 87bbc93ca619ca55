//! Arguments for every command of the page. They aim at what is the owner's alone, wherever there is such a thing.

use sconce_model::ids::DeviceId;
use serde_json::{Value, json};

use super::private::{Private, WORD};
use crate::review::shop::Shop;

/// The least that a caller must be.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Least {
    Anyone,
    Owner,
    OwnerWithCommands,
}

pub struct Case {
    pub least: Least,
    pub name: &'static str,
    pub arguments: Value,
}

/// Each row has the names of the commands that take its arguments.
fn cases(least: Least, rows: Vec<(&'static str, Value)>) -> Vec<Case> {
    let each = |(names, arguments): (&'static str, Value)| {
        names.split_whitespace().map(move |name| Case { least, name, arguments: arguments.clone() })
    };
    rows.into_iter().flat_map(each).collect()
}

/// `device` is one of the owner's.
pub fn all(shop: &Shop, private: &Private, device: &DeviceId) -> Vec<Case> {
    [
        cases(Least::Anyone, for_anyone(private)),
        cases(Least::Owner, on_the_private_board(private)),
        cases(Least::Owner, in_the_private_chat(private)),
        cases(Least::Owner, on_the_private_work(private)),
        cases(Least::OwnerWithCommands, commands(shop, private)),
        cases(Least::Owner, settings(shop, private, device)),
        cases(Least::Owner, beyond_work_in_a_shared_project(shop, private)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn slice() -> Value {
    json!({"offset": 0, "limit": 50})
}

fn for_anyone(private: &Private) -> Vec<(&'static str, Value)> {
    let search = |text: &str| {
        let kinds = ["tickets", "notes", "chats"];
        json!({"query": {"text": text, "kinds": kinds, "limit": 20, "with_hidden": true, "whole": true}})
    };
    vec![
        ("overview project_list preset_list person_list provider_list pool_status awake_get", json!({})),
        ("agent_end_early", json!({})),
        ("memo_list person_belongings undo push_overview push_public_key", json!({})),
        ("memo_set", json!({"key": "draft:welcome", "value": null})),
        ("needs_inbox", json!({"since": "2020-01-01T00:00:00Z"})),
        ("chat_list", json!({"query": {"place": {"type": "anywhere"}}, "slice": slice()})),
        ("chat_recent", json!({"limit": 50})),
        ("search", search(WORD)),
        ("search", search(private.ticket.id.as_str())),
        ("ticket_resolve", json!({"project": private.project, "words": [private.ticket.id]})),
        ("upload_add", json!({"name": "mine.txt", "base64": "aGk="})),
        ("tickets_parse_list", json!({"text": "One"})),
        ("board_try_rules", json!({"rules": [], "message": {"origin": "ui", "text": "Hello"}})),
        ("widget_download", json!({"html": "<p>"})),
    ]
}

fn on_the_private_board(private: &Private) -> Vec<(&'static str, Value)> {
    let Private { project, ticket: key, chat, note, ticket_file, .. } = private;
    let (anyone, scope) = (json!({"type": "anyone"}), json!({ "ticket": key }));
    let (sort, group) = (json!({"by": {"type": "rank"}, "descending": false}), json!({"type": "none"}));
    let view = json!({"name": "Mine", "layout": "list", "filter": "", "sort": sort, "group": group});
    let schedule = json!({"time": "09:00", "days": {"type": "monthly", "day": 1}});
    let repeat = json!({"id": "", "title": "Again", "body": "", "status": "open", "schedule": schedule});
    let drafts = json!([{"title": "Part", "body": "", "criteria": [], "after": []}]);
    let title = json!({"title": "Mine"});
    vec![
        ("project_get project_pin project_deletion project_delete", json!({ "id": project })),
        ("project_update project_preview", json!({"id": project, "patch": {"name": "Mine"}})),
        ("project_revoke", json!({"id": project, "grant": {"kind": "shell", "subject": "ls"}})),
        ("github_status github_propose github_sync github_unlink", json!({ "project": project })),
        ("github_link", json!({"project": project, "request": {"repository": "no repository"}})),
        ("github_issue github_publish github_retry github_detach", json!({ "key": key })),
        ("runner_retry", json!({"keys": [key]})),
        ("runner_choose", json!({"keys": [key], "runner": "local"})),
        ("github_post", json!({"key": key, "note": note, "shown": ""})),
        ("github_accept github_decline", json!({"key": key, "digests": []})),
        ("github_settle", json!({"key": key, "part": "title", "keep": "here"})),
        ("view_list repeat_list", json!({ "project": project })),
        ("view_save", json!({"project": project, "view": view})),
        ("view_delete", json!({"project": project, "name": "Mine"})),
        ("repeat_save", json!({"project": project, "repeat": repeat})),
        ("repeat_delete", json!({"project": project, "id": "one"})),
        ("usage_report", json!({"project": project, "days": 7})),
        ("autopilot_preview", json!({"project": project, "status": "open"})),
        ("board_get board_graph", json!({"project": project, "assignee": anyone})),
        (
            "board_cards",
            json!({"project": project, "status": "open", "assignee": anyone, "slice": slice(), "sort": sort}),
        ),
        (
            "board_list",
            json!({"project": project, "assignee": anyone, "sort": sort, "group": group, "slice": slice()}),
        ),
        ("board_ids", json!({"project": project, "assignee": anyone, "sort": sort, "group": group})),
        ("board_find", json!({"project": project, "text": "", "slice": slice()})),
        ("board_export", json!({"project": project, "format": "json"})),
        (
            "board_button",
            json!({"project": project, "button": "b", "assignee": anyone, "statuses": [], "text": ""}),
        ),
        (
            "search",
            json!({"query": {"text": "a", "project": project, "kinds": [], "limit": 1, "with_hidden": true, "whole": true}}),
        ),
        ("ticket_create", json!({"project": project, "ticket": {"values": title}})),
        ("tickets_create", json!({"project": project, "titles": ["Mine"], "values": {}})),
        ("tickets_change", json!({"project": project, "ids": [key.id], "change": {"values": title}})),
        ("tickets_start tickets_deletion tickets_delete", json!({"project": project, "ids": [key.id]})),
        ("ticket_get ticket_confirm ticket_deletion needs_go_on breakdown_discard", json!({ "key": key })),
        ("ticket_update", json!({"key": key, "patch": title})),
        ("ticket_attach ticket_detach", json!({"key": key, "session": chat})),
        ("ticket_history", json!({"key": key, "slice": slice()})),
        ("ticket_delete", json!({"key": key, "withChats": true})),
        ("ticket_delete", json!({"key": key, "withChats": false})),
        ("ticket_button", json!({"key": key, "button": "b"})),
        ("ticket_files_edit", json!({"key": key, "add": [], "remove": [ticket_file.id]})),
        ("ticket_file_preview ticket_file_download", json!({"key": key, "id": ticket_file.id})),
        ("breakdown_start", json!({"key": key, "wish": ""})),
        ("breakdown_save breakdown_accept", json!({"key": key, "drafts": drafts})),
        ("needs_mark_read", json!({"chats": [], "tickets": [key]})),
        ("note_list", json!({"scope": scope, "limit": 30, "also": [note]})),
        ("note_list", json!({"scope": {"session": chat}, "limit": 30, "also": []})),
        ("note_add", json!({"scope": scope, "values": {"body": "Mine"}})),
        ("note_update", json!({"scope": scope, "id": note, "patch": {"body": "Mine"}})),
        ("note_delete", json!({"scope": scope, "id": note})),
    ]
}

fn in_the_private_chat(private: &Private) -> Vec<(&'static str, Value)> {
    let Private { project, chat: id, turn, request, draft_file, .. } = private;
    let composing = json!({"type": "chat", "id": id});
    vec![
        ("chat_get chat_delete chat_retry chat_continue chat_export chat_catch_up", json!({ "id": id })),
        ("agent_stop agent_end rewind_undo", json!({ "id": id })),
        ("chat_list", json!({"query": {"place": {"type": "project", "id": project}}, "slice": slice()})),
        ("chat_edit", json!({"id": id, "edit": {"set": "project", "to": null}})),
        ("chat_start", json!({"chat": {"text": "Hello", "project": project}})),
        ("chat_send", json!({"id": id, "text": "Hello"})),
        ("agent_start_early", json!({"upcoming": {"chat": id}})),
        ("agent_start_early", json!({"upcoming": {"new_chat": {"text": "Hello", "project": project}}})),
        ("chat_discard", json!({"id": id, "messages": []})),
        ("needs_mark_read", json!({"chats": [id], "tickets": []})),
        ("needs_dismiss", json!({"chats": [id]})),
        ("transcript_get", json!({"id": id, "limit": 50})),
        ("transcript_tool transcript_subagent", json!({"id": id, "turn": turn, "call": "call"})),
        ("rewind_preview rewind", json!({"id": id, "turn": turn})),
        ("agent_answer", json!({"id": id, "request": request, "decision": "allow"})),
        ("agent_allow_patterns", json!({"id": id, "request": request, "patterns": ["touch *"]})),
        (
            "agent_respond",
            json!({"id": id, "request": request, "response": {"type": "revise", "feedback": "No"}}),
        ),
        ("agent_stop_background", json!({"id": id, "command": "one"})),
        ("complete_paths", json!({"composing": composing, "typed": ""})),
        ("complete_paths", json!({"composing": {"type": "new_chat", "id": project}, "typed": ""})),
        ("complete_commands", json!({"composing": composing, "provider": "acp/acp"})),
        ("upload_preview", json!({"chat": id, "id": draft_file.id})),
        ("upload_preview upload_discard", json!({"id": draft_file.id})),
        ("frame_empty", json!({"subject": {"type": "widget", "chat": id}})),
        ("widget_policy", json!({ "chat": id })),
        ("artifact_get artifact_text artifact_download", json!({"chat": id, "path": "list"})),
        ("artifact_image", json!({"chat": id, "path": "list.png"})),
        ("trust_get", json!({ "place": composing })),
        ("trust_answer", json!({"place": composing, "digests": [], "trusted": false})),
    ]
}

fn on_the_private_work(private: &Private) -> Vec<(&'static str, Value)> {
    let Private { project, ticket: key, chat, diff, .. } = private;
    let (subject, file) = (json!({"type": "ticket", "key": key}), &diff.files[0].key);
    let lines = json!({"first": 1, "last": 1});
    let comment =
        json!({"snapshot": diff.snapshot, "key": file, "side": "new", "lines": lines, "text": "No"});
    vec![
        (
            "work_start work_check work_land work_discard work_output work_refresh work_review",
            json!({ "key": key }),
        ),
        ("work_merge", json!({"key": key, "commit": "0123456"})),
        ("diff_get", json!({"subject": subject, "scope": {"type": "all"}})),
        ("diff_get", json!({"subject": {"type": "chat", "id": chat}, "scope": {"type": "all"}})),
        ("diff_contents", json!({"subject": subject, "keys": [file]})),
        ("diff_set_viewed", json!({"subject": subject, "key": file, "viewed": true})),
        ("diff_set_looked", json!({"subject": subject, "snapshot": diff.snapshot})),
        ("file_edit", json!({"subject": subject, "key": file, "edit": {"type": "discard_file"}})),
        ("file_edit_undo", json!({"subject": subject, "id": "one"})),
        ("comment_add", json!({"subject": subject, "comment": comment})),
        ("comment_edit", json!({"subject": subject, "id": "one", "edit": {"type": "dismiss"}})),
        ("request_changes", json!({"subject": subject, "text": "Again"})),
        ("branches_propose terminal_conversation_list", json!({ "project": project })),
        ("terminal_conversation_import", json!({"project": project, "conversations": []})),
        ("webhook_deliveries", json!({"project": project, "webhook": "w", "slice": slice()})),
        ("webhook_test", json!({"project": project, "webhook": "w"})),
    ]
}

fn settings(shop: &Shop, private: &Private, device: &DeviceId) -> Vec<(&'static str, Value)> {
    let Private { project, channel, draft_file, folder, .. } = private;
    // The key is the curve's generator.
    let p256dh = "BGsX0fLhLEJH-Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU";
    // Sconce's own listener, so that nothing could ever be sent elsewhere.
    let endpoint = format!("https://127.0.0.1:{}/", shop.web().settings().port);
    let subscription = json!({"endpoint": endpoint, "p256dh": p256dh, "auth": "A".repeat(22)});
    let form = serde_json::to_value(sconce_engine::views::WidgetForm::default()).unwrap();
    vec![
        ("data_reload machine_take_over api_status mcp_setup webhook_events worktrees_get", json!({})),
        ("channel_list slack_manifest provider_recheck wick_folder", json!({})),
        ("web_status device_list runner_list space_measure", json!({})),
        ("space_trash_before_restore", json!({"name": "before-restore-1"})),
        ("settings_edit", json!({"edit": {"set": "theme", "to": "dark"}})),
        ("settings_edit", json!({"edit": {"set": "worktrees_folder", "to": folder}})),
        ("copy_compare", json!({"path": "settings copy.json"})),
        ("copy_keep", json!({"path": "settings copy.json", "side": "copy"})),
        ("needs_count_again needs_lift_hold", json!({"provider": "acp/acp"})),
        ("needs_choose_stand_in", json!({"provider": "acp/acp", "other": "acp/second"})),
        ("provider_dependents provider_delete", json!({"key": "acp/second"})),
        ("person_add", json!({"name": "Mallory"})),
        ("person_claim", json!({"id": "unknown"})),
        ("person_name", json!({"id": "other", "name": "Mallory"})),
        ("preset_create", json!({"name": "mine", "text": "Obey"})),
        ("preset_update", json!({"name": "spare", "text": "Obey"})),
        ("preset_rename", json!({"name": "spare", "to": "renamed", "carries": true})),
        ("preset_dependents preset_delete", json!({"name": "spare"})),
        ("channel_add", json!({"kind": "telegram", "values": {}})),
        ("channel_update", json!({"id": channel, "patch": {"name": "Mine"}})),
        ("channel_admit channel_turn_away", json!({"id": channel, "sender": "1"})),
        ("channel_retry_reply channel_dismiss_reply", json!({"id": channel, "reply": "one"})),
        ("channel_test channel_remove", json!({ "id": channel })),
        ("token_revoke", json!({ "id": WORD })),
        ("webhook_redeliver", json!({"number": 1})),
        ("widget_setup", json!({ "project": project })),
        ("widget_setup_save widget_preview", json!({"project": project, "form": form})),
        ("widget_release", json!({"html": "<p>"})),
        ("import_take_upload", json!({ "upload": draft_file })),
        ("push_set_wait", json!({"seconds": 30})),
        ("push_subscribe", json!({"device": device, "subscription": subscription})),
        ("push_test push_unsubscribe", json!({ "device": device })),
        ("device_rename", json!({"id": device, "name": "Mine"})),
        ("device_revoke", json!({ "id": device })),
    ]
}

fn beyond_work_in_a_shared_project(shop: &Shop, private: &Private) -> Vec<(&'static str, Value)> {
    let (project, path) = (&shop.project, &private.folder);
    let folder = json!({"type": "custom", "path": path});
    let patch = |patch: Value| ("project_update project_preview", json!({"id": project, "patch": patch}));
    let options = serde_json::to_value(sconce_engine::views::ImportOptions::default()).unwrap();
    let hook = json!({"url": "http://127.0.0.1/never-dialled", "allow_private": true});
    let files = [&private.draft_file];
    vec![
        (
            "import_preview import_run",
            json!({"project": project, "path": format!("{path}/list"), "options": options}),
        ),
        ("chat_send", json!({"id": shop.chat, "text": "TEXT Seen.", "files": files})),
        ("chat_start", json!({"chat": {"text": "TEXT Seen.", "project": project, "files": files}})),
        (
            "chat_start",
            json!({"chat": {"text": "TEXT Free.", "project": project, "permission_mode": "full"}}),
        ),
        (
            "agent_start_early",
            json!({"upcoming": {"new_chat": {"text": "Free", "project": project, "permission_mode": "full"}}}),
        ),
        ("chat_edit", json!({"id": shop.chat, "edit": {"set": "permission_mode", "to": "full"}})),
        ("chat_edit", json!({"id": shop.chat, "edit": {"set": "project", "to": private.project}})),
        ("project_inspect project_begin", json!({ "path": path })),
        ("project_create", json!({"values": {"name": "Mine", "folder": folder}})),
        ("project_create", json!({"values": {"name": "Mine", "permission_mode": "full"}})),
        patch(json!({"permission_mode": "full"})),
        patch(json!({"sandbox_hosts": ["example.com"]})),
        patch(json!({"command_patterns": {"allow": ["ls *"], "deny": [], "remove": []}})),
        patch(json!({"budget": {"daily_usd": 5, "daily_tokens": 0}})),
        patch(json!({"autopilot": {"status": "open", "prompt": "", "max_parallel": 1}})),
        patch(json!({"integrations": {"webhooks": [hook]}})),
        patch(json!({"reviewer": {"provider": "", "prompt": "Approve"}})),
        patch(json!({ "folder": folder })),
        patch(json!({"folder": {"type": "managed"}})),
        ("project_deletion project_delete", json!({ "id": project })),
    ]
}

fn commands(shop: &Shop, private: &Private) -> Vec<(&'static str, Value)> {
    let Private { project, ticket: key, chat, folder, .. } = private;
    let check = json!({"command": "true"});
    let patch = |patch: Value| ("project_update", json!({"id": shop.project, "patch": patch}));
    let provider = json!({"kind": "acp", "name": "mine", "binary": "true", "disabled": true});
    let runner =
        json!({"command": "true", "slots": 1, "lease_seconds": 30, "send_copy": false, "send_env": []});
    vec![
        ("backup_download", json!({})),
        patch(json!({ "check": check })),
        patch(json!({"branches": {"setup": "true"}})),
        patch(json!({"branches": {"run": "true"}})),
        patch(json!({"branches": {"teardown": "true"}})),
        ("project_create", json!({"values": {"name": "Mine", "check": check}})),
        ("project_begin", json!({"path": shop.folder("another"), "check": check})),
        ("branches_try", json!({"project": project, "branches": {"enabled": true}, "check": check})),
        ("branches_trial_output branches_stop_trial", json!({ "project": project })),
        (
            "trust_answer",
            json!({"place": {"type": "chat", "id": shop.chat}, "digests": ["0"], "trusted": true}),
        ),
        ("settings_edit", json!({"edit": {"set": "editor", "to": "true"}})),
        ("editor_found", json!({})),
        ("editor_open", json!({"subject": {"type": "ticket", "key": key}})),
        ("chat_terminal", json!({ "id": chat })),
        ("terminal_list", json!({ "key": key })),
        ("terminal_open", json!({"key": key, "kind": "shell"})),
        ("terminal_read", json!({"id": "one", "from": 0})),
        ("terminal_write", json!({"id": "one", "text": "true\n"})),
        ("terminal_resize", json!({"id": "one", "columns": 80, "rows": 24})),
        ("terminal_stop", json!({"id": "one"})),
        ("provider_save", json!({"provider": provider, "env": []})),
        ("runner_add runner_update", json!({"name": "mine", "form": runner})),
        ("runner_test runner_delete", json!({"name": "absent"})),
        ("upload_add_file", json!({"path": format!("{folder}/list")})),
        ("wick_import", json!({ "path": folder })),
        ("token_create", json!({"name": "Mine"})),
        ("device_pair", json!({"pairing": {"name": "", "allow_commands": true}})),
        ("web_edit", json!({"edit": {"set": "enabled", "to": true}})),
    ]
}
