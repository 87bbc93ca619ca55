//! The conversations that Claude Code and Codex have saved on disk. Their files are only read, and a
//! CLI may be writing to them meanwhile.

mod claude;
mod claude_rows;
mod codex;
mod codex_rows;
mod lines;
#[cfg(test)]
mod tests;
mod timeline;

use std::io;
use std::path::{Path, PathBuf};

use sconce_model::agent::ProviderKind;
use sconce_model::time::Time;

pub use self::timeline::{NewTurns, SavedTurn, Timeline};
use crate::{Cli, environment};

/// A conversation that a person began outside Sconce.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// What the CLI resumes it by.
    pub id: String,
    /// The name that it has in the CLI, or else its first message.
    pub title: String,
    pub folder: PathBuf,
    pub last_active: Time,
}

/// Those that began in `folder` or below it. Subagents' and Sconce's own are left out.
pub fn list(cli: &Cli, folder: &Path) -> Vec<Summary> {
    let folder = Folder::new(folder);
    match (cli.kind, home_of(cli)) {
        (ProviderKind::Claude, Some(home)) => claude::list(&home, &folder),
        (ProviderKind::Codex, Some(home)) => codex::list(&home, &folder),
        _ => Vec::new(),
    }
}

/// The files of one conversation.
pub enum Files {
    Claude(PathBuf),
    Codex(Vec<codex::Segment>),
}

impl Files {
    /// `None` where the CLI has no such conversation, or is not one whose files Sconce can read.
    pub fn find(cli: &Cli, conversation: &str) -> Option<Self> {
        // An id is never a path.
        uuid::Uuid::try_parse(conversation).ok()?;
        match cli.kind {
            ProviderKind::Claude => claude::find(&home_of(cli)?, conversation).map(Self::Claude),
            ProviderKind::Codex => codex::find(&home_of(cli)?, conversation).map(Self::Codex),
            _ => None,
        }
    }

    /// In bytes. It changes whenever something is said.
    pub fn size(&self) -> u64 {
        let size_of = |path: &Path| path.metadata().map_or(0, |file| file.len());
        match self {
            Self::Claude(path) => size_of(path),
            Self::Codex(segments) => segments.iter().map(|segment| size_of(&segment.path)).sum(),
        }
    }

    /// Without what was rewound, and with what came before a compaction.
    pub fn read(&self) -> io::Result<Timeline> {
        match self {
            Self::Claude(path) => claude_rows::read(path),
            Self::Codex(segments) => codex_rows::read(segments),
        }
    }
}

/// The folder in which the CLI keeps its settings and conversations.
pub(crate) fn home_of(cli: &Cli) -> Option<PathBuf> {
    let (variable, usual) = match cli.kind {
        ProviderKind::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
        ProviderKind::Codex => ("CODEX_HOME", ".codex"),
        _ => return None,
    };
    let chosen = environment::variable(&cli.environment, variable).map(PathBuf::from);
    chosen.or_else(|| Some(environment::home(&cli.environment)?.join(usual)))
}

/// A folder as it was named, and with its links followed. A CLI may have recorded either.
struct Folder {
    spellings: [PathBuf; 2],
}

impl Folder {
    fn new(path: &Path) -> Self {
        Self { spellings: [path.to_owned(), dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())] }
    }

    fn holds(&self, path: &Path) -> bool {
        let is_inside = |path: &Path| self.spellings.iter().any(|folder| path.starts_with(folder));
        path.is_absolute()
            && (is_inside(path) || dunce::canonicalize(path).is_ok_and(|real| is_inside(&real)))
    }
}

fn modified_at(path: &Path) -> Time {
    path.metadata().and_then(|file| file.modified()).map(Time::from).unwrap_or_default()
}
