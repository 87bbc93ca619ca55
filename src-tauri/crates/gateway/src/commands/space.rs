//! `sconce space`: what Settings shows under Disk space.

use sconce_engine::views::{ByteCount, LargeItem, Leftover, LeftoverKind, SpaceRow, SpaceSubject};
use sconce_model::Result;
use sconce_model::text::counted;

use super::Output;
use super::caller::Caller;
use super::output::table;

/// As the window writes it.
fn size(ByteCount(bytes): ByteCount) -> String {
    match bytes {
        ..1_000 => counted(bytes as usize, "byte"),
        1_000..1_000_000 => format!("{:.0} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

fn kind_row(row: &SpaceRow) -> [String; 3] {
    [row.label.clone(), size(row.bytes), row.bound.clone()]
}

fn largest_row(item: &LargeItem) -> [String; 3] {
    let what = match &item.subject {
        SpaceSubject::Project { .. } => "project".to_owned(),
        SpaceSubject::Chat { id } => format!("chat {id}"),
        SpaceSubject::Worktree { key } => format!("worktree of {}", key.id),
    };
    [what, size(item.bytes), item.name.clone()]
}

fn leftover_row(leftover: &Leftover) -> [String; 3] {
    let what = match leftover.kind {
        LeftoverKind::BeforeRestore { .. } => "data from before a restore".to_owned(),
        LeftoverKind::Worktree => "worktree with no open work".to_owned(),
        LeftoverKind::KeptWork { refs } => {
            format!("{} inside the repository", counted(refs as usize, "kept ref"))
        }
    };
    [what, size(leftover.bytes), leftover.path.clone()]
}

pub(super) fn run(Caller { engine, actor, .. }: &Caller) -> Result<Output> {
    let space = engine.space().measure(actor)?;
    let kinds = space.kinds.iter().filter(|row| row.bytes.0 > 0);
    let mut parts = vec![
        format!(
            "Sconce takes {}: {} in the data folder, {} in worktrees and {} in repositories.",
            size(space.total),
            size(space.in_data_folder),
            size(space.in_worktrees),
            size(space.in_repositories)
        ),
        table(["KIND", "SIZE", "BOUND"], kinds.map(kind_row), ""),
        table(["LARGEST", "SIZE", "NAME"], space.largest.iter().map(largest_row), ""),
        table(["LEFT OVER", "SIZE", "PATH"], space.leftovers.iter().map(leftover_row), ""),
    ];
    parts.retain(|part| !part.is_empty());
    let unreadable = space.unreadable as usize;
    let warning = (unreadable > 0).then(|| format!("{} could not be measured.", counted(unreadable, "item")));
    Ok(Output { warning, ..Output::of(&space, parts.join("\n\n"))? })
}
