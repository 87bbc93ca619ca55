//! What Gemini CLI and opencode must be started with, beyond the protocol.

use std::io;

use sconce_model::agent::{PermissionMode, ProviderKind};
use serde_json::{Value, json};

use super::SERVER;
use crate::process::Invocation;
use crate::scratch::Scratch;
use crate::text::{self, items};
use crate::{Environment, environment};

pub(crate) fn configure(
    kind: ProviderKind,
    system_prompt: &str,
    permissions: PermissionMode,
    scratch: &Scratch,
    invocation: &mut Invocation,
) -> io::Result<()> {
    match kind {
        ProviderKind::Gemini => {
            // Outside a code fence it would take each `@word` for a file to import.
            scratch.write(
                "GEMINI.md",
                &format!("Follow these instructions:\n{}\n", text::fenced(system_prompt)),
            )?;
            invocation.add(["--acp", "--approval-mode", "default"]);
            // In a folder that it does not trust, it drops Sconce's tools without a word.
            invocation.add(["--skip-trust", "--include-directories"]);
            invocation.add([scratch.path()]);
            environment::set(&mut invocation.environment, "GEMINI_CLI_NO_RELAUNCH", "true");
        }
        ProviderKind::Opencode => {
            const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
            let prompt = scratch.write("prompt.md", system_prompt)?;
            let plugin = scratch.write("plugin.js", include_str!("opencode_plugin.js"))?;
            let given = environment::variable(&invocation.environment, CONFIG).unwrap_or_default();
            let config = opencode_config(
                &given.to_string_lossy(),
                &prompt.to_string_lossy(),
                &plugin.to_string_lossy(),
                permissions,
            );
            invocation.add(["acp"]);
            environment::set(&mut invocation.environment, CONFIG, config.to_string());
            lend_npm_settings(&mut invocation.environment);
            // It also serves an HTTP API on loopback, open to every local user unless it has a password.
            let password = uuid::Uuid::new_v4().to_string();
            environment::set(&mut invocation.environment, "OPENCODE_SERVER_PASSWORD", password);
        }
        _ => {}
    }
    Ok(())
}

/// With any plugin, opencode first tries to install a package, for minutes if npm's registry is out of reach.
/// The plugin then takes these settings back, so that the agent's commands do not get them.
fn lend_npm_settings(variables: &mut Environment) {
    let mut lent = Vec::new();
    for (name, value) in [("npm_config_fetch_retries", "0"), ("npm_config_fetch_timeout", "20000")] {
        if environment::variable(variables, name).is_none() {
            environment::set(variables, name, value);
            lent.push(name);
        }
    }
    environment::set(variables, "SCONCE_LENT", lent.join(" "));
}

/// Adds to the configuration that the user may have put in the same variable.
fn opencode_config(given: &str, prompt_file: &str, plugin_file: &str, permissions: PermissionMode) -> Value {
    let mut config = Value::Object(serde_json::from_str(given).unwrap_or_default());
    for (list, file) in [("instructions", prompt_file), ("plugin", plugin_file)] {
        config[list] = [items(&config[list]), &[file.into()]].concat().into();
    }
    if !config["permission"].is_object() {
        config["permission"] = config["permission"].as_str().map_or(json!({}), |rule| json!({"*": rule}));
    }
    config["permission"][format!("{SERVER}_*")] = "allow".into();
    // Only its question says what an edit replaces.
    config["permission"]["edit"] = "ask".into();
    if permissions != PermissionMode::Full {
        for tool in ["bash", "webfetch"] {
            config["permission"][tool] = "ask".into();
        }
    }
    config
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_inline_opencode_configuration_survives() {
        let given =
            r#"{"model": "a/b", "instructions": ["mine.md"], "plugin": ["mine"], "permission": "allow"}"#;
        let expected = json!({
            "model": "a/b",
            "instructions": ["mine.md", "prompt.md"],
            "plugin": ["mine", "plugin.js"],
            "permission": {"*": "allow", "sconce_*": "allow", "bash": "ask", "edit": "ask", "webfetch": "ask"},
        });
        assert_eq!(opencode_config(given, "prompt.md", "plugin.js", PermissionMode::Ask), expected);
    }
}
