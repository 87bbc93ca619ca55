//! What a repository's own files tell the CLIs: the programs that wait for trust, and the
//! instructions and deny rules that apply without it.

mod files;
mod guidance;
mod programs;
mod settings;

use std::path::{Path, PathBuf};

use crate::{Environment, environment};

pub(crate) use files::{json, toml, under as files_under};
pub use programs::repository_programs;

/// The folders whose configuration a CLI reads when it runs in `cwd`.
pub(crate) struct Repository {
    pub cwd: PathBuf,
    /// The top of the git worktree, or `cwd` outside one.
    pub root: PathBuf,
    /// From `cwd` upwards. The home folder and those above it hold the user's own configuration.
    pub folders: Vec<PathBuf>,
}

impl Repository {
    pub fn at(cwd: &Path, home: Option<&Path>) -> Self {
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let (cwd, home) = (real(cwd), home.map(real));
        let is_users = |folder: &Path| home.as_ref().is_some_and(|home| home.starts_with(folder));
        let folders: Vec<_> =
            cwd.ancestors().take_while(|folder| !is_users(folder)).map(Path::to_owned).collect();
        let root = folders.iter().find(|folder| is_root(folder)).unwrap_or(&cwd).clone();
        Self { cwd, root, folders }
    }

    /// `None` in the home folder, where all configuration is the user's own.
    pub fn untrusted(cwd: &Path, variables: &Environment) -> Option<Self> {
        Some(Self::at(cwd, environment::home(variables))).filter(|repository| !repository.folders.is_empty())
    }

    /// From `cwd` up to the root.
    pub fn own_folders(&self) -> impl DoubleEndedIterator<Item = &PathBuf> {
        self.folders.iter().filter(|folder| folder.starts_with(&self.root))
    }

    /// Outside git, nothing stops a CLI's search for its project.
    pub fn searched_folders(&self) -> impl DoubleEndedIterator<Item = &PathBuf> {
        let is_bounded = is_root(&self.root);
        self.folders.iter().filter(move |folder| !is_bounded || folder.starts_with(&self.root))
    }

    /// For a linked worktree, the repository's first one.
    fn main_worktree(&self) -> Option<PathBuf> {
        let link = files::text(&self.root.join(".git")).ok()?;
        let own = self.root.join(link.strip_prefix("gitdir:")?.trim());
        let common = own.join(files::text(&own.join("commondir")).ok()?.trim());
        Some(dunce::canonicalize(common).ok()?.parent()?.to_owned())
    }

    /// Claude shares the main worktree's local settings with the others.
    pub fn claude_settings(&self) -> Vec<PathBuf> {
        const LOCAL: &str = ".claude/settings.local.json";
        let own =
            self.own_folders().flat_map(|folder| [".claude/settings.json", LOCAL].map(|f| folder.join(f)));
        own.chain(self.main_worktree().map(|main| main.join(LOCAL))).collect()
    }

    /// A file outside this worktree is named from its own, so a worktree inside another names it alike.
    fn name_of(&self, file: &Path) -> String {
        let top = [&*self.root].into_iter().chain(file.ancestors().filter(|folder| is_root(folder)));
        let above = self.root.ancestors().enumerate();
        let (steps_up, inside) = (top.map(|folder| (0, folder)).chain(above))
            .find_map(|(steps_up, folder)| Some((steps_up, file.strip_prefix(folder).ok()?)))
            .unwrap_or((0, file));
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        "../".repeat(steps_up) + &names.join("/")
    }
}

fn is_root(folder: &Path) -> bool {
    folder.join(".git").exists()
}
