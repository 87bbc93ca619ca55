//! Every subject of the engine. Each gets only the layer that it stands on.

use crate::Engine;
use crate::automation::machine::Machines;
use crate::automation::repeats::Repeats;
use crate::board::config::Board;
use crate::board::history::History;
use crate::board::notes::Notes;
use crate::board::projects::Projects;
use crate::board::saved_views::SavedViews;
use crate::board::tickets::Tickets;
use crate::core::access::Access;
use crate::core::hand_edits::HandEdits;
use crate::deletion::Deletion;
use crate::guards::spending::Spending;
use crate::integrations::channels::Channels;
use crate::integrations::github::Github;
use crate::integrations::outbox::Outbox;
use crate::integrations::webhooks::Integrations;
use crate::landing::actions::TicketWork;
use crate::landing::pull_requests::PullRequests;
use crate::landing::terminals::Terminals;
use crate::planning::Planning;
use crate::planning::breakdown::Breakdowns;
use crate::review::comments::Comments;
use crate::review::diffs::Diffs;
use crate::review::editor::Editor;
use crate::review::edits::FileEdits;
use crate::review::rewinding::Rewinds;
use crate::runners::reports::RunnerWork;
use crate::runtime::completion::Completion;
use crate::runtime::handover::Handover;
use crate::runtime::pool::{Agents, EarlyStarts};
use crate::runtime::transcripts::Transcripts;
use crate::search::Search;
use crate::sessions::chats::Chats;
use crate::sessions::messages::Messages;
use crate::sessions::terminal_conversations::TerminalConversations;
use crate::sessions::trust::Trust;
use crate::sessions::uploads::Uploads;
use crate::settings::AppSettings;
use crate::settings::people::People;
use crate::settings::presets::Presets;
use crate::settings::providers::Providers;
use crate::settings::runners::RunnerSettings;
use crate::settings::tokens::Api;
use crate::settings::web::Web;
use crate::settings::web::devices::PairedDevices;
use crate::space::Space;
use crate::transfer::backup::Backups;
use crate::transfer::exporting::Exports;
use crate::transfer::importing::Imports;
use crate::transfer::wick::Wick;
use crate::views::{Copies, NeedsYou, Push, Records, Views};
use crate::widgets::Widgets;
use crate::widgets::files::Artifacts;

impl Engine {
    pub fn access(&self) -> Access<'_> {
        Access::new(self)
    }

    pub fn agents(&self) -> Agents<'_> {
        Agents::new(self)
    }

    pub fn api(&self) -> Api<'_> {
        Api::new(self)
    }

    pub fn artifacts(&self) -> Artifacts<'_> {
        Artifacts::new(&self.runners)
    }

    pub fn backups(&self) -> Backups<'_> {
        Backups::new(self)
    }

    pub fn board(&self) -> Board<'_> {
        Board::new(self)
    }

    pub fn breakdowns(&self) -> Breakdowns<'_> {
        Breakdowns::new(&self.0.planner)
    }

    pub fn channels(&self) -> Channels<'_> {
        Channels { runtime: self, connections: &self.0.connections }
    }

    pub fn chats(&self) -> Chats<'_> {
        Chats::new(self)
    }

    pub fn comments(&self) -> Comments<'_> {
        Comments::new(&self.0.landing)
    }

    pub fn early_starts(&self) -> EarlyStarts<'_> {
        EarlyStarts::new(self)
    }

    pub fn completion(&self) -> Completion<'_> {
        Completion::new(self)
    }

    pub fn deletion(&self) -> Deletion<'_> {
        Deletion::new(&self.0.landing)
    }

    pub fn devices(&self) -> PairedDevices<'_> {
        PairedDevices::new(self)
    }

    pub fn diffs(&self) -> Diffs<'_> {
        Diffs::new(&self.0.landing)
    }

    pub fn editor(&self) -> Editor<'_> {
        Editor::new(&self.0.landing)
    }

    pub fn exports(&self) -> Exports<'_> {
        Exports::new(self)
    }

    pub fn file_edits(&self) -> FileEdits<'_> {
        FileEdits::new(&self.0.landing)
    }

    pub fn github(&self) -> Github<'_> {
        Github { core: self, rounds: &self.0.rounds }
    }

    pub fn hand_edits(&self) -> HandEdits<'_> {
        HandEdits::new(self)
    }

    pub fn handover(&self) -> Handover<'_> {
        Handover::new(self)
    }

    pub fn history(&self) -> History<'_> {
        History::new(self)
    }

    pub fn imports(&self) -> Imports<'_> {
        Imports::new(self)
    }

    pub fn integrations(&self) -> Integrations<'_> {
        Integrations::new(self)
    }

    pub fn messages(&self) -> Messages<'_> {
        Messages::new(self)
    }

    pub fn needs_you(&self) -> NeedsYou<'_> {
        NeedsYou::new(self)
    }

    pub fn notes(&self) -> Notes<'_> {
        Notes::new(self)
    }

    pub fn outbox(&self) -> Outbox<'_> {
        Outbox::new(self)
    }

    pub fn people(&self) -> People<'_> {
        People::new(self)
    }

    pub fn planning(&self) -> Planning<'_> {
        Planning::new(&self.0.planner)
    }

    pub fn presets(&self) -> Presets<'_> {
        Presets::new(self)
    }

    pub fn projects(&self) -> Projects<'_> {
        Projects::new(self)
    }

    pub fn providers(&self) -> Providers<'_> {
        Providers::new(self)
    }

    pub fn push(&self) -> Push<'_> {
        Push::new(self)
    }

    pub fn records(&self) -> Records<'_> {
        Records::new(self)
    }

    pub fn repeats(&self) -> Repeats<'_> {
        Repeats::new(self)
    }

    pub fn rewinds(&self) -> Rewinds<'_> {
        Rewinds::new(&self.0.landing)
    }

    pub fn runners(&self) -> RunnerWork<'_> {
        RunnerWork::new(&self.runners)
    }

    pub fn runner_settings(&self) -> RunnerSettings<'_> {
        RunnerSettings::new(self)
    }

    pub fn saved_views(&self) -> SavedViews<'_> {
        SavedViews::new(self)
    }

    pub fn search(&self) -> Search<'_> {
        Search::new(self)
    }

    pub fn settings(&self) -> AppSettings<'_> {
        AppSettings::new(self)
    }

    pub fn spending(&self) -> Spending<'_> {
        Spending::new(self)
    }

    pub fn terminal_conversations(&self) -> TerminalConversations<'_> {
        TerminalConversations::new(self)
    }

    pub fn terminals(&self) -> Terminals<'_> {
        Terminals::new(&self.0.landing)
    }

    pub fn space(&self) -> Space<'_> {
        Space::new(self, &self.0.is_closing)
    }

    pub fn tickets(&self) -> Tickets<'_> {
        Tickets::new(self)
    }

    pub fn transcripts(&self) -> Transcripts<'_> {
        Transcripts::new(self)
    }

    pub fn copies(&self) -> Copies<'_> {
        Copies::new(self)
    }

    pub fn machines(&self) -> Machines<'_> {
        Machines::new(self)
    }

    pub fn trust(&self) -> Trust<'_> {
        Trust::new(self)
    }

    pub fn uploads(&self) -> Uploads<'_> {
        Uploads::new(self)
    }

    pub fn views(&self) -> Views<'_> {
        Views::new(self)
    }

    pub fn web(&self) -> Web<'_> {
        Web::new(self)
    }

    pub fn pull_requests(&self) -> PullRequests<'_> {
        PullRequests::new(&self.0.landing)
    }

    pub fn work(&self) -> TicketWork<'_> {
        TicketWork::new(&self.0.landing)
    }

    pub fn wick(&self) -> Wick<'_> {
        Wick::new(self)
    }

    pub fn widgets(&self) -> Widgets<'_> {
        Widgets::new(self)
    }
}
