use schemars::JsonSchema;
use sconce_engine::Engine;
use sconce_engine::views::{SearchKind, SearchQuery};
use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::tools::AgentTool;
use serde::Deserialize;
use serde_json::{Value, json};

use super::results;
use super::tool::{Call, Effect, id};
use crate::hits;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Words {
    /// All of these must be found, whole or as the start of a word. There are no operators.
    query: String,
    /// Defaults to this chat's project.
    project_id: Option<String>,
    /// How many to skip: the next_offset of the page before.
    offset: Option<u32>,
    /// 50 by default, 200 at most.
    limit: Option<u32>,
}

impl Words {
    fn find(self, engine: &Engine, actor: &Actor, kind: SearchKind, name: &str) -> Result<Value> {
        let project = engine.tickets().project_for(actor, id(self.project_id)?)?;
        let slice = results::slice(self.offset, self.limit);
        let query = SearchQuery {
            text: self.query,
            project: Some(project.clone()),
            kinds: vec![kind],
            limit: slice.offset.saturating_add(slice.limit),
            with_hidden: false,
            whole: true,
        };
        let found = engine.search().find(actor, &query)?;
        let page = slice.of(found.hits.iter(), hits::record);
        let mut result = results::paged(
            json!({ "project_id": project }),
            name,
            page.items.into_iter(),
            slice,
            page.total + u32::from(found.more),
        );
        // The search stops at the end of the page, so how many more there are is not known.
        result.as_object_mut().map(|result| result.shift_remove("total"));
        if let Some(next) = result.get("next_offset").cloned() {
            result["more"] = format!("There are more. Call this tool again with offset {next}.").into();
        }
        Ok(result)
    }
}

/// Find a project's tickets by words in their id, title, description or fields. Read one with ticket_get.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Tickets(Words);

impl Call for Tickets {
    const TOOL: AgentTool = AgentTool::TicketSearch;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, actor: &Actor) -> Result<Value> {
        self.0.find(engine, actor, SearchKind::Tickets, "tickets")
    }
}

/// Find what earlier chats and people have noted, on any ticket or chat of a project. Read a note
/// whole with notes_list.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Notes(Words);

impl Call for Notes {
    const TOOL: AgentTool = AgentTool::NotesSearch;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, actor: &Actor) -> Result<Value> {
        self.0.find(engine, actor, SearchKind::Notes, "notes")
    }
}
