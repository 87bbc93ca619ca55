//! A chat, and a ticket's notes, are read when they are first asked for, and are kept from then on.
//!
//! A survey reads a folder without keeping it. It leaves a chat's [`Summary`], from which the lists of chats are
//! made, and a fingerprint, which later tells whether the folder was edited in between.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::OnceLock;

use foldhash::quality::{FixedState, FoldHasher};
use sconce_model::ids::{NoteId, SessionId, TicketKey};
use sconce_model::note::{Note, NoteCounts, NoteScope};
use sconce_model::session::{Session, SessionAgents};
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use super::Index;
use super::chat_lists::Summary;
use super::loading::json;
use crate::key::{self, Key};
use crate::side_by_side::side_by_side;
use crate::{copies, files};

const MOST_FOLDERS_TO_READ_AT_ONCE: usize = 2000;
const MOST_NOTES_TO_READ_AT_ONCE: usize = 200;

/// Sorted by id.
pub(super) type Notes = Vec<(NoteId, Note)>;

/// What is known of an id that a folder bears or a ticket lists.
#[derive(Default)]
pub(super) struct Chat {
    pub listed_in: SmallVec<[TicketKey; 1]>,
    pub has_folder: bool,
    pub survey: OnceLock<ChatSurvey>,
    pub kept: OnceLock<Box<ChatFolder>>,
}

#[derive(Default)]
pub(super) struct ChatSurvey {
    pub fingerprint: u32,
    /// `None` if the folder holds no chat that can be read.
    pub summary: Option<Summary>,
}

#[derive(Default)]
pub(super) struct ChatFolder {
    pub session: Option<Session>,
    /// Read apart, since few are ever needed.
    pub agents: OnceLock<Box<SessionAgents>>,
    pub notes: Notes,
}

#[derive(Default)]
pub(super) struct TicketNotes {
    fingerprint: OnceLock<u32>,
    kept: OnceLock<Box<KeptNotes>>,
}

#[derive(Default)]
struct KeptNotes {
    notes: Notes,
    /// Counted again after a change to them.
    counts: OnceLock<NoteCounts>,
}

impl KeptNotes {
    fn of(notes: Notes) -> Box<Self> {
        Box::new(Self { notes, counts: OnceLock::new() })
    }
}

/// One reading of one folder. What cannot be read becomes a problem of the index, and a copy is left out.
struct Reading<'a> {
    index: &'a Index,
    texts: FoldHasher<'static>,
    met_a_fault: bool,
}

impl<'a> Reading<'a> {
    fn new(index: &'a Index) -> Self {
        Self { index, texts: FixedState::default().build_hasher(), met_a_fault: false }
    }

    fn fingerprint(&self) -> u32 {
        self.texts.finish() as u32
    }

    fn record<R: DeserializeOwned>(&mut self, key: &Key) -> Option<R> {
        let index = self.index;
        let text = files::read(&key.path(&index.root)).map_err(|error| error.message);
        (key, &text).hash(&mut self.texts);
        let original =
            copies::original_of_record(&index.root, key, text.as_ref().ok().and_then(Option::as_deref));
        self.met_a_fault |= original.is_some();
        index.set_original(key, original);
        let record = if index.copy_around(key).is_some() { Ok(None) } else { json(text) };
        self.met_a_fault |= record.is_err();
        index.set_problem_of(key, record.as_ref().err().cloned());
        record.ok().flatten()
    }

    fn notes(&mut self, scope: &NoteScope) -> Notes {
        let folder = key::notes_folder(&self.index.root, scope);
        let ids: Vec<NoteId> = files::list(&folder, ".json").unwrap_or_else(|error| {
            error.message.hash(&mut self.texts);
            self.met_a_fault = true;
            self.index.set_problem(folder, Some(error.message));
            Vec::new()
        });
        let mut notes = Vec::with_capacity(ids.len());
        for id in ids {
            notes.extend(self.record(&Key::Note(scope.clone(), id.clone())).map(|note| (id, note)));
        }
        notes
    }

    /// The chat comes first, since the notes in a copy are left out.
    fn chat(&mut self, id: &SessionId) -> ChatFolder {
        let session = self.record(&Key::Session(id.clone()));
        ChatFolder { session, agents: OnceLock::new(), notes: self.notes(&NoteScope::Session(id.clone())) }
    }
}

impl Index {
    /// The start has found this ticket's or chat's folder.
    pub(crate) fn expect_folder(&mut self, key: &Key) {
        match key {
            Key::Ticket(key) => drop(self.ticket_notes.insert(key.clone(), TicketNotes::default())),
            Key::Session(id) => self.chats.entry(id.clone()).or_default().has_folder = true,
            _ => {}
        }
    }

    /// The tickets' folders, whether or not a ticket can be read in them.
    pub(crate) fn ticket_folders(&self) -> impl Iterator<Item = &TicketKey> {
        self.ticket_notes.keys()
    }

    pub(crate) fn chat_folders(&self) -> impl Iterator<Item = &SessionId> {
        self.chats.iter().filter(|(_, chat)| chat.has_folder).map(|(id, _)| id)
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = Key> {
        (self.ticket_folders().cloned().map(Key::Ticket))
            .chain(self.chat_folders().cloned().map(Key::Session))
    }

    /// About how many tickets and chats there are.
    pub fn folder_count(&self) -> usize {
        self.ticket_notes.len() + self.chats.len()
    }

    /// A smaller data folder takes a few milliseconds to read, so all of it is kept from the start.
    pub fn is_large(&self) -> bool {
        self.folder_count() > MOST_FOLDERS_TO_READ_AT_ONCE
    }

    /// Reads the folder unless it has been surveyed. A chat that needs looking after is kept in any case.
    fn survey_chat<'a>(&self, id: &SessionId, chat: &'a Chat, is_wanted: bool) -> &'a ChatSurvey {
        chat.survey.get_or_init(|| {
            let mut reading = Reading::new(self);
            let folder = reading.chat(id);
            let summary = folder.session.as_ref().map(Summary::of);
            let is_active = summary.as_ref().is_some_and(|summary| summary.is_active);
            if is_wanted || is_active || reading.met_a_fault || !folder.notes.is_empty() {
                chat.kept.get_or_init(|| folder.into());
            }
            ChatSurvey { fingerprint: reading.fingerprint(), summary }
        })
    }

    /// Gives the fingerprint.
    fn survey_notes(&self, key: &TicketKey, notes: &TicketNotes, is_wanted: bool) -> u32 {
        *notes.fingerprint.get_or_init(|| {
            let mut reading = Reading::new(self);
            let read = reading.notes(&NoteScope::Ticket(key.clone()));
            if is_wanted || reading.met_a_fault {
                notes.kept.get_or_init(|| KeptNotes::of(read));
            }
            reading.fingerprint()
        })
    }

    fn read_again<T>(&self, holder: Key, fingerprint: u32, read: impl FnOnce(&mut Reading) -> T) -> T {
        let mut reading = Reading::new(self);
        let content = read(&mut reading);
        self.edited_since_survey.lock().extend((reading.fingerprint() != fingerprint).then_some(holder));
        content
    }

    pub(super) fn chat_folder(&self, id: &SessionId) -> Option<&ChatFolder> {
        let chat = self.chats.get(id).filter(|chat| chat.has_folder)?;
        if let Some(folder) = chat.kept.get() {
            return Some(folder);
        }
        let fingerprint = self.survey_chat(id, chat, true).fingerprint;
        let read =
            || self.read_again(Key::Session(id.clone()), fingerprint, |reading| reading.chat(id).into());
        Some(chat.kept.get_or_init(read))
    }

    fn notes_of_ticket(&self, key: &TicketKey) -> Option<&KeptNotes> {
        let notes = self.ticket_notes.get(key)?;
        if let Some(kept) = notes.kept.get() {
            return Some(kept);
        }
        let (fingerprint, scope) = (self.survey_notes(key, notes, true), NoteScope::Ticket(key.clone()));
        let read = || self.read_again(Key::Ticket(key.clone()), fingerprint, |reading| reading.notes(&scope));
        Some(notes.kept.get_or_init(|| KeptNotes::of(read())))
    }

    pub(super) fn notes_in(&self, scope: &NoteScope) -> &[(NoteId, Note)] {
        let notes = match scope {
            NoteScope::Ticket(key) => self.notes_of_ticket(key).map(|kept| &kept.notes),
            NoteScope::Session(id) => self.chat_folder(id).map(|folder| &folder.notes),
        };
        notes.map_or(&[], Vec::as_slice)
    }

    pub fn note_counts(&self, scope: &NoteScope) -> NoteCounts {
        let count = || NoteCounts::of(self.notes(scope).map(|(_, note)| note));
        match scope {
            NoteScope::Ticket(key) => {
                self.notes_of_ticket(key).map(|kept| *kept.counts.get_or_init(count)).unwrap_or_default()
            }
            NoteScope::Session(_) => count(),
        }
    }

    /// Reads the notes of this ticket, or this chat with its notes, unless they are kept already.
    pub(crate) fn keep(&self, holder: &Key) {
        if let Some(scope) = holder.note_scope() {
            self.notes_in(&scope);
        }
    }

    /// The same for the folder that this record is read with. A ticket itself is read at the start.
    pub(crate) fn keep_folder_of(&self, key: &Key) {
        if matches!(key, Key::Session(_) | Key::Agents(_) | Key::Note(..)) {
            self.keep(&key.holder());
        }
    }

    pub(super) fn chat_folder_mut(&mut self, id: &SessionId) -> &mut ChatFolder {
        self.chat_folder(id);
        let chat = self.chats.entry(id.clone()).or_default();
        chat.has_folder = true;
        chat.survey.get_or_init(ChatSurvey::default);
        chat.kept.get_or_init(Box::default);
        chat.kept.get_mut().expect("just kept")
    }

    pub(super) fn notes_mut(&mut self, scope: &NoteScope) -> &mut Notes {
        match scope {
            NoteScope::Session(id) => &mut self.chat_folder_mut(id).notes,
            NoteScope::Ticket(key) => {
                self.notes_of_ticket(key);
                let notes = self.ticket_notes.entry(key.clone()).or_default();
                notes.kept.get_or_init(Box::default);
                let kept = notes.kept.get_mut().expect("just kept");
                kept.counts.take();
                &mut kept.notes
            }
        }
    }

    /// As the lists of chats have it.
    pub(super) fn surveyed<'a>(&self, id: &SessionId, chat: &'a Chat) -> Option<&'a Summary> {
        chat.has_folder.then(|| self.survey_chat(id, chat, false))?.summary.as_ref()
    }

    /// Finds what is damaged, or a copy, in the folder of this ticket or chat.
    pub(crate) fn survey(&self, holder: &Key) {
        match holder {
            Key::Session(id) => _ = self.chats.get(id).and_then(|chat| self.surveyed(id, chat)),
            Key::Ticket(key) if self.is_left_on_disk(&NoteScope::Ticket(key.clone())) => {
                self.survey_notes(key, &self.ticket_notes[key], false);
            }
            _ => {}
        }
    }

    /// True if the folder is there to be read, and is not kept.
    fn is_left_on_disk(&self, scope: &NoteScope) -> bool {
        match scope {
            NoteScope::Ticket(key) => {
                self.ticket_notes.get(key).is_some_and(|notes| notes.kept.get().is_none())
            }
            NoteScope::Session(id) => {
                self.chats.get(id).is_some_and(|chat| chat.has_folder && chat.kept.get().is_none())
            }
        }
    }

    /// True if the folder of this ticket or chat is not kept, and still reads as it did at its survey.
    pub(crate) fn is_as_surveyed(&self, holder: &Key) -> bool {
        self.survey(holder);
        let Some(scope) = holder.note_scope().filter(|scope| self.is_left_on_disk(scope)) else {
            return false;
        };
        let mut reading = Reading::new(self);
        let earlier = match &scope {
            NoteScope::Ticket(key) => {
                reading.notes(&scope);
                self.ticket_notes[key].fingerprint.get().copied()
            }
            NoteScope::Session(id) => {
                reading.chat(id);
                self.chats[id].survey.get().map(|survey| survey.fingerprint)
            }
        };
        earlier == Some(reading.fingerprint()) && !reading.met_a_fault
    }

    /// The tickets and chats whose folders turned out, when they were kept, to differ from their survey.
    pub(crate) fn take_edited_since_survey(&mut self) -> Vec<Key> {
        let edited = std::mem::take(self.edited_since_survey.get_mut());
        for holder in &edited {
            if let Key::Session(id) = holder {
                self.relist(id);
            }
        }
        edited
    }

    /// Reads every chat and note.
    pub(crate) fn keep_everything(&self) {
        side_by_side(&Vec::from_iter(self.folders()), |batch| {
            batch.iter().for_each(|holder| self.keep(holder))
        });
    }

    /// The same, but a ticket with very many notes keeps no start waiting. They are read at first use.
    pub(crate) fn keep_what_is_quick(&self) {
        let is_long = |scope: NoteScope| {
            let names = std::fs::read_dir(key::notes_folder(&self.root, &scope));
            names.is_ok_and(|mut names| names.nth(MOST_NOTES_TO_READ_AT_ONCE).is_some())
        };
        side_by_side(&Vec::from_iter(self.folders()), |batch| {
            for holder in batch {
                if !matches!(holder, Key::Ticket(key) if is_long(NoteScope::Ticket(key.clone()))) {
                    self.keep(holder);
                }
            }
        });
    }

    /// Every note stays in memory from then on.
    pub fn all_notes(&self) -> impl Iterator<Item = (NoteScope, &NoteId, &Note)> {
        let unread = Vec::from_iter(self.ticket_notes.iter().filter(|(_, notes)| notes.kept.get().is_none()));
        side_by_side(&unread, |batch| batch.iter().for_each(|(key, _)| _ = self.notes_of_ticket(key)));
        let tickets = self.ticket_notes.keys().cloned().map(NoteScope::Ticket);
        let chats = self.chats_with_notes().cloned().map(NoteScope::Session);
        (tickets.chain(chats))
            .flat_map(|scope| self.notes(&scope).map(move |(id, note)| (scope.clone(), id, note)))
    }

    // The rest is for work that passes over every record, and so must keep none.

    /// The keys of the notes of a ticket or a chat.
    pub(crate) fn note_keys_in_passing(&self, holder: &Key) -> Vec<Key> {
        let Some(scope) = holder.note_scope() else { return Vec::new() };
        if matches!(holder, Key::Session(_)) {
            self.survey(holder);
        }
        let ids = match (self.is_left_on_disk(&scope), &scope) {
            (false, _) => self.notes(&scope).map(|(id, _)| id.clone()).collect(),
            // One with notes would have been kept.
            (true, NoteScope::Session(_)) => Vec::new(),
            (true, _) => files::list(&key::notes_folder(&self.root, &scope), ".json").unwrap_or_default(),
        };
        ids.into_iter().map(|id| Key::Note(scope.clone(), id)).collect()
    }

    pub(crate) fn holds_in_passing(&self, key: &Key) -> bool {
        match key {
            Key::Session(id) => self.summary(id).is_some(),
            Key::Note(scope, _) if self.is_left_on_disk(scope) => key.path(&self.root).exists(),
            _ => self.holds(key),
        }
    }

    pub(crate) fn session_in_passing(&self, id: &SessionId) -> Option<Cow<'_, Session>> {
        self.summary(id)?;
        match self.is_left_on_disk(&NoteScope::Session(id.clone())) {
            true => self.read_file(id).ok()?.map(Cow::Owned),
            false => self.find_session(id).map(Cow::Borrowed),
        }
    }

    pub(crate) fn note_in_passing(&self, scope: &NoteScope, id: &NoteId) -> Option<Cow<'_, Note>> {
        match self.is_left_on_disk(scope) {
            true => self.read_file(&(scope.clone(), id.clone())).ok()?.map(Cow::Owned),
            false => self.find_note(scope, id).map(Cow::Borrowed),
        }
    }
}
