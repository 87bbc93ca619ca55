//! The first call to a worker. It takes its ticket's lock, so that a machine has one worker for a ticket.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use same_file::Handle;
use sconce_model::text::{clip, one_line};
use sconce_model::{Error, ErrorCode, Result};
use sconce_process::os;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::TIME_TO_KILL;
use crate::{Call, Machine};

const POLL: Duration = Duration::from_millis(50);
/// Far longer than a lease, after which nothing asks who had a lock.
const LOCK_FILES_KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct Begin {
    /// An opaque name. A worker that only answers probes has none.
    pub ticket: Option<String>,
    /// This worker's id.
    pub worker: String,
    /// The id of the ticket's last worker, if that may still be running.
    pub replaces: Option<String>,
    /// How long to wait for the lock.
    pub patience: Duration,
}

#[derive(Serialize, Deserialize)]
pub struct Begun {
    pub facts: Facts,
    /// The worker that this one replaces was on this machine, and it and its processes have ended.
    pub replaced_is_gone: bool,
}

/// What a worker says of its machine. It is text to show, and `folder` is no path on the holder's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub os: String,
    pub arch: String,
    pub host: String,
    pub folder: String,
}

impl Facts {
    pub(super) fn bounded(self) -> Self {
        let word = |text: &str| clip(&one_line(text), 100);
        Self {
            os: word(&self.os),
            arch: word(&self.arch),
            host: word(&self.host),
            folder: clip(&self.folder, 4096),
        }
    }
}

/// The lock file's content.
#[derive(Serialize, Deserialize)]
struct Occupant {
    worker: String,
    host: String,
    has_left: bool,
}

#[derive(Default)]
pub(super) struct Seat(Mutex<Option<(File, Occupant)>>);

impl Seat {
    /// For when all that this worker started has ended.
    pub fn leave(&self) {
        if let Some((mut file, occupant)) = self.0.lock().take() {
            write(&mut file, &Occupant { has_left: true, ..occupant }).ok();
            // Closing is not enough while a process that is being started has a copy of the file.
            file.unlock().ok();
        }
    }
}

impl Call for Begin {
    const NAME: &'static str = "link.begin";
    type Reply = Begun;

    fn serve(self, machine: &Machine) -> Result<Begun> {
        let folder = machine.worker_folder().ok_or_else(|| Error::forbidden("Only a worker begins."))?;
        let unusable = |cause: io::Error| {
            Error::new(
                ErrorCode::Storage,
                format!("The worker cannot write to {}: {cause}.", folder.display()),
            )
        };
        prepare(folder).map_err(unusable)?;
        let host = sysinfo::System::host_name().unwrap_or_default();
        let facts = Facts {
            os: std::env::consts::OS.to_owned(),
            arch: std::env::consts::ARCH.to_owned(),
            host: host.clone(),
            folder: folder.display().to_string(),
        };
        let Some(ticket) = &self.ticket else { return Ok(Begun { facts, replaced_is_gone: false }) };

        let path = folder.join("locks").join(hex::encode(&Sha256::digest(ticket)[..16]));
        let take_lock = || -> Result<_> {
            let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let file = opened.map_err(unusable)?;
            lock(&file, self.patience).map(|is_locked| (file, is_locked))
        };
        // Another worker may have removed the file as unused, just before it was locked. A new one is safe from that.
        let taken = Some(take_lock()?).filter(|(file, _)| is_at(file, &path));
        let (mut file, is_locked) = taken.map_or_else(take_lock, Ok)?;
        let last = serde_json::from_reader(io::BufReader::new(&file)).ok();
        let replaced_is_gone =
            match last.filter(|last: &Occupant| Some(&last.worker) == self.replaces.as_ref()) {
                Some(last) if last.has_left => true,
                // It was killed. On a shared disk, a lock may hold only among the processes of one host.
                Some(last) if is_locked && last.host == host => {
                    sleep(TIME_TO_KILL);
                    true
                }
                _ => false,
            };
        let occupant = Occupant { worker: self.worker, host, has_left: false };
        write(&mut file, &occupant).map_err(unusable)?;
        *machine.state::<Seat>().0.lock() = Some((file, occupant));
        remove_unused_locks(&folder.join("locks"));
        Ok(Begun { facts, replaced_is_gone })
    }
}

fn is_at(file: &File, path: &Path) -> bool {
    let opened = file.try_clone().and_then(Handle::from_file);
    matches!((opened, Handle::from_path(path)), (Ok(opened), Ok(there)) if opened == there)
}

fn remove_unused_locks(locks: &Path) {
    let is_old = |path: &Path| {
        let written = fs::metadata(path).and_then(|file| file.modified());
        written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > LOCK_FILES_KEPT))
    };
    let paths = fs::read_dir(locks).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| is_old(path)) {
        let Ok(file) = File::options().read(true).write(true).open(&path) else { continue };
        if lock(&file, Duration::ZERO).is_ok() && is_at(&file, &path) && is_old(&path) {
            fs::remove_file(&path).ok();
        }
        file.unlock().ok();
    }
}

/// A full disk shows here, and not as some failure of git or of an agent.
fn prepare(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        os::create_private_folder(folder)?;
    }
    fs::create_dir_all(folder.join("locks"))?;
    tempfile::tempfile_in(folder)?.write_all(&vec![1; 64 * 1024])
}

/// False on a file system without locks, as some clusters have. The lease alone keeps workers apart there.
fn lock(file: &File, patience: Duration) -> Result<bool> {
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(_)) => return Ok(false),
            Err(TryLockError::WouldBlock) if began.elapsed() < patience => sleep(POLL),
            Err(TryLockError::WouldBlock) => {
                let message = "Another `sconce worker` there still has this ticket. End it if it is stuck.";
                return Err(Error::new(ErrorCode::Conflict, message));
            }
        }
    }
}

fn write(file: &mut File, occupant: &Occupant) -> io::Result<()> {
    let json = serde_json::to_vec(occupant)?;
    file.rewind()?;
    file.write_all(&json)?;
    file.set_len(json.len() as u64)
}

/// Fails, with what to do, if git is missing or too old.
#[derive(Serialize, Deserialize)]
pub struct GitVersion;

impl Call for GitVersion {
    const NAME: &'static str = "link.git_version";
    type Reply = String;

    fn serve(self, machine: &Machine) -> Result<String> {
        machine.git()?.version()
    }
}
