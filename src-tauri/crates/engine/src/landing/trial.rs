//! Setting branches up: what to propose, and trying it on the base before any agent does.

use std::path::PathBuf;
use std::time::Duration;

use sconce_checkout::Leftovers;
use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::branches::{Branches, Check};
use sconce_model::ids::ProjectId;
use sconce_model::work::Place;
use sconce_worker::files::RemoveWorktree;

use super::actions::TicketWork;
use super::first_project::proposal_for;
use super::scripts::{self, Site, USUAL_TIMEOUT};
use super::types::{BranchProposal, Verification, WorktreesView};
use super::workers::{self, Claim, Subject};
use super::{Landing, worktrees};
use crate::board::projects::Projects;
use crate::board::{repository, work};
use crate::core::access;
use crate::runners::files::{self, OpenWorktree};
use crate::settings::{AppSettings, health};

impl TicketWork<'_> {
    fn owners_folder(&self, actor: &Actor, id: &ProjectId) -> Result<PathBuf> {
        access::owner(&self.landing.store.index(), actor)?;
        Projects::new(self.landing).existing_folder(actor, id)
    }

    pub fn propose(&self, actor: &Actor, id: &ProjectId) -> Result<BranchProposal> {
        proposal_for(&repository::open(self.landing, &self.owners_folder(actor, id)?)?)
    }

    /// Runs setup and the check on the base, in a scratch worktree on the project's machine. The settings need not be saved.
    pub fn try_settings(
        &self,
        actor: &Actor,
        id: &ProjectId,
        branches: Branches,
        check: Check,
    ) -> Result<Verification> {
        access::owner_with_commands(&self.landing.store.index(), actor)?;
        let (landing, folder) = (self.landing, self.owners_folder(actor, id)?);
        let branches = repository::check_branches(landing, &folder, branches.checked()?)?;
        let check = check.checked()?;
        let repository = repository::open(landing, &folder)?;
        let project = landing.store.index().project(id)?.clone();
        let parent = worktrees::folder_of_project(landing, &repository, id, &project.name)?;
        let path = parent.join(worktrees::TRIAL);
        let place = Place {
            base: branches.base.clone(),
            worktree: path.display().to_string(),
            folder: path.iter().chain(&repository.subfolder).collect::<PathBuf>().display().to_string(),
            travel_name: format!("~trial-{}", parent.file_name().unwrap_or_default().display()),
            ..Place::default()
        };
        let claim = workers::claim(landing, Subject::Trial(id.clone()), true)?;
        landing.outputs.clear(&claim.subject);

        let (worker, sent) = match &project.runner {
            Some(name) => {
                let runner = landing.store.index().settings.runner(name)?;
                (landing.runners.visit(name)?, health::variables_for(landing, &runner, &[]))
            }
            None => (landing.runners.here(), Default::default()),
        };
        let sent: Vec<_> = sent.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let worktree = files::scratch(landing, &worker, &place, &folder, Some(claim.cancelled.clone()))?;
        let site = Site::of_worktree(&worktree, "trial", work::free_ports(&landing.store.index())?, &sent);
        let failure = try_scripts(landing, &claim, &worktree, &site, (&branches, &check));
        worker.call(RemoveWorktree { spot: worktree.spot.clone(), leftovers: Leftovers::Discard })?;
        let (failure, base) = (failure?, &branches.base);
        let summary = match &failure {
            Some((failure, withheld)) => {
                format!("{failure} on {base}, before any agent has touched it.{withheld}")
            }
            None if check.is_set() => format!("The check passes on {base}."),
            None => format!("A worktree of {base} can be set up. There is no check to run."),
        };
        Ok(Verification { passed: failure.is_none(), summary, output: self.trial_output(actor, id)? })
    }

    pub fn trial_output(&self, actor: &Actor, id: &ProjectId) -> Result<String> {
        access::owner(&self.landing.store.index(), actor)?;
        Ok(self.landing.outputs.text(&Subject::Trial(id.clone())).unwrap_or_default())
    }

    pub fn stop_trial(&self, actor: &Actor, id: &ProjectId) -> Result<()> {
        access::owner(&self.landing.store.index(), actor)?;
        self.landing.workers.cancel(&Subject::Trial(id.clone()));
        Ok(())
    }

    pub fn worktrees(&self, actor: &Actor) -> Result<WorktreesView> {
        access::owner(&self.landing.store.index(), actor)?;
        let folder = AppSettings::new(self.landing).worktrees_folder();
        let chosen = self.landing.store.index().settings.worktrees_folder.clone();
        Ok(WorktreesView { chosen, folder: self.landing.shown_path(&folder) })
    }
}

/// Gives the first failure, and what is to be said of files that were not copied. The teardown command runs in any case.
fn try_scripts(
    landing: &Landing,
    claim: &Claim,
    worktree: &OpenWorktree,
    site: &Site,
    (branches, check): (&Branches, &Check),
) -> Result<Option<(String, String)>> {
    let withheld = worktrees::copy_ignored(landing, worktree, &branches.copy)?;
    let run = |name: &str, command: &str, timeout| {
        if command.is_empty() {
            return Ok(None);
        }
        let run = scripts::run(landing, claim, site, command, timeout)?;
        Result::<_>::Ok(run.failure.map(|failure| format!("{name} {failure}")))
    };
    let mut failure = run("The setup command", &branches.setup, USUAL_TIMEOUT)?;
    if failure.is_none() {
        failure = run("The check", &check.command, Duration::from_secs(check.timeout_sec.into()))?;
    }
    Ok(failure
        .or(run("The teardown command", &branches.teardown, USUAL_TIMEOUT)?)
        .map(|failure| (failure, withheld)))
}
