//! Requests to the OpenAI-compatible endpoint. Each person's go through their own instance.

use sconce_model::actor::Actor;
use sconce_model::channel::{Channel, ChannelKind, ChannelLink};
use sconce_model::ids::{PersonId, SessionId};
use sconce_model::provider::{Provider, promote};
use sconce_model::session::Session;
use sconce_model::{Error, ErrorCode, Result, text};
use sconce_store::Index;

use super::inbox::chat_at;
use super::{Channels, project_of};
use crate::views::{ApiMessage, ChatEdit, NewChat, Origin};
use crate::{Answering, access, messages, providers, uploads};

fn endpoint_of<'a>(index: &'a Index, person: &PersonId) -> Result<&'a Channel> {
    let is_theirs = |channel: &&Channel| {
        channel.kind == ChannelKind::Rest
            && channel.enabled
            && index.settings.same_person(Some(&channel.owner), Some(person))
    };
    index.settings.channels.iter().find(is_theirs).ok_or_else(|| {
        let message = "The OpenAI API channel is off for this token’s person. Add it in Settings, or with `sconce channel add rest`.";
        Error::new(ErrorCode::Locked, message)
    })
}

impl Channels<'_> {
    /// Every enabled provider instance: `type` for a default one, else `type/name`.
    pub fn api_models(&self, person: &PersonId) -> Result<Vec<String>> {
        let index = self.engine.store.index();
        endpoint_of(&index, person)?;
        let name = |provider: Provider| if provider.is_built_in() { provider.name } else { provider.key() };
        Ok(index.settings.instances().into_iter().filter(|provider| !provider.disabled).map(name).collect())
    }

    /// Errors: `Locked` where the channel is off, `Conflict` while the conversation is busy, and
    /// otherwise the `field` at fault: `provider`, `project` or `previous`.
    pub fn api_turn(&self, person: &PersonId, message: &ApiMessage) -> Result<Answering> {
        let (engine, actor) = (self.engine, &Actor::Person { person: person.clone() });
        let origin =
            &Origin { name: ChannelKind::Rest.as_str().to_owned(), channel_kind: Some("dm".to_owned()) };
        let channel = endpoint_of(&engine.store.index(), person)?.clone();
        let named = message.project.as_deref().map(|named| engine.projects().named(actor, named));
        let project = named.transpose().map_err(|error| error.at("project"))?;
        message
            .provider
            .iter()
            .try_for_each(|key| providers::usable(&engine.store.index(), key).map(drop))?;
        let key = message
            .conversation
            .as_deref()
            .map(|key| text::required_line("conversation", "The conversation", key));
        // The instance may change hands, so the person is part of the key.
        let place = key.transpose()?.map(|key| format!("{person} {key}"));
        let existing = |index: &Index| match &message.previous {
            Some(chat) => own_chat(index, actor, chat).map(Some),
            None => Ok(place.as_deref().and_then(|place| chat_at(index, &channel.id, place)).cloned()),
        };
        let check_free = |chat: &SessionId, index: &Index| match index.find_session(chat) {
            Some(session) if engine.pool.is_under_way(chat) || session.is_waiting() => Err(Error::new(
                ErrorCode::Conflict,
                "This conversation is still answering. Send this when it has ended.",
            )),
            _ => Ok(()),
        };

        let going_on = existing(&engine.store.index())?;
        if let Some((chat, provider)) = going_on.as_ref().zip(message.provider.as_deref()) {
            check_free(chat, &engine.store.index())?;
            engine.chats().edit(actor, chat, ChatEdit::Provider(promote(provider)))?;
        }
        let latest = messages::checked(&message.latest, &message.files)?;
        let said = if going_on.is_some() {
            latest.clone()
        } else {
            messages::checked(&message.opening, &message.files)?
        };
        Answering::after(engine, &said, || {
            let (chat, is_first) = engine.write(actor, |tx| {
                let index = tx.index();
                let chat = match existing(&index)? {
                    Some(chat) => access::chat(&index, actor, &chat)
                        .and_then(|_| check_free(&chat, &index))
                        .map(|()| chat)?,
                    None => {
                        let project = project.map_or_else(|| project_of(&index, &channel).cloned(), Ok)?;
                        let new = NewChat {
                            project: Some(project),
                            provider: message.provider.clone(),
                            ..NewChat::default()
                        };
                        let chat = messages::create(engine, tx, actor, origin, &new)?;
                        let link = |place: &String| ChannelLink {
                            channel: channel.id.clone(),
                            place: place.clone(),
                            replaced: false,
                        };
                        tx.update(&chat, |session: &mut Session| {
                            session.system_addon =
                                text::body("instructions", "The instructions", &message.instructions)?;
                            (session.channel_link, session.label) =
                                (place.as_ref().map(link), text::title_from(&latest));
                            Ok(chat.clone())
                        })?
                    }
                };
                let files = uploads::give_to(engine, &chat, &message.files)?;
                messages::post(tx, &chat, &origin.name, &said, files)?;
                Ok((chat.clone(), index.find_session(&chat).is_none()))
            })?;
            engine.messages().deliver(&chat, is_first.then(|| latest.clone()), &message.files);
            Ok(chat)
        })
    }
}

/// Someone else's is as unknown as one that never was.
fn own_chat(index: &Index, actor: &Actor, chat: &SessionId) -> Result<SessionId> {
    let is_own = |session: &&Session| {
        session.origin == ChannelKind::Rest.as_str()
            && index.settings.same_person(session.user_id.as_ref(), actor.person())
    };
    let unknown = || Error::not_found("There is no such earlier response.").at("previous");
    index.find_session(chat).filter(is_own).map(|_| chat.clone()).ok_or_else(unknown)
}
