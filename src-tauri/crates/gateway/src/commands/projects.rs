use clap::{Args, Subcommand};
use schemars::{JsonSchema, schema_for};
use sconce_engine::views::{BoardSettings, Composing, FolderChoice, ProjectPatch, ProjectView};
use sconce_model::actor::Actor;
use sconce_model::board::BoardPatch;
use sconce_model::branches::{Branches, Check, Reviewer};
use sconce_model::command_patterns::PatternsPatch;
use sconce_model::ids::{PresetName, ProjectId};
use sconce_model::integrations::Integrations;
use sconce_model::text::{clip, counted};
use sconce_model::trust::TrustState;
use sconce_model::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Output;
use super::caller::{Caller, text_or_stdin};
use super::chat::Permissions;
use super::output::table;
use crate::http::typed;
use crate::rest::ConfigInput;

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum ProjectCommand {
    /// List projects
    List,
    /// Add a project, and print its id
    Add {
        name: String,
        #[command(flatten)]
        values: Values,
    },
    /// Change a project
    Set {
        /// By id or name [default: --project, or the current folder's]
        #[arg(value_name = "PROJECT")]
        which: Option<String>,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        values: Values,
    },
    /// Let agents run the hooks, servers, plugins and allow rules of the project's repository, and list them
    Trust {
        /// By id or name [default: --project, or the current folder's]
        #[arg(value_name = "PROJECT")]
        which: Option<String>,
        /// Only list them
        #[arg(long, conflicts_with = "revoke")]
        dry_run: bool,
        /// Have agents work without them
        #[arg(long)]
        revoke: bool,
    },
    /// Delete a project and its tickets. Its chats and a custom folder stay
    Remove {
        /// By id or name [default: --project]
        #[arg(value_name = "PROJECT")]
        which: Option<String>,
        /// Go ahead although it holds tickets or files
        #[arg(long)]
        yes: bool,
    },
}

#[derive(Clone, Args, Serialize, Deserialize)]
pub struct Values {
    /// A folder of your own, which must exist
    #[arg(long, value_name = "DIR", conflicts_with = "managed")]
    path: Option<String>,
    /// A folder inside the data folder, as a new project has by default
    #[arg(long)]
    managed: bool,
    /// One emoji
    #[arg(long)]
    icon: Option<String>,
    /// What the project is for
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The preset of new chats
    #[arg(long)]
    preset: Option<PresetName>,
    /// The provider of new chats, such as claude or codex/work
    #[arg(long)]
    provider: Option<String>,
    /// That provider's model
    #[arg(long)]
    model: Option<String>,
    /// The provider that takes over unattended work at a limit or a failure; "" for none
    #[arg(long, value_name = "PROVIDER")]
    fallback: Option<String>,
    /// Text for every chat's prompt; - reads standard input
    #[arg(long, value_name = "TEXT", value_parser = text_or_stdin)]
    addon: Option<String>,
    /// What its agents may do unasked
    #[arg(long)]
    permissions: Option<Permissions>,
    /// Let its agents run such commands unasked, as in "npm test *"; once for each
    #[arg(long, value_name = "PATTERN")]
    allow: Vec<String>,
    /// Refuse such commands in every permission mode; once for each
    #[arg(long, value_name = "PATTERN")]
    deny: Vec<String>,
    /// Take back an --allow or a --deny; once for each
    #[arg(long, value_name = "PATTERN")]
    remove_pattern: Vec<String>,
    /// The hosts that sandboxed commands may reach, in place of the present ones; "" for none
    #[arg(long, value_name = "HOST,…", value_delimiter = ',')]
    sandbox_hosts: Option<Vec<String>>,
    /// Turn the ticket board on
    #[arg(long, conflicts_with = "no_tickets")]
    tickets: bool,
    /// Turn it off
    #[arg(long)]
    no_tickets: bool,
    /// Turn the REST API on
    #[arg(long, conflicts_with = "no_api")]
    api: bool,
    /// Turn it off
    #[arg(long)]
    no_api: bool,
    /// Record its files before and after each turn, as a new project does
    #[arg(long, conflicts_with = "no_checkpoints")]
    checkpoints: bool,
    /// Record them only while branches are on
    #[arg(long)]
    no_checkpoints: bool,
    /// Where its tickets' work runs: a runner's name, or local. It needs branches on
    #[arg(long, value_name = "NAME")]
    runner: Option<String>,
    /// Keys of the ticket settings to replace, as in meta.json; - reads standard input
    #[arg(long, value_name = "JSON", value_parser = text_or_stdin)]
    ticket_config: Option<String>,
    /// Trust the repository's programs, as `project trust` does
    #[arg(long)]
    trust: bool,
}

impl Values {
    fn patch(
        &self,
        caller: &Caller,
        name: Option<String>,
        saved: Option<BoardSettings>,
    ) -> Result<ProjectPatch> {
        let refuse =
            |error| Error::invalid("ticket_config", format!("--ticket-config is not valid JSON: {error}."));
        let mut written =
            self.ticket_config.as_deref().map_or(Ok(json!({})), serde_json::from_str).map_err(refuse)?;
        if let Some(saved) = &saved {
            keep_unnamed(written.get_mut("check"), json!(saved.check));
            keep_unnamed(written.get_mut("branches"), json!(saved.branches));
        }
        let present = saved.map(|saved| saved.integrations).unwrap_or_default();
        let ConfigInput {
            board,
            integrations,
            autopilot,
            budget,
            check,
            branches,
            reviewer,
            started_status,
            review_status,
        } = typed("--ticket-config", Value::clone(&written))?;
        refuse_unknown_keys::<ConfigInput>(&written)?;
        refuse_unknown_keys::<Integrations>(&written["integrations"])?;
        refuse_unknown_keys::<Check>(&written["check"])?;
        refuse_unknown_keys::<Branches>(&written["branches"])?;
        refuse_unknown_keys::<Reviewer>(&written["reviewer"])?;
        let is_given = |key: &str| written["integrations"].get(key).is_some();
        let switched = |on: bool, off: bool| (on || off).then_some(on);
        let (tickets, api) = (switched(self.tickets, self.no_tickets), switched(self.api, self.no_api));
        let integrations = integrations.or(api.map(|_| Integrations::default())).map(|given| Integrations {
            api_enabled: api
                .or(is_given("api_enabled").then_some(given.api_enabled))
                .unwrap_or(present.api_enabled),
            webhooks: if is_given("webhooks") { given.webhooks } else { present.webhooks },
            buttons: if is_given("buttons") { given.buttons } else { present.buttons },
        });
        let custom = self.path.as_deref().map(|typed| {
            let is_relative = !typed.trim().starts_with(['~', '"', '\'']);
            FolderChoice::Custom {
                path: if is_relative { caller.path(typed).display().to_string() } else { typed.to_owned() },
            }
        });
        let patterns = PatternsPatch {
            allow: self.allow.clone(),
            deny: self.deny.clone(),
            remove: self.remove_pattern.clone(),
        };
        Ok(ProjectPatch {
            name,
            icon: self.icon.clone(),
            description: self.description.clone(),
            folder: custom.or(self.managed.then_some(FolderChoice::Managed)),
            preset: self.preset.clone(),
            provider: self.provider.clone(),
            model: self.model.clone(),
            fallback: self.fallback.clone(),
            system_addon: self.addon.clone(),
            permission_mode: self.permissions.map(Into::into),
            command_patterns: (patterns != PatternsPatch::default()).then_some(patterns),
            sandbox_hosts: self.sandbox_hosts.clone(),
            board: Some(BoardPatch { enabled: tickets.or(board.enabled), ..board }),
            integrations,
            autopilot,
            budget,
            check,
            branches,
            reviewer,
            checkpoints: switched(self.checkpoints, self.no_checkpoints),
            runner: self.runner.clone(),
            started_status,
            review_status,
        })
    }

    fn trust(&self, caller: &Caller, id: &ProjectId) -> Result<()> {
        if self.trust { answer_trust(caller, id, Some(true)).map(drop) } else { Ok(()) }
    }
}

/// With no answer, it only says how things stand.
fn answer_trust(caller: &Caller, id: &ProjectId, answer: Option<bool>) -> Result<Output> {
    let (trust, place) = (caller.engine.trust(), Composing::NewChat(id.clone()));
    let mut view = trust.get(&caller.actor, &place)?;
    if let Some(trusted) = answer {
        let digests = view.programs.iter().map(|listed| listed.program.digest.clone()).collect();
        trust.answer(&caller.actor, &place, digests, trusted)?;
        view = trust.get(&caller.actor, &place)?;
    }
    let repository = &view.repository;
    let verdict = match view.state {
        _ if view.programs.is_empty() => format!("{repository} has nothing to trust."),
        TrustState::Trusted => format!("Agents may run these in {repository}:"),
        _ => format!("Except under Full access, agents work without these in {repository}:"),
    };
    let rows = view
        .programs
        .iter()
        .map(|listed| format!("\n  {}: {}", listed.program.file, listed.program.description));
    let text = verdict + &rows.collect::<String>();
    Output::of(view, text)
}

/// Changing how work lands must not empty the protected paths, or the check's command.
fn keep_unnamed(written: Option<&mut Value>, saved: Value) {
    if let (Some(Value::Object(written)), Value::Object(saved)) = (written, saved) {
        saved.into_iter().for_each(|(key, value)| _ = written.entry(key).or_insert(value));
    }
}

/// A key that is mistyped or misplaced would otherwise be "saved" to no effect.
fn refuse_unknown_keys<T: JsonSchema>(written: &Value) -> Result<()> {
    let keys = |value: &Value| value.as_object().into_iter().flat_map(Map::keys).cloned().collect::<Vec<_>>();
    let known = keys(&schema_for!(T).as_value()["properties"]);
    keys(written).iter().find(|key| !known.contains(key)).map_or(Ok(()), |key| {
        let message = format!(
            "--ticket-config has no key “{}” there. Use any of: {}.",
            clip(key, 80),
            known.join(", ")
        );
        Err(Error::invalid("ticket_config", message))
    })
}

fn record(project: &ProjectView, actor: &Actor) -> Value {
    json!({
        "id": project.row.id, "name": project.row.name, "icon": project.row.icon,
        "description": project.description, "path": project.folder.path, "managed": project.folder.managed,
        "preset": project.preset, "provider": project.provider, "model": project.model,
        "permissions": project.permission_mode, "tickets": project.board.enabled,
        "allow": project.allowed_patterns, "deny": project.denied_patterns,
        "sandbox_hosts": project.sandbox_hosts, "runner": project.runner,
        "api": project.board.integrations.api_enabled, "sessions": project.row.chats,
        "integrations": (!actor.is_agent()).then_some(&project.board.integrations),
    })
}

impl ProjectCommand {
    pub(super) fn run(self, caller: &Caller) -> Result<Output> {
        let (projects, actor) = (caller.engine.projects(), &caller.actor);
        match self {
            Self::List => {
                let views: Vec<_> = projects
                    .list(actor)
                    .iter()
                    .filter_map(|row| caller.engine.views().project(actor, &row.id).ok())
                    .collect();
                let row = |view: &ProjectView| {
                    let tickets = view.board.tickets_by_status.values().sum::<u32>().to_string();
                    let folder = if view.folder.managed { "managed" } else { &view.folder.shown };
                    let tickets = if view.board.enabled { tickets } else { "off".to_owned() };
                    [
                        view.row.id.to_string(),
                        view.row.name.clone(),
                        view.row.chats.unwrap_or_default().to_string(),
                        tickets,
                        folder.to_owned(),
                    ]
                };
                let text = table(["ID", "NAME", "CHATS", "TICKETS", "FOLDER"], views.iter().map(row), "");
                Output::of(views.iter().map(|view| record(view, actor)).collect::<Vec<_>>(), text)
            }
            Self::Add { name, values } => {
                let id = projects.create(actor, values.patch(caller, Some(name), None)?)?;
                let view = caller.engine.views().project(actor, &id)?;
                values.trust(caller, &view.row.id).and(Output::of(record(&view, actor), view.row.id.as_str()))
            }
            Self::Set { which, name, values } => {
                let _alone = super::REWRITING.lock();
                let id = which.map_or_else(|| caller.project(), |which| projects.named(actor, &which))?;
                let saved = caller.engine.views().project(actor, &id)?.board;
                projects.update(actor, &id, values.patch(caller, name, Some(saved))?)?;
                let view = caller.engine.views().project(actor, &id)?;
                values
                    .trust(caller, &id)
                    .and(Output::of(record(&view, actor), format!("Saved “{}”.", view.row.name)))
            }
            Self::Trust { which, dry_run, revoke } => {
                let id = which.map_or_else(|| caller.project(), |which| projects.named(actor, &which))?;
                answer_trust(caller, &id, (!dry_run).then_some(!revoke))
            }
            Self::Remove { which, yes } => {
                let named =
                    which.map(|which| projects.named(actor, &which)).transpose()?.or(caller.named_project()?);
                let id = named.ok_or_else(|| Error::invalid("project", "Name the project to remove."))?;
                let (name, loss) = (
                    caller.engine.views().project(actor, &id)?.row.name,
                    caller.engine.deletion().project_preview(actor, &id)?,
                );
                if !yes && (loss.tickets > 0 || loss.trashes_files) {
                    let (tickets, notes) = (
                        counted(loss.tickets as usize, "ticket"),
                        counted(loss.notes_deleted as usize, "note"),
                    );
                    let files = if loss.trashes_files { ", and moves its files to the trash" } else { "" };
                    let message = format!(
                        "Removing “{name}” deletes {tickets} and {notes}{files}. Add --yes to go ahead."
                    );
                    return Err(Error::invalid("yes", message));
                }
                caller.engine.deletion().project(actor, &id).and(Output::done(format!("Removed “{name}”.")))
            }
        }
    }
}
