//! The records of a file from its last to its first, read only as far as they are asked for.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use sconce_model::Result;
use serde::de::DeserializeOwned;

use super::{decode, is_record};
use crate::files::{self, At};

const BLOCK: usize = 16 * 1024;

pub(crate) struct Backwards {
    path: PathBuf,
    file: Option<File>,
    /// How many bytes at the start of the file have not been read.
    unread: u64,
    /// The bytes after those, up to the last line that was given out.
    buffer: Vec<u8>,
}

impl Backwards {
    pub fn open(path: &Path) -> Result<Self> {
        let file = files::if_present(File::open(path)).at("read", path)?;
        let facts = file.as_ref().map(File::metadata).transpose().at("read", path)?;
        let unread = facts.map_or(0, |facts| facts.len());
        Ok(Self { path: path.to_owned(), file, unread, buffer: Vec::new() })
    }

    /// Those that parse. It ends after an error.
    pub fn readable<T: DeserializeOwned>(mut self) -> impl Iterator<Item = Result<T>> {
        std::iter::from_fn(move || self.line().at("read", &self.path).transpose())
            .filter_map(|line| line.map(|line| is_record(&line).then(|| decode(&line))?).transpose())
    }

    fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(mut file) = self.file.take() else { return Ok(None) };
        let start = loop {
            let without_its_end = &self.buffer[..self.buffer.len().saturating_sub(1)];
            match without_its_end.iter().rposition(|byte| *byte == b'\n') {
                Some(end) => break end + 1,
                None if self.unread == 0 => return Ok(Some(std::mem::take(&mut self.buffer))),
                None => {}
            }
            // The steps double, so that a long line is not copied over and over.
            let step = self.unread.min(self.buffer.len().max(BLOCK) as u64);
            self.unread -= step;
            let mut block = vec![0; step as usize];
            file.seek(SeekFrom::Start(self.unread))?;
            file.read_exact(&mut block)?;
            block.append(&mut self.buffer);
            self.buffer = block;
        };
        self.file = Some(file);
        Ok(Some(self.buffer.split_off(start)))
    }
}
