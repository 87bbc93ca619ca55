use sconce_engine::views::*;
use sconce_model::actor::Actor;
use sconce_model::agent::PermissionMode;
use serde_json::json;

use crate::rig::*;

#[test]
fn others_see_only_what_they_own_or_nobody_owns() {
    let rig = Rig::new();
    rig.project("shared");
    let guest = Actor::at_machine(rig.people().add(&rig.me, "Guest").unwrap().id);
    let names =
        |actor| rig.projects().list(actor).into_iter().map(|project| project.name).collect::<Vec<_>>();
    assert_eq!(names(&rig.me), ["shared", "Guest", "Personal", "default"]);
    assert_eq!(names(&guest), ["shared", "Guest", "default"]);

    let personal = rig.projects().list(&rig.me).remove(2).id;
    let ticket = rig.ticket(&personal, "Private");
    let chat = rig.chat_on(&ticket, "Private too");
    refused(rig.views().ticket(&guest, &ticket), "someone else");
    refused(rig.notes().list(&guest, &of_chat(&chat), Slice::ALL), "someone else");
    refused(rig.transcripts().page(&guest, &chat, 10, None), "someone else");
    refused(rig.tickets().locate(&guest, None, Some(&ticket.id)), "no ticket");

    let shared = rig.projects().list(&guest).remove(0).id;
    refused(rig.terminal_conversations().list(&guest, &shared), "Only the owner");
    refused(rig.terminal_conversations().import(&guest, &shared, &[], None), "Only the owner");
    assert_eq!(rig.views().chats(&guest, &ChatQuery::default(), Slice::ALL).unwrap().total, 0);
}

#[test]
fn an_unknown_user_can_be_named_or_claimed() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let (one, other) = (rig.ticket(&shop, "One"), rig.ticket(&shop, "Other"));
    assert_eq!(rig.update(&one, json!({"assignee": "u-1"})).unwrap().assignee.unwrap().name, "unknown user");
    rig.update(&other, json!({"assignee": "u-2"})).unwrap();
    assert_eq!(
        rig.people().list(&rig.me).iter().filter(|row| !row.person.known && row.tickets == 1).count(),
        2
    );

    rig.people().name(&rig.me, &"u-1".parse().unwrap(), "Guest").unwrap();
    rig.people().claim(&rig.me, &"u-2".parse().unwrap()).unwrap();
    refused(rig.people().claim(&rig.me, &"u-1".parse().unwrap()), "Guest");

    assert_eq!(rig.view(&one).assignee.unwrap().name, "Guest");
    let mine = AssigneeFilter::Person { id: rig.overview().me.id };
    assert_eq!(rig.cards(&shop, &mine, "", Slice::ALL).items[0].key, other);
    assert_eq!(
        rig.update(&other, json!({"assignee": "guest"})).unwrap().assignee.unwrap().id.as_str(),
        "u-1"
    );
}

#[test]
fn an_agent_cannot_widen_its_own_reach() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let ticket = rig.ticket(&shop, "Fix");
    let chat = rig.chat_on(&ticket, "Go");
    let agent = &rig.agent(&chat);
    let full = Some(PermissionMode::Full);
    refused(rig.chats().edit(agent, &chat, ChatEdit::PermissionMode(full)), "Only a person");
    refused(
        rig.projects().update(agent, &shop, ProjectPatch { permission_mode: full, ..named("A") }),
        "Only a person",
    );
    refused(rig.agents().answer(agent, &chat, "1", Answer::Allow), "Only a person");
    refused(rig.settings().edit(agent, SettingEdit::AutomationPaused(false)), "Only a person");
    let typo = serde_json::from_value(json!({"assignee": "Test Ownr"})).unwrap();
    refused(rig.tickets().update(agent, &ticket, &typo, None), "Test Owner (");
    refused(rig.deletion().ticket(agent, &ticket, false), "Only a person");
    refused(rig.history().of(agent, &ticket, Slice::ALL), "Only a person");
}
