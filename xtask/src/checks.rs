//! The steps of `cargo xtask test`.

use std::fs;
use std::process::Command;
use std::time::Instant;

use crate::install::{self, Need};
use crate::process::{Result, cargo, command, npm, run};
use crate::{SKIP_UI_BUILD, bindings_test, build_folder, build_programs, root, windows};

struct Step {
    name: &'static str,
    needs: &'static [Need],
    run: fn(&Plan) -> Result,
}

const RUNNING_APP: &[Need] = &[Need::App, Need::TestPackages, Need::Screen];

/// Quick ones first.
const STEPS: [Step; 11] = [
    Step { name: "fmt", needs: &[], run: |_| run(&mut cargo(&["fmt", "--all", "--check"])) },
    Step { name: "lint", needs: &[Need::UiPackages], run: |_| run(&mut npm("ui", &["run", "lint"])) },
    Step { name: "svelte", needs: &[Need::UiPackages], run: |_| run(&mut npm("ui", &["run", "check"])) },
    Step { name: "ui", needs: &[Need::UiPackages], run: |_| run(&mut npm("ui", &["test"])) },
    Step { name: "bindings", needs: &[Need::App], run: |plan| plan.build(bindings_test()) },
    Step {
        name: "rust",
        needs: &[Need::App, Need::TestPackages],
        run: |plan| plan.build(cargo(&["test", "--workspace", "--no-fail-fast"])),
    },
    Step { name: "clippy", needs: &[Need::App], run: |_| clippy() },
    Step { name: "windows-check", needs: &[], run: |_| windows::check() },
    Step {
        name: "outside",
        needs: &[Need::App, Need::TestPackages],
        run: |plan| plan.node_tests("tests/outside"),
    },
    Step { name: "mcp", needs: RUNNING_APP, run: |plan| plan.node_tests("tests/mcp") },
    Step { name: "window", needs: RUNNING_APP, run: |plan| plan.node_tests("tests/window") },
];

/// Runs on after a failure, so that one run shows everything that is wrong.
pub fn run_steps(names: &[&str]) -> Result {
    let known = STEPS.map(|step| step.name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!("There is no step “{unknown}”. The steps are: {}.", known.join(", ")));
    }
    let steps: Vec<_> = STEPS.iter().filter(|step| names.is_empty() || names.contains(&step.name)).collect();
    let needs: Vec<_> = steps.iter().flat_map(|step| step.needs).copied().collect();
    install::ensure(&needs)?;

    let plan = Plan { shows_ui: needs.contains(&Need::Screen) };
    let mut summary = String::new();
    let mut failed = Vec::new();
    for step in steps {
        eprintln!("\n== {} ==", step.name);
        let started = Instant::now();
        let outcome = (step.run)(&plan);
        if let Err(message) = &outcome {
            eprintln!("{message}");
            failed.push(step.name);
        }
        let verdict = if outcome.is_ok() { "ok" } else { "FAILED" };
        summary += &format!("\n{:<14}{verdict:<7}{:>5} s", step.name, started.elapsed().as_secs());
    }
    eprintln!("{summary}");
    if failed.is_empty() {
        Ok(())
    } else {
        Err(format!("\nTo repeat: cargo xtask test {}", failed.join(" ")))
    }
}

struct Plan {
    shows_ui: bool,
}

impl Plan {
    /// The window tests must see the current UI. Every step agrees on that, or each would relink the app.
    fn build(&self, mut cargo: Command) -> Result {
        if self.shows_ui {
            cargo.env(SKIP_UI_BUILD, "0");
        }
        run(&mut cargo)
    }

    fn node_tests(&self, folder: &str) -> Result {
        self.build(build_programs())?;
        let entries =
            fs::read_dir(root().join(folder)).map_err(|error| format!("Cannot read {folder}: {error}"))?;
        let mut files: Vec<_> = entries
            .flatten()
            .map(|entry| format!("{folder}/{}", entry.file_name().display()))
            .filter(|file| file.ends_with(".test.mjs"))
            .collect();
        if files.is_empty() {
            return Err(format!("{folder} holds no *.test.mjs file."));
        }
        files.sort();
        run(command("node", &["--test", "--test-reporter=spec"])
            .args(files)
            .env("SCONCE_BUILD_DIR", build_folder()?))
    }
}

fn clippy() -> Result {
    // Building the UI again would make the other steps relink the app.
    run(cargo(&["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"])
        .env(SKIP_UI_BUILD, "1"))
}
