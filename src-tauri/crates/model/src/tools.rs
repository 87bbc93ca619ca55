//! The tools that agents get, and which of them are switched on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum AgentTool {
    TicketList,
    TicketMine,
    TicketSearch,
    TicketGet,
    TicketCreate,
    TicketUpdate,
    TicketAttachSession,
    TicketDetachSession,
    TicketSettingsGet,
    TicketSettingsSet,
    SessionUntracked,
    NotesList,
    NotesSearch,
    NotesAdd,
    NotesUpdate,
    NotesCheck,
    NotesDelete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(default)]
#[specta(skip_attr = "serde")]
pub struct ToolSwitches {
    pub tickets: bool,
    pub notes: bool,
    /// Single operations that are off although their group is granted.
    pub off: BTreeSet<AgentTool>,
}

impl Default for ToolSwitches {
    fn default() -> Self {
        Self { tickets: true, notes: true, off: [AgentTool::NotesDelete].into() }
    }
}

impl ToolSwitches {
    pub fn allows(&self, tool: AgentTool) -> bool {
        use AgentTool::*;
        let granted = match tool {
            NotesList | NotesSearch | NotesAdd | NotesUpdate | NotesCheck | NotesDelete => self.notes,
            _ => self.tickets,
        };
        granted && !self.off.contains(&tool)
    }
}
