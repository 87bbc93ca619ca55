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
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut stop, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            signal = interrupt.recv() => signal,
            signal = stop.recv() => signal,
            signal = close.recv() => signal,
        }
    })
}
