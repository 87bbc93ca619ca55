use std::io::{self, Write};

use futures_util::{Stream, StreamExt};
use tokio::task::JoinHandle;

const CLEAR_LINE: &str = "\r\x1b[K";

/// One line of a terminal that is rewritten as work goes on, and cleared when this is dropped.
pub struct Progress(JoinHandle<()>);

impl Progress {
    pub fn show(lines: impl Stream<Item = String> + Send + 'static) -> Self {
        Self(tokio::spawn(lines.for_each(|line| async move {
            write!(io::stderr(), "{CLEAR_LINE}{line}").ok();
        })))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.abort();
        write!(io::stderr(), "{CLEAR_LINE}").ok();
    }
}
