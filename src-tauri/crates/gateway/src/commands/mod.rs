//! The command line's operations. Whichever process holds the data folder runs them, through [`run`].

mod approve;
mod caller;
mod channels;
pub mod chat;
mod config;
mod devices;
mod digest;
mod doctor;
mod github;
mod init;
mod notes;
mod output;
mod people;
mod projects;
pub mod relayed;
mod remote;
mod runners;
mod search;
mod sessions;
mod space;
mod synced;
mod terminal_conversations;
mod tickets;
mod tokens;
pub mod tools;
mod transfer;
mod work;

use std::path::PathBuf;

use clap::Subcommand;
use parking_lot::Mutex;
use sconce_engine::Engine;
use sconce_model::Result;
use sconce_model::text::counted;
use serde::{Deserialize, Serialize};

pub use self::approve::Approve;
use self::caller::Caller;
pub use self::caller::Context;
pub use self::devices::DeviceCommand;
pub use self::init::Init;
pub use self::output::{Output, printable};
pub use self::remote::Remote;
pub(crate) use self::remote::router;
pub use self::sessions::SessionCommand;
pub use self::synced::runs_elsewhere;
pub use self::transfer::import_progress;

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum Command {
    /// Make the current folder a project with tickets, branches and a check
    Init(Init),
    /// List, add, change and remove projects
    #[command(subcommand)]
    Project(projects::ProjectCommand),
    /// Read and change tickets
    #[command(subcommand)]
    Ticket(tickets::TicketCommand),
    /// Read and write notes
    #[command(subcommand)]
    Note(notes::NoteCommand),
    /// List, read, move and stop chats
    #[command(subcommand)]
    Session(SessionCommand),
    /// Search tickets, notes and transcripts: the project's, or outside a project all
    Search(search::Search),
    /// Sum up what has landed and what waits, as markdown
    Digest(digest::DigestCommand),
    /// List what agents are waiting for, or answer one request
    Approve(Approve),
    /// Manage tokens for the REST API
    #[command(subcommand)]
    Token(tokens::TokenCommand),
    /// Pair browsers and phones, and revoke them
    #[command(subcommand)]
    Device(DeviceCommand),
    /// Set up Slack, Telegram and the OpenAI-compatible endpoint
    #[command(subcommand)]
    Channel(channels::ChannelCommand),
    /// Keep a project in step with a GitHub repository
    #[command(subcommand)]
    Github(github::GithubCommand),
    /// List and test the other machines on which tickets work
    #[command(subcommand)]
    Runner(runners::RunnerCommand),
    /// List and add people
    #[command(subcommand)]
    Person(people::PersonCommand),
    /// Read and change settings
    #[command(subcommand)]
    Config(config::ConfigCommand),
    /// Bring in tickets from a sheet, GitHub, Backlog.md or an export
    Import(transfer::Import),
    /// Write a project's tickets as CSV, JSON or markdown
    Export(transfer::Export),
    /// Save the data folder, less its cache and secrets, as one .tar.gz
    Backup { file: PathBuf },
    /// Show what takes disk space, and the bound of each kind
    Space,
    /// Compare a sync service's copies with their originals, and choose
    #[command(subcommand)]
    Copy(synced::CopyCommand),
    /// See or change which machine runs a synced data folder's automation
    #[command(subcommand)]
    Machine(synced::MachineCommand),
    /// Check agent CLIs, logins, the port and the data folder
    Doctor,
    #[command(skip)]
    Tools(tools::ToolCommand),
}

impl Command {
    /// It neither runs nor changes a chat, so it does not depend on what a crash left of one.
    pub fn leaves_chats_alone(&self) -> bool {
        use tickets::TicketCommand::{Add, Archive, Confirm, Edit, List, Rank, Show};
        matches!(
            self,
            Self::Ticket(List { .. } | Show { .. } | Add { session: None, .. } | Edit { .. })
                | Self::Ticket(Rank { .. } | Archive { .. } | Confirm { .. })
                | Self::Note(_)
                | Self::Token(_)
                | Self::Device(_)
        )
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Request<C> {
    pub command: C,
    pub context: Context,
}

/// Held by commands that read a group of settings and save it whole, so that two at once lose nothing.
static REWRITING: Mutex<()> = Mutex::new(());

/// Call it where blocking is allowed, inside a runtime.
pub fn run(engine: &Engine, request: Request<Command>) -> Result<Output> {
    run_as(&Caller::new(engine, request.context), request.command)
}

fn run_as(caller: &Caller, command: Command) -> Result<Output> {
    let engine = caller.engine;
    let output = match command {
        Command::Init(command) => command.run(caller),
        Command::Digest(command) => command.run(caller),
        Command::Project(command) => command.run(caller),
        Command::Ticket(command) => command.run(caller),
        Command::Note(command) => command.run(caller),
        Command::Session(command) => command.run(caller),
        Command::Search(command) => command.run(caller),
        Command::Import(command) => command.run(caller),
        Command::Export(command) => command.run(caller),
        Command::Backup { file } => {
            let (report, summary) = engine.backups().save(&caller.actor, &caller.path(file))?;
            Output::of(report, summary)
        }
        Command::Space => space::run(caller),
        Command::Approve(command) => command.run(caller),
        Command::Token(command) => command.run(caller),
        Command::Device(command) => command.run(caller),
        Command::Channel(command) => command.run(caller),
        Command::Github(command) => command.run(caller),
        Command::Runner(command) => command.run(caller),
        Command::Person(command) => command.run(caller),
        Command::Config(command) => command.run(caller),
        Command::Copy(command) => command.run(caller),
        Command::Machine(command) => command.run(caller),
        Command::Doctor => return doctor::run(caller),
        Command::Tools(command) => command.run(caller),
    }?;
    // What a damaged file holds is missing from every list.
    let damaged = engine.views().overview(&caller.actor).map_or(0, |overview| overview.problems.len());
    let warning = || format!("{} cannot be read. Run `sconce doctor`.", counted(damaged, "file"));
    Ok(Output { warning: (damaged > 0).then(warning).or(output.warning), ..output })
}
