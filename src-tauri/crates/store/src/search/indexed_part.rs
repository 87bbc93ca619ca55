//! How much of a transcript is in the index, and whether the file still begins with that.
//!
//! A new turn costs only its own bytes. The earlier ones are compared in the survey after a start or a Reload.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use sconce_model::ids::SessionId;

use crate::Store;
use crate::transcript::{self, Conversation};

#[derive(Clone, Copy, Default)]
pub(super) struct IndexedPart {
    pub bytes: i64,
    pub turns: u32,
    /// Of those bytes.
    pub checksum: u32,
    /// The file's time stamp when they were last compared with it.
    pub compared: Option<i64>,
}

pub(super) struct ChangedTranscript {
    pub turns: Conversation,
    path: PathBuf,
    /// The file's time stamp, if its earlier turns are to be compared.
    compared: Option<i64>,
}

impl IndexedPart {
    pub fn open_if_changed(
        &self,
        store: &Store,
        id: &SessionId,
        is_survey: bool,
    ) -> Option<ChangedTranscript> {
        let path = transcript::conversation_path(&store.root, id);
        let file = fs::metadata(&path).ok();
        let stamp = |file: &fs::Metadata| file.modified().ok()?.duration_since(UNIX_EPOCH).ok();
        let compared = file.as_ref().filter(|_| is_survey).and_then(stamp).map(|age| age.as_nanos() as i64);
        let has_other_length = file.map_or(0, |file| file.len() as i64) != self.bytes;
        let may_differ = has_other_length || (is_survey && compared != self.compared);
        Some(ChangedTranscript { turns: may_differ.then(|| store.conversation(id))?.ok()?, path, compared })
    }
}

impl ChangedTranscript {
    /// Most edits move the end of the part. One that keeps its length shows only in the checksum.
    pub fn begins_with(&self, part: IndexedPart) -> bool {
        let end = part.bytes as u64;
        self.turns.end_of(part.turns as usize) == Some(end)
            && (self.compared.is_none() || self.checksum(0, 0..end).is_ok_and(|sum| sum == part.checksum))
    }

    /// All of it, given a part that it begins with.
    pub fn whole(&self, start: IndexedPart) -> IndexedPart {
        let turns = self.turns.count();
        let end = self.turns.end_of(turns).unwrap_or_default();
        // A wrong sum only has the chat indexed again.
        let checksum = self.checksum(start.checksum, start.bytes as u64..end).unwrap_or_default();
        IndexedPart { bytes: end as i64, turns: turns as u32, checksum, compared: self.compared }
    }

    fn checksum(&self, of_earlier_bytes: u32, range: Range<u64>) -> io::Result<u32> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(range.start))?;
        let mut rest = BufReader::new(file.take(range.end - range.start));
        let mut sum = crc32fast::Hasher::new_with_initial(of_earlier_bytes);
        while !rest.fill_buf()?.is_empty() {
            sum.update(rest.buffer());
            rest.consume(rest.buffer().len());
        }
        Ok(sum.finalize())
    }
}
