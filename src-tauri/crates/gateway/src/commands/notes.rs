use clap::{Args, Subcommand};
use sconce_engine::views::{NoteView, NotesDetail};
use sconce_model::ids::{NoteId, SessionId};
use sconce_model::note::{NotePatch, NoteScope};
use sconce_model::settings::UNKNOWN_USER;
use sconce_model::tools::AgentTool;
use sconce_model::wire::NoteRecord;
use sconce_model::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Output;
use super::caller::{Caller, text_or_stdin};
use super::output::{indented, minute};
use crate::http::typed;

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum NoteCommand {
    /// List notes, oldest first
    List {
        #[command(flatten)]
        scope: Scope,
        /// Include the notes that are hidden from agents
        #[arg(long)]
        hidden: bool,
    },
    /// Add a note, and print its id
    Add {
        /// Markdown; - reads standard input
        #[arg(value_parser = text_or_stdin, allow_hyphen_values = true)]
        body: String,
        #[command(flatten)]
        scope: Scope,
        /// Give it a checkbox
        #[arg(long)]
        checkable: bool,
        /// Whom it is written for
        #[arg(long, value_parser = ["ai", "human", "both"], default_value = "both")]
        audience: String,
        /// Hide it from agents
        #[arg(long)]
        hidden: bool,
    },
    /// Check a note's box
    Check {
        id: NoteId,
        #[command(flatten)]
        scope: Scope,
        /// Clear the box
        #[arg(long)]
        undo: bool,
    },
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Scope {
    /// This ticket's notes
    #[arg(long, value_name = "T", conflicts_with = "session")]
    ticket: Option<String>,
    /// This chat's notes, or its ticket's
    #[arg(long, value_name = "S")]
    session: Option<SessionId>,
}

impl Scope {
    fn named(&self, caller: &Caller) -> Result<Option<NoteScope>> {
        let ticket = self.ticket.as_deref().map(|id| caller.ticket(id)).transpose()?;
        Ok(ticket.map(NoteScope::Ticket).or(self.session.clone().map(NoteScope::Session)))
    }

    fn required(&self, caller: &Caller) -> Result<NoteScope> {
        let own = caller.actor.session().cloned().map(NoteScope::Session);
        self.named(caller)?
            .or(own)
            .ok_or_else(|| Error::invalid("ticket", "Say whose notes: --ticket or --session."))
    }
}

impl NoteCommand {
    pub(super) fn run(self, caller: &Caller) -> Result<Output> {
        let (engine, actor) = (caller.engine, &caller.actor);
        let saved = |view: NoteView, text: &str| {
            Output::of(engine.records().note(actor, &view.scope, &view.id)?, text)
        };
        match self {
            Self::List { hidden: true, .. } if actor.is_agent() => {
                Err(Error::forbidden("Only a person can see hidden notes."))
            }
            Self::List { scope, hidden } => {
                caller.may(AgentTool::NotesList)?;
                let (records, text) = listing(caller, &scope.required(caller)?, hidden)?;
                Output::of(records, if text.is_empty() { "No notes." } else { &text })
            }
            Self::Add { body, scope, checkable, audience, hidden } => {
                caller.may(AgentTool::NotesAdd)?;
                let values = NotePatch {
                    body: Some(body),
                    checkable: Some(checkable),
                    audience: Some(typed("The audience", audience.into())?),
                    hidden: hidden.then_some(true),
                    done: None,
                };
                let view = engine.notes().add(actor, &scope.required(caller)?, &values)?;
                saved(view.clone(), view.id.as_str())
            }
            Self::Check { id, scope, undo } => {
                caller.may(AgentTool::NotesCheck)?;
                let scope =
                    scope.named(caller)?.map_or_else(|| engine.records().scope_of_note(actor, &id), Ok)?;
                let patch = NotePatch { done: Some(!undo), ..NotePatch::default() };
                saved(
                    engine.notes().update(actor, &scope, &id, &patch, None)?,
                    if undo { "Unchecked." } else { "Checked." },
                )
            }
        }
    }
}

pub(super) fn listing(
    caller: &Caller,
    scope: &NoteScope,
    with_hidden: bool,
) -> Result<(Vec<NoteRecord>, String)> {
    let NotesDetail { mut notes, people, .. } = caller.engine.records().notes(&caller.actor, scope)?;
    notes.retain(|note| with_hidden || !note.hidden);
    notes.reverse();
    let block = |note: &NoteRecord| {
        let author =
            note.author.as_ref().and_then(|id| people.users.get(id)).map_or(UNKNOWN_USER, |name| name);
        let marks =
            [(note.checkable && !note.done, "  [ ]"), (note.done, "  [x]"), (note.hidden, "  hidden")];
        let marks: String = marks.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark).collect();
        format!("{}  {author}  {}{marks}\n{}", note.id, minute(note.created_at), indented(&note.body))
    };
    let text = notes.iter().map(block).collect::<Vec<_>>().join("\n\n");
    Ok((notes, text))
}
