use std::pin::Pin;

use sconce_engine::Engine;
use sconce_model::actor::Actor;
use sconce_model::{Error, ErrorCode, Result};
use serde::Serialize;
use serde_json::value::RawValue;
use specta::Types;
use specta::datatype::DataType;

use crate::arguments::{Arguments, camel_case};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    /// The window, and any paired device. The engine checks the project or the chat.
    Person,
    /// The window, and the owner's devices.
    Owner,
    /// The window, and those of the owner's devices that may run commands.
    OwnerWithCommands,
}

impl Who {
    fn check(self, engine: &Engine, actor: &Actor) -> Result<()> {
        match self {
            Self::Person => Ok(()),
            Self::Owner => engine.access().owner(actor),
            Self::OwnerWithCommands => engine.access().owner_with_commands(actor),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The data folder's outline answers it, so it need not wait until the rest has been read.
    Early,
    /// It only shows tickets, so it need not wait until every chat has been looked at.
    Tickets,
    InTurn,
    /// It waits for another program or server, so nothing should queue behind it.
    OpenEnded,
}

type Answer = Result<Box<RawValue>>;
type LaterAnswer = Pin<Box<dyn Future<Output = Answer> + Send>>;

pub(crate) enum Run {
    Blocking(fn(&Engine, &Actor, Arguments) -> Answer),
    Async(fn(Engine, Actor, Arguments) -> LaterAnswer),
}

type Definition = fn(&mut Types) -> DataType;

/// What `tests/bindings.rs` makes TypeScript of.
pub struct Signature {
    pub docs: &'static [&'static str],
    pub arguments: &'static [Definition],
    pub answer: Definition,
}

pub struct Command {
    pub name: &'static str,
    pub who: Who,
    pub timing: Timing,
    pub signature: Signature,
    pub(crate) arguments: &'static [&'static str],
    pub(crate) run: Run,
}

impl Command {
    /// As the page spells them.
    pub fn argument_names(&self) -> impl Iterator<Item = String> {
        self.arguments.iter().map(|name| camel_case(name))
    }

    pub(crate) async fn call(&self, engine: &Engine, actor: Actor, arguments: &[u8]) -> Answer {
        let answer = self.check_and_run(engine, actor.clone(), arguments).await;
        answer.map_err(|error| engine.access().error_for(&actor, error))
    }

    async fn check_and_run(&self, engine: &Engine, actor: Actor, arguments: &[u8]) -> Answer {
        if self.who != Who::Person {
            let (who, actor) = (self.who, actor.clone());
            engine.blocking(move |engine| who.check(engine, &actor)).await?;
        }
        let arguments = Arguments::read(self.name, self.arguments, arguments)?;
        match self.run {
            Run::Blocking(run) => engine.blocking(move |engine| run(engine, &actor, arguments)).await,
            Run::Async(run) => run(engine.clone(), actor, arguments).await,
        }
    }
}

pub(crate) fn answer<T: Serialize>(outcome: Result<T>) -> Answer {
    serde_json::value::to_raw_value(&outcome?)
        .map_err(|error| Error::new(ErrorCode::Internal, format!("Sconce failed inside: {error}.")))
}
