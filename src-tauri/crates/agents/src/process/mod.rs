//! A CLI as a process tree that speaks one JSON value a line.

pub(crate) mod branch;
mod lines;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

pub(crate) use sconce_process::{lookup, os};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use self::lines::Tail;
use crate::{Cli, Environment, environment};

/// How long pipes may stay open after the tree has ended, and a CLI may live on after closing its output.
const LINGER: Duration = Duration::from_secs(3);
const MAX_CAPTURED: u64 = 1 << 20;

#[derive(Clone)]
pub(crate) struct Invocation {
    pub binary: PathBuf,
    pub args: Vec<OsString>,
    pub environment: Environment,
    pub cwd: PathBuf,
}

pub(crate) struct Output {
    pub stdout: String,
    pub stderr: String,
    pub ended: Ended,
}

#[derive(Default)]
pub(crate) struct Ended {
    pub status: Option<ExitStatus>,
    /// The end of what it printed besides JSON.
    pub last_words: String,
}

impl Ended {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

impl Invocation {
    pub fn new(binary: PathBuf, cli: &Cli, cwd: &Path) -> Self {
        let environment = environment::for_child(cli.environment.clone(), &binary, cwd);
        Self { binary, args: Vec::new(), environment, cwd: cwd.to_owned() }
    }

    pub fn add(&mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
    }

    pub fn with_args(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut longer = self.clone();
        longer.add(args);
        longer
    }

    fn spawn(&self) -> Result<(os::Tree, ChildStdin, ChildStdout, ChildStderr), String> {
        let cannot_start = |cause: String| format!("Could not start {}: {cause}", self.binary.display());
        let mut environment = self.environment.clone();
        lookup::exclude_working_folder(&mut environment);
        let (program, first_args) =
            lookup::program_behind(&self.binary, &environment).map_err(cannot_start)?;
        let mut command = Command::new(program);
        command.args(first_args).args(&self.args).env_clear().envs(&environment).current_dir(&self.cwd);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut tree =
            os::Tree::spawn(command, &environment).map_err(|error| cannot_start(error.to_string()))?;
        let root = &mut tree.root;
        let pipes = (root.stdin().take(), root.stdout().take(), root.stderr().take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three were piped") };
        Ok((tree, stdin, stdout, stderr))
    }

    /// Runs it to its end, with no input. Dropping the future ends the tree.
    pub async fn output(&self) -> Result<Output, String> {
        async fn capture(pipe: impl AsyncRead + Unpin) -> String {
            let mut bytes = Vec::new();
            pipe.take(MAX_CAPTURED).read_to_end(&mut bytes).await.ok();
            String::from_utf8_lossy(&bytes).into_owned()
        }
        let (mut tree, _, stdout, stderr) = self.spawn()?;
        let finish = async {
            tree.root_exit().await;
            tree.end().await
        };
        let (status, stdout, stderr) = tokio::join!(finish, capture(stdout), capture(stderr));
        let tail = Tail::default();
        stdout.lines().chain(stderr.lines()).for_each(|line| tail.push(line));
        Ok(Output { stdout, stderr, ended: Ended { status, last_words: tail.text() } })
    }
}

enum Stop {
    After(Duration),
    Kill,
}

/// Dropping it ends the tree in the background.
pub(crate) struct Process {
    id: u32,
    input: mpsc::UnboundedSender<String>,
    output: mpsc::Receiver<Value>,
    spoke: bool,
    stop: oneshot::Sender<Stop>,
    supervisor: JoinHandle<Ended>,
}

impl Process {
    pub fn start(invocation: &Invocation) -> Result<Self, String> {
        let (mut tree, mut stdin, stdout, stderr) = invocation.spawn()?;
        let id = tree.root.id().unwrap_or_default();

        let (input, mut to_write) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(line) = to_write.recv().await
                && stdin.write_all(line.as_bytes()).await.is_ok()
                && stdin.flush().await.is_ok()
            {}
        });

        let (parsed, output) = mpsc::channel(16);
        let tail = Tail::default();
        let mut reader = tokio::spawn(lines::read_pipes(stdout, stderr, parsed, tail.clone()));

        let (stop, stopped) = oneshot::channel();
        let supervisor = tokio::spawn(async move {
            tokio::select! {
                () = tree.root_exit() => {}
                stop = stopped => match stop {
                    Ok(Stop::After(grace)) => timeout(grace, tree.root_exit()).await.unwrap_or(()),
                    Ok(Stop::Kill) => tree.root.start_kill().unwrap_or(()),
                    Err(_) => {}
                },
            }
            let status = tree.end().await;
            timeout(LINGER, &mut reader).await.ok();
            reader.abort();
            Ended { status, last_words: tail.text() }
        });
        Ok(Self { id, input, output, spoke: false, stop, supervisor })
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// A write to a dead process is not an error here: `next` reports the death.
    pub fn send(&self, message: &Value) {
        self.input.send(format!("{message}\n")).ok();
    }

    /// `None` once the process has exited or closed its output.
    pub async fn next(&mut self) -> Option<Value> {
        let message = self.output.recv().await?;
        self.spoke = true;
        Some(message)
    }

    /// Whether it has sent any JSON.
    pub fn spoke(&self) -> bool {
        self.spoke
    }

    /// Returns once the whole tree is gone. A process that is `leaving` gets time to exit with its own status.
    pub async fn end(self, leaving: bool) -> Ended {
        self.finish(Stop::After(if leaving { LINGER } else { Duration::ZERO })).await
    }

    pub async fn kill(self) {
        self.finish(Stop::Kill).await;
    }

    async fn finish(self, stop: Stop) -> Ended {
        drop(self.output);
        self.stop.send(stop).ok();
        self.supervisor.await.unwrap_or_default()
    }
}
