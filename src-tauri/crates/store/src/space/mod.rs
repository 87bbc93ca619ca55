//! What takes the space in the data folder. It reads only the disk, so it needs no lock.

mod meter;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use sconce_model::ids::{ProjectId, SessionId};
use serde::Deserialize;

pub use self::meter::Meter;
use crate::backup::SET_ASIDE;
use crate::key::{CHANNELS, OUTBOX, PROJECTS, SESSIONS};
use crate::{Key, Store, files};

/// The most parts of a path that say what it is.
const DEPTH: usize = 6;

/// In bytes. Each file is in exactly one of these.
#[derive(Default)]
pub struct Parts {
    pub tickets: u64,
    pub chats: u64,
    pub attachments: u64,
    pub working_folders: u64,
    pub before_restore: u64,
    pub search_index: u64,
    pub caches: u64,
    pub logs: u64,
    pub deliveries: u64,
    pub running: u64,
    pub other: u64,
}

impl Parts {
    fn of_path(&mut self, names: &[&str]) -> &mut u64 {
        match names {
            ["agents", PROJECTS, _, "files", ..] | ["agents", SESSIONS, _, "cwd", ..] => {
                &mut self.working_folders
            }
            ["agents", PROJECTS, _, "tickets", _, "uploads"]
            | ["agents", SESSIONS, _, "uploads", ..]
            | ["uploads", _, ..] => &mut self.attachments,
            ["agents", PROJECTS, _, ..] => &mut self.tickets,
            ["agents", SESSIONS, _, ..] => &mut self.chats,
            ["cache", "search", ..] => &mut self.search_index,
            ["cache", _, ..] => &mut self.caches,
            ["logs", _, ..] => &mut self.logs,
            [OUTBOX | CHANNELS, _, ..] => &mut self.deliveries,
            ["changes" | "run", ..] => &mut self.running,
            [first, ..] if first.starts_with(SET_ASIDE) => &mut self.before_restore,
            _ => &mut self.other,
        }
    }
}

#[derive(Default)]
pub struct DataSpace {
    pub parts: Parts,
    /// Each with its chats.
    pub projects: BTreeMap<ProjectId, u64>,
    /// The largest first.
    pub largest_chats: Vec<(SessionId, u64)>,
    /// What `restore --replace` set aside, by the name of its folder.
    pub before_restore: Vec<(String, u64)>,
}

/// Reading a chat through the index would keep it in memory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ChatHead {
    project_id: Option<String>,
}

/// The files of one folder come together.
fn add_to_last(totals: &mut Vec<(String, u64)>, name: &str, bytes: u64) {
    match totals.last_mut() {
        Some((last, total)) if last == name => *total += bytes,
        _ => totals.push((name.to_owned(), bytes)),
    }
}

impl Store {
    pub fn measure(&self, meter: &mut Meter, most_chats: usize) -> DataSpace {
        let root = fs::canonicalize(&self.root).unwrap_or_else(|_| self.root.clone());
        let mut space = DataSpace::default();
        let mut projects = Vec::new();
        let mut chats = Vec::new();
        for (path, bytes) in meter.walk(&root) {
            let below = path.strip_prefix(&root).unwrap_or(&path).iter().take(DEPTH);
            let names: Vec<_> = below.map(|name| name.to_str().unwrap_or_default()).collect();
            *space.parts.of_path(&names) += bytes;
            match names[..] {
                ["agents", PROJECTS, id, ..] => add_to_last(&mut projects, id, bytes),
                ["agents", SESSIONS, id, ..] => add_to_last(&mut chats, id, bytes),
                [first, ..] if first.starts_with(SET_ASIDE) => {
                    add_to_last(&mut space.before_restore, first, bytes);
                }
                _ => {}
            }
        }

        space.projects.extend(projects.into_iter().filter_map(|(id, bytes)| Some((id.parse().ok()?, bytes))));
        chats.sort_by_key(|(_, bytes)| Reverse(*bytes));
        for (id, bytes) in chats.into_iter().take_while(|_| !meter.is_stopped()) {
            let Ok(id) = id.parse::<SessionId>() else { continue };
            let record = Key::Session(id.clone()).path(&root);
            let Ok(Some(head)) = files::read_json::<ChatHead>(&record) else { continue };
            if let Some(project) = head.project_id.and_then(|id| id.parse().ok()) {
                *space.projects.entry(project).or_default() += bytes;
            }
            if space.largest_chats.len() < most_chats {
                space.largest_chats.push((id, bytes));
            }
        }
        space
    }

    /// `None` unless that is the name of one that is there.
    pub fn before_restore_folder(&self, name: &str) -> Option<PathBuf> {
        let entries = fs::read_dir(&self.root).ok().filter(|_| name.starts_with(SET_ASIDE))?;
        entries.flatten().find(|entry| entry.file_name() == name).map(|entry| entry.path())
    }
}
