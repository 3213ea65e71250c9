//! How the commands that run a directory learn that they are to stop.

use std::io;

/// Resolves on Ctrl-C or SIGTERM. We must handle them ourselves, as a container's first process is
/// not ended by a signal that it does not handle.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Never resolves, as the system ends the process on Ctrl-C.
#[cfg(not(unix))]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}
