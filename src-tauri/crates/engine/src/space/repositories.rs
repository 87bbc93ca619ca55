//! The space that Sconce's hidden refs take in the user's repositories.

use std::path::PathBuf;

use sconce_checkout::Footprint;
use sconce_store::Meter;

use crate::core::Core;
use crate::runtime::checkpoints;

#[derive(Default)]
pub(super) struct RepositorySpace {
    pub checkpoints: u64,
    /// With the folder in which git can be asked for it.
    pub kept: Vec<(PathBuf, Footprint)>,
    /// The part of both that is in managed folders, and so in the data folder.
    pub in_data_folder: u64,
}

pub(super) fn measure(core: &Core, meter: &mut Meter) -> RepositorySpace {
    let data = dunce::canonicalize(core.store.root()).unwrap_or_else(|_| core.store.root().to_owned());
    let mut space = RepositorySpace::default();
    for checkout in checkpoints::repositories(core) {
        if meter.is_stopped() {
            break;
        }
        let both = checkout.checkpoints_footprint().and_then(|first| Ok((first, checkout.kept_footprint()?)));
        let Ok((checkpoints, kept)) = both.inspect_err(|error| tracing::warn!("{error}")) else {
            meter.unreadable += 1;
            continue;
        };
        space.checkpoints += checkpoints.bytes;
        let git_folder = &checkout.common_dir;
        if git_folder.starts_with(&data) {
            space.in_data_folder += checkpoints.bytes + kept.bytes;
        }
        if kept.refs > 0 {
            let folder = git_folder.parent().filter(|_| git_folder.ends_with(".git")).unwrap_or(git_folder);
            space.kept.push((folder.to_owned(), kept));
        }
    }
    space
}
