//! Recording a chat's files before and after each turn, and letting old records go.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::TimeDelta;
use parking_lot::Mutex;
use sconce_checkout::{Checkout, Recorded, Series, prune_objects};
use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::ids::SessionId;
use sconce_model::rewind::Checkpoint;
use sconce_model::session::Session;
use sconce_model::spending::Day;
use sha2::{Digest, Sha256};

use super::Runtime;
use crate::board::{folders, repository};
use crate::core::change_set::Cause;
use crate::core::{Core, log_failure};
use crate::runners::checkouts::{self, Work};

pub(crate) const DAYS_KEPT: i64 = 30;
/// The owner of the records around a person's own edits.
pub(crate) const EDITS: &str = "edits";

#[derive(Default)]
pub(crate) struct FolderUse {
    locks: Mutex<HashMap<PathBuf, Arc<Mutex<()>>>>,
    working: Mutex<HashMap<SessionId, Working>>,
}

/// Where a chat works, and what else has happened there since its last checkpoint.
#[derive(Default)]
struct Working {
    folder: PathBuf,
    beside: BTreeSet<SessionId>,
    /// A person's, from which tree to which.
    edits: Vec<(String, String)>,
}

pub(crate) fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

impl FolderUse {
    /// While it is held, no work begins in the folder.
    pub fn lock_of(&self, folder: &Path) -> Arc<Mutex<()>> {
        self.locks.lock().entry(folder.to_owned()).or_default().clone()
    }

    pub fn chat_at_work_in(&self, folder: &Path) -> Option<SessionId> {
        self.working
            .lock()
            .iter()
            .find(|(_, working)| overlap(&working.folder, folder))
            .map(|(chat, _)| chat.clone())
    }

    /// So that it does not count as the work of a turn that runs there.
    pub fn note_edit(&self, folder: &Path, from: &str, to: &str) {
        for working in self.working.lock().values_mut().filter(|working| working.folder == folder) {
            working.edits.push((from.to_owned(), to.to_owned()));
        }
    }

    /// Notes that the chat works there from now on. Gives what happened until now.
    fn renew(&self, chat: &SessionId, folder: &Path) -> Working {
        let mut working = self.working.lock();
        let earlier = working.remove(chat);
        let mut beside = BTreeSet::new();
        for (other, theirs) in working.iter_mut().filter(|(_, theirs)| overlap(&theirs.folder, folder)) {
            theirs.beside.insert(chat.clone());
            beside.insert(other.clone());
        }
        working.insert(chat.clone(), Working { folder: folder.to_owned(), beside, edits: Vec::new() });
        earlier.unwrap_or_default()
    }
}

/// A chat's id need not be fit for the name of a ref.
pub(crate) fn owner_name(chat: &SessionId) -> String {
    hex::encode(&Sha256::digest(chat.as_str())[..8])
}

pub(crate) fn keep(core: &Core, checkout: &Checkout, owner: &str, tree: &str) -> Result<()> {
    let today = core.clock().today();
    log_failure(core.store.note_checkpoint_place(
        today,
        &repository::name_of(checkout),
        &checkout.common_dir,
    ));
    checkout.keep(owner, &today.to_string(), tree)
}

/// Lives for as long as a piece of work does.
pub(crate) struct Recorder {
    runtime: Runtime,
    chat: SessionId,
    folder: PathBuf,
    /// `None` where nothing is recorded.
    recording: Option<Recording>,
}

struct Recording {
    checkout: Checkout,
    series: Box<dyn Series>,
    latest: Recorded,
    folder_on_runner: Option<String>,
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.runtime.folder_use.working.lock().remove(&self.chat);
    }
}

impl Recorder {
    pub fn new(runtime: &Runtime, chat: &SessionId, folder: &Path) -> Self {
        let lock = runtime.folder_use.lock_of(folder);
        let _no_rewind = lock.lock();
        runtime.folder_use.renew(chat, folder);
        Self { runtime: runtime.clone(), chat: chat.clone(), folder: folder.to_owned(), recording: None }
    }

    /// The agent must not have its prompt yet, or its first edits could count as made before it.
    pub fn begin(&mut self) -> Result<()> {
        let (is_on, is_first) = {
            let index = self.runtime.store.index();
            let session = index.session(&self.chat)?;
            if session.reviews.is_some()
                || folders::of_chat(&self.runtime, &index, &self.chat, session) != self.folder
            {
                return Ok(());
            }
            let project = index.project_of(session).map(|(_, project)| project);
            (
                project.is_some_and(|project| project.checkpoints || project.board.branches.enabled),
                session.first_commit.is_none(),
            )
        };
        if !is_on && !is_first {
            return Ok(());
        }
        let checkout = match checkouts::of_chat(&self.runtime.runners, &self.chat) {
            Err(error) if is_on => return Err(error),
            found => found.ok().flatten(),
        };
        let Some(checkout) = checkout else { return Ok(()) };
        if is_first && !checkout.is_worktree() {
            log_failure(self.note_first_commit(&checkout));
        }
        if !is_on {
            return Ok(());
        }
        let mut series = checkout.disk().series()?;
        let latest = series.mark()?.files;
        if !latest.is_folder_ignored {
            keep(&self.runtime, &checkout, &owner_name(&self.chat), &latest.tree)?;
            let on_runner = Work::of_chat(&self.runtime, &self.chat).filter(Work::is_on_runner);
            let folder_on_runner = on_runner.map(|work| work.place.folder_on_runner);
            self.recording = Some(Recording { checkout, series, latest, folder_on_runner });
        }
        Ok(())
    }

    fn note_first_commit(&self, checkout: &Checkout) -> Result<()> {
        let Some(commit) = checkout.head()? else { return Ok(()) };
        self.runtime.write_for(&Actor::System, Cause::Bookkeeping, |tx| {
            tx.update(&self.chat, |session: &mut Session| {
                session.first_commit = Some(commit.into());
                Ok(())
            })
        })
    }

    /// For a turn that has not ended.
    pub fn open_checkpoint(&self) -> Option<Checkpoint> {
        let Recording { latest: before, folder_on_runner, .. } = self.recording.as_ref()?;
        Some(Checkpoint {
            folder: self.folder.display().to_string(),
            folder_on_runner: folder_on_runner.clone(),
            before: before.tree.clone(),
            unrecorded: before.left_out_names(),
            ..Checkpoint::default()
        })
    }

    /// What has changed since the last checkpoint. The next one starts here.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>> {
        let Some(mut recording) = self.recording.take() else { return Ok(None) };
        let after = recording.series.mark()?;
        let Recording { checkout, latest: before, .. } = &recording;
        let meanwhile = self.runtime.folder_use.renew(&self.chat, &self.folder);
        if after.files.tree != before.tree {
            keep(&self.runtime, checkout, &owner_name(&self.chat), &after.files.tree)?;
        }
        let base = {
            let index = self.runtime.store.index();
            let work = index.ticket_of(&self.chat).and_then(|key| index.find_ticket(key)?.open_work());
            work.filter(|_| checkout.is_worktree()).and_then(|work| Some(work.place.as_ref()?.base_ref()))
        };
        let mut checkpoint = checkout.checkpoint(before, &after, base.as_deref())?;
        checkpoint.folder = self.folder.display().to_string();
        checkpoint.folder_on_runner.clone_from(&recording.folder_on_runner);
        checkpoint.beside.extend(meanwhile.beside);
        checkpoint.incoming.extend(meanwhile.edits);
        self.recording = Some(Recording { latest: after.files, ..recording });
        // A command that runs one turn has no daily round.
        log_failure(forget_expired_days(&self.runtime));
        Ok(Some(checkpoint))
    }
}

/// Before chats are deleted.
pub(crate) fn forget_chats(core: &Core, chats: &[SessionId]) {
    for chat in chats {
        let turns = core.store.turns(chat).unwrap_or_default();
        let mut places: BTreeSet<_> =
            turns.iter().filter_map(|turn| Some(PathBuf::from(&turn.checkpoint.as_ref()?.folder))).collect();
        if !places.is_empty() {
            // A worktree may be gone, and its repository is the project's.
            let index = core.store.index();
            let project = index.find_session(chat).and_then(|session| index.project_of(session));
            places.extend(project.map(|(id, project)| folders::of_project(core, id, project)));
        }
        let own = owner_name(chat);
        places.iter().for_each(|folder| forget(core, folder, |owner, _| owner == own));
    }
}

fn forget(core: &Core, folder: &Path, is_over: impl Fn(&str, &str) -> bool) {
    if let Ok(Some(checkout)) = repository::checkout(core, folder) {
        log_failure(checkout.forget(is_over));
    }
}

fn at_git_folders(core: &Core, folders: BTreeSet<PathBuf>) -> Vec<Checkout> {
    let open = |folder: &PathBuf| Checkout::of_git_folder(&repository::git(core).ok()?, folder);
    folders.iter().filter_map(open).collect()
}

/// Every repository that may hold refs of Sconce's, once.
pub(crate) fn repositories(core: &Core) -> Vec<Checkout> {
    let of_projects: BTreeSet<_> = {
        let index = core.store.index();
        index.projects.iter().map(|(id, project)| folders::of_project(core, id, project)).collect()
    };
    let mut all: Vec<_> =
        of_projects.iter().filter_map(|folder| repository::checkout(core, folder).ok()?).collect();
    let noted = core.store.checkpoint_days().and_then(|days| core.store.checkpoint_places(&days));
    all.extend(at_git_folders(core, noted.unwrap_or_default()));
    let mut seen = BTreeSet::new();
    all.retain(|checkout| seen.insert(checkout.common_dir.clone()));
    all
}

fn oldest_day_kept(core: &Core) -> Day {
    core.clock().today() - TimeDelta::days(DAYS_KEPT)
}

fn forget_before(oldest: Day, repositories: &[Checkout]) {
    let oldest = oldest.to_string();
    repositories.iter().for_each(|checkout| log_failure(checkout.forget(|_, day| day < oldest.as_str())));
}

/// It runs git only where a day's checkpoints have expired since the last time.
fn forget_expired_days(core: &Core) -> Result<()> {
    let oldest = oldest_day_kept(core);
    let mut days = core.store.checkpoint_days()?;
    days.retain(|day| *day < oldest);
    forget_before(oldest, &at_git_folders(core, core.store.checkpoint_places(&days)?));
    days.into_iter().try_for_each(|day| core.store.forget_checkpoint_day(day))
}

/// The list of days is a cache, so projects' repositories are looked at in any case.
pub(crate) fn forget_old(core: &Core) {
    log_failure(forget_expired_days(core));
    forget_before(oldest_day_kept(core), &repositories(core));
    let oldest = core.clock().now() - TimeDelta::days(DAYS_KEPT);
    prune_objects(&core.store.git_objects_folder(), oldest.into());
}
