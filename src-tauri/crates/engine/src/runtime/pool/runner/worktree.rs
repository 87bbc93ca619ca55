//! A turn on a ticket waits for the ticket's worktree, and never runs beside its check or its landing.

use sconce_agents::Command;
use sconce_model::actor::Actor;
use sconce_model::work::{Stage, Work};
use sconce_model::{Error, Result};

use super::Runner;
use crate::board::work;
use crate::core::events::{Listening, Topic};
use crate::guards::outcomes;
use crate::runtime::pool::{Order, launch};

impl Runner {
    fn open_work(&self) -> Option<Work> {
        let index = self.runtime.store.index();
        index.find_ticket(index.ticket_of(&self.chat)?)?.open_work().cloned()
    }

    /// Records that the ticket is about to get a turn, and gives its work as that leaves it.
    fn want_turn(&self) -> Result<Option<Work>> {
        let key = {
            let index = self.runtime.store.index();
            let ticket = outcomes::ticket_of(&index, &self.chat);
            ticket
                .filter(|(_, ticket, board)| launch::follows_turns(ticket, board))
                .map(|(key, ..)| key.clone())
        };
        let Some(key) = key else { return Ok(None) };
        self.runtime.write(&Actor::System, |tx| {
            let work = work::want_turn(tx, &key)?;
            if work.as_ref().is_some_and(|work| work.folder().is_some() || !work.admits_a_turn()) {
                tx.index().check_runs_here()?;
            }
            Ok(work)
        })
    }

    /// Whether the CLI that is running can take the turn now, where it is.
    pub(super) fn is_in_place(&self) -> bool {
        self.site.runner == self.wanted_runner()
            && self.want_turn().is_ok_and(|work| {
                work.as_ref().is_none_or(Work::admits_a_turn)
                    && work.as_ref().and_then(Work::folder) == self.worktree.as_deref()
            })
    }

    /// The pool gave this process its slot for another machine than the one that is chosen now.
    fn queues_again(&mut self) -> bool {
        self.goes_back_to_queue =
            self.work.is_none() && self.profile.runner != self.wanted_runner() && !self.has_lost_its_ticket();
        self.goes_back_to_queue
    }

    /// False if the chat was stopped first, or must queue again.
    pub(super) fn wait_for_worktree(&mut self) -> Result<bool> {
        let mut events = self.runtime.subscribe();
        if self.queues_again() {
            return Ok(false);
        }
        let mut work = self.want_turn()?;
        while let Some(before) = work.take_if(|work| !work.admits_a_turn()) {
            let was_preparing = matches!(before.stage(), Stage::Preparing { .. });
            // A ticket has one worker, and a step that moves nothing may need it where the work still is.
            if was_preparing || before.place.as_ref().is_none_or(|place| place.runner == self.wanted_runner())
            {
                self.renew_claim();
            } else {
                self.claim = None;
            }
            let order = self.runtime.config.tokio.block_on(async {
                tokio::select! {
                    order = self.inbox.recv() => order,
                    _ = events.about(&[Topic::Chats]) => None,
                }
            });
            if matches!(order, Some(Order::Pass(Command::Interrupt | Command::Shutdown)))
                || self.queues_again()
            {
                return Ok(false);
            }
            work = match self.open_work() {
                Some(now) if now.stage() == before.stage() => Some(now),
                Some(ref now @ Work { setback: Some(ref setback), .. })
                    if was_preparing && *now.stage() == Stage::Failed =>
                {
                    let message = format!(
                        "The ticket’s worktree is not ready, so no agent was started. {}",
                        setback.message
                    );
                    return Err(Error::invalid("worktree", message));
                }
                _ => self.want_turn()?,
            };
        }
        self.renew_claim();
        self.worktree = work.as_ref().and_then(Work::folder).map(str::to_owned);
        Ok(true)
    }
}
