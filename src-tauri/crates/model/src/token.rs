//! Personal access tokens. Only a hash of each is kept.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::ids::PersonId;
use crate::time::Time;

/// `tokens.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    pub name: String,
    pub person: PersonId,
    pub sha256: String,
    pub created_at: Time,
    #[serde(default)]
    pub last_used_at: Option<Time>,
}

impl Token {
    /// A busy client must not cost a write for each request.
    pub fn last_use_is_stale(&self, now: Time) -> bool {
        self.last_used_at.is_none_or(|used| now - used >= TimeDelta::minutes(1))
    }
}
