//! Agent processes behind one interface. This crate knows nothing of tickets, projects or the store.

mod interface;

pub use interface::*;
