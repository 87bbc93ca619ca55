//! Making a change whole or absent: log it, stage its files, swap them in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sconce_model::actor::Actor;
use sconce_model::{Error, Result};

use crate::files::{self, Appender, At};
use crate::history::HistoryReader;
use crate::key::Key;
use crate::log::{Change, Edit, Log};
use crate::tx::Draft;
use crate::{os, transcript};

/// The log's records are dropped when it grows past this, and at each start and close.
const CHECKPOINT_BYTES: u64 = 4 * 1024 * 1024;

const FILES_A_BATCH: usize = 500;

type Progress<'a> = &'a dyn Fn(usize, usize);

pub(crate) struct Writer {
    root: PathBuf,
    log: Log,
    history: HistoryReader,
    /// Logged, so it will happen, but some of its files are not replaced yet.
    unfinished: Option<Change>,
}

impl Writer {
    pub fn open(root: &Path) -> Result<Self> {
        let (log, backlog) = Log::open(root)?;
        let mut history = HistoryReader::new(root);
        backlog.unread.into_iter().for_each(|change| history.take(change));
        let mut writer = Self { root: root.to_owned(), log, history, unfinished: backlog.unfinished };
        writer.finish_earlier()?;
        writer.checkpoint();
        Ok(writer)
    }

    pub fn commit(&mut self, actor: &Actor, draft: Draft) -> Result<()> {
        let Draft { at, edits, removed, turns, progress } = draft;
        let change = Change { number: self.log.next_number(), at, actor: actor.clone(), edits, removed };
        let mut appended: Vec<(Appender, u64)> = Vec::new();
        let prepared = (turns.iter())
            .try_for_each(|(session, turn)| {
                let mut file = transcript::open(&self.root, session)?;
                let length = file.length()?;
                let result = transcript::append(&mut file, session, turn);
                appended.push((file, length));
                result
            })
            .and_then(|()| self.log_and_stage(&change, &*progress));
        if prepared.is_err() {
            // What was refused must not show in a transcript as if it had been sent.
            appended.iter_mut().rev().for_each(|(file, length)| warn(file.cut_to(*length)));
        }
        if !prepared? {
            return Ok(());
        }
        let swapped = self.swap_in(&change, change.edits.iter());
        self.unfinished = Some(change);
        swapped.map(|()| self.finished()).map_err(|error| Error {
            message: format!(
                "{error} Your change is kept, and is finished once that works: do not repeat it."
            ),
            ..error
        })
    }

    /// False where there is nothing to log.
    fn log_and_stage(&mut self, change: &Change, progress: Progress) -> Result<bool> {
        if change.edits.is_empty() {
            return Ok(false);
        }
        let staged = self.log.append(change).and_then(|()| self.stage(change, change.edits.iter(), progress));
        if staged.is_err() {
            self.unstage(change);
            warn(self.log.retract());
        }
        staged.map(|()| true)
    }

    /// Finishes a change that a crash or an error cut short, and gives its keys. A file that is no
    /// longer as the change found it was either replaced already or edited since, so it is left.
    pub fn finish_earlier(&mut self) -> Result<Vec<Key>> {
        let Some(change) = &self.unfinished else { return Ok(Vec::new()) };
        let untouched =
            |edit: &&Edit| files::read(&edit.key.path(&self.root)).is_ok_and(|text| text == edit.before);
        let remaining: Vec<_> = change.edits.iter().filter(untouched).collect();
        self.unstage(change);
        self.stage(change, remaining.iter().copied(), &|_, _| {})?;
        self.swap_in(change, remaining.into_iter())?;
        let keys = change.edits.iter().map(|edit| edit.key.clone()).collect();
        self.finished();
        Ok(keys)
    }

    fn stage<'a>(
        &self,
        change: &Change,
        edits: impl Iterator<Item = &'a Edit>,
        progress: Progress,
    ) -> Result<()> {
        let texts: Vec<_> = edits.filter_map(|edit| Some((&edit.key, edit.after.as_ref()?))).collect();
        for (batch, done) in texts.chunks(FILES_A_BATCH).zip((0..).step_by(FILES_A_BATCH)) {
            progress(done, texts.len());
            let (mut staged, mut grown) = (Vec::new(), BTreeSet::new());
            for (key, text) in batch {
                let path = files::staged_path(&key.path(&self.root), change.number);
                grown.extend(files::create_folder_unsynced(files::parent(&path))?);
                staged.push(files::write(&path, text).map(|_| path)?);
            }
            files::sync_all(&staged, os::sync_file)?;
            files::sync_all(&Vec::from_iter(grown), os::sync_folder)?;
        }
        Ok(())
    }

    fn unstage(&self, change: &Change) {
        for edit in &change.edits {
            warn(files::remove_file(&files::staged_path(&edit.key.path(&self.root), change.number)));
        }
    }

    fn swap_in<'a>(&self, change: &Change, edits: impl Iterator<Item = &'a Edit>) -> Result<()> {
        let mut folders = BTreeSet::new();
        for edit in edits {
            let path = edit.key.path(&self.root);
            match edit.after {
                Some(_) => {
                    os::replace(&files::staged_path(&path, change.number), &path).at("replace", &path)?
                }
                None => files::remove_file(&path)?,
            }
            folders.insert(files::parent(&path).to_owned());
        }
        files::sync_all(&Vec::from_iter(folders), os::sync_folder)?;
        // With its record gone, a folder that will not go is only clutter.
        for record in change.removed.iter().map(|key| key.path(&self.root)).filter(|path| !path.exists()) {
            warn(files::remove_folder(files::parent(&record)));
        }
        Ok(())
    }

    fn finished(&mut self) {
        let Some(change) = self.unfinished.take() else { return };
        warn(self.log.mark_done(change.number));
        // A key that was removed must not linger in the log.
        let held_secrets = change.edits.iter().any(|edit| edit.key == Key::Secrets);
        self.history.take(change);
        if held_secrets || self.log.length().is_ok_and(|length| length > CHECKPOINT_BYTES) {
            self.checkpoint();
        }
    }

    /// A failure only leaves the records for next time.
    pub fn checkpoint(&mut self) {
        if self.unfinished.is_none() && self.log.length().is_ok_and(|length| length > 0) {
            warn(self.history.sync().and_then(|()| self.log.drop_records()));
        }
    }
}

pub(crate) fn warn(result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!("{error}");
    }
}
