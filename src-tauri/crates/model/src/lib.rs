//! Sconce's types and rules. Nothing here does I/O or reads a clock.

pub mod agent;
