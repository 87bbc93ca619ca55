//! A project, a model and a tool server around one CLI, and ways to read what its agent says.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sconce_agents::{Agent, Command, Event, Exit, Launch, Outcome, Resume};
use sconce_model::agent::{Decision, PermissionMode, PermissionRequest, ProviderKind, ToolCall};
use sconce_testkit::ScriptedModel;
use serde_json::Value;
use tempfile::TempDir;
use tokio::time::{sleep, timeout};

use crate::tool_server::{self, Notes};

/// Longer than any of the drivers' own limits, so that only a test that hangs reaches it.
pub const PATIENCE: Duration = Duration::from_secs(400);

pub struct Rig {
    pub model: ScriptedModel,
    pub notes: Notes,
    pub launch: Launch,
    pub root: PathBuf,
    _folder: TempDir,
}

impl Rig {
    pub async fn new(kind: ProviderKind, permissions: PermissionMode) -> Self {
        let (model, notes, folder) = (ScriptedModel::start(), Notes::default(), TempDir::new().unwrap());
        let root = folder.path().canonicalize().unwrap();
        let launch = Launch {
            cli: model.cli(kind),
            cwd: root.join("项目/my demo"),
            scratch: root.join("scratch folder"),
            system_prompt:
                "Answer like a lighthouse keeper. Ask @ops before using `@types/node` or @./a.md here.".into(),
            tools: tool_server::serve(notes.clone(), Duration::ZERO).await,
            permissions,
            denied: Vec::new(),
            sandbox: Default::default(),
            refuses_requests: false,
            trusted: true,
            resume: None,
        };
        fs::create_dir_all(&launch.cwd).unwrap();
        Self { model, notes, launch, root, _folder: folder }
    }

    pub fn start(&self) -> Chat {
        Chat { agent: sconce_agents::spawn(self.launch.clone()), seen: Vec::new() }
    }

    pub fn resume(&mut self, conversation: &str, moved: bool) -> Chat {
        self.launch.resume = Some(Resume { conversation: conversation.into(), moved, up_to: None });
        self.start()
    }

    pub fn rewind(&mut self, conversation: &str, bookmark: &str) -> Chat {
        let up_to = Some(bookmark.into());
        self.launch.resume = Some(Resume { conversation: conversation.into(), moved: false, up_to });
        self.start()
    }

    /// Chooses a model other than the configured one, and returns its name in a request.
    pub fn change_model(&mut self) -> &'static str {
        let model = match self.launch.cli.kind {
            ProviderKind::Claude => "claude-haiku-4-5",
            ProviderKind::Gemini => "gemini-2.5-pro",
            ProviderKind::Opencode => "anthropic/claude-haiku-4-5",
            _ => "another-model",
        };
        self.launch.cli.model = Some(model.into());
        model.trim_start_matches("anthropic/")
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.launch.cli.environment.insert(name.into(), value.into());
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.launch.cwd.join(name)).ok()
    }

    /// Changes one of the user's own JSON settings files.
    pub fn change_settings(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let path = self.model.home().join(file);
        let mut settings = fs::read(&path).map_or(Value::Null, |old| serde_json::from_slice(&old).unwrap());
        change(&mut settings);
        write(&path, &settings.to_string());
    }

    /// Puts lines at the top of the user's own `config.toml`.
    pub fn configure_codex(&self, lines: &str) {
        let path = self.model.home().join(".codex/config.toml");
        write(&path, &format!("{lines}\n{}", fs::read_to_string(&path).unwrap()));
    }

    /// Makes a shell script the CLI's binary. `$CLI` in it is the real one.
    pub fn replace_cli(&mut self, script: &str) {
        let real = self.launch.cli.binary.take().unwrap();
        let path = self.root.join("cli");
        write_script(&path, &format!("CLI='{real}'\n{script}"));
        self.launch.cli.binary = Some(path.to_str().unwrap().into());
    }

    /// A command that runs until it is ended, and the process that it will be.
    pub fn endless_command(&self, name: &str) -> (String, Watched) {
        let (script, watched) = (self.root.join(name), self.watched(name));
        write_script(&script, &format!("echo $$ > '{}'; exec sleep 3600", watched.0.display()));
        (script.to_str().unwrap().into(), watched)
    }

    /// The CLI's own process, at each later start.
    pub fn watch_cli(&mut self) -> Watched {
        let watched = self.watched("cli");
        self.replace_cli(&format!("echo $$ > '{}'; exec \"$CLI\" \"$@\"", watched.0.display()));
        watched
    }

    pub fn watched(&self, name: &str) -> Watched {
        Watched(self.root.join(format!("{name}.pid")))
    }
}

pub fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Written by another process: a file that this one has open while it forks would be "busy" when run.
pub fn write_script(path: &Path, body: &str) {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#]).arg(path).arg(body);
    assert!(shell.status().unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A process that writes its id to this file.
pub struct Watched(pub PathBuf);

impl Watched {
    fn id(&self) -> Option<String> {
        fs::read_to_string(&self.0).ok()?.strip_suffix('\n').map(Into::into)
    }

    pub fn is_running(&self) -> bool {
        let Some(id) = self.id() else { return false };
        let state = ps(&["-o", "stat=", "-p", &id]);
        !state.trim().is_empty() && !state.contains('Z')
    }

    pub async fn started(&self) {
        wait_until("the command runs", || self.is_running()).await;
    }

    pub async fn ended(&self) {
        assert!(self.id().is_some(), "it never ran");
        wait_until("the command has ended", || !self.is_running()).await;
    }

    pub fn kill(&self) {
        let kill = format!("kill -9 {}", self.id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

pub fn ps(args: &[&str]) -> String {
    String::from_utf8_lossy(&std::process::Command::new("ps").args(args).output().unwrap().stdout).into()
}

pub async fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let poll = async {
        while !condition() {
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(PATIENCE, poll).await.unwrap_or_else(|_| panic!("gave up waiting until {what}"));
}

pub struct Chat {
    pub agent: Agent,
    /// The events since the last prompt.
    pub seen: Vec<Event>,
}

impl Chat {
    pub fn send(&self, command: Command) {
        self.agent.commands.send(command).ok();
    }

    pub fn prompt(&mut self, text: &str) {
        self.seen.clear();
        self.send(Command::Prompt(text.into()));
    }

    /// Reads on until `pick` accepts an event. A question or an exit that it does not accept fails the test.
    pub async fn until<T>(&mut self, pick: impl Fn(&Event) -> Option<T>) -> T {
        loop {
            let event = timeout(PATIENCE, self.agent.events.recv()).await.ok().flatten();
            let event = event.unwrap_or_else(|| panic!("nothing came after {:#?}", self.seen));
            let picked = pick(&event);
            let is_surprise = matches!(event, Event::PermissionAsked(_) | Event::Exited(_));
            self.seen.push(event);
            match picked {
                Some(picked) => return picked,
                None => assert!(!is_surprise, "did not expect the last of {:#?}", self.seen),
            }
        }
    }

    pub async fn outcome(&mut self) -> Outcome {
        self.until(|event| if let Event::TurnEnded(outcome) = event { Some(outcome.clone()) } else { None })
            .await
    }

    pub async fn work_ended(&mut self) {
        self.until(|event| (*event == Event::WorkEnded).then_some(())).await;
    }

    pub async fn exit(&mut self) -> Exit {
        self.until(|event| if let Event::Exited(exit) = event { Some(exit.clone()) } else { None }).await
    }

    pub async fn failure(&mut self) -> String {
        match self.exit().await {
            Exit::Failed(sentence) => sentence,
            exit => panic!("expected a failure, not {exit:?}"),
        }
    }

    pub async fn question(&mut self) -> PermissionRequest {
        self.until(|event| match event {
            Event::PermissionAsked(request) => Some(request.clone()),
            Event::TurnEnded(outcome) => panic!("the turn ended as {outcome:?} with no question"),
            _ => None,
        })
        .await
    }

    pub async fn first_text(&mut self) {
        self.until(|event| matches!(event, Event::Text(_)).then_some(())).await;
    }

    /// Runs a turn that must complete with no question, and returns its text.
    pub async fn say(&mut self, text: &str) -> String {
        self.prompt(text);
        assert_eq!(self.outcome().await, Outcome::Completed, "{:#?}", self.seen);
        self.conversation();
        self.texts().concat()
    }

    /// Runs a turn that must ask exactly one question, and returns that.
    pub async fn decide(&mut self, text: &str, decision: Decision) -> PermissionRequest {
        self.prompt(text);
        let request = self.question().await;
        self.send(Command::Answer { request: request.id.clone(), decision });
        assert_eq!(self.outcome().await, Outcome::Completed, "{:#?}", self.seen);
        request
    }

    pub async fn interrupt(&mut self) {
        self.send(Command::Interrupt);
        assert_eq!(self.outcome().await, Outcome::Interrupted, "{:#?}", self.seen);
    }

    pub async fn shut_down(mut self) {
        self.send(Command::Shutdown);
        assert_eq!(self.exit().await, Exit::Requested);
        assert_eq!(self.agent.events.recv().await, None);
    }

    pub fn conversation(&self) -> String {
        let is_outside_turns = |event: &Event| {
            matches!(
                event,
                Event::Background(_) | Event::Commands(_) | Event::SettingsHeldBack | Event::WorkEnded
            )
        };
        match self.seen.iter().find(|event| !is_outside_turns(event)) {
            Some(Event::TurnStarted { conversation, prompted: true }) => conversation.clone(),
            _ => panic!("the turn should open with its start: {:#?}", self.seen),
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.seen
            .iter()
            .filter_map(|event| if let Event::Text(text) = event { Some(&**text) } else { None })
            .collect()
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.seen
            .iter()
            .filter_map(|event| if let Event::ToolCalled(call) = event { Some(call) } else { None })
    }

    /// The turn's last call, with its output and whether it failed.
    pub fn last_call(&self) -> (&ToolCall, &str, bool) {
        let mut backwards = self.seen.iter().rev();
        let finished = backwards.find(|event| matches!(event, Event::ToolFinished { .. }));
        let called = backwards.find(|event| matches!(event, Event::ToolCalled(_)));
        match (called, finished) {
            (Some(Event::ToolCalled(call)), Some(Event::ToolFinished { id, output, is_error }))
                if call.id == *id =>
            {
                (call, output, *is_error)
            }
            _ => panic!("no finished call in {:#?}", self.seen),
        }
    }
}
