use serde::{Deserialize, Serialize};

use crate::ids::{PersonId, SessionId};

/// Who asks for an operation. Access is decided from it, and every change records it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Actor {
    Person {
        person: PersonId,
    },
    /// The agent of one chat, acting for the person who began that chat.
    Agent {
        person: Option<PersonId>,
        session: SessionId,
    },
    /// A program that holds a person's token.
    Api {
        person: PersonId,
    },
    /// Sconce itself: start-up, the sweeper, auto-create.
    System,
}

impl Actor {
    pub fn person(&self) -> Option<&PersonId> {
        match self {
            Self::Person { person } | Self::Api { person } => Some(person),
            Self::Agent { person, .. } => person.as_ref(),
            Self::System => None,
        }
    }

    pub fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Agent { session, .. } => Some(session),
            _ => None,
        }
    }

    pub fn is_agent(&self) -> bool {
        matches!(self, Self::Agent { .. })
    }
}
