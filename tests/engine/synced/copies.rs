use std::fs;

use sconce_engine::views::*;
use sconce_model::ids::{ProjectId, TicketKey};
use serde_json::json;

use super::copy_folder;
use crate::rig::*;

const ENDINGS: [&str; 9] = [
    " (Sam's conflicted copy 2026-03-04)",
    " (conflicted copy 2026-03-04 093612)",
    ".sync-conflict-20260304-093612-ABCDEF7",
    "-DESKTOP-4F2A9QX",
    "-Sams-MacBook",
    " 2",
    " (1)",
    " - Copy",
    " (副本)",
];

fn folder_of(key: &TicketKey) -> String {
    format!("agents/projects/{}/tickets/{}", key.project, key.id)
}

fn reported(rig: &Rig) -> Vec<String> {
    let path = |need: Need| match need.matter {
        Matter::Copy { copy } => Some(copy.path),
        _ => None,
    };
    let mut paths: Vec<_> = rig.needs().into_iter().filter_map(path).collect();
    paths.sort();
    paths
}

#[test]
fn no_copy_is_a_record_whether_it_arrives_while_sconce_runs_or_not() {
    let mut rig = Rig::new();
    let project = rig.project("Shop");
    let key = rig.ticket(&project, "Once");
    let note = rig.note(&rig.me, &of_ticket(&key), "One note");
    let chat = rig.chat(&project, "Hello");
    rig.set(SettingEdit::AutomationPaused(true));
    rig.pilot(&project, "Go");
    let counts = |rig: &Rig| {
        let rows = rig.projects().list(&rig.me);
        let chats = rig.views().project(&rig.me, &project).unwrap().row.chats.unwrap();
        let notes = rig.bodies(&rig.me, &of_ticket(&key)).len();
        (rows.len(), chats, notes, rig.presets().list(&rig.me).len(), rig.overview().due.autopilot_runs)
    };
    let before = counts(&rig);
    assert_eq!(before.4, 1);
    rig.start();

    let (ticket, mut made) = (folder_of(&key), Vec::new());
    for ending in ENDINGS {
        let folders = [
            format!("agents/projects/{project}"),
            ticket.clone(),
            format!("agents/sessions/{chat}"),
            "agents/presets/default".to_owned(),
        ];
        for folder in folders {
            made.push(format!("{folder}{ending}"));
            copy_folder(&rig.data(folder), &rig.data(made.last().unwrap()));
        }
        for stem in ["settings".to_owned(), format!("{ticket}/ticket"), format!("{ticket}/notes/{note}")] {
            made.push(format!("{stem}{ending}.json"));
            fs::copy(rig.data(format!("{stem}.json")), rig.data(made.last().unwrap())).unwrap();
        }
    }
    made.sort();
    until("every copy", || reported(&rig) == made);
    assert_eq!(counts(&rig), before);

    rig.reopen();
    assert_eq!(counts(&rig), before);
    assert_eq!(rig.copies().list(&rig.me).unwrap().len(), made.len());
    assert_eq!(reported(&rig), made);
    assert!(rig.overview().problems.is_empty());

    rig.start();
    fs::remove_dir_all(rig.data(made.remove(0))).unwrap();
    until("one less", || reported(&rig) == made);
}

#[test]
fn what_a_person_named_like_a_copy_is_none() {
    let projects = [
        ("Phase", json!({ "name": "Phase" })),
        ("Phase 2", json!({ "name": "Phase 2" })),
        ("Phase-Two", json!({ "name": "Two" })),
        ("Phase (conflicted copy)", json!({ "id": "Phase (conflicted copy)", "name": "Phase" })),
        ("renamed", json!({ "id": "its-old-name", "name": "Renamed" })),
    ];
    let rig = Rig::prepared(|data| {
        for (id, meta) in &projects {
            put(data.join(format!("agents/projects/{id}/meta.json")), meta.to_string());
        }
        for id in ["WEB-1", "WEB-1-copy", "WEB-1-DESKTOP-4F2A9QX"] {
            let ticket = json!({ "id": id, "title": "Same (conflicted copy)", "status": "open" });
            put(data.join(format!("agents/projects/Phase/tickets/{id}/ticket.json")), ticket.to_string());
        }
        put(data.join("agents/presets/default-copy/agent.md"), "Mine");
        put(data.join("agents/presets/default-copy-strict/agent.md"), "Mine");
        put(data.join("agents/presets/default-LAPTOP/agent.md"), "Mine too");
    });
    assert!(rig.copies().list(&rig.me).unwrap().is_empty());
    for (id, _) in projects {
        rig.views().project(&rig.me, &id.parse().unwrap()).unwrap();
    }
    assert_eq!(rig.all_tickets(&"Phase".parse().unwrap(), false).items.len(), 3);
    assert_eq!(rig.presets().list(&rig.me).len(), 4);
}

#[test]
fn a_copy_is_compared_and_what_is_not_kept_goes_to_the_trash() {
    let rig = Rig::new();
    let key = rig.ticket(&rig.project("Shop"), "Theirs");
    let (original, trash) = (format!("agents/projects/{}", key.project), rig.root.join("trash"));
    let copy = format!("{original} (conflicted copy)");
    copy_folder(&rig.data(&original), &rig.data(&copy));
    assert!(rig.copies().compare(&rig.me, &copy).unwrap().files.is_empty());
    rig.update(&key, json!({ "title": "Ours" })).unwrap();
    let newer = rig.ticket(&key.project, "Only here");

    let files = rig.copies().compare(&rig.me, &copy).unwrap().files;
    let file = |key: &TicketKey| {
        files.iter().find(|file| file.name == format!("tickets/{}/ticket.json", key.id)).unwrap()
    };
    assert!(
        file(&key).diff.contains("-  \"title\": \"Ours\",\n+  \"title\": \"Theirs\""),
        "{}",
        file(&key).diff
    );
    assert_eq!(file(&newer).only_in, Some(CopySide::Original));
    refused(rig.copies().keep(&rig.me, &original, CopySide::Original), "is no copy");
    let chat = rig.chat_on(&key, "Work");
    refused(rig.copies().keep(&rig.agent(&chat), &copy, CopySide::Original), "Only a person");
    refused(rig.copies().keep(&rig.me, &copy, CopySide::Copy), "An agent is at work");
    rig.agents().stop(&rig.me, &chat).unwrap();

    // Where there is no trash, nothing changes.
    put(trash.join("in the way"), "");
    refused(rig.copies().keep(&rig.me, &copy, CopySide::Copy), "to the trash");
    assert_eq!((rig.view(&key).title, reported(&rig)), ("Ours".to_owned(), vec![copy.clone()]));
    fs::remove_dir_all(&trash).unwrap();

    rig.copies().keep(&rig.me, &copy, CopySide::Copy).unwrap();
    assert_eq!((rig.view(&key).title, reported(&rig)), ("Theirs".to_owned(), vec![]));
    assert!(trash.join(format!("tickets/{}/ticket.json", newer.id)).exists());
    fs::remove_dir_all(&trash).unwrap();

    for (text, cause) in [("<<<<<<< HEAD", "conflict markers"), (r#"{"format": 99}"#, "newer Sconce")] {
        put(rig.data("settings 2.json"), text);
        refused(rig.copies().keep(&rig.me, "settings 2.json", CopySide::Copy), cause);
        rig.copies().keep(&rig.me, "settings 2.json", CopySide::Original).unwrap();
        assert_eq!((fs::read_to_string(&trash).unwrap(), reported(&rig)), (text.to_owned(), vec![]));
    }
}

#[test]
fn a_copy_of_the_secrets_is_neither_shown_nor_backed_up() {
    let rig = Rig::new();
    let copy = "secrets (conflicted copy).json";
    put(rig.data(copy), json!({ "provider_env": { "claude/claude": ["KEY=hunter2"] } }).to_string());
    let diff = &rig.copies().compare(&rig.me, copy).unwrap().files[0].diff;
    assert!(diff.contains("claude/claude") && !diff.contains("hunter2"), "{diff}");
    let backup = rig.root.join("backup.tar.gz");
    let (with, _) = rig.backups().save(&rig.me, &backup).unwrap();
    fs::remove_file(rig.data(copy)).unwrap();
    assert_eq!(rig.backups().save(&rig.me, &backup).unwrap().0.files, with.files);
}

#[test]
fn a_record_that_is_there_only_as_a_copy_is_not_missing() {
    let rig = Rig::new();
    let key = rig.ticket(&rig.project("Shop"), "Only once");
    let (project, ticket) = (format!("agents/projects/{}", key.project), folder_of(&key));
    let locate = |project| rig.tickets().locate(&rig.me, project, Some(&key.id));
    let leave_only_a_copy = |stem: &str, extension: &str| {
        let copy = format!("{stem} (conflicted copy){extension}");
        fs::rename(rig.data(format!("{stem}{extension}")), rig.data(&copy)).unwrap();
        assert_eq!(rig.copies().list(&rig.me).unwrap().len(), 1, "{copy}");
        copy
    };
    for (stem, extension) in [
        (format!("{ticket}/ticket"), ".json"),
        (ticket.clone(), ""),
        (format!("{project}/tickets"), ""),
        (format!("{project}/meta"), ".json"),
        (project, ""),
    ] {
        let copy = leave_only_a_copy(&stem, extension);
        refused(locate(None), "only as a copy");
        refused(locate(Some(&key.project)), "only as a copy");
        refused(rig.tickets().locate(&rig.me, None, Some(&"NEVER-1".parse().unwrap())), "no ticket");
        refused(rig.copies().keep(&rig.me, &copy, CopySide::Original), "the only version");
        rig.copies().keep(&rig.me, &copy, CopySide::Copy).unwrap();
        assert_eq!(rig.view(&key).title, "Only once");
    }

    put(rig.data("settings 2.json"), "{}");
    refused(rig.copies().keep(&rig.me, "settings 2.json", CopySide::Neither), "The original is there");
    fs::remove_file(rig.data("settings 2.json")).unwrap();
    let copy = leave_only_a_copy(&ticket, "");
    rig.copies().keep(&rig.me, &copy, CopySide::Neither).unwrap();
    refused(locate(None), "no ticket");
}

#[test]
fn the_board_names_the_tickets_that_it_cannot_read() {
    let rig = Rig::new();
    let project = rig.project("Shop");
    let [merged, copied, _] = ["Merged", "Copied", "Whole"].map(|title| rig.ticket(&project, title));
    let query = BoardQuery {
        rows: 0,
        statuses: None,
        assignee: rig.people().filter(&rig.me, None).unwrap(),
        only_ready: false,
        order: "newest".parse().unwrap(),
        all_fields: false,
        limit: None,
        after: None,
        untracked_limit: 0,
        untracked_mine: false,
        untracked_after: None,
    };
    let board = |project: &ProjectId| {
        serde_json::to_value(rig.records().board(&rig.me, project, &query).unwrap()).unwrap()
    };
    assert_eq!(board(&project).get("unreadable"), None);

    put(rig.data(folder_of(&merged)).join("ticket.json"), "<<<<<<< HEAD");
    let folder = rig.data(folder_of(&copied));
    fs::rename(folder.join("ticket.json"), folder.join("ticket 2.json")).unwrap();
    rig.copies().list(&rig.me).unwrap();
    let mut ids = [merged.id, copied.id];
    ids.sort();
    assert_eq!(board(&project)["unreadable"], json!(ids));
    assert_eq!(board(&project)["tickets"].as_array().unwrap().len(), 1);
    assert_eq!(
        rig.exports().board(&rig.me, &project, ExportFormat::Markdown).unwrap().summary,
        format!("Exported 1 ticket. It lacks 2 tickets that cannot be read: {}, {}.", ids[0], ids[1])
    );
    assert_eq!(board(&rig.project("Other")).get("unreadable"), None);
}
