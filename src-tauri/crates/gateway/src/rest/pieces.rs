//! A long answer is written piece by piece as its reader takes it, so it is never in memory whole.

use axum::body::Body;
use futures_util::{StreamExt, stream};
use sconce_engine::Engine;
use sconce_model::Result;
use serde::Serialize;

/// So many pieces are written side by side, ahead of the reader.
const AHEAD: usize = 4;

pub(super) type Later = Box<dyn FnOnce(&Engine) -> Result<Vec<u8>> + Send>;

pub(super) struct Pieces {
    pub first: Vec<u8>,
    pub later: Vec<Later>,
}

impl Pieces {
    pub fn of(value: &impl Serialize) -> Self {
        Self { first: serde_json::to_vec(value).expect("responses have string keys"), later: Vec::new() }
    }

    /// A later piece that fails breaks the connection, so the reader cannot take a part for the whole.
    pub fn into_body(self, engine: Engine) -> Body {
        if self.later.is_empty() {
            return self.first.into();
        }
        let write = move |piece: Later| {
            let engine = engine.clone();
            async move { engine.blocking(piece).await }
        };
        let later = stream::iter(self.later).map(write).buffered(AHEAD);
        Body::from_stream(stream::iter([Ok(self.first)]).chain(later))
    }
}
