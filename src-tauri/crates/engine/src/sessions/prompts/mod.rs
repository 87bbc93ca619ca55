//! What Sconce itself says to agents. Nothing of a hidden note is ever in it, and a note's text only in a
//! reviewer's list of criteria.

pub(crate) mod breakdown;
pub(crate) mod review;
mod widgets;
pub(crate) mod work;

use sconce_model::board::BoardConfig;
use sconce_model::ids::{PresetName, TicketKey};
use sconce_model::note::NoteScope;
use sconce_model::session::Session;
use sconce_model::text::{clip, counted, one_line};
use sconce_model::ticket::Ticket;
use sconce_model::tools::AgentTool;
use sconce_model::transcript::{Role, Turn};
use sconce_model::unattended::{BUILT_IN_AUTOPILOT, BUILT_IN_FOLLOW_UP};
use sconce_store::Index;

use crate::sessions::profile::{ChatRecords, widget_policy};
use crate::settings::presets;

pub(crate) const CARRY_ON: &str = "[Autopilot] Sconce was closed in the middle of your last turn. Check what was done, and carry on from there.";
pub(crate) const AFTER_OVERFLOW: &str = "[Sconce] The context overflowed on the message below. Check what is already done, and carry on from there.";
pub(crate) const AFTER_CUT: &str = "[Sconce] The connection broke during your work on the message below. What you did since your last whole turn may be gone from the files, so check what is there, and carry on from that.";
const FOLLOW_UP_MARK: &str = "[Follow-up on a stale ticket]";

const DIGEST_CHARACTERS: usize = 24_000;
const DIGEST_TURN_CHARACTERS: usize = 3_000;
const DIGEST_END: &str = "</earlier-conversation>";

/// Preset, then addons, then what the window renders, then the pointer.
pub(crate) fn system(index: &Index, chat: ChatRecords) -> String {
    let session = chat.session;
    if session.reviews.is_some() {
        return review::ROLE.to_owned();
    }
    if session.breaks_down.is_some() {
        return breakdown::ROLE.to_owned();
    }
    let project = index.project_of(session).map(|(_, project)| project);
    let name = session.preset.clone().or(project.map(|project| project.preset()));
    let preset =
        name.and_then(|name| index.presets.get(&name)).or(index.presets.get(&PresetName::built_in()));
    let parts = [
        preset.map_or(presets::DEFAULT_TEXT, String::as_str),
        project.map_or("", |project| &project.defaults.system_addon),
        &session.system_addon,
        &audience(index, session),
        &pointer(index, chat),
        &chat.ticket.map(|(key, ticket)| work::rules(index, key, ticket)).unwrap_or_default(),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Who reads the replies, and what they can be shown.
fn audience(index: &Index, session: &Session) -> String {
    let starter = clip(&one_line(index.settings.name_of(session.user_id.as_ref())), 80);
    match session.origin.as_str() {
        origin @ ("slack" | "telegram") => format!(
            "{starter} began this chat on {origin}, and your replies are posted there. Keep them brief and in \
             simple markdown: tables, diagrams and HTML are not drawn. A message from someone else opens with their name."
        ),
        "rest" | "cli" => "A program or a terminal gets your replies as plain markdown.".to_owned(),
        _ => widgets::rendering(&widget_policy(index, session)),
    }
}

pub(crate) fn autopilot(key: &TicketKey, ticket: &Ticket, board: &BoardConfig) -> String {
    let request = Some(board.autopilot.prompt.as_str())
        .filter(|prompt| !prompt.is_empty())
        .unwrap_or(BUILT_IN_AUTOPILOT);
    format!(
        "{request}\n\n[Autopilot] The ticket is {}, “{}”. Nobody is watching this chat. When the work is done, set \
         its status to {} with ticket_update, unless you were told otherwise above. If you cannot finish, say why in a note.",
        key.id,
        one_line(&ticket.title),
        board.finished()
    )
}

/// Its size does not depend on the notes or the description.
fn pointer(index: &Index, ChatRecords { id, ticket, .. }: ChatRecords) -> String {
    let scope =
        ticket.map_or_else(|| NoteScope::Session(id.clone()), |(key, _)| NoteScope::Ticket(key.clone()));
    let counts = index.note_counts(&scope);
    if ticket.is_none() && counts.notes == 0 {
        return String::new();
    }
    let mut lines = Vec::new();
    if let Some((key, ticket)) = ticket {
        let (title, status) = (clip(&one_line(&ticket.title), 160), clip(&one_line(&ticket.status), 80));
        lines.push(format!(
            "This chat is on the Sconce ticket {}, “{title}”, whose status is {status}.",
            key.id
        ));
        let chats = index.sessions_on(key).into_iter().filter(|other| *other != id).count() + 1;
        lines.extend((chats > 1).then(|| format!("{chats} chats share it.")));
    }
    let unchecked = if counts.open_tasks > 0 {
        format!(", {} of them unchecked", counts.open_tasks)
    } else {
        String::new()
    };
    let holder = if ticket.is_some() { "The ticket" } else { "This chat" };
    lines.push(format!("{holder} has {}{unchecked}.", counted(counts.notes as usize, "note")));

    let on_ticket = ticket.is_some();
    let advice = [
        (on_ticket, None, "Take the ticket as the subject of every request unless you are told otherwise."),
        (on_ticket, Some(AgentTool::TicketGet), "Before anything else, read it with ticket_get."),
        (
            on_ticket || counts.notes > 0,
            Some(AgentTool::NotesList),
            "Read the notes with notes_list before you start.",
        ),
        (
            on_ticket,
            None,
            "Then follow the skill that fits the request. Look through other chats or data only as a last resort.",
        ),
        (true, Some(AgentTool::NotesAdd), "Record what a later chat should know with notes_add."),
        (on_ticket, Some(AgentTool::TicketUpdate), "Keep the status current with ticket_update."),
    ];
    let applies = |(wanted, tool, _): &(bool, Option<AgentTool>, _)| {
        *wanted && tool.is_none_or(|tool| index.settings.tools.allows(tool))
    };
    lines.extend(advice.into_iter().filter(applies).map(|(_, _, sentence)| sentence.to_owned()));
    lines.join(" ")
}

pub(crate) fn follow_up(index: &Index, key: &TicketKey, ticket: &Ticket, board: &BoardConfig) -> String {
    let assignee = ticket.assignee().map(|id| format!("{} ({id})", index.settings.name_of(Some(id))));
    let mut facts = vec![
        format!("Ticket: {}, “{}”", key.id, one_line(&ticket.title)),
        format!("Status: {}", ticket.status),
        format!("Assignee: {}", assignee.as_deref().unwrap_or("nobody")),
    ];
    facts.extend(ticket.fields.iter().map(|(key, value)| format!("{key}: {}", one_line(value))));
    facts.push(format!("Chats: {}", index.sessions_on(key).len()));
    facts.push(format!("Last updated: {}", ticket.updated_at.format("%Y-%m-%dT%H:%M:%SZ")));
    let request = if board.followup_prompt.is_empty() { BUILT_IN_FOLLOW_UP } else { &board.followup_prompt };
    format!(
        "{FOLLOW_UP_MARK}\n\n- {}\n\n{request}\n\nRead the notes with notes_list, and set the status with \
         ticket_update. If nobody needs to hear of this, open your reply with [silent].",
        facts.join("\n- ")
    )
}

/// The two ends of a message, since a request stands before or after what was pasted.
pub(crate) fn shortened(message: &str, file: &str) -> String {
    const END_BYTES: usize = 2_000;
    let start = &message[..message.floor_char_boundary(END_BYTES)];
    let end = &message[message.ceil_char_boundary(message.len().saturating_sub(END_BYTES))..];
    format!(
        "{start}\n\n[Sconce left out the middle of this message. All of it is in the attached file {file}, which is too \
         long to read at once: search it, or read it in parts.]\n\n{end}"
    )
}

/// The first message and as many of the last ones as fit, for a CLI that starts fresh.
pub(crate) fn digest(turns: &[Turn]) -> Option<String> {
    let mut newest_first = Vec::new();
    for turn in turns.iter().rev().filter(|turn| !turn.text.is_empty()) {
        let speaker = match turn.role {
            Role::User => "User",
            Role::Assistant => "Assistant",
            Role::System => continue,
        };
        let said = clip(&turn.text, DIGEST_TURN_CHARACTERS).replace(DIGEST_END, "");
        newest_first.push(format!("{speaker}: {said}"));
    }
    let first = newest_first.pop()?;
    let mut used = 0;
    let fits = |said: &&String| {
        used += said.chars().count();
        used <= DIGEST_CHARACTERS
    };
    let kept = newest_first.iter().take_while(fits).count();
    let gap = (kept < newest_first.len())
        .then(|| format!("({} left out)", counted(newest_first.len() - kept, "message")));
    newest_first.truncate(kept);
    let said: Vec<_> = [first].into_iter().chain(gap).chain(newest_first.into_iter().rev()).collect();
    Some(format!(
        "<earlier-conversation>\nThis chat began in a conversation that you cannot resume. This is what was said; \
         the new message follows it.\n\n{}\n{DIGEST_END}",
        said.join("\n\n")
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turn(role: Role, text: &str) -> Turn {
        Turn { role, text: text.to_owned(), ..Turn::default() }
    }

    #[test]
    fn a_digest_leaves_out_notices() {
        let turns = [turn(Role::User, "one"), turn(Role::Assistant, "two"), turn(Role::System, "x")];
        assert!(digest(&turns).unwrap().ends_with("User: one\n\nAssistant: two\n</earlier-conversation>"));
        assert_eq!(digest(&turns[2..]), None);
    }

    #[test]
    fn a_long_digest_keeps_the_first_and_the_last() {
        let turns: Vec<_> =
            (0..500).map(|n| turn(Role::User, &format!("#{n} {}", "é".repeat(5000)))).collect();
        let digest = digest(&turns).unwrap();
        assert!(
            digest.contains("#0 ") && digest.contains("#499 ") && digest.contains("(492 messages left out)")
        );
        assert!(digest.chars().count() < DIGEST_CHARACTERS + 2 * DIGEST_TURN_CHARACTERS);
    }
}
