//! Type-checks the crates that have per-OS code for Windows.

use std::path::{Path, PathBuf};

use crate::process::{Result, cargo, command, on_path, output, run};

const TARGET: &str = "x86_64-pc-windows-msvc";
const CRATES: [&str; 4] = ["sconce-model", "sconce-store", "sconce-agents", "sconce-engine"];

pub fn check() -> Result {
    let mut check = cargo(&["check", "--target", TARGET]);
    check.args(CRATES.iter().flat_map(|name| ["--package", name]));
    // Nothing is linked, so SQLite need not be compiled for the other system.
    check.env("LIBSQLITE3_SYS_USE_PKG_CONFIG", "1").env("SQLITE3_LIB_DIR", ".");
    if let Some(sysroot) = standard_library()? {
        // With `--target`, these flags do not reach build scripts and macros, which stay shared.
        check.env("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={}", sysroot.display()));
    }
    run(&mut check)
}

/// Gets Windows' standard library, and says where it is if that is outside the toolchain.
fn standard_library() -> Result<Option<PathBuf>> {
    let holds_it = |sysroot: &Path| sysroot.join("lib/rustlib").join(TARGET).is_dir();
    let rustc = |arguments| output("rustc", arguments).ok_or("Cannot run rustc.");
    if holds_it(Path::new(&rustc(&["--print", "sysroot"])?)) {
        return Ok(None);
    }
    let banner = rustc(&["--version"])?;
    let version = banner.split(' ').nth(1).ok_or("rustc printed no version.")?;
    let sysroot = crate::build_folder()?.join(format!("windows-std-{version}"));
    if holds_it(&sysroot) {
        return Ok(Some(sysroot));
    }
    if run(&mut command("rustup", &["target", "add", TARGET])).is_ok() {
        return Ok(None);
    }
    if !on_path("micromamba") {
        return Err(format!(
            "Rust's standard library for {TARGET} is missing. Install rustup or micromamba."
        ));
    }
    let package = format!("rust-std-{TARGET}={version}");
    let create =
        ["create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge", &package, "--prefix"];
    run(command("micromamba", &create).arg(&sysroot))?;
    Ok(Some(sysroot))
}
