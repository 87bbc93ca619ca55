use sconce_import::{Draft, DraftNote, Export, ExportFormat, Status, Who, digest};
use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::ids::{NoteId, PersonId, ProjectId, TicketId, TicketKey};
use sconce_model::note::{Note, NoteScope};
use sconce_model::project::Project;
use sconce_model::text::{clip, counted};
use sconce_model::ticket::Ticket;
use sconce_store::Index;

use super::types::Exported;
use crate::core::access;
use crate::core::paging::count;
use crate::runtime::Runtime;

subject!(Exports, runtime: Runtime);

impl Exports<'_> {
    /// The oldest ticket first. No export holds a hidden note, whoever asks.
    pub fn board(&self, actor: &Actor, id: &ProjectId, format: ExportFormat) -> Result<Exported> {
        self.runtime.refresh_unwatched();
        access::project(&self.runtime.store.index(), actor, id)?;
        self.runtime.store.read_ahead(Some(id));
        let export = gather(&self.runtime.store.index(), actor, id)?;
        let mut summary = format!("Exported {}.", counted(export.tickets.len(), "ticket"));
        match export.hidden_notes_left_out {
            _ if format == ExportFormat::Csv => summary += " A CSV file holds no notes.",
            Some(hidden @ 1..) => {
                summary += &format!(" Left out: {}.", counted(hidden as usize, "hidden note"))
            }
            _ => {}
        }
        let unreadable = self.runtime.store.index().unreadable_tickets(id);
        if !unreadable.is_empty() {
            let ids = Vec::from_iter(unreadable.iter().map(TicketId::as_str));
            let tickets = counted(ids.len(), "ticket");
            summary += &format!(" It lacks {tickets} that cannot be read: {}.", clip(&ids.join(", "), 200));
        }
        let words = export.project.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = words.flat_map(|word| word.chars().chain(['-'])).take(60).collect();
        Ok(Exported {
            file_name: format!("{name}tickets.{}", format.extension()),
            text: export.write(format),
            tickets: count(export.tickets.len()),
            hidden_notes_left_out: export.hidden_notes_left_out,
            summary,
        })
    }
}

fn gather(index: &Index, actor: &Actor, id: &ProjectId) -> Result<Export> {
    let project = access::project(index, actor, id)?;
    let (mut tickets, mut hidden) = (Vec::new(), 0);
    for (key, ticket) in index.tickets(id) {
        let (kept_back, mut notes): (Vec<_>, Vec<_>) =
            index.notes(&NoteScope::Ticket(key.clone())).partition(|(_, note)| note.hidden);
        hidden += kept_back.len();
        notes.sort_by_key(|(id, note)| (note.created_at, *id));
        let notes = notes.into_iter().map(|(id, note)| note_draft(index, id, note)).collect();
        tickets.push(Draft { notes, ..draft(index, &key, ticket) });
    }
    tickets.reverse();
    Ok(Export {
        sconce_export: Export::VERSION,
        project: project.name.clone(),
        board_id: Some(board_id(id, project)),
        hidden_notes_left_out: (!actor.is_agent()).then(|| count(hidden)),
        columns: project.board.columns(),
        fields: project.board.fields.clone(),
        tickets,
    })
}

/// Two data folders may each have a project of one id.
pub(crate) fn board_id(id: &ProjectId, project: &Project) -> String {
    digest(&format!("{id} {}", project.created_at), 16)
}

fn who(index: &Index, id: &PersonId) -> Who {
    let name = index.settings.person(id).map(|person| person.name.clone());
    Who { id: Some(index.settings.canonical(id).clone()), name: name.unwrap_or_default() }
}

fn draft(index: &Index, key: &TicketKey, ticket: &Ticket) -> Draft {
    Draft {
        id: key.id.to_string(),
        title: ticket.title.clone(),
        body: Some(ticket.body.clone()),
        status: Some(Status::Named(ticket.status.clone())),
        assignees: Some(ticket.assignees().iter().map(|id| who(index, id)).collect()),
        fields: ticket.fields.to_map(),
        blocked_by: Some(ticket.blocked_by.iter().map(ToString::to_string).collect()),
        created_at: Some(ticket.created_at),
        updated_at: Some(ticket.updated_at),
        auto_resolved_at: ticket.auto_resolved_at,
        cancelled: ticket.cancelled_at.is_some(),
        rank: ticket.rank.clone(),
        archived_at: ticket.archived_at,
        parent: ticket.parent.clone(),
        parts: ticket.parts.clone(),
        ..Draft::default()
    }
}

fn note_draft(index: &Index, id: &NoteId, note: &Note) -> DraftNote {
    DraftNote {
        id: Some(id.clone()),
        mark: String::new(),
        body: note.body.clone(),
        author: note.author().map(|id| who(index, id)),
        via_agent: note.via_agent,
        audience: Some(note.audience),
        checkable: note.checkable,
        done: note.done,
        created_at: Some(note.created_at),
        updated_at: Some(note.updated_at),
    }
}
