//! Paths as git prints them, and small jobs on files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sconce_model::Result;
use walkdir::WalkDir;

use crate::error::file_failure;

/// A path from a checkout's root, in git's own bytes, which need not be UTF-8.
pub(crate) type GitPath = Vec<u8>;

#[cfg(unix)]
pub(crate) fn to_path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(windows)]
pub(crate) fn to_path(bytes: &[u8]) -> PathBuf {
    to_text(bytes).into()
}

pub(crate) fn to_git_path(path: &Path) -> GitPath {
    path.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
}

pub(crate) fn to_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) fn to_texts<'a>(paths: impl IntoIterator<Item = &'a GitPath>) -> Vec<String> {
    paths.into_iter().map(|path| to_text(path)).collect()
}

pub(crate) fn split_nul(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

pub(crate) fn join_nul<'a>(paths: impl IntoIterator<Item = &'a GitPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.iter().copied().chain([0])).collect()
}

/// While a command runs, Claude Code's sandbox puts an empty, read-only file in the place of each missing
/// settings file that it guards, such as `.bashrc` and `.claude/hooks`.
pub(crate) fn is_placeholder(root: &Path, untracked: &[u8]) -> bool {
    let is_hidden = untracked.rsplit(|&byte| byte == b'/').take(2).any(|name| name.starts_with(b"."));
    let is_stand_in = |file: fs::Metadata| file.is_file() && file.len() == 0 && file.permissions().readonly();
    is_hidden && root.join(to_path(untracked)).symlink_metadata().is_ok_and(is_stand_in)
}

/// The first line of one of git's small files.
pub(crate) fn read_line(file: &Path) -> Option<String> {
    Some(to_text(&fs::read(file).ok()?).lines().next()?.to_owned())
}

/// Resolves links in as much of the path as exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    })
}

/// A file's size in bytes, and when it was last written.
pub type Stamp = (u64, u128);

pub fn stamp_of(file: &Path) -> Option<Stamp> {
    let facts = file.symlink_metadata().ok()?;
    Some((facts.len(), facts.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos()))
}

/// Unlike `exists`, this is true of a broken link.
pub(crate) fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// A crash leaves the old content or the new.
pub(crate) fn write_whole(file: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
        fs::write(&draft, content)?;
        draft.persist(file).map(drop).map_err(io::Error::from)
    };
    write().map_err(file_failure(file))
}

/// Removes a file or a folder, if it is there. Links are not followed.
pub fn remove(path: &Path) -> Result<()> {
    // On Windows, a virus scanner or a program that has just been ended holds on to files for a moment.
    let waits_ms: &[u64] = if cfg!(windows) { &[20, 80, 200, 700, 2000] } else { &[] };
    for wait_ms in waits_ms {
        if remove_now(path).is_ok() {
            return Ok(());
        }
        std::thread::sleep(std::time::Duration::from_millis(*wait_ms));
    }
    remove_now(path)
}

fn remove_now(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Err(error) => Err(error),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            make_folders_writable(path);
            fs::remove_dir_all(path)
        }),
        // Windows removes a link to a folder as a folder.
        Ok(found) if cfg!(windows) && found.is_symlink() && path.is_dir() => fs::remove_dir(path),
        Ok(_) => fs::remove_file(path),
    };
    match removed {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(file_failure(path)(error)),
        _ => Ok(()),
    }
}

/// Some tools, such as Go's, leave read-only folders.
fn make_folders_writable(path: &Path) {
    for folder in WalkDir::new(path).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
        sconce_process::os::create_private_folder(folder.path()).ok();
    }
}

#[cfg(all(test, windows))]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_deep_folder_with_a_read_only_and_a_held_file_goes_once_that_is_let_go() {
        let temporary = tempfile::tempdir().unwrap();
        let top = temporary.path().join("worktree");
        let deep = top.join(["node_modules"; 25].join("/"));
        fs::create_dir_all(&deep).unwrap();
        let mut permissions =
            fs::File::create(deep.join("object")).unwrap().metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(deep.join("object"), permissions).unwrap();
        let held =
            fs::File::options().write(true).create_new(true).share_mode(0).open(top.join("z")).unwrap();
        assert!(remove_now(&top).is_err());

        std::thread::scope(|scope| {
            let removing = scope.spawn(|| remove(&top));
            drop(held);
            removing.join().unwrap().unwrap();
        });
        assert!(!top.exists());
    }
}
