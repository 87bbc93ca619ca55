//! What `sconce mcp` asks for on behalf of an agent outside Sconce.

use sconce_model::Result;
use sconce_model::actor::Actor;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Output;
use super::caller::Caller;
use crate::mcp;

#[derive(Clone, Serialize, Deserialize)]
pub struct ToolCommand {
    /// `--ticket`.
    pub ticket: Option<String>,
    /// A tool's name and arguments. With none, the answer lists the tools and says what the scope is.
    pub call: Option<(String, Value)>,
}

impl ToolCommand {
    pub(super) fn run(self, caller: &Caller) -> Result<Output> {
        let engine = caller.engine;
        let ticket = self.ticket.as_deref().map(|id| caller.ticket(id)).transpose()?;
        let project = match &ticket {
            Some(key) => Some(key.project.clone()),
            None => caller.project_if_any()?,
        };
        let Some((name, arguments)) = self.call else {
            let scope = match (&ticket, &project) {
                (Some(key), _) => {
                    format!("“This chat’s ticket” is {}, in the project {}.", key.id, key.project)
                }
                (None, Some(project)) => {
                    format!("“This chat’s project” is {project}. Give ticket_id for a ticket or its notes.")
                }
                (None, None) => {
                    let rows = engine.projects().list(&caller.actor);
                    let named: Vec<_> = rows.iter().map(|row| format!("{} ({})", row.id, row.name)).collect();
                    format!("Give project_id, one of: {}.", named.join(", "))
                }
            };
            return Output::of(mcp::switched_on(engine), scope);
        };
        let person = engine.people().known(&caller.actor, "me")?;
        Output::of(mcp::run(engine, &Actor::Guest { person, project, ticket }, &name, arguments)?, "")
    }
}
