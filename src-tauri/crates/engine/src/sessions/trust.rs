//! Whether agents may run what a repository's own configuration names: hooks, servers, plugins and allow rules.

use std::fs;
use std::path::{Path, PathBuf};

use sconce_model::actor::Actor;
use sconce_model::ids::SessionId;
use sconce_model::settings::Settings;
use sconce_model::text::{clip, counted, one_line};
use sconce_model::transcript::{NoticeKind, Turn};
use sconce_model::trust::{RepositoryProgram, RepositoryTrust, TrustState};
use sconce_model::{Error, Result};
use sconce_worker::Place;
use sconce_worker::agent::ReadPrograms;

use super::chats;
use super::profile::Profile;
use super::types::{Composing, ProgramView, TrustView};
use crate::board::folders;
use crate::core::{Core, access};

const PROGRAMS_IN_A_NOTICE: usize = 10;
/// Of what a runner reports.
const MOST_PROGRAMS: usize = 2000;
const LONGEST_DIGEST: usize = 128;

subject!(Trust, core: Core);

/// A folder's programs as they are now, and what the owner has said about them.
pub(crate) struct FolderTrust {
    repository: String,
    programs: Vec<RepositoryProgram>,
    answers: RepositoryTrust,
}

impl FolderTrust {
    pub fn read(core: &Core, folder: &Path) -> Self {
        let repository = repository_of(folder).display().to_string();
        let programs = sconce_agents::repository_programs(folder);
        let answers = core.store.index().settings.repositories.get(&repository).cloned().unwrap_or_default();
        Self { repository, programs, answers }
    }

    /// For the folder of a chat's running agent, which its machine calls `folder`.
    pub fn read_at(core: &Core, chat: &SessionId, place: &Place, folder: &Path) -> Result<Self> {
        if place.runner().is_none() {
            return Ok(Self::read(core, folder));
        }
        let mut reported = place.call(ReadPrograms { folder: folder.to_owned() })?;
        if reported.len() > MOST_PROGRAMS || reported.iter().any(|one| one.digest.len() > LONGEST_DIGEST) {
            let message =
                format!("The worktree names more than {MOST_PROGRAMS} programs, or one that cannot be read.");
            return Err(Error::invalid("worktree", message));
        }
        let (own, of_project) = folders_of(core, chat)?;
        let of_project = Self::read(core, &of_project);
        reported.iter_mut().for_each(|program| of_project.confine_to_runners(program));
        let mut known = core.health.programs_on_runners.lock();
        known.insert(own.clone(), reported.clone());
        let trust = Self { programs: reported, ..of_project };
        if trust.programs.is_empty() {
            known.remove(&own);
        }
        Ok(trust)
    }

    /// A runner could give a harmless description with the digest of something else. So trust in a program that
    /// only a runner has shown holds only on runners.
    fn confine_to_runners(&self, program: &mut RepositoryProgram) {
        let is_known_here = self.programs.contains(program);
        program.file = clip(&program.file, 1000);
        program.description = clip(&program.description, 10_000);
        let confined = RepositoryProgram { digest: format!("runner-{}", program.digest), ..program.clone() };
        if self.answers.trusts(&confined) || !(is_known_here || self.answers.trusts(program)) {
            *program = confined;
        }
    }

    /// Without asking a runner: its last report, or else what the project's folder has.
    fn of_composer(core: &Core, actor: &Actor, place: &Composing) -> Result<Self> {
        access::owner(&core.store.index(), actor)?;
        let folder = chats::folder_of(core, actor, place)?;
        match place {
            Composing::Chat(chat) if Profile::runner_of(&core.store.index(), chat).is_some() => {
                let of_project = Self::read(core, &folders_of(core, chat)?.1);
                let reported = core.health.programs_on_runners.lock().get(&folder).cloned();
                Ok(Self { programs: reported.unwrap_or(of_project.programs), ..of_project })
            }
            _ => Ok(Self::read(core, &folder)),
        }
    }

    pub fn state(&self) -> TrustState {
        self.answers.state(&self.programs)
    }

    /// Puts an open question in Needs you, and tells the chat once what its agent goes without.
    pub fn ask_if_unanswered(&self, core: &Core, chat: &SessionId) -> Result<()> {
        let is_unanswered = self.state() == TrustState::Unanswered;
        if !is_unanswered && self.answers.asked_by.as_ref() != Some(chat) {
            return Ok(());
        }
        let notice = is_unanswered.then(|| self.notice());
        core.write(&Actor::System, |tx| {
            tx.update(&(), |settings: &mut Settings| {
                let answers = settings.repositories.entry(self.repository.clone()).or_default();
                let is_open = answers.state(&self.programs) == TrustState::Unanswered;
                answers.asked_by = is_open.then(|| chat.clone());
                Ok(())
            })?;
            if let Some(notice) = &notice
                && !core.store.conversation(chat)?.turns().any(|turn| turn.text == *notice)
            {
                tx.append_turn(chat, Turn::notice(Some(NoticeKind::FolderUntrusted), notice, tx.now()))?;
            }
            Ok(())
        })
    }

    fn notice(&self) -> String {
        let new: Vec<_> = self.programs.iter().filter(|program| !self.answers.trusts(program)).collect();
        let mut lines = vec![
            "The agent works without this repository’s own hooks, servers, plugins and allow rules until you trust them."
                .to_owned(),
        ];
        for program in new.iter().take(PROGRAMS_IN_A_NOTICE) {
            lines.push(clip(&one_line(&format!("{}: {}", program.file, program.description)), 200));
        }
        if new.len() > PROGRAMS_IN_A_NOTICE {
            lines.push(format!("And {}.", counted(new.len() - PROGRAMS_IN_A_NOTICE, "other")));
        }
        lines.join("\n")
    }
}

/// The chat's, and its project's.
fn folders_of(core: &Core, chat: &SessionId) -> Result<(PathBuf, PathBuf)> {
    let index = core.store.index();
    let session = index.session(chat)?;
    let own = folders::of_chat(core, &index, chat, session);
    let of_project = index.project_of(session).map(|(id, project)| folders::of_project(core, id, project));
    Ok((own.clone(), of_project.unwrap_or(own)))
}

/// The main checkout of the repository that holds the folder, or else the folder itself.
fn repository_of(folder: &Path) -> PathBuf {
    let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    match folder.ancestors().find(|parent| parent.join(".git").exists()) {
        Some(checkout) => main_checkout_of(checkout).unwrap_or_else(|| checkout.to_owned()),
        None => folder,
    }
}

/// `None` unless this is a linked worktree. The files are those of gitrepository-layout(5).
fn main_checkout_of(worktree: &Path) -> Option<PathBuf> {
    let follow = |folder: &Path, file: &str, prefix: &str| {
        let text = fs::read_to_string(folder.join(file)).ok()?;
        dunce::canonicalize(folder.join(text.strip_prefix(prefix)?.trim())).ok()
    };
    let private = follow(worktree, ".git", "gitdir:")?;
    let common = follow(&private, "commondir", "")?;
    // Any folder can claim a repository, so the repository must name the worktree too.
    let is_registered = private.parent()? == common.join("worktrees")
        && follow(&private, "gitdir", "")? == worktree.join(".git");
    let main = if common.ends_with(".git") { common.parent()? } else { &common };
    is_registered.then(|| main.to_owned())
}

impl Trust<'_> {
    pub fn get(&self, actor: &Actor, place: &Composing) -> Result<TrustView> {
        let trust = FolderTrust::of_composer(self.core, actor, place)?;
        let view = |program: &RepositoryProgram| ProgramView {
            is_trusted: trust.answers.trusts(program),
            program: program.clone(),
        };
        Ok(TrustView {
            repository: self.core.shown_path(trust.repository.as_ref()),
            state: trust.state(),
            programs: trust.programs.iter().map(view).collect(),
        })
    }

    /// What the chat's agent went without, while the question that it raised is open.
    pub fn open_question(&self, actor: &Actor, chat: &SessionId) -> Result<Option<String>> {
        let is_asked = |trust: &RepositoryTrust| trust.asked_by.as_ref() == Some(chat);
        if !self.core.store.index().settings.repositories.values().any(is_asked) {
            return Ok(None);
        }
        let trust = FolderTrust::of_composer(self.core, actor, &Composing::Chat(chat.clone()))?;
        Ok((trust.state() == TrustState::Unanswered).then(|| trust.notice()))
    }

    /// `digests` are those of the programs that the owner was shown. One that came since is asked about.
    pub fn answer(
        &self,
        actor: &Actor,
        place: &Composing,
        digests: Vec<String>,
        trusted: bool,
    ) -> Result<()> {
        let repository = FolderTrust::of_composer(self.core, actor, place)?.repository;
        if trusted && !digests.is_empty() {
            access::owner_with_commands(&self.core.store.index(), actor)?;
        }
        self.core.write(actor, |tx| {
            tx.update(&(), |settings: &mut Settings| {
                let answers = settings.repositories.entry(repository).or_default();
                if trusted {
                    answers.trust(digests);
                } else {
                    answers.decline(digests);
                }
                Ok(())
            })
        })
    }
}
