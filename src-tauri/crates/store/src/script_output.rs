//! What a ticket's last script printed. It is kept with the logs, since it may hold anything.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use sconce_model::Result;
use sconce_model::ids::{ProjectId, TicketKey};
use sconce_model::time::Time;

use crate::{Store, files};

impl Store {
    fn outputs_folder(&self) -> PathBuf {
        self.root.join("logs").join("checks")
    }

    fn output_path(&self, key: &TicketKey) -> PathBuf {
        self.outputs_folder().join(key.project.as_str()).join(format!("{}.log", key.id))
    }

    pub fn script_output(&self, key: &TicketKey) -> Result<String> {
        Ok(files::read(&self.output_path(key))?.unwrap_or_default())
    }

    pub fn save_script_output(&self, key: &TicketKey, output: &str) -> Result<()> {
        let path = self.output_path(key);
        files::create_folder_unsynced(files::parent(&path))?;
        files::write(&path, output).map(drop)
    }

    pub fn remove_script_output(&self, key: &TicketKey) -> Result<()> {
        files::remove_file(&self.output_path(key))
    }

    pub fn remove_script_output_before(
        &self,
        time: Time,
        is_needed: impl Fn(&TicketKey) -> bool,
    ) -> Result<()> {
        for project in files::list::<ProjectId>(&self.outputs_folder(), "")? {
            let folder = self.outputs_folder().join(project.as_str());
            for id in files::list(&folder, ".log").unwrap_or_default() {
                let key = TicketKey { project: project.clone(), id };
                let written = fs::metadata(self.output_path(&key)).and_then(|file| file.modified());
                if written.is_ok_and(|written| written < SystemTime::from(time)) && !is_needed(&key) {
                    self.remove_script_output(&key)?;
                }
            }
            if !self.index().projects.contains_key(&project) {
                // It fails unless the folder is empty.
                fs::remove_dir(folder).ok();
            }
        }
        Ok(())
    }
}
