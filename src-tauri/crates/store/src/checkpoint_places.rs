//! `cache/checkpoints/<day>/`: the repositories that got a checkpoint on that day. Through it, checkpoints also
//! expire in one that is no project's folder, or is one no longer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sconce_model::Result;
use sconce_model::spending::Day;

use crate::{Store, files};

impl Store {
    /// `name` stands for the repository, and must be fit for a file.
    pub fn note_checkpoint_place(&self, day: Day, name: &str, git_folder: &Path) -> Result<()> {
        let file = self.checkpoint_day_folder(day).join(name);
        if file.exists() {
            return Ok(());
        }
        files::create_folder_unsynced(files::parent(&file))?;
        files::write(&file, git_folder.to_string_lossy().as_bytes()).map(drop)
    }

    pub fn checkpoint_days(&self) -> Result<Vec<Day>> {
        files::list(&self.checkpoint_days_folder(), "")
    }

    /// Their git folders.
    pub fn checkpoint_places(&self, days: &[Day]) -> Result<BTreeSet<PathBuf>> {
        let mut places = BTreeSet::new();
        for folder in days.iter().map(|day| self.checkpoint_day_folder(*day)) {
            for name in files::list::<String>(&folder, "")? {
                places.extend(files::read(&folder.join(name)).ok().flatten().map(PathBuf::from));
            }
        }
        Ok(places)
    }

    pub fn forget_checkpoint_day(&self, day: Day) -> Result<()> {
        files::remove_folder(&self.checkpoint_day_folder(day))
    }

    fn checkpoint_days_folder(&self) -> PathBuf {
        self.root.join("cache").join("checkpoints")
    }

    fn checkpoint_day_folder(&self, day: Day) -> PathBuf {
        self.checkpoint_days_folder().join(day.to_string())
    }
}
