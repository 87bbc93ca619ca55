use std::collections::BTreeSet;

use sconce_engine::views::*;
use sconce_model::ErrorCode;
use sconce_model::actor::Actor;
use sconce_model::ticket::TicketPatch;
use serde_json::{from_value, json};

use crate::rig::*;

fn with_id(id: &str) -> NewTicket {
    NewTicket { values: from_value(json!({"title": "T"})).unwrap(), id: Some(id.into()), session: None }
}

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let key = rig.ticket(&shop, "Fix");
    rig.tickets().create(&rig.me, &shop, with_id("SHOP-1")).unwrap();
    let before = files_in(&rig.data("agents"));

    refused(rig.update(&key, json!({"title": "New", "status": "doing"})), "open, in_progress, waiting, done");
    refused(rig.update(&key, json!({"title": " "})), "cannot be blank");
    refused(
        rig.update(&key, json!({"body": "x", "fields": {"priority": "asap"}})),
        "low, normal, high, urgent",
    );
    refused(rig.tickets().attach(&rig.me, &key, &"nobody".parse().unwrap()), "no chat “nobody”");
    refused(rig.tickets().detach(&rig.me, &key, &"nobody".parse().unwrap()), "no chat “nobody”");
    refused(rig.tickets().create(&rig.me, &shop, with_id("../x")), "“../x”");
    refused(rig.tickets().create(&rig.me, &shop, with_id("shop-1")), "already has");
    refused(rig.configure(&shop, json!({"auto_create": [{"origin": "*", "match": "regex:("}]})), "“(”");
    refused(rig.configure(&shop, json!({"fields": [{"key": "a"}, {"key": "a"}]})), "“a”");
    assert_eq!(files_in(&rig.data("agents")), before);
}

#[test]
fn a_column_that_holds_tickets_cannot_go_even_by_a_reset() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let columns = json!([{"key": "triage", "label": "Triage"}, {"key": "shipped", "terminal": true}]);
    rig.configure(&shop, json!({ "statuses": columns })).unwrap();
    let key = rig.ticket(&shop, "Fix");
    assert_eq!(rig.view(&key).status, "triage");
    refused(rig.configure(&shop, json!({"statuses": []})), "“Triage” (1 ticket)");
    rig.deletion().ticket(&rig.me, &key, false).unwrap();
    assert_eq!(rig.configure(&shop, json!({"statuses": []})).unwrap().columns.len(), 4);
}

#[test]
fn writers_at_once_lose_nothing_and_get_different_ids() {
    let mut rig = Rig::new();
    let shop = rig.project("shop");
    let key = rig.ticket(&shop, "Shared");
    let made: BTreeSet<_> = std::thread::scope(|scope| {
        let (rig, key, shop) = (&rig, &key, &shop);
        let write = |writer| {
            scope.spawn(move || {
                rig.update(key, json!({"fields": {format!("f{writer}"): "set"}})).unwrap();
                rig.ticket(shop, "Mine")
            })
        };
        (0..16).map(write).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    rig.reopen();
    assert_eq!((made.len(), rig.view(&key).fields.len()), (16, 16));
}

#[test]
fn an_edit_from_a_stale_value_overwrites_neither_side() {
    let rig = Rig::new();
    let key = rig.ticket(&rig.project("shop"), "Fix");
    rig.update(&key, json!({"body": "theirs"})).unwrap();
    let edit = |patch, base| {
        let (patch, base): (TicketPatch, TicketPatch) =
            (from_value(patch).unwrap(), from_value(base).unwrap());
        rig.tickets().update(&rig.me, &key, &patch, Some(&base)).map(|()| rig.view(&key))
    };
    assert_eq!(edit(json!({"body": "mine"}), json!({"body": ""})).unwrap_err().code, ErrorCode::Conflict);
    assert_eq!(edit(json!({"title": "New"}), json!({"title": "Fix"})).unwrap().body, "theirs");
    assert_eq!(edit(json!({"body": "mine"}), json!({"body": "theirs"})).unwrap().body, "mine");
}

#[test]
fn a_bare_id_is_found_in_any_case_or_refused_with_the_candidates() {
    let rig = Rig::new();
    let (shop, docs) = (rig.project("shop"), rig.project("docs"));
    let key = rig.ticket(&shop, "Fix");
    let locate = |actor, id: &str| rig.tickets().locate(actor, None, Some(&id.parse().unwrap()));
    assert_eq!(locate(&rig.me, &key.id.as_str().to_lowercase()).unwrap(), key);

    for project in [&shop, &docs] {
        rig.tickets().create(&rig.me, project, with_id("EXT-1")).unwrap();
    }
    refused(locate(&rig.me, "EXT-1"), &format!("shop ({shop})"));
    let agent = rig.agent(&rig.chat(&docs, "Go"));
    assert_eq!(locate(&agent, "EXT-1").unwrap().project, docs);
}

#[test]
fn the_board_filters_pages_and_shows_only_card_fields() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let fields =
        json!([{"key": "area", "label": "Area", "show_on_card": true}, {"key": "cost", "required": true}]);
    rig.configure(&shop, json!({ "fields": fields })).unwrap();
    let keys: Vec<_> = (0..5).map(|n| rig.ticket(&shop, &format!("#{n}"))).collect();
    let view =
        rig.update(&keys[1], json!({"assignee": "me", "fields": {"area": "tax", "other": "kept"}})).unwrap();
    assert_eq!((view.missing, view.fields.len()), (vec!["cost".into()], 2));
    rig.chat(&shop, "Loose");
    rig.chat_on(&keys[1], "Tracked");

    let page = |filter, offset| rig.cards(&shop, &filter, "", Slice { offset, limit: 2 });
    let card = page(AssigneeFilter::Anyone, 0).items.remove(0);
    assert_eq!(card.fields, [CardField { key: "area".into(), label: "Area".into(), value: "tax".into() }]);
    assert_eq!(card.chats[0].activity, Activity::Queued { position: 2 });
    let second = page(AssigneeFilter::Unassigned, 2);
    assert_eq!((second.total, &*second.items[0].title, &*second.items[1].title), (4, "#2", "#0"));
    let board = rig.columns(&shop, &AssigneeFilter::Unassigned, "");
    assert_eq!((board.columns[0].total, board.untracked), (4, Some(1)));
}

#[test]
fn an_unknown_status_or_a_damaged_file_is_flagged_and_the_rest_loads() {
    let mut rig = Rig::new();
    let shop = rig.project("shop");
    let [_, strange, broken] = ["Fine", "Strange", "Broken"].map(|title| rig.ticket(&shop, title));
    let file = |id| format!("agents/projects/{shop}/tickets/{id}/ticket.json");
    put(rig.data(file(&strange.id)), r#"{"title": "Strange", "status": "limbo"}"#);
    put(rig.data(file(&broken.id)), r#"{"title": 7}"#);
    rig.reopen();

    let columns = rig.columns(&shop, &AssigneeFilter::Anyone, "").columns;
    assert_eq!((columns[0].total, &*columns[4].column.key, columns[4].known), (1, "limbo", false));
    let problem = rig.overview().problems.remove(0);
    assert!(problem.path.ends_with(&file(&broken.id)) && problem.cause.starts_with("title:"), "{problem:?}");
    refused(rig.deletion().project(&rig.me, &shop), "cannot be read");
    refused(rig.update(&broken, json!({"title": "Over it"})), "cannot be read");
    assert_eq!(rig.update(&strange, json!({"status": "open"})).unwrap().status, "open");
}

#[test]
fn history_says_who_changed_what_and_outlives_a_restart() {
    let mut rig = Rig::new();
    let key = rig.ticket(&rig.project("shop"), "Fix");
    let chat = rig.chat_on(&key, "Go");
    let api = Actor::Api { person: rig.overview().me.id };
    rig.change_project(&key.project, json!({"integrations": {"api_enabled": true}})).unwrap();
    rig.tickets()
        .update(&rig.agent(&chat), &key, &from_value(json!({"status": "waiting"})).unwrap(), None)
        .unwrap();
    rig.tickets().update(&api, &key, &from_value(json!({"fields": {"type": "bug"}})).unwrap(), None).unwrap();
    rig.note(&rig.agent(&chat), &of_chat(&chat), "found it");
    rig.tickets().detach(&rig.me, &key, &chat).unwrap();
    rig.reopen();

    let rows = rig.history().of(&rig.me, &key, Slice::ALL).unwrap().items;
    assert_eq!(
        rows.iter().rev().map(|row| (row.by, &*row.what)).collect::<Vec<_>>(),
        [
            (ActorKind::Person, "created it"),
            (ActorKind::Person, "attached the chat “Go”"),
            (ActorKind::Agent, "moved it from Open to Waiting"),
            (ActorKind::Api, "set Type to “bug”"),
            (ActorKind::Agent, "added a note"),
            (ActorKind::Person, "detached the chat “Go”"),
        ]
    );
}

#[test]
fn a_long_history_is_counted_only_near_its_start() {
    let rig = Rig::new();
    let key = rig.ticket(&rig.project("shop"), "0");
    (1..70).for_each(|title| drop(rig.update(&key, json!({"title": title.to_string()})).unwrap()));
    let page = |offset| {
        let page = rig.history().of(&rig.me, &key, Slice { offset, limit: 15 }).unwrap();
        (page.items[0].what.clone(), page.items.len(), page.total)
    };
    assert_eq!(page(0), ("renamed it from “68” to “69”".into(), 15, None));
    assert_eq!(page(15), ("renamed it from “53” to “54”".into(), 15, Some(70)));
    assert_eq!(page(69), ("created it".into(), 1, Some(70)));
}

#[test]
fn deleting_a_ticket_keeps_or_takes_its_chats() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    for with_chats in [false, true] {
        let key = rig.ticket(&shop, "Fix");
        let chat = rig.chat_on(&key, "Go");
        rig.note(&rig.me, &of_chat(&chat), "from the chat");
        rig.note(&rig.me, &of_ticket(&key), "on the ticket");
        let expected = TicketDeletion { unlanded_branch: None, chats: 1, own_notes: 1, chat_notes: 1 };
        assert_eq!(rig.deletion().ticket_preview(&rig.me, &key).unwrap(), expected);

        rig.deletion().ticket(&rig.me, &key, with_chats).unwrap();
        assert!(!rig.data(format!("agents/projects/{shop}/tickets/{}", key.id)).exists());
        let kept = rig.notes().list(&rig.me, &of_chat(&chat), Slice::ALL).ok().map(|list| list.notes.len());
        assert_eq!(kept, (!with_chats).then_some(1));
    }
}

#[test]
fn a_list_shows_an_edit_by_hand_to_a_ticket_that_is_not_watched() {
    let mut rig = Rig::new();
    let shop = rig.project("shop");
    let write = |rig: &Rig, id: &str, status: &str, time: &str| {
        let ticket = json!({"title": "T", "status": status, "updated_at": time});
        put(rig.data(format!("agents/projects/{shop}/tickets/{id}/ticket.json")), ticket.to_string());
    };
    // More than are ever watched, and all used later than the one that is edited.
    for number in 0..4100 {
        write(&rig, &format!("N-{number}"), "open", "2026-12-01T00:00:00Z");
    }
    write(&rig, "OLD-1", "open", "2020-01-01T00:00:00Z");
    rig.reopen();
    rig.start();
    write(&rig, "OLD-1", "done", "2020-01-01T00:00:00Z");
    let query = ListQuery {
        order: Order::Newest,
        status: Some("done"),
        assignee: AssigneeFilter::Anyone,
        only_ready: false,
        limit: 9,
    };
    until("the edit to show", || {
        rig.advance(chrono::TimeDelta::seconds(31));
        rig.records().list(&rig.me, &shop, &query, |key, _, _| key.id.to_string()).unwrap() == ["OLD-1"]
    });
}

#[test]
fn the_drafts_of_a_deleted_ticket_or_preset_go() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let [kept, deleted] = ["A", "B"].map(|title| rig.ticket(&shop, title));
    let drafts_of = |id: &sconce_model::ids::TicketId| {
        [
            format!("draft:new-chat:{shop}:{id}"),
            format!("draft:note:ticket:{shop}:{id}"),
            format!("ticket:{shop}/{id}:title"),
        ]
    };
    for memo in drafts_of(&kept.id).into_iter().chain(drafts_of(&deleted.id)).chain(["preset:gone".into()]) {
        rig.settings().set_memo(&rig.me, memo, Some("Half typed".into()), None).unwrap();
    }
    rig.deletion().ticket(&rig.me, &deleted, false).unwrap();
    assert_eq!(rig.settings().memos(&rig.me).unwrap().into_keys().collect::<Vec<_>>(), drafts_of(&kept.id));
}
