//! Noticing edits by hand. On Linux each folder of records is watched by itself, so working folders never are,
//! and past the budget only the tickets and chats that were used last are.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use sconce_model::ids::{ProjectId, TicketKey};
use sconce_model::{Error, ErrorCode, Result};

use crate::key::{self, Key, PRESETS, PROJECTS, SESSIONS};
use crate::load::{self, Finder};
use crate::{Store, commit, copies, files};

/// An editor saves in several steps, and a checkout changes many files.
pub(crate) const SETTLE: Duration = Duration::from_millis(60);

/// More than this at once, and a program is still writing.
const AREAS_OF_ONE_SAVE: usize = 10;
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Elsewhere one watch covers a tree. macOS allows about 20, and on Windows each keeps the folders above it
/// from being renamed.
const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub(crate) struct Watching {
    watcher: RecommendedWatcher,
    /// Some systems report real paths.
    root: PathBuf,
    /// Tickets and chats. Each takes two watches.
    capacity: usize,
    last_use: HashMap<Key, u64>,
    by_use: BTreeMap<u64, Key>,
}

/// What has to be read again.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Area {
    Everything,
    Presets,
    Project(ProjectId),
    /// A ticket or a chat, with its notes.
    Folder(Key),
    File(Key),
    /// A copy under a name that no record can have, by its path within the data folder.
    Stray(PathBuf),
}

fn area_of(steps: &[&str]) -> Option<Area> {
    match *steps {
        ["agents"] | ["agents", PROJECTS | SESSIONS] => Some(Area::Everything),
        ["agents", PRESETS, ..] => Some(Area::Presets),
        ["agents", PROJECTS, id] | ["agents", PROJECTS, id, "tickets"] => id.parse().ok().map(Area::Project),
        ["agents", SESSIONS, id, "agents.json"] => id.parse().ok().map(Key::Agents).map(Area::File),
        ["agents", PROJECTS, _, "tickets", _, ref rest @ ..] | ["agents", SESSIONS, _, ref rest @ ..] => {
            match rest {
                [] | ["notes"] => Key::around(steps).map(Area::Folder),
                ["ticket.json" | "meta.json"] | ["notes", _] => Key::around(steps).map(Area::File),
                _ => None,
            }
        }
        [_] | ["agents", PROJECTS, _, "meta.json" | "github.json"] => Key::around(steps).map(Area::File),
        _ => None,
    }
}

impl Watching {
    /// A folder that is not there yet is announced by its parent when it comes.
    fn watch(&mut self, folder: &Path) -> bool {
        let mode = match WATCHES_EACH_FOLDER {
            true => RecursiveMode::NonRecursive,
            // A tree's watch ends at a link.
            false if folder == self.root || folder.is_symlink() => RecursiveMode::Recursive,
            false => return true,
        };
        !folder.is_dir() || self.watcher.watch(folder, mode).is_ok()
    }

    fn folders_of(&self, key: &Key) -> [PathBuf; 2] {
        let folder = files::parent(&key.path(&self.root)).to_owned();
        [folder.join("notes"), folder]
    }

    /// False if it is not watched.
    fn touch(&mut self, key: &Key) -> bool {
        let Some(used) = self.last_use.get_mut(key) else { return false };
        let next = self.by_use.last_key_value().map_or(0, |(last, _)| last + 1);
        self.by_use.remove(&std::mem::replace(used, next));
        self.by_use.insert(next, key.clone());
        true
    }

    /// The outer folder first, so that a notes folder that comes meanwhile is announced.
    fn watch_both(&mut self, key: &Key) -> bool {
        self.folders_of(key).iter().rev().all(|folder| self.watch(folder))
    }

    fn follow_if_room(&mut self, key: &Key) {
        if self.last_use.contains_key(key) {
            // Its folder may be a new one of the same name.
            self.watch_both(key);
        } else if self.last_use.len() < self.capacity {
            self.follow(key);
        }
    }

    fn follow(&mut self, key: &Key) {
        if self.watch_both(key) {
            self.last_use.entry(key.clone()).or_insert(u64::MAX);
            self.touch(key);
        }
        while self.last_use.len() > self.capacity {
            let Some((_, oldest)) = self.by_use.pop_first() else { break };
            self.last_use.remove(&oldest);
            if WATCHES_EACH_FOLDER {
                self.folders_of(&oldest).iter().for_each(|folder| drop(self.watcher.unwatch(folder)));
            }
        }
    }
}

impl Store {
    /// Runs until the store is closed. `around` is handed each piece of re-reading to run.
    pub fn watch(&self, budget: usize, around: impl Fn(&dyn Fn())) -> Result<()> {
        let failed = |cause: String| {
            Error::new(ErrorCode::Storage, format!("Edits by hand will not be noticed at once: {cause}."))
        };
        let (sender, events) = mpsc::channel();
        let watcher =
            RecommendedWatcher::new(sender, Config::default().with_event_kinds(EventKindMask::CORE));
        let root = fs::canonicalize(&self.root).map_err(|error| failed(error.to_string()))?;
        let (watcher, capacity) = (watcher.map_err(|error| failed(error.to_string()))?, budget / 2);
        let watching = Watching {
            watcher,
            root: root.clone(),
            capacity,
            last_use: HashMap::new(),
            by_use: BTreeMap::new(),
        };
        self.with_writer(|_| Ok(self.watching.lock().replace(watching)))?;
        self.watch_recent(capacity, &around);
        around(&|| {
            let mut unknown = Vec::new();
            commit::warn(files::for_each_id(&key::shelf(&self.root, SESSIONS), "", |id| {
                unknown.extend(Some(Key::Session(id)).filter(|key| !self.index().holds_in_passing(key)));
            }));
            unknown.iter().for_each(|key| self.refresh_in_passing(key));
            self.survey_notes();
            self.look_for_strays(&self.root, usize::MAX);
            self.forget_problems_gone_from(&self.root);
        });
        while let Some(areas) = next_areas(&events, &root) {
            around(&|| {
                areas.iter().for_each(|area| self.refresh(area));
                self.forget_problems_gone_from(&self.root);
            });
        }
        Ok(())
    }

    /// Each is read again once it is watched, since it may have changed after start-up read it.
    fn watch_recent(&self, capacity: usize, around: &impl Fn(&dyn Fn())) {
        around(&|| {
            self.watch_shelves();
            self.refresh(&Area::Presets);
            self.reload(&key::AT_THE_TOP);
            for project in self.all_projects() {
                self.watch_project(&project);
                let mut unknown = Vec::new();
                commit::warn(files::for_each_id(&key::tickets_folder(&self.root, &project), "", |id| {
                    let key = Key::Ticket(TicketKey { project: project.clone(), id });
                    unknown.extend(Some(key).filter(|key| !self.index().holds(key)));
                }));
                unknown.into_iter().for_each(|key| self.refresh(&Area::Folder(key)));
            }
        });
        for batch in self.note_holders(capacity).rchunks(100) {
            around(&|| batch.iter().rev().for_each(|key| self.refresh(&Area::Folder(key.clone()))));
        }
    }

    /// Tickets, and the chats that are on none: the `most` that were used last, the latest first.
    fn note_holders(&self, most: usize) -> Vec<Key> {
        let index = self.index();
        let tickets = index.projects.keys().flat_map(|project| index.tickets(project));
        let all = (tickets.map(|(key, ticket)| (ticket.idle_since(), Key::Ticket(key))))
            .chain(index.loose_chats().map(|(last_active, id)| (last_active, Key::Session(id.clone()))));
        let mut latest = BinaryHeap::new();
        for holder in all {
            latest.push(Reverse(holder));
            if latest.len() > most {
                latest.pop();
            }
        }
        latest.into_sorted_vec().into_iter().map(|Reverse((_, key))| key).collect()
    }

    /// A ticket or a chat is being opened. If it was not watched it is read again, and is from now on.
    pub fn watch_and_refresh(&self, key: &Key) {
        if self.watching.lock().as_mut().is_some_and(|watching| !watching.touch(key)) {
            self.refresh(&Area::Folder(key.clone()));
        }
    }

    /// For one look by another program, which would pay more for a new watch than for the reading.
    pub fn refresh_if_stale(&self, key: &Key) {
        let is_unwatched = self.watching.lock().as_mut().is_some_and(|watching| !watching.touch(key));
        if is_unwatched && !self.is_as_first_read(key) {
            self.reread(key);
        }
    }

    /// The tickets and chats with notes that the budget leaves unwatched. Give them to [`Self::reread`].
    pub fn unwatched(&self) -> Vec<Key> {
        let mut keys = self.note_holders(usize::MAX);
        let watching = self.watching.lock();
        keys.retain(|key| watching.as_ref().is_none_or(|watching| !watching.last_use.contains_key(key)));
        keys
    }

    /// Reads a record again, with the others in its folder. What is not in memory stays out, unless it has changed.
    pub fn reread(&self, key: &Key) {
        let mut keys = BTreeSet::new();
        if self.index().is_as_surveyed(key) {
            keys.extend(matches!(key, Key::Ticket(_)).then(|| key.clone()));
        } else {
            keys.insert(key.clone());
            keys.extend(Finder::new(&self.root).beside(key));
            keys.extend(self.index().keys_under(key));
        }
        self.reload(&Vec::from_iter(keys));
        let record = key.path(&self.root);
        self.look_for_strays(files::parent(&record), 2);
        self.forget_problems_gone_from(files::parent(&record));
    }

    /// A damaged file or a copy has no record in the index, so nothing else notices that it was removed.
    fn forget_problems_gone_from(&self, folder: &Path) {
        let is_gone = |path: &&PathBuf| matches!(files::if_present(fs::symlink_metadata(path)), Ok(None));
        let index = self.index();
        let (problems, copies) = (index.problems(), index.copies.now());
        let is_within = |path: &&PathBuf| path.starts_with(folder);
        let damaged = problems.range(folder.to_owned()..).map(|(path, _)| path).take_while(is_within);
        let copies = copies.range(folder.to_owned()..).map(|(path, _)| path).take_while(is_within);
        for path in damaged.chain(copies).filter(is_gone) {
            index.set_copy(path.clone(), None);
            index.set_problem(path.clone(), None);
        }
    }

    /// For one of many, which must not push the open tickets out of the budget.
    fn refresh_in_passing(&self, key: &Key) {
        self.watching.lock().iter_mut().for_each(|watching| watching.follow_if_room(key));
        self.reread(key);
    }

    fn refresh(&self, area: &Area) {
        match area {
            Area::File(key) => {
                let is_copy = || self.index().copy_around(key).is_some();
                let was_copy = is_copy();
                self.reload(std::slice::from_ref(key));
                // What is in its folder comes or goes with it.
                match key {
                    _ if was_copy == is_copy() => {}
                    Key::Project(id) => self.refresh(&Area::Project(id.clone())),
                    _ => self.reread(key),
                }
            }
            Area::Stray(path) => {
                let path = self.root.join(path);
                let original = copies::original_of_stray(&self.root, &path);
                self.index().set_copy(path, original);
            }
            Area::Folder(key) => {
                self.watching.lock().iter_mut().for_each(|watching| watching.follow(key));
                // An edit to what is watched can then be compared with what was there before.
                self.index().keep(key);
                self.reread(key);
            }
            Area::Presets => {
                self.watch_folders(|root| vec![key::shelf(root, PRESETS)]);
                let mut keys = Finder::new(&self.root).presets();
                self.watch_folders(|root| {
                    keys.iter().map(|key| files::parent(&key.path(root)).to_owned()).collect()
                });
                keys.extend(self.index().presets.keys().cloned().map(Key::Preset));
                self.reload(&keys);
            }
            Area::Project(id) => {
                self.watch_project(id);
                Finder::new(&self.root).tickets(id).iter().for_each(|key| self.refresh_in_passing(key));
                self.reread(&Key::Project(id.clone()));
            }
            Area::Everything => {
                self.watch_shelves();
                self.look_for_strays(&self.root, 4);
                self.reload(&key::AT_THE_TOP);
                let mut chats = BTreeSet::from_iter(Finder::new(&self.root).chats());
                chats.extend(self.index().chat_folders().cloned().map(Key::Session));
                let areas = self.all_projects().into_iter().map(Area::Project).chain([Area::Presets]);
                areas.for_each(|area| self.refresh(&area));
                chats.iter().for_each(|key| self.refresh_in_passing(key));
            }
        }
    }

    fn all_projects(&self) -> BTreeSet<ProjectId> {
        load::projects(&self.root)
            .into_iter()
            .flatten()
            .chain(self.index().projects.keys().cloned())
            .collect()
    }

    fn watch_shelves(&self) {
        self.watch_folders(|root| {
            vec![root.to_owned(), root.join("agents"), key::shelf(root, PROJECTS), key::shelf(root, SESSIONS)]
        });
    }

    fn watch_project(&self, id: &ProjectId) {
        self.watch_folders(|root| vec![key::project_folder(root, id), key::tickets_folder(root, id)]);
        self.reload(&[Key::Project(id.clone())]);
    }

    fn watch_folders(&self, folders: impl FnOnce(&Path) -> Vec<PathBuf>) {
        let Some(watching) = &mut *self.watching.lock() else { return };
        for folder in folders(&watching.root).iter().filter(|folder| !watching.watch(folder)) {
            tracing::warn!("could not watch {}", folder.display());
        }
    }
}

/// Windows calls a folder modified when an entry changes, which has an event of its own.
fn is_echo(event: &Event) -> bool {
    event.kind == EventKind::Modify(ModifyKind::Any) && event.paths.iter().all(|path| path.is_dir())
}

/// `None` once the watcher is gone.
fn next_areas(events: &Receiver<notify::Result<Event>>, root: &Path) -> Option<BTreeSet<Area>> {
    let areas_of = |event: notify::Result<Event>| match event {
        Ok(event) if event.need_rescan() => vec![Area::Everything],
        Ok(event) if cfg!(windows) && is_echo(&event) => Vec::new(),
        Ok(event) => {
            let steps = |path: &'_ PathBuf| {
                if copies::original_of_stray(root, path).is_some() {
                    return Some(Area::Stray(path.strip_prefix(root).ok()?.to_owned()));
                }
                area_of(
                    &path
                        .strip_prefix(root)
                        .ok()?
                        .iter()
                        .map(|step| step.to_str())
                        .collect::<Option<Vec<_>>>()?,
                )
            };
            event.paths.iter().filter_map(steps).collect()
        }
        Err(_) => Vec::new(),
    };
    let mut areas = BTreeSet::from_iter(events.iter().map(areas_of).find(|areas| !areas.is_empty())?);
    // A checkout is taken in whole: git holds this lock until it has written every file.
    let is_git_at_work =
        || [root, &root.join("agents")].iter().any(|top| top.join(".git/index.lock").exists());
    let began = Instant::now();
    loop {
        thread::sleep(SETTLE);
        let was_git_at_work = is_git_at_work();
        let known = areas.len();
        areas.extend(events.try_iter().flat_map(areas_of));
        let is_flood = areas.len() > known + AREAS_OF_ONE_SAVE;
        if !(is_flood || was_git_at_work) || began.elapsed() > LONGEST_WAIT {
            return Some(areas);
        }
    }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn a_new_chat_has_only_its_own_folder_read() {
        let (root, (sender, events)) = (tempfile::tempdir().unwrap(), mpsc::channel());
        let chats = key::shelf(root.path(), SESSIONS);
        fs::create_dir_all(chats.join("new")).unwrap();
        let created =
            Event::new(EventKind::Create(notify::event::CreateKind::Folder)).add_path(chats.join("new"));
        let echo = Event::new(EventKind::Modify(ModifyKind::Any)).add_path(chats);
        [created, echo].into_iter().for_each(|event| sender.send(Ok(event)).unwrap());
        let areas = Vec::from_iter(next_areas(&events, root.path()).unwrap());
        assert!(areas == [Area::Folder(Key::Session("new".parse().unwrap()))]);
    }
}
