use std::io::Write;

use sconce_model::Result;
use sconce_model::text::one_line;
use sconce_model::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tabwriter::TabWriter;

/// A command's answer, both ways.
#[derive(Serialize, Deserialize)]
pub struct Output {
    pub json: Box<RawValue>,
    pub text: String,
    /// It ran, and found something wrong.
    pub failed: bool,
    /// For stderr.
    pub warning: Option<String>,
}

impl Output {
    pub fn value(&self) -> Value {
        json!(self.json)
    }

    pub(super) fn of(json: impl Serialize, text: impl Into<String>) -> Result<Self> {
        let json = to_raw_value(&json).expect("answers have string keys");
        Ok(Self { json, text: text.into(), failed: false, warning: None })
    }

    pub(super) fn done(text: impl Into<String>) -> Result<Self> {
        Self::of(json!({ "status": "ok" }), text)
    }
}

/// Text from people and models must not steer the terminal.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        (c.is_control() && !"\n\t".contains(c))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n").replace(steers, "\u{fffd}")
}

/// `empty` stands in where there are no rows.
pub(super) fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    empty: &str,
) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    if rows.is_empty() {
        empty.to_owned()
    } else {
        aligned([header.map(str::to_owned)].into_iter().chain(rows))
    }
}

pub(super) fn aligned<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut writer = TabWriter::new(Vec::new());
    for row in rows {
        let cells = row.map(|cell| printable(&one_line(&cell)).replace('\t', " "));
        writeln!(writer, "{}", cells.join("\t")).expect("a vector takes any bytes");
    }
    let bytes = writer.into_inner().expect("a vector takes any bytes");
    String::from_utf8_lossy(&bytes).lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

pub(super) fn minute(time: Time) -> String {
    time.format("%Y-%m-%d %H:%MZ").to_string()
}

pub(super) fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

pub(super) fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
