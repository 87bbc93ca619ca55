use std::path::Path;
use std::{fs, io};

use sconce_model::{Error, Result};

use crate::refusal;

const LARGEST_BYTES: u64 = 200_000_000;

pub fn unreadable(path: &Path, cause: io::Error) -> Error {
    refusal(match cause.kind() {
        io::ErrorKind::NotFound => format!("There is no file or folder {}.", path.display()),
        _ => format!("Cannot read {}: {cause}.", path.display()),
    })
}

pub fn size(path: &Path) -> Result<u64> {
    let facts = fs::metadata(path).map_err(|cause| unreadable(path, cause))?;
    if !facts.is_file() {
        return Err(refusal(format!("{} is not a plain file. Save it as one first.", path.display())));
    }
    Ok(facts.len())
}

pub fn check_size(path: &Path, bytes: u64) -> Result<()> {
    if bytes > LARGEST_BYTES {
        return Err(refusal(format!("{} is larger than 200 MB. Import it in parts.", path.display())));
    }
    Ok(())
}

/// With every line ended by `\n`.
pub fn text(path: &Path) -> Result<String> {
    check_size(path, size(path)?)?;
    let bytes = fs::read(path).map_err(|cause| unreadable(path, cause))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(refusal(format!(
            "{} is not UTF-8 text. Save it again as UTF-8: in a spreadsheet, choose Save As and “CSV UTF-8”.",
            path.display()
        )));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
