//! What the pool knows of a chat's process.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use sconce_agents::Command;
use sconce_model::agent::{BackgroundCommand, PermissionRequest};
use sconce_model::pool::Occupancy;
use sconce_model::time::Time;
use sconce_model::usage::ContextUse;
use tokio::sync::{mpsc, watch};

use super::live::LiveReply;
use crate::runtime::types::ToolBrief;
use crate::sessions::profile::Profile;

pub(super) struct Process {
    pub profile: Profile,
    /// Works for as long as the process is in the pool.
    pub token: String,
    /// Not every CLI says when it cannot reach the tools, but its token then goes unused.
    pub is_token_used: bool,
    pub orders: mpsc::UnboundedSender<Order>,
    pub phase: Phase,
    /// Pending messages are being handed over.
    pub is_delivering: bool,
    pub is_interrupted: bool,
    /// Says what `Phase::Stopping` does, to what cannot wait for an order.
    pub is_ended: watch::Sender<bool>,
    pub tool: Option<ToolBrief>,
    pub view: ProcessView,
    pub live: Arc<Mutex<Option<LiveReply>>>,
}

/// What a chat's page shows of its process.
#[derive(Clone, Default)]
pub(crate) struct ProcessView {
    pub cwd: Option<PathBuf>,
    pub requests: Vec<PermissionRequest>,
    pub background: Vec<BackgroundCommand>,
    /// During a turn. Afterwards it is stored.
    pub context: Option<ContextUse>,
    /// The calls whose subagents are at work.
    pub subagents: std::collections::BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Starting,
    Turn,
    /// No turn runs, but the work goes on: subagents run, or the CLI is about to start a turn by itself.
    BetweenTurns,
    IdleSince(Time),
    Stopping,
}

pub(super) enum Order {
    /// Hand over the pending messages.
    Turn,
    Pass(Command),
}

impl Process {
    pub fn order(&self, order: Order) {
        // It fails only when the runner is ending anyway.
        self.orders.send(order).ok();
    }

    pub fn end(&mut self) {
        self.phase = Phase::Stopping;
        self.is_ended.send_replace(true);
        self.view.requests.clear();
        self.order(Order::Pass(Command::Shutdown));
    }

    pub fn is_working(&self) -> bool {
        matches!(self.phase, Phase::Starting | Phase::Turn | Phase::BetweenTurns)
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.occupancy(), Occupancy::IdleSince(_))
    }

    pub fn is_stopped(&self) -> bool {
        self.phase == Phase::Stopping || self.is_interrupted
    }

    pub fn order_turn(&mut self) {
        self.phase = Phase::Turn;
        self.is_delivering = true;
        self.order(Order::Turn);
    }

    pub fn occupancy(&self) -> Occupancy {
        match self.phase {
            Phase::Stopping => Occupancy::Stopping,
            _ if !self.view.requests.is_empty() => Occupancy::WaitingForPerson,
            Phase::IdleSince(since) if self.view.background.is_empty() => Occupancy::IdleSince(since),
            _ => Occupancy::Busy,
        }
    }
}

/// For the tools.
pub(super) fn new_token() -> String {
    format!("{:032x}{:032x}", rand::random::<u128>(), rand::random::<u128>())
}
