//! What an agent is told of its ticket's branch and check.

use sconce_model::board::BoardConfig;
use sconce_model::ids::TicketKey;
use sconce_model::text::{fenced, one_line};
use sconce_model::ticket::Ticket;
use sconce_model::work::{Setback, SetbackKind};
use sconce_store::Index;

use crate::board::work::PORTS_OF_A_SCRIPT;

/// Empty where the project has neither.
pub(super) fn rules(index: &Index, key: &TicketKey, ticket: &Ticket) -> String {
    let Some(project) = index.projects.get(&key.project) else { return String::new() };
    let board = &project.board;
    let mut lines = Vec::new();
    if let Some((work, place)) = ticket.open_work().and_then(|work| Some((work, work.place.as_ref()?))) {
        let limits = match place.runner {
            Some(_) => "or make another worktree",
            None => "make another worktree, or touch the project’s main checkout in $SCONCE_PROJECT_DIR",
        };
        lines.push(format!(
            "You work in this ticket’s own git worktree, on the branch {}, which began from {}. Stay on that branch. \
             Do not push, switch branch, rebase, stash, {limits}. Other agents run beside you, so a server of yours \
             may use only the ports {} to {}; $SCONCE_PORT is the first.",
            place.branch,
            place.base,
            work.port,
            work.port + PORTS_OF_A_SCRIPT - 1
        ));
        if work.pull.as_ref().is_some_and(|pull| pull.seen.is_none()) {
            let request = "Sconce pushes the work and opens its pull request. The reply with which you submit becomes \
                           the description, so sum up there what you changed and why.";
            lines.push(request.to_owned());
        }
        if !board.branches.run.is_empty() {
            lines.push(format!("This starts the project: {}", board.branches.run));
        }
    } else if !board.check.is_set() {
        return String::new();
    }
    lines.push(format!(
        "When the work is done, submit it: set the ticket’s status to {} with ticket_update, and end your turn. \
         Sconce then verifies it, and tells you if something is wrong. Only Sconce finishes the ticket.",
        board.finished()
    ));
    if board.check.is_set() {
        lines.push(format!(
            "It must pass this check, which you may run first and must not weaken: {}",
            board.check.command
        ));
    }
    lines.join("\n")
}

/// The first message of a chat that is started with no typing.
pub(crate) fn start(key: &TicketKey, ticket: &Ticket, board: &BoardConfig) -> String {
    format!(
        "Work on {}, “{}”. When the work is done, set its status to {} with ticket_update.",
        key.id,
        one_line(&ticket.title),
        board.finished()
    )
}

/// `details` is a script's output or a list of files.
pub(crate) fn fix(setback: &Setback, details: &str) -> String {
    let quoted =
        if details.trim().is_empty() { String::new() } else { format!("\n\n{}", fenced("", details)) };
    let advice = match setback.kind {
        SetbackKind::Conflict => {
            "Edit the files so that both sides’ work is kept and no conflict marker is left."
        }
        SetbackKind::Check => {
            "Mend the cause, and do not weaken the check. The base may have brought in other tickets’ work."
        }
        SetbackKind::RemoteCheck => "Mend the cause, and do not weaken the check.",
        SetbackKind::Remarks => "Do what is asked, or say in your reply why not.",
        _ => "Mend that.",
    };
    format!(
        "[Check] {}{quoted}\n\n{advice} Your work is submitted again when this turn ends.",
        setback.message
    )
}
