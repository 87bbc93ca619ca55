//! What has happened since a moment, and what waits: for the header of Needs you, and for a stand-up.

use std::cmp::Reverse;

use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::history::HistoryEvent;
use sconce_model::ids::{ProjectId, TicketKey};
use sconce_model::project::Project;
use sconce_model::spending::Spent;
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::transcript::Role;
use sconce_store::Index;
use serde::Serialize;

use super::inbox::{self, NeedGroup, NeedRow, Tally};
use super::needs_you::NeedsYou;
use crate::board::types::TicketBrief;
use crate::core::access;
use crate::core::paging::count;
use crate::guards::types::UsageView;

#[derive(Clone, Debug, Serialize)]
pub struct Digest {
    pub tally: Tally,
    /// All that waits, and then all that has landed since, read or not.
    pub rows: Vec<NeedRow>,
    /// Tickets that were finished since, with nothing landed.
    pub finished: Vec<TicketBrief>,
}

fn seen<'a>(
    index: &'a Index,
    actor: &'a Actor,
    only: Option<&'a ProjectId>,
) -> impl Iterator<Item = (&'a ProjectId, &'a Project)> {
    index.projects.iter().filter(move |(id, project)| {
        only.is_none_or(|only| only == *id) && access::sees_project(index, actor, id, project)
    })
}

/// Landing counts as a change, so it is enough to look at the top of the finished column.
fn finished_since<'a>(
    index: &'a Index,
    actor: &'a Actor,
    only: Option<&'a ProjectId>,
    since: Time,
) -> impl Iterator<Item = (TicketKey, &'a Ticket)> {
    seen(index, actor, only).flat_map(move |(project, record)| {
        let recent = index
            .column(project, record.board.finished())
            .take_while(move |(_, ticket)| ticket.updated_at >= since);
        recent.map(|(id, ticket)| (TicketKey { project: project.clone(), id: id.clone() }, ticket))
    })
}

fn landed_at(ticket: &Ticket) -> Option<Time> {
    ticket.work.as_ref()?.landed_at
}

impl NeedsYou<'_> {
    pub(super) fn tally(
        &self,
        actor: &Actor,
        only: Option<&ProjectId>,
        rows: &[NeedRow],
        since: Time,
    ) -> Tally {
        let in_group = |group| count(rows.iter().filter(|row| row.group == group).count());
        let landed = finished_since(&self.engine.store.index(), actor, only, since)
            .filter(|(_, ticket)| landed_at(ticket) >= Some(since))
            .count();
        Tally {
            landed: count(landed),
            to_review: in_group(NeedGroup::Review),
            stuck: in_group(NeedGroup::Stuck),
            usage: UsageView::of(self.spent_since(actor, only, since)),
        }
    }

    /// Usage is kept by the day, so a chat that was at work both before and after `since` on its day is read.
    fn spent_since(&self, actor: &Actor, only: Option<&ProjectId>, since: Time) -> Spent {
        let offset = self.engine.clock().offset_at(since.naive_utc());
        let day_of = |time: Time| time.with_timezone(&offset).date_naive();
        let (mut spent, mut straddling) = (Spent::default(), Vec::new());
        {
            let index = self.engine.store.index();
            for (day, of_day) in
                seen(&index, actor, only).flat_map(|(id, _)| index.days_spent(id, day_of(since)))
            {
                for (chat, entry) in &of_day.sessions {
                    match index.find_session(chat) {
                        _ if day > day_of(since) => spent = spent + entry.spent,
                        Some(session) if session.created_at >= since => spent = spent + entry.spent,
                        Some(session) if session.last_active >= since => straddling.push(chat.clone()),
                        _ => {}
                    }
                }
            }
        }
        straddling.sort();
        straddling.dedup();
        let logs = straddling.iter().filter_map(|chat| self.engine.store.conversation(chat).ok());
        let replies = logs.flat_map(|log| {
            log.turns().rev().filter(|turn| turn.role == Role::Assistant).take_while(|turn| turn.ts >= since)
        });
        spent
            + replies
                .filter(|turn| day_of(turn.ts) == day_of(since))
                .map(|turn| Spent::in_turn(turn.usage))
                .sum()
    }

    /// An edit of an old ticket does not count, and neither does auto-resolve.
    fn was_moved_since(&self, key: &TicketKey, since: Time) -> bool {
        let entries = self.engine.store.history(key).into_iter().flatten().flatten();
        // After a merge in git, an older line can follow a newer one.
        entries.filter(|entry| entry.at >= since).flat_map(|entry| entry.events).any(|event| {
            event == HistoryEvent::Created
                || matches!(event, HistoryEvent::Changed { key, .. } if key == "status")
        })
    }

    /// Of one project, or of all.
    pub fn digest(&self, actor: &Actor, only: Option<&ProjectId>, since: Time) -> Result<Digest> {
        access::person(actor)?;
        let mut rows = self.rows(actor)?;
        rows.retain(|row| {
            row.group != NeedGroup::Landed && only.is_none_or(|only| row.project.as_ref() == Some(only))
        });
        let tally = self.tally(actor, only, &rows, since);
        let (viewer, mut finished) = (&self.engine.chat_viewer(actor), Vec::new());
        for (key, ticket) in finished_since(&viewer.index, actor, only, since) {
            match landed_at(ticket) {
                Some(at) if at < since => {}
                Some(_) => rows.extend(
                    inbox::landed(viewer, &key, ticket)
                        .map(|need| inbox::row(viewer, need.key.clone(), vec![need])),
                ),
                None if ticket.work.as_ref().is_some_and(|work| work.is_unlanded()) => {}
                None if ticket.cancelled_at.is_some() || !self.was_moved_since(&key, since) => {}
                None => finished.push(TicketBrief { key, title: ticket.title.clone() }),
            }
        }
        rows.sort_by_key(|row| (row.group, Reverse(row.at)));
        Ok(Digest { tally, rows, finished })
    }
}
