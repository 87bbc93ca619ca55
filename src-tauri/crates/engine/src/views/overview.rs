//! What the window’s frame shows.

use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::ids::{ProjectId, RunnerName};
use sconce_model::pool::PoolLimits;
use sconce_model::settings::{Automation, Theme};
use sconce_model::tools::ToolSwitches;
use serde::Serialize;
use specta::Type;

use super::Views;
use crate::automation::scheduler::DueCounts;
use crate::core::access;
use crate::core::access::Rights;
use crate::core::viewer::PersonRef;
use crate::settings::default_project;

#[derive(Clone, Debug, Serialize, Type)]
pub struct Overview {
    /// Tickets and chats are still being read, so nothing is counted yet.
    pub is_opening: bool,
    pub me: PersonRef,
    pub rights: Rights,
    pub default_project: ProjectId,
    /// Where the app opens: the pinned project, else `default`.
    pub start_project: ProjectId,
    pub automation: Automation,
    /// The machine that runs the automation, unless this one does.
    pub other_machine: Option<String>,
    /// What would happen at once if automation were resumed.
    pub due: DueCounts,
    pub max_unattended_turns: u32,
    pub max_silent_minutes: u32,
    pub editor: String,
    pub theme: Theme,
    pub close_to_tray: bool,
    pub pool: PoolLimits,
    pub runners: Vec<RunnerName>,
    pub tools: ToolSwitches,
    pub data_folder: String,
    /// Files that could not be read. They are left untouched.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct Problem {
    pub path: String,
    pub cause: String,
}

impl Views<'_> {
    pub fn overview(&self, actor: &Actor) -> Result<Overview> {
        let viewer = self.engine.chat_viewer(actor);
        let (index, settings) = (&viewer.index, &viewer.index.settings);
        let default_project = default_project(index)?;
        let pinned = viewer.pinned_project().filter(|id| access::project(index, actor, id).is_ok());
        let problem = |(path, cause): (&std::path::PathBuf, &String)| Problem {
            path: self.engine.shown_path(path),
            cause: cause.clone(),
        };
        let rights = access::rights(index, actor);
        let overview = Overview {
            rights,
            is_opening: viewer.is_opening,
            me: viewer.person(access::person(actor)?),
            default_project: default_project.clone(),
            start_project: pinned.unwrap_or(default_project).clone(),
            automation: settings.automation,
            other_machine: index.other_machine().map(str::to_owned),
            due: self.engine.agenda().due_counts(index, self.engine.clock()),
            max_unattended_turns: settings.max_unattended_turns.0,
            max_silent_minutes: settings.max_silent_minutes.0,
            editor: settings.editor.clone(),
            theme: settings.theme,
            close_to_tray: settings.close_to_tray,
            pool: settings.pool.clone(),
            runners: settings.runners.keys().cloned().collect(),
            tools: settings.tools.clone(),
            data_folder: self.engine.shown_path(self.engine.store.root()),
            problems: index.problems().iter().map(problem).collect(),
        };
        if rights.is_owner {
            return Ok(overview);
        }
        Ok(Overview {
            due: DueCounts::default(),
            editor: String::new(),
            runners: Vec::new(),
            data_folder: String::new(),
            problems: Vec::new(),
            ..overview
        })
    }
}
