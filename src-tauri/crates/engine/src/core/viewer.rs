//! Names for one caller, from one consistent look at the index.

use std::sync::atomic::Ordering;

use parking_lot::RwLockReadGuard;
use sconce_model::actor::Actor;
use sconce_model::ids::{PersonId, ProjectId, SessionId};
use sconce_store::Index;
use serde::Serialize;
use specta::Type;

use super::{Core, access};

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PersonRef {
    pub id: PersonId,
    /// "unknown user" where `known` is false.
    pub name: String,
    pub known: bool,
    pub is_me: bool,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct ChatBrief {
    pub id: SessionId,
    pub title: String,
}

pub(crate) struct Viewer<'a> {
    pub index: RwLockReadGuard<'a, Index>,
    pub actor: &'a Actor,
    /// To count chats now would be to wait until all have been read.
    pub is_opening: bool,
}

impl Core {
    pub(crate) fn viewer<'a>(&'a self, actor: &'a Actor) -> Viewer<'a> {
        Viewer { is_opening: self.is_opening.load(Ordering::Acquire), index: self.store.index(), actor }
    }
}

impl Viewer<'_> {
    pub fn is_me(&self, person: Option<&PersonId>) -> bool {
        self.index.settings.same_person(person, self.actor.person())
    }

    pub fn person(&self, id: &PersonId) -> PersonRef {
        let settings = &self.index.settings;
        PersonRef {
            id: settings.canonical(id).clone(),
            name: settings.name_of(Some(id)).to_owned(),
            known: settings.person(id).is_some(),
            is_me: self.is_me(Some(id)),
        }
    }

    pub fn pinned_project(&self) -> Option<&ProjectId> {
        self.index.settings.person(self.actor.person()?)?.pinned_project.as_ref()
    }

    pub fn chat_brief(&self, id: &SessionId) -> Option<ChatBrief> {
        let session = access::chat(&self.index, self.actor, id).ok()?;
        Some(ChatBrief { id: id.clone(), title: session.title().to_owned() })
    }
}
