//! Printing. A reader that has gone, such as `head`, is no error.

use std::io::{self, Write};

use sconce_gateway::commands::printable;
use serde_json::Value;

pub fn text(text: &str) {
    let mut out = io::stdout().lock();
    out.write_all(printable(text).as_bytes()).and_then(|()| out.flush()).ok();
}

pub fn line(line: &str) {
    text(&format!("{line}\n"));
}

/// On one line, and exact.
pub fn json(value: &Value) {
    writeln!(io::stdout(), "{value}").ok();
}

/// For people, on stderr.
pub fn aside(line: &str) {
    writeln!(io::stderr(), "{}", printable(line)).ok();
}
