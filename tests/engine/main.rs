#![cfg(unix)]

mod automation;
mod chats;
mod composing;
mod handover;
mod notes;
mod outbox;
mod people;
mod pool;
mod projects;
mod providers;
mod rig;
mod tickets;
mod travel;
mod turns;
mod wick;
mod widgets;
