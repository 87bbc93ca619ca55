//! Webhook deliveries. Each is written in the same change as its cause, so a crash cannot part them.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::TimeDelta;
use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::delivery::{Attempt, Delivery};
use sconce_model::ids::{NoteId, ProjectId, TicketKey};
use sconce_model::integrations::Webhook;
use sconce_model::note::NoteScope;
use sconce_model::project::Project;
use sconce_model::ticket::Ticket;
use sconce_model::time::Time;
use sconce_model::wire::{Event, TicketRecord};
use sconce_store::{Index, Key, RecordChange, Tx, Versions};

use super::envelope::Envelope;
use super::types::Outgoing;
use crate::core::change_set::{Cause, ChangeSet};
use crate::core::events::Receiver;
use crate::runtime::Runtime;

/// Of each webhook's deliveries that have ended.
const KEPT_IN_LOG: usize = 50;
/// Where nothing sends, as when only commands are run, no failure ever ends a delivery. So of a webhook's
/// deliveries only this many of the newest wait longer than [`DAYS_TO_WAIT`].
pub(crate) const MOST_WAITING_LONG: usize = 1000;
pub(crate) const DAYS_TO_WAIT: i64 = 30;

subject!(Outbox, runtime: Runtime);

/// Turns what a change did to tickets into deliveries.
pub(crate) fn follow_change(tx: &mut Tx, change: &ChangeSet) -> Result<()> {
    let index = tx.index();
    let is_heard = |key: &TicketKey| {
        let webhooks = index
            .projects
            .get(&key.project)
            .into_iter()
            .flat_map(|project| &project.board.integrations.webhooks);
        change.cause.sends_webhooks() && webhooks.clone().any(|webhook| webhook.enabled)
    };
    let mut events = Vec::new();
    for record in &change.records {
        match record {
            RecordChange::Project(id, project) => drop_orphans(tx, id, project.after.as_deref())?,
            RecordChange::Ticket(key, Versions { before, after }) if is_heard(key) => {
                let Some(ticket) = after.as_ref().or(before.as_ref()) else { continue };
                for event in Event::of_ticket(before.as_deref(), after.as_deref()) {
                    events.push((key, ticket.clone(), event, None));
                }
            }
            RecordChange::Note(_, id, Versions { after: Some(note), .. }) if note.hidden => withdraw(tx, id)?,
            RecordChange::Note(NoteScope::Ticket(key), id, Versions { before: None, after: Some(note) })
                if note.moved_at.is_none() && is_heard(key) =>
            {
                let Ok(Some(ticket)) = tx.find::<Ticket>(key) else { continue };
                let event = Event { note: Some(note.body.clone()), ..Event::named("ticket.note_added") };
                events.push((key, Arc::new(ticket), event, Some(id.clone())));
            }
            _ => {}
        }
    }
    let mut numbers = next_number(&index)..;
    let mut receivers = HashSet::new();
    for (key, ticket, event, note) in events {
        let mut envelope = Envelope::new(&index, &change.actor, &key.project, event, tx.now());
        envelope.ticket = Some(TicketRecord::of(key, &ticket));
        let webhooks = &index.project(&key.project)?.board.integrations.webhooks;
        for webhook in webhooks.iter().filter(|webhook| webhook.wants(envelope.event.name)) {
            let delivery = Delivery { note: note.clone(), ..delivery(key, webhook, &envelope, tx.now()) };
            put_new(tx, &mut numbers, &delivery)?;
            receivers.extend(receiver_of(&delivery));
        }
    }
    receivers.iter().try_for_each(|to| give_up_on_stale(tx, to))
}

fn give_up_on_stale(tx: &mut Tx, to: &Receiver) -> Result<()> {
    let (index, now) = (tx.index(), tx.now());
    let is_old = |delivery: &Delivery| now - delivery.queued_at > TimeDelta::days(DAYS_TO_WAIT);
    let waiting = || sent_to(&index, to).filter(|(_, delivery)| delivery.next_at.is_some());
    if !waiting().next().is_some_and(|(_, oldest)| is_old(oldest)) {
        return Ok(());
    }
    let Some((last_stale, _)) = waiting().nth_back(MOST_WAITING_LONG) else { return Ok(()) };
    let error =
        format!("It had waited for {DAYS_TO_WAIT} days, and {MOST_WAITING_LONG} newer ones had come.");
    let attempt = Attempt { at: now, error: Some(error), ..Attempt::default() };
    give_up(tx, to, &attempt, |number, delivery| number <= last_stale && is_old(delivery))
}

/// Ends those that are hopeless, and cuts the log to its length. `attempt` says why, for one that was never tried.
fn give_up(
    tx: &mut Tx,
    to: &Receiver,
    attempt: &Attempt,
    is_hopeless: impl Fn(u64, &Delivery) -> bool,
) -> Result<()> {
    let index = tx.index();
    let is_over =
        |(number, delivery): &(u64, &Delivery)| delivery.next_at.is_none() || is_hopeless(*number, delivery);
    for (place, (number, delivery)) in sent_to(&index, to).rev().filter(is_over).enumerate() {
        if place >= KEPT_IN_LOG {
            discard(tx, number)?;
        } else if delivery.next_at.is_some()
            && let Ok(Some(mut delivery)) = tx.find::<Delivery>(&number)
        {
            delivery.next_at = None;
            delivery.last.get_or_insert_with(|| attempt.clone());
            tx.put(&number, &delivery)?;
        }
    }
    Ok(())
}

pub(crate) fn delivery(key: &TicketKey, webhook: &Webhook, envelope: &Envelope, now: Time) -> Delivery {
    Delivery {
        ticket: Some(key.clone()),
        webhook: webhook.id.clone(),
        event: envelope.event.name.to_owned(),
        event_id: envelope.id.clone(),
        body: envelope.text(),
        queued_at: now,
        next_at: Some(now),
        ..Delivery::default()
    }
}

pub(crate) fn next_number(index: &Index) -> u64 {
    index.outbox.last_key_value().map_or(1, |(last, _)| last + 1)
}

/// Steps over files that are damaged.
pub(crate) fn put_new(
    tx: &mut Tx,
    numbers: &mut std::ops::RangeFrom<u64>,
    delivery: &Delivery,
) -> Result<u64> {
    loop {
        let number = numbers.next().expect("the range has no end");
        if !tx.exists(&Key::Delivery(number))? {
            return tx.put(&number, delivery).map(|()| number);
        }
    }
}

fn discard(tx: &mut Tx, number: u64) -> Result<()> {
    if tx.exists(&Key::Delivery(number))? { tx.delete(&Key::Delivery(number)) } else { Ok(()) }
}

/// A note that was hidden goes out no more.
fn withdraw(tx: &mut Tx, note: &NoteId) -> Result<()> {
    let index = tx.index();
    let mut quoting = index.outbox.iter().filter(|(_, delivery)| delivery.note.as_ref() == Some(note));
    quoting.try_for_each(|(number, _)| discard(tx, *number))
}

/// The deliveries of a webhook or a project that this change removed.
fn drop_orphans(tx: &mut Tx, project: &ProjectId, after: Option<&Project>) -> Result<()> {
    let index = tx.index();
    let kept = after.map(|project| project.board.integrations.clone()).unwrap_or_default();
    for (number, delivery) in &index.outbox {
        if receiver_of(delivery)
            .is_some_and(|to| to.project == *project && kept.webhook(&to.webhook).is_none())
        {
            discard(tx, *number)?;
        }
    }
    Ok(())
}

pub(crate) fn receiver_of(delivery: &Delivery) -> Option<Receiver> {
    Some(Receiver { project: delivery.ticket.as_ref()?.project.clone(), webhook: delivery.webhook.clone() })
}

pub(crate) fn webhook_of<'a>(index: &'a Index, to: &Receiver) -> Option<&'a Webhook> {
    index.projects.get(&to.project)?.board.integrations.webhook(&to.webhook)
}

/// Oldest first.
pub(crate) fn sent_to<'a>(
    index: &'a Index,
    to: &'a Receiver,
) -> impl DoubleEndedIterator<Item = (u64, &'a Delivery)> {
    let is_theirs = |delivery: &Delivery| {
        delivery.webhook == to.webhook
            && delivery.ticket.as_ref().is_some_and(|key| key.project == to.project)
    };
    index
        .outbox
        .iter()
        .filter(move |(_, delivery)| is_theirs(delivery))
        .map(|(number, delivery)| (*number, delivery))
}

pub(crate) fn outgoing(index: &Index, to: &Receiver, webhook: &Webhook, delivery: &Delivery) -> Outgoing {
    let webhook = webhook.revealed(index.secrets.webhooks.get(&to.project).map_or(&[], Vec::as_slice));
    Outgoing {
        url: webhook.url,
        allow_private: webhook.allow_private == Some(true),
        secret: webhook.secret,
        headers: webhook.headers,
        event: delivery.event.clone(),
        event_id: delivery.event_id.clone(),
        body: delivery.body.clone(),
    }
}

/// Makes room in the log for one more.
pub(crate) fn trim_log(tx: &mut Tx, to: &Receiver) -> Result<()> {
    let index = tx.index();
    let ended = sent_to(&index, to).rev().filter(|(_, delivery)| delivery.next_at.is_none());
    ended.skip(KEPT_IN_LOG - 1).try_for_each(|(number, _)| discard(tx, number))
}

impl Outbox<'_> {
    /// The enabled webhooks, of every project.
    pub fn receivers(&self) -> Vec<Receiver> {
        let index = self.runtime.store.index();
        let of_projects = index.projects.iter().flat_map(|(id, project)| {
            let enabled = project.board.integrations.webhooks.iter().filter(|webhook| webhook.enabled);
            enabled.map(|webhook| Receiver { project: id.clone(), webhook: webhook.id.clone() })
        });
        of_projects.collect()
    }

    /// What to send next, and when. A ticket's events keep their order, and hold up no other ticket's.
    pub fn next(&self, to: &Receiver) -> Option<(u64, Time, Outgoing)> {
        let index = self.runtime.store.index();
        let webhook = webhook_of(&index, to).filter(|webhook| webhook.enabled && index.runs_here())?;
        let mut seen = HashSet::new();
        let waiting =
            sent_to(&index, to).filter_map(|(number, delivery)| Some((delivery.next_at?, number, delivery)));
        let firsts = waiting.filter(|(.., delivery)| seen.insert(&delivery.ticket));
        let (at, number, delivery) = firsts.min_by_key(|(at, number, _)| (*at, *number))?;
        Some((number, at, outgoing(&index, to, webhook, delivery)))
    }

    /// `failures` counts the webhook's in a row, this attempt included.
    pub fn record(
        &self,
        to: &Receiver,
        number: u64,
        event_id: &str,
        attempt: Attempt,
        failures: u32,
    ) -> Result<()> {
        self.runtime.write_for(&Actor::System, Cause::Bookkeeping, |tx| {
            let now = tx.now();
            let sent = tx.find::<Delivery>(&number)?.filter(|delivery| delivery.event_id == event_id);
            let Some(mut delivery) = sent else { return Ok(()) };
            delivery.record(attempt.clone());
            tx.put(&number, &delivery)?;
            if delivery.next_at.is_none() {
                return trim_log(tx, to);
            }
            give_up(tx, to, &attempt, |_, delivery| delivery.is_hopeless(failures, now))
        })
    }
}
