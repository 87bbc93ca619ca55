//! Reads a CLI's output so that no single line, however long or malformed, ends the chat.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use regex::{Captures, Regex};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, BufReader};
use tokio::sync::mpsc;

const MAX_MESSAGE: usize = 128 << 20;
const TAIL_LINES: usize = 8;
const TAIL_LINE_LENGTH: usize = 300;

/// The last few lines that were not messages: a dying CLI's explanation.
#[derive(Clone, Default)]
pub(super) struct Tail(Arc<Mutex<VecDeque<String>>>);

impl Tail {
    pub fn push(&self, line: &str) {
        static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").unwrap());
        let line = COLOUR.replace_all(line, "");
        let is_stack_frame = line.starts_with("    at ");
        if line.trim().is_empty() || is_stack_frame {
            return;
        }
        let mut lines = self.0.lock();
        if lines.len() == TAIL_LINES {
            lines.pop_front();
        }
        lines.push_back(line.trim().chars().take(TAIL_LINE_LENGTH).collect());
    }

    pub fn text(&self) -> String {
        self.0.lock().make_contiguous().join("\n")
    }
}

pub(super) async fn read_pipes(
    stdout: impl AsyncRead + Unpin,
    stderr: impl AsyncRead + Unpin,
    messages: mpsc::Sender<Value>,
    tail: Tail,
) {
    let read_messages = async {
        let (mut stdout, messages) = (BufReader::new(stdout), messages);
        while let Some(line) = read_line(&mut stdout, MAX_MESSAGE).await {
            match parse(&line) {
                Some(message) => _ = messages.send(message).await,
                None => tail.push(&line),
            }
        }
    };
    let read_errors = async {
        let mut stderr = BufReader::new(stderr);
        while let Some(line) = read_line(&mut stderr, 4 * TAIL_LINE_LENGTH).await {
            tail.push(&line);
        }
    };
    tokio::join!(read_messages, read_errors);
}

/// Keeps the first `limit` bytes of the next line, and skips the rest.
async fn read_line(reader: &mut (impl AsyncBufRead + Unpin), limit: usize) -> Option<String> {
    let mut line = Vec::new();
    loop {
        let buffer = reader.fill_buf().await.ok()?;
        if buffer.is_empty() && line.is_empty() {
            return None;
        }
        let length = buffer.iter().position(|&byte| byte == b'\n').map_or(buffer.len(), |end| end + 1);
        let complete = buffer[..length].last().is_none_or(|&byte| byte == b'\n');
        line.extend_from_slice(&buffer[..length.min(limit - line.len())]);
        reader.consume(length);
        if complete {
            return Some(String::from_utf8_lossy(&line).into_owned());
        }
    }
}

fn parse(line: &str) -> Option<Value> {
    // JavaScript that cuts a string inside an emoji writes half a surrogate pair, which serde refuses.
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(?<half>\\ud[89a-f]..)").unwrap());
    let mend =
        |escape: &Captures| if escape.name("half").is_some() { "\u{fffd}" } else { &escape[0] }.to_owned();
    if !line.trim_start().starts_with('{') {
        return None;
    }
    serde_json::from_str(line).or_else(|_| serde_json::from_str(&ESCAPE.replace_all(line, mend))).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let message = parse(r#"{"text":"\ud83d\ude00 \\ud83d \ud83d"}"#);
        assert_eq!(message, Some(json!({"text": "😀 \\ud83d \u{fffd}"})));
    }

    #[tokio::test]
    async fn an_overlong_line_is_cut_and_the_next_is_whole() {
        let mut reader = BufReader::with_capacity(3, &b"0123456789\n\xffok\nlast"[..]);
        for expected in [Some("01234"), Some("\u{fffd}ok\n"), Some("last"), None] {
            assert_eq!(read_line(&mut reader, 5).await.as_deref(), expected);
        }
    }

    #[test]
    fn the_tail_keeps_the_cause_and_drops_the_stack() {
        let tail = Tail::default();
        tail.push("\x1b[31mError: no space left\x1b[0m\n");
        (0..20).for_each(|_| tail.push("    at main (cli.js:1:1)\n"));
        assert_eq!(tail.text(), "Error: no space left");
    }
}
