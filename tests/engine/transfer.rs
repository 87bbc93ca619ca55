mod again;
mod beside;
mod choices;
mod merge;

use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use sconce_engine::EngineEvent;
use sconce_engine::views::*;
use sconce_model::Result;
use sconce_model::ids::{ProjectId, TicketKey};
use sconce_model::note::NotePatch;
use sconce_model::settings::Automation;
use serde_json::{Value, json};

use crate::rig::*;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../src-tauri/crates/import/tests/samples").join(name)
}

fn saved(rig: &Rig, text: &str) -> PathBuf {
    put(rig.root.join("source"), text);
    rig.root.join("source")
}

fn import(rig: &Rig, project: &ProjectId, path: &Path) -> Result<ImportPlan> {
    Ok(rig.imports().run(&rig.me, project, path, &ImportOptions::default())?.plan.unwrap())
}

fn tally(plan: &ImportPlan) -> [u32; 5] {
    [plan.new, plan.updated, plan.unchanged, plan.new_notes, plan.updated_notes]
}

fn key(project: &ProjectId, id: &str) -> TicketKey {
    TicketKey { project: project.clone(), id: id.parse().unwrap() }
}

fn export(rig: &Rig, project: &ProjectId, format: ExportFormat) -> String {
    rig.exports().board(&rig.me, project, format).unwrap().text
}

fn board(rig: &Rig, project: &ProjectId) -> Value {
    serde_json::from_str(&export(rig, project, ExportFormat::Json)).unwrap()
}

fn each(list: &Value, name: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[name].clone()).collect()
}

#[test]
fn an_import_does_what_its_preview_said_and_a_second_changes_nothing() {
    let rig = Rig::new();
    for (name, tickets, notes) in [
        ("jira.csv", 3, 2),
        ("linear.csv", 3, 0),
        ("sheet.csv", 3, 1),
        ("github.json", 2, 2),
        ("backlog", 4, 10),
    ] {
        let (project, path) = (rig.project(name), sample(name));
        let before = files_in(&rig.data("agents"));
        let preview = rig.imports().preview(&rig.me, &project, &path, &ImportOptions::default()).unwrap();
        assert_eq!(files_in(&rig.data("agents")), before);
        let done = import(&rig, &project, &path).unwrap();
        assert_eq!(tally(&done), [tickets, 0, 0, notes, 0], "{name}");
        assert_eq!(preview.plan.unwrap(), done);
        rig.advance(TimeDelta::days(1));
        let after = files_in(&rig.data("agents"));
        assert_eq!(tally(&import(&rig, &project, &path).unwrap()), [0, 0, tickets, 0, 0], "{name}");
        assert_eq!(files_in(&rig.data("agents")), after);
    }
}

#[test]
fn jira_brings_columns_fields_people_and_dependencies() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let plan = import(&rig, &shop, &sample("jira.csv")).unwrap();
    assert_eq!([plan.new_columns, plan.new_people], [["In Review"], ["Mara Quill"]]);
    assert_eq!(plan.new_fields, ["Issue id", "Issue Type", "Labels", "Story Points"]);
    let board = board(&rig, &shop);
    assert_eq!(
        each(&board["columns"], "key"),
        json!(["open", "in_progress", "waiting", "in_review", "done"])
    );
    assert_eq!(board["fields"][1]["options"], json!(["low", "normal", "high", "urgent", "Highest"]));
    assert_eq!(each(&board["tickets"], "status"), json!(["done", "in_review", "in_progress"]));
    assert_eq!(each(&board["tickets"], "blocked_by"), json!([[], ["SHOP-1"], ["SHOP-1"]]));
    let first = key(&shop, "SHOP-1");
    assert_eq!(rig.view(&first).assignee.unwrap().name, "Mara Quill");
    assert_eq!(rig.view(&first).fields["priority"], "high");
    assert_eq!(rig.bodies(&rig.me, &of_ticket(&first)), ["Postgres; not MySQL.", "tomas wrote:\n\nAgreed."]);
}

#[test]
fn importing_again_updates_and_keeps_what_was_added_here() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let issue = |title: &str, comment: &str| {
        let comments = [json!({"id": "IC_1", "body": comment})];
        let created = "2020-01-02T03:04:05Z";
        saved(
            &rig,
            &json!([{"number": 1, "title": title, "state": "OPEN", "createdAt": created, "comments": comments}]).to_string(),
        )
    };
    import(&rig, &shop, &issue("Old", "First")).unwrap();
    let (ticket, scope) = (key(&shop, "GH-1"), of_ticket(&key(&shop, "GH-1")));
    rig.update(&ticket, json!({"status": "waiting", "body": "Ours"})).unwrap();
    let comment = rig.notes().list(&rig.me, &scope, Slice::ALL).unwrap().notes.remove(0).id;
    rig.notes()
        .update(&rig.me, &scope, &comment, &NotePatch { hidden: Some(true), ..Default::default() }, None)
        .unwrap();
    assert_eq!(tally(&import(&rig, &shop, &issue("New", "Edited")).unwrap()), [0, 1, 0, 0, 1]);
    let (view, notes) = (rig.view(&ticket), rig.notes().list(&rig.me, &scope, Slice::ALL).unwrap().notes);
    assert_eq!([view.title, view.body, view.status], ["New", "Ours", "waiting"]);
    assert_eq!(notes.iter().map(|note| (&*note.body, note.hidden)).collect::<Vec<_>>(), [("Edited", true)]);

    let (sheet, same) =
        (saved(&rig, "Id,Title\ngh-1,New"), ImportOptions { same_source: Some(true), ..Default::default() });
    refused(import(&rig, &shop, &sheet), "not clear whether they are the same tickets");
    assert_eq!(
        tally(&rig.imports().run(&rig.me, &shop, &sheet, &same).unwrap().plan.unwrap()),
        [0, 0, 1, 0, 0]
    );
    for (cell, kept) in [("Hall", Some("Hall")), ("", None)] {
        import(&rig, &shop, &saved(&rig, &format!("Id,Title,Room\nGH-1,New,{cell}"))).unwrap();
        assert_eq!(rig.view(&ticket).fields.get("room").map(String::as_str), kept);
    }
    let options = ImportOptions { id_prefix: "web-".into(), ..Default::default() };
    rig.imports().run(&rig.me, &shop, &issue("Other", "First"), &options).unwrap();
    assert_eq!([rig.view(&ticket).title, rig.view(&key(&shop, "web-GH-1")).title], ["New", "Other"]);
}

#[test]
fn one_bad_row_or_one_file_that_cannot_be_written_imports_nothing() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let sheet =
        |title: &str| saved(&rig, &format!("Id,Title,Status,Owner\n1,A,New,Mara\n2,{title},New,Tomas"));
    put(rig.data(format!("agents/projects/{shop}/tickets/2")), "in the way");
    let before = (files_in(&rig.data("agents")), rig.json("settings.json"));
    let long = sheet(&"x".repeat(501));
    assert!(import(&rig, &shop, &long).is_err());
    assert!(import(&rig, &shop, &sheet("B")).is_err());
    assert_eq!((files_in(&rig.data("agents")), rig.json("settings.json")), before);
    refused(import(&rig, &rig.project("other"), &sheet(&"x".repeat(501))), "Row 3: The title is longer");
}

#[test]
fn an_import_tells_no_webhook_starts_no_run_and_timers_count_from_it() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let webhooks = [json!({"id": "w", "url": "http://127.0.0.1/never-dialled", "enabled": true})];
    rig.change_project(&shop, json!({"integrations": {"webhooks": webhooks}})).unwrap();
    rig.configure(&shop, json!({"auto_resolve_after_sec": 3600})).unwrap();
    rig.pilot(&shop, "Go");
    let sheet = |status: &str| {
        saved(
            &rig,
            &format!("Id,Title,Status,Updated,Blocked by\n1,A,{status},2020-01-02,\n2,B,Open,2020-01-02,1"),
        )
    };
    let (mut news, began) = (rig.subscribe(), rig.clock().now());
    assert!(!import(&rig, &shop, &sheet("Waiting")).unwrap().pauses_automation);
    assert!(
        std::iter::from_fn(|| news.try_recv().ok()).any(|news| matches!(news, EngineEvent::Importing(_)))
    );
    rig.sweep();
    let blocked = rig.view(&key(&shop, "2"));
    assert_eq!(
        (&*blocked.status, blocked.updated_at.to_rfc3339().as_str()),
        ("open", "2020-01-02T00:00:00+00:00")
    );
    assert!(blocked.auto_resolve_at.unwrap() >= began + TimeDelta::hours(1));

    assert!(import(&rig, &shop, &sheet("Done")).unwrap().pauses_automation);
    rig.sweep();
    assert_eq!(rig.overview().automation, Automation::AwaitingReview);
    assert_eq!(rig.runs_on(&blocked.key), []);
    let to = Receiver { project: shop.clone(), webhook: "w".into() };
    assert!(rig.outbox().next(&to).is_none());
    rig.ticket(&shop, "By hand");
    assert!(rig.outbox().next(&to).is_some());
}

#[test]
fn a_cycle_loses_one_link_even_at_the_end_of_a_long_chain() {
    let rig = Rig::new();
    let shop = rig.project("shop");
    let rows: String = (0..20_000).map(|row| format!("{row},Row,{}\n", (row + 1) % 20_000)).collect();
    let path = saved(&rig, &format!("Id,Title,Blocked by\n{rows}"));
    let plan = rig.imports().preview(&rig.me, &shop, &path, &ImportOptions::default()).unwrap().plan.unwrap();
    assert_eq!(
        plan.remarks,
        ["Dependencies that would close a cycle are left out, such as 19999 waiting for 0: 1."]
    );
}

#[test]
fn a_json_export_imports_as_the_same_board_less_its_hidden_notes() {
    let (rig, elsewhere) = (Rig::new(), Rig::new());
    let shop = rig.project("shop");
    let columns =
        json!([{"key": "todo", "label": "Ideas"}, {"key": "shipped", "label": "Out", "terminal": true}]);
    rig.configure(&shop, json!({"statuses": columns})).unwrap();
    import(&rig, &shop, &sample("backlog")).unwrap();
    let own = rig.ticket(&shop, "=Own *work*");
    rig.update(&own, json!({"blocked_by": ["TASK-2"], "assignee": "stranger", "fields": {"offSchema": "1"}}))
        .unwrap();
    rig.note(&rig.me, &of_ticket(&own), "Shown");
    let secret = NotePatch { body: Some("Secret".into()), hidden: Some(true), ..Default::default() };
    rig.notes().add(&rig.me, &of_ticket(&own), &secret).unwrap();

    let (mut ours, copy) = (board(&rig, &shop), elsewhere.project("shop"));
    assert_eq!(ours["hidden_notes_left_out"], 1);
    let plan = import(&elsewhere, &copy, &saved(&rig, &ours.to_string())).unwrap();
    assert_eq!(plan.remarks, ["This export left out 1 hidden note."]);
    ours["hidden_notes_left_out"] = json!(0);
    ours["board_id"] = board(&elsewhere, &copy)["board_id"].take();
    let owner_of = |rig: &Rig| rig.me.person().unwrap().to_string();
    assert_eq!(
        board(&elsewhere, &copy).to_string(),
        ours.to_string().replace(&owner_of(&rig), &owner_of(&elsewhere))
    );
    assert_eq!(elsewhere.view(&key(&copy, own.id.as_str())).title, "=Own *work*");

    for format in [ExportFormat::Csv, ExportFormat::Json] {
        let plan = import(&rig, &shop, &saved(&rig, &export(&rig, &shop, format))).unwrap();
        assert_eq!((tally(&plan), plan.new_fields, plan.new_people), ([0, 0, 5, 0, 0], vec![], vec![]));
    }
    let markdown = export(&rig, &shop, ExportFormat::Markdown);
    assert!(
        markdown.contains(r": =Own \*work\*") && markdown.contains("- [x] A declined card says why"),
        "{markdown}"
    );

    let agent = rig.agent(&rig.chat(&shop, "Hello"));
    for format in [ExportFormat::Csv, ExportFormat::Json, ExportFormat::Markdown] {
        let exported = rig.exports().board(&agent, &shop, format).unwrap();
        assert!(!format!("{}{}", exported.text, exported.summary).contains("hidden"));
        assert!(!export(&rig, &shop, format).contains("Secret"));
    }
    refused(
        rig.imports().run(&agent, &shop, &sample("jira.csv"), &ImportOptions::default()),
        "Only a person",
    );
}
