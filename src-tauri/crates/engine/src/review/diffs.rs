//! The changed files of a ticket or a chat, and what a person has seen of them.

use std::collections::HashSet;

use sconce_checkout::{Entry, repositories_below};
use sconce_model::actor::Actor;
use sconce_model::review::{Comparison, Review, ReviewSubject, Seen};
use sconce_model::text::title_from;
use sconce_model::transcript::{Role, Turn};
use sconce_model::{Error, Result};

use super::comparing::{self, Compared};
use super::file_key::{self, FileKey};
use super::site::{Files, Site, shown_path, with_slashes};
use super::types::{ChangedFile, Diff, DiffScope, EditView, FileChange, FileContent, LineCounts, TurnChoice};
use super::{contents, following};
use crate::board::repository;
use crate::core::paging::count;
use crate::landing::{Landing, checking};
use crate::sessions::history;

const MOST_FILES: usize = 5000;
const MOST_CONTENTS: usize = 50;
/// Of each chat, the latest that are listed, and whose tool calls are read.
const TURNS_SEARCHED: usize = 200;

subject!(Diffs, landing: Landing);

impl Diffs<'_> {
    pub fn get(&self, actor: &Actor, subject: &ReviewSubject, scope: &DiffScope) -> Result<Diff> {
        let site = Site::of(self.landing, actor, subject)?;
        let mut diff = Diff::default();
        // A damaged file must not hide the changes.
        let review = site.review().unwrap_or_else(|error| {
            diff.problems.push(error.message);
            Review::default()
        });
        let seen = review.seen.get(&site.person).cloned().unwrap_or_default();
        let parts = compare_all(&site, scope, &seen, &mut diff);
        let touched = note_turns(&site, parts.iter().any(|part| !part.files.is_empty()), &mut diff)?;
        for part in &parts {
            let generated =
                part.checkout.generated(&part.trees.to, part.files.iter().map(|file| &file.change.path))?;
            diff.files.extend(part.files.iter().map(|file| {
                let row = row(part, file, &seen);
                ChangedFile {
                    is_generated: generated.contains(&file.change.path),
                    is_touched: touched.contains(&row.path),
                    ..row
                }
            }));
            if !part.unrecorded.is_empty() {
                let names = checking::named(&part.unrecorded);
                diff.problems.push(format!(
                    "These changed too, but are not recorded, like all large and ignored files: {names}."
                ));
            }
        }
        // What the agent touched must not be among those that are cut off.
        diff.files.sort_by_key(|file| !file.is_touched);
        diff.unlisted = count(diff.files.len().saturating_sub(MOST_FILES));
        diff.files.truncate(MOST_FILES);
        diff.files.sort_by(|one, other| one.path.cmp(&other.path));

        let trees: Vec<_> = parts
            .iter()
            .flat_map(|part| {
                [part.trees.clone(), Comparison { from: part.base.clone(), ..part.trees.clone() }]
            })
            .collect();
        diff.snapshot = file_key::encode_snapshot(&trees);
        diff.can_change =
            !matches!(scope, DiffScope::Turn { .. }) && parts.iter().any(|part| site.is_live(&part.checkout));
        diff.runner = site.work().and_then(|work| work.place.runner);
        diff.has_looked = !seen.snapshot.is_empty();
        diff.branch = parts.first().and_then(|part| part.branch);
        diff.comments = following::place_all(&review.comments, &parts);
        diff.edits = review.edits.iter().rev().map(EditView::of).collect();
        Ok(diff)
    }

    pub fn contents(
        &self,
        actor: &Actor,
        subject: &ReviewSubject,
        keys: &[String],
    ) -> Result<Vec<FileContent>> {
        let site = Site::of(self.landing, actor, subject)?;
        if keys.len() > MOST_CONTENTS {
            return Err(Error::invalid("keys", format!("Ask for at most {MOST_CONTENTS} files at once.")));
        }
        let files = keys.iter().map(|key| FileKey::decode(key)).collect::<Result<Vec<_>>>()?;
        let mut all = Vec::new();
        for together in files.chunk_by(|one, other| one.repository == other.repository) {
            all.extend(contents::read(&site.reader(&together[0].repository)?, together)?);
        }
        Ok(all)
    }

    pub fn set_viewed(
        &self,
        actor: &Actor,
        subject: &ReviewSubject,
        key: &str,
        is_viewed: bool,
    ) -> Result<()> {
        let (site, (name, version)) = (Site::of(self.landing, actor, subject)?, FileKey::decode(key)?.mark());
        site.change_review(|_, review| {
            let viewed = &mut review.seen.entry(site.person.clone()).or_default().viewed;
            viewed.remove(&name);
            viewed.extend(is_viewed.then_some((name, version)));
            Ok(())
        })
    }

    pub fn set_looked(&self, actor: &Actor, subject: &ReviewSubject, snapshot: &str) -> Result<()> {
        let site = Site::of(self.landing, actor, subject)?;
        if !matches!(site.files, Files::Shared | Files::Worktree(_)) {
            return Ok(());
        }
        // Each repository is there twice: as it was shown, and then against its base.
        let snapshot: Vec<_> = file_key::decode_snapshot(snapshot)?.into_iter().skip(1).step_by(2).collect();
        site.change_review(|_, review| {
            if !snapshot.is_empty() {
                review.seen.entry(site.person.clone()).or_default().snapshot = snapshot;
            }
            Ok(())
        })
    }
}

impl EditView {
    pub(super) fn of(edit: &sconce_model::review::PersonEdit) -> Self {
        Self { id: edit.id.clone(), label: edit.label.clone(), at: edit.at }
    }
}

/// A repository that cannot be read becomes one of the problems, and the others are still shown.
pub(super) fn compare_all(site: &Site, scope: &DiffScope, seen: &Seen, diff: &mut Diff) -> Vec<Compared> {
    let mut places = vec![String::new()];
    if matches!(site.files, Files::Shared) && !matches!(scope, DiffScope::Turn { .. }) {
        let (nested, is_partial) = repositories_below(&site.folder);
        places.extend(nested.iter().map(|place| with_slashes(place)));
        diff.problems.extend(
            is_partial
                .then(|| "The folder is too large to search to its end for more repositories.".to_owned()),
        );
    }
    let mut parts = Vec::new();
    for inner in &places {
        let compare = |checkout| {
            let looked = seen.snapshot.iter().find(|looked| looked.repository == *inner);
            comparing::compare(site, repository::read_only(site.landing, &checkout)?, inner, scope, looked)
        };
        let Some(found) = site.checkout(inner).transpose() else { continue };
        diff.has_repository = true;
        match found.and_then(compare) {
            Ok(part) => parts.push(part),
            Err(error) if inner.is_empty() => diff.problems.push(error.message),
            Err(error) => diff.problems.push(format!("{inner}: {}", error.message)),
        }
    }
    parts
}

/// Lists the turns that changed files. In a shared folder, it gives the files that the agents' tools edited.
fn note_turns(site: &Site, has_changes: bool, diff: &mut Diff) -> Result<HashSet<String>> {
    let mut touched = HashSet::new();
    for chat in site.chats.iter().filter(|_| diff.has_repository) {
        let rewinds = site.landing.store.index().find_session(chat).map(|session| session.rewinds.clone());
        let (turns, has_earlier) =
            history::latest(site.landing, chat, &rewinds.unwrap_or_default(), TURNS_SEARCHED)?;
        diff.has_earlier_turns |= has_earlier;
        let mut asked = "";
        for turn in &turns {
            if turn.role == Role::User {
                asked = &turn.text;
            } else if let Some(key) =
                turn.turn_id.clone().filter(|_| turn.checkpoint.as_ref().is_some_and(|its| its.has_changes()))
            {
                diff.turns.push(TurnChoice {
                    chat: chat.clone(),
                    turn: key,
                    label: title_from(asked),
                    at: turn.ts,
                });
            }
        }
        if has_changes && matches!(site.files, Files::Shared) {
            let edited = |turn: &Turn| history::edited_files(site.landing, chat, turn, &site.folder);
            touched.extend(turns.iter().flat_map(edited).map(|path| with_slashes(&path)));
        }
    }
    diff.turns.sort_by_key(|turn| turn.at);
    Ok(touched)
}

fn row(part: &Compared, file: &FileKey, seen: &Seen) -> ChangedFile {
    let (change, (name, version)) = (&file.change, file.mark());
    let shown = |path| shown_path(&part.checkout, &file.repository, path);
    let is_renamed = change.path != change.old_path;
    ChangedFile {
        key: file.encode(),
        path: shown(&change.path),
        old_path: is_renamed.then(|| shown(&change.old_path)),
        change: match (&change.old, &change.new) {
            (None, _) => FileChange::Added,
            (_, None) if file.unrecorded.is_none() => FileChange::Deleted,
            _ if is_renamed => FileChange::Renamed,
            _ => FileChange::Modified,
        },
        lines: change.lines.map(|(added, removed)| LineCounts { added, removed }),
        mode_change: change
            .new
            .as_ref()
            .and_then(|new| mode_change(change.old.as_ref(), new))
            .map(str::to_owned),
        is_generated: false,
        is_viewed: seen.viewed.get(&name) == Some(&version),
        is_touched: false,
    }
}

fn mode_change(old: Option<&Entry>, new: &Entry) -> Option<&'static str> {
    match old {
        Some(old) if old.mode == new.mode => None,
        None if new.is_executable() => Some("It is executable."),
        None => None,
        Some(_) if new.is_link() => Some("It became a link."),
        Some(_) if new.is_submodule() => Some("It became a submodule."),
        Some(old) if !old.is_file() => Some("It became a plain file."),
        Some(_) if new.is_executable() => Some("It became executable."),
        Some(_) => Some("It is no longer executable."),
    }
}
