//! File operations whose errors name the path and the cause.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use sconce_model::{Error, ErrorCode, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{encoding, os};

pub(crate) trait At<T> {
    fn at(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| {
            Error::new(ErrorCode::Storage, format!("Could not {verb} {}: {error}.", path.display()))
        })
    }
}

pub(crate) fn damaged(path: &Path, cause: String) -> Error {
    let message = format!("{} cannot be read ({cause}). Mend or remove the file.", path.display());
    Error::new(ErrorCode::Damaged, message)
}

pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    if_present(fs::read_to_string(path)).at("read", path)
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read(path)?.map(|text| encoding::decode(&text).map_err(|cause| damaged(path, cause))).transpose()
}

pub(crate) fn line_of(record: &impl Serialize) -> String {
    format!("{}\n", encoding::to_value(record))
}

/// The entries whose names, less `suffix`, are valid ids.
pub(crate) fn list<Id: FromStr + Ord>(folder: &Path, suffix: &str) -> Result<Vec<Id>> {
    let mut ids = Vec::new();
    for entry in if_present(fs::read_dir(folder)).at("list", folder)?.into_iter().flatten() {
        let name = entry.at("list", folder)?.file_name();
        ids.extend(name.to_str().and_then(|name| name.strip_suffix(suffix)?.parse().ok()));
    }
    ids.sort();
    Ok(ids)
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().expect("paths lie inside the data folder")
}

/// Each new folder is synced into its parent, so that a synced file in it can be found again.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    let new: Vec<_> = folder.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
    fs::create_dir_all(folder).at("create", folder)?;
    new.into_iter().filter_map(Path::parent).try_for_each(sync_folder)
}

pub(crate) fn sync_folder(folder: &Path) -> Result<()> {
    if_present(os::sync_folder(folder)).at("save", folder).map(drop)
}

pub(crate) fn remove_file(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path)).at("remove", path).map(drop)
}

pub(crate) fn remove_folder(folder: &Path) -> Result<()> {
    if_present(fs::remove_dir_all(folder)).at("remove", folder).map(drop)
}

pub(crate) fn staged_path(path: &Path, change: u64) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".tmp-{change}"));
    name.into()
}

pub(crate) fn write_synced(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    create_folder(parent(path))?;
    let mut file = File::create(path).at("create", path)?;
    file.write_all(content.as_ref()).and_then(|()| file.sync_all()).at("write", path)
}

/// For a file outside the change log.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    let staged = staged_path(path, 0);
    write_synced(&staged, text)?;
    os::replace(&staged, path).at("replace", path)?;
    sync_folder(parent(path))
}

/// A file of lines, open at its end.
pub(crate) struct Appender {
    file: File,
    path: PathBuf,
}

impl Appender {
    pub fn open(path: &Path) -> Result<Self> {
        let mut options = OpenOptions::new();
        let file = options.create(true).truncate(false).read(true).write(true).open(path).at("open", path)?;
        Ok(Self { file, path: path.to_owned() })
    }

    pub fn length(&self) -> Result<u64> {
        Ok(self.file.metadata().at("read", &self.path)?.len())
    }

    /// Ends a torn last line first, so that it does not swallow the new one.
    pub fn append(&mut self, lines: &str) -> Result<()> {
        let mut last = [b'\n'];
        if self.length()? > 0 {
            let end = self.file.seek(SeekFrom::End(-1));
            end.and_then(|_| self.file.read_exact(&mut last)).at("read", &self.path)?;
        }
        let text = if last == [b'\n'] { lines } else { &format!("\n{lines}") };
        self.file.write_all(text.as_bytes()).at("write", &self.path)
    }

    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().at("write", &self.path)
    }

    pub fn cut_to(&mut self, length: u64) -> Result<()> {
        self.file.set_len(length).and_then(|()| self.file.rewind()).at("shorten", &self.path)?;
        self.sync()
    }
}
