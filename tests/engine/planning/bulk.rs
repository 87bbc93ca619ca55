use sconce_engine::views::*;
use serde_json::json;

use super::backlog::*;
use crate::rig::*;

#[test]
fn a_move_writes_one_file_and_outlasts_a_restart() {
    let mut backlog = Backlog::new(Rig::new(), "a b c d e");
    let id = |title| backlog.key(title).id;
    let files = || files_in(&backlog.data("agents"));
    for (moved, place, order) in [
        ("d", json!({"type": "top"}), "d a b c e"),
        ("a", json!({"type": "bottom"}), "d b c e a"),
        ("e", json!({"type": "after", "id": id("d")}), "d e b c a"),
        ("a", json!({"type": "before", "id": id("d")}), "a d e b c"),
        ("d", json!({"type": "after", "id": id("c")}), "a e b c d"),
    ] {
        let before = files();
        backlog.change(moved, json!({"place": place})).unwrap();
        assert_eq!(backlog.matching(""), order);
        assert_eq!(files().into_iter().filter(|(path, bytes)| before.get(path) != Some(bytes)).count(), 1);
    }
    refused(backlog.change("a b", json!({"place": {"type": "after", "id": id("b")}})), "beside itself");
    backlog.change("d e", json!({"place": {"type": "top"}})).unwrap();
    backlog.change("a", json!({"place": {"type": "bottom"}})).unwrap();
    backlog.add("new");
    backlog.rig.reopen();
    assert_eq!(backlog.matching(""), "e d b c a new");
}

#[test]
fn autopilot_follows_the_order_and_cards_say_their_place() {
    let mut backlog = Backlog::new(Rig::new(), "a b c waits");
    backlog.rig.add_agent();
    backlog.change("waits", json!({"add_blockers": backlog.ids("a"), "place": {"type": "top"}})).unwrap();
    backlog.change("c", json!({"place": {"type": "top"}})).unwrap();
    backlog.pilot(&backlog.project, "SLOW Working");
    let places = || ["a", "b", "c", "waits"].map(|title| backlog.card(title).queue_position);
    assert_eq!(places(), [Some(2), Some(3), Some(1), None]);
    backlog.start();
    backlog.run_on(&backlog.key("c"));
    assert_eq!(places(), [Some(1), Some(2), None, None]);
    let autopilot = backlog.columns(&backlog.project, &AssigneeFilter::Anyone, "").autopilot.unwrap();
    assert_eq!((autopilot.running, autopilot.queued), (Some(1), 2));
}

#[test]
fn a_change_of_many_is_whole_or_absent() {
    let backlog = Backlog::new(Rig::new(), "a b c");
    let values = json!({"status": "waiting", "assignee": "me", "fields": {"priority": "high"}});
    assert_eq!(
        backlog.change("a b", json!({"values": values})).unwrap().unwrap(),
        "Moved 2 tickets to Waiting"
    );
    assert_eq!(backlog.matching("status:waiting assignee:me priority:high"), "a b");
    assert_eq!(backlog.change("a b", json!({"values": values})).unwrap(), None);

    backlog.change("c", json!({"add_blockers": backlog.ids("b")})).unwrap();
    let before = files_in(&backlog.data("agents"));
    refused(
        backlog.change("a b", json!({"values": {"status": "done"}, "add_blockers": backlog.ids("c")})),
        "cycle",
    );
    refused(backlog.change("a c", json!({"archived": true})), "Only a finished ticket");
    let (planning, project) = (backlog.planning(), &backlog.project);
    refused(planning.start(&backlog.me, &Origin::window(), project, &backlog.ids("a c")), "waits for");
    refused(
        planning.delete(&backlog.me, project, &[backlog.ids("a"), vec!["T-GONE".parse().unwrap()]].concat()),
        "no ticket",
    );
    refused(
        planning.create(&backlog.me, project, &["d".into(), "x".repeat(501)], &Default::default()),
        "Line 2",
    );
    assert!(files_in(&backlog.data("agents")) == before);
    assert_eq!(
        planning.start(&backlog.me, &Origin::window(), project, &backlog.ids("a b")).unwrap().len(),
        2
    );
}

#[test]
fn an_agent_neither_orders_nor_archives_nor_chooses_a_tickets_agent() {
    let backlog = Backlog::new(Rig::new(), "a");
    let agent = backlog.agent(&backlog.chat_on(&backlog.key("a"), "Go"));
    for change in
        [json!({"place": {"type": "top"}}), json!({"archived": false}), json!({"values": {"model": "large"}})]
    {
        let change = serde_json::from_value(change).unwrap();
        refused(
            backlog.planning().change_for_good(&agent, &backlog.project, &backlog.ids("a"), &change),
            "Only a person",
        );
    }
}

#[test]
fn an_archived_ticket_leaves_the_board_stays_in_search_and_returns_when_it_is_reopened() {
    let backlog = Backlog::new(Rig::new(), "apple banana cherry");
    backlog.change("cherry", json!({"add_blockers": backlog.ids("apple")})).unwrap();
    backlog.change("apple banana", json!({"values": {"status": "done"}, "archived": true})).unwrap();
    let board = backlog.columns(&backlog.project, &AssigneeFilter::Anyone, "");
    assert_eq!(
        (backlog.matching("is:ready"), board.columns[3].total, board.archived),
        ("cherry".into(), 0, 2)
    );
    assert_eq!(backlog.matching("is:archived banana"), "banana");
    let query = serde_json::from_value(
        json!({"text": "banana", "kinds": ["tickets"], "limit": 10, "with_hidden": false, "whole": true}),
    )
    .unwrap();
    assert_eq!(backlog.search().find(&backlog.me, &query).unwrap().hits.len(), 1);
    for status in ["open", "done"] {
        backlog.move_to(&backlog.key("apple"), status);
    }
    assert_eq!(backlog.matching(""), "apple cherry");
}

#[test]
fn reordering_lifts_no_guard() {
    let backlog = Backlog::new(Rig::with_agent(), "a");
    backlog.pilot(&backlog.project, "TEXT Done.");
    backlog.finish(&backlog.run_on(&backlog.key("a")));
    backlog.change("a", json!({"place": {"type": "top"}})).unwrap();
    let stored = backlog.json(format!(
        "agents/projects/{}/tickets/{}/ticket.json",
        backlog.project,
        backlog.key("a").id
    ));
    assert_eq!(stored["unattended_turns"], 1);
}

#[test]
fn tickets_that_are_submitted_together_get_ports_of_their_own() {
    let backlog = Backlog::new(Rig::new(), "a b");
    backlog.change_project(&backlog.project, json!({"check": {"command": "true"}})).unwrap();
    let (agent, done) =
        (backlog.agent(&backlog.chat(&backlog.project, "Go")), json!({"values": {"status": "done"}}));
    backlog
        .planning()
        .change_for_good(
            &agent,
            &backlog.project,
            &backlog.ids("a b"),
            &serde_json::from_value(done).unwrap(),
        )
        .unwrap();
    assert_ne!(backlog.get("a").work.unwrap().port, backlog.get("b").work.unwrap().port);
}
