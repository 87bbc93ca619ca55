//! The git repository that holds a project's folder.

use std::path::Path;

use sconce_checkout::{Checkout, Git, Repository, is_in_repository};
use sconce_model::branches::Branches;
use sconce_model::work::Place;
use sconce_model::{Error, Result};
use sha2::{Digest, Sha256};

use crate::core::Core;
use crate::settings::health;

/// Call these while holding no lock: they run git.
pub(crate) fn git(core: &Core) -> Result<Git> {
    let known = core.health.git.lock().clone();
    if let Some(git) = known {
        return Ok(git);
    }
    let environment = core.config.tokio.block_on(health::login_environment(core));
    let git = Git::find(environment, core.config.tokio.clone())?;
    Ok(core.health.git.lock().insert(git).clone())
}

pub(crate) fn open(core: &Core, folder: &Path) -> Result<Repository> {
    Repository::open(&git(core)?, folder)
}

/// `None` where the folder is in no repository. One that holds the whole data folder does not count.
pub(crate) fn checkout(core: &Core, folder: &Path) -> Result<Option<Checkout>> {
    if !folder.is_dir() || !is_in_repository(folder) {
        return Ok(None);
    }
    let is_managed = folder.starts_with(core.store.root());
    let holds_data = |checkout: &Checkout| {
        dunce::canonicalize(core.store.root()).is_ok_and(|data| data.starts_with(&checkout.root))
    };
    Ok(Checkout::open(&git(core)?, folder)?.filter(|checkout| !(is_managed && holds_data(checkout))))
}

/// Stands for its repository in the name of a file.
pub(crate) fn name_of(checkout: &Checkout) -> String {
    hex::encode(&Sha256::digest(checkout.common_dir.as_os_str().as_encoded_bytes())[..8])
}

/// The same checkout, for looking at it without writing to its repository.
pub(crate) fn read_only(core: &Core, checkout: &Checkout) -> Result<Checkout> {
    checkout.with_private_objects(&core.store.git_objects_folder().join(name_of(checkout)))
}

/// Settings that are being turned on, with their base filled in. It refuses a folder in which they cannot work.
pub(crate) fn check_branches(core: &Core, folder: &Path, mut branches: Branches) -> Result<Branches> {
    let repository = open(core, folder).map_err(|error| error.at("enabled"))?;
    if branches.base.is_empty() {
        let detached =
            || Error::invalid("base", "No branch is checked out in this repository. Name the base.");
        branches.base = repository.current_branch()?.ok_or_else(detached)?;
    }
    repository.check_usable(&branches.base).map_err(|error| error.at("base"))?;
    Ok(branches)
}

/// For a pull request, as it was last fetched.
pub(crate) fn tip_of_base(repository: &Repository, place: &Place) -> Result<String> {
    let tip = match &place.remote {
        Some(remote) => repository.fetched_tip(remote, &place.base)?,
        None => repository.tip(&place.base)?,
    };
    tip.ok_or_else(|| missing_base(place))
}

pub(crate) fn missing_base(Place { base, remote, .. }: &Place) -> Error {
    let place = remote.as_ref().map_or("in the repository".to_owned(), |remote| format!("on {remote}"));
    Error::invalid("base", format!("The base branch “{base}” is not {place}. Bring it back."))
}
