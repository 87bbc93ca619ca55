//! Making a ticket's worktree, and setting it up.

use std::path::{Path, PathBuf};

use sconce_checkout::Repository;
use sconce_model::agent::PermissionMode;
use sconce_model::ids::ProjectId;
use sconce_model::text::counted;
use sconce_model::work::{Place, Stage, WorkEvent};
use sconce_model::{Error, ErrorCode, Result};
use sconce_worker::Place as Worker;
use sconce_worker::files::NoteSetUp;
use sha2::{Digest, Sha256};

use super::moving;
use super::pull_requests::route::{self, Route};
use super::scripts::USUAL_TIMEOUT;
use super::steps::Job;
use crate::board::repository;
pub(crate) use crate::board::repository::{missing_base, tip_of_base};
use crate::core::Core;
use crate::runners::files::{self, OpenWorktree};
use crate::settings::AppSettings;

pub(super) fn prepare(job: &Job) -> Result<()> {
    let repository = job.repository()?;
    if job.work()?.place.is_none() {
        let base =
            repository::check_branches(job.landing, &job.project_folder, job.board.branches.clone())?.base;
        let route = route::choose(job, &repository, &base)?;
        let place = new_place(job, &repository, base, route.as_ref().map(|route| route.remote.clone()))?;
        job.edit(|work| {
            work.place = Some(place);
            work.pull = route.map(Route::into_pull);
        })?;
    }
    match open(job, &repository) {
        // It is left as not set up, so the next turn comes back to this step.
        Err(error) if error.code == ErrorCode::Disconnected && (is_unwanted(job) || must_move(job)?) => {}
        opened => drop(opened?),
    }
    job.record(WorkEvent::Prepared)
}

/// Its chat then waits for a slot on the machine that is chosen now, before any setup runs there.
fn must_move(job: &Job) -> Result<bool> {
    let present = job.place()?.runner;
    Ok(moving::chosen_runner(&job.landing.store.index(), job.key)? != present)
}

/// Hours may have passed in a queue, and a branch starts from the base as it is when work begins.
fn renew_start(job: &Job) -> Result<()> {
    let place = job.place()?;
    if place.is_created || place.travel_name.is_empty() {
        return Ok(());
    }
    let repository = job.repository()?;
    if repository.tip(&place.branch)?.is_some() {
        return Ok(());
    }
    route::renew(job, &repository)?;
    let tip = tip_of_base(&repository, &job.place()?)?;
    job.edit_place(|place| place.base_commit = tip)
}

/// The chat for which the worktree is being made has been stopped, so no job should stay in a cluster's queue.
fn is_unwanted(job: &Job) -> bool {
    job.work().is_ok_and(|work| matches!(work.stage(), Stage::Preparing { .. }))
        && !job.landing.has_agent_at_work(job.key)
}

/// The worktree in which a project's scripts are tried.
pub(crate) const TRIAL: &str = "~trial";

/// Whether it is named as [`folder_of_project`] names them.
pub(crate) fn is_folder_of_a_project(folder: &Path) -> bool {
    let mark = folder.file_name().and_then(|name| name.to_str()?.rsplit('-').next());
    mark.is_some_and(|mark| hex::decode(mark).is_ok_and(|bytes| bytes.len() == 4))
}

/// The folder for one project's worktrees. The name is short, since Windows allows 260 characters in a path.
pub(super) fn folder_of_project(
    core: &Core,
    repository: &Repository,
    id: &ProjectId,
    name: &str,
) -> Result<PathBuf> {
    let all = AppSettings::new(core).worktrees_folder();
    std::fs::create_dir_all(&all).map_err(|error| {
        let message = format!(
            "Cannot make the folder for worktrees, {}: {error}. Choose another in Settings.",
            all.display()
        );
        Error::invalid("folder", message)
    })?;
    let all = dunce::canonicalize(&all).unwrap_or(all);
    let holds_it = |other: &Path| dunce::canonicalize(other).is_ok_and(|other| all.starts_with(other));
    if holds_it(&repository.root) || holds_it(core.store.root()) {
        let message = format!(
            "The folder for worktrees, {}, is inside the repository or the data folder. Choose another in Settings.",
            core.shown_path(&all)
        );
        return Err(Error::invalid("folder", message));
    }
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
    Ok(all.join(
        format!("{letters}-{}", hex::encode(&Sha256::digest(id.as_str())[..4])).trim_start_matches('-'),
    ))
}

fn new_place(job: &Job, repository: &Repository, base: String, remote: Option<String>) -> Result<Place> {
    let parent = folder_of_project(job.landing, repository, &job.key.project, &job.project_name)?;
    // An earlier worktree may have been kept, with something in it that could not be saved.
    let names =
        std::iter::once(job.key.id.to_string()).chain((2..).map(|number| format!("{}~{number}", job.key.id)));
    let worktree =
        names.map(|name| parent.join(name)).find(|path| !path.exists()).expect("the names have no end");
    let folder: PathBuf = worktree.join(&repository.subfolder).components().collect();
    let branch = repository.free_branch_name(job.key.id.as_str())?;
    let runner = moving::chosen_runner(&job.landing.store.index(), job.key)?;
    if runner.is_some() {
        // Before a worker is started for it, perhaps after hours in a queue.
        repository.traits()?;
    }
    let place = Place {
        travel_name: runner.as_ref().map(|_| files::travel_name(job.key)).unwrap_or_default(),
        runner,
        // A sandbox can open only a whole folder of branches, so this one gets a folder to itself.
        branch: if is_sandboxed(job) { format!("{branch}/work") } else { branch },
        base,
        remote,
        worktree: worktree.display().to_string(),
        folder: folder.display().to_string(),
        ..Place::default()
    };
    Ok(Place { base_commit: tip_of_base(repository, &place)?, ..place })
}

fn is_sandboxed(job: &Job) -> bool {
    let chat = job.work().ok().and_then(|work| work.chat);
    let index = job.landing.store.index();
    let of_project = index.projects.get(&job.key.project).map(|project| project.permission_mode);
    let of_chat = chat.and_then(|chat| index.find_session(&chat)?.permission_mode);
    of_chat.or(of_project) == Some(PermissionMode::Sandboxed)
}

/// The worktree on the machine that is chosen for it, set up.
pub(super) fn open(job: &Job, repository: &Repository) -> Result<OpenWorktree> {
    moving::follow_choice(job, repository)?;
    open_where_it_is(job)
}

/// One that is missing is made again from its branch, or from the files that came home.
pub(super) fn open_where_it_is(job: &Job) -> Result<OpenWorktree> {
    let worker = worker_for(job)?;
    job.landing.workers.keep_worker(job.key, &worker);
    job.claim.watch(&worker);
    renew_start(job)?;
    let (worktree, is_set_up) =
        files::make(&job.landing.runners, job.key, &worker, Some(job.claim.cancelled.clone()))?;
    if is_set_up {
        return Ok(worktree);
    }
    job.edit_place(|place| place.is_created = true)?;
    let withheld = copy_ignored(job.landing, &worktree, &job.board.branches.copy)?;
    let setup = &job.board.branches.setup;
    if !setup.is_empty()
        && let Some(failure) = job.run_in(&worktree, setup, USUAL_TIMEOUT, true)?.failure
    {
        return Err(Error::invalid("setup", format!("The setup command {failure}.{withheld}")));
    }
    worker.call(NoteSetUp(worktree.spot.clone()))?;
    job.edit_place(|place| place.is_set_up = true)?;
    Ok(worktree)
}

/// One that has the worktree goes on with it, even if another machine has been chosen since.
fn worker_for(job: &Job) -> Result<Worker> {
    let (runners, place) = (&job.landing.runners, job.place()?);
    let present = match &place.runner {
        Some(runner) => runners.running(job.key).filter(|worker| worker.runner() == Some(runner.as_str())),
        None => place.is_set_up.then(|| runners.here()),
    };
    if let Some(worker) = present {
        return Ok(worker);
    }
    job.landing.workers.let_worker_go(job.key);
    runners.claim(job.key, place.runner.as_ref()).wait(&|| job.claim.is_cancelled() || is_unwanted(job))
}

/// Gives a sentence to follow that of a failure, if files stayed behind.
pub(super) fn copy_ignored(core: &Core, worktree: &OpenWorktree, patterns: &[String]) -> Result<String> {
    let runner = worktree.worker.runner().unwrap_or_default();
    let may_leave = !runner.is_empty() && core.store.index().settings.runner(&runner.parse()?)?.send_copy;
    Ok(match worktree.copy_ignored(patterns, may_leave)? {
        0 => String::new(),
        count => format!(
            " {} to copy stayed on this machine, since the settings of the runner “{runner}” do not let such files go there.",
            counted(count, "file")
        ),
    })
}
