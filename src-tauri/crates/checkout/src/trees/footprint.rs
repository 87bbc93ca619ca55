//! The space that Sconce's hidden refs take in a repository.

use std::path::Path;

use sconce_model::Result;

use super::Checkout;
use super::recording::REFS as CHECKPOINTS;
use crate::Git;

const KEPT: &str = "refs/sconce/kept";
/// The files of this many of the newest commits count as the repository's own. Reading all could take minutes.
const COMMITS_COMPARED: &str = "--max-count=2000";
const USERS_REFS: [&str; 3] = ["--branches", "--tags", "--remotes"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footprint {
    pub refs: usize,
    /// Of the objects that no branch or tag has too.
    pub bytes: u64,
}

impl Checkout {
    /// Only for its refs and objects. `None` if that is no git folder now.
    pub fn of_git_folder(git: &Git, common_dir: &Path) -> Option<Self> {
        (common_dir.is_absolute() && common_dir.join("HEAD").is_file()).then(|| Self {
            root: common_dir.to_owned(),
            subfolder: Default::default(),
            common_dir: common_dir.to_owned(),
            git_dir: common_dir.to_owned(),
            git: git.clone(),
            worktree: None,
            without_filters: Vec::new(),
            private_objects: None,
            elsewhere: None,
        })
    }

    pub fn checkpoints_footprint(&self) -> Result<Footprint> {
        self.footprint(CHECKPOINTS)
    }

    /// Of the files and commits that were saved when a worktree was removed or overwritten.
    pub fn kept_footprint(&self) -> Result<Footprint> {
        self.footprint(KEPT)
    }

    fn footprint(&self, refs: &str) -> Result<Footprint> {
        let mut objects = self.call(&["for-each-ref", "--format=%(objectname)", refs]).lines()?;
        let refs = objects.len();
        if refs == 0 {
            return Ok(Footprint::default());
        }
        // A checkpoint is a bare tree. Git compares that with other trees, and not with commits.
        for commits in ["--no-walk", COMMITS_COMPARED] {
            let trees = self.call(&["rev-list", commits, "--no-commit-header", "--format=^%T"]);
            objects.extend(trees.args(USERS_REFS).lines()?);
        }
        let usage =
            self.call(&["rev-list", "--objects", "--disk-usage", "--stdin", "--not"]).args(USERS_REFS);
        let bytes = usage.input(format!("{}\n", objects.join("\n")).into_bytes()).text()?;
        Ok(Footprint { refs, bytes: bytes.parse().unwrap_or(0) })
    }
}
