use serde::Deserialize;

use crate::ids::{PresetName, WorkspaceName};
use crate::project::Project;
use crate::time::Time;

/// `workspaces/<name>/meta.json`: what Wick had before projects.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Workspace {
    pub custom_path: Option<String>,
    default_preset: Option<PresetName>,
    default_provider: Option<String>,
    description: String,
    tags: Vec<String>,
    created_at: Option<Time>,
}

impl Workspace {
    pub fn into_project(self, name: &WorkspaceName, now: Time) -> Project {
        let mut project = Project::new(name.as_str(), now);
        project.custom_path = self.custom_path;
        project.description = self.description;
        project.tags = self.tags;
        project.created_at = self.created_at.unwrap_or(now);
        project.defaults.preset = self.default_preset.or(project.defaults.preset);
        project.defaults.provider = self.default_provider;
        project
    }
}
