//! Whether a CLI is there, new enough and logged in. No probe calls a model.

use std::path::Path;
use std::time::Duration;

use sconce_model::agent::{Health, HealthState, PermissionMode, ProviderKind};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::Cli;
use crate::drivers::{acp, codex};
use crate::process::{Invocation, Process};
use crate::program::{Program, locate};
use crate::rpc::{self, Calls, Incoming};
use crate::scratch::Scratch;
use crate::text;

/// For a whole probe. Gemini starts three times in it, which takes long on a busy machine.
const LIMIT: Duration = Duration::from_secs(90);

enum Problem {
    TooOld(&'static str),
    LoggedOut,
    Broken(String),
}

impl From<String> for Problem {
    fn from(sentence: String) -> Self {
        Self::Broken(sentence)
    }
}

/// The CLI runs in `scratch`, which is created and left as it was. Probes may share it, and should:
/// Gemini keeps a record of each folder that it has run in.
pub async fn probe(cli: &Cli, scratch: &Path) -> Health {
    let program = Program::of(cli.kind);
    let binary = match locate(cli) {
        Ok(binary) => binary,
        Err(problem) => {
            let fix = program.install.map(Into::into);
            return Health {
                state: HealthState::NotFound,
                path: None,
                version: None,
                problem,
                fix,
                models: Vec::new(),
                commands: Vec::new(),
            };
        }
    };
    let (path, mut version) = (Some(binary.to_string_lossy().into_owned()), None);
    let examine = async {
        let folder = scratch.join(format!("probe-{}", uuid::Uuid::new_v4().simple()));
        let files = Scratch::create(&folder)
            .map_err(|error| format!("Could not write to {}: {error}", folder.display()))?;
        let bare = Invocation::new(binary, cli, files.path().parent().unwrap_or(scratch));
        if cli.kind != ProviderKind::Acp {
            version = Some(read_version(&program, &bare).await?);
            if let Some(lacking) = lacking(&program, &bare).await {
                return Err(Problem::TooOld(lacking));
            }
        }
        check_login(cli, &bare, &files, &mut version).await
    };
    let silent = || format!("{} did not answer within {} seconds.", program.name, LIMIT.as_secs());
    let (state, problem, fix) = match timeout(LIMIT, examine).await.unwrap_or_else(|_| Err(silent().into())) {
        Ok(()) => (HealthState::Ready, String::new(), None),
        Err(Problem::TooOld(lacking)) => (HealthState::TooOld, program.too_old(lacking), program.install),
        Err(Problem::LoggedOut) => (HealthState::LoggedOut, program.logged_out(), program.log_in),
        Err(Problem::Broken(sentence)) => (HealthState::Broken, sentence, None),
    };
    Health {
        state,
        path,
        version,
        problem,
        fix: fix.map(Into::into),
        models: Vec::new(),
        commands: Vec::new(),
    }
}

async fn read_version(program: &Program, bare: &Invocation) -> Result<String, String> {
    let output = bare.with_args(["--version"]).output().await?;
    if !output.ended.succeeded() {
        return Err(program.stopped(&output.ended));
    }
    let line = output.stdout.trim().lines().next().unwrap_or_default();
    let number = line.split_whitespace().find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    Ok(number.unwrap_or(line).into())
}

/// An argument that Sconce needs and the CLI's help does not list. Version numbers would only be a guess.
pub(crate) async fn lacking(program: &Program, bare: &Invocation) -> Option<&'static str> {
    program.needs.first()?;
    let help = timeout(LIMIT, bare.with_args(["--help"]).output()).await.ok()?.ok()?;
    program.lacks(&(help.stdout + &help.stderr)).filter(|_| help.ended.succeeded())
}

async fn check_login(
    cli: &Cli,
    bare: &Invocation,
    scratch: &Scratch,
    version: &mut Option<String>,
) -> Result<(), Problem> {
    let program = Program::of(cli.kind);
    let logged_in = match cli.kind {
        ProviderKind::Claude => {
            let output = bare.with_args(["auth", "status"]).output().await?;
            let status: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
            status["loggedIn"].as_bool().ok_or_else(|| program.stopped(&output.ended))?
        }
        // Its list of logins leaves out local models, free ones, and keys in its configuration.
        ProviderKind::Opencode => {
            let output = bare.with_args(["models"]).output().await?;
            if !output.ended.succeeded() {
                return Err(program.stopped(&output.ended).into());
            }
            !output.stdout.trim().is_empty()
        }
        ProviderKind::Codex => {
            let invocation = bare.with_args(&cli.args).with_args([codex::SUBCOMMAND]);
            let requests = [("initialize", codex::initialize_params()), ("account/read", json!({}))];
            let [_, account] = exchange(&program, &invocation, requests).await?;
            !account["account"].is_null() || account["requiresOpenaiAuth"] != true
        }
        ProviderKind::Gemini | ProviderKind::Acp => {
            let mut invocation = bare.with_args(&cli.args);
            acp::configure(cli.kind, "", PermissionMode::Ask, scratch, &mut invocation)
                .map_err(|error| format!("Could not write to {}: {error}", scratch.path().display()))?;
            let session = json!({"cwd": bare.cwd.to_string_lossy(), "mcpServers": []});
            let requests = [("initialize", acp::initialize_params()), ("session/new", session)];
            let [agent, _] = exchange(&program, &invocation, requests).await?;
            *version = version.take().or(agent["agentInfo"]["version"].as_str().map(Into::into));
            true
        }
    };
    if logged_in { Ok(()) } else { Err(Problem::LoggedOut) }
}

/// Starts the CLI, sends each request in turn, and ends it.
async fn exchange<const N: usize>(
    program: &Program,
    invocation: &Invocation,
    requests: [(&str, Value); N],
) -> Result<[Value; N], Problem> {
    let mut process = Process::start(invocation)?;
    let mut calls = Calls::new();
    let mut results = [const { Value::Null }; N];
    let mut refusal = None;
    for ((method, params), result) in requests.into_iter().zip(&mut results) {
        process.send(&calls.request((), method, params));
        let reply = loop {
            let Some(message) = process.next().await else {
                return Err(program.stopped(&process.end(true).await).into());
            };
            match calls.classify(&message) {
                Some(Incoming::Reply((), reply)) => break reply.cloned().map_err(Value::clone),
                Some(Incoming::Request { id, method, .. }) => process.send(&rpc::unsupported(id, method)),
                _ => {}
            }
        };
        match reply {
            Ok(value) => *result = value,
            Err(error) => {
                refusal = Some(error);
                break;
            }
        }
    }
    process.end(false).await;
    match refusal {
        None => Ok(results),
        Some(error) if acp::is_logged_out(&error) => Err(Problem::LoggedOut),
        Some(error) => {
            Err(format!("{} could not start: {}", program.name, text::error_message(&error)).into())
        }
    }
}
