//! Importing into a board that has the tickets already.

use sconce_model::dependency::BlockerState;

use super::*;

/// A project, and sheets that are saved under names of their own.
pub(super) struct Shop {
    pub(super) rig: Rig,
    pub(super) id: ProjectId,
}

impl Shop {
    pub(super) fn new() -> Self {
        let rig = Rig::new();
        Self { id: rig.project("shop"), rig }
    }

    pub(super) fn attempt(&self, name: &str, text: &str, options: &ImportOptions) -> Result<ImportPlan> {
        let (rig, path) = (&self.rig, self.rig.root.join(name));
        put(path.clone(), text);
        let preview = rig.imports().preview(&rig.me, &self.id, &path, options).unwrap();
        let plan = rig.imports().run(&rig.me, &self.id, &path, options)?.plan;
        assert_eq!(preview.plan, plan);
        let before = files_in(&rig.data("agents"));
        let again = rig.imports().run(&rig.me, &self.id, &path, options).unwrap().plan.unwrap();
        assert_eq!([again.new, again.updated], [0, 0]);
        assert_eq!(files_in(&rig.data("agents")), before);
        Ok(plan.unwrap())
    }

    #[track_caller]
    pub(super) fn import(&self, name: &str, text: &str) -> ImportPlan {
        self.attempt(name, text, &ImportOptions::default()).unwrap()
    }

    pub(super) fn view(&self, id: &str) -> TicketView {
        self.rig.view(&key(&self.id, id))
    }

    fn edit(&self, id: &str, patch: Value) {
        self.rig.update(&key(&self.id, id), patch).unwrap();
    }

    fn notes(&self, id: &str) -> Vec<NoteView> {
        self.rig.notes().list(&self.rig.me, &of_ticket(&key(&self.id, id)), Slice::ALL).unwrap().notes
    }

    fn edit_note(&self, note: &NoteView, patch: NotePatch) {
        self.rig.notes().update(&self.rig.me, &note.scope, &note.id, &patch, None).unwrap();
    }

    /// Each ticket's id and title.
    pub(super) fn titles(&self) -> Vec<String> {
        let line = |ticket: &Value| {
            format!("{} {}", ticket["id"].as_str().unwrap(), ticket["title"].as_str().unwrap())
        };
        let mut lines: Vec<_> =
            board(&self.rig, &self.id)["tickets"].as_array().unwrap().iter().map(line).collect();
        lines.sort();
        lines
    }

    fn blockers(&self, id: &str) -> Vec<String> {
        self.view(id).blocked_by.iter().map(|link| link.key.id.to_string()).collect()
    }
}

fn clashes(plan: &ImportPlan) -> Vec<[&str; 3]> {
    plan.clashes.iter().map(|clash| [&*clash.what, &clash.ours, &clash.theirs]).collect()
}

fn said(same_source: bool) -> ImportOptions {
    ImportOptions { same_source: Some(same_source), ..Default::default() }
}

#[test]
fn only_what_changed_there_changes_here_and_a_clash_keeps_ours() {
    let mut shop = Shop::new();
    let sheet = |row: &str| format!("Id,Title,Description,Status,Owner,Room,Size\n1,Lamp,{row}\n2,Rug,,,,,");
    shop.import("plan.csv", &sheet("Brass,Open,Mara,Hall,S"));
    shop.edit(
        "1",
        json!({"body": "Ours", "status": "in_progress", "assignee": "", "fields": {"room": "Attic"}}),
    );
    shop.rig.reopen();
    assert_eq!(tally(&shop.import("plan (1).csv", &sheet("Brass,Open,Mara,Hall,S"))), [0, 0, 2, 0, 0]);

    let plan = shop.import("plan (2).csv", &sheet("Steel,Open,Tomas,Hall,"));
    assert_eq!(clashes(&plan), [["Description", "Ours", "Steel"], ["Assignee", "", "Tomas"]]);
    assert!(plan.new_people.is_empty());
    let view = shop.view("1");
    assert_eq!((&*view.body, &*view.status, view.assignee.is_none()), ("Ours", "in_progress", true));
    assert_eq!(json!(view.fields), json!({"room": "Attic"}));
    let note = shop.notes("1").into_iter().find(|note| note.body.ends_with("says:\n\nSteel")).unwrap();
    shop.rig.notes().delete(&shop.rig.me, &note.scope, &note.id).unwrap();
    assert_eq!(tally(&shop.import("plan.csv", &sheet("Steel,Open,Tomas,Hall,"))), [0, 0, 2, 0, 0]);

    let options = ImportOptions { take_theirs: true, ..Default::default() };
    shop.attempt("plan.csv", &sheet("Glass,Open,Tomas,Hall,"), &options).unwrap();
    assert_eq!([shop.view("1").body, shop.view("1").status], ["Glass", "in_progress"]);
}

#[test]
fn a_status_keeps_the_meaning_that_it_was_given_and_an_older_file_undoes_nothing() {
    let shop = Shop::new();
    let sheet = |status: &str, day: u8| format!("Id,Title,Status,Updated\n1,Lamp,{status},2020-01-0{day}");
    let options =
        ImportOptions { statuses: [("Abgehakt".into(), "Done".into())].into(), ..Default::default() };
    shop.import("plan.csv", &sheet("Abgehakt", 2));
    shop.attempt("plan.csv", &sheet("Abgehakt", 2), &options).unwrap();
    assert_eq!(shop.view("1").status, "done");
    let columns =
        json!([{"key": "open", "label": "Open"}, {"key": "done", "label": "Done", "terminal": true}]);
    shop.rig.configure(&shop.id, json!({"statuses": columns})).unwrap();
    assert!(shop.import("plan.csv", &sheet("Abgehakt", 2)).new_columns.is_empty());
    assert_eq!(each(&board(&shop.rig, &shop.id)["columns"], "key"), json!(["open", "done"]));
    let older = shop.import("last week.csv", &sheet("Open", 1));
    assert_eq!(older.remarks[1..], ["Left as they are, since an earlier import was newer: 1 ticket."]);
    assert_eq!(shop.view("1").status, "done");
}

#[test]
fn a_person_who_was_renamed_here_is_still_found() {
    let shop = Shop::new();
    shop.import("plan.csv", "Id,Title,Owner\n1,Lamp,mq");
    shop.rig.people().name(&shop.rig.me, &shop.view("1").assignee.unwrap().id, "Mara").unwrap();
    let plan = shop.import("plan.csv", "Id,Title,Owner\n1,Lamp,mq\n2,Rug,mq");
    assert_eq!((tally(&plan), plan.new_people), ([1, 0, 1, 0, 0], vec![]));
    assert_eq!(shop.view("2").assignee.unwrap().name, "Mara");
}

#[test]
fn ticks_and_comments_are_merged_too() {
    let shop = Shop::new();
    let sheet = |ticks: &str, text: &str| {
        let comments = [1, 2, 3].map(|hour| format!("2020-01-02 0{hour}:00;ann;{text} {hour}")).join(",");
        format!(
            "Id,Title,Acceptance criteria,Comment,Comment,Comment\n1,Lamp,\"[ ] Lit\n[{ticks}] Hung\",{comments}"
        )
    };
    shop.import("plan.csv", &sheet(" ", "First"));
    let note = |end: &str| shop.notes("1").into_iter().find(|note| note.body.ends_with(end));
    shop.edit_note(&note("Lit").unwrap(), NotePatch { done: Some(true), ..Default::default() });
    let secret = NotePatch { body: Some("Ours".into()), hidden: Some(true), ..Default::default() };
    shop.edit_note(&note("First 1").unwrap(), secret);
    let gone = note("First 2").unwrap();
    shop.rig.notes().delete(&shop.rig.me, &gone.scope, &gone.id).unwrap();

    assert_eq!(tally(&shop.import("plan.csv", &sheet("x", "First"))), [0, 1, 0, 0, 1]);
    assert!(note("Lit").unwrap().done && note("Hung").unwrap().done && note("First 2").is_none());
    let plan = shop.import("plan.csv", &sheet("x", "Second"));
    assert_eq!(
        clashes(&plan),
        [["A note", "(hidden)", "(hidden)"], ["A deleted note", "", "ann wrote:\n\nSecond 2"]]
    );
    assert!(note("Ours").is_some() && note("Second 1").unwrap().hidden && note("First 3").is_none());
}

#[test]
fn dependencies_are_merged_one_by_one() {
    let shop = Shop::new();
    let sheet =
        |first: &str, last: &str| format!("Id,Title,Blocked by\n1,A,{first}\n2,B,\n3,C,\n4,D,\n5,E,{last}");
    shop.import("plan.csv", &sheet("", "1;2"));
    shop.edit("5", json!({"blocked_by": ["2", "3"]}));
    shop.import("plan.csv", &sheet("", "1;4"));
    assert_eq!(shop.blockers("5"), ["3", "4"]);
    shop.edit("2", json!({"blocked_by": ["1"]}));
    shop.import("plan.csv", &sheet("2", "1;4"));
    assert_eq!([shop.blockers("1"), shop.blockers("2")], [vec![], vec!["1"]]);

    shop.rig.deletion().ticket(&shop.rig.me, &key(&shop.id, "4"), false).unwrap();
    shop.import("plan.csv", "Id,Title,Blocked by\n5,E,1;4");
    assert_eq!(shop.blockers("5"), ["3", "4"]);
}

#[test]
fn another_sheet_that_counts_from_1_comes_in_beside_the_first() {
    let shop = Shop::new();
    shop.import("house.csv", "Id,Title\n1,Lamp\n2,Rug\n3,Sofa");
    let plan = shop.import("web.csv", "Id,Title,Blocked by\n1,Login,\n2,Basket,1\n3,Search,");
    assert_eq!((plan.new, plan.same_source), (3, Some(false)));
    assert_eq!(shop.blockers("web-2"), ["web-1"]);
    shop.import("copy.csv", "Id,Title\n1,Login\n2,Basket\n3,Find\n4,Help");
    shop.import("garden.csv", "Id,Title\n4,Hedge");
    // The first sheet grows into an id that a third has taken.
    shop.import("house.csv", "Id,Title\n1,Lamp\n2,Carpet\n3,Sofa\n4,Desk");
    assert_eq!(
        shop.titles().join(", "),
        "1 Lamp, 2 Carpet, 3 Sofa, 4 Hedge, house2-4 Desk, web-1 Login, web-2 Basket, web-3 Find, web-4 Help"
    );
}

#[test]
fn two_repositories_are_two_sources_even_in_one_file() {
    let shop = Shop::new();
    let issues = |repository: &str, state: &str| {
        let url = format!("https://github.com/example/{repository}/issues/1");
        json!([{"number": 1, "title": "Add a licence", "state": state, "url": url}]).to_string()
    };
    shop.import("issues.json", &issues("lantern", "OPEN"));
    shop.edit("GH-1", json!({"status": "in_progress"}));
    shop.import("issues.json", &issues("candle", "CLOSED"));
    assert_eq!([shop.view("GH-1").status, shop.view("issues2-GH-1").status], ["in_progress", "done"]);
    shop.import("other.json", &issues("lantern", "CLOSED"));
    assert_eq!(shop.view("GH-1").status, "done");
}

#[test]
fn a_milestone_goes_when_github_says_null_and_not_when_it_is_left_out() {
    let shop = Shop::new();
    for (rest, is_kept) in
        [(r#", "milestone": {"title": "1.0"}"#, true), ("", true), (r#", "milestone": null"#, false)]
    {
        shop.import("issues.json", &format!(r#"[{{"number": 1, "title": "Lamp"{rest}}}]"#));
        assert_eq!(shop.view("GH-1").fields.contains_key("milestone"), is_kept);
    }
}

#[test]
fn what_cannot_be_told_is_asked() {
    let shop = Shop::new();
    let plainly = ImportOptions::default();
    shop.import("plan.csv", "Id,Title\n1,Lamp");
    refused(shop.attempt("plan.csv", "Id,Title\n1,Light", &plainly), "1 is “Lamp” here and “Light” there");
    shop.attempt("plan.csv", "Id,Title\n1,Light", &said(true)).unwrap();
    shop.attempt("plan.csv", "Id,Title\n1,Login", &said(false)).unwrap();
    assert_eq!(shop.titles(), ["1 Light", "plan2-1 Login"]);

    shop.import("house.csv", "Title,Status\nKick-off,Done\nRug,Open");
    let web = "Title,Status\nKick-off,Open\nBasket,Open\nSearch,Open";
    refused(shop.attempt("web.csv", web, &plainly), "1 ticket from “house.csv”");
    assert_eq!(shop.attempt("web.csv", web, &said(false)).unwrap().new, 3);
}

#[test]
fn a_ticket_with_no_record_of_its_source_keeps_all_that_it_has() {
    let mut shop = Shop::new();
    let file = shop.rig.data(format!("agents/projects/{}/tickets/1/ticket.json", shop.id));
    let time = "2020-01-02T00:00:00Z";
    let earlier =
        json!({"title": "Lamp", "body": "Ours", "status": "open", "created_at": time, "updated_at": time});
    put(file, earlier.to_string());
    shop.rig.reopen();
    refused(shop.attempt("web.csv", "Id,Title\n1,Login", &ImportOptions::default()), "not clear");
    let sheet = |status: &str| format!("Id,Title,Description,Status\n1,Lamp,Brass,{status}");
    assert_eq!(clashes(&shop.import("plan.csv", &sheet("Open"))), [["Description", "Ours", "Brass"]]);
    assert!(shop.import("plan.csv", &sheet("Done")).clashes.is_empty());
    assert_eq!([shop.view("1").body, shop.view("1").status], ["Ours", "done"]);
}

#[test]
fn the_boards_own_export_brings_its_edits_back_and_undoes_none() {
    for (format, name) in [(ExportFormat::Csv, "out.csv"), (ExportFormat::Json, "out.json")] {
        let shop = Shop::new();
        let sheet = "Id,Title,Description\n1,Lamp,Brass\n2,Rug,Wool\n3,Sofa,Red";
        shop.import("plan.csv", sheet);
        shop.edit("1", json!({"body": "Ours"}));
        let text = export(&shop.rig, &shop.id, format).replace("Wool", "Silk");
        shop.edit("3", json!({"body": "Blue"}));
        assert_eq!(clashes(&shop.import(name, &text)), [["Description", "Blue", "Red"]]);
        // The export has not become what the first sheet said.
        assert_eq!(tally(&shop.import("plan.csv", sheet)), [0, 0, 3, 0, 0]);
        assert_eq!(["1", "2", "3"].map(|id| shop.view(id).body), ["Ours", "Silk", "Blue"]);
    }
}

#[test]
fn a_blocker_that_comes_in_cancelled_releases_nothing_until_a_person_confirms() {
    let jira = |status: &str| {
        format!("Key,Summary,Status,Resolution,Blocked by\nGH-1,A,{status},\nGH-2,B,Open,,GH-1")
    };
    let github = |state: &str, reason: &str| {
        let waiting =
            json!({"number": 2, "title": "B", "state": "OPEN", "blockedBy": {"nodes": [{"number": 1}]}});
        json!([{"number": 1, "title": "A", "state": state, "stateReason": reason}, waiting]).to_string()
    };
    let options =
        ImportOptions { statuses: [("Canceled".into(), "Done".into())].into(), ..Default::default() };
    for (open, closed, is_held) in [
        (Some(jira("Open,")), jira("Closed,Won’t Do"), true),
        (None, jira("Canceled,"), true),
        (None, jira("Closed,Fixed"), false),
        (Some(github("OPEN", "")), github("CLOSED", "NOT_PLANNED"), true),
        (None, github("CLOSED", "DUPLICATE"), true),
        (None, github("CLOSED", "COMPLETED"), false),
    ] {
        let shop = Shop::new();
        open.iter().for_each(|open| drop(shop.import("source", open)));
        shop.attempt("source", &closed, &options).unwrap();
        assert_eq!((&*shop.view("GH-1").status, shop.view("GH-2").ready), ("done", !is_held), "{closed}");
        if !is_held {
            continue;
        }
        assert_eq!(shop.view("GH-2").blocked_by[0].state, BlockerState::Cancelled);
        assert_eq!(shop.rig.headlines(), ["GH-1 was closed as cancelled, which holds up 1 ticket."]);
        let copy = Shop::new();
        copy.import("out.json", &export(&shop.rig, &shop.id, ExportFormat::Json));
        assert!(!copy.view("GH-2").ready);
        shop.rig.tickets().confirm(&shop.rig.me, &key(&shop.id, "GH-1")).unwrap();
        shop.attempt("source", &closed, &options).unwrap();
        assert!(shop.view("GH-2").ready && shop.rig.headlines().is_empty());
    }
}
