//! Programs from conda-forge, kept in the target folder.

use std::path::PathBuf;
use std::process::Command;

use crate::process::{Result, command, on_path, run};

/// The program on the PATH, else this version of its package.
pub fn program(name: &str, version: &str) -> Result<Command> {
    if on_path(name) {
        return Ok(command(name, &[]));
    }
    let folder = install(&format!("{name}-{version}"), &[format!("{name}={version}")])?;
    let inside = if cfg!(windows) { "Library/bin" } else { "bin" };
    Ok(command(folder.join(inside).join(name), &[]))
}

pub fn folder(name: &str) -> Result<PathBuf> {
    Ok(crate::target_folder()?.join("tools").join(name))
}

/// Gives the folder that holds the packages. What they depend on is left out.
pub fn install(name: &str, packages: &[String]) -> Result<PathBuf> {
    let folder = folder(name)?;
    let finished = folder.join("installed");
    if finished.exists() {
        return Ok(folder);
    }
    if !on_path("micromamba") {
        return Err(format!("{name} is missing. Install it, or micromamba, which can fetch it."));
    }
    let create = ["create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge", "--prefix"];
    run(command("micromamba", &create).arg(&folder).args(packages))?;
    crate::write(&finished, "").map(|()| folder)
}
