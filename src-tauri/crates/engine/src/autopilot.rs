//! Gives each ready ticket of one column a chat. That it has had one is written in the same change,
//! so no restart can start it twice.

use std::collections::BTreeSet;

use sconce_model::Result;
use sconce_model::actor::Actor;
use sconce_model::board::BoardConfig;
use sconce_model::ids::{ProjectId, SessionId, TicketKey};
use sconce_model::project::Project;
use sconce_model::session::Session;
use sconce_model::text::title_from;
use sconce_model::ticket::Ticket;
use sconce_model::unattended::{AUTOPILOT, Attention, AttentionKind};
use sconce_store::{Index, Tx};

use crate::board::Board;
use crate::dependencies::{is_ready, key_in};
use crate::views::{NewChat, Origin, count};
use crate::{Engine, access, messages, pool, prompts, unattended};

/// The ready tickets of a column that have had no run since they entered it, oldest first.
pub(crate) fn candidates<'a>(
    index: &'a Index,
    id: &ProjectId,
    board: &BoardConfig,
    status: &str,
) -> Vec<(TicketKey, &'a Ticket)> {
    let wants_one =
        |ticket: &Ticket| ticket.autopilot_session.is_none() && is_ready(index, id, ticket, board);
    let waiting = index.column(id, status).filter(|(_, ticket)| wants_one(ticket));
    let mut waiting: Vec<_> = waiting.map(|(ticket_id, ticket)| (key_in(id, ticket_id), ticket)).collect();
    waiting.sort_by(|(one, first), (other, second)| (first.created_at, one).cmp(&(second.created_at, other)));
    waiting
}

pub(crate) fn all_candidates(index: &Index) -> impl Iterator<Item = (TicketKey, &Ticket)> {
    let piloted = index
        .projects
        .iter()
        .filter_map(|(id, project)| Some((id, &project.ticket, project.ticket.piloted()?)));
    piloted.flat_map(|(id, board, status)| candidates(index, id, board, status))
}

/// A run that could not start keeps its place until a person has looked, or every ticket would fail in turn.
fn runs_in(engine: &Engine, index: &Index, id: &ProjectId) -> usize {
    let owed = index
        .flagged_sessions()
        .filter(|(_, session)| session.unattended.is_some())
        .map(|(chat, _)| chat.clone());
    let chats: BTreeSet<_> = owed.chain(engine.pool.activities().into_keys()).collect();
    let is_a_run =
        |session: &&Session| session.origin == AUTOPILOT && session.project_id.as_ref() == Some(id);
    chats.iter().filter_map(|chat| index.find_session(chat)).filter(is_a_run).count()
}

fn next_in(engine: &Engine, id: &ProjectId, skipped: &[TicketKey]) -> Option<TicketKey> {
    let index = engine.store.index();
    let project = index.projects.get(id)?;
    let (board, clock) = (&project.ticket, &*engine.config.clock);
    let status = board.piloted()?;
    let provider = engine.providers().choose_for(&index, project);
    let check = engine.health.of(&provider);
    if runs_in(engine, &index, id) >= board.autopilot.max_parallel.max(1) as usize
        || (check.is_running && check.health.is_none())
        || unattended::limited_until(&index, &provider, clock.now()).is_some()
    {
        return None;
    }
    let may_start = |(key, ticket): &(TicketKey, &Ticket)| {
        !skipped.contains(key)
            && unattended::guard(&index, clock, key, ticket).is_none()
            && !index.sessions_on(key).iter().any(|chat| engine.pool.is_under_way(chat))
    };
    candidates(&index, id, board, status).into_iter().find(may_start).map(|(key, _)| key)
}

/// Starts all that can start now. False after a failure, which is worth another try later.
pub(crate) fn launch(engine: &Engine, is_running: impl Fn() -> bool) -> bool {
    let mut is_whole = carry_on(engine).inspect_err(|error| tracing::warn!("{error}")).is_ok();
    let (projects, mut skipped) =
        (engine.store.index().projects.keys().cloned().collect::<Vec<_>>(), Vec::new());
    for project in projects {
        while let Some(key) = next_in(engine, &project, &skipped).filter(|_| is_running()) {
            match engine.write(&Actor::System, |tx| begin(engine, tx, &key)) {
                Ok(Some(chat)) => pool::enqueue(engine, &chat),
                Ok(None) => skipped.push(key),
                Err(error) => {
                    tracing::warn!(ticket = %key.id, "{error}");
                    is_whole = false;
                    break;
                }
            }
        }
    }
    is_whole
}

/// Decides again from the files, under the lock.
fn begin(engine: &Engine, tx: &mut Tx, key: &TicketKey) -> Result<Option<SessionId>> {
    let (index, project, ticket) = (tx.index(), tx.get::<Project>(&key.project)?, tx.get::<Ticket>(key)?);
    let board = &project.ticket;
    if board.piloted() != Some(&ticket.status)
        || ticket.autopilot_session.is_some()
        || !is_ready(&index, &key.project, &ticket, board)
        || index.sessions_on(key).iter().any(|chat| index.find_session(chat).is_some_and(Session::is_waiting))
    {
        return Ok(None);
    }
    let new =
        NewChat { project: Some(key.project.clone()), ticket: Some(key.id.clone()), ..NewChat::default() };
    let chat = messages::create(engine, tx, &Actor::System, &Origin::named(AUTOPILOT), &new)?;
    tx.update(&chat, |session: &mut Session| {
        session.label = title_from(&ticket.title);
        session.user_id = project.owner_user_id.clone().or(index.settings.owner.clone());
        Ok(())
    })?;
    let count = ticket.unattended_turns + 1;
    tx.update(key, |ticket: &mut Ticket| {
        (ticket.autopilot_session, ticket.unattended_turns) = (Some(chat.clone()), count);
        Ok(())
    })?;
    unattended::post(tx, &chat, AUTOPILOT, &prompts::autopilot(key, &ticket, board), count)
        .map(|()| Some(chat))
}

/// A run that a quit or a crash cut short goes on in its own chat, as one more unattended turn.
fn carry_on(engine: &Engine) -> Result<()> {
    let is_cut_short = |chat: &SessionId, session: &Session| {
        session.unattended.is_some() && session.pending_input.is_empty() && !engine.pool.is_under_way(chat)
    };
    let chats: Vec<_> = {
        let index = engine.store.index();
        index
            .flagged_sessions()
            .filter(|(chat, session)| is_cut_short(chat, session))
            .map(|(chat, _)| chat.clone())
            .collect()
    };
    for chat in chats {
        let goes_on = engine.write(&Actor::System, |tx| {
            let (index, mut session) = (tx.index(), tx.get::<Session>(&chat)?);
            if !is_cut_short(&chat, &session) {
                return Ok(false);
            }
            let unfinished = index.ticket_of(&chat).and_then(|key| {
                let (board, ticket) = (&index.projects.get(&key.project)?.ticket, index.find_ticket(key)?);
                (session.origin == AUTOPILOT && ticket.status != board.finished())
                    .then_some((key, board, ticket))
            });
            if let Some((key, board, ticket)) = unfinished {
                if board.piloted().is_some()
                    && ticket.unattended_turns < index.settings.max_unattended_turns.0
                {
                    unattended::set_count(tx, key, |count| count + 1)?;
                    return unattended::post(
                        tx,
                        &chat,
                        AUTOPILOT,
                        prompts::CARRY_ON,
                        ticket.unattended_turns + 1,
                    )
                    .map(|()| true);
                }
                let text = "Sconce was closed in the middle of this run.".to_owned();
                session.attention = Some(Attention { kind: AttentionKind::Stuck, text, at: tx.now() });
            }
            tx.put(&chat, &Session { unattended: None, ..session }).map(|()| false)
        })?;
        goes_on.then(|| pool::enqueue(engine, &chat));
    }
    Ok(())
}

impl Board<'_> {
    /// How many tickets would start, one after another, if autopilot worked this column.
    pub fn autopilot_preview(&self, actor: &Actor, id: &ProjectId, status: &str) -> Result<u32> {
        let index = self.engine.store.index();
        Ok(count(candidates(&index, id, &access::project(&index, actor, id)?.ticket, status).len()))
    }
}
