//! Claude Code loads its settings and skills again whenever one of their files changes. Trust covers only the
//! programs that the folder had at the start, so it must not do that once a merge or a command has brought others.

use std::path::PathBuf;

use sconce_model::agent::PermissionMode;
use sconce_model::trust::RepositoryProgram;
use serde_json::{Value, json};

use super::claude_tools;
use crate::chat::Chat;
use crate::{Launch, repository_programs};

pub(super) const CALLBACK: &str = "reloads";

pub(super) struct ReloadGuard {
    cwd: PathBuf,
    /// Sorted.
    trusted: Vec<RepositoryProgram>,
    /// Full access implies trust, but not in a process that was started for a message that is still being typed.
    ends_at_first_prompt: bool,
    has_ended: bool,
}

impl ReloadGuard {
    /// `None` without trust, where Claude reads none of the folder's settings.
    pub fn of(launch: &Launch) -> Option<Self> {
        let has_full_access = launch.permissions == PermissionMode::Full;
        launch.trusted.then(|| Self {
            cwd: launch.cwd.clone(),
            trusted: if has_full_access { Vec::new() } else { repository_programs(&launch.cwd) },
            ends_at_first_prompt: has_full_access,
            has_ended: false,
        })
    }

    /// For `initialize`. It matches every source, since a change to the user's settings also loads the folder's.
    pub fn hook() -> Value {
        json!([{"hookCallbackIds": [CALLBACK]}])
    }

    pub fn note_prompt(&mut self) {
        self.has_ended = self.ends_at_first_prompt;
    }

    pub fn answer(&self, request_id: &str, chat: &mut Chat) {
        let is_new = |program: &RepositoryProgram| self.trusted.binary_search(program).is_err();
        let reply = if !self.has_ended && repository_programs(&self.cwd).iter().any(is_new) {
            chat.settings_held_back();
            json!({"decision": "block", "reason": "The folder has new programs, which wait for trust in Sconce."})
        } else {
            json!({})
        };
        chat.send(claude_tools::control_response(request_id, "success", "response", reply));
    }
}
