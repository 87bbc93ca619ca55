//! Tickets that wait for others.

use std::collections::HashSet;

use sconce_model::actor::Actor;
use sconce_model::board::BoardConfig;
use sconce_model::dependency::{self, BlockerState};
use sconce_model::ids::{ProjectId, TicketId, TicketKey};
use sconce_model::ticket::Ticket;
use sconce_model::{Error, Result, text};
use sconce_store::{Index, Tx};

use crate::access;
use crate::tickets::{Tickets, stored_key};
use crate::views::TicketLink;

pub(crate) const MOST_BLOCKERS: usize = 100;

pub(crate) fn key_in(project: &ProjectId, id: &TicketId) -> TicketKey {
    TicketKey { project: project.clone(), id: id.clone() }
}

pub(crate) fn state_of(
    index: &Index,
    project: &ProjectId,
    id: &TicketId,
    board: &BoardConfig,
) -> BlockerState {
    BlockerState::of(index.find_ticket(&key_in(project, id)), board)
}

pub(crate) fn link(index: &Index, project: &ProjectId, id: &TicketId, board: &BoardConfig) -> TicketLink {
    let key = key_in(project, id);
    let ticket = index.find_ticket(&key);
    TicketLink {
        title: ticket.map(|ticket| ticket.title.clone()).unwrap_or_default(),
        state: BlockerState::of(ticket, board),
        key,
    }
}

/// Unfinished, with every blocker finished.
pub(crate) fn is_ready(index: &Index, project: &ProjectId, ticket: &Ticket, board: &BoardConfig) -> bool {
    ticket.status != board.finished()
        && ticket.blocked_by.iter().all(|id| state_of(index, project, id, board) == BlockerState::Finished)
}

/// The list as it is stored. One that is missing may stay, but not be added.
pub(crate) fn checked(index: &Index, key: &TicketKey, wanted: &[TicketId]) -> Result<Vec<TicketId>> {
    let refuse = |message: String| Err(Error::invalid("blocked_by", message));
    if wanted.len() > MOST_BLOCKERS {
        return refuse(format!("A ticket waits for at most {MOST_BLOCKERS} others."));
    }
    let blockers_of = |id: &TicketId| {
        index.find_ticket(&key_in(&key.project, id)).map_or(&[][..], |ticket| &ticket.blocked_by)
    };
    let mut seen = HashSet::new();
    let stored = wanted.iter().map(|id| stored_key(index, &key.project, id).id);
    let blockers: Vec<_> = stored.filter(|id| seen.insert(id.clone())).collect();
    if let Some(path) = dependency::cycle(&key.id, &blockers, blockers_of) {
        let path = text::clip(&path.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(" → "), 2000);
        return refuse(format!("That would make a cycle, in which each waits for the next: {path}."));
    }
    let is_unknown = |id: &&TicketId| {
        index.find_ticket(&key_in(&key.project, id)).is_none() && !blockers_of(&key.id).contains(id)
    };
    match blockers.iter().find(is_unknown) {
        Some(unknown) => refuse(format!("There is no ticket {unknown} in this project to wait for.")),
        None => Ok(blockers),
    }
}

/// Before a ticket is deleted.
pub(crate) fn release_dependents(tx: &mut Tx, key: &TicketKey) -> Result<()> {
    let index = tx.index();
    index.dependents(key).try_for_each(|id| {
        tx.update(&key_in(&key.project, id), |ticket: &mut Ticket| {
            ticket.blocked_by.retain(|blocker| *blocker != key.id);
            Ok(())
        })
    })
}

impl Tickets<'_> {
    /// Says that an auto-resolved ticket really is finished, which releases those that wait for it.
    pub fn confirm(&self, actor: &Actor, key: &TicketKey) -> Result<()> {
        access::person(actor)?;
        self.engine.write(actor, |tx| {
            access::ticket(&tx.index(), actor, key)?;
            tx.update(key, |ticket: &mut Ticket| {
                let confirmed = ticket.auto_resolved_at.take().map(drop);
                confirmed.ok_or_else(|| {
                    Error::invalid("ticket_id", format!("{} was not closed by auto-resolve.", key.id))
                })
            })
        })
    }
}
