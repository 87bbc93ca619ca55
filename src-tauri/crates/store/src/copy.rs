//! Copying a folder without touching it. Running it again finishes a copy that was cut short.

use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use sconce_model::Result;

use crate::files::{self, At};
use crate::os;

/// Sockets and pipes are left out. `progress` gets the files done and their total.
///
/// Among people's own files a link stays a link. Among records it is followed, or Sconce would go
/// on to move and edit the originals.
pub(crate) fn folder(from: &Path, to: &Path, progress: &mut dyn FnMut(usize, usize)) -> Result<()> {
    let holds_own_files = |folder: &Path| folder.ends_with("files") || folder.ends_with("cwd");
    let (mut unread, mut folders) = (vec![(PathBuf::new(), holds_own_files(from))], Vec::new());
    let mut others: Vec<(PathBuf, FileType)> = Vec::new();
    while let Some((folder, keeps_links)) = unread.pop() {
        let original = from.join(&folder);
        for entry in fs::read_dir(&original).at("read", &original)? {
            let entry = entry.at("read", &original)?;
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type().at("read", &entry.path())?);
            let followed = (kind.is_symlink() && !keeps_links).then(|| fs::metadata(entry.path()).ok());
            match followed.flatten().map_or(kind, |target| target.file_type()) {
                kind if kind.is_dir() => unread.push((path.clone(), keeps_links || holds_own_files(&path))),
                kind => others.push((path, kind)),
            }
        }
        folders.push(to.join(folder));
    }

    folders.iter().try_for_each(|folder| files::create_folder(folder))?;
    for (done, (path, kind)) in others.iter().enumerate() {
        progress(done, others.len());
        let (original, copy) = (from.join(path), to.join(path));
        files::remove_file(&copy)?;
        if kind.is_symlink() {
            os::copy_link(&original, &copy).at("copy", &original)?;
        } else if kind.is_file() {
            fs::copy(&original, &copy).and_then(|_| os::sync_file(&copy)).at("copy", &original)?;
        }
    }
    progress(others.len(), others.len());
    folders.iter().try_for_each(|folder| files::sync_folder(folder))
}
