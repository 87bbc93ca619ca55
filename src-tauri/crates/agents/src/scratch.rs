//! The private folder that holds one spawn's prompt and token.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::process::os;

pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub fn create(path: &Path) -> io::Result<Self> {
        os::create_private_folder(path)?;
        std::path::absolute(path).map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, name: &str, content: &str) -> io::Result<PathBuf> {
        let path = self.0.join(name);
        fs::write(&path, content)?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(error) = fs::remove_dir_all(&self.0) {
            tracing::warn!("Could not remove {}: {error}", self.0.display());
        }
    }
}
