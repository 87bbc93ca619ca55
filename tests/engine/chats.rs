use sconce_engine::views::*;
use sconce_model::transcript::Role;

use crate::rig::*;

fn titles(rig: &Rig, query: ChatQuery) -> Vec<String> {
    rig.views().chats(&rig.me, &query, Slice::ALL).unwrap().items.into_iter().map(|chat| chat.title).collect()
}

#[test]
fn a_message_is_on_disk_and_pending_when_it_is_acknowledged() {
    let rig = Rig::new();
    let chat = rig.chat(&rig.project("shop"), &format!("Line one\n{}👨‍👩‍👧 and more", "é".repeat(47)));
    let meta = rig.json(format!("agents/sessions/{chat}/meta.json"));
    assert_eq!(meta["label"], format!("Line one {}…", "é".repeat(47)));
    assert_eq!(
        (meta["status"].as_str(), meta["pending_input"].as_array().unwrap().len()),
        (Some("queued"), 1)
    );

    refused(rig.messages().send(&rig.me, &Origin::window(), &chat, " \n", &[]), "cannot be blank");
    refused(rig.messages().send(&rig.me, &Origin::window(), &chat, &"x".repeat(3 << 20), &[]), "2048 KiB");
    assert_eq!(rig.said(&chat, Role::User).len(), 1);
}

#[test]
fn chats_are_renamed_pinned_archived_and_deleted() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let ticket = rig.ticket(&shop, "Fix");
    let (one, two) = (rig.chat_on(&ticket, "One"), rig.chat(&shop, "Two"));
    rig.note(&rig.me, &of_chat(&one), "learned");
    refused(rig.chats().edit(&rig.me, &one, ChatEdit::Title(" ".into())), "cannot be blank");
    rig.edit(&one, ChatEdit::Title("Renamed".into()));
    rig.edit(&one, ChatEdit::Pinned(true));
    rig.edit(&two, ChatEdit::Archived(true));

    assert_eq!(titles(&rig, ChatQuery::default()), ["Renamed"]);
    assert_eq!(titles(&rig, ChatQuery { archived: Some(true), ..Default::default() }), ["Two"]);
    let project = rig.views().project(&rig.me, &shop).unwrap();
    assert_eq!((project.row.chats, &project.pinned_chats[0].id), (Some(1), &one));

    for chat in [&one, &two] {
        rig.settings()
            .set_memo(&rig.me, format!("draft:chat:{chat}"), Some("Half typed".into()), None)
            .unwrap();
    }
    rig.deletion().chat(&rig.me, &one).unwrap();
    assert!(rig.settings().memos(&rig.me).unwrap().into_keys().eq([format!("draft:chat:{two}")]));
    assert!(!rig.data(format!("agents/sessions/{one}")).exists());
    assert_eq!(rig.json(format!("agents/projects/{shop}/meta.json")).get("pinned_sessions"), None);
    assert_eq!(rig.bodies(&rig.me, &of_ticket(&ticket)), ["learned"]);
    rig.send(&two, "Back again");
    assert_eq!(titles(&rig, ChatQuery::default()), ["Two"]);
}

#[test]
fn a_moved_chat_leaves_its_ticket_and_takes_its_notes_and_its_pin() {
    let rig = Rig::new();
    let (shop, docs) = (rig.project("shop"), rig.project("docs"));
    let ticket = rig.ticket(&shop, "Fix");
    let chat = rig.chat_on(&ticket, "Go");
    rig.note(&rig.agent(&chat), &of_chat(&chat), "mine");
    rig.edit(&chat, ChatEdit::Pinned(true));

    rig.edit(&chat, ChatEdit::Project(Some(docs.clone())));
    assert_eq!((rig.view(&ticket).chats.len(), rig.view(&ticket).counts.notes), (0, 0));
    assert_eq!(rig.bodies(&rig.me, &of_chat(&chat)), ["mine"]);
    assert!(rig.state(&chat).row.pinned && rig.state(&chat).folder.ends_with("/docs"));
    refused(rig.tickets().attach(&rig.me, &ticket, &chat), "not in “shop”");

    rig.edit(&chat, ChatEdit::Project(None));
    assert!(rig.state(&chat).folder.ends_with(&format!("sessions/{chat}/cwd")));
    assert_eq!(titles(&rig, ChatQuery { place: ChatPlace::NoProject, ..Default::default() }), ["Go"]);
}

#[test]
fn a_crash_mid_turn_leaves_one_interrupted_reply_and_nothing_running() {
    let mut rig = Rig::new();
    let chat = rig.chat(&rig.project("shop"), "Go");
    let (folder, at) = (format!("agents/sessions/{chat}"), "2026-12-26T09:00:05Z");
    let mut meta = rig.json(format!("{folder}/meta.json"));
    (meta["status"], meta["pending_input"]) = ("running".into(), serde_json::Value::Null);
    let inflight = format!(
        "{{\"_meta\":{{\"turn_id\":\"1798275605000000000\"}}}}\n\
         {{\"type\":\"text_delta\",\"at\":\"{at}\",\"text\":\"Half a\"}}\n\
         {{\"type\":\"tool_use\",\"at\":\"{at}\",\"tool_name\":\"Bash\",\"tool_use_id\":\"1\"}}\n{{\"type\":\"text_d"
    );
    put(rig.data(format!("{folder}/meta.json")), meta.to_string());
    // The second time stands for a crash between storing the reply and removing its log.
    for _ in 0..2 {
        put(rig.data(format!("{folder}/inflight.jsonl")), &inflight);
        rig.reopen();
        let turns = rig.turns(&chat);
        assert_eq!((turns.len(), text_of(&turns[1]), turns[1].interrupted), (2, "Half a".into(), true));
        assert!(matches!(turns[1].blocks[1], Block::Tool { output: None, .. }));
    }
    assert_eq!(rig.activity(&chat), Activity::Idle);
    assert_eq!(rig.json(format!("{folder}/meta.json"))["status"], "idle");
}
