//! `window.json`: drafts and filters. They change with each key press, so they stay out of the log.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sconce_model::{ErrorCode, Result};

use crate::{Store, encoding, files};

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
        let is_open = self.memos_open.lock();
        if !*is_open {
            return Err(crate::closed());
        }
        let mut memos = self.memos()?;
        memos.remove(&key);
        memos.extend(value.map(|value| (key, value)));
        files::replace(&self.memos_path(), &encoding::pretty(&encoding::to_value(&memos)))
    }
}
