//! Card by card, a third of a large board's time goes in waiting for one read of memory after another.
//! In a tight loop the processor waits for many at once.

use std::hint::black_box;

use sconce_model::ids::TicketKey;
use sconce_model::note::NoteScope;
use sconce_model::ticket::Ticket;

use super::Index;

fn touch<T>(values: impl Iterator<Item = T>) {
    values.for_each(|value| drop(black_box(value)));
}

impl Index {
    /// Brings what these tickets' cards show into the processor's cache. Each step finds what the next reads.
    pub fn warm(&self, batch: &[(TicketKey, &Ticket)]) {
        touch(batch.iter().map(|(key, _)| key.id.as_str().len()));
        let tickets: Vec<_> = batch.iter().map(|(_, ticket)| ticket).collect();
        touch(batch.iter().map(|(key, _)| self.note_counts(&NoteScope::Ticket(key.clone()))));
        touch(
            tickets
                .iter()
                .map(|ticket| (ticket.title.bytes().next(), ticket.status.bytes().next(), ticket.updated_at)),
        );
        touch(tickets.iter().map(|ticket| ticket.fields.keys().next().map(str::len)));

        let ids: Vec<_> = tickets.iter().flat_map(|ticket| &ticket.sessions).collect();
        touch(ids.iter().map(|id| id.as_str().len()));
        let chats: Vec<_> = ids.into_iter().filter_map(|id| self.find_session(id)).collect();
        touch(chats.iter().map(|chat| {
            (chat.is_child(), chat.ticket_id.is_some(), chat.last_active, chat.pending_input.len())
        }));
        touch(chats.iter().map(|chat| chat.label.bytes().next()));
    }
}
