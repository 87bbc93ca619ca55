//! Every record that an import would write. What the source says wins; what it does not say stays.

use std::collections::{HashMap, HashSet};

use sconce_import::{Batch, Draft, DraftNote};
use sconce_model::actor::Actor;
use sconce_model::board::BoardConfig;
use sconce_model::dependency::BlockerState;
use sconce_model::ids::{NoteId, ProjectId, TicketId, TicketKey};
use sconce_model::note::{Note, NotePatch, NoteScope};
use sconce_model::settings::{Automation, Person, UNKNOWN_USER};
use sconce_model::text::{clip, counted};
use sconce_model::ticket::{Stamp, Ticket, TicketPatch};
use sconce_model::time::Time;
use sconce_model::{Error, Result};
use sconce_store::{Index, Key, Tx};

use super::links::Links;
use super::roster::Roster;
use super::schema::Schema;
use crate::autopilot;
use crate::dependencies::key_in;
use crate::views::{ImportEffect, ImportOptions, ImportPlan, ImportedTicket, count};

const TICKETS_SHOWN: usize = 100;

type NotePlace = (NoteScope, NoteId);

/// A preview reads the index. An import reads the files, under the lock.
pub(super) trait Stored {
    fn ticket_at(&mut self, key: &TicketKey) -> Result<Option<Ticket>>;
    fn note_at(&mut self, place: &NotePlace) -> Result<Option<Note>>;
}

impl Stored for &Index {
    fn ticket_at(&mut self, key: &TicketKey) -> Result<Option<Ticket>> {
        self.check_readable(&Key::Ticket(key.clone())).map(|()| self.find_ticket(key).cloned())
    }

    fn note_at(&mut self, (scope, id): &NotePlace) -> Result<Option<Note>> {
        self.check_readable(&Key::Note(scope.clone(), id.clone()))
            .map(|()| self.find_note(scope, id).cloned())
    }
}

impl Stored for Tx<'_> {
    fn ticket_at(&mut self, key: &TicketKey) -> Result<Option<Ticket>> {
        self.find(key)
    }

    fn note_at(&mut self, place: &NotePlace) -> Result<Option<Note>> {
        self.find(place)
    }
}

pub(super) struct Plan {
    pub board: BoardConfig,
    pub people: Vec<Person>,
    /// Only what is new or differs.
    pub tickets: Vec<(TicketKey, Ticket)>,
    pub notes: Vec<(NotePlace, Note)>,
    pub summary: ImportPlan,
}

pub(super) fn placed(draft: &Draft, error: Error) -> Error {
    Error { message: format!("{}: {error}", draft.place), ..error }.at("path")
}

impl Plan {
    pub fn of(
        index: &Index,
        stored: &mut impl Stored,
        project: &ProjectId,
        board: &BoardConfig,
        mut batch: Batch,
        options: &ImportOptions,
        now: Time,
    ) -> Result<Self> {
        if batch.tickets.is_empty() && batch.columns.is_empty() {
            return Err(Error::invalid("path", "It holds no tickets."));
        }
        let mut summary = ImportPlan { remarks: std::mem::take(&mut batch.remarks), ..ImportPlan::default() };
        let present: Vec<_> = index.tickets(project).map(|(_, ticket)| ticket).collect();
        let schema = Schema::fit(board, &present, &mut batch, options, &mut summary)?;
        let roster = Roster::of(&index.settings, &present, &batch)?;
        let Links { ids, mut blockers } = Links::of(index, project, &batch.tickets, &mut summary.remarks)?;
        // The options have been fitted, and Sconce's own export may hold a value that is no longer one.
        let lenient = BoardConfig { fields: Vec::new(), ..schema.board.clone() };
        let merger = Merger { schema: &schema, lenient: &lenient, roster: &roster, now };

        let (mut tickets, mut notes, mut retitled, mut overtaken) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (draft, id) in batch.tickets.iter().zip(ids) {
            let (key, notes_before) = (key_in(project, &id), notes.len());
            let old = stored.ticket_at(&key)?;
            let blocked_by = blockers.remove(&id).unwrap_or_default();
            let ticket =
                merger.ticket(draft, old.as_ref(), blocked_by).map_err(|error| placed(draft, error))?;
            for (id, source) in draft.notes.iter().filter_map(|note| Some((note.id.clone()?, note))) {
                let place = (NoteScope::Ticket(key.clone()), id);
                let old = stored.note_at(&place)?;
                // Notes with no time of their own keep their order.
                let made =
                    ticket.created_at + chrono::TimeDelta::microseconds((notes.len() - notes_before) as i64);
                let note = merger.note(source, old.as_ref(), made).map_err(|error| placed(draft, error))?;
                if old.as_ref() != Some(&note) {
                    *if old.is_some() { &mut summary.updated_notes } else { &mut summary.new_notes } += 1;
                    notes.push((place, note));
                }
            }
            let differs = old.as_ref() != Some(&ticket);
            let (effect, tally) = match &old {
                None => (ImportEffect::New, &mut summary.new),
                Some(_) if differs || notes.len() > notes_before => {
                    (ImportEffect::Updated, &mut summary.updated)
                }
                Some(_) => (ImportEffect::Unchanged, &mut summary.unchanged),
            };
            *tally += 1;
            if summary.tickets.len() < TICKETS_SHOWN {
                summary.tickets.push(shown(&id, effect, draft, &ticket, &schema.board));
            }
            if let Some(old) = old.filter(|_| differs) {
                overtaken += usize::from(ticket.updated_at < old.updated_at);
                retitled.extend((old.title != ticket.title).then_some((id, old.title)));
            }
            tickets.extend(differs.then_some((key, ticket)));
        }

        summary.remarks.extend(retitled.first().map(|(id, title)| {
            let (tickets, title) = (counted(retitled.len(), "ticket"), clip(title, 80));
            format!("A new title for {tickets}, such as {id}, now “{title}”. If those are other tickets with the same ids, give an id prefix.")
        }));
        summary.remarks.extend((overtaken > 0).then(|| {
            format!(
                "Changed here more recently than in the source, which wins: {}.",
                counted(overtaken, "ticket")
            )
        }));
        let runs = new_runs(index, project, board, &schema.board, &tickets);
        summary.pauses_automation = runs > 0 && index.settings.automation == Automation::Running;
        summary.remarks.extend(summary.pauses_automation.then(|| {
            format!(
                "Autopilot would start {}, so automation is paused until you resume it.",
                counted(runs, "chat")
            )
        }));
        summary.new_people = roster.added.iter().map(|person| person.name.clone()).collect();
        Ok(Self { board: schema.board, people: roster.added, tickets, notes, summary })
    }
}

struct Merger<'a> {
    schema: &'a Schema,
    lenient: &'a BoardConfig,
    roster: &'a Roster,
    now: Time,
}

/// A sheet holds no fractions of a second.
fn unless_same(wanted: Option<Time>, current: Time) -> Time {
    wanted.filter(|wanted| wanted.timestamp() != current.timestamp()).unwrap_or(current)
}

impl Merger<'_> {
    /// Equal to `old` where the source has nothing new.
    fn ticket(&self, draft: &Draft, old: Option<&Ticket>, blocked_by: Vec<TicketId>) -> Result<Ticket> {
        [draft.created_at, draft.updated_at]
            .into_iter()
            .flatten()
            .try_for_each(|time| Stamp::at(Some(time)).map(drop))?;
        let assignees = (draft.assignees.as_ref())
            .map(|people| people.iter().filter_map(|who| self.roster.find(who)).cloned().collect::<Vec<_>>());
        let is_news = |wanted: &Vec<_>| {
            old.is_none_or(|old| !old.assignees().iter().map(|id| self.roster.canonical(id)).eq(wanted))
        };
        let patch = TicketPatch {
            title: Some(draft.title.clone()),
            body: draft.body.clone(),
            status: self.schema.status(draft, old),
            assignees: assignees.filter(is_news),
            fields: Some(self.schema.fields(draft, old)),
            blocked_by: Some(blocked_by),
            updated_at: Stamp::Keep,
            assignee: None,
        };
        let Some(old) = old else {
            let mut ticket = Ticket::new(&patch, self.lenient, self.now)?;
            ticket.created_at = draft.created_at.or(draft.updated_at).unwrap_or(self.now);
            ticket.updated_at = draft.updated_at.unwrap_or(ticket.created_at);
            ticket.auto_resolved_at =
                draft.auto_resolved_at.filter(|_| ticket.status == self.lenient.finished());
            return Ok(ticket);
        };
        let mut ticket = old.clone();
        ticket.apply(&patch, self.lenient, self.now)?;
        (ticket.created_at, ticket.touched_at) =
            (unless_same(draft.created_at, old.created_at), old.touched_at);
        let updated_at = unless_same(draft.updated_at, old.updated_at);
        if ticket != *old || updated_at > old.updated_at {
            ticket.updated_at = if draft.updated_at.is_some() { updated_at } else { self.now };
            ticket.touched_at = Some(self.now);
        }
        Ok(ticket)
    }

    /// One that was hidden here stays hidden.
    fn note(&self, draft: &DraftNote, old: Option<&Note>, made: Time) -> Result<Note> {
        let author = draft.author.as_ref().and_then(|who| self.roster.find(who));
        // Its author may have joined since, but the note was written without one.
        let is_unsigned = old.map_or(author.is_none(), |old| old.author().is_none());
        let stranger = draft.author.as_ref().filter(|who| is_unsigned && who.id.is_none());
        let patch = NotePatch {
            body: Some(
                stranger.map_or(draft.body.clone(), |who| format!("{} wrote:\n\n{}", who.name, draft.body)),
            ),
            audience: draft.audience,
            checkable: (draft.checkable || draft.audience.is_some()).then_some(draft.checkable),
            done: draft.checkable.then_some(draft.done),
            hidden: None,
        };
        let writer = author.map_or(Actor::System, |person| Actor::Person { person: person.clone() });
        let Some(old) = old else {
            let mut note = Note::new(&patch, &writer, None, draft.created_at.unwrap_or(made))?;
            (note.updated_at, note.via_agent) =
                (draft.updated_at.unwrap_or(note.created_at), draft.via_agent);
            return Ok(note);
        };
        let mut note = old.clone();
        note.apply(&patch, &writer, old.updated_at)?;
        if note != *old {
            note.updated_at = draft.updated_at.unwrap_or(self.now);
        }
        Ok(note)
    }
}

fn shown(
    id: &TicketId,
    effect: ImportEffect,
    draft: &Draft,
    ticket: &Ticket,
    board: &BoardConfig,
) -> ImportedTicket {
    let column = board.columns().into_iter().find(|column| column.key == ticket.status);
    let name = |name: &str| if name.is_empty() { UNKNOWN_USER } else { name }.to_owned();
    ImportedTicket {
        id: id.clone(),
        effect,
        title: ticket.title.clone(),
        body: clip(&ticket.body, 200),
        column: column.map_or(ticket.status.clone(), |column| column.label),
        assignees: draft.assignees.iter().flatten().map(|who| name(&who.name)).collect(),
        fields: ticket.fields.to_map(),
        blocked_by: ticket.blocked_by.clone(),
        created_at: draft.created_at,
        updated_at: draft.updated_at,
        notes: count(draft.notes.len()),
    }
}

/// The tickets that autopilot would take up because of the import, such as one whose blocker it finishes.
fn new_runs(
    index: &Index,
    project: &ProjectId,
    before: &BoardConfig,
    after: &BoardConfig,
    changed: &[(TicketKey, Ticket)],
) -> usize {
    let Some(status) = after.piloted() else { return 0 };
    let due =
        before.piloted().into_iter().flat_map(|status| autopilot::candidates(index, project, before, status));
    let due: HashSet<_> = due.map(|(key, _)| key.id).collect();
    let mut all: HashMap<_, _> = index.tickets(project).map(|(key, ticket)| (key.id, ticket)).collect();
    all.extend(changed.iter().map(|(key, ticket)| (key.id.clone(), ticket)));
    let is_finished = |id| BlockerState::of(all.get(id).copied(), after) == BlockerState::Finished;
    let waiting = all.iter().filter(|(id, ticket)| ticket.status == status && !due.contains(*id));
    waiting
        .filter(|(_, ticket)| ticket.autopilot_session.is_none() && ticket.blocked_by.iter().all(is_finished))
        .count()
}
