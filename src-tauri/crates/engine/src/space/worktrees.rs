//! The space that worktrees take, and whose each is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use sconce_model::ids::TicketKey;
use sconce_store::Meter;

use crate::core::Core;
use crate::landing::worktrees::{TRIAL, is_folder_of_a_project};
use crate::settings::AppSettings;

#[derive(Default)]
pub(super) struct WorktreeSpace {
    pub total: u64,
    pub of_tickets: BTreeMap<TicketKey, u64>,
    pub of_nobody: Vec<(PathBuf, u64)>,
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

/// `T-1~review` goes with `T-1`, but `T-1~2` is a worktree of its own.
fn worktree_of(folder: &Path) -> PathBuf {
    match folder.file_name().and_then(|name| name.to_str()?.rsplit_once('~')) {
        Some((name, ending)) if ending.parse::<u32>().is_err() => folder.with_file_name(name),
        _ => folder.to_owned(),
    }
}

fn open_worktrees(core: &Core) -> BTreeMap<PathBuf, TicketKey> {
    let index = core.store.index();
    let places = index.open_work().filter_map(|(key, _, work)| Some((key, work.place.as_ref()?)));
    places.map(|(key, place)| (place.worktree.clone().into(), key.clone())).collect()
}

pub(super) fn measure(core: &Core, meter: &mut Meter) -> WorktreeSpace {
    let all = AppSettings::new(core).worktrees_folder();
    let all = dunce::canonicalize(&all).unwrap_or(all);
    // The user may have chosen a folder that holds other things too.
    let mut parents: BTreeSet<_> = folders_in(&all).filter(|folder| is_folder_of_a_project(folder)).collect();
    // These may be in a folder that was chosen earlier.
    parents.extend(open_worktrees(core).keys().filter_map(|path| Some(path.parent()?.to_owned())));
    let folders: Vec<_> = parents.iter().flat_map(|parent| folders_in(parent)).collect();

    // A ticket records its worktree before that is made, so a new one is not taken for nobody's.
    let open = open_worktrees(core);
    let mut space = WorktreeSpace::default();
    for folder in folders {
        let bytes = meter.size_of(&folder);
        space.total += bytes;
        match open.get(&worktree_of(&folder)) {
            Some(key) => *space.of_tickets.entry(key.clone()).or_default() += bytes,
            None if folder.ends_with(TRIAL) || !folder.exists() => {}
            None => space.of_nobody.push((folder, bytes)),
        }
    }
    space
}
