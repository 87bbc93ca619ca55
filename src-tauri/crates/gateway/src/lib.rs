//! How other programs reach Sconce. It translates, and holds no rules.

pub mod commands;
mod guard;
pub mod host;
mod http;
pub mod mcp;
mod requests;
mod rest;
mod server;
pub mod webhooks;

pub use server::{Listen, Server};
