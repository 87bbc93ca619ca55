//! The whole data folder as one `.tar.gz`, less the cache and every secret.

mod moment;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sconce_model::settings::Settings;
use sconce_model::time::Time;
use sconce_model::{Error, Result};
use serde::Serialize;
use serde_json::Value;
use tar::{Archive, Builder, Header};
use walkdir::{DirEntry, WalkDir};

use self::moment::Entry;
pub(crate) use self::moment::Moment;
use crate::files::{self, At};
use crate::{Key, Store, commit, copies, encoding, gitignore, os};

/// A git repository's history may hold secrets. The machine that restores a backup runs it.
const LEFT_OUT: [&str; 9] = [
    ".git",
    "cache",
    "changes",
    "logs",
    "run",
    "machine.json",
    "secrets.json",
    "tokens.json",
    "devices.json",
];
pub(crate) const SET_ASIDE: &str = "before-restore-";

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct BackupReport {
    pub files: u32,
    /// They lose their secret and headers, and so come back disabled.
    pub webhooks_disabled: u32,
}

struct Packer<'a> {
    root: &'a Path,
    archive: Builder<GzEncoder<BufWriter<File>>>,
    report: BackupReport,
}

fn is_left_out(name: &str) -> bool {
    LEFT_OUT.iter().any(|other| name == *other || copies::is_copy_of_name(name, other))
}

fn steps_of(path: &Path) -> Vec<&str> {
    path.iter().map(|step| step.to_str().unwrap_or_default()).collect()
}

impl Store {
    /// Its records are of one moment, although writes go on. Working folders follow.
    pub fn back_up(&self, to: &Path) -> Result<BackupReport> {
        let folder = to.parent().and_then(|folder| fs::canonicalize(folder).ok());
        let folder = folder.ok_or_else(|| {
            Error::invalid("file", format!("The folder of {} does not exist.", to.display()))
        })?;
        if fs::canonicalize(&self.root).is_ok_and(|root| folder.starts_with(root)) {
            return Err(Error::invalid(
                "file",
                "A backup cannot lie inside the data folder. Choose another place.",
            ));
        }
        let staged = files::staged_path(to, 0);
        let packed =
            self.pack(&staged).and_then(|report| os::replace(&staged, to).at("create", to).map(|()| report));
        files::remove_file(&staged).and(packed)
    }

    fn pack(&self, to: &Path) -> Result<BackupReport> {
        let file = os::create_private(to).at("create", to)?;
        let archive = Builder::new(GzEncoder::new(BufWriter::new(file), Compression::fast()));
        let mut packer = Packer { root: &self.root, archive, report: BackupReport::default() };
        for folder in self.pack_records(&mut packer)? {
            for entry in WalkDir::new(&folder) {
                packer.add_file(entry)?;
            }
        }
        let finished = packer.archive.into_inner().and_then(GzEncoder::finish);
        finished
            .and_then(|buffer| os::sync_fully(&buffer.into_inner()?, File::sync_all))
            .at("write", to)
            .map(|()| packer.report)
    }

    /// Gives the working folders, which it leaves for later.
    fn pack_records(&self, packer: &mut Packer) -> Result<Vec<PathBuf>> {
        let _turn = self.long_job.lock();
        self.lock_writer(|_| Ok(self.moment.lock().replace(Moment::default())))?;
        let later = self.walk_records(packer);
        let moment = self.moment.lock().take();
        let later = later?;
        for (path, entry) in moment.into_iter().flat_map(Moment::into_rest) {
            entry?.map_or(Ok(()), |entry| packer.add_record(&path, entry))?;
        }
        Ok(later)
    }

    fn walk_records(&self, packer: &mut Packer) -> Result<Vec<PathBuf>> {
        let (mut entries, mut later) = (records_in(&self.root).into_iter(), Vec::new());
        while let Some(entry) = entries.next() {
            let Ok(found) = &entry else {
                packer.add_file(entry)?;
                continue;
            };
            let (path, is_folder) = (found.path(), found.file_type().is_dir());
            let entry = match Kind::of(&self.root, path) {
                Kind::Working if is_folder => {
                    later.push(path.to_owned());
                    None
                }
                Kind::LeftOut => None,
                _ => self.moment.lock().as_mut().map_or(Ok(None), |moment| moment.reach(path))?,
            };
            match entry {
                Some(entry) => packer.add_record(path, entry)?,
                None if is_folder => entries.skip_current_dir(),
                None => {}
            }
        }
        Ok(later)
    }

    /// Before a write, in case a backup is under way.
    pub(crate) fn keep_for_backup(&self, touched: &[Key], removed: &[Key]) {
        if self.moment.lock().is_none() {
            return;
        }
        let folder_of = |key: &Key| files::parent(&key.path(&self.root)).to_owned();
        for key in touched {
            self.keep_file_for_backup(&key.path(&self.root));
            // Such as its history, or its transcript and the reply that is streaming.
            if let holder @ (Key::Ticket(_) | Key::Session(_)) = key.holder() {
                let names = ["history.jsonl", "conversation.jsonl", "inflight.jsonl"];
                names.iter().for_each(|name| self.keep_file_for_backup(&folder_of(&holder).join(name)));
            }
        }
        for folder in removed.iter().map(folder_of) {
            let is_record = |entry: &DirEntry| Kind::of(&self.root, entry.path()) == Kind::Record;
            let inside = records_in(&folder).into_iter().filter_entry(is_record);
            inside.flatten().for_each(|entry| self.keep_file_for_backup(entry.path()));
        }
    }

    /// With the folders above it, which may be about to come or go.
    pub(crate) fn keep_file_for_backup(&self, path: &Path) {
        let Some(moment) = &mut *self.moment.lock() else { return };
        if Kind::of(&self.root, path) == Kind::Record {
            path.ancestors().take_while(|path| *path != self.root).for_each(|path| moment.keep(path));
        }
    }
}

/// In the order of their paths.
fn records_in(folder: &Path) -> WalkDir {
    WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name()
}

#[derive(PartialEq)]
enum Kind {
    Record,
    /// A managed folder, or a chat's own.
    Working,
    LeftOut,
}

impl Kind {
    fn of(root: &Path, path: &Path) -> Self {
        match steps_of(path.strip_prefix(root).unwrap_or(path))[..] {
            [name] if is_left_out(name) || name.starts_with(SET_ASIDE) => Self::LeftOut,
            [.., name] if name.contains(".json.tmp-") || name.starts_with("agent.md.tmp-") => Self::LeftOut,
            ["agents", _, _, "files" | "cwd"] => Self::Working,
            _ => Self::Record,
        }
    }
}

impl Packer<'_> {
    fn add_record(&mut self, path: &Path, Entry { facts, mut content }: Entry) -> Result<()> {
        let edit = match steps_of(path.strip_prefix(self.root).unwrap_or(path))[..] {
            ["settings.json"] => |text: &str, _: &mut BackupReport| paused(text),
            ["agents", "projects", _, "meta.json"] => without_secrets,
            _ => {
                let size = if facts.is_file() { facts.len() } else { 0 };
                return self.append(path, &facts, size, content).at("back up", path);
            }
        };
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes).at("read", path)?;
        let text = edit(&String::from_utf8_lossy(&bytes), &mut self.report)
            .map_err(|cause| files::damaged(path, cause))?;
        self.append(path, &facts, text.len() as u64, text.as_bytes()).at("back up", path)
    }

    /// Sockets and pipes are left out, and so is what an agent deletes meanwhile.
    fn add_file(&mut self, entry: walkdir::Result<DirEntry>) -> Result<()> {
        let path =
            entry.as_ref().map_or_else(|error| error.path().unwrap_or(self.root), DirEntry::path).to_owned();
        let added = entry.and_then(|entry| entry.metadata()).map_err(io::Error::from).and_then(|file| {
            if file.is_file() {
                self.append(&path, &file, file.len(), File::open(&path)?)
            } else if file.is_symlink() {
                let (mut header, name) = self.header(&path, &file);
                self.archive.append_link(&mut header, name, fs::read_link(&path)?)
            } else if file.is_dir() {
                self.append(&path, &file, 0, io::empty())
            } else {
                Ok(())
            }
        });
        files::if_present(added).at("back up", &path).map(drop)
    }

    fn header<'p>(&self, path: &'p Path, file: &fs::Metadata) -> (Header, &'p Path) {
        let mut header = Header::new_gnu();
        header.set_metadata(file);
        (header, path.strip_prefix(self.root).unwrap_or(path))
    }

    fn append(&mut self, path: &Path, file: &fs::Metadata, size: u64, content: impl Read) -> io::Result<()> {
        let (mut header, name) = self.header(path, file);
        header.set_size(size);
        self.report.files += u32::from(file.is_file());
        // The header holds the size, so the content must keep to it whatever happens to the file.
        self.archive.append_data(&mut header, name, content.chain(io::repeat(0)).take(size))
    }
}

/// Restored data sets nothing off until a person has looked at it.
fn paused(text: &str) -> Result<String, String> {
    let mut settings: Settings = encoding::decode(text)?;
    settings.expect_foreign_data();
    // The machine that restores it may be on another network.
    settings.web.enabled = false;
    encoding::rewrite(&Key::Settings, Some(text), &settings)
}

fn without_secrets(text: &str, report: &mut BackupReport) -> Result<String, String> {
    if !text.contains("\"webhooks\"") {
        return Ok(text.to_owned());
    }
    let mut project = encoding::parse(text)?;
    let webhooks = project.pointer_mut("/ticket/integrations/webhooks").and_then(Value::as_array_mut);
    for webhook in webhooks.into_iter().flatten().filter_map(Value::as_object_mut) {
        let is_set = |value: &Value| !matches!(&*value.to_string(), "null" | "\"\"" | "{}");
        if ["secret", "headers"].map(|key| webhook.shift_remove(key)).iter().flatten().any(is_set) {
            webhook.insert("enabled".to_owned(), false.into());
            report.webhooks_disabled += 1;
        }
    }
    Ok(encoding::pretty(&project))
}

/// Nothing is touched until the whole backup has been read. Gives the folder that now holds what
/// was there before, if anything was.
pub fn restore(root: &Path, from: &Path, may_replace: bool, now: Time) -> Result<Option<PathBuf>> {
    let archive = File::open(from).at("open", from)?;
    files::create_folder(&root.join("run"))?;
    os::make_private(root).at("protect", root)?;
    let lock = crate::lock(root)?;
    let outcome = restore_locked(root, archive, from, may_replace, now);
    // Closing it is not enough: a program that another thread is starting shares it for a moment.
    lock.unlock().ok();
    outcome
}

fn restore_locked(
    root: &Path,
    archive: File,
    from: &Path,
    may_replace: bool,
    now: Time,
) -> Result<Option<PathBuf>> {
    let is_data = |name: &String| name != "run" && !name.starts_with(SET_ASIDE);
    let present: Vec<_> = files::list::<String>(root, "")?.into_iter().filter(is_data).collect();
    if !present.is_empty() && !may_replace {
        let message = format!(
            "{} holds data. Restore into another folder, or add --replace to set that data aside.",
            root.display()
        );
        return Err(Error::invalid("replace", message));
    }
    let unpacked = root.join("run").join("scratch").join("restoring");
    files::remove_folder(&unpacked)?;
    unpack(archive, &unpacked, from).inspect_err(|_| drop(files::remove_folder(&unpacked)))?;

    let aside = root.join(format!("{SET_ASIDE}{}", now.format("%Y%m%d-%H%M%S%.3f")));
    let shift = |from: &Path, to: &Path, name: &String| {
        files::create_folder(to)
            .and_then(|()| os::replace(&from.join(name), &to.join(name)).at("move", &from.join(name)))
    };
    present.iter().try_for_each(|name| shift(root, &aside, name))?;
    files::list::<String>(&unpacked, "")?
        .iter()
        .filter(|name| is_data(name))
        .try_for_each(|name| shift(&unpacked, root, name))?;
    // What was set aside holds secrets.
    commit::warn(gitignore::complete(root));
    files::sync_folder(root).map(|()| (!present.is_empty()).then_some(aside))
}

fn unpack(archive: File, into: &Path, from: &Path) -> Result<()> {
    let refuse =
        |cause: String| Error::invalid("file", format!("{} cannot be restored: {cause}.", from.display()));
    let mut archive = Archive::new(GzDecoder::new(archive));
    // The checksum is at the very end.
    let read = archive.unpack(into).and_then(|()| io::copy(&mut archive.into_inner(), &mut io::sink()));
    read.map_err(|error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        refuse(format!(
            "it is not a whole backup, or cannot be unpacked here ({})",
            causes.last().unwrap_or(&error)
        ))
    })?;
    crate::refuse_newer_format(into)
        .map_err(|_| refuse("it is from a newer Sconce, or its settings are damaged".to_owned()))?;
    // Other programs have a settings.json too, but only a backup's carries this mark.
    let settings =
        files::read(&Key::Settings.path(into))?.and_then(|text| encoding::decode::<Settings>(&text).ok());
    if !settings.is_some_and(|settings| settings.has_foreign_queue) {
        return Err(refuse("it is not a backup of Sconce".to_owned()));
    }
    let entries: Vec<_> = WalkDir::new(into).into_iter().flatten().collect();
    let paths_of = |is_folder: bool| {
        let wanted = entries
            .iter()
            .filter(|entry| !entry.path_is_symlink() && entry.file_type().is_dir() == is_folder);
        wanted.map(|entry| entry.path().to_owned()).collect::<Vec<_>>()
    };
    files::sync_all(&paths_of(false), os::sync_file)
        .and_then(|()| files::sync_all(&paths_of(true), os::sync_folder))
}
