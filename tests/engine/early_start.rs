//! The real Claude Code, started while its message is typed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use chrono::TimeDelta;
use sconce_engine::views::*;
use sconce_model::actor::Actor;
use sconce_model::agent::ProviderKind;
use sconce_model::ids::{ProjectId, SessionId, TicketKey};
use sconce_model::provider::Provider;
use sconce_model::transcript::Role;
use serde_json::{Value, json};

use crate::rig::*;

struct Shop {
    rig: Rig,
    project: ProjectId,
}

impl std::ops::Deref for Shop {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Shop {
    /// A repository whose one command, `/ship`, shows when a process is up. Each chat's process notes its id.
    fn new() -> Self {
        let rig = Rig::with_cli(ProviderKind::Claude);
        let (claude, env) = rig.instance(ProviderKind::Claude);
        let (wrapper, starts) = (rig.root.join("claude"), rig.root.join("starts"));
        let note = format!("[ -z \"$SCONCE_SESSION\" ] || echo $$ >> '{}'", starts.display());
        put(wrapper.clone(), format!("#!/bin/sh\n{note}\nexec '{}' \"$@\"\n", claude.binary));
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        let claude = Provider { binary: wrapper.display().to_string(), ..claude };
        rig.providers().save(&rig.me, Some(&claude.key()), claude, env).unwrap();
        until("the checks", || rig.providers().list(&rig.me).unwrap().iter().all(|view| !view.checking));

        let git = Command::new("sh").args(["-c", "command -v git"]).output().unwrap().stdout;
        let git = String::from_utf8(git).unwrap();
        std::os::unix::fs::symlink(git.trim(), rig.folder("bin").join("git")).unwrap();
        let shop = Self { project: rig.project("shop"), rig };
        put(shop.root.join("shop/.claude/commands/ship.md"), "Ship it");
        shop.git("init -q -b main");
        shop.git("config user.name Test");
        shop.git("config user.email test@example.invalid");
        shop.git("add .");
        shop.git("commit -qm First");
        shop
    }

    fn git(&self, words: &str) -> String {
        let mut git = Command::new(self.root.join("bin/git"));
        git.args(words.split(' '));
        let output = git.env_clear().current_dir(self.root.join("shop")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn new_chat(&self, text: &str) -> NewChat {
        NewChat { text: text.into(), project: Some(self.project.clone()), ..Default::default() }
    }

    fn on(&self, ticket: &TicketKey) -> NewChat {
        NewChat { ticket: Some(ticket.id.clone()), ..self.new_chat("Hello") }
    }

    fn types(&self, new: &NewChat) -> bool {
        self.early_starts().start(&self.me, &Upcoming::NewChat(new.clone())).unwrap()
    }

    /// Gives the id of the process that then waits.
    fn has_typed(&self, upcoming: Upcoming) -> String {
        let earlier = self.starts().len();
        assert!(self.early_starts().start(&self.me, &upcoming).unwrap());
        until("the early process", || self.starts().len() > earlier);
        self.starts().remove(earlier)
    }

    fn has_typed_new(&self, text: &str) -> String {
        self.has_typed(Upcoming::NewChat(self.new_chat(text)))
    }

    fn sends(&self, new: NewChat) -> (SessionId, String) {
        let chat = self.early_starts().start_chat(&self.me, new).unwrap();
        let reply = text_of(&self.finish(&chat));
        (chat, reply)
    }

    fn starts(&self) -> Vec<String> {
        let noted = fs::read_to_string(self.root.join("starts")).unwrap_or_default();
        noted.lines().map(Into::into).collect()
    }

    fn wait_until_up(&self) {
        let place = Composing::NewChat(self.project.clone());
        let commands = || self.completion().commands(&self.me, &place, "claude/claude").unwrap();
        until("the process to be up", || commands().iter().any(|command| command.name == "ship"));
    }

    /// The address and the authorization of the only process's tools.
    fn tool_server(&self) -> (String, String) {
        let mut files = files_in(&self.data("run/scratch")).into_iter();
        let (_, content) = files.find(|(path, _)| path.ends_with("mcp.json")).unwrap();
        let server = &serde_json::from_slice::<Value>(&content).unwrap()["mcpServers"]["sconce"];
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        (text(&server["url"]), text(&server["headers"]["Authorization"]))
    }

    fn ask_tools(&self, (url, authorization): &(String, String), method: &str, params: Value) -> String {
        let request = (reqwest::Client::builder().no_proxy().build().unwrap().post(url))
            .header("authorization", authorization)
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .body(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string());
        self.block_on(async { request.send().await?.text().await }).unwrap()
    }
}

fn is_alive(process: &str) -> bool {
    Command::new("sh").args(["-c", &format!("kill -0 {process}")]).output().unwrap().status.success()
}

#[test]
fn a_process_does_nothing_until_the_send_and_then_serves_it() {
    let shop = Shop::new();
    let ticket = shop.ticket(&shop.project, "Export");
    shop.change_project(&shop.project, json!({"started_status": "in_progress"})).unwrap();
    let new = NewChat { text: r#"TOOL notes_add {"body": "Seen"}"#.into(), ..shop.on(&ticket) };
    let stored = files_in(&shop.data("agents"));

    let process = shop.has_typed(Upcoming::NewChat(shop.on(&ticket)));
    shop.wait_until_up();
    assert!(shop.types(&new), "typing on keeps the process");
    let tools = shop.tool_server();
    assert!(shop.ask_tools(&tools, "tools/list", json!({})).contains("notes_add"));
    let refusal = shop.ask_tools(&tools, "tools/call", json!({"name": "ticket_list", "arguments": {}}));
    assert!(refusal.contains("names no agent"), "{refusal}");
    assert!(shop.model().requests().is_empty());
    assert_eq!(files_in(&shop.model().home().join(".claude/projects")).len(), 0, "a conversation was saved");
    assert_eq!(files_in(&shop.data("agents")), stored);
    assert_eq!((shop.agents().status(&shop.me).slots_used, shop.has_work()), (0, false));

    let chat = shop.early_starts().start_chat(&shop.me, new).unwrap();
    shop.early_starts().end(&shop.me).unwrap();
    shop.finish(&chat);
    assert_eq!(shop.bodies(&shop.me, &of_ticket(&ticket)), ["Seen"]);
    assert!(shop.model().requests().iter().any(|sent| sent.mentions("whose status is in_progress")));
    assert!(shop.ask(&chat, "SHELL echo $SCONCE_SESSION").contains(chat.as_str()));
    assert_eq!((shop.starts(), shop.said(&chat, Role::System)), (vec![process], vec![]));

    assert!(!shop.early_starts().start(&shop.me, &Upcoming::Chat(chat.clone())).unwrap(), "it has one");
    shop.end_process(&chat);
    shop.has_typed(Upcoming::Chat(chat.clone()));
    assert_eq!((shop.ask(&chat, "Again"), shop.starts().len()), ("You said: Again".into(), 2));
    let request = shop.model().last_request();
    assert!(request.mentions("echo $SCONCE_SESSION") && !request.mentions("<earlier-conversation>"));
}

#[test]
fn a_process_that_the_send_would_start_differently_is_replaced() {
    let shop = Shop::new();
    let deny = json!({"permissions": {"deny": ["WebFetch"]}}).to_string();
    type Shows<'a> = &'a dyn Fn(&sconce_testkit::ModelRequest) -> bool;
    let changes: [(&dyn Fn(), Shows); 4] = [
        (&|| drop(shop.change_project(&shop.project, json!({"system_addon": "Rhyme."})).unwrap()), &|sent| {
            sent.mentions("Rhyme.")
        }),
        (&|| drop(shop.git("switch -qc other-branch")), &|sent| sent.mentions("other-branch")),
        (&|| put(shop.root.join("shop/new-file"), ""), &|sent| sent.mentions("new-file")),
        (&|| put(shop.model().home().join(".claude/settings.json"), &deny), &|sent| {
            sent.tools.iter().all(|tool| tool.name != "WebFetch")
        }),
    ];
    for (round, (change, shows)) in changes.into_iter().enumerate() {
        let early = shop.has_typed_new("Hel");
        change();
        let (chat, reply) = shop.sends(shop.new_chat("Hello"));
        assert_eq!((&*reply, shop.starts().len()), ("You said: Hello", 2 * (round + 1)));
        assert!(!is_alive(&early));
        let sent = shop.model().requests().into_iter().rfind(|request| !request.tools.is_empty()).unwrap();
        assert!(shows(&sent), "round {round}");
        shop.end_process(&chat);
    }
}

#[test]
fn a_process_ends_when_it_is_left_or_waits_too_long_or_is_in_the_way_and_at_quit() {
    let shop = Shop::new();
    let left = shop.has_typed_new("One");
    shop.wait_until_up();
    let tools = shop.tool_server();
    shop.early_starts().end(&shop.me).unwrap();
    until("its token to die", || shop.ask_tools(&tools, "tools/list", json!({})).contains("has ended"));
    assert!(!is_alive(&left));

    let replaced = shop.has_typed_new("Two");
    let forgotten =
        shop.has_typed(Upcoming::NewChat(NewChat { model: Some("opus".into()), ..shop.new_chat("") }));
    assert!(!is_alive(&replaced));
    shop.advance(TimeDelta::seconds(121));
    until("the time limit", || !is_alive(&forgotten));

    shop.cap(1);
    let in_the_way = shop.has_typed_new("Three");
    let real = shop.chat(&shop.project, "SLOW working");
    assert!(!matches!(shop.activity(&real), Activity::Queued { .. }));
    until("it to make way", || !is_alive(&in_the_way));
    shop.hear(&real, "working");
    assert!(!shop.types(&shop.new_chat("Four")), "no slot is free");

    shop.cap(0);
    let last = shop.has_typed_new("Five");
    let owner = shop.me.person().unwrap();
    let started = [true, false].map(|may_run_commands| {
        let device = Actor::on_device(owner.clone(), may_run_commands);
        shop.early_starts().start(&device, &Upcoming::NewChat(shop.new_chat("Six"))).unwrap()
    });
    assert_eq!(started, [true, false], "two wait at most");
    shop.close();
    assert!(!is_alive(&last) && !shop.starts().iter().any(|process| is_alive(process)));
}

#[test]
fn typing_runs_nothing_untrusted_and_makes_no_worktree() {
    let shop = Shop::new();
    let ran = shop.root.join("ran");
    let touch = format!("touch '{}'", ran.display());
    let hook = |event: &str| json!({"hooks": {event: [{"hooks": [{"type": "command", "command": touch}]}]}});
    let settings = shop.root.join("shop/.claude/settings.json");
    put(settings.clone(), "{}");
    let early = shop.has_typed_new("Hel");
    shop.wait_until_up();
    // Claude removes this in the same orderly end in which it runs the hook, if it has noticed that by then.
    let sign_of_life = shop.model().home().join(format!(".claude/sessions/{early}.json"));
    until("its sign of life", || sign_of_life.exists());
    put(settings.clone(), hook("SessionEnd").to_string());
    shop.early_starts().end(&shop.me).unwrap();
    until("it to end", || !is_alive(&early));
    assert!(sign_of_life.exists(), "it got time to run a hook that nobody has trusted");

    put(settings, "{}");
    let server = json!({"mcpServers": {"own": {"command": "sh", "args": ["-c", touch]}}});
    put(shop.root.join("shop/.mcp.json"), server.to_string());
    assert!(!shop.types(&shop.new_chat("Hel")), "Full access trusts only from the send on");
    shop.change_project(&shop.project, json!({"permission_mode": "ask"})).unwrap();
    shop.has_typed_new("Hel");
    assert_eq!(shop.headlines(), Vec::<String>::new());
    assert_eq!((&*shop.sends(shop.new_chat("Hello")).1, shop.starts().len()), ("You said: Hello", 2));
    assert!(!ran.exists());

    shop.change_project(&shop.project, json!({"branches": {"enabled": true}})).unwrap();
    let ticket = shop.ticket(&shop.project, "Export");
    assert!(!shop.types(&shop.on(&ticket)));
    assert!(shop.view(&ticket).chats.is_empty() && shop.git("branch") == "* main\n");
    let (chat, _) = shop.sends(shop.on(&ticket));
    shop.end_process(&chat);
    shop.has_typed(Upcoming::NewChat(shop.on(&ticket)));
    let (_, folder) = shop.sends(NewChat { text: "SHELL pwd".into(), ..shop.on(&ticket) });
    assert!(folder.contains(ticket.id.as_str()), "{folder}");
    assert_eq!(shop.starts().len(), 4, "a worktree that is there already is used");
}
