use chrono::TimeDelta;
use sconce_model::auto_create::{self, AutoCreateRule, FirstMessage};
use sconce_model::board::{BoardConfig, Field, FieldType};
use sconce_model::due::{Deadlines, Due};
use sconce_model::ids::SessionId;
use sconce_model::pool::{self, Occupancy, PoolLimits, Process, Waiter};
use sconce_model::reply::Reply;
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::transcript::{Role, TraceEvent, TraceKind, Turn, strip_silent};
use serde_json::{Value, from_value, json};

fn at(seconds: i64) -> Time {
    Time::from_timestamp(1_800_000_000 + seconds, 0).unwrap()
}

fn patched(patch: Value) -> Result<BoardConfig, String> {
    BoardConfig::default().patched(from_value(patch).unwrap(), |_| 0).map_err(|error| error.message)
}

#[test]
fn board_settings_are_refused_by_name() {
    let rule = |rule: Value| json!({ "auto_create": [{"origin": "*"}, rule] });
    for (patch, words) in [
        (json!({"statuses": [{"key": "a"}, {"key": "b"}]}), "marks 0"),
        (json!({"statuses": [{"key": "a", "terminal": true}, {"key": "b", "terminal": true}]}), "marks 2"),
        (json!({"statuses": [{"key": "In Review", "terminal": true}]}), "“In Review”"),
        (
            json!({"statuses": [{"key": "a", "terminal": true}, {"key": " a"}]}),
            "Two columns have the key “a”",
        ),
        (json!({"fields": [{"key": " "}]}), "cannot be blank"),
        (json!({"fields": [{"key": "size", "type": "select", "options": [" "]}]}), "“size” needs"),
        (json!({"followup_after_sec": -1}), "follow-up window"),
        (json!({"auto_resolve_after_sec": 1e30}), "auto-resolve window"),
        (rule(json!({"origin": ""})), "Rule 2: the origin"),
        (rule(json!({"origin": "slack", "channel_kind": "group"})), "“group”"),
        (rule(json!({"origin": "*", "match": "refund"})), "contains: or regex:"),
        (rule(json!({"origin": "*", "match": "contains: "})), "nothing after"),
        (rule(json!({"origin": "*", "match": "regex:a{2,1}"})), "“a{2,1}”"),
    ] {
        let message = patched(patch).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_new_board_gets_starter_fields_and_a_file_may_leave_things_out() {
    assert_eq!(patched(json!({"enabled": true})).unwrap().fields.len(), 2);
    assert_eq!(patched(json!({"followup_after_sec": 0.2})).unwrap().followup_after_sec, 1);
    let stored: BoardConfig = from_value(json!({"statuses": [{"key": "a"}, {"key": "z"}]})).unwrap();
    assert_eq!((stored.first(), stored.finished(), &*stored.columns()[0].label), ("a", "z", "a"));
}

#[test]
fn automatic_titles_are_short_and_keep_the_message_as_text() {
    let title = |template: &str, text: &str| {
        let rule = AutoCreateRule {
            origin: "*".into(),
            title: template.into(),
            enabled: true,
            ..Default::default()
        };
        let message = FirstMessage { origin: "slack".into(), channel_kind: None, text: text.into() };
        auto_create::decide(&[rule], &message).title.unwrap()
    };
    assert_eq!(title("{origin}: {message}", "say {origin}"), "slack: say {origin}");
    assert_eq!(title("", " "), "New slack chat");
    assert_eq!(title("", &"語".repeat(61)), format!("{}…", "語".repeat(59)));
}

#[test]
fn timers_are_strict_and_count_from_the_real_last_touch() {
    let board =
        patched(json!({"enabled": true, "followup_after_sec": 10, "auto_resolve_after_sec": 100})).unwrap();
    let ticket: Ticket =
        from_value(json!({"status": "open", "updated_at": at(-500), "touched_at": at(0)})).unwrap();
    let deadlines = Deadlines::of(&ticket, &board, true);
    let due = [10, 11, 100, 101].map(|seconds| deadlines.due(at(seconds)));
    assert_eq!(due, [None, Some(Due::FollowUp), Some(Due::FollowUp), Some(Due::AutoResolve)]);
    assert_eq!(deadlines.wake_at(), Some(at(10) + TimeDelta::nanoseconds(1)));
    assert_eq!(Deadlines::of(&ticket, &board, false).due(at(11)), None);
}

#[test]
fn wicks_newer_list_of_assignees_wins_and_changes_with_the_assignee() {
    let mut ticket: Ticket = from_value(json!({"assignee": "old", "assignees": ["a", "b"]})).unwrap();
    assert_eq!(ticket.assignee().unwrap().as_str(), "a");
    ticket.apply(&from_value(json!({"assignee": "c"})).unwrap(), &BoardConfig::default(), at(0)).unwrap();
    assert_eq!(ticket.assignees(), ["c".parse().unwrap()]);
}

/// A chat's provider is the first letter of its name, and provider `x` has a cap of 1.
fn plan(running: &[(&str, Occupancy)], queue: &[&str], limits: &PoolLimits) -> (String, String) {
    let ids: Vec<SessionId> = running.iter().map(|(name, _)| name.parse().unwrap()).collect();
    let processes = running.iter().zip(&ids).map(|((name, occupancy), chat)| Process {
        chat,
        provider: &name[..1],
        occupancy: *occupancy,
    });
    let waiter = |name: &&str| Waiter {
        chat: name.parse().unwrap(),
        provider: name[..1].into(),
        provider_cap: name.starts_with('x').into(),
    };
    let plan = pool::plan(
        &processes.collect::<Vec<_>>(),
        &queue.iter().map(waiter).collect::<Vec<_>>(),
        limits,
        at(100),
    );
    let names = |chats: Vec<SessionId>| chats.iter().map(SessionId::as_str).collect::<Vec<_>>().join(" ");
    (names(plan.start), names(plan.stop))
}

#[test]
fn slots_go_to_the_oldest_waiter_that_has_room() {
    use Occupancy::*;
    let two = PoolLimits { max_concurrent: 2, ..Default::default() };
    let (patient, unlimited) =
        (PoolLimits { preempt_idle: false, ..two }, PoolLimits { max_concurrent: 0, ..two });
    let idle = |seconds| IdleSince(at(seconds));
    for (running, queue, limits, start, stop) in [
        (&[][..], &["a1", "a2", "a3"][..], &two, "a1 a2", ""),
        (&[], &["a1", "a2", "a3"], &unlimited, "a1 a2 a3", ""),
        (&[("a1", Busy), ("a2", WaitingForPerson)], &["a3", "a4"], &two, "a3", ""),
        (&[("a1", idle(50)), ("a2", idle(20))], &["a3"], &two, "", "a2"),
        (&[("a1", idle(50)), ("a2", idle(20))], &["a3"], &patient, "", ""),
        (&[("a1", idle(50)), ("a2", Stopping)], &["a3"], &two, "", ""),
        (&[("a1", idle(-20)), ("a2", idle(-19))], &[], &two, "", "a1"),
        (&[("x1", Busy)], &["x2", "a1"], &two, "a1", ""),
        (&[("a1", idle(0)), ("x1", idle(50))], &["x2"], &two, "", "x1"),
    ] {
        assert_eq!(plan(running, queue, limits), (start.into(), stop.into()), "{running:?} {queue:?}");
    }
}

#[test]
fn a_stored_reply_reads_back_in_the_order_in_which_it_happened() {
    let event =
        |kind, text: &str| TraceEvent { tool_use_id: "1".into(), ..TraceEvent::of(kind, text.into(), at(0)) };
    let kinds = [
        TraceKind::TextDelta,
        TraceKind::TextDelta,
        TraceKind::ToolUse,
        TraceKind::ToolResult,
        TraceKind::TextDelta,
    ];
    let events =
        kinds.into_iter().zip(["Voi", "là", "", "out", "Done"]).map(|(kind, text)| event(kind, text));
    let (text, trace) = Reply::from_events(events.collect()).into_stored();
    assert_eq!((&*text, trace[1].text_offset, &*trace[1].event_id), ("Voilà\n\nDone", 6, "e1"));
    assert_eq!(Reply::from_stored(&text, trace.clone()).into_stored(), (text, trace));
}

#[test]
fn only_a_reply_that_opens_with_the_mark_is_silent() {
    assert_eq!(
        ["\n[Silent] ok", "ok [silent]", "顧客対応の記録"].map(strip_silent),
        [Some("ok"), None, None]
    );
}

#[test]
fn a_word_is_read_in_any_case_and_an_unknown_one_is_the_default() {
    for (written, read) in [(" Select ", FieldType::Select), ("date", FieldType::Text)] {
        let field: Field = from_value(json!({ "type": written })).unwrap();
        assert_eq!(field.r#type, read, "{written}");
    }
    let turn: Turn = from_value(json!({"role": "tool", "kind": "compaction"})).unwrap();
    assert_eq!((turn.role, turn.kind), (Role::System, None));
}
