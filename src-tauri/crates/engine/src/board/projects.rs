mod patching;

use std::fs;
use std::path::{Path, PathBuf};

use sconce_model::actor::Actor;
use sconce_model::command_patterns::PatternsPatch;
use sconce_model::grant::Grant;
use sconce_model::ids::{ProjectId, SessionId};
use sconce_model::project::Project;
use sconce_model::session::Session;
use sconce_model::settings::Settings;
use sconce_model::{Error, Result, text};
use sconce_store::{Index, Key, RecordChange, Tx};

use super::types::{ProjectPatch, ProjectRow};
use super::{folders, membership};
use crate::core::paging::count;
use crate::core::viewer::Viewer;
use crate::core::{Core, access, log_failure, new_id};

subject!(Projects, core: Core);

/// Every save renews `updated_at`.
pub(crate) fn edit(
    tx: &mut Tx,
    id: &ProjectId,
    change: impl FnOnce(&mut Project) -> Result<()>,
) -> Result<()> {
    let now = tx.now();
    tx.update(id, |project: &mut Project| {
        let before = project.clone();
        change(project)?;
        project.updated_at = if *project == before { before.updated_at } else { now };
        Ok(())
    })
}

pub(crate) fn edit_as_person(
    core: &Core,
    actor: &Actor,
    id: &ProjectId,
    change: impl FnOnce(&mut Project) -> Result<()>,
) -> Result<()> {
    access::person(actor)?;
    core.write(actor, |tx| {
        access::project(&tx.index(), actor, id)?;
        edit(tx, id, change)
    })
}

/// The caller's own projects by name, then personal ones, then `default`.
fn in_order<'a>(index: &'a Index, actor: &Actor) -> Vec<(&'a ProjectId, &'a Project)> {
    let mut projects: Vec<_> = index.projects.iter().collect();
    projects.retain(|(id, project)| access::sees_project(index, actor, id, project));
    projects.sort_by_cached_key(|(id, project)| {
        let is_default = index.settings.default_project.as_ref() == Some(id);
        (is_default, project.is_personal(), project.name.to_lowercase())
    });
    projects
}

impl Projects<'_> {
    pub fn list(&self, actor: &Actor) -> Vec<ProjectRow> {
        let viewer = self.core.viewer(actor);
        let projects = in_order(&viewer.index, actor).into_iter();
        projects.map(|(id, project)| project_row(&viewer, id, project)).collect()
    }

    pub fn name(&self, actor: &Actor, id: &ProjectId) -> Result<String> {
        Ok(access::project(&self.core.store.index(), actor, id)?.shown_name().to_owned())
    }

    /// By id, or by name in any letter case.
    pub fn named(&self, actor: &Actor, written: &str) -> Result<ProjectId> {
        let (index, wanted) = (self.core.store.index(), written.trim());
        let projects = in_order(&index, actor);
        let matching = |is_it: &dyn Fn(&ProjectId, &str) -> bool| -> Vec<_> {
            projects
                .iter()
                .filter(|(id, project)| is_it(id, project.shown_name()))
                .map(|(id, _)| *id)
                .collect()
        };
        let tries = [
            matching(&|id, _| id.as_str() == wanted),
            matching(&|_, name| name == wanted),
            matching(&|_, name| name.to_lowercase() == wanted.to_lowercase()),
        ];
        let shown = text::clip(wanted, 80);
        match tries.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
            Some([only]) => Ok((*only).clone()),
            Some(several) => {
                let ids = several.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(", ");
                Err(Error::invalid(
                    "project",
                    format!("Several projects are named “{shown}”. Use an id: {ids}."),
                ))
            }
            None => {
                self.check_all_readable()?;
                let names =
                    projects.iter().map(|(_, project)| project.shown_name()).collect::<Vec<_>>().join(", ");
                Err(Error::not_found(format!("There is no project “{shown}”. The projects are: {names}.")))
            }
        }
    }

    /// Before it is said that there is no such project.
    pub fn check_all_readable(&self) -> Result<()> {
        self.core.store.index().check_projects_readable()
    }

    /// The project whose folder most closely holds `path`.
    pub fn around(&self, actor: &Actor, path: &Path) -> Result<Option<ProjectId>> {
        let Ok(path) = fs::canonicalize(path) else { return Ok(None) };
        let folders: Vec<_> = {
            let index = self.core.store.index();
            let seen = index
                .projects
                .iter()
                .filter(|(id, project)| access::sees_project(&index, actor, id, project));
            seen.map(|(id, project)| {
                (folders::of_project(self.core, id, project), id.clone(), project.name.clone())
            })
            .collect()
        };
        let real = folders
            .into_iter()
            .filter_map(|(folder, id, name)| Some((fs::canonicalize(folder).ok()?, id, name)));
        let mut holding: Vec<_> = real.filter(|(folder, ..)| path.starts_with(folder)).collect();
        holding.sort();
        match holding.as_slice() {
            [.., (outer, _, one), (inner, _, other)] if outer == inner => Err(Error::invalid(
                "project",
                format!("“{one}” and “{other}” share this folder. Name the project."),
            )),
            _ => Ok(holding.pop().map(|(_, id, _)| id)),
        }
    }

    /// A managed folder is made on demand. A custom one never is.
    pub fn existing_folder(&self, actor: &Actor, id: &ProjectId) -> Result<PathBuf> {
        let project = access::project(&self.core.store.index(), actor, id)?.clone();
        folders::ensure(self.core, folders::of_project(self.core, id, &project), &project.name)
    }

    pub fn create(&self, actor: &Actor, mut values: ProjectPatch) -> Result<ProjectId> {
        let (id, person) = (new_id(), access::person(actor)?);
        values.name.get_or_insert_default();
        values.checkpoints.get_or_insert(true);
        let values = self.with_folder_checked(actor, None, values)?;
        self.core.write(actor, |tx| {
            let (index, mut project) = (tx.index(), Project::new("", tx.now()));
            // What the owner makes is open to everyone who is let in.
            project.owner_user_id = (!index.settings.is_owner(Some(person))).then(|| person.clone());
            self.apply(&index, actor, &id, &mut project, values)?;
            tx.put(&id, &project)
        })?;
        log_failure(self.existing_folder(actor, &id));
        Ok(id)
    }

    pub fn update(&self, actor: &Actor, id: &ProjectId, patch: ProjectPatch) -> Result<()> {
        access::person(actor)?;
        let patch = self.with_folder_checked(actor, Some(id), patch)?;
        edit_as_person(self.core, actor, id, |project| {
            self.apply(&self.core.store.index(), actor, id, project, patch)
        })
    }

    pub fn preview(&self, actor: &Actor, id: Option<&ProjectId>, patch: ProjectPatch) -> Result<String> {
        access::person(actor)?;
        // A save starts from the file, so its preview must too.
        let stored = id.cloned().map(Key::Project);
        self.core.refresh(stored.as_slice());
        let patch = self.with_folder_checked(actor, id, patch)?;
        let index = self.core.store.index();
        let (id, mut project) = match id {
            Some(id) => (id.clone(), access::project(&index, actor, id)?.clone()),
            None => (
                "(new)".parse()?,
                Project { checkpoints: true, ..Project::new("", self.core.config.clock.now()) },
            ),
        };
        self.apply(&index, actor, &id, &mut project, patch)?;
        if access::is_anothers_device(&index, actor) {
            project.board.integrations = project.board.integrations.without_addresses();
        }
        self.core.store.preview(&id, &project)
    }

    pub fn pin(&self, actor: &Actor, id: Option<ProjectId>) -> Result<()> {
        let person = access::person(actor)?;
        self.core.write(actor, |tx| {
            id.iter().try_for_each(|id| access::project(&tx.index(), actor, id).map(drop))?;
            tx.update(&(), |settings: &mut Settings| {
                let person =
                    settings.person_mut(person).ok_or_else(|| Error::not_found("Name this user first."))?;
                person.pinned_project = id;
                Ok(())
            })
        })
    }

    pub fn revoke(&self, actor: &Actor, id: &ProjectId, grant: &Grant) -> Result<()> {
        access::person(actor)?;
        self.core.write(actor, |tx| {
            access::project(&tx.index(), actor, id)?;
            edit(tx, id, |project| {
                project.allowed.retain(|allowed| allowed != grant);
                Ok(())
            })
        })
    }
}

pub(crate) fn change_patterns(
    index: &Index,
    actor: &Actor,
    project: &mut Project,
    patch: &PatternsPatch,
) -> Result<()> {
    access::owner_to(index, actor, "change command patterns")?;
    project.command_patterns.apply(patch)
}

pub(crate) fn chats_in(index: &Index, id: &ProjectId) -> Vec<SessionId> {
    index.chats_in(id).into_iter().cloned().collect()
}

/// Whether it changes the project, one of its tickets, or the settings, which name its people.
pub(crate) fn is_of_board(change: &RecordChange, id: &ProjectId) -> bool {
    match change.key() {
        Key::Project(project) => project == *id,
        Key::Ticket(key) => key.project == *id,
        key => key == Key::Settings,
    }
}

pub(crate) fn remove(tx: &mut Tx, id: &ProjectId) -> Result<()> {
    let chats = chats_in(&tx.index(), id);
    let tickets: Vec<_> = tx.index().tickets(id).map(|(key, _)| key).collect();
    for chat in chats {
        tx.update(&chat, |session: &mut Session| {
            session.project_id = None;
            Ok(())
        })?;
    }
    tickets.iter().try_for_each(|key| membership::dissolve(tx, key))?;
    tx.update(&(), |settings: &mut Settings| {
        for person in &mut settings.people {
            person.pinned_project.take_if(|pinned| pinned == id);
        }
        Ok(())
    })?;
    tx.delete_folder(Key::Project(id.clone()))
}

pub(crate) fn project_row(viewer: &Viewer, id: &ProjectId, project: &Project) -> ProjectRow {
    ProjectRow {
        id: id.clone(),
        name: project.shown_name().to_owned(),
        icon: project.shown_icon().to_owned(),
        chats: (!viewer.is_opening).then(|| count(viewer.index.chat_count(id))),
        open_tickets: count(
            viewer
                .index
                .status_counts(id)
                .into_iter()
                .filter(|(status, _)| *status != project.board.finished())
                .map(|(_, tickets)| tickets)
                .sum(),
        ),
        pinned: viewer.pinned_project() == Some(id),
        protected: is_protected(&viewer.index, id, project),
        tickets_enabled: project.board.enabled,
    }
}

pub(crate) fn is_protected(index: &Index, id: &ProjectId, project: &Project) -> bool {
    project.is_personal() || index.settings.default_project.as_ref() == Some(id)
}

/// A project that everybody sees is the owner's to delete.
pub(crate) fn may_delete(index: &Index, actor: &Actor, project: &Project) -> bool {
    access::owner(index, actor).is_ok()
        || index.settings.same_person(actor.person(), project.owner_user_id.as_ref())
}
