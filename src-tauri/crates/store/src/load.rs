//! Finding every record in the data folder.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use sconce_model::Result;
use sconce_model::ids::{ProjectId, SessionId, TicketKey};
use sconce_model::note::NoteScope;

use crate::files;
use crate::index::Index;
use crate::key::{self, CHANNELS, Key, OUTBOX, PRESETS, PROJECTS, SESSIONS};

pub(crate) fn everything(root: &Path) -> Result<Index> {
    let mut index = Index::new(root);
    let mut keys = vec![Key::Settings, Key::Secrets, Key::Tokens];
    keys.extend(list(&mut index, root.join(OUTBOX), ".json").into_iter().map(Key::Delivery));
    keys.extend(list(&mut index, root.join(CHANNELS), ".json").into_iter().map(Key::Channel));
    let mut scopes = Vec::new();
    keys.extend(list(&mut index, key::shelf(root, PRESETS), "").into_iter().map(Key::Preset));
    for project in files::list::<ProjectId>(&key::shelf(root, PROJECTS), "")? {
        for id in list(&mut index, key::tickets_folder(root, &project), "") {
            let ticket = TicketKey { project: project.clone(), id };
            keys.push(Key::Ticket(ticket.clone()));
            scopes.push(NoteScope::Ticket(ticket));
        }
        let days = list(&mut index, key::spending_folder(root, &project), ".json");
        keys.extend(days.into_iter().map(|day| Key::Spending(project.clone(), day)));
        keys.push(Key::Project(project));
    }
    for session in list::<SessionId>(&mut index, key::shelf(root, SESSIONS), "") {
        keys.extend([Key::Session(session.clone()), Key::Agents(session.clone())]);
        scopes.push(NoteScope::Session(session));
    }
    for scope in scopes {
        let notes = list(&mut index, key::notes_folder(root, &scope), ".json");
        keys.extend(notes.into_iter().map(|id| Key::Note(scope.clone(), id)));
    }
    for key in keys {
        index.load(&key, files::read(&key.path(root)));
    }
    Ok(index)
}

/// A folder that cannot be listed is a problem, and the rest still loads.
fn list<Id: FromStr + Ord>(index: &mut Index, folder: PathBuf, suffix: &str) -> Vec<Id> {
    files::list(&folder, suffix).unwrap_or_else(|error| {
        index.problems.insert(folder, error.message);
        Vec::new()
    })
}
