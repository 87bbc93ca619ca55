//! Printing. A reader that has gone, such as `head`, is no error.

use std::fmt::Display;
use std::io::{self, Write};

use sconce_gateway::commands::printable;

pub fn text(text: &str) {
    let mut out = io::stdout().lock();
    out.write_all(printable(text).as_bytes()).and_then(|()| out.flush()).ok();
}

pub fn line(line: &str) {
    text(&format!("{line}\n"));
}

/// On one line, and exact.
pub fn json(value: &impl Display) {
    writeln!(io::stdout(), "{value}").ok();
}

/// For people, on stderr.
pub fn aside(line: &str) {
    writeln!(io::stderr(), "{}", printable(line)).ok();
}
