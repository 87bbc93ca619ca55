//! Call these inside a runtime. They listen from the call on, before they are awaited.

use std::io;

#[cfg(unix)]
pub fn asked_to_end() -> io::Result<impl Future<Output = Option<()>>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            signal = terminate.recv() => signal,
            signal = interrupt.recv() => signal,
        }
    })
}

#[cfg(windows)]
pub fn asked_to_end() -> io::Result<impl Future<Output = Option<()>>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await })
}
