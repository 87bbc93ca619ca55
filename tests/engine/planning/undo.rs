use sconce_engine::views::*;
use sconce_model::actor::Actor;
use sconce_model::note::NotePatch;
use serde_json::json;

use super::backlog::*;
use crate::rig::*;

#[test]
fn changes_are_undone_from_the_last_to_the_first() {
    let backlog = Backlog::new(Rig::new(), "a b c");
    backlog.change("a b", json!({"values": {"status": "waiting", "fields": {"priority": "high"}}})).unwrap();
    backlog.change("c", json!({"place": {"type": "top"}})).unwrap();
    let (key, renamed) = (backlog.key("a"), serde_json::from_value(json!({"title": "A"})).unwrap());
    backlog.planning().update_ticket(&backlog.me, &key, &renamed, None).unwrap();
    let guest = Actor::at_machine(backlog.people().add(&backlog.me, "Guest").unwrap().id);
    assert_eq!(backlog.planning().undo(&guest).unwrap(), None);

    let edited_at = backlog.view(&key).updated_at;
    assert_eq!(backlog.undo().unwrap().unwrap(), format!("Undid: Changed {}", key.id));
    assert!(backlog.view(&key).updated_at > edited_at);
    assert_eq!(backlog.matching(""), "c a b");
    backlog.undo().unwrap();
    assert_eq!(backlog.matching("priority:high"), "a b");
    backlog.undo().unwrap();
    assert_eq!(backlog.matching("status:open priority:none"), "a b c");
    assert_eq!(backlog.undo().unwrap().unwrap(), "Undid: Added 3 tickets");
    assert_eq!((backlog.matching(""), backlog.undo().unwrap()), (String::new(), None));
}

#[test]
fn it_never_takes_back_a_later_change_of_someone_else() {
    let backlog = Backlog::new(Rig::new(), "a b");
    let high = json!({"values": {"status": "waiting", "fields": {"priority": "high"}}});
    backlog.change("a b", high.clone()).unwrap();
    backlog.update(&backlog.key("a"), json!({"body": "Theirs", "fields": {"type": "bug"}})).unwrap();
    backlog.undo().unwrap();
    assert_eq!(
        (backlog.matching("status:open priority:none type:bug"), backlog.get("a").body),
        ("a".into(), "Theirs".into())
    );

    backlog.change("a b", high).unwrap();
    let file = backlog.data(format!(
        "agents/projects/{}/tickets/{}/ticket.json",
        backlog.project,
        backlog.key("b").id
    ));
    put(file.clone(), std::fs::read_to_string(&file).unwrap().replace("waiting", "done"));
    refused(backlog.undo(), "changed since");
    assert_eq!(backlog.get("a").status, "waiting");
    refused(backlog.undo(), "changed since");

    backlog.add("noted");
    backlog.note(&backlog.me, &of_ticket(&backlog.key("noted")), "Mine");
    refused(backlog.undo(), "has notes now");
}

#[test]
fn it_makes_no_cycle_and_uses_no_column_that_is_gone() {
    let backlog = Backlog::new(Rig::new(), "a b");
    backlog.update(&backlog.key("a"), json!({"blocked_by": backlog.ids("b"), "status": "waiting"})).unwrap();
    backlog.change("a", json!({"values": {"status": "open"}})).unwrap();
    backlog.change("a", json!({"values": {"blocked_by": []}})).unwrap();
    backlog.update(&backlog.key("b"), json!({"blocked_by": backlog.ids("a")})).unwrap();
    refused(backlog.undo(), "now waits for it");
    backlog
        .configure(
            &backlog.project,
            json!({"statuses": [{"key": "open"}, {"key": "done", "terminal": true}]}),
        )
        .unwrap();
    refused(backlog.undo(), "column");
}

#[test]
fn deleted_tickets_come_back_with_their_notes_chats_files_history_and_dependents() {
    let backlog = Backlog::new(Rig::new(), "a b waits");
    let (key, me) = (backlog.key("a"), &backlog.me);
    backlog.change("b waits", json!({"add_blockers": backlog.ids("a")})).unwrap();
    let chat = backlog.chat_on(&key, "Go");
    backlog.note(me, &of_ticket(&key), "Its own");
    backlog.note(me, &of_chat(&chat), "The chat's");
    let file = backlog.uploads().add(me, "shot.png", b"pixels").unwrap();
    backlog.planning().edit_files(me, &key, std::slice::from_ref(&file), &[]).unwrap();
    let history = || backlog.history().of(me, &key, Slice::ALL).unwrap().items.len();
    let (before, lines) =
        (json!([backlog.get("a").files, backlog.get("b"), backlog.get("waits")]), history());

    assert_eq!(
        backlog.planning().delete(me, &backlog.project, &backlog.ids("a b")).unwrap(),
        "Deleted 2 tickets"
    );
    assert_eq!(backlog.matching(""), "waits");
    backlog.note(me, &of_chat(&chat), "Meanwhile");
    backlog.undo().unwrap();
    assert_eq!(json!([backlog.get("a").files, backlog.get("b"), backlog.get("waits")]), before);
    assert_eq!(backlog.bodies(me, &of_ticket(&key)), ["Its own", "The chat's", "Meanwhile"]);
    assert_eq!(backlog.state(&chat).row.ticket.unwrap(), key.id);
    assert_eq!(backlog.uploads().of_ticket(me, &key, &file.id).unwrap().1, b"pixels");
    assert!(history() > lines);
}

#[test]
fn a_notes_edit_and_its_deletion_are_undone() {
    let backlog = Backlog::new(Rig::new(), "a");
    let (scope, me, planning) = (of_ticket(&backlog.key("a")), &backlog.me, backlog.planning());
    let id = backlog.note(me, &scope, "First");
    let body = |text: &str| NotePatch { body: Some(text.into()), ..Default::default() };
    planning.update_note(me, &scope, &id, &body("Second"), None).unwrap();
    planning.delete_note(me, &scope, &id).unwrap();
    for expected in ["Second", "First"] {
        backlog.undo().unwrap();
        assert_eq!(backlog.bodies(me, &scope), [expected]);
    }
    planning.update_note(me, &scope, &id, &body("Mine"), None).unwrap();
    backlog.notes().update(me, &scope, &id, &body("Theirs"), None).unwrap();
    refused(backlog.undo(), "changed since");

    planning.delete_note(me, &scope, &id).unwrap();
    backlog.deletion().ticket(me, &backlog.key("a"), false).unwrap();
    refused(backlog.undo(), "has been deleted");
}

#[test]
fn autopilot_follows_an_undone_move_in_either_direction() {
    let backlog = Backlog::new(Rig::with_agent(), "a");
    let (key, moved) = (backlog.key("a"), |status: &str| {
        backlog.change("a", json!({"values": {"status": status}})).unwrap()
    });
    backlog.cap(1);
    let in_the_way = backlog.chat(&backlog.project, "SLOW Busy");
    backlog.hear(&in_the_way, "Busy");
    moved("waiting");
    backlog.pilot(&backlog.project, "TEXT I cannot.");
    moved("open");
    let cancelled = backlog.run_on(&key);
    backlog.undo().unwrap();
    assert_eq!(backlog.state(&cancelled).pending, 0);

    let is_queued = || backlog.runs_on(&key).iter().any(|run| backlog.state(run).pending > 0);
    moved("open");
    until("another run", is_queued);
    moved("waiting");
    backlog.undo().unwrap();
    until("the cancelled run to be replaced", is_queued);

    backlog.agents().stop(&backlog.me, &in_the_way).unwrap();
    until("the run to be stuck", || backlog.card("a").stuck.is_some());
    moved("waiting");
    assert_eq!(backlog.card("a").stuck, None);
    backlog.undo().unwrap();
    assert_eq!(backlog.card("a").stuck.unwrap(), "Ended unfinished: “I cannot.”");
}
