//! A file with one JSON record a line. A line that does not parse costs only that line.

mod backwards;
mod numbered;

use std::fs;
use std::path::Path;

use sconce_model::Result;
use serde::de::{DeserializeOwned, IgnoredAny};

pub(crate) use self::backwards::Backwards;
pub(crate) use self::numbered::{Layouts, Numbered};
use crate::encoding;
use crate::files::{self, At};

/// False for a blank line, the header, and a last line that is still being written.
fn is_record(line: &[u8]) -> bool {
    let content = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    let first_key = content.iter().position(|byte| !b"{ ".contains(byte)).unwrap_or(0);
    let is_being_written = !line.ends_with(b"\n")
        && serde_json::from_str::<IgnoredAny>(&String::from_utf8_lossy(content)).is_err();
    !(content.is_empty() || content[first_key..].starts_with(b"\"_meta\"") || is_being_written)
}

fn decode<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    encoding::decode(&String::from_utf8_lossy(line)).ok()
}

/// Every record that parses.
pub(crate) fn readable<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = files::if_present(fs::read(path)).at("read", path)?.unwrap_or_default();
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    Ok(lines.filter(|line| is_record(line)).filter_map(decode).collect())
}
