//! A chat's conversation, its tool traces, and the log of its running turn.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use sconce_model::Result;
use sconce_model::ids::SessionId;
use sconce_model::rewind::Checkpoint;
use sconce_model::time::Time;
use sconce_model::transcript::{TraceEvent, TraceKind, Turn};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::files::{self, Appender, At};
use crate::lines::{self, Numbered};
use crate::{Store, encoding, key};

/// From this size a payload gets a file of its own, so that the trace's index stays quick to read.
const LARGE_PAYLOAD: usize = 10 * 1024;
/// How much of a large payload the index keeps, which is more than a row ever shows unasked.
const HEAD_CHARACTERS: usize = 4100;

pub(crate) fn conversation_path(root: &Path, session: &SessionId) -> PathBuf {
    key::session_folder(root, session).join("conversation.jsonl")
}

/// The lines that one change adds to a transcript.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Addition {
    pub session: SessionId,
    /// The file's length before.
    from: u64,
    lines: String,
}

fn length_of(path: &Path) -> Result<u64> {
    Ok(files::if_present(fs::metadata(path)).at("read", path)?.map_or(0, |file| file.len()))
}

pub(crate) fn additions(root: &Path, turns: Vec<(SessionId, Turn)>) -> Result<Vec<Addition>> {
    let mut by_chat = BTreeMap::<_, String>::new();
    for (session, turn) in turns {
        by_chat.entry(session).or_default().push_str(&files::line_of(&turn));
    }
    let addition = |(session, mut lines): (SessionId, String)| {
        let from = length_of(&conversation_path(root, &session))?;
        if from == 0 {
            let header = json!({ "_meta": { "version": 1, "format": "wick-conv-v1", "session": session } });
            lines.insert_str(0, &files::line_of(&header));
        }
        Ok(Addition { session, from, lines })
    };
    by_chat.into_iter().map(addition).collect()
}

impl Addition {
    pub fn append(&self, root: &Path) -> Result<()> {
        let path = conversation_path(root, &self.session);
        let mut file = Appender::open(&path)?;
        file.append(&self.lines)?;
        file.sync()?;
        if self.from == 0 { files::sync_folder(files::parent(&path)) } else { Ok(()) }
    }

    /// What was refused must not show in a transcript as if it had been sent.
    pub fn take_back(&self, root: &Path) -> Result<()> {
        let path = conversation_path(root, &self.session);
        match self.from {
            0 => files::remove_file(&path),
            from if length_of(&path)? > from => Appender::open(&path)?.cut_to(from),
            _ => Ok(()),
        }
    }

    /// After a crash none, some or all of the lines are there. A file that was edited since is left.
    pub fn finish(&self, root: &Path) -> Result<()> {
        let path = conversation_path(root, &self.session);
        let bytes = files::if_present(fs::read(&path)).at("read", &path)?.unwrap_or_default();
        let added = usize::try_from(self.from).ok().and_then(|from| bytes.get(from..));
        let is_ours = added.is_some_and(|added| self.lines.as_bytes().starts_with(added.trim_ascii_start()));
        if is_ours && files::parent(&path).is_dir() {
            self.take_back(root)?;
            self.append(root)?;
        }
        Ok(())
    }
}

/// The logged turns. Each is read only when asked for, so a page of a long chat stays cheap.
pub struct Conversation(Numbered);

impl Conversation {
    pub fn count(&self) -> usize {
        self.0.count()
    }

    pub fn turn(&self, place: usize) -> Turn {
        self.0.decode(place).unwrap_or_else(|line| {
            let notice =
                format!("Line {line} of this chat’s conversation.jsonl cannot be read, and is left out.");
            Turn::failure(None, notice, Time::default())
        })
    }

    /// Where in the file the first `count` turns end.
    pub(crate) fn end_of(&self, count: usize) -> Option<u64> {
        self.0.end_of(count)
    }

    /// In the order in which they were logged. Go through it from the end that is nearer to what you look for.
    pub fn turns(self) -> impl DoubleEndedIterator<Item = Turn> {
        (0..self.count()).map(move |place| self.turn(place))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct TraceIndex {
    turn_id: String,
    events: Vec<TraceEvent>,
}

/// The log of a running turn. It is not synced: it guards against a crash of the app.
pub struct Inflight(Appender);

impl Inflight {
    pub fn append(&mut self, event: &TraceEvent) -> Result<()> {
        self.0.append(&files::line_of(event))
    }
}

pub struct UnfinishedReply {
    /// Wick's logs do not say.
    pub turn_id: Option<String>,
    pub checkpoint: Option<Checkpoint>,
    pub events: Vec<TraceEvent>,
}

/// Ids come from files, and become names of files.
fn is_plain(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

impl Store {
    pub fn conversation(&self, session: &SessionId) -> Result<Conversation> {
        self.transcript_layouts.open(&conversation_path(&self.root, session)).map(Conversation)
    }

    /// Reads all of them. Prefer [`Conversation::turns`] where some will do.
    pub fn turns(&self, session: &SessionId) -> Result<Vec<Turn>> {
        Ok(self.conversation(session)?.turns().collect())
    }

    fn trace_folder(&self, session: &SessionId, turn_id: &str) -> PathBuf {
        key::session_folder(&self.root, session).join("thinking").join(turn_id)
    }

    /// Call before the turn is appended, so that a turn never names a trace that is not there.
    pub fn write_trace(&self, session: &SessionId, turn_id: &str, mut events: Vec<TraceEvent>) -> Result<()> {
        let folder = self.trace_folder(session, turn_id);
        for event in &mut events {
            let size = event.text.len() + event.tool_input.len() + event.tool_diff.len();
            if size >= LARGE_PAYLOAD {
                files::write_synced(&folder.join(format!("{}.json", event.event_id)), files::line_of(event))?;
                for payload in [&mut event.text, &mut event.tool_input, &mut event.tool_diff] {
                    *payload = payload.chars().take(HEAD_CHARACTERS).collect();
                }
                (event.large, event.size) = (true, size);
            }
        }
        let index = TraceIndex { turn_id: turn_id.to_owned(), events };
        files::replace(&folder.join("index.json"), &files::line_of(&index))
    }

    /// Unless `whole`, a tool call's large payload is only its start.
    pub fn trace(&self, session: &SessionId, turn: &Turn, whole: bool) -> Result<Vec<TraceEvent>> {
        let Some(turn_id) = turn.turn_id.as_deref().filter(|id| turn.has_trace && is_plain(id)) else {
            return Ok(turn.events.clone());
        };
        let folder = self.trace_folder(session, turn_id);
        let index: Option<TraceIndex> = files::read_json(&folder.join("index.json"))?;
        let mut events = index.map_or_else(|| turn.events.clone(), |index| index.events);
        // Wick keeps no start in the index.
        let has_head = |event: &TraceEvent| {
            event.r#type != TraceKind::Thinking && !(event.text.is_empty() && event.tool_input.is_empty())
        };
        let is_needed =
            |event: &TraceEvent| event.large && is_plain(&event.event_id) && (whole || !has_head(event));
        for event in events.iter_mut().filter(|event| is_needed(event)) {
            let path = folder.join(format!("{}.json", event.event_id));
            let payload: TraceEvent = files::read_json(&path)?.unwrap_or_default();
            (event.text, event.tool_input, event.tool_diff) =
                (payload.text, payload.tool_input, payload.tool_diff);
        }
        Ok(events)
    }

    /// A CLI chooses the call's id, so only its plain characters name the file.
    fn subagent_path(&self, session: &SessionId, turn_id: &str, call: &str) -> Option<PathBuf> {
        let name: String = call.chars().rev().filter(char::is_ascii_alphanumeric).take(100).collect();
        let name: String = name.chars().rev().collect();
        is_plain(turn_id).then(|| self.trace_folder(session, turn_id).join(format!("subagent-{name}.jsonl")))
    }

    /// Adds to the log of the subagent that `call` started in that turn.
    pub fn log_subagent_step(
        &self,
        session: &SessionId,
        turn_id: &str,
        call: &str,
        step: &TraceEvent,
    ) -> Result<()> {
        let Some(path) = self.subagent_path(session, turn_id, call) else { return Ok(()) };
        fs::create_dir_all(files::parent(&path)).at("create", &path)?;
        Appender::open(&path)?.append(&files::line_of(step))
    }

    pub fn subagent_steps(&self, session: &SessionId, turn_id: &str, call: &str) -> Result<Vec<TraceEvent>> {
        let Some(path) = self.subagent_path(session, turn_id, call) else { return Ok(Vec::new()) };
        lines::readable(&path)
    }

    fn inflight_path(&self, session: &SessionId) -> PathBuf {
        key::session_folder(&self.root, session).join("inflight.jsonl")
    }

    pub fn begin_inflight(&self, session: &SessionId, turn: &Turn) -> Result<Inflight> {
        let mut file = Appender::open(&self.inflight_path(session))?;
        let meta = json!({ "version": 1, "format": "wick-inflight-v1", "session": session, "turn_id": turn.turn_id, "checkpoint": turn.checkpoint });
        file.append(&files::line_of(&json!({ "_meta": meta })))?;
        Ok(Inflight(file))
    }

    pub fn end_inflight(&self, session: &SessionId) -> Result<()> {
        files::remove_file(&self.inflight_path(session))
    }

    /// What a turn had said when the app died.
    pub fn unfinished_reply(&self, session: &SessionId) -> Result<Option<UnfinishedReply>> {
        let path = self.inflight_path(session);
        let Ok(file) = File::open(&path) else { return Ok(None) };
        let header = BufReader::new(file).lines().next().and_then(|line| encoding::parse(&line.ok()?).ok());
        let meta = &header.unwrap_or_default()["_meta"];
        Ok(Some(UnfinishedReply {
            turn_id: meta["turn_id"].as_str().filter(|id| is_plain(id)).map(str::to_owned),
            checkpoint: Deserialize::deserialize(&meta["checkpoint"]).unwrap_or_default(),
            events: lines::readable(&path)?,
        }))
    }
}
