//! Limits how fast a server reads from one peer. TCP then slows the sender down.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep_until};

/// How much of a second's worth may come at once.
const BURST: Duration = Duration::from_millis(50);

/// So much a second. Whoever is ahead of that waits.
pub(super) struct Pace {
    per_second: f64,
    /// When all that was spent will have been paid for.
    paid_at: Instant,
}

impl Pace {
    pub(super) fn new(per_second: u64) -> Self {
        Self { per_second: per_second as f64, paid_at: Instant::now() }
    }

    /// Returns until when to wait, if this was too much.
    pub(super) fn spend(&mut self, amount: usize) -> Option<Instant> {
        let now = Instant::now();
        self.paid_at =
            self.paid_at.max(now) + Duration::from_secs_f64(amount as f64 / self.per_second);
        (self.paid_at > now + BURST).then(|| self.paid_at - BURST)
    }
}

/// It lies below TLS, so it also bounds the work on bytes that never make a message.
pub(super) struct Throttled {
    stream: TcpStream,
    /// `None` on a client.
    bytes: Option<Pace>,
    pause: Option<Pin<Box<Sleep>>>,
}

impl Throttled {
    pub(super) fn new(stream: TcpStream, bytes_per_second: Option<u64>) -> Self {
        Self { stream, bytes: bytes_per_second.map(Pace::new), pause: None }
    }
}

impl AsyncRead for Throttled {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if let Some(pause) = &mut self.pause {
            ready!(pause.as_mut().poll(context));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        let read = buffer.filled().len() - before;
        let resume_at = self.bytes.as_mut().and_then(|bytes| bytes.spend(read));
        self.pause = resume_at.map(|at| Box::pin(sleep_until(at)));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Throttled {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
