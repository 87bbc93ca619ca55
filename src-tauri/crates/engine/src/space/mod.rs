//! What Sconce has on this machine's disk: measuring it, and removing what has expired.

pub(crate) mod expiry;
mod kinds;
mod repositories;
pub(crate) mod types;
mod worktrees;

use std::cmp::Reverse;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use sconce_model::actor::Actor;
use sconce_model::{Error, ErrorCode, Result};
use sconce_store::{DataSpace, Index, Meter};

use self::repositories::RepositorySpace;
use self::types::{
    ByteCount, LargeItem, Leftover, LeftoverKind, SpaceKind, SpaceRow, SpaceSubject, SpaceView,
};
use self::worktrees::WorktreeSpace;
use crate::core::paging::count;
use crate::core::{Core, access};

pub const DAYS_OF_LOGS: usize = 7;
pub const LOG_MB_A_DAY: u64 = 10;
const DAYS_OF_SCRIPT_OUTPUT: i64 = 30;
/// Of each of projects, chats and worktrees.
const MOST_LARGEST: usize = 5;
const MOST_LEFTOVERS: usize = 50;

pub struct Space<'a> {
    core: &'a Core,
    is_closing: &'a AtomicBool,
}

impl<'a> Space<'a> {
    pub(crate) fn new(core: &'a Core, is_closing: &'a AtomicBool) -> Self {
        Self { core, is_closing }
    }

    /// It looks at every file, so it may take long. It holds no lock meanwhile.
    pub fn measure(&self, actor: &Actor) -> Result<SpaceView> {
        let core = self.core;
        access::owner(&core.store.index(), actor)?;
        let mut meter = Meter::new(self.is_closing);
        let mut data = core.store.measure(&mut meter, MOST_LARGEST);
        let worktrees = worktrees::measure(core, &mut meter);
        let repositories = repositories::measure(core, &mut meter);
        if meter.is_stopped() {
            return Err(Error::new(ErrorCode::Locked, "Sconce is closing."));
        }

        data.parts.working_folders = data.parts.working_folders.saturating_sub(repositories.in_data_folder);
        let kinds = rows(&data, &worktrees, &repositories);
        let total: u64 = kinds.iter().map(|row| row.bytes.0).sum();
        let in_repositories = repositories.checkpoints + kept_bytes(&repositories);
        let leftovers = self.leftovers(&data, &worktrees, &repositories);
        Ok(SpaceView {
            measured_at: core.clock().now(),
            total: ByteCount(total),
            in_data_folder: ByteCount(total - worktrees.total - in_repositories),
            in_worktrees: ByteCount(worktrees.total),
            in_repositories: ByteCount(in_repositories),
            kinds,
            largest: largest(&core.store.index(), data, &worktrees),
            leftovers,
            unreadable: meter.unreadable,
        })
    }

    /// Moves one folder that a restore set aside to the system's trash.
    pub fn trash_before_restore(&self, actor: &Actor, name: &str) -> Result<()> {
        access::owner(&self.core.store.index(), actor)?;
        let missing = || Error::not_found("That data from before a restore is no longer there.");
        self.core.move_to_trash(&self.core.store.before_restore_folder(name).ok_or_else(missing)?)
    }

    fn leftovers(
        &self,
        data: &DataSpace,
        worktrees: &WorktreeSpace,
        repositories: &RepositorySpace,
    ) -> Vec<Leftover> {
        let mut all = Vec::new();
        let mut add = |kind, path: &Path, bytes| {
            all.push(Leftover { kind, path: self.core.shown_path(path), bytes: ByteCount(bytes) });
        };
        for (name, bytes) in &data.before_restore {
            add(
                LeftoverKind::BeforeRestore { name: name.clone() },
                &self.core.store.root().join(name),
                *bytes,
            );
        }
        for (folder, bytes) in &worktrees.of_nobody {
            add(LeftoverKind::Worktree, folder, *bytes);
        }
        for (folder, kept) in &repositories.kept {
            add(LeftoverKind::KeptWork { refs: count(kept.refs) }, folder, kept.bytes);
        }
        all.sort_by_key(|leftover| Reverse(leftover.bytes));
        all.truncate(MOST_LEFTOVERS);
        all
    }
}

fn kept_bytes(repositories: &RepositorySpace) -> u64 {
    repositories.kept.iter().map(|(_, kept)| kept.bytes).sum()
}

fn rows(data: &DataSpace, worktrees: &WorktreeSpace, repositories: &RepositorySpace) -> Vec<SpaceRow> {
    let parts = &data.parts;
    let mut sizes = [
        (SpaceKind::Tickets, parts.tickets),
        (SpaceKind::Chats, parts.chats),
        (SpaceKind::Attachments, parts.attachments),
        (SpaceKind::WorkingFolders, parts.working_folders),
        (SpaceKind::Worktrees, worktrees.total),
        (SpaceKind::KeptWork, kept_bytes(repositories)),
        (SpaceKind::BeforeRestore, parts.before_restore),
        (SpaceKind::Other, parts.other),
        (SpaceKind::Checkpoints, repositories.checkpoints),
        (SpaceKind::SearchIndex, parts.search_index),
        (SpaceKind::Caches, parts.caches),
        (SpaceKind::Logs, parts.logs),
        (SpaceKind::Deliveries, parts.deliveries),
        (SpaceKind::Running, parts.running),
    ];
    sizes.sort_by_key(|(_, bytes)| Reverse(*bytes));
    sizes.into_iter().map(|(kind, bytes)| kinds::row(kind, bytes)).collect()
}

/// What has been deleted since it was measured is left out.
fn largest(index: &Index, mut data: DataSpace, worktrees: &WorktreeSpace) -> Vec<LargeItem> {
    let item = |subject, name, bytes| LargeItem { subject, name, bytes: ByteCount(bytes) };
    for (key, bytes) in &worktrees.of_tickets {
        *data.projects.entry(key.project.clone()).or_default() += bytes;
    }
    let projects = data.projects.into_iter().filter_map(|(id, bytes)| {
        let name = index.projects.get(&id)?.name.clone();
        Some(item(SpaceSubject::Project { id }, name, bytes))
    });
    let chats = data.largest_chats.into_iter().filter_map(|(id, bytes)| {
        let title = index.find_session(&id)?.title().to_owned();
        Some(item(SpaceSubject::Chat { id }, title, bytes))
    });
    let worktrees = worktrees.of_tickets.iter().filter_map(|(key, bytes)| {
        let title = index.find_ticket(key)?.title.to_string();
        Some(item(SpaceSubject::Worktree { key: key.clone() }, title, *bytes))
    });
    let lists: [Vec<_>; 3] = [projects.collect(), chats.collect(), worktrees.collect()];
    let first_few = |mut items: Vec<LargeItem>| {
        items.sort_by_key(|item| Reverse(item.bytes));
        items.into_iter().take(MOST_LARGEST)
    };
    lists.into_iter().flat_map(first_few).collect()
}
