//! The data folder. Files are the truth, and the index answers every read.

mod backup;
mod checkpoint_places;
mod commit;
mod copies;
mod copy;
mod encoding;
mod files;
mod gitignore;
mod history;
mod index;
mod instance;
mod journal;
mod key;
mod leases;
mod lines;
mod load;
mod long_change;
mod machine;
mod memos;
mod migration;
mod os;
mod record_change;
mod reloading;
mod script_output;
mod search;
mod side_by_side;
mod space;
mod stamps;
mod surveying;
mod transcript;
mod tx;
mod undo;
mod uploads;
mod watch;
mod wick;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard, RwLock, RwLockReadGuard};
use sconce_model::actor::Actor;
use sconce_model::ids::{ProjectId, SessionId};
use sconce_model::settings::{FORMAT_VERSION, Settings};
use sconce_model::time::Time;
use sconce_model::{Error, ErrorCode, Result};

pub use crate::backup::{BackupReport, restore};
use crate::commit::Writer;
pub use crate::copies::{Difference, differences};
use crate::files::At;
pub use crate::index::Index;
pub use crate::instance::{Holder, Instance};
pub use crate::key::{Key, Record};
pub use crate::leases::Lease;
use crate::long_change::Unplaced;
use crate::memos::Memos;
pub use crate::os::watch_budget;
pub use crate::record_change::{RecordChange, Versions};
pub use crate::search::{Found, Shelf};
pub use crate::space::{DataSpace, Meter};
pub use crate::transcript::{Conversation, Inflight, UnfinishedReply};
pub use crate::tx::Tx;
pub use crate::undo::{Reversible, SetAside};
pub use crate::wick::{WickImport, WickSource};

pub struct Store {
    root: PathBuf,
    index: RwLock<Index>,
    /// `None` once closed.
    writer: Mutex<Option<Writer>>,
    /// Held by a long change or a backup from start to end, and taken before the writer's lock.
    long_job: Mutex<()>,
    /// While a backup reads the records.
    moment: Mutex<Option<backup::Moment>>,
    folder_lock: File,
    search: search::Cache,
    transcript_layouts: lines::Layouts,
    watching: Mutex<Option<watch::Watching>>,
    outside_edits: Mutex<reloading::OutsideEdits>,
    memos: Arc<Memos>,
    published: Mutex<Option<Instance>>,
}

/// What a write gave, and what it touched.
pub struct Written<T> {
    pub value: T,
    pub changes: Vec<RecordChange>,
    pub transcripts: Vec<SessionId>,
}

impl Store {
    /// Takes the folder's lock, finishes a change that was cut short, and reads the boards.
    pub fn open(root: &Path) -> Result<Self> {
        let store = Self::open_outline(root)?;
        store.read_boards().map(|()| store)
    }

    /// Like [`Self::open`], but reads only an [outline](Index::is_outline). Nothing can be written yet.
    pub fn open_outline(root: &Path) -> Result<Self> {
        refuse_newer_format(root)?;
        files::create_folder(&root.join("run"))?;
        os::make_private(root).at("protect", root)?;
        let folder_lock = lock(root)?;
        Instance::withdraw(root)?;
        commit::warn(gitignore::complete(root));
        let memos = Arc::new(Memos::open(root)?);
        let writer = Writer::open(root, memos.clone())?;
        let index = load::outline(root)?;
        let store = Self {
            root: root.to_owned(),
            index: index.into(),
            writer: Some(writer).into(),
            long_job: Mutex::default(),
            moment: Mutex::default(),
            folder_lock,
            search: search::Cache::default(),
            transcript_layouts: lines::Layouts::default(),
            watching: Mutex::default(),
            outside_edits: Mutex::default(),
            memos,
            published: Mutex::default(),
        };
        files::remove_folder(&store.scratch_folder())?;
        Ok(store)
    }

    /// After this every question has its answer, and changes can be written.
    pub fn read_boards(&self) -> Result<()> {
        if self.index().is_outline {
            let mut index = load::boards(&self.root)?;
            index.inherit_machines(&self.index());
            if !index.is_large() {
                index.keep_what_is_quick();
            }
            *self.index.write() = index;
        }
        Ok(())
    }

    /// Later writes are refused, and another process may open the folder.
    pub fn close(&self) {
        self.search.close();
        *self.watching.lock() = None;
        let _turn = self.long_job.lock();
        if let Some(mut writer) = self.writer.lock().take() {
            writer.checkpoint();
            self.memos.close();
            *self.published.lock() = None;
            commit::warn(Instance::withdraw(&self.root));
            if let Err(error) = self.folder_lock.unlock() {
                tracing::warn!(%error, "could not unlock the data folder");
            }
        }
    }

    /// Drop it before writing: a write waits for every reader.
    pub fn index(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read_recursive()
    }

    /// Runs `change` on freshly read files. Once this returns, all of it is on disk, or none of it.
    pub fn write<T>(
        &self,
        actor: &Actor,
        now: impl FnOnce() -> Time,
        change: impl FnOnce(&mut Tx) -> Result<T>,
    ) -> Result<Written<T>> {
        self.lock_writer(|writer| {
            let mut tx = Tx::new(self, now());
            let value = change(&mut tx);
            // Whatever the outcome, the index learns of hand edits in the files that were read.
            tx.notice_edits();
            let copies = std::mem::take(&mut tx.copies);
            let (value, draft) = (value.inspect_err(|_| self.take_back_copies(&copies))?, tx.into_draft());
            let mut keys: Vec<_> = draft.edits.iter().map(|edit| edit.key.clone()).collect();
            keys.extend(draft.removed.iter().flat_map(|folder| self.index().keys_under(folder)));
            let transcripts: Vec<_> = draft.turns.iter().map(|(session, _)| session.clone()).collect();
            let touched = draft.touched();
            self.keep_for_backup(&touched, &draft.removed);
            let committed = (self.place_ahead_of(writer, &[&keys[..], &touched].concat()))
                .and_then(|()| writer.commit(actor, draft));
            if committed.is_err() && !writer.holds_a_change() {
                self.take_back_copies(&copies);
            }
            let changes = self.reload_locked(&keys);
            self.search.mark(transcripts.iter().cloned().map(Key::Session));
            writer.tell_long_change(touched, &changes);
            match committed {
                Ok(()) => Ok(Written { value, changes, transcripts }),
                Err(error) => {
                    // Some files may have been replaced. The journal holds what follows from that.
                    self.add_outside_edits(changes.iter().map(|change| RecordChange::Other(change.key())));
                    Err(error)
                }
            }
        })
    }

    /// For work on the folder as a whole. No change is under way, so the files hold all that the index does.
    fn with_writer<T>(&self, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        let _turn = self.long_job.lock();
        self.lock_writer(work)
    }

    fn lock_writer<T>(&self, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        if self.index().is_outline {
            return Err(Error::new(ErrorCode::Locked, "Sconce is still reading its data folder."));
        }
        let mut guard = self.writer.lock();
        let writer = guard.as_mut().ok_or_else(closed)?;
        let finished = writer.finish_earlier()?;
        if writer.long.is_none() && !self.index().unplaced.is_empty() {
            self.index.write().unplaced = Unplaced::default();
        }
        if !finished.is_empty() {
            let found = self.reload_locked(&finished);
            writer.tell_long_change(finished, &found);
            self.add_outside_edits(found.iter().map(|change| RecordChange::Other(change.key())));
        }
        let outcome = work(writer);
        // A long job comes straight back for more.
        MutexGuard::unlock_fair(guard);
        outcome
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn managed_folder(&self, project: &ProjectId) -> PathBuf {
        key::project_folder(&self.root, project).join("files")
    }

    /// Where a chat with no project runs.
    pub fn own_folder(&self, session: &SessionId) -> PathBuf {
        key::session_folder(&self.root, session).join("cwd")
    }

    /// For one of the two folders above.
    pub fn ensure_folder(&self, folder: &Path) -> Result<()> {
        files::create_folder(folder)
    }

    pub fn holds_files(&self, folder: &Path) -> bool {
        fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
    }

    pub fn check_writable(&self) -> Result<()> {
        let probe = self.scratch_folder().join("probe");
        files::write_synced(&probe, [0; 4096]).and_then(|()| files::remove_file(&probe))
    }

    /// Where git puts what it records of files that are only looked at.
    pub fn git_objects_folder(&self) -> PathBuf {
        self.root.join("cache").join("git-objects")
    }

    /// Private files of running processes. It is emptied at each start.
    pub fn scratch_folder(&self) -> PathBuf {
        self.root.join("run").join("scratch")
    }
}

fn closed() -> Error {
    Error::new(ErrorCode::Locked, "Sconce is closing.")
}

fn refuse_newer_format(root: &Path) -> Result<()> {
    let path = Key::Settings.path(root);
    files::read(&path)?.map_or(Ok(()), |text| check_settings(root, &path, &text))
}

fn check_settings(root: &Path, path: &Path, text: &str) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        #[serde(default)]
        format: u32,
    }
    let damaged = |cause| files::damaged(path, cause);
    let format = encoding::decode::<Versioned>(text).map_err(damaged)?.format;
    if format > FORMAT_VERSION {
        let message = format!(
            "{} was written by a newer Sconce (format {format}; this one reads up to {FORMAT_VERSION}). \
             Update Sconce to open it.",
            root.display()
        );
        return Err(Error::new(ErrorCode::Damaged, message));
    }
    encoding::decode::<Settings>(text).map(drop).map_err(damaged)
}

fn lock(root: &Path) -> Result<File> {
    let path = root.join("run").join("lock");
    let file = fs::OpenOptions::new().create(true).append(true).read(true).open(&path).at("open", &path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::new(
            ErrorCode::Locked,
            format!("Another Sconce is using {}. Quit it, then try again.", root.display()),
        )),
        Err(TryLockError::Error(error)) => Err(error).at("lock", &path),
    }
}
