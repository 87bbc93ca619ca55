//! What opening a data folder sets right before anyone uses it.

use std::sync::atomic::Ordering;

use sconce_model::actor::Actor;
use sconce_model::ids::{PersonId, ProjectId};
use sconce_model::project::{DEFAULT_NAME, Project};
use sconce_model::settings::{FORMAT_VERSION, Person, Settings};
use sconce_model::spending::Day;
use sconce_model::time::Time;
use sconce_model::{Result, text};
use sconce_store::{Index, Key, Store, Tx};

use crate::Engine;
use crate::board::projects;
use crate::core::{Config, log_failure, new_id};
use crate::integrations::webhook_secrets;
use crate::runtime::recovery;
use crate::settings::{people, presets};

/// A data folder that is held, but whose tickets may not have been read yet, nor its chats mended.
pub struct Opening(Engine);

impl Opening {
    /// Takes no longer for a large folder than for a small one, except at its first opening.
    pub fn begin(config: Config) -> Result<Self> {
        let store = Store::open_outline(&config.data_folder)?;
        store.identify(config.machine.id.clone(), config.machine.name.clone(), config.machine.is_name_chosen);

        let settled = settled_owner(&store.index());
        let owner =
            settled.map_or_else(|| store.read_boards().and_then(|()| prepare(&store, &config)), Ok)?;
        Ok(Self(Engine::new(config, store, owner)))
    }

    /// Until [`Self::read_boards`], it knows the settings, presets and projects, and refuses every write.
    pub fn engine(&self) -> &Engine {
        &self.0
    }

    /// From here on tickets and notes can be read and changed. Nothing may be done with a chat or an agent until
    /// [`Self::finish`], which has to look at every chat.
    pub fn read_boards(&self) -> Result<()> {
        let engine = &self.0;
        if engine.store.index().is_outline {
            engine.store.read_boards()?;
            prepare(&engine.store, &engine.config)?;
        }
        Ok(())
    }

    /// After [`Self::read_boards`]: whether [`Self::finish`] takes long, and can be left for later. In a folder that
    /// has just come from Wick it changes what tickets show.
    pub fn can_finish_later(&self) -> bool {
        let index = self.0.store.index();
        index.is_large() && !index.settings.has_foreign_queue
    }

    /// The slow part of [`Self::finish`], which changes nothing.
    pub fn look_at_chats(&self) {
        self.0.store.survey_chats();
    }

    pub fn finish(self) -> Result<Engine> {
        self.read_boards()?;
        self.look_at_chats();
        let engine = self.0;
        let is_named = engine.store.index().runs_here();
        recovery::tidy_chats(&engine, is_named)?;
        engine.agenda().replan_all(&engine.store.index());
        engine.is_opening.store(false, Ordering::Release);
        Ok(engine)
    }
}

/// `None` unless the outline is fit to be shown without [`prepare`].
fn settled_owner(index: &Index) -> Option<PersonId> {
    let settings = &index.settings;
    let has_default = index.projects.contains_key(settings.default_project.as_ref()?);
    let is_settled = has_default
        && settings.format == FORMAT_VERSION
        && settings.migrations.values().all(|migration| migration.done);
    settings.owner.clone().filter(|owner| is_settled && settings.person(owner).is_some())
}

/// Gives the owner.
fn prepare(store: &Store, config: &Config) -> Result<PersonId> {
    let now = || config.clock.now();
    let holds_data = |store: &Store| {
        let index = store.index();
        !index.projects.is_empty() || index.sessions().next().is_some()
    };
    let is_foreign =
        store.index().settings.format == 0 && (holds_data(store) || !store.workspaces()?.is_empty());
    // One change brings an older folder to this format. Its other records are read as they are.
    let upgrade = |tx: &mut Tx| {
        let owner =
            tx.upsert(&(), |settings: &mut Settings| Ok(adopt(settings, &config.user_name, is_foreign)))?;
        webhook_secrets::move_to_secrets_file(tx).map(|()| owner)
    };
    let owner = store.write(&Actor::System, now, upgrade)?.value;
    let unfinished = unfinished_default(&store.index().settings);
    store.migrate(now(), new_id)?;
    store.write(&Actor::System, now, |tx| {
        presets::ensure_default(tx)?;
        unfinished.map_or(Ok(()), |heir| retire_stand_in(tx, store, &heir))?;
        ensure_default_project(tx)?;
        people::ensure_personal_project(tx, &owner, "Personal")
    })?;
    log_failure(store.discard_forgotten_uploads(now()));
    Ok(owner)
}

fn adopt(settings: &mut Settings, user_name: &str, is_foreign: bool) -> PersonId {
    if settings.format == 0 {
        settings.close_to_tray = true;
    }
    settings.format = FORMAT_VERSION;
    if is_foreign {
        settings.expect_foreign_data();
    }
    let owner = settings.owner.get_or_insert_with(new_id).clone();
    if settings.person(&owner).is_none() {
        let name = text::required_line("name", "The name", user_name).unwrap_or_else(|_| "Owner".to_owned());
        settings.people.push(Person::new(owner.clone(), name));
    }
    owner
}

fn new_default_project(now: Time) -> Project {
    Project {
        description: "Where chats go that name no project.".to_owned(),
        ..Project::new(DEFAULT_NAME, now)
    }
}

/// The project that the `default` workspace is to become, if an earlier start failed to migrate it.
fn unfinished_default(settings: &Settings) -> Option<ProjectId> {
    let (_, migration) = settings.migrations.iter().find(|(name, _)| name.as_str() == DEFAULT_NAME)?;
    (!migration.done).then(|| migration.project.clone())
}

/// A new project stood in for `heir` meanwhile. It goes unless it was used.
fn retire_stand_in(tx: &mut Tx, store: &Store, heir: &ProjectId) -> Result<()> {
    let index = tx.index();
    let Some(stand_in) = &index.settings.default_project else { return Ok(()) };
    let is_unused = |project: &Project| {
        *project == new_default_project(project.created_at)
            && index.check_folder_readable(&Key::Project(stand_in.clone())).is_ok()
            && index.days_spent(stand_in, Day::MIN).next().is_none()
            && index.tickets(stand_in).next().is_none()
            && index.sessions().all(|(_, session)| session.project_id.as_ref() != Some(stand_in))
            && !store.holds_files(&store.managed_folder(stand_in))
    };
    if heir == stand_in
        || !index.projects.contains_key(heir)
        || !index.projects.get(stand_in).is_some_and(is_unused)
    {
        return Ok(());
    }
    projects::remove(tx, stand_in)?;
    tx.update(&(), |settings: &mut Settings| {
        settings.default_project = Some(heir.clone());
        Ok(())
    })
}

fn ensure_default_project(tx: &mut Tx) -> Result<()> {
    let mut settings: Settings = tx.get(&())?;
    if let Some(id) = &settings.default_project
        && tx.exists(&Key::Project(id.clone()))?
    {
        return Ok(());
    }
    let index = tx.index();
    let by_wick = index.projects.iter().find(|(_, project)| project.name == DEFAULT_NAME);
    let id: ProjectId = by_wick.map_or_else(new_id, |(id, _)| id.clone());
    if by_wick.is_none() {
        tx.put(&id, &new_default_project(tx.now()))?;
    }
    settings.default_project = Some(id);
    tx.put(&(), &settings)
}
