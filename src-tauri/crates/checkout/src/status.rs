//! One scan of the files, from which everything else is staged and decided.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sconce_model::Result;
use tempfile::TempDir;

use crate::error::file_failure;
use crate::files::{GitPath, join_nul, to_text, to_texts};
use crate::git::{Call, Git};

/// The branch, its commit and the changed files, only for comparing with another report. It writes nothing.
pub fn status_report(git: &Git, folder: &Path) -> Result<Vec<u8>> {
    let arguments = ["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--no-ahead-behind"];
    git.call(folder, &arguments).bytes()
}

#[derive(Default)]
pub(crate) struct Status {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// `None` when HEAD's branch does not exist.
    pub commit: Option<String>,
    pub has_staged: bool,
    pub modified: Vec<GitPath>,
    pub deleted: Vec<GitPath>,
    pub unmerged: Vec<GitPath>,
    /// A repository inside the worktree is one entry, which ends in a slash.
    pub untracked: Vec<GitPath>,
    /// Submodules with uncommitted changes.
    pub edited_submodules: Vec<GitPath>,
    /// Only where they were asked for. A folder is one entry, which ends in a slash.
    pub ignored: Vec<GitPath>,
}

impl Status {
    /// What `git status` must be given, for [`Self::read`].
    pub const ARGUMENTS: [&str; 7] = [
        "status",
        "--porcelain=v2",
        "-z",
        "--branch",
        "--no-ahead-behind",
        "--no-renames",
        "--untracked-files=all",
    ];

    pub fn read(call: Call) -> Result<Self> {
        let mut status = Self::default();
        call.paths()?.iter().for_each(|record| status.add(record));
        Ok(status)
    }

    /// Stages what was found, but for nested repositories, and returns the index's tree.
    pub fn stage<'a>(&self, call: impl Fn(&[&str]) -> Call<'a>) -> Result<String> {
        let new_files = self.untracked.iter().filter(|path| !path.ends_with(b"/"));
        let present = join_nul(self.modified.iter().chain(&self.unmerged).chain(new_files));
        let steps = [
            (&["--force-remove"][..], join_nul(&self.deleted)),
            (&["--add", "--remove", "--replace"], present),
        ];
        for (options, paths) in steps.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            call(&["update-index"]).args(options).args(["-z", "--stdin"]).input(paths).done()?;
        }
        call(&["write-tree"]).text()
    }

    pub fn is_clean(&self) -> bool {
        let lists = [&self.modified, &self.deleted, &self.unmerged, &self.untracked];
        !self.has_staged && lists.iter().all(|list| list.is_empty())
    }

    pub fn nested_repositories(&self) -> Vec<String> {
        to_texts(self.untracked.iter().filter(|path| path.ends_with(b"/")))
    }

    /// One record of `--porcelain=v2`.
    fn add(&mut self, record: &[u8]) {
        let fields = |count| record.splitn(count, |&byte| byte == b' ').collect::<Vec<_>>();
        match fields(3)[..] {
            [b"#", b"branch.oid", id] if id != b"(initial)" => self.commit = Some(to_text(id)),
            [b"#", b"branch.head", name] if name != b"(detached)" => self.branch = Some(to_text(name)),
            [b"?", ..] => self.untracked.push(record[2..].to_vec()),
            [b"!", ..] => self.ignored.push(record[2..].to_vec()),
            [b"u", ..] => self.unmerged.extend(fields(11).last().map(|path| path.to_vec())),
            [b"1", &[in_index, in_files], _] => {
                let [_, _, submodule, .., path] = fields(9)[..] else { return };
                self.has_staged |= in_index != b'.';
                if submodule.contains(&b'M') {
                    self.edited_submodules.push(path.to_vec());
                }
                match in_files {
                    b'.' => {}
                    b'D' => self.deleted.push(path.to_vec()),
                    _ => self.modified.push(path.to_vec()),
                }
            }
            _ => {}
        }
    }
}

/// An index for git to work on in place of the user's. It goes when this is dropped.
pub(crate) struct ScratchIndex {
    pub path: PathBuf,
    /// By the clock that stamps files, which lags behind the system's.
    pub made_at: SystemTime,
    _folder: TempDir,
}

impl ScratchIndex {
    pub fn empty() -> Result<Self> {
        let folder = tempfile::tempdir().map_err(file_failure(&std::env::temp_dir()))?;
        let made_at =
            fs::metadata(&folder).and_then(|facts| facts.modified()).map_err(file_failure(folder.path()))?;
        Ok(Self { path: folder.path().join("index"), made_at, _folder: folder })
    }

    /// Git trusts a file's time stamp only if it is older than the index's, so the copy must not look newer.
    pub fn copy_of(git_dir: &Path) -> Result<Self> {
        let (index, scratch) = (git_dir.join("index"), Self::empty()?);
        let copy = || {
            let modified = fs::metadata(&index)?.modified()?;
            fs::copy(&index, &scratch.path)?;
            File::options().write(true).open(&scratch.path)?.set_modified(modified)
        };
        match copy() {
            // A repository has none before its first `git add`.
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(file_failure(&index)(error)),
            _ => Ok(scratch),
        }
    }
}
