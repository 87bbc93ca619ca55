//! Recording the files as they are, and keeping a record from git's garbage collection.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;

use sconce_model::Result;
use sconce_process::os;
use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::error::refusal;
use crate::files::{
    GitPath, Stamp, is_placeholder, join_nul, read_line, stamp_of, to_git_path, to_text, to_texts,
};
use crate::lock::WriteQueue;
use crate::status::{ScratchIndex, Status};

pub const LARGEST_RECORDED: u64 = 10 << 20;
const MOST_CHANGED_FILES: usize = 20_000;
/// They point at trees, which `git log --all` does not show.
pub(super) const REFS: &str = "refs/sconce/checkpoints";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Recorded {
    pub tree: String,
    pub head: Option<String>,
    /// The commit that is being merged in.
    pub merging: Option<String>,
    /// Changed files that are too large, cannot be read, or need a filter that is switched off.
    /// The tree has them as they were last staged, if at all.
    #[serde(with = "as_pairs")]
    pub left_out: BTreeMap<GitPath, Stamp>,
    /// The repository ignores the whole folder, so the record says nothing of it.
    pub is_folder_ignored: bool,
    /// Changed files that only their owner may read, which a tree cannot say.
    pub private: Vec<GitPath>,
}

/// A record, and what stays on its machine.
pub(super) struct Scan {
    pub files: Recorded,
    /// Ignored files, litter and nested repositories. A folder is one entry, which ends in a slash.
    pub unseen: Vec<GitPath>,
    pub index: ScratchIndex,
}

/// A key in JSON is text, and a path need not be.
mod as_pairs {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{BTreeMap, GitPath, Stamp};

    pub fn serialize<S: Serializer>(map: &BTreeMap<GitPath, Stamp>, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(map)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<GitPath, Stamp>, D::Error> {
        Vec::<(GitPath, Stamp)>::deserialize(from).map(BTreeMap::from_iter)
    }
}

impl Recorded {
    pub fn left_out_names(&self) -> Vec<String> {
        to_texts(self.left_out.keys())
    }

    /// Those among `names` that only their owner may read.
    pub fn private_among(&self, names: &[String]) -> Vec<String> {
        to_texts(&self.private).into_iter().filter(|name| names.contains(name)).collect()
    }
}

impl Checkout {
    pub(super) fn scan(&self, wanted: &[GitPath]) -> Result<Scan> {
        let index = ScratchIndex::copy_of(&self.git_dir)?;
        // Looking inside a submodule would run its filters.
        let scan = self
            .call_on(&index, &Status::ARGUMENTS)
            .args(["--ignore-submodules=dirty", "--ignored=matching"]);
        let mut status = Status::read(scan.args(self.pathspec())).map_err(|mut error| {
            // A damaged index is the user's own, and not the copy.
            let own = self.git_dir.join("index");
            error.message = error.message.replace(&*index.path.to_string_lossy(), &own.to_string_lossy());
            error
        })?;
        let folder = [to_git_path(&self.subfolder), b"/".to_vec()].concat();
        let is_folder_ignored =
            status.ignored.iter().any(|path| path.ends_with(b"/") && folder.starts_with(path));
        let mut unseen = std::mem::take(&mut status.ignored);
        unseen.extend(
            status.untracked.extract_if(.., |path| path.ends_with(b"/") || is_placeholder(&self.root, path)),
        );
        if let Some(worktree) = &self.worktree {
            unseen.extend(worktree.drop_litter(&mut status.untracked)?);
        }
        if status.modified.len() + status.untracked.len() > MOST_CHANGED_FILES {
            return Err(refusal(
                "More than 20,000 files are new or changed. Add generated folders to .gitignore.",
            ));
        }
        let filtered = self.lacking_their_filter(status.modified.iter().chain(&status.untracked))?;
        let (mut left_out, mut private) = (BTreeMap::new(), Vec::new());
        let mut is_recorded = |path: &GitPath| {
            let file = self.file(path);
            let Some(facts) = file.symlink_metadata().ok().filter(|facts| facts.is_file()) else {
                return true;
            };
            private.extend(os::is_private(&facts).then(|| path.clone()));
            let fits = facts.len() <= LARGEST_RECORDED || wanted.contains(path);
            if !fits || filtered.contains(path) || File::open(&file).is_err() {
                left_out.insert(path.clone(), stamp_of(&file).unwrap_or_default());
            }
            !left_out.contains_key(path)
        };
        status.modified.retain(&mut is_recorded);
        status.untracked.retain(&mut is_recorded);
        let tree = status.stage(|args| self.call_on(&index, args))?;
        let merging = read_line(&self.git_dir.join("MERGE_HEAD"));
        let files = Recorded { tree, head: status.commit, merging, left_out, is_folder_ignored, private };
        Ok(Scan { files, unseen, index })
    }

    /// Without its filter, a file that git would encrypt would go into the repository as clear text.
    fn lacking_their_filter<'a>(&self, paths: impl Iterator<Item = &'a GitPath>) -> Result<HashSet<GitPath>> {
        if self.without_filters.is_empty() || self.private_objects.is_some() {
            return Ok(HashSet::new());
        }
        let output = self.call(&["check-attr", "-z", "--stdin", "filter"]).input(join_nul(paths)).bytes()?;
        let fields: Vec<_> = output.split(|&byte| byte == 0).collect();
        let is_off = |record: &&[&[u8]]| {
            let key = format!("=filter.{}.", to_text(record[2]));
            self.without_filters.iter().any(|option| option.contains(&key))
        };
        Ok(fields.chunks_exact(3).filter(is_off).map(|record| record[0].to_vec()).collect())
    }

    /// `owner` and `day` must be fit for the name of a ref, and days must sort as text.
    pub fn keep(&self, owner: &str, day: &str, tree: &str) -> Result<()> {
        let name = format!("{REFS}/{owner}/{day}/{tree}");
        let point = || self.call(&["update-ref", &name, &format!("{tree}^{{tree}}")]).done();
        // A turn waits for this, and its first tree is usually here already.
        point().or_else(|_| self.disk().fetch(&[tree.to_owned()]).and_then(|()| point()))
    }

    /// Lets go of what was kept for these owners and days.
    pub fn forget(&self, is_over: impl Fn(&str, &str) -> bool) -> Result<()> {
        let names = self.call(&["for-each-ref", "--format=%(refname)", REFS]).lines()?;
        let is_doomed = |name: &&String| matches!(name.split('/').collect::<Vec<_>>()[..], [_, _, _, owner, day, _] if is_over(owner, day));
        let orders: String = names.iter().filter(is_doomed).map(|name| format!("delete {name}\n")).collect();
        if orders.is_empty() {
            return Ok(());
        }
        let writes = WriteQueue::of(&self.common_dir)?;
        let _lock = writes.lock()?;
        self.call(&["update-ref", "--stdin"]).input(orders.into_bytes()).done()
    }
}
