//! Every CLI is started so that it asks. The mode decides here which questions reach a person,
//! so a mode means the same on each CLI, and Full access needs no flag that a CLI refuses to root.

use std::path::{Component, Path, PathBuf};

use sconce_model::agent::{PermissionMode, ToolKind};

/// Editing these runs commands later, or changes what a CLI asks about.
const GUARDED_NAMES: &[&str] =
    &[".git", ".claude", ".codex", ".gemini", ".opencode", ".mcp.json", "opencode.json", "opencode.jsonc"];

pub(crate) struct Permissions {
    pub mode: PermissionMode,
    pub cwd: PathBuf,
}

impl Permissions {
    /// `paths` are the files that an edit would change.
    pub fn allow_unasked(&self, kind: ToolKind, paths: &[PathBuf]) -> bool {
        match (self.mode, kind) {
            (PermissionMode::Full, _) | (_, ToolKind::Sconce) => true,
            (PermissionMode::Edits, ToolKind::Edit) => {
                !paths.is_empty() && paths.iter().all(|path| self.is_project_file(path))
            }
            _ => false,
        }
    }

    fn is_project_file(&self, path: &Path) -> bool {
        let Ok(project) = self.cwd.canonicalize() else { return false };
        // A CLI may expand `~`, which would read here as a folder in the project.
        if path.starts_with("~") {
            return false;
        }
        let Some(path) = resolve(&project.join(path)) else { return false };
        let is_ordinary = |part: Component| match part {
            Component::Normal(name) => {
                !GUARDED_NAMES.iter().any(|guarded| name.eq_ignore_ascii_case(guarded))
            }
            _ => false,
        };
        path.strip_prefix(project).is_ok_and(|inside| inside.components().all(is_ordinary))
    }
}

/// Follows links in the part of `path` that exists. `None` for a link that leads nowhere yet, and for `..`,
/// which one CLI applies before following a link and another after.
fn resolve(path: &Path) -> Option<PathBuf> {
    if path.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn accept_edits_covers_only_ordinary_files_in_the_project() {
        let (project, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        symlink(outside.path(), project.path().join("link")).unwrap();
        symlink(outside.path().join("absent"), project.path().join("dangling")).unwrap();
        let permissions = Permissions { mode: PermissionMode::Edits, cwd: project.path().into() };
        let allows = |paths: &[&str]| {
            permissions.allow_unasked(ToolKind::Edit, &paths.iter().map(PathBuf::from).collect::<Vec<_>>())
        };

        assert!(allows(&["new/folder/a.txt", ".gitignore", project.path().join("b.txt").to_str().unwrap()]));
        for path in
            ["../a", "new/../../a", "/etc/hosts", "~/a", "link/a", "dangling", ".git/hooks/a", "x/.Claude/a"]
        {
            assert!(!allows(&["fine.txt", path]), "{path}");
        }
        assert!(!allows(&[]));
        assert!(!permissions.allow_unasked(ToolKind::Shell, &["fine.txt".into()]));
    }
}
