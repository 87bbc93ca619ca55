//! Which ticket each draft is, and what it waits for. One walk finds every cycle.

use std::collections::{HashMap, HashSet};

use sconce_import::{Draft, ticket_id};
use sconce_model::ids::{ProjectId, TicketId};
use sconce_model::text::clip;
use sconce_model::{Error, Result};
use sconce_store::Index;

use super::plan::placed;
use crate::dependencies::MOST_BLOCKERS;

pub(super) struct Links {
    /// One for each draft, spelt as the board has it.
    pub ids: Vec<TicketId>,
    pub blockers: HashMap<TicketId, Vec<TicketId>>,
}

impl Links {
    pub fn of(
        index: &Index,
        project: &ProjectId,
        drafts: &[Draft],
        remarks: &mut Vec<String>,
    ) -> Result<Self> {
        // Some file systems do not tell letter case apart.
        let lower = |id: &TicketId| id.as_str().to_lowercase();
        let mut blockers: HashMap<_, _> =
            index.tickets(project).map(|(key, ticket)| (key.id, ticket.blocked_by.clone())).collect();
        let mut spelt: HashMap<_, _> = blockers.keys().map(|id| (lower(id), id.clone())).collect();
        let stored = |id: TicketId| spelt.entry(lower(&id)).or_insert(id).clone();
        let ids: Vec<_> = drafts.iter().map(Draft::ticket_id).map(stored).collect();
        let imported: HashSet<_> = ids.iter().collect();
        let find = |written: &str| spelt.get(&lower(&ticket_id(written)));

        let mut lost = Vec::new();
        for (draft, id) in drafts.iter().zip(&ids) {
            let own = blockers.entry(id.clone()).or_default();
            if let Some(wanted) = &draft.blocked_by {
                *own = wanted.iter().filter_map(|written| find(written)).cloned().collect();
                lost.extend(
                    wanted.iter().filter(|written| find(written).is_none()).map(|written| (id, written)),
                );
            }
        }
        for (draft, id) in drafts.iter().zip(&ids) {
            for written in &draft.blocks {
                match find(written).filter(|other| imported.contains(other)) {
                    Some(other) => blockers.entry(other.clone()).or_default().push(id.clone()),
                    None => lost.push((id, written)),
                }
            }
        }
        for (draft, id) in drafts.iter().zip(&ids) {
            let (own, mut seen) = (blockers.entry(id.clone()).or_default(), HashSet::new());
            own.retain(|blocker| seen.insert(blocker.clone()));
            if own.len() > MOST_BLOCKERS {
                let message = format!("A ticket waits for at most {MOST_BLOCKERS} others.");
                return Err(placed(draft, Error::invalid("path", message)));
            }
        }
        remarks.extend(lost.first().map(|(id, written)| {
            let (written, count) = (clip(written, 80), lost.len());
            format!("Dependencies on tickets outside this import are left out, such as {id} with {written}: {count}.")
        }));

        let closing = closing_links(&ids, &blockers);
        for (waiting, blocker) in &closing {
            if !imported.contains(waiting) {
                return Err(Error::invalid(
                    "path",
                    format!(
                        "{waiting} waits for {blocker} on this board, and the import would make a cycle of that. Remove one of the dependencies."
                    ),
                ));
            }
            blockers.entry(waiting.clone()).or_default().retain(|id| id != blocker);
        }
        remarks.extend(closing.first().map(|(waiting, blocker)| {
            let count = closing.len();
            format!("Dependencies that would close a cycle are left out, such as {waiting} waiting for {blocker}: {count}.")
        }));
        Ok(Self { ids, blockers })
    }
}

/// Without these links there is no cycle. It keeps its own stack, since a chain may be as long as the file.
fn closing_links(
    starts: &[TicketId],
    blockers: &HashMap<TicketId, Vec<TicketId>>,
) -> Vec<(TicketId, TicketId)> {
    let (mut closing, mut is_on_path) = (Vec::new(), HashMap::new());
    let step = |id| (id, blockers.get(id).into_iter().flatten());
    for start in starts {
        if is_on_path.contains_key(start) {
            continue;
        }
        is_on_path.insert(start, true);
        let mut path = vec![step(start)];
        while let Some((waiting, rest)) = path.last_mut() {
            let Some(blocker) = rest.next() else {
                is_on_path.insert(*waiting, false);
                path.pop();
                continue;
            };
            match is_on_path.get(blocker) {
                Some(true) => closing.push(((*waiting).clone(), blocker.clone())),
                Some(false) => {}
                None => {
                    is_on_path.insert(blocker, true);
                    path.push(step(blocker));
                }
            }
        }
    }
    closing
}
