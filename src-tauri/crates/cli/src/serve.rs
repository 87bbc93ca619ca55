use std::path::Path;

use sconce_engine::Holder;
use sconce_gateway::host::{self, Claim, logs};
use sconce_gateway::{Listen, Server};
use sconce_model::{Error, ErrorCode, Result};

use crate::{holder, system_failure, terminal};

/// glibc gives each new thread a heap of its own, and each keeps what was freed in it. Those that reading
/// the folder made are enough; with fewer, the readers would have waited for each other.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator has no safe interface")]
fn make_no_more_heaps() {
    // SAFETY: it only sets a number, under the allocator's own lock.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

pub async fn run(folder: &Path, listen: Listen) -> Result<()> {
    let asked_to_end = host::asked_to_end().map_err(system_failure)?;
    let engine = match holder::claim(folder)? {
        Claim::Ours(engine) => engine,
        Claim::Theirs(instance) => {
            let holder = match instance.holder {
                Holder::Window => "The Sconce window",
                Holder::Serve => "Another `sconce serve`",
                Holder::Chat => "`sconce chat`",
            };
            let message =
                format!("{holder} (process {}) is using {}. End it first.", instance.pid, folder.display());
            return Err(Error::new(ErrorCode::Locked, message));
        }
    };
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    make_no_more_heaps();
    logs::start();
    logs::keep_in(folder)?;
    let server = Server::open(&engine, Holder::Serve).await?;
    let listening = server.listen(listen).await;
    if let Ok(url) = &listening {
        server.start();
        terminal::line(&format!("listening on {url}"));
        tokio::select! {
            _ = asked_to_end => {}
            () = server.wanted_elsewhere() => terminal::aside("The window has taken over."),
        }
    }
    server.close().await;
    listening.map(drop)
}
