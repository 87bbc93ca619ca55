use sconce_engine::views::{NewTicket, NoteList, Slice};
use sconce_model::ErrorCode;
use sconce_model::actor::Actor;
use sconce_model::note::{NoteCounts, NotePatch};
use serde_json::{Value, from_value, json};

use crate::rig::*;

fn patch(values: Value) -> NotePatch {
    from_value(values).unwrap()
}

#[test]
fn to_an_agent_a_hidden_note_is_not_there() {
    let rig = Rig::new();
    let key = rig.ticket(&rig.project("shop"), "Fix");
    let chat = rig.chat_on(&key, "Go");
    let (agent, scope) = (&rig.agent(&chat), &of_chat(&chat));
    let open = rig.note(&rig.me, scope, "open");
    let secret = patch(json!({"body": "secret", "hidden": true, "checkable": true}));
    let hidden = rig.notes().add(&rig.me, scope, &secret).unwrap().id;

    assert_eq!(rig.bodies(agent, scope), ["open"]);
    assert_eq!(rig.bodies(&rig.me, scope), ["open", "secret"]);
    assert_eq!(rig.view(&key).counts, NoteCounts { notes: 1, open_tasks: 0 });
    refused(rig.notes().update(agent, scope, &hidden, &patch(json!({"done": true})), None), "no note");
    refused(rig.notes().delete(agent, scope, &hidden), "no note");
    refused(rig.notes().update(agent, scope, &open, &patch(json!({"hidden": true})), None), "Only people");
}

#[test]
fn a_page_of_notes_is_in_order_of_age_and_can_include_older_ones() {
    let rig = Rig::new();
    let key = rig.ticket(&rig.project("shop"), "Fix");
    let (agent, scope) = (&rig.agent(&rig.chat_on(&key, "Go")), &of_ticket(&key));
    let add = |place: u32| {
        rig.advance(chrono::TimeDelta::seconds(1));
        let values = patch(json!({"body": place.to_string(), "hidden": place == 1}));
        rig.notes().add(&rig.me, scope, &values).unwrap().id
    };
    let ids = Vec::from_iter((0..30).map(add));
    let shown =
        |list: NoteList| (Vec::from_iter(list.notes.into_iter().map(|note| note.body)).join(" "), list.total);

    let page = |actor, offset, limit| shown(rig.notes().list(actor, scope, Slice { offset, limit }).unwrap());
    assert_eq!(page(&rig.me, 0, 3), ("0 1 2".into(), 30));
    assert_eq!(page(agent, 10, 3), ("11 12 13".into(), 29));
    assert_eq!(page(&rig.me, 28, u32::MAX), ("28 29".into(), 30));
    assert_eq!([page(&rig.me, 99, 3), page(&rig.me, 5, 0)], [(String::new(), 30), (String::new(), 30)]);

    let also = [ids[29].clone(), ids[7].clone(), ids[1].clone(), "gone".parse().unwrap()];
    let latest = |actor, limit| shown(rig.notes().latest(actor, scope, limit, &also).unwrap());
    assert_eq!(latest(&rig.me, 2), ("1 7 28 29".into(), 30));
    assert_eq!(latest(agent, 0), ("7 29".into(), 29));
}

#[test]
fn a_checkbox_needs_a_checkable_note_and_an_edit_a_fresh_base() {
    let rig = Rig::new();
    let scope = &of_chat(&rig.chat(&rig.project("shop"), "Go"));
    let id = &rig.note(&rig.me, scope, "task");
    let update = |values, base| rig.notes().update(&rig.me, scope, id, &patch(values), base);
    refused(update(json!({"done": true}), None), "no checkbox");
    assert!(update(json!({"checkable": true, "done": true}), None).unwrap().done);
    assert!(!update(json!({"checkable": false}), None).unwrap().done);
    refused(update(json!({"body": " "}), None), "cannot be blank");
    assert_eq!(update(json!({"body": "mine"}), Some("older")).unwrap_err().code, ErrorCode::Conflict);
}

#[test]
fn authors_are_named_when_read() {
    let rig = Rig::new();
    let chat = rig.chat(&rig.project("shop"), "Go");
    rig.note(&rig.agent(&chat), &of_chat(&chat), "by the agent");
    rig.note(&Actor::Agent { person: None, session: chat.clone() }, &of_chat(&chat), "by nobody");
    rig.people().name(&rig.me, &rig.overview().me.id, "New Name").unwrap();
    let notes = rig.notes().list(&rig.me, &of_chat(&chat), Slice::ALL).unwrap().notes;
    assert_eq!(notes.iter().map(|note| &*note.author).collect::<Vec<_>>(), ["New Name", "unknown user"]);
}

#[test]
fn a_chat_carries_its_own_notes_and_no_others() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let (first, elsewhere) = (rig.ticket(&shop, "First"), rig.ticket(&shop, "Elsewhere"));
    let (leaver, stayer) = (rig.chat_on(&first, "Leaver"), rig.chat_on(&first, "Stayer"));
    rig.note(&rig.agent(&leaver), &of_ticket(&first), "leaver's");
    rig.note(&rig.agent(&stayer), &of_chat(&stayer), "stayer's");
    rig.note(&rig.me, &of_ticket(&first), "ticket's");
    rig.note(&rig.agent(&leaver), &of_ticket(&elsewhere), "left elsewhere");

    let made = rig
        .tickets()
        .create(&rig.me, &shop, NewTicket { session: Some(leaver), ..Default::default() })
        .unwrap();
    assert_eq!(rig.view(&made).title, "Leaver");
    assert_eq!(rig.bodies(&rig.me, &of_ticket(&made)), ["leaver's"]);
    assert_eq!(rig.bodies(&rig.me, &of_ticket(&first)), ["stayer's", "ticket's"]);
    assert_eq!(rig.bodies(&rig.me, &of_ticket(&elsewhere)), ["left elsewhere"]);
}
