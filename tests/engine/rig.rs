//! An engine in a throwaway folder, on a clock that tests move.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::TimeDelta;
use parking_lot::Mutex;
use sconce_engine::views::*;
use sconce_engine::{Clock, Config, Engine, Holder, Sleep, ThisMachine};
use sconce_gateway::Server;
use sconce_model::actor::Actor;
use sconce_model::agent::{PermissionMode, ProviderKind};
use sconce_model::board::BoardPatch;
use sconce_model::ids::{NoteId, ProjectId, SessionId, TicketKey};
use sconce_model::note::{NotePatch, NoteScope};
use sconce_model::pool::PoolLimits;
use sconce_model::provider::{EnvVar, Provider};
use sconce_model::ticket::TicketPatch;
use sconce_model::time::Time;
use sconce_model::transcript::Role;
use sconce_model::view::{Sort, SortKey};
use sconce_testkit::ScriptedModel;
use serde_json::json;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tokio::sync::watch;

pub struct FakeClock {
    base: watch::Sender<Time>,
    /// Each reading is a little later than the last, as on a real clock.
    readings: Mutex<i64>,
}

impl Clock for FakeClock {
    fn now(&self) -> Time {
        let mut readings = self.readings.lock();
        *readings += 1;
        *self.base.borrow() + TimeDelta::microseconds(*readings)
    }

    fn sleep_until(&self, deadline: Time) -> Sleep<'_> {
        let mut moved = self.base.subscribe();
        Box::pin(async move {
            while self.now() < deadline {
                moved.changed().await.unwrap();
            }
        })
    }
}

pub struct Rig {
    pub engine: Engine,
    pub me: Actor,
    pub root: PathBuf,
    pub clock: Arc<FakeClock>,
    pub model: Option<ScriptedModel>,
    /// Each hold on the machine’s sleep has a copy.
    holds: Arc<()>,
    runtime: Runtime,
    _folder: TempDir,
}

impl Deref for Rig {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.engine.close();
    }
}

fn open(root: &Path, clock: &Arc<FakeClock>, runtime: &Runtime, holds: &Arc<()>) -> Engine {
    let holds = Arc::downgrade(holds);
    let bin = root.join("trash");
    let trash = move |folder: &Path| fs::rename(folder, &bin).map_err(|error| error.to_string());
    let config = Config {
        keep_awake: Arc::new(move || Ok(Box::new(holds.upgrade()))),
        data_folder: root.join("data"),
        home: Some(root.join("home")),
        user_name: "Test Owner".into(),
        machine: ThisMachine { id: root.display().to_string(), name: "desk".into(), is_name_chosen: true },
        environment: [
            // Without one, a terminal's shell would read the start-up files of whoever runs the tests.
            ("HOME".into(), root.join("home").into()),
            ("INHERITED_KEY".into(), "from-the-shell".into()),
            ("PATH".into(), root.join("bin").into()),
        ]
        .into(),
        clock: clock.clone(),
        trash: Arc::new(trash),
        tokio: runtime.handle().clone(),
    };
    Engine::open(config).unwrap()
}

impl Rig {
    /// Not started, so messages only queue.
    pub fn new() -> Self {
        Self::prepared(|_| {})
    }

    /// `prepare` gets the data folder before it is first opened.
    pub fn prepared(prepare: impl FnOnce(&Path)) -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        prepare(&root.join("data"));
        let base = watch::Sender::new("2026-12-26T09:00:00Z".parse().unwrap());
        let clock = Arc::new(FakeClock { base, readings: 0.into() });
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
        let holds = Arc::default();
        let engine = open(&root, &clock, &runtime, &holds);
        Self { me: engine.owner(), engine, root, clock, model: None, holds, runtime, _folder: folder }
    }

    /// Started, with the scripted agent as the only provider. For tests that are not about a CLI.
    pub fn with_agent() -> Self {
        let mut rig = Self::new();
        rig.add_agent();
        rig.start();
        rig
    }

    pub fn add_agent(&mut self) {
        self.model = Some(ScriptedModel::start());
        for kind in ProviderKind::BUILT_IN {
            let off = Provider { disabled: true, ..Provider::built_in(kind) };
            self.providers().save(&self.me, Some(&off.key()), off, Vec::new()).unwrap();
        }
        let (provider, env) = self.instance(ProviderKind::Acp);
        self.providers().save(&self.me, None, provider, env).unwrap();
    }

    /// Started, with the real CLI as its type's default instance.
    pub fn with_cli(kind: ProviderKind) -> Self {
        let mut rig = Self::new();
        rig.model = Some(ScriptedModel::start());
        rig.start();
        rig.add_cli(kind);
        rig
    }

    pub fn instance(&self, kind: ProviderKind) -> (Provider, Vec<EnvVar>) {
        let setup = self.model().setup(kind);
        let env = setup.env.into_iter().map(|(name, value)| EnvVar { name, value, unset: false });
        (Provider { binary: setup.binary, args: setup.args, ..Provider::built_in(kind) }, env.collect())
    }

    pub fn add_cli(&self, kind: ProviderKind) {
        let (provider, env) = self.instance(kind);
        self.providers().save(&self.me, Some(&provider.key()), provider, env).unwrap();
    }

    pub fn model(&self) -> &ScriptedModel {
        self.model.as_ref().unwrap()
    }

    pub fn start(&self) {
        self.server().start();
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    pub fn server(&self) -> Server {
        self.block_on(Server::open(&self.engine, Holder::Serve)).unwrap()
    }

    /// Agents are given an address at which nothing serves the tools.
    pub fn start_without_tools(&self) {
        self.engine.start(self.server().tool_url.replace("/mcp", "/nothing"));
    }

    pub fn reopen(&mut self) {
        self.engine.close();
        self.engine = open(&self.root, &self.clock, &self.runtime, &self.holds);
    }

    pub fn advance(&self, time: TimeDelta) {
        self.clock.base.send_modify(|base| *base += time);
    }

    pub fn data(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join("data").join(path)
    }

    pub fn json(&self, path: impl AsRef<Path>) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.data(path)).unwrap()).unwrap()
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.root.join(name)).unwrap();
        self.root.join(name)
    }

    pub fn overview(&self) -> Overview {
        self.views().overview(&self.me).unwrap()
    }

    pub fn set(&self, edit: SettingEdit) {
        self.settings().edit(&self.me, edit).unwrap();
    }

    pub fn cap(&self, max_concurrent: u32) {
        self.set(SettingEdit::Pool(PoolLimits { max_concurrent, ..PoolLimits::default() }));
    }

    /// With tickets on and full access, in a custom folder of the same name.
    pub fn project(&self, name: &str) -> ProjectId {
        let values = ProjectPatch {
            folder: custom(self.folder(name).display()),
            permission_mode: Some(PermissionMode::Full),
            board: Some(BoardPatch { enabled: Some(true), ..Default::default() }),
            ..named(name)
        };
        self.projects().create(&self.me, values).unwrap()
    }

    pub fn configure(
        &self,
        project: &ProjectId,
        patch: serde_json::Value,
    ) -> sconce_model::Result<BoardSettings> {
        self.board().configure(&self.me, project, serde_json::from_value(patch).unwrap())
    }

    pub fn ticket(&self, project: &ProjectId, title: &str) -> TicketKey {
        let values = TicketPatch { title: Some(title.into()), ..Default::default() };
        self.tickets().create(&self.me, project, NewTicket { values, ..Default::default() }).unwrap()
    }

    pub fn is_kept_awake(&self) -> bool {
        Arc::strong_count(&self.holds) > 1
    }

    /// Of the first column, the most recently updated first.
    pub fn cards(
        &self,
        project: &ProjectId,
        assignee: &AssigneeFilter,
        text: &str,
        slice: Slice,
    ) -> Page<Card> {
        let sort = Sort { by: SortKey::Updated, descending: true };
        self.views().cards(&self.me, TicketQuery { project, assignee, text }, "open", &sort, slice).unwrap()
    }

    pub fn columns(&self, project: &ProjectId, assignee: &AssigneeFilter, text: &str) -> BoardView {
        self.views().board(&self.me, TicketQuery { project, assignee, text }).unwrap()
    }

    /// Newest first.
    pub fn all_tickets(&self, project: &ProjectId, only_ready: bool) -> Page<TicketView> {
        let query = ListQuery {
            status: None,
            assignee: AssigneeFilter::Anyone,
            only_ready,
            order: Order::Newest,
            limit: usize::MAX,
        };
        self.views().tickets(&self.me, project, &query, 0).unwrap().0
    }

    pub fn view(&self, key: &TicketKey) -> TicketView {
        self.views().ticket(&self.me, key).unwrap()
    }

    pub fn update(&self, key: &TicketKey, patch: serde_json::Value) -> sconce_model::Result<TicketView> {
        self.tickets()
            .update(&self.me, key, &serde_json::from_value(patch).unwrap(), None)
            .map(|()| self.view(key))
    }

    pub fn move_to(&self, key: &TicketKey, status: &str) {
        self.update(key, json!({ "status": status })).unwrap();
    }

    pub fn change_project(
        &self,
        id: &ProjectId,
        patch: serde_json::Value,
    ) -> sconce_model::Result<ProjectView> {
        self.projects().update(&self.me, id, serde_json::from_value(patch).unwrap())?;
        self.views().project(&self.me, id)
    }

    /// Turns autopilot on for the first column.
    pub fn pilot(&self, id: &ProjectId, prompt: &str) {
        self.change_project(id, json!({"autopilot": {"status": "open", "prompt": prompt}})).unwrap();
    }

    /// The chats that autopilot began.
    pub fn runs_on(&self, key: &TicketKey) -> Vec<SessionId> {
        self.view(key)
            .chats
            .into_iter()
            .filter(|chat| chat.origin == "autopilot")
            .map(|chat| chat.id)
            .collect()
    }

    pub fn run_on(&self, key: &TicketKey) -> SessionId {
        until("a run", || !self.runs_on(key).is_empty());
        self.runs_on(key).remove(0)
    }

    pub fn needs(&self) -> Vec<Need> {
        self.needs_you().list(&self.me).unwrap()
    }

    pub fn headlines(&self) -> Vec<String> {
        self.needs().into_iter().map(|need| need.headline).collect()
    }

    pub fn begin(&self, chat: NewChat) -> SessionId {
        self.messages().start(&self.me, &Origin::window(), chat).unwrap()
    }

    pub fn chat(&self, project: &ProjectId, text: &str) -> SessionId {
        self.begin(NewChat { text: text.into(), project: Some(project.clone()), ..Default::default() })
    }

    pub fn chat_on(&self, ticket: &TicketKey, text: &str) -> SessionId {
        let (project, ticket) = (Some(ticket.project.clone()), Some(ticket.id.clone()));
        self.begin(NewChat { text: text.into(), project, ticket, ..Default::default() })
    }

    pub fn edit(&self, chat: &SessionId, edit: ChatEdit) {
        self.chats().edit(&self.me, chat, edit).unwrap();
    }

    pub fn agent(&self, chat: &SessionId) -> Actor {
        Actor::Agent { person: self.me.person().cloned(), session: chat.clone() }
    }

    pub fn send(&self, chat: &SessionId, text: &str) {
        self.messages().send(&self.me, &Origin::window(), chat, text, &[]).unwrap();
    }

    pub fn state(&self, chat: &SessionId) -> ChatView {
        self.views().chat(&self.me, chat).unwrap()
    }

    pub fn activity(&self, chat: &SessionId) -> Activity {
        self.state(chat).row.activity
    }

    pub fn turns(&self, chat: &SessionId) -> Vec<TurnView> {
        self.transcripts().page(&self.me, chat, u32::MAX, None).unwrap().items
    }

    pub fn said(&self, chat: &SessionId, role: Role) -> Vec<String> {
        self.turns(chat).iter().filter(|turn| turn.role == role).map(text_of).collect()
    }

    /// Waits until nothing is under way, and gives the last turn.
    pub fn finish(&self, chat: &SessionId) -> TurnView {
        // A message of Sconce's own is saved a moment before its chat is queued.
        let is_saved_as_queued =
            || self.json(format!("agents/sessions/{chat}/meta.json"))["status"] == "queued";
        until("the turn to end", || !is_saved_as_queued() && !self.activity(chat).is_under_way());
        self.turns(chat).pop().unwrap()
    }

    pub fn ask(&self, chat: &SessionId, text: &str) -> String {
        self.send(chat, text);
        text_of(&self.finish(chat))
    }

    /// Waits until the streaming reply says this.
    pub fn hear(&self, chat: &SessionId, words: &str) {
        until(words, || self.said(chat, Role::Assistant).last().is_some_and(|reply| reply.contains(words)));
    }

    pub fn end_process(&self, chat: &SessionId) {
        self.agents().end(&self.me, chat).unwrap();
        until("the process to end", || !self.state(chat).has_process);
    }

    pub fn note(&self, actor: &Actor, scope: &NoteScope, body: &str) -> NoteId {
        self.notes()
            .add(actor, scope, &NotePatch { body: Some(body.into()), ..Default::default() })
            .unwrap()
            .id
    }

    pub fn bodies(&self, actor: &Actor, scope: &NoteScope) -> Vec<String> {
        self.notes().list(actor, scope, Slice::ALL).unwrap().notes.into_iter().map(|note| note.body).collect()
    }
}

pub fn named(name: &str) -> ProjectPatch {
    ProjectPatch { name: Some(name.into()), ..Default::default() }
}

pub fn custom(path: impl ToString) -> Option<FolderChoice> {
    Some(FolderChoice::Custom { path: path.to_string() })
}

pub fn of_chat(chat: &SessionId) -> NoteScope {
    NoteScope::Session(chat.clone())
}

pub fn of_ticket(key: &TicketKey) -> NoteScope {
    NoteScope::Ticket(key.clone())
}

pub fn text_of(turn: &TurnView) -> String {
    let texts = turn.blocks.iter().filter_map(|block| match block {
        Block::Text { text } => Some(text.trim()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(150), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn refused<T>(result: sconce_model::Result<T>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("not refused: {words}")).message;
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

/// Every file below a folder, by relative path.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().strip_prefix(folder).unwrap().into(), fs::read(file.path()).unwrap()))
        .collect()
}

pub fn put(path: PathBuf, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
