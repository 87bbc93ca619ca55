//! Choosing the two trees that a view compares, and listing what differs.

use std::collections::{BTreeMap, HashSet};

use sconce_checkout::{Change, Checkout, Stamp};
use sconce_model::ids::SessionId;
use sconce_model::review::Comparison;
use sconce_model::{Error, Result};

use super::file_key::FileKey;
use super::site::{Files, Site};
use super::types::{BranchFacts, DiffScope};
use crate::board::repository;
use crate::landing::worktrees;
use crate::runtime::checkpoints::DAYS_KEPT;

/// One repository's part of a view.
pub(super) struct Compared {
    pub checkout: Checkout,
    /// What is shown.
    pub trees: Comparison,
    /// What all of the work is compared with.
    pub base: String,
    pub files: Vec<FileKey>,
    /// Of a turn: the files of which its checkpoint says nothing.
    pub unrecorded: Vec<String>,
    pub branch: Option<BranchFacts>,
}

/// The files as they are now.
struct Present {
    base: String,
    /// The last commit.
    head: String,
    tree: String,
    left_out: BTreeMap<Vec<u8>, Stamp>,
    branch: Option<BranchFacts>,
}

impl Present {
    fn committed(base: String, head: String) -> Self {
        Self { base, tree: head.clone(), head, left_out: BTreeMap::new(), branch: None }
    }
}

pub(super) fn compare(
    site: &Site,
    checkout: Checkout,
    inner: &str,
    scope: &DiffScope,
    looked: Option<&Comparison>,
) -> Result<Compared> {
    if let DiffScope::Turn { chat, turn } = scope {
        return of_turn(site, checkout, chat, turn);
    }
    let now = present(site, &checkout, inner)?;
    let looked = looked.filter(|_| *scope == DiffScope::SinceLooked);
    let from = match looked {
        Some(looked) => &looked.to,
        None if *scope == DiffScope::Uncommitted => &now.head,
        None => &now.base,
    };
    let mut changes = checkout
        .changes(from, &now.tree)
        .map_err(|error| if looked.is_some() { no_longer_kept("What you last looked at") } else { error })?;
    if let Some(looked) = looked.filter(|looked| looked.from != now.base) {
        // The base was merged in meanwhile. Files that only it changed are not this work's.
        let own = [
            checkout.changed_entries(&looked.from, &looked.to)?,
            checkout.changed_entries(&now.base, &now.tree)?,
        ];
        let own: HashSet<_> = own.iter().flatten().map(|change| &change.path).collect();
        changes.retain(|change| own.contains(&change.path) || own.contains(&change.old_path));
    }
    changes.retain(|change| !now.left_out.contains_key(&change.path));
    let mut files = keys(inner, changes);
    if !now.left_out.is_empty() {
        let earlier = checkout.entries(from)?;
        files.extend(now.left_out.iter().map(|(path, stamp)| FileKey {
            repository: inner.to_owned(),
            change: Change {
                path: path.clone(),
                old_path: path.clone(),
                old: earlier.get(path).cloned(),
                ..Change::default()
            },
            unrecorded: Some(*stamp),
        }));
    }
    let trees = Comparison { repository: inner.to_owned(), from: from.clone(), to: now.tree };
    Ok(Compared { checkout, trees, base: now.base, files, unrecorded: Vec::new(), branch: now.branch })
}

fn keys(inner: &str, changes: Vec<Change>) -> Vec<FileKey> {
    changes
        .into_iter()
        .map(|change| FileKey { repository: inner.to_owned(), change, unrecorded: None })
        .collect()
}

fn no_longer_kept(what: &str) -> Error {
    Error::not_found(format!(
        "{what} is no longer kept. Sconce keeps it for {DAYS_KEPT} days, in the repository where it was made."
    ))
}

fn of_turn(site: &Site, checkout: Checkout, chat: &SessionId, key: &str) -> Result<Compared> {
    let logged = site.chats.contains(chat).then(|| site.landing.store.conversation(chat)).transpose()?;
    let checkpoint = logged
        .and_then(|logged| logged.turns().rfind(|turn| turn.turn_id.as_deref() == Some(key))?.checkpoint);
    let Some((to, checkpoint)) =
        checkpoint.and_then(|checkpoint| Some((checkpoint.after.clone()?, checkpoint)))
    else {
        return Err(Error::not_found("The files of that turn were not recorded."));
    };
    let changes =
        checkout.changes(&checkpoint.before, &to).map_err(|_| no_longer_kept("That turn’s checkpoint"))?;
    let trees = Comparison { repository: String::new(), from: checkpoint.before.clone(), to };
    Ok(Compared {
        checkout,
        trees,
        base: checkpoint.before,
        files: keys("", changes),
        unrecorded: checkpoint.unrecorded,
        branch: None,
    })
}

fn present(site: &Site, checkout: &Checkout, inner: &str) -> Result<Present> {
    match &site.files {
        Files::Landed(Some(commit)) => {
            let parent = checkout.merge_base(&format!("{commit}^"), commit);
            Ok(Present::committed(
                parent.ok_or_else(|| {
                    Error::not_found("The commit that landed is no longer in the repository.")
                })?,
                commit.clone(),
            ))
        }
        Files::Landed(None) | Files::NotBegun => {
            checkout.empty_tree().map(|nothing| Present::committed(nothing.clone(), nothing))
        }
        Files::Worktree(place) => {
            let repository = repository::open(site.landing, &site.folder)?;
            let base_tip = worktrees::tip_of_base(&repository, place)?;
            let recorded = checkout.is_worktree().then(|| checkout.disk().record(&[])).transpose()?;
            let head = match recorded.as_ref().and_then(|recorded| recorded.head.clone()) {
                Some(head) => head,
                None => repository
                    .tip(&place.branch)?
                    .ok_or_else(|| Error::not_found(format!("The branch {} is gone.", place.branch)))?,
            };
            let facts = BranchFacts {
                commits: checkout.count_commits(&base_tip, &head)?,
                behind: checkout.count_commits(&head, &base_tip)?,
            };
            // A merge of the base that has conflicts is in the files, and not yet in HEAD.
            let merging = recorded.as_ref().and_then(|recorded| recorded.merging.as_ref());
            let base =
                merging.into_iter().chain([&head]).find_map(|ours| checkout.merge_base(&base_tip, ours));
            let committed =
                Present { branch: Some(facts), ..Present::committed(base.unwrap_or(base_tip), head) };
            Ok(match recorded {
                Some(recorded) => Present { tree: recorded.tree, left_out: recorded.left_out, ..committed },
                None => committed,
            })
        }
        Files::Shared => {
            let recorded = checkout.disk().record(&[])?;
            let head = recorded.head.map_or_else(|| checkout.empty_tree(), Ok)?;
            let first_commit = {
                let index = site.landing.store.index();
                site.chats.iter().find_map(|chat| index.find_session(chat)?.first_commit.clone())
            };
            let base = first_commit
                .filter(|_| inner.is_empty())
                .and_then(|first| checkout.merge_base(&first, &head));
            Ok(Present {
                base: base.unwrap_or(head.clone()),
                head,
                tree: recorded.tree,
                left_out: recorded.left_out,
                branch: None,
            })
        }
    }
}
