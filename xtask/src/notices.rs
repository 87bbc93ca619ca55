//! The licences of the crates and npm packages that the two programs are made from.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::process::{Result, cargo, metadata, npm, printed_by};

/// How their names start. A third-party file covers code that a package has copied in.
const LICENCE_FILES: [&str; 6] = ["LICEN", "UNLICEN", "COPYING", "COPYRIGHT", "NOTICE", "THIRD"];

/// Each text appears once, under the packages that carry it.
pub fn text() -> Result<String> {
    let mut by_licence = BTreeMap::<String, BTreeSet<String>>::new();
    for package in crates()?.iter().chain(&npm_packages()?) {
        let word = |path: &str| package.pointer(path).and_then(Value::as_str);
        let manifest = word("/manifest_path").and_then(|file| Path::new(file).parent());
        let folder = manifest.or(word("/path").map(Path::new)).ok_or("A package has no folder.")?;
        let source = word("/repository").or(word("/repository/url"));
        let heading = [word("/name"), word("/version"), word("/license"), source];
        let heading = Vec::from_iter(heading.into_iter().flatten()).join("  ");
        by_licence.entry(licence_in(folder)).or_default().insert(heading);
    }
    let section = |(licence, packages): (String, BTreeSet<String>)| {
        format!("\n{}\n{}\n\n{licence}\n", "=".repeat(80), Vec::from_iter(packages).join("\n"))
    };
    let sections: String = by_licence.into_iter().map(section).collect();
    Ok(format!("Sconce is built with these packages. Each line gives a licence and the source.\n{sections}"))
}

fn crates() -> Result<Vec<Value>> {
    let mut tree = cargo(&["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]);
    let linked = printed_by(tree.args(["--package=sconce-desktop", "--package=sconce"]))?;
    let is_shipped = |package: &&Value| {
        let [name, version] = ["name", "version"].map(|key| package[key].as_str().unwrap_or_default());
        let is_it = |line: &str| line.split(' ').take(2).eq([name, &format!("v{version}")]);
        package["source"].is_string() && linked.lines().any(is_it)
    };
    let all = metadata(&["--filter-platform", "host-tuple"])?;
    Ok(all["packages"].as_array().into_iter().flatten().filter(is_shipped).cloned().collect())
}

fn npm_packages() -> Result<Vec<Value>> {
    let json = printed_by(&mut npm("ui", &["query", ":root .prod"]))?;
    serde_json::from_str(&json).map_err(|error| format!("Cannot read npm's list of packages: {error}"))
}

fn licence_in(folder: &Path) -> String {
    let is_licence = |file: &fs::DirEntry| {
        let name = file.file_name().to_string_lossy().to_uppercase();
        LICENCE_FILES.iter().any(|start| name.starts_with(start))
    };
    let files = fs::read_dir(folder).into_iter().flatten().flatten().filter(is_licence);
    let texts: BTreeSet<_> = files.filter_map(|file| fs::read(file.path()).ok()).collect();
    if texts.is_empty() {
        return "These are published without a licence file. Their source has the text.".into();
    }
    Vec::from_iter(texts.iter().map(|text| String::from_utf8_lossy(text).trim().to_owned())).join("\n\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_is_shipped_is_named_with_its_licence() {
        let text = super::text().unwrap();
        let names = |package: &str| text.contains(&format!("\n{package}  "));
        for shipped in ["tauri", "clap_complete", "svelte", "@fontsource-variable/inter"] {
            assert!(names(shipped), "{shipped}");
        }
        for other in ["proptest", "eslint", "sconce-model", "sconce-ui"] {
            assert!(!names(other), "{other}");
        }
        assert!(text.contains("SIL OPEN FONT LICENSE") && text.contains("Apache License"));
        assert!(text.contains("Third-party notices for @mermaid-js/core"));
    }
}
