//! The lists that take every chat into account. They are made at their first use, and then kept up to date.

use std::borrow::Cow;
use std::collections::BTreeSet;

use sconce_model::ids::{ProjectId, SessionId, TicketKey};
use sconce_model::session::{Session, SessionStatus};
use sconce_model::time::Time;

use super::folders::{Chat, ChatSurvey};
use super::{HashMap, Index};
use crate::side_by_side::side_by_side;

/// The least recently active first.
pub(super) type ByActivity = BTreeSet<(Time, SessionId)>;

/// As much of a chat as decides which lists and which ticket it is on.
#[derive(Clone)]
pub(super) struct Summary {
    pub project: Option<ProjectId>,
    pub last_active: Time,
    pub is_child: bool,
    is_listed: bool,
    is_flagged: bool,
    pub is_active: bool,
}

impl Summary {
    pub fn of(session: &Session) -> Self {
        let is_flagged =
            session.unattended.is_some() || session.attention.is_some() || session.unread.is_some();
        Self {
            project: session.project_id.clone(),
            last_active: session.last_active,
            is_child: session.is_child(),
            is_listed: session.listed_under().is_some(),
            is_flagged,
            is_active: is_flagged
                || session.status != SessionStatus::Idle
                || !session.pending_input.is_empty()
                || session.channel_link.is_some()
                || session.open_request.is_some(),
        }
    }

    fn listed_under(&self) -> Option<&ProjectId> {
        self.project.as_ref().filter(|_| self.is_listed)
    }

    fn place(&self, id: &SessionId) -> (Time, SessionId) {
        (self.last_active, id.clone())
    }
}

fn is_on_board_of(project: &ProjectId, listed_in: &[TicketKey]) -> bool {
    listed_in.iter().any(|key| key.project == *project)
}

#[derive(Default)]
pub(crate) struct ChatLists {
    flagged: BTreeSet<SessionId>,
    active: ByActivity,
    rosters: HashMap<ProjectId, Roster>,
}

/// A project's listed chats.
#[derive(Default)]
struct Roster {
    count: usize,
    untracked: ByActivity,
}

impl ChatLists {
    fn add(&mut self, id: &SessionId, summary: &Summary, listed_in: &[TicketKey]) {
        self.flagged.extend(summary.is_flagged.then(|| id.clone()));
        self.active.extend(summary.is_active.then(|| summary.place(id)));
        if let Some(project) = summary.listed_under() {
            let roster = self.rosters.entry(project.clone()).or_default();
            roster.count += 1;
            roster.untracked.extend((!is_on_board_of(project, listed_in)).then(|| summary.place(id)));
        }
    }

    fn remove(&mut self, id: &SessionId, summary: &Summary) {
        self.flagged.remove(id);
        self.active.remove(&summary.place(id));
        if let Some(roster) = summary.listed_under().and_then(|project| self.rosters.get_mut(project)) {
            roster.count -= 1;
            roster.untracked.remove(&summary.place(id));
        }
    }
}

impl Index {
    /// Of the chat as it is kept, or else as it was surveyed.
    pub(super) fn summary(&self, id: &SessionId) -> Option<Cow<'_, Summary>> {
        let chat = self.chats.get(id)?;
        match chat.kept.get() {
            Some(folder) => folder.session.as_ref().map(Summary::of).map(Cow::Owned),
            None => self.surveyed(id, chat).map(Cow::Borrowed),
        }
    }

    fn summaries(
        &self,
        is_wanted: impl Fn(&Chat) -> bool,
    ) -> impl Iterator<Item = (&SessionId, &Chat, &Summary)> {
        let is_unread = |chat: &Chat| chat.has_folder && chat.survey.get().is_none();
        let unread = Vec::from_iter(self.chats.iter().filter(|(_, chat)| is_wanted(chat) && is_unread(chat)));
        side_by_side(&unread, |batch| batch.iter().for_each(|(id, chat)| _ = self.surveyed(id, chat)));
        let wanted = self.chats.iter().filter(move |(_, chat)| is_wanted(chat));
        wanted.filter_map(|(id, chat)| Some((id, &**chat, self.surveyed(id, chat)?)))
    }

    pub(crate) fn lists(&self) -> &ChatLists {
        self.lists.get_or_init(|| {
            let mut lists = ChatLists::default();
            self.summaries(|_| true).for_each(|(id, chat, summary)| lists.add(id, summary, &chat.listed_in));
            lists
        })
    }

    /// After a change to the chat, or to the tickets that list it.
    pub(super) fn relist(&mut self, id: &SessionId) {
        self.boards.values_mut().for_each(|board| drop(board.untracked.take()));
        let Some(chat) = self.chats.get_mut(id) else { return };
        let old = chat.survey.get().and_then(|survey| survey.summary.clone());
        if let Some(folder) = chat.kept.get() {
            chat.survey =
                ChatSurvey { fingerprint: 0, summary: folder.session.as_ref().map(Summary::of) }.into();
        }
        let new = chat.survey.get().and_then(|survey| survey.summary.as_ref());
        if let Some(lists) = self.lists.get_mut() {
            old.iter().for_each(|old| lists.remove(id, old));
            new.iter().for_each(|new| lists.add(id, new, &chat.listed_in));
        }
        if let Some(all) = self.by_activity.get_mut() {
            old.iter().for_each(|old| _ = all.remove(&old.place(id)));
            all.extend(new.map(|new| new.place(id)));
        }
    }

    fn with_records<'a>(
        &'a self,
        ids: impl Iterator<Item = &'a SessionId>,
    ) -> impl Iterator<Item = (&'a SessionId, &'a Session)> {
        ids.filter_map(|id| Some((id, self.find_session(id)?)))
    }

    fn newest_first(&self) -> impl Iterator<Item = &SessionId> {
        let make = || self.summaries(|_| true).map(|(id, _, summary)| summary.place(id)).collect();
        self.by_activity.get_or_init(make).iter().rev().map(|(_, id)| id)
    }

    /// The most recently active first. Each that is taken stays in memory, so prefer a narrower list.
    pub fn sessions(&self) -> impl Iterator<Item = (&SessionId, &Session)> {
        self.with_records(self.newest_first())
    }

    fn names(&self, chat: &SessionId, project: &ProjectId) -> bool {
        self.summary(chat).is_some_and(|summary| summary.project.as_ref() == Some(project))
    }

    /// Those of [`Self::sessions`] that name this project. It brings none into memory.
    pub fn chats_in(&self, project: &ProjectId) -> Vec<&SessionId> {
        self.newest_first().filter(|chat| self.names(chat, project)).collect()
    }

    /// The chat names the project, or one of its tickets lists the chat.
    pub(crate) fn concerns(&self, chat: &SessionId, project: &ProjectId) -> bool {
        self.tickets_listing(chat).any(|key| key.project == *project) || self.names(chat, project)
    }

    /// The chats that are unattended, want attention or have an unread reply.
    pub fn flagged_sessions(&self) -> impl Iterator<Item = (&SessionId, &Session)> {
        self.with_records(self.lists().flagged.iter())
    }

    /// The chats that are flagged, are not idle, or have pending messages, a link to a channel or an open request.
    /// The most recently active first.
    pub fn active_sessions(&self) -> impl Iterator<Item = (&SessionId, &Session)> {
        self.with_records(self.lists().active.iter().rev().map(|(_, id)| id))
    }

    /// The chats that have notes in their own folders.
    pub fn chats_with_notes(&self) -> impl Iterator<Item = &SessionId> {
        // Making the lists has every chat surveyed, and that keeps those with notes.
        self.lists();
        let has_notes = |chat: &Chat| chat.kept.get().is_some_and(|folder| !folder.notes.is_empty());
        self.chats.iter().filter(move |(_, chat)| has_notes(chat)).map(|(id, _)| id)
    }

    /// The chats that are on no ticket, each with the time when it was last active.
    pub(crate) fn loose_chats(&self) -> impl Iterator<Item = (Time, &SessionId)> {
        let is_on_a_ticket = |chat: &Chat, summary: &Summary| {
            let project = summary.project.as_ref().filter(|id| self.projects.contains_key(id));
            project.is_some_and(|project| is_on_board_of(project, &chat.listed_in))
        };
        let loose = self.summaries(|_| true).filter(move |(_, chat, summary)| !is_on_a_ticket(chat, summary));
        loose.map(|(id, _, summary)| (summary.last_active, id))
    }

    /// Archived chats and Wick's child sessions are not counted.
    pub fn chat_count(&self, project: &ProjectId) -> usize {
        self.lists().rosters.get(project).map_or(0, |roster| roster.count)
    }

    /// Before the lists are made, a board has only those chats read that none of its tickets lists.
    fn untracked_places(&self, project: &ProjectId) -> Option<&ByActivity> {
        let Some(board) = self.boards.get(project).filter(|_| self.lists.get().is_none()) else {
            return self.lists().rosters.get(project).map(|roster| &roster.untracked);
        };
        Some(board.untracked.get_or_init(|| {
            let candidates = self.summaries(|chat| !is_on_board_of(project, &chat.listed_in));
            let own = candidates.filter(|(.., summary)| summary.listed_under() == Some(project));
            own.map(|(id, _, summary)| summary.place(id)).collect()
        }))
    }

    pub fn untracked_count(&self, project: &ProjectId) -> usize {
        self.untracked_places(project).map_or(0, BTreeSet::len)
    }

    /// A project's listed chats that are on no ticket, the most recently active first.
    pub fn untracked<'a>(
        &'a self,
        project: &ProjectId,
    ) -> impl Iterator<Item = (&'a SessionId, &'a Session)> + use<'a> {
        self.with_records(self.untracked_places(project).into_iter().flatten().rev().map(|(_, id)| id))
    }
}
