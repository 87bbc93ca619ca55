//! Paging a transcript, and taking a chat elsewhere.

use sconce_engine::views::*;
use sconce_model::agent::ProviderKind;
use serde_json::json;

use crate::rig::*;

#[test]
fn pages_of_any_size_add_up_to_the_whole_transcript() {
    let rig = Rig::new();
    let chat = rig.chat(&rig.project("shop"), "Go");
    let at = |seconds: i64| chrono::DateTime::from_timestamp(seconds, 0).unwrap();
    // Each reply began before the two messages that were logged ahead of it.
    let run = |start: i64| {
        let user = |offset: i64| json!({"ts": at(start + offset), "role": "user", "text": (start + offset).to_string()});
        let began = ((start + 1) * 1_000_000_000).to_string();
        let reply = json!({"turn_id": began, "ts": at(start + 3), "role": "assistant", "text": (start + 1).to_string()});
        format!("{}\n{}\n{}\n{reply}\n", user(0), user(2), user(3))
    };
    put(rig.data(format!("agents/sessions/{chat}/conversation.jsonl")), [0, 4, 8].map(run).concat());

    for limit in 1..14 {
        let (mut read, mut before) = (Vec::new(), None);
        while before != Some(0) {
            let page = rig.transcripts().page(&rig.me, &chat, limit, before).unwrap();
            read.splice(..0, page.items.iter().map(text_of));
            before = Some(page.total - read.len() as u32);
        }
        assert_eq!(read, (0..12).map(|n| n.to_string()).collect::<Vec<_>>(), "limit {limit}");
    }
    assert_eq!(rig.transcripts().page(&rig.me, &chat, 0, Some(99)).unwrap().items, []);
}

#[test]
fn a_fresh_chat_is_on_the_same_ticket_and_set_up_alike() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let key = rig.ticket(&shop, "Fix");
    let old = rig.chat_on(&key, "Go");
    rig.edit(&old, ChatEdit::Provider("codex".into()));
    rig.edit(&old, ChatEdit::Model("small".into()));
    rig.note(&rig.me, &of_chat(&old), "learned");

    let id = rig.handover().fresh_chat(&rig.me, &Origin::window(), &old).unwrap();
    let fresh = rig.state(&id);
    assert_eq!((fresh.row.ticket, &*fresh.provider, &*fresh.model), (Some(key.id), "codex/codex", "small"));
    assert_eq!(
        (rig.turns(&id).len(), rig.bodies(&rig.agent(&id), &of_chat(&id))),
        (0, vec!["learned".into()])
    );
    refused(
        rig.handover().fresh_chat(&rig.me, &Origin::window(), &rig.chat(&shop, "Loose")),
        "on a ticket first",
    );
    refused(rig.handover().terminal(&rig.me, &id), "no conversation");
}

#[test]
fn a_chat_is_exported_whole_and_handed_to_a_terminal_without_secrets() {
    let rig = Rig::with_cli(ProviderKind::Claude);
    let chat = rig
        .chat(&rig.project("my shop"), "THINK hmm\nSHELL seq 3000; printf '\\140\\140\\140'\nTEXT **Done.**");
    rig.edit(&chat, ChatEdit::Title("Fix: a/b 计划".into()));
    rig.note(&rig.me, &of_chat(&chat), "PRIVATE NOTE");
    rig.finish(&chat);

    let (name, markdown) = rig.handover().markdown(&rig.me, &chat).unwrap();
    assert_eq!(name, "chat-Fix-a-b-计划.md");
    for part in [
        "# Fix: a/b 计划\n\n## User, 2026-12-26 09:00 UTC\n",
        "> hmm\n",
        "````\n1\n2\n",
        "3000\n```\n````\n\n**Done.**\n",
    ] {
        assert!(markdown.contains(part), "{part:?}");
    }
    assert!(!markdown.contains("PRIVATE"));

    let terminal = rig.handover().terminal(&rig.me, &chat).unwrap();
    let conversation = rig.json(format!("agents/sessions/{chat}/agents.json"))[0]["cli_session_id"].clone();
    assert!(
        terminal.command.contains("my shop") && terminal.command.contains(conversation.as_str().unwrap())
    );
    let key = &rig.model().setup(ProviderKind::Claude).env["ANTHROPIC_API_KEY"];
    assert!(terminal.variables.contains(&"ANTHROPIC_API_KEY".into()) && !terminal.command.contains(key));
    assert!(!rig.state(&chat).has_process);
}
