//! Lock files name no registry of their author's, so that anyone can install from them.

use crate::process::{Result, output};
use crate::{read, root};

/// Cargo records this even when a mirror served the crate.
const USUAL_SOURCE: &str = r#"source = "registry+https://github.com/rust-lang/crates.io-index""#;

pub fn check() -> Result {
    let files = output("git", &["ls-files", "*Cargo.lock", "*package-lock.json"]).unwrap_or_default();
    if files.is_empty() {
        return Err("Git lists no lock files here.".into());
    }
    for file in files.lines() {
        if let Some(line) = read(&root().join(file))?.lines().map(str::trim).find(|line| names_a_source(line))
        {
            return Err(format!("{file} says where a package came from. Remove every line like: {line}"));
        }
    }
    Ok(())
}

fn names_a_source(line: &str) -> bool {
    line.starts_with(r#""resolved":"#) || (line.starts_with("source =") && line != USUAL_SOURCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_source_is_noticed_in_either_format() {
        assert!(names_a_source(r#""resolved": "https://packages.example/a-1.0.0.tgz","#));
        assert!(names_a_source(r#"source = "sparse+https://packages.example/""#));
        assert!(!names_a_source(USUAL_SOURCE));
    }
}
