//! The space that files take on their disk, as `du` counts it.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use walkdir::WalkDir;

use crate::os;

/// It follows no link, and counts a file with several names once.
pub struct Meter<'a> {
    /// Files and folders that are there, and could not be measured.
    pub unreadable: u32,
    counted_links: HashSet<(u64, u64)>,
    is_stopped: &'a AtomicBool,
}

impl<'a> Meter<'a> {
    /// Once `is_stopped` is set, it finds nothing more.
    pub fn new(is_stopped: &'a AtomicBool) -> Self {
        Self { unreadable: 0, counted_links: HashSet::new(), is_stopped }
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub fn size_of(&mut self, path: &Path) -> u64 {
        self.walk(path).map(|(_, bytes)| bytes).sum()
    }

    /// Each file and folder with its own bytes. What a folder holds comes straight after it.
    pub(super) fn walk(&mut self, path: &Path) -> impl Iterator<Item = (PathBuf, u64)> {
        let is_stopped = self.is_stopped;
        let entries = WalkDir::new(path).follow_root_links(false).into_iter();
        entries.take_while(move |_| !is_stopped.load(Ordering::Relaxed)).filter_map(|entry| {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((facts, entry)) => {
                    let is_new = os::hard_link_id(&facts).is_none_or(|id| self.counted_links.insert(id));
                    is_new.then(|| (entry.into_path(), os::bytes_on_disk(&facts)))
                }
                Err(error) => {
                    let has_gone = error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound);
                    self.unreadable += u32::from(!has_gone);
                    None
                }
            }
        })
    }
}
