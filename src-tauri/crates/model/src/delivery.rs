//! One event on its way to one webhook, and when it is tried again.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::ids::{NoteId, TicketKey};
use crate::time::Time;

const PAUSES_SEC: [i64; 5] = [1, 5, 25, 120, 300];
const LONGEST_RETRY_AFTER: TimeDelta = TimeDelta::days(1);
const TRIED_FOR: TimeDelta = TimeDelta::days(3);
/// Sconce may have been closed all that time, so age alone is not enough.
const FEWEST_FAILURES: u32 = 10;

/// `outbox/<number>.json`. Once it has ended it is a line of the delivery log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    pub ticket: Option<TicketKey>,
    pub webhook: String,
    pub event: String,
    pub event_id: String,
    /// The exact bytes of every attempt.
    pub body: String,
    /// The note that it quotes.
    pub note: Option<NoteId>,
    pub queued_at: Time,
    /// `None` once it has ended.
    pub next_at: Option<Time>,
    pub attempts: u32,
    pub last: Option<Attempt>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    pub at: Time,
    pub status: Option<u16>,
    /// Why there was no answer.
    pub error: Option<String>,
    /// Sconce would not send it, and would not next time.
    pub refused: bool,
    pub retry_after: Option<Time>,
}

impl Attempt {
    pub fn is_ok(&self) -> bool {
        self.status.is_some_and(|status| (200..300).contains(&status))
    }

    pub fn is_worth_repeating(&self) -> bool {
        let is_final = |status| (400..500).contains(&status) && ![408, 429].contains(&status);
        !(self.is_ok() || self.refused || self.status.is_some_and(is_final))
    }

    /// When to try again, if this was the last of `failures` in a row.
    pub fn again_at(&self, failures: u32) -> Time {
        let pause = PAUSES_SEC[(failures.max(1) as usize).min(PAUSES_SEC.len()) - 1];
        let asked = self.retry_after.map(|asked| asked.min(self.at + LONGEST_RETRY_AFTER));
        asked.unwrap_or_default().max(self.at + TimeDelta::seconds(pause))
    }

    /// What went wrong, as a sentence.
    pub fn problem(&self) -> Option<String> {
        match self.status {
            _ if self.is_ok() => None,
            Some(status @ 300..400) => Some(format!("It answered {status}. Redirects are not followed.")),
            Some(status) => Some(format!("It answered {status}.")),
            None => self.error.clone(),
        }
    }
}

impl Delivery {
    pub fn record(&mut self, attempt: Attempt) {
        self.attempts += 1;
        self.next_at = attempt.is_worth_repeating().then(|| attempt.again_at(self.attempts));
        self.last = Some(attempt);
    }

    /// `failures` counts its webhook's in a row.
    pub fn is_hopeless(&self, failures: u32, now: Time) -> bool {
        self.next_at.is_some()
            && now - self.queued_at > TRIED_FOR
            && failures.max(self.attempts) >= FEWEST_FAILURES
    }
}
