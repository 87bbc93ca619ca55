use std::os::unix::fs::symlink;

use sconce_engine::Fingerprint;
use sconce_engine::views::*;
use sconce_model::agent::ProviderKind;
use sconce_model::widget::{Reach, WidgetMode};
use sconce_model::widget_file::ArtifactKind;
use serde_json::json;

use crate::rig::*;

fn listing(allowlist: &str) -> WidgetForm {
    let (mode, allowlist) = (WidgetMode::Custom, allowlist.to_owned());
    WidgetForm { overrides: true, mode, img_src: Reach::List, allowlist, ..WidgetForm::default() }
}

#[test]
fn a_policy_is_stored_under_wicks_keys_and_only_by_the_owner() {
    let rig = Rig::new();
    let (shop, widgets) = (rig.project("shop"), rig.widgets());
    let chat = rig.chat(&shop, "Hello");
    widgets.save(&rig.me, None, &WidgetForm { allowlist: "A.example".into(), ..Default::default() }).unwrap();
    widgets.save(&rig.me, Some(&shop), &listing("b.example/")).unwrap();
    refused(widgets.save(&rig.me, Some(&shop), &listing("c.example/maps")), "has a path");
    refused(widgets.save(&rig.agent(&chat), Some(&shop), &listing("c.example")), "Only a person");

    assert_eq!(rig.json("settings.json")["widget"], json!({"allowlist": ["https://a.example"]}));
    assert_eq!(
        rig.json(format!("agents/projects/{shop}/meta.json"))["widget"],
        json!({"override": true, "mode": "custom", "img_src": "list", "allowlist": ["https://b.example"]})
    );
    assert_eq!(widgets.setup(&rig.me, Some(&shop)).unwrap().inherited_hosts, ["https://a.example"]);
    let hosts = |chat| PolicyView::from(widgets.policy(&rig.me, chat).unwrap()).hosts;
    assert_eq!(hosts(&chat), ["https://a.example", "https://b.example"]);
    assert!(hosts(&rig.chat(&rig.project("other"), "Hello")).is_empty());
}

#[test]
fn no_path_leaves_the_chats_folder() {
    let rig = Rig::new();
    let (shop, files) = (rig.project("shop"), rig.artifacts());
    let (chat, folder) = (rig.chat(&shop, "Hello"), rig.projects().existing_folder(&rig.me, &shop).unwrap());
    let (inside, outside) = (folder.join("data/a.csv"), folder.with_file_name("outside.png"));
    put(inside.clone(), "1,2");
    put(outside.clone(), "private");
    symlink(&inside, folder.join("near.csv")).unwrap();
    symlink(&outside, folder.join("far.png")).unwrap();
    symlink(folder.parent().unwrap(), folder.join("up")).unwrap();

    assert_eq!(files.text(&rig.me, &chat, "./near.csv").unwrap(), "1,2");
    assert_eq!(files.get(&rig.me, &chat, inside.to_str().unwrap()).unwrap().path, "data/a.csv");
    refused(files.text(&rig.me, &chat, inside.to_str().unwrap()), "not a path inside");
    let (url, detour) = (format!("file://{}", outside.display()), folder.join("../outside.png"));
    let absolute = [outside.to_str().unwrap(), detour.to_str().unwrap(), &url];
    for path in
        ["../outside.png", "data/../../outside.png", "far.png", "up/outside.png"].iter().chain(&absolute)
    {
        refused(files.get(&rig.me, &chat, path), "not a path inside");
        refused(files.text(&rig.me, &chat, path), "not a path inside");
        refused(files.image(&rig.me, &chat, path), "not a path inside");
        refused(files.bytes(&rig.me, &chat, path), "not a path inside");
    }
    refused(files.text(&rig.me, &chat, "data"), "not a file");
    refused(files.text(&rig.me, &chat, "gone.csv"), "There is no “gone.csv”");
}

#[test]
fn files_have_kinds_and_a_large_one_can_only_be_saved() {
    let rig = Rig::new();
    let (shop, files) = (rig.project("shop"), rig.artifacts());
    let (chat, folder) = (rig.chat(&shop, "Hello"), rig.projects().existing_folder(&rig.me, &shop).unwrap());
    for (name, content, kind) in [
        ("a.HTM", "<p>", ArtifactKind::Html),
        ("a.md", "# A", ArtifactKind::Markdown),
        ("a.svg", "<svg/>", ArtifactKind::Image),
        ("Makefile", "all:", ArtifactKind::Text),
        ("a.bin", "\0", ArtifactKind::File),
    ] {
        put(folder.join(name), content);
        assert_eq!(files.get(&rig.me, &chat, name).unwrap().kind, kind, "{name}");
    }
    put(folder.join("big.html"), vec![b'x'; (8 << 20) + 1]);
    refused(files.text(&rig.me, &chat, "big.html"), "larger than 8 MiB");
    assert_eq!(files.bytes(&rig.me, &chat, "big.html").unwrap().len(), (8 << 20) + 1);
}

#[test]
fn a_hold_outlives_a_restart_and_spares_a_mended_widget() {
    let mut rig = Rig::new();
    let (frozen, mended) = (Fingerprint::of("for (;;);"), Fingerprint::of("for (;;) break;"));
    rig.widgets().hold(&rig.me, frozen, true).unwrap();
    rig.reopen();
    assert!(
        rig.widgets().is_held(&rig.me, frozen).unwrap() && !rig.widgets().is_held(&rig.me, mended).unwrap()
    );
    rig.widgets().hold(&rig.me, frozen, false).unwrap();
    assert!(!rig.widgets().is_held(&rig.me, frozen).unwrap());
}

#[test]
fn the_agent_is_told_what_it_can_render_and_reach() {
    let rig = Rig::with_cli(ProviderKind::Claude);
    let (closed, open) = (rig.project("closed"), rig.project("open"));
    rig.widgets().save(&rig.me, Some(&open), &listing("tiles.example")).unwrap();
    for (project, words) in [(closed, "It has no network"), (open, "only: img-src https://tiles.example.")] {
        rig.finish(&rig.chat(&project, "TEXT Hello"));
        let told = |system: &str| system.contains("tagged htmlfile") && system.contains(words);
        assert!(rig.model().requests().iter().any(|request| told(&request.system)), "{words}");
    }
}
