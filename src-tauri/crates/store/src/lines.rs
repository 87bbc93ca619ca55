//! A file with one JSON record a line. A line that does not parse costs only that line.

use std::fs;
use std::ops::Range;
use std::path::Path;

use sconce_model::Result;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::encoding;
use crate::files::{self, At};

pub(crate) struct Lines {
    text: String,
    /// Each record's line number and bytes.
    records: Vec<(usize, Range<usize>)>,
}

impl Lines {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::if_present(fs::read(path)).at("read", path)?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let (mut records, mut start) = (Vec::new(), 0);
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let content = encoding::without_bom(line).trim();
            let is_header = content.trim_start_matches(['{', ' ']).starts_with("\"_meta\"");
            let is_being_written =
                !line.ends_with('\n') && serde_json::from_str::<IgnoredAny>(content).is_err();
            if !(content.is_empty() || is_header || is_being_written) {
                records.push((number, start..start + line.len()));
            }
            start += line.len();
        }
        Ok(Self { text, records })
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// The error is the line's number.
    pub fn decode<T: DeserializeOwned>(&self, place: usize) -> Result<T, usize> {
        let (number, bytes) = self.records[place].clone();
        encoding::decode(&self.text[bytes]).map_err(|_| number)
    }

    pub fn readable<T: DeserializeOwned>(&self) -> Vec<T> {
        (0..self.count()).filter_map(|place| self.decode(place).ok()).collect()
    }
}
