use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::fsync;
use rustix::io::Errno;

const IS_MACOS: bool = cfg!(target_os = "macos");

pub fn replace(staged: &Path, path: &Path) -> io::Result<()> {
    fs::rename(staged, path)
}

/// A small file takes a whole block.
pub fn bytes_on_disk(file: &Metadata) -> u64 {
    file.blocks() * 512
}

/// What a file that has several names is known by.
pub fn hard_link_id(file: &Metadata) -> Option<(u64, u64)> {
    (file.is_file() && file.nlink() > 1).then(|| (file.dev(), file.ino()))
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    sync_file(folder)
}

/// Also works on a file that is read-only. On macOS it reaches only the drive's cache, until [`flush_drive`].
pub fn sync_file(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    if IS_MACOS { Ok(fsync(file)?) } else { file.sync_all() }
}

/// Makes all that was synced on this path's drive outlast a power cut. It is slow, so do it once for many files.
pub fn flush_drive(path: &Path) -> io::Result<()> {
    if IS_MACOS { sync_fully(&File::open(path)?, File::sync_all) } else { Ok(()) }
}

/// On macOS the standard library asks for `F_FULLFSYNC`, which network disks refuse.
pub fn sync_fully(file: &File, sync: fn(&File) -> io::Result<()>) -> io::Result<()> {
    const REFUSALS: [Errno; 4] = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY];
    let is_refusal = |error: &io::Error| Errno::from_io_error(error).is_some_and(|it| REFUSALS.contains(&it));
    match sync(file) {
        Err(error) if IS_MACOS && is_refusal(&error) => Ok(fsync(file)?),
        synced => synced,
    }
}

/// Not the modification time, which `cp -p` and rsync carry over from the original.
pub fn last_change(file: &Metadata) -> Option<SystemTime> {
    Some(SystemTime::UNIX_EPOCH + Duration::from_secs(file.ctime().try_into().ok()?))
}

/// Numbers that no copy of the folder has. One that was deleted may have had the same inode.
pub fn folder_identity(folder: &Path) -> Vec<u128> {
    let Ok(folder) = fs::metadata(folder) else { return Vec::new() };
    let made = folder.created().ok().and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok());
    [folder.ino().into()].into_iter().chain(made.map(|at| at.as_nanos())).collect()
}

pub fn make_private(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

pub fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)
}

pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    symlink(fs::read_link(link)?, copy)
}

/// How many folders to watch. Linux shares its limit among all of a user's programs.
pub fn watch_budget() -> usize {
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok();
    limit.and_then(|limit| limit.trim().parse().ok()).map_or(8192, |limit: usize| (limit / 4).min(8192))
}
