//! A board’s columns.

use std::collections::BTreeMap;

use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::board::Column;
use sconce_model::ids::ProjectId;
use sconce_model::view::Sort;
use serde::Serialize;
use specta::Type;

use super::cards::{Card, card_maker};
use super::selection::{Selection, TicketQuery};
use super::tickets::{self, TicketView};
use super::{ListQuery, Views};
use crate::automation::autopilot;
use crate::board::config;
use crate::core::access;
use crate::core::paging::{Page, Slice, count};

#[derive(Clone, Debug, Serialize, Type)]
pub struct BoardView {
    pub columns: Vec<BoardColumn>,
    /// Chats that are on no ticket, whoever began them. `None` while the data folder is being opened.
    pub untracked: Option<u32>,
    /// Whatever the filter.
    pub archived: u32,
    pub autopilot: Option<AutopilotView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AutopilotView {
    pub status: String,
    /// `None` while the data folder is being opened.
    pub running: Option<u32>,
    pub max_parallel: u32,
    pub queued: u32,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct BoardColumn {
    #[serde(flatten)]
    pub column: Column,
    /// False for a status that tickets hold but the board does not list. Nothing can be moved into it.
    pub known: bool,
    pub total: u32,
}

impl Views<'_> {
    pub fn board(&self, actor: &Actor, query: TicketQuery) -> Result<BoardView> {
        let selection = Selection::new(self.engine, actor, query)?;
        let (index, id, board) = (&selection.viewer.index, query.project, &selection.board);
        let counted = |status| (String::from(status), count(selection.tickets(Some(status)).count()));
        let mut counts: BTreeMap<_, _> = index.status_counts(id).into_keys().map(counted).collect();
        let known = |column: Column| BoardColumn {
            total: counts.remove(&column.key).unwrap_or(0),
            known: true,
            column,
        };
        let mut columns: Vec<_> = board.columns().into_iter().map(known).collect();
        columns.extend(counts.into_iter().map(|(key, total)| {
            let label = if key.is_empty() { "No status".to_owned() } else { key.clone() };
            BoardColumn { column: Column { key, label, terminal: false }, known: false, total }
        }));
        let is_opening = selection.viewer.is_opening;
        let autopilot = board.piloted().map(|status| AutopilotView {
            status: status.to_owned(),
            running: (!is_opening).then(|| count(autopilot::runs(self.engine, index, id))),
            max_parallel: board.autopilot.max_parallel,
            queued: count(autopilot::candidates(index, id, board, status).len()),
        });
        let archived = index.column(id, board.finished()).filter(|(_, ticket)| ticket.is_archived(board));
        Ok(BoardView {
            columns,
            untracked: (!is_opening).then(|| count(index.untracked_count(id))),
            archived: count(archived.count()),
            autopilot,
        })
    }

    pub fn cards(
        &self,
        actor: &Actor,
        query: TicketQuery,
        status: &str,
        sort: &Sort,
        slice: Slice,
    ) -> Result<Page<Card>> {
        let selection = Selection::new(self.engine, actor, query)?;
        let card = card_maker(&selection.viewer, query.project, &selection.board);
        Ok(slice.of(selection.sorted(Some(status), sort).into_iter(), card))
    }

    /// With counts by status that ignore the status filter.
    pub fn tickets(
        &self,
        actor: &Actor,
        id: &ProjectId,
        query: &ListQuery,
        offset: u32,
    ) -> Result<(Page<TicketView>, BTreeMap<String, u32>)> {
        let viewer = self.engine.chat_viewer(actor);
        let (index, board) = (&viewer.index, &access::project(&viewer.index, actor, id)?.board);
        let passing = |status| {
            index
                .column(id, status)
                .filter(|(_, ticket)| config::passes(index, &query.assignee, ticket))
                .count()
        };
        let mut counts: BTreeMap<_, _> = board.columns().into_iter().map(|column| (column.key, 0)).collect();
        counts.extend(
            index.status_counts(id).into_keys().map(|status| (status.to_owned(), count(passing(status)))),
        );
        let tickets =
            config::listed(index, id, board, query.status, &query.assignee, query.only_ready, query.order)?;
        let slice = Slice { offset, limit: count(query.limit) };
        Ok((slice.of(tickets, |(key, ticket)| tickets::ticket_view(&viewer, &key, ticket, board)), counts))
    }

    /// How many tickets would start, one after another, if autopilot worked this column.
    pub fn autopilot_preview(&self, actor: &Actor, id: &ProjectId, status: &str) -> Result<u32> {
        let index = self.engine.store.index();
        Ok(count(autopilot::candidates(&index, id, &access::project(&index, actor, id)?.board, status).len()))
    }
}
