//! Tauri's macros need an `OUT_DIR`, which only a package with a build script has.

fn main() {
    println!("cargo:rerun-if-changed=tauri.conf.json");
}
