//! Configuration files in each of the CLIs' formats, as JSON values.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

const LARGEST_FILE: u64 = 4 << 20;
/// A link can lead a walk over the whole disk.
const MOST_ENTRIES: usize = 20_000;

/// An error is a reason for people. It quotes nothing from the file, which may hold secrets.
pub(super) type Read<T> = Result<T, &'static str>;

pub(super) fn text(path: &Path) -> Read<String> {
    // A pipe or a device would never end.
    if !fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE) {
        return Err("it is not a file of at most 4 MB");
    }
    let bytes = fs::read(path).map_err(|_| "it cannot be opened")?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// With comments and trailing commas. Null for an empty file.
pub(crate) fn json(path: &Path) -> Read<Value> {
    jsonc_parser::parse_to_serde_value(&text(path)?, &Default::default()).map_err(|_| "it is not valid JSON")
}

pub(crate) fn toml(path: &Path) -> Read<Value> {
    toml::from_str(&text(path)?).map_err(|_| "it is not valid TOML")
}

/// The text between the first two lines of dashes, or all that follows if they are not closed.
pub(super) fn front_matter(markdown: &str) -> &str {
    let rest = markdown.trim_start().strip_prefix("---").unwrap_or_default();
    rest.split_once("\n---").map_or(rest, |(front, _)| front)
}

/// Every file under `folder`, in a fixed order.
pub(crate) fn under(folder: &Path) -> Read<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").flatten();
    let entries: Vec<_> = entries.take(MOST_ENTRIES).collect();
    if entries.len() == MOST_ENTRIES {
        return Err("it holds too many files");
    }
    Ok(entries
        .into_iter()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect())
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}
