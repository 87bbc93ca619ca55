use clap::Args;
use sconce_engine::views::{Hit, HitPlace, SearchKind, SearchQuery};
use sconce_model::note::NoteScope;
use sconce_model::tools::AgentTool;
use sconce_model::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Output;
use super::caller::Caller;
use super::output::indented;
use crate::hits::{plain, record};

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Search {
    /// All must be found, whole or as the start of a word
    #[arg(required = true)]
    words: Vec<String>,
    /// At most this many tickets, and as many notes and messages
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: u32,
    /// Include the notes that are hidden from agents
    #[arg(long)]
    hidden: bool,
}

impl Search {
    pub(super) fn run(self, caller: &Caller) -> Result<Output> {
        let is_agent = caller.actor.is_agent();
        if self.hidden && is_agent {
            return Err(Error::forbidden("Only a person can see hidden notes."));
        }
        let kinds = [
            caller.may(AgentTool::TicketSearch).map(|()| SearchKind::Tickets).ok(),
            caller.may(AgentTool::NotesSearch).map(|()| SearchKind::Notes).ok(),
            (!is_agent).then_some(SearchKind::Chats),
        ];
        let query = SearchQuery {
            text: self.words.join(" "),
            project: if is_agent { Some(caller.project()?) } else { caller.project_if_any()? },
            kinds: kinds.into_iter().flatten().collect(),
            limit: self.limit,
            with_hidden: self.hidden,
            whole: true,
        };
        let found = caller.engine.search().find(&caller.actor, &query)?;
        let mut lines: Vec<_> = found.hits.iter().map(line).collect();
        lines.extend(found.more.then(|| "There are more. Add words, or raise --limit.".to_owned()));
        let text = if lines.is_empty() { "Nothing found.".to_owned() } else { lines.join("\n") };
        Output::of(found.hits.iter().map(record).collect::<Vec<_>>(), text)
    }
}

fn line(hit: &Hit) -> String {
    let place = match &hit.place {
        HitPlace::Ticket { key, .. } => format!("ticket {}", key.id),
        HitPlace::Note { scope: NoteScope::Ticket(key), .. } => format!("note on {}", key.id),
        HitPlace::Note { scope: NoteScope::Session(chat), .. } => format!("note in chat {chat}"),
        HitPlace::Chat { id, .. } => format!("chat {id}"),
    };
    format!("{place}  {}\n{}", plain(&hit.title), indented(&plain(&hit.excerpt))).trim_end().to_owned()
}
