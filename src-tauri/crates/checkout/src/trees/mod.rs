//! The files of a git checkout as trees: recording them, comparing them, and going back to them.
//! Neither HEAD nor the index is ever changed.

mod changes;
mod checkpoint;
mod disk;
mod footprint;
mod lookup;
mod nested;
mod recording;
mod restoring;
mod reversal;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sconce_model::Result;
use walkdir::WalkDir;

pub use self::changes::{Change, Entry};
use self::disk::LocalDisk;
pub use self::disk::{Disk, Mark, Obstacles, Replacements, Series};
pub use self::footprint::Footprint;
pub use self::lookup::InTree;
pub use self::nested::{is_in_repository, repositories_below};
pub use self::recording::{LARGEST_RECORDED, Recorded};
pub use self::reversal::{Left, Reversal, Step};
use crate::error::{file_failure, refusal};
use crate::files::{self, real_path, split_nul, to_path};
use crate::git::{Call, Git};
use crate::status::ScratchIndex;
use crate::{Repository, Worktree};

/// An agent's turn may be waiting.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// No hook or monitor is started, and no file of the repository's own index is written.
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.ignoreStat=false",
    "index.skipHash=true",
];
const BLANK: &str = "SCONCE_BLANK";

/// Paths are relative to `root`.
#[derive(Clone)]
pub struct Checkout {
    pub root: PathBuf,
    /// The only part that is looked at.
    pub subfolder: PathBuf,
    /// The git folder that all worktrees share.
    pub common_dir: PathBuf,
    git_dir: PathBuf,
    git: Git,
    worktree: Option<Worktree>,
    /// Options that switch off the filters which the repository itself configures.
    without_filters: Vec<String>,
    private_objects: Option<PathBuf>,
    /// The files of a worktree on another machine, and its subfolder in which agents work.
    elsewhere: Option<(Arc<dyn Disk>, PathBuf)>,
}

impl Checkout {
    /// Any folder, which may have come from anywhere. `None` if it is in no repository.
    pub fn open(git: &Git, folder: &Path) -> Result<Option<Self>> {
        let places =
            ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
        let found = git.call(folder, &places).run()?;
        if !found.succeeded()
            && found.said().contains("not a git repository")
            && !folder.join(".git").exists()
        {
            return Ok(None);
        }
        let found = found.checked()?.stdout;
        let mut lines = found.split(|&byte| byte == b'\n');
        let [root, git_dir, common_dir] =
            [(); 3].map(|()| real_path(&to_path(lines.next().unwrap_or_default())));
        let Ok(subfolder) = real_path(folder).strip_prefix(&root).map(Path::to_owned) else {
            return Ok(None);
        };
        // Git passes over a `.git` that is damaged, and would answer for the repository around it.
        if folder.join(".git").exists() && subfolder != Path::new("") {
            return Ok(None);
        }
        let without_filters = options_against_filters(git, folder)?;
        let git = git.clone();
        Ok(Some(Self {
            root,
            subfolder,
            common_dir,
            git_dir,
            git,
            worktree: None,
            without_filters,
            private_objects: None,
            elsewhere: None,
        }))
    }

    /// All of one of Sconce's worktrees, less its litter.
    pub fn of_worktree(worktree: &Worktree) -> Result<Self> {
        Ok(Self {
            root: worktree.root.clone(),
            git_dir: worktree.git_dir()?.to_owned(),
            worktree: Some(worktree.clone()),
            ..Self::of_history(&worktree.repository)
        })
    }

    /// For comparing what is committed.
    pub fn of_history(repository: &Repository) -> Self {
        Self {
            root: repository.root.clone(),
            subfolder: PathBuf::new(),
            common_dir: repository.common_dir.clone(),
            git_dir: repository.common_dir.clone(),
            git: repository.git.clone(),
            worktree: None,
            without_filters: Vec::new(),
            private_objects: None,
            elsewhere: None,
        }
    }

    /// A worktree that is on another machine. Its objects are in `repository`, and its files behind `disk`.
    pub fn elsewhere(repository: &Repository, disk: Arc<dyn Disk>) -> Self {
        Self { elsewhere: Some((disk, repository.subfolder.clone())), ..Self::of_history(repository) }
    }

    pub fn disk(&self) -> Arc<dyn Disk> {
        match &self.elsewhere {
            Some((disk, _)) => disk.clone(),
            None => Arc::new(LocalDisk(self.clone())),
        }
    }

    /// The same, but what it records goes to `folder`, so that looking writes nothing to the repository.
    pub fn with_private_objects(&self, folder: &Path) -> Result<Self> {
        let alternates = folder.join("info").join("alternates");
        if !alternates.exists() {
            sconce_process::os::create_private_folder(&folder.join("info")).map_err(file_failure(folder))?;
            files::write_whole(&alternates, self.common_dir.join("objects").as_os_str().as_encoded_bytes())?;
        }
        Ok(Self { private_objects: Some(folder.to_owned()), ..self.clone() })
    }

    pub fn is_worktree(&self) -> bool {
        self.worktree.is_some() || self.is_elsewhere()
    }

    pub fn is_elsewhere(&self) -> bool {
        self.elsewhere.is_some()
    }

    /// Where agents work, from `root`.
    pub fn working_subfolder(&self) -> &Path {
        match (&self.elsewhere, &self.worktree) {
            (Some((_, subfolder)), _) => subfolder,
            (_, Some(worktree)) => &worktree.repository.subfolder,
            _ => &self.subfolder,
        }
    }

    /// Where one of git's paths is on the disk, if that is this machine's.
    pub fn file(&self, path: &[u8]) -> PathBuf {
        self.root.join(to_path(path))
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>> {
        self.call(&["rev-parse", "--verify", "--quiet", "HEAD"]).answer()
    }

    pub fn empty_tree(&self) -> Result<String> {
        self.call(&["hash-object", "-t", "tree", "--stdin"]).input(Vec::new()).text()
    }

    /// `None` also where one of them is gone.
    pub fn merge_base(&self, a: &str, b: &str) -> Option<String> {
        self.call(&["merge-base", "--end-of-options", a, b]).text().ok()
    }

    pub fn has_object(&self, id: &str) -> bool {
        self.call(&["cat-file", "-e", "--end-of-options", id]).done().is_ok()
    }

    /// The commits, less merges, that `to` has and `from` lacks.
    pub fn count_commits(&self, from: &str, to: &str) -> Result<u32> {
        let range = format!("{from}..{to}");
        let counted =
            self.call(&["rev-list", "--count", "--no-merges", "--end-of-options", &range, "--"]).text()?;
        Ok(counted.parse().unwrap_or(0))
    }

    fn call(&self, args: &[&str]) -> Call<'_> {
        let options: Vec<_> =
            self.without_filters.iter().map(String::as_str).chain(args.iter().copied()).collect();
        // A partial clone would fetch what it lacks. The second stops versions that do not know the first.
        let offline =
            self.call_with_filters(&options).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        offline.limit(TIME_LIMIT)
    }

    /// For writing files, which a person asks for. They must come out as `git checkout` would leave them.
    fn call_with_filters(&self, args: &[&str]) -> Call<'_> {
        let args: Vec<_> =
            SETTINGS.iter().flat_map(|setting| ["-c", setting]).chain(args.iter().copied()).collect();
        let call = self.git.call(&self.root, &args).env("GIT_OPTIONAL_LOCKS", "0");
        let call = call.env("GIT_LITERAL_PATHSPECS", "1").env(BLANK, "");
        self.private_objects.iter().fold(call, |call, folder| call.env("GIT_OBJECT_DIRECTORY", folder))
    }

    fn call_on(&self, index: &ScratchIndex, args: &[&str]) -> Call<'_> {
        self.call(args).env("GIT_INDEX_FILE", &index.path)
    }

    /// The last arguments of a command that takes paths.
    fn pathspec(&self) -> impl Iterator<Item = &Path> {
        [Path::new("--"), &self.subfolder].into_iter().filter(|part| *part != Path::new(""))
    }
}

/// Git has no switch for all filters, so each is blanked by name. The user's own, such as Git LFS, stay.
fn options_against_filters(git: &Git, folder: &Path) -> Result<Vec<String>> {
    let listed = git.call(folder, &["config", "--list", "--name-only", "--show-scope", "-z"]).bytes()?;
    let fields: Vec<_> = split_nul(&listed).collect();
    let is_own_filter =
        |pair: &&[&[u8]]| matches!(pair[0], b"local" | b"worktree") && pair[1].starts_with(b"filter.");
    let option = |pair: &[&[u8]]| {
        let key = str::from_utf8(pair[1])
            .map_err(|_| refusal("A filter in .git/config has a name that is not text."))?;
        Ok(format!("--config-env={key}={BLANK}"))
    };
    fields.chunks_exact(2).filter(is_own_filter).map(option).collect()
}

/// Removes the private objects that were last recorded before `time`. Git renews one's time whenever it meets it again.
pub fn prune_objects(folder: &Path, time: SystemTime) {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    for file in
        files.filter(|file| file.metadata().is_ok_and(|facts| facts.modified().is_ok_and(|at| at < time)))
    {
        fs::remove_file(file.path()).ok();
    }
}
