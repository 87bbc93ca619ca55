//! `window.json`: drafts and filters. They change with each key press, so they stay out of the log.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sconce_model::{ErrorCode, Result};

use crate::{Key, Store, encoding, files};

impl Store {
    fn memos_path(&self) -> PathBuf {
        self.root.join("window.json")
    }

    /// Damaged memos must not keep the window from opening.
    pub fn memos(&self) -> Result<BTreeMap<String, String>> {
        match files::read_json(&self.memos_path()) {
            Err(error) if error.code == ErrorCode::Damaged => Ok(BTreeMap::new()),
            memos => Ok(memos?.unwrap_or_default()),
        }
    }

    pub fn set_memo(&self, key: String, value: Option<String>) -> Result<()> {
        self.edit_memos(|memos| {
            memos.remove(&key);
            memos.extend(value.map(|value| (key, value)));
        })
    }

    /// A memo's key names the chat or project that it is about.
    pub(crate) fn forget_memos_about(&self, deleted: &Key) -> Result<()> {
        let id = match deleted {
            Key::Project(id) => id.as_str(),
            Key::Session(id) => id.as_str(),
            _ => return Ok(()),
        };
        self.edit_memos(|memos| memos.retain(|key, _| !key.split([':', '/']).any(|part| part == id)))
    }

    fn edit_memos(&self, edit: impl FnOnce(&mut BTreeMap<String, String>)) -> Result<()> {
        let is_open = self.memos_open.lock();
        if !*is_open {
            return Err(crate::closed());
        }
        let mut memos = self.memos()?;
        edit(&mut memos);
        files::replace(&self.memos_path(), &encoding::pretty(&encoding::to_value(&memos)))
    }
}
