//! An export's bytes go out exactly, except to a terminal.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use sconce_gateway::commands::Output;
use sconce_model::{Error, ErrorCode, Result};

use crate::terminal;

pub fn deliver(output: &Output, file: Option<&Path>, json: bool) -> Result<()> {
    let cannot =
        |place: &str, cause| Error::new(ErrorCode::Storage, format!("Cannot write {place}: {cause}."));
    let record = output.value();
    let summary = record["summary"].as_str().unwrap_or_default();
    if let Some(file) = file {
        fs::write(file, &output.text).map_err(|cause| cannot(&file.display().to_string(), cause))?;
        if json {
            terminal::json(&output.json)
        } else {
            terminal::line(summary)
        }
        return Ok(());
    }
    let mut out = io::stdout();
    if out.is_terminal() {
        terminal::text(&output.text);
    } else if let Err(cause) = out.write_all(output.text.as_bytes()).and_then(|()| out.flush())
        && cause.kind() != io::ErrorKind::BrokenPipe
    {
        return Err(cannot("the export", cause));
    }
    terminal::aside(summary);
    Ok(())
}
