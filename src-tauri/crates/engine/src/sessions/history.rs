//! A chat's turns as they count: in the order in which they began, and without those that were rewound.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use sconce_model::Result;
use sconce_model::agent::ToolKind;
use sconce_model::ids::SessionId;
use sconce_model::reply::{Part, Reply};
use sconce_model::rewind::{Rewind, is_rewound};
use sconce_model::transcript::{Role, Turn, in_order_begun};

use crate::core::Core;

/// A turn's place in this list is its number.
pub(crate) fn numbered(core: &Core, chat: &SessionId) -> Result<Vec<Turn>> {
    let mut turns = core.store.turns(chat)?;
    in_order_begun(&mut turns, |turn| turn);
    Ok(turns)
}

pub(crate) fn without_rewound(core: &Core, chat: &SessionId, rewinds: &[Rewind]) -> Result<Vec<Turn>> {
    let turns = numbered(core, chat)?.into_iter().enumerate();
    Ok(turns.filter(|(number, _)| !is_rewound(rewinds, *number)).map(|(_, turn)| turn).collect())
}

/// About the last `limit` of [`without_rewound`], and whether the chat has earlier turns.
pub(crate) fn latest(
    core: &Core,
    chat: &SessionId,
    rewinds: &[Rewind],
    limit: usize,
) -> Result<(Vec<Turn>, bool)> {
    let logged = core.store.conversation(chat)?;
    // No reply moves up past another, so the order after one does not depend on what came before.
    let is_reply = |place: &usize| logged.turn(*place).role == Role::Assistant;
    let first = (0..logged.count().saturating_sub(limit)).rfind(is_reply).map_or(0, |place| place + 1);
    let mut turns: Vec<_> = (first..logged.count()).map(|place| logged.turn(place)).collect();
    in_order_begun(&mut turns, |turn| turn);
    let counting = turns.into_iter().zip(first..).filter(|(_, number)| !is_rewound(rewinds, *number));
    Ok((counting.map(|(turn, _)| turn).collect(), first > 0))
}

fn reply_of(core: &Core, chat: &SessionId, turn: &Turn) -> Reply {
    Reply::from_stored("", core.store.trace(chat, turn, false).unwrap_or_default())
}

/// Whether a reply used a tool that could change any file.
pub(crate) fn may_have_run_a_program(core: &Core, chat: &SessionId, turn: &Turn) -> bool {
    reply_of(core, chat, turn).parts.iter().any(|part| {
        matches!(part, Part::Tool { call, .. } if matches!(call.tool_kind, None | Some(ToolKind::Shell | ToolKind::Other)))
    })
}

/// A path that an agent on a runner gave, from its `folder` there. That machine's system may be another than ours.
pub(crate) fn from_folder_on_runner(folder: &str, path: &str) -> Option<String> {
    let separators: &[char] = if folder.starts_with('/') { &['/'] } else { &['/', '\\'] };
    let inside = path.strip_prefix(folder).filter(|_| !folder.is_empty())?.strip_prefix(separators)?;
    Some(inside.replace(separators, "/"))
}

/// The files that a reply's editing tools changed, from `folder`. What a command changed cannot be told.
pub(crate) fn edited_files(core: &Core, chat: &SessionId, turn: &Turn, folder: &Path) -> HashSet<PathBuf> {
    let reply = reply_of(core, chat, turn);
    let edits = reply.parts.iter().filter_map(|part| match part {
        Part::Tool { call, result }
            if call.tool_kind == Some(ToolKind::Edit)
                && !result.as_ref().is_some_and(|result| result.is_error) =>
        {
            Some(&call.tool_subject)
        }
        _ => None,
    });
    let real = dunce::canonicalize(folder).unwrap_or(folder.to_owned());
    let on_runner = turn.checkpoint.as_ref().and_then(|checkpoint| checkpoint.folder_on_runner.as_deref());
    let relative = |named: &str| {
        let inside = on_runner.and_then(|there| from_folder_on_runner(there, named));
        let path = folder.join(inside.as_deref().unwrap_or(named));
        path.strip_prefix(folder).or(path.strip_prefix(&real)).ok().map(Path::to_owned)
    };
    edits.flat_map(|paths| paths.lines()).filter_map(relative).collect()
}
