//! The records of a file by their place. Of a long file only the lines that were added since its last use are
//! searched for. What a record says is always read from the file.

use std::collections::VecDeque;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::quality::FixedState;
use parking_lot::Mutex;
use sconce_model::Result;
use serde::de::DeserializeOwned;

use super::{decode, is_record};
use crate::files::{self, At};

/// A file that one read takes in whole is not worth remembering.
const BLOCK: usize = 64 * 1024;
const MOST_LAYOUTS: usize = 64;

#[derive(Clone)]
struct Line {
    /// From 1, among all lines.
    number: usize,
    bytes: Range<u64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Stamp {
    length: u64,
    created: Option<SystemTime>,
    modified: Option<SystemTime>,
}

/// Where the records lie, as far as the file's lines have ends.
#[derive(Clone, Default)]
struct Layout {
    stamp: Stamp,
    records: Vec<Line>,
    line_count: usize,
    last_line: Range<u64>,
    last_line_hash: u64,
}

fn hash(line: &[u8]) -> u64 {
    FixedState::default().hash_one(line)
}

fn read(mut file: &File, bytes: &Range<u64>) -> io::Result<Vec<u8>> {
    let mut content = vec![0; (bytes.end - bytes.start) as usize];
    file.seek(SeekFrom::Start(bytes.start))?;
    file.read_exact(&mut content).map(|()| content)
}

impl Layout {
    /// True if the file is the same, or has only grown. An edit further up would have moved its last line.
    fn is_start_of(&self, file: &File, now: Stamp) -> bool {
        (now == self.stamp || (now.length > self.stamp.length && now.created == self.stamp.created))
            && read(file, &self.last_line).is_ok_and(|line| hash(&line) == self.last_line_hash)
    }

    /// Gives a last record that has no line end yet, which is not kept.
    fn extend(&mut self, mut file: &File, now: Stamp) -> io::Result<Option<Line>> {
        file.seek(SeekFrom::Start(self.last_line.end))?;
        let mut rest = BufReader::with_capacity(BLOCK, file.take(now.length - self.last_line.end));
        let (mut text, mut last_text) = (Vec::new(), Vec::new());
        let unended = loop {
            text.clear();
            let start = self.last_line.end;
            let bytes = start..start + rest.read_until(b'\n', &mut text)? as u64;
            let record = is_record(&text).then(|| Line { number: self.line_count + 1, bytes: bytes.clone() });
            if !text.ends_with(b"\n") {
                break record;
            }
            self.records.extend(record);
            (self.line_count, self.last_line) = (self.line_count + 1, bytes);
            std::mem::swap(&mut text, &mut last_text);
        };
        if !last_text.is_empty() {
            self.last_line_hash = hash(&last_text);
        }
        self.stamp = now;
        Ok(unended)
    }
}

type LatestFirst = VecDeque<(PathBuf, Arc<Layout>)>;

/// Of the long files that were used last.
#[derive(Clone, Default)]
pub(crate) struct Layouts(Arc<Mutex<LatestFirst>>);

impl Layouts {
    pub fn open(&self, path: &Path) -> Result<Numbered> {
        let file = files::if_present(File::open(path)).at("read", path)?;
        let found = file.as_ref().map(|file| self.layout_of(path, file)).transpose().at("read", path)?;
        let (layout, unended) = found.unwrap_or_default();
        Ok(Numbered { layouts: self.clone(), path: path.to_owned(), file, layout, unended })
    }

    fn layout_of(&self, path: &Path, file: &File) -> io::Result<(Arc<Layout>, Option<Line>)> {
        let facts = file.metadata()?;
        let now =
            Stamp { length: facts.len(), created: facts.created().ok(), modified: facts.modified().ok() };
        let known = self.0.lock().iter().find(|(its, _)| its == path).map(|(_, layout)| layout.clone());
        let mut layout = known.filter(|layout| layout.is_start_of(file, now)).unwrap_or_default();
        let has_more = now.length > layout.last_line.end;
        let unended = if has_more { Arc::make_mut(&mut layout).extend(file, now)? } else { None };
        if now.length > BLOCK as u64 {
            let mut all = self.0.lock();
            all.retain(|(its, _)| its != path);
            all.push_front((path.to_owned(), layout.clone()));
            all.truncate(MOST_LAYOUTS);
        }
        Ok((layout, unended))
    }
}

pub(crate) struct Numbered {
    layouts: Layouts,
    path: PathBuf,
    file: Option<File>,
    layout: Arc<Layout>,
    unended: Option<Line>,
}

impl Numbered {
    pub fn count(&self) -> usize {
        self.layout.records.len() + usize::from(self.unended.is_some())
    }

    /// Where in the file the first `count` records end.
    pub fn end_of(&self, count: usize) -> Option<u64> {
        count.checked_sub(1).map_or(Some(0), |last| Some(self.line(last)?.bytes.end))
    }

    fn line(&self, place: usize) -> Option<&Line> {
        self.layout.records.iter().chain(&self.unended).nth(place)
    }

    fn read(&self, bytes: &Range<u64>) -> Vec<u8> {
        self.file.as_ref().and_then(|file| read(file, bytes).ok()).unwrap_or_default()
    }

    /// The error is the line's number.
    pub fn decode<T: DeserializeOwned>(&self, place: usize) -> Result<T, usize> {
        let line = self.line(place).expect("a place below the count");
        let text = self.read(&line.bytes);
        let has_moved = || place < self.layout.records.len() && !self.is_one_record(line, &text);
        match decode(&text) {
            Some(record) => Ok(record),
            None if has_moved() => self.decode_afresh(place).unwrap_or(Err(line.number)),
            None => Err(line.number),
        }
    }

    fn is_one_record(&self, line: &Line, text: &[u8]) -> bool {
        let start = line.bytes.start;
        (start == 0 || self.read(&(start - 1..start)) == b"\n")
            && text.strip_suffix(b"\n").is_some_and(|content| !content.contains(&b'\n'))
            && is_record(text)
    }

    /// For a file that was edited in a way that left its last line in place, and has grown since.
    fn decode_afresh<T: DeserializeOwned>(&self, place: usize) -> Option<Result<T, usize>> {
        let is_outdated =
            |(path, layout): &(PathBuf, Arc<Layout>)| *path == self.path && Arc::ptr_eq(layout, &self.layout);
        self.layouts.0.lock().retain(|known| !is_outdated(known));
        let fresh = self.layouts.open(&self.path).ok()?;
        let line = fresh.line(place)?;
        Some(decode(&fresh.read(&line.bytes)).ok_or(line.number))
    }
}
