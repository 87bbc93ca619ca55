//! Attached files. One waits in `uploads/` as part of a draft, and moves to its chat when it is sent.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use sconce_model::ids::{SessionId, UploadId};
use sconce_model::time::Time;
use sconce_model::{Error, Result};

use crate::commit::warn;
use crate::files::{self, At};
use crate::{Store, Tx, key, os};

const DRAFT_LIFE: Duration = Duration::from_secs(30 * 86_400);

impl Store {
    /// With no chat, where it waits.
    pub fn upload_path(&self, chat: Option<&SessionId>, id: &UploadId) -> PathBuf {
        let holder = chat.map_or_else(|| self.root.clone(), |chat| key::session_folder(&self.root, chat));
        holder.join("uploads").join(id.as_str())
    }

    pub fn add_upload(&self, id: &UploadId, content: &[u8]) -> Result<()> {
        files::write_synced(&self.upload_path(None, id), content)
    }

    pub fn read_upload(&self, chat: Option<&SessionId>, id: &UploadId) -> Result<Vec<u8>> {
        let path = self.upload_path(chat, id);
        fs::read(&path).at("read", &path)
    }

    pub fn discard_upload(&self, id: &UploadId) -> Result<()> {
        files::remove_file(&self.upload_path(None, id))
    }

    /// With the folders that were made for them.
    pub(crate) fn take_back_copies(&self, copies: &[PathBuf]) {
        for copy in copies {
            warn(files::remove_file(copy));
            files::remove_emptied_folders(copy, &self.root);
        }
    }

    pub fn discard_forgotten_uploads(&self, now: Time) -> Result<()> {
        for id in files::list::<UploadId>(&self.root.join("uploads"), "")? {
            let added = fs::metadata(self.upload_path(None, &id)).and_then(|file| file.modified());
            if added.is_ok_and(|added| added + DRAFT_LIFE < SystemTime::from(now)) {
                self.discard_upload(&id)?;
            }
        }
        Ok(())
    }
}

impl Tx<'_> {
    /// Gives the chat a copy, so that the draft keeps its own if the change is refused. Gives its size.
    pub fn give_upload(&mut self, chat: &SessionId, id: &UploadId, name: &str) -> Result<u64> {
        let (waiting, own) = (self.store.upload_path(None, id), self.store.upload_path(Some(chat), id));
        if !waiting.is_file() {
            return Err(Error::invalid("files", format!("“{name}” is no longer there. Attach it again.")));
        }
        self.copies.extend((!own.exists()).then(|| own.clone()));
        files::create_folder(files::parent(&own))?;
        let size = fs::copy(&waiting, &own).at("copy", &waiting)?;
        os::sync_file(&own).at("save", &own)?;
        files::sync_folder(files::parent(&own)).map(|()| size)
    }
}
