//! A folder of a worker's that lasts for one piece of work, also where the worker is killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sconce_model::{Error, ErrorCode, Result};
use sconce_process::os;

const LOCK: &str = "lock";
/// A newer folder may be one whose lock is about to be taken.
const LEFT_BEHIND_AFTER: Duration = Duration::from_secs(60 * 60);

pub(crate) struct PrivateFolder {
    path: PathBuf,
    lock: Option<File>,
}

impl PrivateFolder {
    pub fn create(worker_folder: &Path, extension: &str) -> Result<Self> {
        let parent = worker_folder.join("run");
        remove_left_behind(&parent);
        // The random end alone, since a socket's path must be short.
        let path = parent.join(&ulid::Ulid::generate().to_string()[16..]).with_extension(extension);
        let made = os::create_private_folder(&path).and_then(|()| File::create(path.join(LOCK)));
        let lock = made.map_err(|error| cannot_write(&path, &error))?;
        // Where a file system has no locks, no other worker can take one either.
        lock.try_lock().ok();
        Ok(Self { path, lock: Some(lock) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        remove(&self.path, self.lock.take());
    }
}

/// The lock is closed first, since on Windows an open file can keep its folder there.
fn remove(folder: &Path, lock: Option<File>) {
    drop(lock);
    fs::remove_dir_all(folder).ok();
}

fn remove_left_behind(parent: &Path) {
    for folder in fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let Ok(lock) = File::options().write(true).open(folder.join(LOCK)) else { continue };
        let age = lock.metadata().and_then(|file| file.modified()).ok().and_then(|made| made.elapsed().ok());
        if age.is_some_and(|age| age > LEFT_BEHIND_AFTER) && lock.try_lock().is_ok() {
            remove(&folder, Some(lock));
        }
    }
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::External, format!("Could not write to {}: {error}.", path.display()))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn only_an_old_folder_that_no_worker_holds_is_removed() {
        let root = tempfile::tempdir().unwrap();
        let make_old = |lock: File| lock.set_modified(SystemTime::now() - 2 * LEFT_BEHIND_AFTER).unwrap();
        let held = PrivateFolder::create(root.path(), "a").unwrap();
        make_old(File::create(held.path().join(LOCK)).unwrap());
        let [old, new] = ["old", "new"].map(|name| root.path().join("run").join(name));
        [&old, &new].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
        make_old(File::create(old.join(LOCK)).unwrap());
        File::create(new.join(LOCK)).unwrap();
        drop(PrivateFolder::create(root.path(), "b").unwrap());

        assert_eq!([held.path().exists(), new.exists(), old.exists()], [true, true, false]);
        assert_eq!(fs::read_dir(root.path().join("run")).unwrap().count(), 2);
    }
}
