//! Replies between their turn and their service. Each is saved with its turn, and stays until it is sent.

use sconce_model::actor::Actor;
use sconce_model::channel::{Audience, Channel, ChannelKind, ChannelLink, ChannelState, Outgoing};
use sconce_model::ids::{ChannelId, SessionId};
use sconce_model::message::Message;
use sconce_model::session::Session;
use sconce_model::transcript::strip_silent;
use sconce_model::unattended::is_unattended_source;
use sconce_model::{Result, text};
use sconce_store::{Index, Key, Tx};

use super::types::TurnEnd;
use crate::core::Core;

const CUT_OFF: &str = "Sconce was closed before the agent had finished. Write again to go on.";

/// A chat of the OpenAI endpoint is answered in the request, so its link is left out.
fn link_of(tx: &mut Tx, chat: &SessionId) -> Option<ChannelLink> {
    let link = tx.find::<Session>(chat).ok()??.channel_link?;
    find_channel(&tx.index(), &link.channel)
        .is_ok_and(|channel| channel.kind != ChannelKind::Rest)
        .then_some(*link)
}

fn audience_of(index: &Index, link: &ChannelLink, message: &Message) -> Audience {
    match find_channel(index, &link.channel) {
        Ok(channel) if message.source == channel.kind.as_str() => Audience::Asker,
        Ok(channel) if channel.enabled && is_unattended_source(&message.source) => Audience::Listeners,
        _ => Audience::Elsewhere,
    }
}

/// How many of the first messages may share a turn: one that a channel hears must not answer the window's too.
pub(crate) fn count_with_one_audience(index: &Index, session: &Session, messages: &[Message]) -> usize {
    let Some(link) = &session.channel_link else { return messages.len() };
    let is_private = |message: &Message| audience_of(index, link, message) == Audience::Elsewhere;
    let together = messages.chunk_by(|one, next| is_private(one) == is_private(next)).next();
    together.map_or(0, <[Message]>::len)
}

/// A channel may be down for months. An agent's reply that is dropped here is still in its chat.
fn enqueue(outgoing: &mut Vec<Outgoing>, message: Outgoing) {
    const MOST_WAITING: usize = 1000;
    outgoing.push(message);
    let surplus = outgoing.len().saturating_sub(MOST_WAITING);
    outgoing.extract_if(.., |reply| !reply.is_growing).take(surplus).for_each(drop);
}

/// Sconce's own words.
pub(crate) fn say(
    tx: &mut Tx,
    id: &ChannelId,
    place: &str,
    chat: Option<&SessionId>,
    words: &str,
) -> Result<()> {
    let message = Outgoing {
        id: ulid::Ulid::generate().to_string(),
        place: place.to_owned(),
        chat: chat.cloned(),
        at: tx.now(),
        text: words.to_owned(),
        ..Outgoing::default()
    };
    edit_state(tx, id, |state| enqueue(&mut state.outgoing, message))
}

/// Decides who hears the turn, and keeps its reply's place in the line.
pub(crate) fn begin(tx: &mut Tx, chat: &SessionId, turn: &str, messages: &[Message]) -> Result<()> {
    let Some(mut link) = link_of(tx, chat) else { return Ok(()) };
    let audiences: Vec<_> = messages.iter().map(|message| audience_of(&tx.index(), &link, message)).collect();
    link.audience = match audiences.first() {
        _ if audiences.contains(&Audience::Asker) => Audience::Asker,
        Some(audience) => *audience,
        // A turn that the CLI begins, as when a background command ends, belongs to the one before it.
        None if link.audience == Audience::Elsewhere => Audience::Elsewhere,
        None => Audience::Listeners,
    };
    tx.update(chat, |session: &mut Session| {
        session.channel_link = Some(Box::new(link.clone()));
        Ok(())
    })?;
    if link.audience == Audience::Elsewhere {
        return Ok(());
    }
    let reply = Outgoing {
        id: Outgoing::id_of_reply(chat, turn),
        place: link.place,
        chat: Some(chat.clone()),
        at: tx.now(),
        is_markdown: true,
        is_growing: true,
        ..Outgoing::default()
    };
    edit_state(tx, &link.channel, |state| enqueue(&mut state.outgoing, reply))
}

fn fill(outgoing: &mut Vec<Outgoing>, is_it: impl Fn(&Outgoing) -> bool, text: &str) {
    if text.trim().is_empty() || strip_silent(text).is_some() {
        outgoing.retain(|reply| !is_it(reply));
    }
    for reply in outgoing.iter_mut().filter(|reply| is_it(reply)) {
        reply.text = text.to_owned();
        reply.is_growing = false;
    }
}

/// Call it in the change that logs the reply.
pub(crate) fn complete(tx: &mut Tx, chat: &SessionId, turn: &str, text: &str) -> Result<()> {
    let Some(link) = link_of(tx, chat) else { return Ok(()) };
    let id = Outgoing::id_of_reply(chat, turn);
    edit_state(tx, &link.channel, |state| fill(&mut state.outgoing, |reply| reply.id == id, text))
}

/// Tells the channel of a turn that gave it no whole reply.
pub(crate) fn end(tx: &mut Tx, chat: &SessionId, end: &TurnEnd, is_closing: bool) -> Result<()> {
    let Some(link) = link_of(tx, chat) else { return Ok(()) };
    // A reply that was empty, or that the transcript refused, was never completed.
    let is_left = |reply: &Outgoing| reply.is_growing && reply.chat.as_ref() == Some(chat);
    edit_state(tx, &link.channel, |state| fill(&mut state.outgoing, is_left, &end.text))?;
    let is_heard = |message: &Message| audience_of(&tx.index(), &link, message) != Audience::Elsewhere;
    let pending = tx.index().session(chat)?.pending();
    let words = match end.failure.as_ref().map(|cause| text::clip(cause, 1500)) {
        Some(cause) if !end.began && pending.iter().any(is_heard) => {
            format!("The agent could not start. {cause}\nThe message is kept, and goes with the next one.")
        }
        _ if !end.began || link.audience == Audience::Elsewhere => return Ok(()),
        Some(cause) => format!("The agent failed. {cause}"),
        None if link.audience != Audience::Asker => return Ok(()),
        None if end.interrupted && is_closing => CUT_OFF.to_owned(),
        None if !end.interrupted && end.text.trim().is_empty() => {
            "The agent finished without a reply.".to_owned()
        }
        None => return Ok(()),
    };
    say(tx, &link.channel, &link.place, Some(chat), &words)
}

/// For a chat that is in no turn: a reply that is still growing was cut off by a crash. Storing its turn
/// afterwards gives it its text.
pub(crate) fn end_after_crash(core: &Core, chat: &SessionId) -> Result<()> {
    let is_cut_off = |reply: &Outgoing| reply.is_growing && reply.chat.as_ref() == Some(chat);
    if !core.store.index().channels.values().flat_map(|state| &state.outgoing).any(is_cut_off) {
        return Ok(());
    }
    core.write(&Actor::System, |tx| {
        let Some(link) = link_of(tx, chat) else { return Ok(()) };
        edit_state(tx, &link.channel, |state| {
            state
                .outgoing
                .iter_mut()
                .filter(|reply| is_cut_off(reply))
                .for_each(|reply| reply.is_growing = false);
        })?;
        if link.audience == Audience::Asker {
            say(tx, &link.channel, &link.place, Some(chat), CUT_OFF)?;
        }
        Ok(())
    })
}

pub(crate) fn find_channel<'a>(index: &'a Index, id: &ChannelId) -> Result<&'a Channel> {
    index
        .settings
        .channels
        .iter()
        .find(|channel| channel.id == *id)
        .ok_or_else(|| Key::Channel(id.clone()).missing())
}

/// Changes nothing where the channel was removed meanwhile.
pub(crate) fn edit_state<T: Default>(
    tx: &mut Tx,
    id: &ChannelId,
    edit: impl FnOnce(&mut ChannelState) -> T,
) -> Result<T> {
    if find_channel(&tx.index(), id).is_err() {
        return Ok(T::default());
    }
    tx.upsert(id, |state: &mut ChannelState| Ok(edit(state)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_drops_its_oldest_finished_reply() {
        let mut outgoing = Vec::new();
        for number in 0..1002 {
            enqueue(
                &mut outgoing,
                Outgoing { id: number.to_string(), is_growing: number == 0, ..Outgoing::default() },
            );
        }
        assert_eq!(outgoing.len(), 1000);
        assert_eq!([&outgoing[0].id, &outgoing[1].id, &outgoing[999].id], ["0", "3", "1001"]);
    }
}
