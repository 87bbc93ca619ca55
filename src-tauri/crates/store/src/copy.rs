//! Copying a folder without touching it. Running it again finishes a copy that was cut short.

use std::fs;
use std::io;
use std::path::Path;

use sconce_model::Result;
use walkdir::WalkDir;

use crate::files::{self, At};
use crate::os;

/// Links stay links. Sockets and pipes are left out. `progress` gets the files done and their total.
pub(crate) fn folder(from: &Path, to: &Path, progress: &mut dyn FnMut(usize, usize)) -> Result<()> {
    let entries = WalkDir::new(from).into_iter().collect::<Result<Vec<_>, _>>();
    let entries = entries.map_err(io::Error::from).at("read", from)?;
    let is_folder = |entry: &walkdir::DirEntry| entry.depth() == 0 || entry.file_type().is_dir();
    let (folders, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_folder);
    let copy_of = |path: &Path| to.join(path.strip_prefix(from).expect("the walk stays below its root"));

    folders.iter().try_for_each(|folder| files::create_folder(&copy_of(folder.path())))?;
    for (done, entry) in others.iter().enumerate() {
        progress(done, others.len());
        let (original, copy) = (entry.path(), copy_of(entry.path()));
        files::remove_file(&copy)?;
        if entry.path_is_symlink() {
            os::copy_link(original, &copy).at("copy", original)?;
        } else if entry.file_type().is_file() {
            fs::copy(original, &copy).and_then(|_| os::sync_file(&copy)).at("copy", original)?;
        }
    }
    progress(others.len(), others.len());
    folders.iter().try_for_each(|folder| files::sync_folder(&copy_of(folder.path())))
}
