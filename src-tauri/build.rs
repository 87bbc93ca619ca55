//! Builds the UI that the app embeds, so that a plain `cargo build` gives a whole app.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const UI_SOURCES: [&str; 5] =
    ["ui/src", "ui/svelte.config.js", "ui/index.html", "ui/package-lock.json", "ui/vite.config.js"];

fn main() {
    // Under `tauri dev` the page comes from Vite's server.
    if !tauri_build::is_dev() {
        prepare_ui();
    }
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    let attributes =
        tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*.json");
    tauri_build::try_build(attributes).expect("Tauri's configuration should be valid");
}

fn prepare_ui() {
    println!("cargo:rerun-if-env-changed=SCONCE_SKIP_UI_BUILD");
    if env::var("SCONCE_SKIP_UI_BUILD").is_ok_and(|value| value == "1") {
        fs::create_dir_all("ui/dist").expect("ui/dist should be writable");
        println!("cargo:rerun-if-changed=ui/dist");
        return;
    }
    for source in UI_SOURCES {
        println!("cargo:rerun-if-changed={source}");
    }
    // npm writes this file last.
    if !Path::new("ui/node_modules/.package-lock.json").exists() {
        // This keeps to the lock file. Vite is a dev dependency, which NODE_ENV=production would leave out.
        npm(&["install", "--no-save", "--include=dev", "--no-audit", "--no-fund"]);
    }
    npm(&["run", "build"]);
}

fn npm(arguments: &[&str]) {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir("ui")
        .status()
        .expect("npm should be installed: Node.js builds Sconce's UI");
    assert!(status.success(), "`npm {}` failed in ui/", arguments.join(" "));
}
