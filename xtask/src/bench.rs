//! `cargo xtask bench`.

use crate::install::{self, Need};
use crate::process::{Result, command, run};
use crate::{SKIP_UI_BUILD, build_programs, target_folder};

const PARTS: [(&str, &[Need]); 14] = [
    ("serve", &[]),
    ("start", &[]),
    ("backlog", &[Need::Backlog]),
    ("launch", &[Need::Screen]),
    ("window", &[Need::Screen]),
    ("web", &[Need::Browser]),
    ("waits", &[]),
    ("landing", &[]),
    ("checkpoints", &[]),
    ("first-word", &[Need::Screen]),
    ("diff", &[Need::Screen]),
    ("github", &[]),
    ("runners", &[Need::Sshd]),
    ("year", &[]),
];

/// Each word is a part, or a number of tickets.
pub fn measure(words: &[&str]) -> Result {
    if !cfg!(target_os = "linux") {
        return Err("The benchmark needs Linux.".into());
    }
    let is_size = |word: &str| word.parse().is_ok_and(|size: u32| (100..=1_000_000).contains(&size));
    let names: Vec<_> = words.iter().filter(|word| !is_size(word)).collect();
    let known = PARTS.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!(
            "“{unknown}” is neither a size from 100 to 1000000 nor a part. The parts are: {}.",
            known.join(", ")
        ));
    }
    let parts = PARTS.iter().filter(|(name, _)| names.is_empty() || names.contains(&name));
    let needs = parts.flat_map(|(_, needs)| *needs).copied().chain([Need::App, Need::TestPackages]);
    install::ensure(&needs.collect::<Vec<_>>())?;
    run(build_programs().arg("--release").env(SKIP_UI_BUILD, "0"))?;
    let release = target_folder()?.join("release");
    run(command("node", &["tests/bench/main.mjs"]).args(words).env("SCONCE_BUILD_DIR", release))
}
