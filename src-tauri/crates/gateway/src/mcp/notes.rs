use schemars::JsonSchema;
use sconce_engine::Engine;
use sconce_engine::views::{NoteList, NoteView, Page};
use sconce_model::actor::Actor;
use sconce_model::ids::NoteId;
use sconce_model::note::{Audience, NotePatch, NoteScope};
use sconce_model::tools::AgentTool;
use sconce_model::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::results;
use super::tool::{Call, Effect, id};

/// Every note tool takes the same three scope arguments. Serde cannot flatten them in and still
/// refuse unknown ones, and a misspelt `ticket_id` would put a note in the wrong place.
macro_rules! scoped {
    ($(#[$doc:meta])* struct $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $name {
            $($fields)*
            /// Use this ticket's notes. Leave all three ids out for this chat's, which is the usual case.
            ticket_id: Option<String>,
            /// Use this chat's notes, or its ticket's if it is on one. ticket_id wins over it.
            session_id: Option<String>,
            /// The project of ticket_id, where that id is in several.
            project_id: Option<String>,
        }

        impl $name {
            fn scope(&self, engine: &Engine, actor: &Actor) -> Result<NoteScope> {
                let (project, ticket) = (id(self.project_id.clone())?, id(self.ticket_id.clone())?);
                engine.notes().scope_for(actor, project.as_ref(), ticket.as_ref(), id(self.session_id.clone())?.as_ref())
            }
        }
    };
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum AudienceInput {
    Both,
    Ai,
    Human,
}

fn audience(input: AudienceInput) -> Audience {
    match input {
        AudienceInput::Both => Audience::Both,
        AudienceInput::Ai => Audience::Ai,
        AudienceInput::Human => Audience::Human,
    }
}

fn result(view: &NoteView) -> Value {
    json!({ "scope": results::scope(&view.scope), "note": results::note(view, 0) })
}

scoped! {
    /// Read what has been learned about this work, oldest first. A chat on a ticket shares that ticket's
    /// notes; any other chat has its own. Call it before you start.
    struct List {
        /// How many to skip: the next_offset of the page before.
        offset: Option<u32>,
        /// 50 by default, 200 at most.
        limit: Option<u32>,
        /// Only this note.
        note_id: Option<String>,
        /// With note_id: where to go on in a very long note, as more_body says.
        body_offset: Option<usize>,
    }
}

impl Call for List {
    const TOOL: AgentTool = AgentTool::NotesList;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, engine: &Engine, actor: &Actor) -> Result<Value> {
        let (asked, slice) = (self.scope(engine, actor)?, results::slice(self.offset, self.limit));
        let (scope, page) = match id::<NoteId>(self.note_id)? {
            Some(only) => {
                let NoteList { scope, notes, .. } = engine.notes().latest(actor, &asked, 0, &[only])?;
                (scope, slice.of(notes.iter(), |note| results::note(note, self.body_offset.unwrap_or(0))))
            }
            None => {
                let NoteList { scope, notes, total } = engine.notes().list(actor, &asked, slice)?;
                (scope, Page { items: notes.iter().map(|note| results::note(note, 0)).collect(), total })
            }
        };
        let result = json!({ "scope": results::scope(&scope) });
        Ok(results::paged(result, "notes", page.items.into_iter(), slice, page.total))
    }
}

scoped! {
    /// Record a finding, decision or task, so that a later chat or a person can carry on without working
    /// it out again. Keep to one subject a note.
    struct Add {
        /// Markdown.
        body: String,
        /// Show it with a checkbox, as a task.
        checkable: Option<bool>,
        /// Whom it is written for; both by default. It is a label: everyone can read it.
        audience: Option<AudienceInput>,
    }
}

impl Call for Add {
    const TOOL: AgentTool = AgentTool::NotesAdd;
    const EFFECT: Effect = Effect::Adds;

    fn run(self, engine: &Engine, actor: &Actor) -> Result<Value> {
        let scope = self.scope(engine, actor)?;
        let values = NotePatch {
            body: Some(self.body),
            checkable: self.checkable,
            audience: self.audience.map(audience),
            ..NotePatch::default()
        };
        Ok(result(&engine.notes().add(actor, &scope, &values)?))
    }
}

scoped! {
    /// Correct a note's body, audience or checkbox. Give at least one of the three.
    struct Update {
        /// From notes_list.
        note_id: String,
        /// Replaces the whole body, in markdown.
        body: Option<String>,
        /// Whom it is written for.
        audience: Option<AudienceInput>,
        /// False removes the checkbox and its done state.
        checkable: Option<bool>,
    }
}

impl Call for Update {
    const TOOL: AgentTool = AgentTool::NotesUpdate;
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, engine: &Engine, actor: &Actor) -> Result<Value> {
        let scope = self.scope(engine, actor)?;
        let patch = NotePatch {
            body: self.body,
            checkable: self.checkable,
            audience: self.audience.map(audience),
            ..NotePatch::default()
        };
        if patch == NotePatch::default() {
            return Err(Error::invalid("arguments", "Give at least one of body, audience and checkable."));
        }
        Ok(result(&engine.notes().update(actor, &scope, &self.note_id.parse()?, &patch, None)?))
    }
}

scoped! {
    /// Mark a checkable note as done, or open it again.
    struct Check {
        /// From notes_list.
        note_id: String,
        /// True by default; false opens it again.
        done: Option<bool>,
    }
}

impl Call for Check {
    const TOOL: AgentTool = AgentTool::NotesCheck;
    const EFFECT: Effect = Effect::Toggles;

    fn run(self, engine: &Engine, actor: &Actor) -> Result<Value> {
        let patch = NotePatch { done: Some(self.done.unwrap_or(true)), ..NotePatch::default() };
        Ok(result(&engine.notes().update(
            actor,
            &self.scope(engine, actor)?,
            &self.note_id.parse()?,
            &patch,
            None,
        )?))
    }
}

scoped! {
    /// Delete a note for good. This cannot be undone, so prefer notes_update for one that is out of date.
    struct Delete {
        /// From notes_list.
        note_id: String,
    }
}

impl Call for Delete {
    const TOOL: AgentTool = AgentTool::NotesDelete;
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, engine: &Engine, actor: &Actor) -> Result<Value> {
        let scope = engine.notes().delete(actor, &self.scope(engine, actor)?, &self.note_id.parse()?)?;
        Ok(json!({ "scope": results::scope(&scope), "deleted": self.note_id }))
    }
}
