//! The log goes to stderr and, once the data folder is ours, to one file a day in it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io, panic};

use chrono::Utc;
use sconce_engine::{DAYS_OF_LOGS, LOG_MB_A_DAY};
use sconce_model::{Error, ErrorCode, Result};
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, RollingWriter, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::fmt::writer::{MakeWriterExt, OptionalWriter};
use tracing_subscriber::prelude::*;

static FILES: OnceLock<LogFiles> = OnceLock::new();

struct LogFiles {
    folder: PathBuf,
    appender: RollingFileAppender,
    was_full: AtomicBool,
}

impl LogFiles {
    fn open(folder: &Path) -> std::result::Result<Self, String> {
        fs::create_dir_all(folder).map_err(|error| error.to_string())?;
        let appender = RollingFileAppender::builder()
            .rotation(Rotation::DAILY)
            .max_log_files(DAYS_OF_LOGS)
            .filename_prefix("sconce")
            .filename_suffix("log")
            .build(folder)
            .map_err(|error| error.to_string())?;
        Ok(Self { folder: folder.to_owned(), appender, was_full: AtomicBool::new(false) })
    }

    /// `None` once today's file is full, so that a fault that repeats cannot fill the disk.
    fn writer(&self) -> Option<RollingWriter<'_>> {
        let today = self.folder.join(format!("sconce.{}.log", Utc::now().date_naive()));
        let is_full = fs::metadata(today).is_ok_and(|file| file.len() >= LOG_MB_A_DAY * 1_000_000);
        let was_full = self.was_full.swap(is_full, Ordering::Relaxed);
        if is_full && !was_full {
            writeln!(
                self.appender.make_writer(),
                "This file is full. Today’s other lines go only to stderr."
            )
            .ok();
        }
        (!is_full).then(|| self.appender.make_writer())
    }
}

pub fn start() {
    let file = || OptionalWriter::from(FILES.get().and_then(LogFiles::writer));
    let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(io::stderr.and(file));
    // Below this level, libraries quote requests, which hold tokens and people's text.
    let levels = Targets::new().with_default(Level::ERROR).with_target("sconce", Level::INFO);
    tracing_subscriber::registry().with(lines).with(levels).init();

    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // The message may quote any value, so only the place is kept.
        tracing::error!(place = panic.location().map(ToString::to_string), "panicked");
        print(panic);
    }));
}

pub fn keep_in(data_folder: &Path) -> Result<()> {
    let folder = data_folder.join("logs");
    let refuse = |cause: String| {
        Error::new(ErrorCode::Storage, format!("Cannot write to {}: {cause}.", folder.display()))
    };
    let files = LogFiles::open(&folder).map_err(refuse)?;
    FILES.get_or_init(|| files);
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "opened the data folder");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_days_go_and_a_full_day_takes_no_more() {
        let folder = tempfile::tempdir().unwrap();
        let file_of = |day| folder.path().join(format!("sconce.{day}.log"));
        let today = Utc::now().date_naive();
        for days in 1..20 {
            fs::write(file_of(today - chrono::Days::new(days)), "").unwrap();
        }
        let files = LogFiles::open(folder.path()).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), DAYS_OF_LOGS);
        assert!(files.writer().is_some());

        // Midnight may pass meanwhile.
        for day in [today, today + chrono::Days::new(1)] {
            fs::File::create(file_of(day)).unwrap().set_len(LOG_MB_A_DAY * 1_000_000).unwrap();
        }
        assert!(files.writer().is_none());
    }
}
