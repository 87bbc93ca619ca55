use std::collections::BTreeSet;
use std::ops::Range;

use sconce_model::actor::Actor;
use sconce_model::ids::{NoteId, ProjectId, SessionId, TicketId};
use sconce_model::note::{Note, NotePatch, NoteScope};
use sconce_model::{Error, Result};
use sconce_store::{Index, Key, Tx};

use super::tickets::Tickets;
use super::types::{NoteList, NoteView};
use crate::core::paging::{Slice, count};
use crate::core::viewer::Viewer;
use crate::core::{Core, access};

subject!(Notes, core: Core);

/// Where the notes that a caller asks for live.
pub(crate) fn resolve(index: &Index, actor: &Actor, asked: &NoteScope) -> Result<NoteScope> {
    match asked {
        NoteScope::Ticket(key) => access::ticket(index, actor, key).map(|_| asked.clone()),
        NoteScope::Session(chat) => access::chat(index, actor, chat).map(|_| index.scope_of(chat)),
    }
}

/// The ticket or chat in whose folder the notes are.
pub(crate) fn holder(core: &Core, asked: &NoteScope) -> Key {
    let scope =
        if let NoteScope::Session(chat) = asked { core.store.index().scope_of(chat) } else { asked.clone() };
    match scope {
        NoteScope::Ticket(key) => Key::Ticket(key),
        NoteScope::Session(chat) => Key::Session(chat),
    }
}

/// To an agent, a hidden note is not there.
fn visible(
    tx: &mut Tx,
    actor: &Actor,
    asked: &NoteScope,
    id: &NoteId,
) -> Result<((NoteScope, NoteId), Note)> {
    let place = (resolve(&tx.index(), actor, asked)?, id.clone());
    match tx.find::<Note>(&place)?.filter(|note| note.is_visible_to(actor)) {
        Some(note) => Ok((place, note)),
        None => Err(Key::Note(place.0, place.1).missing()),
    }
}

impl Notes<'_> {
    /// The ticket if one is named, else the chat that is named, else the calling chat.
    pub fn scope_for(
        &self,
        actor: &Actor,
        project: Option<&ProjectId>,
        ticket: Option<&TicketId>,
        chat: Option<&SessionId>,
    ) -> Result<NoteScope> {
        match (ticket, chat.or(actor.session())) {
            (Some(_), _) => Tickets::new(self.core).locate(actor, project, ticket).map(NoteScope::Ticket),
            (None, Some(chat)) => Ok(NoteScope::Session(chat.clone())),
            (None, None) if matches!(actor, Actor::Guest { ticket: Some(_), .. }) => {
                Tickets::new(self.core).locate(actor, None, None).map(NoteScope::Ticket)
            }
            (None, None) => Err(Error::invalid("ticket_id", "Give ticket_id or session_id.")),
        }
    }

    /// The slice counts from the oldest.
    pub fn list(&self, actor: &Actor, asked: &NoteScope, slice: Slice) -> Result<NoteList> {
        let places = slice.offset as usize..slice.offset.saturating_add(slice.limit) as usize;
        self.pick(actor, asked, |total| places.start.min(total)..places.end.min(total), &[])
    }

    /// The newest, and those of `also` that exist.
    pub fn latest(&self, actor: &Actor, asked: &NoteScope, limit: u32, also: &[NoteId]) -> Result<NoteList> {
        self.pick(actor, asked, |total| total.saturating_sub(limit as usize)..total, also)
    }

    /// `places` gets how many notes there are. Only those that it picks are sorted and copied.
    fn pick(
        &self,
        actor: &Actor,
        asked: &NoteScope,
        places: impl FnOnce(usize) -> Range<usize>,
        also: &[NoteId],
    ) -> Result<NoteList> {
        self.core.watch_and_refresh(holder(self.core, asked));
        let viewer = self.core.viewer(actor);
        let scope = resolve(&viewer.index, actor, asked)?;
        let find = |id| viewer.index.find_note(&scope, id).filter(|note| note.is_visible_to(actor));
        let visible = viewer.index.notes(&scope).filter(|(_, note)| note.is_visible_to(actor));
        let mut ages: Vec<_> = visible.map(|(id, note)| (note.created_at, id)).collect();
        let (total, places) = (ages.len(), places(ages.len()));
        if places.end < total {
            ages.select_nth_unstable(places.end);
            ages.truncate(places.end);
        }
        if !places.is_empty() {
            ages.select_nth_unstable(places.start);
        }
        let named = also.iter().filter_map(|id| Some((find(id)?.created_at, id)));
        let picked: BTreeSet<_> = ages.drain(places).chain(named).collect();
        let notes = picked.into_iter().filter_map(|(_, id)| Some(view(&viewer, &scope, id, find(id)?)));
        Ok(NoteList { notes: notes.collect(), total: count(total), scope })
    }

    pub fn add(&self, actor: &Actor, asked: &NoteScope, values: &NotePatch) -> Result<NoteView> {
        let (place, note) = self.core.write(actor, |tx| {
            let index = tx.index();
            let scope = resolve(&index, actor, asked)?;
            // What an agent writes on some other ticket stays there.
            let source = match asked {
                NoteScope::Session(chat) => Some(chat),
                NoteScope::Ticket(_) => actor.session().filter(|chat| index.scope_of(chat) == scope),
            };
            let note = Note::new(values, actor, source.cloned(), tx.now())?;
            let place = (scope, NoteId::generate(rand::random()));
            tx.put(&place, &note).map(|()| (place, note))
        })?;
        Ok(view(&self.core.viewer(actor), &place.0, &place.1, &note))
    }

    pub fn update(
        &self,
        actor: &Actor,
        asked: &NoteScope,
        id: &NoteId,
        patch: &NotePatch,
        base: Option<&str>,
    ) -> Result<NoteView> {
        let (scope, note) = self.core.write(actor, |tx| {
            let (place, mut note) = visible(tx, actor, asked, id)?;
            if let Some((base, wanted)) = base.zip(patch.body.as_deref())
                && note.body != base
                && note.body != wanted.trim()
            {
                return Err(Error::conflict("body", "The note"));
            }
            note.apply(patch, actor, tx.now())?;
            tx.put(&place, &note).map(|()| (place.0, note))
        })?;
        Ok(view(&self.core.viewer(actor), &scope, id, &note))
    }

    /// Gives the scope that it was in.
    pub fn delete(&self, actor: &Actor, asked: &NoteScope, id: &NoteId) -> Result<NoteScope> {
        self.core.write(actor, |tx| {
            let ((scope, id), _) = visible(tx, actor, asked, id)?;
            tx.delete(&Key::Note(scope.clone(), id)).map(|()| scope)
        })
    }
}

fn view(viewer: &Viewer, scope: &NoteScope, id: &NoteId, note: &Note) -> NoteView {
    NoteView {
        id: id.clone(),
        scope: scope.clone(),
        body: note.body.clone(),
        audience: note.audience,
        checkable: note.checkable,
        done: note.done,
        hidden: note.hidden,
        author: viewer.index.settings.name_of(note.author()).to_owned(),
        by_me: viewer.is_me(note.author()),
        via_agent: note.via_agent,
        source: note.source_session_id.as_ref().and_then(|chat| viewer.chat_brief(chat)),
        created_at: note.created_at,
        updated_at: note.updated_at,
    }
}
