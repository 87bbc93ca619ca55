//! A long answer leaves while it is still being written, so it is never in memory whole.

use std::convert::Infallible;
use std::io::{self, Write};
use std::mem;

use axum::body::Body;
use futures_util::{StreamExt, stream};
use sconce_engine::Engine;
use sconce_model::Result;
use serde::Serialize;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

/// Only the last piece is shorter.
const PIECE: usize = 64 * 1024;

pub(super) struct Pieces {
    piece: Vec<u8>,
    /// Unbounded, since the writer holds the index and must not wait for a slow reader.
    sender: UnboundedSender<Vec<u8>>,
}

impl Pieces {
    pub fn json(&mut self, value: &impl Serialize) {
        serde_json::to_writer(self, value).expect("responses have string keys");
    }

    #[cold]
    fn send(&mut self, room: usize) {
        // It fails only when the reader has gone.
        self.sender.send(mem::replace(&mut self.piece, Vec::with_capacity(room))).ok();
    }
}

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.piece.extend_from_slice(bytes);
        if self.piece.len() >= PIECE {
            self.send(PIECE + PIECE / 8);
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `write` may fail only before it has written anything.
pub(super) async fn body(
    engine: &Engine,
    write: impl FnOnce(&Engine, &mut Pieces) -> Result<()> + Send + 'static,
) -> Result<Body> {
    let (sender, mut pieces) = unbounded_channel();
    let writing = engine.blocking(move |engine| {
        let mut out = Pieces { piece: Vec::with_capacity(4096), sender };
        write(engine, &mut out).map(|()| out.send(0))
    });
    let first = tokio::select! {
        Some(first) = pieces.recv() => first,
        Err(error) = writing => return Err(error),
    };
    if first.len() < PIECE {
        return Ok(first.into());
    }
    let rest = stream::poll_fn(move |context| pieces.poll_recv(context));
    Ok(Body::from_stream(stream::iter([first]).chain(rest).map(Ok::<_, Infallible>)))
}
