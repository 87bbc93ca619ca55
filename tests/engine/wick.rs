use std::fs;
use std::path::{Path, PathBuf};

use sconce_engine::EngineEvent;
use sconce_engine::views::*;
use sconce_model::ids::{ProjectId, TicketKey};
use sconce_model::settings::Automation;
use serde_json::json;

use crate::rig::*;

const SUPPORT: &str = "de109772-8ec7-4d81-9bf8-b6d4f6906cf9";
const TRACED_CHAT: &str = "91460c54-02c0-432c-ba0c-e69a5a658e93";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(name)
}

fn copy(name: &str, data: &Path) {
    files_in(&fixture(name))
        .into_iter()
        .for_each(|(path, content)| put(data.join("agents").join(path), content));
}

fn all_chats(rig: &Rig) -> Vec<ChatRow> {
    rig.views().chats(&rig.me, &ChatQuery::default(), Slice::ALL).unwrap().items
}

fn project_named(rig: &Rig, name: &str) -> ProjectView {
    let mut rows = rig.projects().list(&rig.me);
    rows.retain(|row| row.name == name);
    assert_eq!(rows.len(), 1, "{name}");
    rig.views().project(&rig.me, &rows[0].id).unwrap()
}

fn coupon_ticket() -> TicketKey {
    TicketKey { project: SUPPORT.parse().unwrap(), id: "T-XSJW".parse().unwrap() }
}

fn assert_whole(rig: &Rig) {
    let tickets = |id: &ProjectId| rig.board().find(&rig.me, id, "", Slice::ALL).unwrap().total;
    let projects = rig.projects().list(&rig.me);
    assert_eq!((projects.len(), projects.iter().map(|row| tickets(&row.id)).sum::<u32>()), (5, 8));
    assert_eq!(rig.overview().default_project.as_str(), "538077a5-9b02-43fa-be50-5a21cf5bf27b");
    assert_eq!((rig.overview().problems.len(), rig.presets().list(&rig.me).len()), (0, 3));
    assert_eq!(all_chats(rig).len(), 10);
    assert!(all_chats(rig).iter().all(|chat| rig.turns(&chat.id).len() >= 2));
    assert_eq!(rig.bodies(&rig.me, &of_ticket(&coupon_ticket())).len(), 6);
    assert_eq!(rig.bodies(&rig.me, &of_chat(&"slack-1767000002.000200".parse().unwrap())).len(), 3);
    assert_eq!(project_named(rig, "Support Desk").pinned_chats.len(), 2);
    let shop = project_named(rig, "Shop Backend");
    assert_eq!((shop.provider.as_deref(), shop.folder.missing), (Some("claude/claude"), true));

    let reply = rig.turns(&TRACED_CHAT.parse().unwrap()).pop().unwrap();
    let [Block::Thinking { text }, Block::Tool { call, output: Some(output), .. }, Block::Text { .. }] =
        &reply.blocks[..]
    else {
        panic!("{reply:?}")
    };
    assert_eq!([text, &call.subject, output], ["Look first.", "wc -l data/orders.csv", "3 data/orders.csv"]);
    assert_eq!(rig.overview().automation, Automation::AwaitingReview);
}

#[test]
fn a_wick_folder_opens_whole_paused_and_unchanged() {
    let rig = Rig::prepared(|data| copy("wick-agents", data));
    assert_whole(&rig);
    rig.advance(chrono::TimeDelta::days(2));
    rig.sweep();
    assert_eq!(
        rig.overview().due,
        DueCounts { follow_ups: 4, auto_resolves: 0, autopilot_runs: 0, repeats: 0 }
    );
    let now = files_in(&rig.data("agents"));
    for (path, content) in files_in(&fixture("wick-agents")) {
        assert_eq!(now.get(&path), Some(&content), "{path:?}");
    }
}

#[test]
fn what_wick_left_half_done_is_mended_and_starts_no_agent() {
    let session = format!("agents/sessions/{TRACED_CHAT}");
    let rig = Rig::prepared(|data| {
        copy("wick-agents", data);
        let meta = json!({"project_id": SUPPORT, "status": "running", "pending_input": ["Still there?"]});
        put(data.join(&session).join("meta.json"), meta.to_string());
        put(
            data.join(&session).join("notes/00aa.json"),
            r#"{"body": "Stranded", "created_at": "2020-01-01T00:00:00Z"}"#,
        );
    });
    rig.start();
    assert_eq!(rig.activity(&TRACED_CHAT.parse().unwrap()), Activity::Unsent);
    assert_eq!(rig.bodies(&rig.me, &of_ticket(&coupon_ticket()))[0], "Stranded");
}

fn assert_migrated(rig: &Rig) {
    let names: Vec<_> =
        rig.projects().list(&rig.me).into_iter().map(|row| (row.name, row.chats.unwrap())).collect();
    let expected = [("scratch_2", 0), ("shop", 2), ("support-desk", 2), ("Personal", 0), ("default", 1)];
    assert_eq!(names, expected.map(|(name, chats)| (name.to_owned(), chats)));
    let (shop, desk) = (project_named(rig, "shop"), project_named(rig, "support-desk"));
    assert_eq!((&*shop.folder.path, shop.folder.missing), ("/home/example/code/shop", true));
    assert_eq!((shop.provider.as_deref(), shop.preset.as_str()), (Some("codex/codex"), "engineer"));
    assert_eq!(desk.description, "Customer questions — 顧客対応");
    let legacy = fixture("wick-legacy-agents/workspaces");
    assert_eq!(files_in(Path::new(&desk.folder.path)), files_in(&legacy.join("support-desk/files")));
    assert_eq!(files_in(&rig.data("agents/workspaces")), files_in(&legacy));
    assert!(all_chats(rig).iter().all(|chat| rig.turns(&chat.id).len() == 2));
    assert_eq!((all_chats(rig).len(), rig.overview().problems.len()), (6, 0));
}

#[test]
fn workspaces_migrate_once_and_stay_as_a_backup() {
    let mut rig = Rig::prepared(|data| copy("wick-legacy-agents", data));
    assert_migrated(&rig);
    rig.reopen();
    assert_migrated(&rig);
    rig.deletion().project(&rig.me, &project_named(&rig, "scratch_2").row.id).unwrap();
    rig.reopen();
    assert_eq!(rig.projects().list(&rig.me).len(), 4, "a deleted project does not come back");
}

#[test]
fn a_migration_that_fails_half_way_is_finished_next_time() {
    let blocker = "agents/projects/planned/files/runbooks";
    let mut rig = Rig::prepared(|data| {
        copy("wick-legacy-agents", data);
        put(
            data.join("settings.json"),
            json!({"migrations": {"support-desk": {"project": "planned", "done": false}}}).to_string(),
        );
        put(data.join("agents/projects/planned/files/README.md"), "half a co");
        put(data.join(blocker), "a file where a folder must go");
    });
    assert!(rig.overview().problems[0].path.ends_with("workspaces/support-desk"));
    assert_eq!(project_named(&rig, "shop").row.chats, Some(2));

    fs::remove_file(rig.data(blocker)).unwrap();
    rig.reopen();
    assert_migrated(&rig);
}

#[test]
fn what_stood_in_for_a_default_that_failed_to_migrate_goes_unless_it_was_used() {
    for is_used in [false, true] {
        let meta = "agents/workspaces/default/meta.json";
        let mut rig = Rig::prepared(|data| {
            copy("wick-legacy-agents", data);
            put(data.join(meta), "{");
        });
        let stand_in = rig.overview().default_project;
        let plan = format!("agents/projects/{stand_in}/files/plan.md");
        if is_used {
            put(rig.data(&plan), "Mine");
        }
        fs::copy(fixture("wick-legacy-agents/workspaces/default/meta.json"), rig.data(meta)).unwrap();
        rig.reopen();
        assert_eq!(rig.views().project(&rig.me, &stand_in).is_ok(), is_used);
        assert_eq!(rig.overview().default_project == stand_in, is_used);
        if is_used {
            fs::remove_file(rig.data(plan)).unwrap();
            rig.reopen();
            assert_eq!(rig.overview().default_project, stand_in, "emptied later, it still stays");
        } else {
            assert_migrated(&rig);
        }
    }
}

#[test]
fn an_import_copies_with_progress_takes_providers_and_leaves_the_source() {
    let rig = Rig::new();
    let source = rig.root.join("home/.wick");
    copy("wick-agents", &source);
    let work = json!({"name": "work", "binary_path": "/opt/claude", "extra_args": ["--x"], "env": ["A=b=c"], "other": 1});
    put(
        source.join("config.json"),
        json!({"providers": {"claude": [work], "codex": null, "else": {}}}).to_string(),
    );
    let (before, mut news) = (files_in(&source), rig.subscribe());

    let report = rig.wick().import(&rig.me, &format!("\"{}/\"", rig.wick().usual_folder().unwrap())).unwrap();
    assert_eq!(
        report,
        ImportReport { projects: 4, chats: 10, tickets: 8, presets: 3, providers: 1, remarks: vec![] }
    );
    assert_whole(&rig);
    let work = rig.providers().list(&rig.me).unwrap().remove(1);
    assert_eq!(
        (&*work.key, &*work.provider.binary, &*work.env[0].value),
        ("claude/work", "/opt/claude", "b=c")
    );
    let progress = std::iter::from_fn(|| news.try_recv().ok()).filter_map(|news| match news {
        EngineEvent::Importing(progress) => Some(progress.files_copied as usize),
        _ => None,
    });
    assert!(progress.eq(0..before.len()));

    rig.update(&coupon_ticket(), json!({"title": "Edited here"})).unwrap();
    let again = rig.wick().import(&rig.me, "~/.wick/agents").unwrap();
    assert_eq!((again.projects, again.chats, rig.view(&coupon_ticket()).title), (0, 0, "Edited here".into()));
    assert_eq!(files_in(&source), before);
}

#[test]
fn a_webhooks_secret_moves_whether_the_folder_is_imported_or_opened() {
    let meta = "agents/projects/shop/meta.json";
    let webhook =
        json!({"id": "wh_1", "url": "http://127.0.0.1/never-dialled", "secret": "hush", "enabled": true});
    let project = json!({"name": "Shop", "ticket": {"integrations": {"webhooks": [webhook]}}}).to_string();
    let (imported, opened) = (Rig::new(), Rig::prepared(|data| put(data.join(meta), &project)));
    put(imported.root.join("home/.wick").join(meta), &project);
    imported.wick().import(&imported.me, "~/.wick").unwrap();
    for rig in [imported, opened] {
        assert_eq!(rig.json(meta)["ticket"]["integrations"]["webhooks"][0]["secret"], "__stored__");
        let to = Receiver { project: "shop".parse().unwrap(), webhook: "wh_1".into() };
        assert_eq!(rig.integrations().test(&rig.me, &to).unwrap().0.secret, "hush");
    }
}

#[test]
fn a_legacy_import_migrates_and_a_second_one_adds_nothing() {
    let rig = Rig::new();
    copy("wick-legacy-agents", &rig.root.join("home/old"));
    for _ in 0..2 {
        rig.wick().import(&rig.me, "~/old").unwrap();
        assert_migrated(&rig);
    }
}

#[test]
fn an_import_overwrites_nothing_of_ours_and_refuses_other_folders() {
    let rig = Rig::new();
    refused(rig.wick().import(&rig.me, rig.folder("empty").to_str().unwrap()), "holds no Wick data");
    refused(rig.wick().import(&rig.me, rig.data("").to_str().unwrap()), "own data folder");
    assert_eq!(rig.overview().automation, Automation::Running);

    let ours = rig.overview().default_project;
    rig.chat(&ours, "Mine");
    rig.presets().create(&rig.me, "engineer", "Ours").unwrap();
    copy("wick-agents", &rig.root.join("home/.wick"));
    assert_eq!(rig.wick().import(&rig.me, "~/.wick").unwrap().remarks.len(), 2);
    assert_eq!(project_named(&rig, "default").row.id, ours);
    assert!(!project_named(&rig, "default (Wick)").row.protected);
    let presets: Vec<_> =
        rig.presets().list(&rig.me).into_iter().map(|preset| preset.name.to_string()).collect();
    assert_eq!(presets, ["default", "engineer", "engineer-wick", "support"]);
    assert_eq!(project_named(&rig, "Shop Backend").preset.as_str(), "engineer-wick");
}

#[test]
fn an_import_copies_what_links_lead_to() {
    let rig = Rig::new();
    let (agents, elsewhere) = (rig.root.join("home/.wick/agents"), rig.root.join("other disk"));
    copy("wick-agents", agents.parent().unwrap());
    fs::rename(agents.join("projects"), &elsewhere).unwrap();
    std::os::unix::fs::symlink(&elsewhere, agents.join("projects")).unwrap();
    std::os::unix::fs::symlink("README.md", elsewhere.join(SUPPORT).join("files/link")).unwrap();
    let before = files_in(&elsewhere);

    rig.wick().import(&rig.me, "~/.wick").unwrap();
    assert_whole(&rig);
    rig.update(&coupon_ticket(), json!({"title": "Edited here"})).unwrap();
    assert_eq!(files_in(&elsewhere), before);
    assert!(rig.data(format!("agents/projects/{SUPPORT}/files/link")).is_symlink());
}

#[test]
fn only_the_workspaces_that_wick_skipped_are_migrated_again() {
    let rig = Rig::prepared(|data| {
        copy("wick-agents", data);
        let workspace =
            |name, meta: &str| put(data.join(format!("agents/workspaces/{name}/meta.json")), meta);
        workspace("deleted-since", "{}");
        workspace("renamed", r#"{"custom_path": "/home/example/code/shop"}"#);
        workspace("skipped", r#"{"custom_path": "/home/example/vanished"}"#);
    });
    assert_eq!(rig.projects().list(&rig.me).len(), 6);
    assert!(project_named(&rig, "skipped").folder.missing);
}

#[test]
fn of_two_copies_of_a_note_the_newer_stays_and_stays_hidden() {
    let rig = Rig::prepared(|data| {
        copy("wick-agents", data);
        let note = |body, year, hidden| {
            json!({"body": body, "hidden": hidden, "updated_at": format!("{year}-01-01T00:00:00Z")})
                .to_string()
        };
        put(data.join(format!("agents/sessions/{TRACED_CHAT}/notes/00aa.json")), note("Older", 2020, false));
        put(
            data.join(format!("agents/projects/{SUPPORT}/tickets/T-XSJW/notes/00aa.json")),
            note("Newer", 2021, true),
        );
    });
    let note = rig.notes().list(&rig.me, &of_ticket(&coupon_ticket()), Slice::ALL).unwrap().notes.remove(0);
    assert_eq!((&*note.body, note.hidden), ("Newer", true));
}
