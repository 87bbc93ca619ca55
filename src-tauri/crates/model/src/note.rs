use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::actor::Actor;
use crate::ids::{PersonId, SessionId, TicketKey};
use crate::time::{Time, never};
use crate::{Error, Result, is_default, text};

/// The one place where a note lives.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum NoteScope {
    Ticket(TicketKey),
    /// As a request, a chat that is on a ticket stands for that ticket.
    Session(SessionId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Ai,
    Human,
    #[default]
    Both,
}

/// `notes/<id>.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub body: String,
    #[serde(skip_serializing_if = "is_default")]
    pub checkable: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub done: bool,
    pub audience: Audience,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(skip_serializing_if = "is_default")]
    author: Option<PersonId>,
    #[serde(skip_serializing_if = "is_default")]
    pub via_agent: bool,
    pub created_at: Time,
    pub updated_at: Time,
    /// The chat that it was written from, and travels with.
    #[serde(skip_serializing_if = "is_default")]
    pub source_session_id: Option<SessionId>,
    #[serde(with = "never")]
    pub moved_at: Option<Time>,
}

/// Whatever is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct NotePatch {
    #[specta(optional)]
    pub body: Option<String>,
    #[specta(optional)]
    pub audience: Option<Audience>,
    #[specta(optional)]
    pub checkable: Option<bool>,
    #[specta(optional)]
    pub done: Option<bool>,
    #[specta(optional)]
    pub hidden: Option<bool>,
}

impl Note {
    pub fn new(values: &NotePatch, actor: &Actor, source: Option<SessionId>, now: Time) -> Result<Self> {
        let mut note = Self {
            author: actor.person().cloned(),
            via_agent: actor.is_agent(),
            source_session_id: source,
            created_at: now,
            ..Self::default()
        };
        note.apply(values, actor, now)?;
        text::required_body("body", "The note", &note.body)?;
        Ok(note)
    }

    /// Wick stores `unknown` or `agent` where no person is behind a note.
    pub fn author(&self) -> Option<&PersonId> {
        self.author.as_ref().filter(|author| !matches!(author.as_str(), "unknown" | "agent"))
    }

    pub fn is_open_task(&self) -> bool {
        self.checkable && !self.done
    }

    pub fn is_visible_to(&self, actor: &Actor) -> bool {
        !(self.hidden && actor.is_agent())
    }

    pub fn apply(&mut self, patch: &NotePatch, actor: &Actor, now: Time) -> Result<()> {
        if patch.hidden.is_some() && actor.is_agent() {
            return Err(Error::forbidden("Only people can hide or reveal a note."));
        }
        if let Some(body) = &patch.body {
            self.body = text::required_body("body", "The note", body)?;
        }
        self.audience = patch.audience.unwrap_or(self.audience);
        self.hidden = patch.hidden.unwrap_or(self.hidden);
        self.checkable = patch.checkable.unwrap_or(self.checkable);
        if patch.done.is_some() && !self.checkable {
            return Err(Error::invalid("done", "This note has no checkbox. Make it checkable first."));
        }
        self.done = self.checkable && patch.done.unwrap_or(self.done);
        self.updated_at = now;
        Ok(())
    }

    /// Whether the note goes along when `chat` leaves `scope`.
    pub fn travels_with(&self, chat: &SessionId, scope: &NoteScope) -> bool {
        match scope {
            NoteScope::Session(owner) => owner == chat,
            NoteScope::Ticket(_) => self.source_session_id.as_ref() == Some(chat),
        }
    }
}

/// Hidden notes are never counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Type)]
pub struct NoteCounts {
    pub notes: u32,
    pub open_tasks: u32,
}

impl NoteCounts {
    pub fn of<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Self {
        notes.into_iter().filter(|note| !note.hidden).fold(Self::default(), |counts, note| Self {
            notes: counts.notes + 1,
            open_tasks: counts.open_tasks + u32::from(note.is_open_task()),
        })
    }
}
