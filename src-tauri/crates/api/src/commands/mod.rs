//! What the page may call. A command translates and holds no rules.

/// Declares a file's commands. Each starts with a [`crate::Who`], and a [`crate::Timing`] unless that is
/// `InTurn`. Its body may block, unless it is marked `async`.
macro_rules! commands {
    ($(
        $(#[doc = $doc:literal])*
        $who:ident $(, $timing:ident)?: $name:ident($($argument:ident: $kind:ty),*) -> $answer:ty
            = $($awaits:ident)? |$engine:pat_param, $me:pat_param| $body:expr;
    )*) => {
        pub(super) const COMMANDS: &[crate::Command] = &[$(crate::Command {
            name: stringify!($name),
            who: crate::Who::$who,
            timing: timing!($($timing)?),
            arguments: &[$(stringify!($argument)),*],
            run: run!($($awaits)? ($($argument: $kind),*) -> $answer = |$engine, $me| $body),
            signature: crate::Signature {
                docs: &[$($doc),*],
                arguments: &[$(<$kind as specta::Type>::definition),*],
                answer: <$answer as specta::Type>::definition,
            },
        }),*];
    };
}

macro_rules! timing {
    () => {
        crate::Timing::InTurn
    };
    ($timing:ident) => {
        crate::Timing::$timing
    };
}

macro_rules! run {
    (($($argument:ident: $kind:ty),*) -> $answer:ty = |$engine:pat_param, $me:pat_param| $body:expr) => {
        crate::command::Run::Blocking(|$engine, $me, _arguments| {
            $(let $argument: $kind = _arguments.get(stringify!($argument))?;)*
            crate::command::answer::<$answer>($body)
        })
    };
    (async ($($argument:ident: $kind:ty),*) -> $answer:ty = |$engine:pat_param, $me:pat_param| $body:expr) => {
        crate::command::Run::Async(|engine, me, _arguments| {
            Box::pin(async move {
                let ($engine, $me) = (&engine, &me);
                $(let $argument: $kind = _arguments.get(stringify!($argument))?;)*
                crate::command::answer::<$answer>($body)
            })
        })
    };
}

mod automation;
mod channels;
mod chats;
mod devices;
mod github;
mod integrations;
mod planning;
mod projects;
mod push;
mod review;
mod runners;
mod setup;
mod space;
mod tickets;
mod transfer;
mod widgets;
mod work;

pub(crate) const BY_SUBJECT: &[&[crate::Command]] = &[
    automation::COMMANDS,
    channels::COMMANDS,
    chats::COMMANDS,
    devices::COMMANDS,
    github::COMMANDS,
    integrations::COMMANDS,
    planning::COMMANDS,
    projects::COMMANDS,
    push::COMMANDS,
    review::COMMANDS,
    runners::COMMANDS,
    setup::COMMANDS,
    space::COMMANDS,
    tickets::COMMANDS,
    transfer::COMMANDS,
    widgets::COMMANDS,
    work::COMMANDS,
];
