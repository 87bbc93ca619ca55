use chrono::TimeDelta;
use sconce_engine::Clock;
use sconce_engine::views::*;
use serde_json::json;

use super::backlog::*;
use crate::rig::*;

fn rows(backlog: &Backlog) -> Vec<String> {
    let rows = backlog.needs_you().inbox(&backlog.me, None).unwrap().rows;
    rows.into_iter().map(|row| format!("{:?} {}: {}", row.group, row.title, row.line)).collect()
}

#[test]
fn a_run_that_ends_unfinished_is_stuck_with_its_last_words_and_names_what_it_holds_up() {
    for is_piloted in [true, false] {
        let backlog = Backlog::new(Rig::with_agent(), "cart waits");
        backlog.change("waits", json!({"add_blockers": backlog.ids("cart")})).unwrap();
        let steps =
            [r#"TOOL ticket_update {"status": "in_progress"}"#, "TEXT Should guests keep their carts?"];
        backlog.model().set_script(&json!([{"when": "“cart”", "steps": steps}]));
        let chat = if is_piloted {
            backlog.pilot(&backlog.project, "");
            backlog.run_on(&backlog.key("cart"))
        } else {
            backlog.work().start(&backlog.me, &Origin::window(), &backlog.key("cart")).unwrap()
        };
        until("the run to end", || !rows(&backlog).is_empty());
        backlog.finish(&chat);
        let line = "Ended unfinished: “Should guests keep their carts?”";
        assert_eq!(
            (rows(&backlog), backlog.card("cart").stuck),
            (vec![format!("Stuck cart: {line}")], Some(line.into()))
        );
        let row = backlog.needs_you().inbox(&backlog.me, None).unwrap().rows.remove(0);
        assert_eq!((row.holds_up, row.usage.unwrap().turns), (backlog.ids("waits"), 1));

        backlog.ask(&chat, "TEXT Thanks.");
        assert_eq!(rows(&backlog), ["Replied cart: Thanks."]);
    }
}

#[test]
fn a_ticket_has_one_row_under_its_most_urgent_matter_and_a_reply_is_unread_until_it_is_seen() {
    let mut backlog = Backlog::new(Rig::with_agent(), "cart");
    let key = backlog.key("cart");
    let replied = backlog.chat_on(&key, "TEXT It is the cache.");
    let of_a_program =
        NewChat { text: "Hello".into(), project: Some(backlog.project.clone()), ..Default::default() };
    for chat in
        [&replied, &backlog.messages().start(&backlog.me, &Origin::named("cli"), of_a_program).unwrap()]
    {
        backlog.finish(chat);
    }
    backlog.rig.reopen();
    backlog.start();
    assert!(backlog.state(&replied).row.is_unread);
    assert_eq!(rows(&backlog), ["Replied cart: It is the cache."]);

    backlog.change_project(&backlog.project, json!({"permission_mode": "ask"})).unwrap();
    backlog.chat_on(&key, "SHELL touch a");
    until("the request", || rows(&backlog) == ["Asking cart: Asks to run a command"]);
    let needs = || backlog.needs_you().inbox(&backlog.me, None).unwrap().rows.remove(0).needs.len();
    assert_eq!(needs(), 2);
    backlog.needs_you().mark_read(&backlog.me, std::slice::from_ref(&replied), &[]).unwrap();
    assert_eq!((needs(), backlog.state(&replied).row.is_unread), (1, false));
}

#[test]
fn the_cost_since_a_moment_counts_only_later_turns_across_midnight() {
    let backlog = Backlog::new(Rig::with_agent(), "");
    let chat = backlog.chat(&backlog.project, "TOKENS 1000000 0 0\nTEXT Before.");
    backlog.finish(&chat);
    backlog.advance(TimeDelta::hours(1));
    let since = backlog.clock.now();
    backlog.ask(&chat, "TOKENS 200 0 0\nTEXT The same day.");
    backlog.finish(&backlog.chat(&backlog.project, "TOKENS 30 0 0\nTEXT A new chat."));
    backlog.advance(TimeDelta::days(1));
    backlog.ask(&chat, "TOKENS 4 0 0\nTEXT The next day.");
    let usage = backlog.needs_you().inbox(&backlog.me, Some(since)).unwrap().since.unwrap().usage.unwrap();
    assert_eq!((usage.turns, usage.tokens), (3, Some(234.0)));
}

#[test]
fn the_machine_is_kept_awake_only_while_unattended_work_runs() {
    let backlog = Backlog::new(Rig::with_agent(), "cart");
    assert_eq!((backlog.awake(), backlog.is_kept_awake()), (Awake::Off, false));
    backlog.pilot(&backlog.project, "SLOW Working");
    let run = backlog.run_on(&backlog.key("cart"));
    backlog.hear(&run, "Working");
    until("the hold", || backlog.awake() == Awake::Held && backlog.is_kept_awake());
    backlog.chat(&backlog.project, "SLOW Watched");
    backlog.agents().stop(&backlog.me, &run).unwrap();
    until("its release", || backlog.awake() == Awake::Off && !backlog.is_kept_awake());
}

#[test]
fn a_started_run_that_a_quit_cuts_short_is_stuck() {
    let mut backlog = Backlog::new(Rig::with_agent(), "cart");
    backlog.model().set_script(&json!([{"when": null, "steps": ["SLOW Working"]}]));
    backlog.hear(
        &backlog.work().start(&backlog.me, &Origin::window(), &backlog.key("cart")).unwrap(),
        "Working",
    );
    backlog.rig.reopen();
    assert_eq!(rows(&backlog), ["Stuck cart: Failed: Sconce was closed in the middle of this run."]);
}

#[test]
fn the_digest_lists_what_was_finished_in_its_time_and_not_what_was_only_edited() {
    let backlog = Backlog::new(Rig::new(), "old new");
    backlog.move_to(&backlog.key("old"), "done");
    let since = backlog.clock.now();
    backlog.change("old new", json!({"values": {"status": "done", "assignee": "me"}})).unwrap();
    let finished = || {
        let finished = backlog.needs_you().digest(&backlog.me, None, since).unwrap().finished;
        Vec::from_iter(finished.iter().map(|ticket| ticket.title.to_string()))
    };
    assert_eq!(finished(), ["new"]);

    // As a merge in git may leave it.
    let key = backlog.key("new");
    let history = backlog.data(format!("agents/projects/{}/tickets/{}/history.jsonl", key.project, key.id));
    let older =
        json!({"change": 0, "at": since - chrono::TimeDelta::days(1), "actor": backlog.me, "events": []});
    put(history.clone(), format!("{}{older}\n", std::fs::read_to_string(&history).unwrap()));
    assert_eq!(finished(), ["new"]);
}
