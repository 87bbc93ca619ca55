use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

pub fn replace(staged: &Path, path: &Path) -> io::Result<()> {
    fs::rename(staged, path)
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Also works on a file that is read-only.
pub fn sync_file(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn make_private(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

pub fn copy_link(link: &Path, copy: &Path) -> io::Result<()> {
    symlink(fs::read_link(link)?, copy)
}
