//! Everything that makes one start of a CLI the same as another.

use std::path::{Path, PathBuf};

use sconce_agents::{Launch, StartingFiles, ToolServer};
use sconce_checkout::{is_in_repository, status_report};
use sconce_model::tools::ToolSwitches;

use crate::board::repository;
use crate::runtime::Runtime;

#[derive(PartialEq)]
pub(super) struct Conditions {
    /// Without its token and its scratch folder, which are new for each process.
    launch: Launch,
    files: StartingFiles,
    /// Claude notes the branch and the changed files as it starts, and tells the model of them.
    git_status: Vec<u8>,
    /// It lists the tools only once.
    tools: ToolSwitches,
}

impl Conditions {
    /// `None` where this launch cannot be made early. It runs git, so hold no lock.
    pub fn of(runtime: &Runtime, launch: &Launch) -> Option<Self> {
        let ToolServer::Http { url, .. } = &launch.tools else { return None };
        let files = StartingFiles::read(launch)?;
        let git_status = match is_in_repository(&launch.cwd) {
            true => status_report(&repository::git(runtime).ok()?, &launch.cwd).ok()?,
            false => Vec::new(),
        };
        let server = ToolServer::Http { url: url.clone(), token: String::new() };
        let launch = Launch { tools: server, scratch: PathBuf::new(), ..launch.clone() };
        Some(Self { launch, files, git_status, tools: runtime.store.index().settings.tools.clone() })
    }

    pub fn folder(&self) -> &Path {
        &self.launch.cwd
    }
}
