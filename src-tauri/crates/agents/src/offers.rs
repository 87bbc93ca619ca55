//! The models and slash commands that a CLI offers, out of what it says at its start.

use sconce_model::agent::{ModelChoice, SlashCommand, is_slash_command};
use serde_json::Value;

use crate::text::{items, string};

/// Claude lists these, but they need its terminal, are for its own use, or would undo the chat's settings.
const NOT_FOR_A_CHAT: &[&str] = &[
    "__remote-workflow",
    "agents",
    "auto-mode-setup",
    "color",
    "doctor",
    "fast",
    "focus",
    "heapdump",
    "model",
    "reload-plugins",
    "workflow-launch-exec",
];

pub(crate) const COMPACT: (&str, &str) = ("compact", "Summarise the conversation to free up context");
pub(crate) const INIT: (&str, &str) = ("init", "Write an AGENTS.md for this project");
pub(crate) const REVIEW: (&str, &str) = ("review", "Review the uncommitted changes, or what you name");

pub(crate) fn command((name, description): (&str, &str)) -> SlashCommand {
    SlashCommand { name: name.into(), description: description.into() }
}

/// Gemini also lists subcommands, such as `memory show`.
fn can_be_typed(command: &SlashCommand) -> bool {
    !command.name.contains(' ') && is_slash_command(&format!("/{}", command.name))
}

pub(crate) fn claude_commands(initialized: &Value) -> Vec<SlashCommand> {
    let works =
        |listed: &&Value| listed["builtin"] != true || !NOT_FOR_A_CHAT.contains(&string(&listed["name"]));
    let commands = items(&initialized["commands"]).iter().filter(works).flat_map(|listed| {
        let description = listed["menuDescription"].as_str().unwrap_or(string(&listed["description"]));
        let names = [&listed["name"]].into_iter().chain(items(&listed["aliases"]));
        names.map(move |name| command((string(name), description)))
    });
    // A project's command hides a built-in one of the same name, and is listed first.
    let mut names = std::collections::HashSet::new();
    commands.filter(|command| can_be_typed(command) && names.insert(command.name.clone())).collect()
}

pub(crate) fn acp_commands(update: &Value) -> Vec<SlashCommand> {
    let listed = items(&update["availableCommands"]).iter();
    listed
        .map(|listed| command((string(&listed["name"]), string(&listed["description"]))))
        .filter(can_be_typed)
        .collect()
}

fn models<'a>(listed: impl IntoIterator<Item = &'a Value>, id: &str, label: &str) -> Vec<ModelChoice> {
    let choice = |model: &Value| {
        let id = model[id].as_str()?;
        Some(ModelChoice { id: id.into(), label: model[label].as_str().unwrap_or(id).into() })
    };
    listed.into_iter().filter_map(choice).collect()
}

/// Without its "default", which is what choosing no model means.
pub(crate) fn claude_models(initialized: &Value) -> Vec<ModelChoice> {
    models(
        items(&initialized["models"]).iter().filter(|model| model["value"] != "default"),
        "value",
        "displayName",
    )
}

pub(crate) fn codex_models(list: &Value) -> Vec<ModelChoice> {
    models(items(&list["data"]), "model", "displayName")
}

pub(crate) fn acp_model_option(session: &Value) -> Option<&Value> {
    items(&session["configOptions"]).iter().find(|option| option["category"] == "model")
}

pub(crate) fn acp_models(session: &Value) -> Vec<ModelChoice> {
    let Some(option) = acp_model_option(session) else {
        return models(items(&session["models"]["availableModels"]), "modelId", "name");
    };
    // An entry is a choice or a group of them.
    let choices = items(&option["options"])
        .iter()
        .flat_map(|entry| [entry].into_iter().chain(items(&entry["options"])));
    models(choices, "value", "name")
}
