//! The steps of `cargo xtask test`.

use std::fs;
use std::process::Command;
use std::time::{Instant, SystemTime};

use crate::install::{self, Need};
use crate::process::{Result, cargo, command, npm, run};
use crate::{SKIP_UI_BUILD, bindings_test, build_folder, build_programs, conda, cross, layers, locks, root};

struct Step {
    name: &'static str,
    needs: &'static [Need],
    run: fn(&Plan) -> Result,
}

const NO_WINDOW: &[Need] = &[Need::App, Need::TestPackages];
const RUNNING_APP: &[Need] = &[Need::App, Need::TestPackages, Need::Screen];

/// The tests that start agent CLIs are compiled on Linux only.
const RUST_TESTS: &[Need] = if cfg!(target_os = "linux") { NO_WINDOW } else { &[Need::App] };

/// The steps that also run on Windows and macOS.
const PORTABLE: [&str; 7] = ["fmt", "layers", "locks", "ui", "bindings", "rust", "clippy"];
/// Too slow for every run.
const ONLY_BY_NAME: &str = "cross-check-app";

/// Quick ones first.
const STEPS: &[Step] = &[
    Step { name: "fmt", needs: &[], run: |_| run(&mut cargo(&["fmt", "--all", "--check"])) },
    Step { name: "layers", needs: &[], run: |_| layers::check() },
    Step { name: "locks", needs: &[], run: |_| locks::check() },
    Step { name: "workflows", needs: &[], run: |_| run(&mut conda::program("actionlint", "1.7.12")?) },
    Step { name: "unused", needs: &[Need::UiPackages], run: |_| unused_dependencies() },
    Step { name: "lint", needs: &[Need::UiPackages], run: |_| run(&mut npm("ui", &["run", "lint"])) },
    Step { name: "svelte", needs: &[Need::UiPackages], run: |_| run(&mut npm("ui", &["run", "check"])) },
    Step { name: "ui", needs: &[Need::UiPackages], run: |_| run(&mut npm("ui", &["test"])) },
    Step { name: "bindings", needs: &[Need::App], run: |plan| plan.build(bindings_test()) },
    Step {
        name: "rust",
        needs: RUST_TESTS,
        run: |plan| plan.build(cargo(&["test", "--workspace", "--no-fail-fast"])),
    },
    Step { name: "clippy", needs: &[Need::App], run: |_| clippy() },
    Step { name: "cross-check", needs: &[], run: |_| cross::check_command_line() },
    Step { name: ONLY_BY_NAME, needs: &[Need::WindowsResources], run: |_| cross::check_everything() },
    Step { name: "outside", needs: NO_WINDOW, run: |plan| plan.node_tests("tests/outside") },
    Step { name: "faults", needs: NO_WINDOW, run: |plan| plan.node_tests("tests/faults") },
    Step { name: "mcp", needs: RUNNING_APP, run: |plan| plan.node_tests("tests/mcp") },
    Step { name: "window", needs: RUNNING_APP, run: |plan| plan.node_tests("tests/window") },
];

/// Runs on after a failure, so that one run shows everything that is wrong.
pub fn run_steps(names: &[&str]) -> Result {
    let steps = STEPS.iter().filter(|step| cfg!(target_os = "linux") || PORTABLE.contains(&step.name));
    let known: Vec<_> = steps.clone().map(|step| step.name).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!(
            "There is no step “{unknown}” on this system. The steps are: {}.",
            known.join(", ")
        ));
    }
    let is_wanted = |name| if names.is_empty() { name != ONLY_BY_NAME } else { names.contains(&name) };
    let steps: Vec<_> = steps.filter(|step| is_wanted(step.name)).collect();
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
        summary += &format!("\n{:<17}{verdict:<7}{:>5} s", step.name, started.elapsed().as_secs());
    }
    eprintln!("{summary}");
    if failed.is_empty() {
        Ok(())
    } else {
        Err(format!("\nTo repeat: cargo xtask test {}", failed.join(" ")))
    }
}

/// The `faults` step at full length. With no seed, each run tries new moments.
pub fn run_long_faults(seed: Option<&str>) -> Result {
    let new_seed = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().to_string();
    let seed = seed.map_or_else(new_seed, str::to_owned);
    install::ensure(NO_WINDOW)?;
    run(&mut build_programs())?;
    eprintln!("Seed {seed}");
    run(node_tests("tests/faults")?.env("SCONCE_FAULTS_LONG", "1").env("SCONCE_FAULTS_SEED", &seed))
        .map_err(|message| format!("{message}\nTo repeat: cargo xtask faults --seed {seed}"))
}

/// Builds nothing, so that only what was installed is tested.
pub fn run_main_job(program: &str) -> Result {
    install::ensure(&[Need::TestPackages, Need::Screen])?;
    let mut node = command("node", &["--test", "--test-reporter=spec", "tests/window/main-job.test.mjs"]);
    run(node.env("SCONCE_APP", program))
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
        run(&mut node_tests(folder)?)
    }
}

fn node_tests(folder: &str) -> Result<Command> {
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
    let mut node = command("node", &["--test", "--test-reporter=spec"]);
    node.args(files).env("SCONCE_BUILD_DIR", build_folder()?);
    Ok(node)
}

fn unused_dependencies() -> Result {
    // Under these it takes itself for a subcommand of cargo, and skips an argument.
    run(conda::program("cargo-machete", "0.9.1")?.env_remove("CARGO").env_remove("CARGO_PKG_NAME"))?;
    run(&mut npm("ui", &["run", "unused"]))
}

fn clippy() -> Result {
    // Building the UI again would make the other steps relink the app.
    run(cargo(&["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"])
        .env(SKIP_UI_BUILD, "1"))
}
