//! From an adapter to the engine.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use sconce_engine::Engine;
use sconce_engine::views::{Connection, Incoming, Received, Upload};
use sconce_model::ids::ChannelId;
use sconce_model::transcript::LARGEST_FILE;
use sconce_model::{Error, Result, text};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::conversation::Note;
use super::relay::Relay;
use super::service::{Outcome, Press, RemoteFile, Service, Trouble, retrying};
use crate::http;

#[derive(Clone)]
pub(super) struct Inbox {
    pub id: ChannelId,
    engine: Engine,
    relay: Arc<Relay>,
    service: Arc<dyn Service>,
    /// For each place, the end of its latest message's way in.
    arriving: Arc<Mutex<HashMap<String, CancellationToken>>>,
}

impl Inbox {
    pub fn new(engine: &Engine, id: &ChannelId, relay: &Arc<Relay>, service: &Arc<dyn Service>) -> Self {
        let (id, engine, relay, service) = (id.clone(), engine.clone(), relay.clone(), service.clone());
        Self { id, engine, relay, service, arriving: Arc::default() }
    }

    pub fn report(&self, connection: Connection) {
        self.engine.channels().report(&self.id, connection);
    }

    pub fn cursor(&self) -> String {
        self.engine.channels().cursor(&self.id)
    }

    pub fn press(&self, press: Press) {
        self.relay.tell(&self.id, &press.place.clone(), Note::Pressed(press));
    }

    /// Ends when the message is on disk. The work goes on without the caller or its connection, after
    /// the earlier messages of the same place.
    pub fn take(
        &self,
        incoming: Incoming,
        files: Vec<RemoteFile>,
    ) -> impl Future<Output = Outcome<()>> + use<> {
        let (done, (tell, told), inbox) = (CancellationToken::new(), oneshot::channel(), self.clone());
        let mut arriving = self.arriving.lock();
        arriving.retain(|_, done| !done.is_cancelled());
        let earlier = arriving.insert(incoming.place.clone(), done.clone());
        self.engine.spawn(async move {
            let _done = done.drop_guard();
            if let Some(earlier) = earlier {
                earlier.cancelled().await;
            }
            let saved = inbox.save(incoming, &files).await;
            tell.send(saved.inspect_err(|error| tracing::warn!(channel = %inbox.id, "{error}"))).ok();
        });
        async move {
            let saved = told.await.map_err(|_| Trouble::passing("Sconce is closing."))?;
            saved.map_err(|error| Trouble::passing(format!("A message could not be saved. {error}")))
        }
    }

    async fn save(&self, mut incoming: Incoming, files: &[RemoteFile]) -> Result<()> {
        if incoming.sender_name.is_empty() && self.engine.channels().would_knock(&self.id, &incoming) {
            incoming.sender_name = self.service.name_of(&incoming.sender).await.unwrap_or_default();
        }
        let is_wanted = !files.is_empty() && self.engine.channels().would_deliver(&self.id, &incoming);
        let fetched = self.fetch_all(if is_wanted { files } else { &[] }, &mut incoming.files).await;
        let (id, place) = (self.id.clone(), incoming.place.clone());
        let receive = move |engine: &Engine| match fetched {
            Ok(()) => engine.channels().receive(&id, &incoming),
            Err(error) => engine.channels().refuse(&id, &incoming, &error.message),
        };
        match self.engine.blocking(receive).await? {
            Received::Delivered(chat) => self.relay.tell(&self.id, &place, Note::Delivered(chat)),
            Received::Answered(words) => self.relay.tell(&self.id, &place, Note::Say(words)),
            Received::Ignored => {}
        }
        Ok(())
    }

    async fn fetch_all(&self, files: &[RemoteFile], kept: &mut Vec<Upload>) -> Result<()> {
        for file in files {
            let name = text::clip(&text::one_line(&file.name), 120);
            let content = retrying(2, || self.fetch(file)).await.map_err(|trouble| {
                Error::invalid("files", format!("“{name}” was not taken. {}", trouble.cause))
            })?;
            kept.push(
                self.engine.blocking(move |engine| engine.channels().keep_file(&name, &content)).await?,
            );
        }
        Ok(())
    }

    async fn fetch(&self, file: &RemoteFile) -> Outcome<Vec<u8>> {
        let check = |size: u64| {
            (size <= LARGEST_FILE as u64)
                .then_some(())
                .ok_or_else(|| Trouble::lasting("It is larger than 25 MiB."))
        };
        check(file.size.unwrap_or(0))?;
        let (mut response, mut content) = (self.service.download(file).await?, Vec::new());
        if !response.status().is_success() {
            let cause = format!("Its download was answered with {}.", response.status());
            let is_passing = response.status().is_server_error() || response.status() == 429;
            return Err(if is_passing { Trouble::passing(cause) } else { Trouble::lasting(cause) });
        }
        let broke = |error| Trouble::passing(format!("Its download broke off: {}.", http::cause(&error)));
        while let Some(chunk) = response.chunk().await.map_err(broke)? {
            content.extend_from_slice(&chunk);
            check(content.len() as u64)?;
        }
        Ok(content)
    }
}
