//! Inside the engine, too, imports run only downward.

use std::fs;
use std::path::Path;

use crate::process::Result;
use crate::{read, root};

/// The engine's folders, lowest first. Each may use those before it.
const FOLDERS: &[&str] = &[
    "core",
    "settings",
    "board",
    "runners",
    "sessions",
    "widgets",
    "guards",
    "runtime",
    "search",
    "landing",
    "review",
    "automation",
    "integrations",
    "deletion",
    "planning",
    "transfer",
    "space",
    "views",
];
/// The only folder that gets the whole `Engine`. Its accessors lead everywhere, and would hide a circle.
const TOP: &str = "views";

pub fn faults() -> Result<Vec<String>> {
    let source = root().join("src-tauri/crates/engine/src");
    let mut faults = Vec::new();
    for file in files_below(&source)? {
        let relative = file.strip_prefix(&source).unwrap_or(&file);
        let steps: Vec<_> = relative.iter().filter_map(|step| step.to_str()).collect();
        faults.extend(faults_in(&steps, &read(&file)?));
    }
    Ok(faults)
}

fn files_below(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    let entries =
        fs::read_dir(folder).map_err(|error| format!("Cannot read {}: {error}", folder.display()))?;
    let mut files = Vec::new();
    for path in entries.flatten().map(|entry| entry.path()) {
        if path.is_dir() {
            files.extend(files_below(&path)?);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

/// The files beside `lib.rs` put the layers together, and may use them all.
fn faults_in(steps: &[&str], text: &str) -> Vec<String> {
    let [folder, _, ..] = steps else { return Vec::new() };
    let file = steps.join("/");
    let Some(level) = FOLDERS.iter().position(|known| known == folder) else {
        return vec![format!("{file} has no layer. Give its folder one in xtask/src/engine_layers.rs.")];
    };
    let depth = steps.len() - usize::from(file.ends_with("/mod.rs"));
    let to_the_root = "super::".repeat(depth);
    let code = text.split("#[cfg(test)]").next().unwrap_or(text);
    let paths = code.split("crate::").skip(1).chain(code.split(&to_the_root).skip(1));
    let imported =
        paths.map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(path));
    let is_allowed = |name: &&str| FOLDERS[..=level].contains(name) || (*folder == TOP && *name == "Engine");
    let fault = |name: &str| match name {
        "" => format!("{file} must name one folder after each `crate::`."),
        _ => format!("{file} may not use {name}. See docs/architecture.md."),
    };
    imported.filter(|name| !is_allowed(name)).map(fault).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_downward_imports_pass() {
        for (file, code, faults) in [
            ("runtime/pool/runner.rs", "use crate::board::tickets; use super::super::following;", 0),
            ("board/tickets.rs", "use crate::runtime::Runtime;", 1),
            ("board/tickets.rs", "fn f() { crate::views::count(1) }", 1),
            ("board/tickets.rs", "use super::super::runtime::Runtime;", 1),
            ("board/mod.rs", "use super::runtime::Runtime;", 1),
            ("board/tickets.rs", "use crate::{core::Core, runtime::Runtime};", 1),
            ("automation/autopilot.rs", "use crate::Engine;", 1),
            ("views/board.rs", "use crate::Engine;", 0),
            ("new/thing.rs", "", 1),
            ("startup.rs", "use crate::views::Views;", 0),
        ] {
            assert_eq!(faults_in(&file.split('/').collect::<Vec<_>>(), code).len(), faults, "{file}: {code}");
        }
    }
}
