//! Folder paths as people type and paste them.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Accepts surrounding space and quotes, a leading `~` and trailing slashes.
pub fn from_typed(typed: &str, home: Option<&Path>) -> Result<PathBuf> {
    let typed = typed.trim();
    let unquoted = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(|(open, close)| typed.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(typed);
    if unquoted.is_empty() {
        return Err(Error::invalid("folder", "Choose a folder, or let Sconce manage one."));
    }
    let path = match (Path::new(unquoted).strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(unquoted),
    };
    if !path.is_absolute() {
        let message =
            format!("“{unquoted}” is a relative path. Give the folder’s full path, or start with ~.");
        return Err(Error::invalid("folder", message));
    }
    Ok(path.components().collect())
}

/// The path with the home folder shortened to `~`.
pub fn for_display(path: &Path, home: Option<&Path>) -> String {
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").join(rest).components().collect::<PathBuf>().display().to_string(),
        None => path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(windows)]
    #[test]
    fn drives_and_shares_are_full_paths() {
        let read = |typed| from_typed(typed, Some(Path::new(r"C:\Users\example"))).ok();
        for (typed, folder) in [
            (r#""D:\my code\""#, r"D:\my code"),
            ("D:/my code/", r"D:\my code"),
            (r"~\shop", r"C:\Users\example\shop"),
            (r"\\server\share\shop\", r"\\server\share\shop"),
        ] {
            assert_eq!(read(typed).unwrap().to_str(), Some(folder), "{typed}");
        }
        assert_eq!((read("D:shop"), read(r"\shop")), (None, None));
    }

    #[cfg(unix)]
    #[test]
    fn typed_paths_give_the_same_folder() {
        let home = Path::new("/home/example");
        for typed in [
            "/home/example/my code",
            "~/my code",
            " ~/my code/ \r\n",
            "\"/home/example/my code/\"",
            "'~/my code'",
            "“~/my code”",
            "/home//example/./my code//",
        ] {
            let path = from_typed(typed, Some(home)).unwrap();
            assert_eq!(path.to_str(), Some("/home/example/my code"), "{typed}");
            assert_eq!(for_display(&path, Some(home)), "~/my code");
        }
    }

    #[test]
    fn relative_paths_are_refused_by_name() {
        for typed in ["code/shop", "./shop", "~other/shop"] {
            assert!(from_typed(typed, Some(Path::new("/h"))).unwrap_err().message.contains(typed));
        }
    }
}
