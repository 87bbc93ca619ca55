//! The log goes to stderr and, once the data folder is ours, to one file a day in it.

use std::path::Path;
use std::sync::OnceLock;
use std::{io, panic};

use sconce_model::{Error, ErrorCode, Result};
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::fmt::writer::{MakeWriterExt, OptionalWriter};
use tracing_subscriber::prelude::*;

const DAYS_KEPT: usize = 7;

static FILES: OnceLock<RollingFileAppender> = OnceLock::new();

pub fn start() {
    let file = || OptionalWriter::from(FILES.get().map(MakeWriter::make_writer));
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
    std::fs::create_dir_all(&folder).map_err(|error| refuse(error.to_string()))?;
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .max_log_files(DAYS_KEPT)
        .filename_prefix("sconce")
        .filename_suffix("log")
        .build(&folder)
        .map_err(|error| refuse(error.to_string()))?;
    FILES.get_or_init(|| files);
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "opened the data folder");
    Ok(())
}
