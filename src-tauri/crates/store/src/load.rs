//! Finding the records in the data folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::thread;

use sconce_model::Result;
use sconce_model::ids::{ProjectId, TicketKey};
use sconce_model::note::NoteScope;

use crate::files;
use crate::index::Index;
use crate::key::{self, CHANNELS, Key, OUTBOX, PRESETS, PROJECTS, SESSIONS};

/// Lists folders. One that cannot be listed is a problem, and the rest is still found.
pub(crate) struct Finder<'a> {
    root: &'a Path,
    pub problems: BTreeMap<PathBuf, String>,
}

impl<'a> Finder<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, problems: BTreeMap::new() }
    }

    fn list<Id: FromStr + Ord>(
        &mut self,
        folder: PathBuf,
        suffix: &str,
        key: impl Fn(Id) -> Key,
    ) -> Vec<Key> {
        let ids = files::list(&folder, suffix).unwrap_or_else(|error| {
            self.problems.insert(folder, error.message);
            Vec::new()
        });
        ids.into_iter().map(key).collect()
    }

    pub fn presets(&mut self) -> Vec<Key> {
        self.list(key::shelf(self.root, PRESETS), "", Key::Preset)
    }

    pub fn tickets(&mut self, project: &ProjectId) -> Vec<Key> {
        self.list(key::tickets_folder(self.root, project), "", |id| {
            Key::Ticket(TicketKey { project: project.clone(), id })
        })
    }

    pub fn chats(&mut self) -> Vec<Key> {
        self.list(key::shelf(self.root, SESSIONS), "", Key::Session)
    }

    /// The notes of a ticket or a chat, or a project's days of usage.
    pub fn beside(&mut self, key: &Key) -> Vec<Key> {
        let scope = match key {
            Key::Ticket(key) => NoteScope::Ticket(key.clone()),
            Key::Session(id) => NoteScope::Session(id.clone()),
            Key::Project(id) => {
                return self.list(key::spending_folder(self.root, id), ".json", |day| {
                    Key::Spending(id.clone(), day)
                });
            }
            _ => return Vec::new(),
        };
        self.list(key::notes_folder(self.root, &scope), ".json", |id| Key::Note(scope.clone(), id))
    }

    fn read(mut self, keys: Vec<Key>) -> Index {
        let mut index = Index::new(self.root);
        for key in keys {
            for key in self.beside(&key).into_iter().chain([key]) {
                index.load(&key, files::read(&key.path(self.root)));
            }
        }
        index.problems.append(&mut self.problems);
        index
    }
}

pub(crate) fn projects(root: &Path) -> Result<Vec<ProjectId>> {
    files::list(&key::shelf(root, PROJECTS), "")
}

/// The chats are about half of the files, so they are read beside the rest.
pub(crate) fn everything(root: &Path) -> Result<Index> {
    thread::scope(|scope| {
        let chats = scope.spawn(|| {
            let mut finder = Finder::new(root);
            let keys = finder.chats();
            finder.read(keys)
        });
        let mut finder = Finder::new(root);
        let mut keys = vec![Key::Settings, Key::Secrets, Key::Tokens];
        keys.extend(finder.list(root.join(OUTBOX), ".json", Key::Delivery));
        keys.extend(finder.list(root.join(CHANNELS), ".json", Key::Channel));
        keys.extend(finder.presets());
        for project in projects(root)? {
            keys.extend(finder.tickets(&project));
            keys.push(Key::Project(project));
        }
        let mut index = finder.read(keys);
        index.absorb(chats.join().expect("reading does not panic"));
        Ok(index)
    })
}
