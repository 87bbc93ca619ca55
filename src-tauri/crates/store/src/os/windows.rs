use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::path::Path;
use std::time::{Duration, SystemTime};

const SHARING_VIOLATION: i32 = 32;

/// Virus scanners, indexers and editors hold a file for a moment, and the rename fails meanwhile.
pub fn replace(staged: &Path, path: &Path) -> io::Result<()> {
    let is_held = |error: &io::Error| {
        error.kind() == ErrorKind::PermissionDenied || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    for wait_ms in [5, 20, 50, 125, 300, 500, 1000] {
        match fs::rename(staged, path) {
            Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(wait_ms)),
            result => return result,
        }
    }
    fs::rename(staged, path)
}

/// NTFS journals a folder's entries itself.
pub fn sync_folder(_folder: &Path) -> io::Result<()> {
    Ok(())
}

/// Flushing needs write access, which a read-only file does not give.
pub fn sync_file(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.permissions().readonly() {
        return Ok(());
    }
    OpenOptions::new().write(true).open(path)?.sync_all()
}

/// Each sync has done so.
pub fn flush_drive(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub fn sync_fully(file: &File, sync: fn(&File) -> io::Result<()>) -> io::Result<()> {
    sync(file)
}

/// Unknown: a copy keeps its original's modification time, and Rust offers no other stamp.
pub fn last_change(_file: &Metadata) -> Option<SystemTime> {
    None
}

/// A folder in the user's profile inherits an owner-only access list.
pub fn make_private(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub fn create_private(path: &Path) -> io::Result<File> {
    File::create(path)
}

pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    let target = fs::read_link(link)?;
    if link.is_dir() { symlink_dir(target, copy) } else { symlink_file(target, copy) }
}

/// One watch covers them all, so this only bounds how many folders are read again at the start.
pub fn watch_budget() -> usize {
    8192
}

/// Numbers that no copy of the folder has. Not the time of creation, which a copy may keep.
pub fn folder_identity(folder: &Path) -> Vec<u128> {
    let facts = winapi_util::Handle::from_path_any(folder).and_then(winapi_util::file::information);
    facts
        .map(|facts| vec![facts.volume_serial_number().into(), facts.file_index().into()])
        .unwrap_or_default()
}

/// Its length, since the space that it takes is told only of an open file.
pub fn bytes_on_disk(file: &Metadata) -> u64 {
    file.len()
}

/// That, too, is told only of an open file.
pub fn hard_link_id(_: &Metadata) -> Option<(u64, u64)> {
    None
}

#[cfg(test)]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_held_file_is_kept_whole_and_replaced_once_it_is_let_go() {
        let folder = tempfile::tempdir().unwrap();
        let (staged, path) = (folder.path().join("new"), folder.path().join("old"));
        fs::write(&staged, "new").and_then(|()| fs::write(&path, "old")).unwrap();
        const OTHERS_MAY_READ: u32 = 1;
        let held = File::options().read(true).share_mode(OTHERS_MAY_READ).open(&path).unwrap();
        assert!(replace(&staged, &path).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");

        std::thread::scope(|scope| {
            let replacing = scope.spawn(|| replace(&staged, &path));
            drop(held);
            replacing.join().unwrap().unwrap();
        });
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }
}
