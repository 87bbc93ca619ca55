use std::fs;

use sconce_engine::views::*;
use sconce_model::actor::Actor;
use sconce_model::ids::ProjectId;
use sconce_model::note::NotePatch;
use sconce_model::search::Span;
use serde_json::json;

use crate::rig::*;

const NOTHING: [&str; 0] = [];

fn asking(text: &str) -> SearchQuery {
    let kinds = vec![SearchKind::Tickets, SearchKind::Notes, SearchKind::Chats];
    SearchQuery { text: text.into(), project: None, kinds, limit: 20, with_hidden: true, whole: true }
}

fn bracketed(spans: &[Span]) -> String {
    spans
        .iter()
        .map(|span| if span.is_match { format!("[{}]", span.text) } else { span.text.clone() })
        .collect()
}

/// Each hit as `title | excerpt`, with its matches in brackets.
fn found_by(rig: &Rig, actor: &Actor, query: &SearchQuery) -> Vec<String> {
    let line = |hit: &Hit| format!("{} | {}", bracketed(&hit.title), bracketed(&hit.excerpt));
    let hits = rig.search().find(actor, query).unwrap().hits;
    hits.iter().map(|hit| line(hit).trim_end_matches([' ', '|']).to_owned()).collect()
}

fn found(rig: &Rig, text: &str) -> Vec<String> {
    found_by(rig, &rig.me, &asking(text))
}

fn on_board(rig: &Rig, project: &ProjectId, text: &str) -> Vec<String> {
    let anyone = &AssigneeFilter::Anyone;
    let cards = rig.cards(project, anyone, text, Slice::ALL);
    assert_eq!(rig.columns(project, anyone, text).columns[0].total, cards.total);
    cards.items.into_iter().map(|card| card.title).collect()
}

#[test]
fn words_are_found_however_they_are_typed() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    for title in [
        "Crème BRÛLÉE recipe",
        "为什么导出很慢",
        "顧客データの移行",
        "Cats OR dogs",
        "Say \"hello\" to x-ray",
    ] {
        rig.ticket(&shop, title);
    }
    for (typed, expected) in [
        ("creme brulee", "[Crème] [BRÛLÉE] recipe"),
        ("RECIP cre\u{300}me", "[Crème] BRÛLÉE [recipe]"),
        ("导出", "为什么[导出]很慢"),
        ("データ　移行", "顧客[データ]の[移行]"),
        ("cats OR", "[Cats] [OR] dogs"),
        ("\"hello", "Say \"[hello]\" to x-ray"),
        ("(x-ray*) ^say", "[Say] \"hello\" to [x-ray]"),
    ] {
        assert_eq!(found(&rig, typed), [expected], "{typed}");
    }
    for typed in ["cats OR recipe", "cats NOT recipe", "title:cats", "ecipe", "出导", "\"", "* - (", "", "%"]
    {
        assert_eq!(found(&rig, typed), NOTHING, "{typed}");
    }
    refused(rig.search().find(&rig.me, &asking(&"x".repeat(501))), "500");
}

#[test]
fn an_id_comes_first_then_titles_then_the_rest() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let titled = rig.ticket(&shop, "Refund fails");
    let (described, filed) = (rig.ticket(&shop, "Described"), rig.ticket(&shop, "Filed"));
    rig.update(&described, json!({"body": "A refund"})).unwrap();
    assert_eq!(found(&rig, "refund").len(), 2);
    rig.update(&filed, json!({"fields": {"team": "Refunds"}})).unwrap();
    assert_eq!(found(&rig, "refund"), ["[Refund] fails", "Filed | [Refunds]", "Described | A [refund]"]);
    let two = rig.search().find(&rig.me, &SearchQuery { limit: 2, ..asking("refund") }).unwrap();
    assert_eq!((two.hits.len(), two.more), (2, true));

    rig.ticket(&shop, &format!("After {}", titled.id));
    assert_eq!(found(&rig, &titled.id.as_str().to_lowercase())[0], "Refund fails");
}

#[test]
fn a_message_is_found_at_its_turn() {
    let rig = Rig::new();
    let chat = rig.chat(&rig.project("shop"), "Opening");
    assert_eq!(found(&rig, "walrus"), NOTHING);
    for text in ["Unrelated", "The walrus is back", "Closing"] {
        rig.send(&chat, text);
    }
    assert_eq!(found(&rig, "walrus"), ["Opening | The [walrus] is back"]);
    let hit = rig.search().find(&rig.me, &asking("walrus")).unwrap().hits.remove(0);
    let HitPlace::Chat { id, turn: Some(turn) } = hit.place else { panic!("not a turn") };
    assert_eq!((&id, turn.near, &turn.key), (&chat, 2, &rig.turns(&chat)[2].key));

    rig.edit(&chat, ChatEdit::Title("Walrus talk".into()));
    // The title is now the newest text.
    assert_eq!(found(&rig, "walrus"), ["[Walrus] talk", "[Walrus] talk | The [walrus] is back"]);
    rig.deletion().chat(&rig.me, &chat).unwrap();
    assert_eq!(found(&rig, "walrus"), NOTHING);
}

#[test]
fn it_follows_edits_moves_and_deletes() {
    let mut rig = Rig::new();
    let (shop, site) = (rig.project("shop"), rig.project("site"));
    let (first, second) = (rig.ticket(&shop, "Apple"), rig.ticket(&shop, "Second"));
    let chat = rig.chat_on(&first, "Talk");
    let note = rig.note(&rig.me, &of_chat(&chat), "cherry");
    assert_eq!(on_board(&rig, &shop, "apple"), ["Apple"]);

    rig.update(&first, json!({"title": "Banana"})).unwrap();
    assert_eq!(on_board(&rig, &shop, "apple"), NOTHING);
    assert_eq!(on_board(&rig, &site, "banana"), NOTHING);
    assert_eq!(on_board(&rig, &shop, " ").len(), 2);
    assert_eq!(found(&rig, "cherry"), ["Banana | [cherry]"]);
    rig.tickets().attach(&rig.me, &second, &chat).unwrap();
    assert_eq!(found(&rig, "cherry"), ["Second | [cherry]"]);

    rig.edit(&chat, ChatEdit::Project(Some(site.clone())));
    let within = |id: &ProjectId| SearchQuery { project: Some(id.clone()), ..asking("cherry") };
    assert_eq!(found_by(&rig, &rig.me, &within(&site)), ["Talk | [cherry]"]);
    assert_eq!(found_by(&rig, &rig.me, &within(&shop)), NOTHING);
    rig.notes().delete(&rig.me, &of_chat(&chat), &note).unwrap();
    rig.deletion().ticket(&rig.me, &first, false).unwrap();
    assert_eq!([found(&rig, "cherry"), found(&rig, "banana")].concat(), NOTHING);

    rig.close();
    let file = rig.data(format!("agents/projects/{shop}/tickets/{}/ticket.json", second.id));
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("Second", "Damson")).unwrap();
    rig.reopen();
    assert_eq!([found(&rig, "second"), found(&rig, "damson")].concat(), ["[Damson]"]);
    rig.deletion().project(&rig.me, &shop).unwrap();
    assert_eq!(found(&rig, "damson"), NOTHING);
}

#[test]
fn an_agent_never_finds_a_hidden_note() {
    let rig = Rig::new();
    let chat = rig.chat_on(&rig.ticket(&rig.project("shop"), "Fix"), "Go");
    let (agent, scope) = (&rig.agent(&chat), &of_chat(&chat));
    let note = rig.note(&rig.me, scope, "salary");
    assert_eq!(found_by(&rig, agent, &asking("salary")), ["Fix | [salary]"]);

    rig.notes()
        .update(&rig.me, scope, &note, &NotePatch { hidden: Some(true), ..Default::default() }, None)
        .unwrap();
    let results = rig.search().find(agent, &SearchQuery { limit: 0, ..asking("salary") }).unwrap();
    assert!(!results.more, "it is not even counted");
    assert_eq!(found_by(&rig, agent, &asking("salary")), NOTHING);
    assert_eq!(found_by(&rig, &rig.me, &SearchQuery { with_hidden: false, ..asking("salary") }), NOTHING);
    assert_eq!(found(&rig, "salary"), ["Fix | [salary]"]);
}

#[test]
fn a_person_finds_only_what_they_may_open() {
    let rig = Rig::new();
    let guest = Actor::at_machine(rig.people().add(&rig.me, "Guest").unwrap().id);
    let personal = rig.projects().named(&rig.me, "Personal").unwrap();
    let private = rig.ticket(&personal, "Plan in private");
    rig.chat_on(&private, "Plan talk");
    rig.note(&rig.me, &of_ticket(&private), "Plan note");
    rig.ticket(&rig.project("shared"), "Plan in public");

    assert_eq!(found(&rig, "plan").len(), 5);
    assert_eq!(found_by(&rig, &guest, &asking("plan")), ["[Plan] in public"]);
    assert_eq!(found_by(&rig, &guest, &asking(private.id.as_str())), NOTHING);
    refused(
        rig.search().find(&guest, &SearchQuery { project: Some(personal), ..asking("plan") }),
        "someone else",
    );
}

#[test]
fn a_missing_or_damaged_index_is_rebuilt() {
    let mut rig = Rig::new();
    rig.ticket(&rig.project("shop"), "Walrus");
    assert_eq!(found(&rig, "walrus"), ["[Walrus]"]);
    let harms: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.fill(b'x'),
        |bytes| bytes[4096..].fill(0xff),
        |bytes| bytes.truncate(5000),
        Vec::clear,
    ];
    for harm in harms {
        rig.close();
        let mut bytes = fs::read(rig.data("cache/search/1.sqlite")).unwrap();
        harm(&mut bytes);
        fs::write(rig.data("cache/search/1.sqlite"), bytes).unwrap();
        rig.reopen();
        assert_eq!(found(&rig, "walrus"), ["[Walrus]"]);
    }
    rig.close();
    fs::remove_dir_all(rig.data("cache")).unwrap();
    rig.reopen();
    assert_eq!(found(&rig, "walrus"), ["[Walrus]"]);
}

#[test]
fn a_large_build_tells_its_progress_and_ends_in_the_background() {
    let mut rig = Rig::new();
    let shop = rig.project("shop");
    rig.close();
    for number in 0..1000 {
        let ticket = json!({"title": "Walrus", "status": "open"}).to_string();
        put(rig.data(format!("agents/projects/{shop}/tickets/T-{number}/ticket.json")), ticket);
    }
    rig.reopen();
    let so_far = || {
        let query = SearchQuery { whole: false, limit: 2000, ..asking("walrus") };
        rig.search().find(&rig.me, &query).map(|results| (results.hits.len(), results.indexing)).unwrap()
    };
    assert_eq!(so_far(), (100, Some(10)));
    rig.start();
    until("the index", || so_far() == (1000, None));
}
