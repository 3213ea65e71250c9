//! Moves datagrams between one socket and a connection's mailbox.
//!
//! Reading and writing run side by side, so that a full socket never stops the acknowledgements
//! from being read.

use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::Notify;
use tokio::time::sleep_until;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::socket::Socket;
use super::throttle::Pace;
use crate::transport::TransportError;
use crate::transport::framing::{
    BATCH_DATAGRAMS, Frame, HEARTBEAT, REPLACED, SendWindow, Ticket, malformed, stall_after,
};
use crate::transport::threaded::peer::{LinkEnding, Mailbox};

pub(super) type Writer = SplitSink<Socket, Message>;
pub(super) type Reader = SplitStream<Socket>;

/// A browser answers a ping even while its page is too busy to acknowledge a batch.
const MOST_BETWEEN_PINGS: Duration = Duration::from_secs(5);

/// What only a server's end does.
#[derive(Clone, Copy)]
pub(super) struct ServerDuties {
    pub(super) ticket: Ticket,
    /// How many messages are read in a second.
    pub(super) message_rate: u64,
    pub(super) timeout: Duration,
}

struct SocketState {
    window: SendWindow,
    received_batches: u32,
    last_heard: Instant,
    is_broken: bool,
}

pub(super) struct Exchange<'a> {
    mailbox: &'a Mailbox,
    duties: Option<ServerDuties>,
    state: Mutex<SocketState>,
    ack_is_due: Notify,
}

pub(super) fn message(frame: &Frame<'_>) -> Message {
    Message::binary(frame.write())
}

impl<'a> Exchange<'a> {
    pub(super) fn new(mailbox: &'a Mailbox, duties: Option<ServerDuties>) -> Self {
        let now = Instant::now();
        let window = SendWindow::new(now);
        mailbox.set_window(window.room(now));
        let state = SocketState { window, received_batches: 0, last_heard: now, is_broken: false };
        Self { mailbox, duties, state: Mutex::new(state), ack_is_due: Notify::new() }
    }

    fn state(&self) -> MutexGuard<'_, SocketState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn last_heard(&self) -> Instant {
        self.state().last_heard
    }

    pub(super) fn is_broken(&self) -> bool {
        self.state().is_broken
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.state().window.round_trip()
    }

    /// Whether a client should look for a new socket.
    pub(super) fn is_stalled(&self) -> bool {
        self.is_broken() || self.last_heard().elapsed() >= stall_after(self.round_trip())
    }

    /// Returns how the peer has ended the connection, or `None` if only this socket has broken.
    pub(super) async fn run(&self, writer: &mut Writer, reader: &mut Reader) -> Option<LinkEnding> {
        let write = async {
            // After a failed write the peer's farewell may still be there to read.
            _ = self.write(writer).await;
            std::future::pending().await
        };
        let ending = tokio::select! {
            ending = self.read(reader) => ending,
            never = write => never,
        };
        self.state().is_broken = true;
        self.mailbox.set_window(0);
        ending
    }

    async fn read(&self, reader: &mut Reader) -> Option<LinkEnding> {
        let mut pace = self.duties.map(|duties| Pace::new(duties.message_rate));
        loop {
            let message = match reader.next().await? {
                Ok(message) => message,
                Err(Error::Capacity(_)) => return Some(LinkEnding::Failed(malformed())),
                Err(_) => return None,
            };
            self.state().last_heard = Instant::now();
            match message {
                Message::Binary(bytes) => {
                    if let Some(ending) = self.take_in(&bytes) {
                        return Some(ending);
                    }
                }
                Message::Ping(_) | Message::Pong(_) => {}
                Message::Close(Some(close)) if u16::from(close.code) == REPLACED => return None,
                // Without a farewell, it is the browser that closes, for a page that is gone.
                Message::Close(_) if self.duties.is_some() => {
                    return Some(LinkEnding::Failed(TransportError::PageClosed));
                }
                Message::Close(_) => return None,
                Message::Text(_) | Message::Frame(_) => {
                    return Some(LinkEnding::Failed(malformed()));
                }
            }
            if let Some(resume_at) = pace.as_mut().and_then(|pace| pace.spend(1)) {
                sleep_until(resume_at).await;
            }
        }
    }

    fn take_in(&self, bytes: &[u8]) -> Option<LinkEnding> {
        match Frame::read(bytes) {
            Some(Frame::Batch(datagrams)) => {
                for datagram in datagrams {
                    self.mailbox.deliver(datagram);
                }
                let mut state = self.state();
                state.received_batches = state.received_batches.wrapping_add(1);
                self.ack_is_due.notify_one();
            }
            Some(Frame::Ack(count)) if self.state().window.on_ack(Instant::now(), count) => {
                self.publish_room();
            }
            Some(Frame::Farewell(bytes)) => {
                return Some(LinkEnding::Closed(Bytes::copy_from_slice(bytes)));
            }
            _ => return Some(LinkEnding::Failed(malformed())),
        }
        None
    }

    /// Tells the game's end how much it may send, and returns that.
    fn publish_room(&self) -> usize {
        let room = self.state().window.room(Instant::now());
        self.mailbox.set_window(room);
        room
    }

    async fn write(&self, writer: &mut Writer) -> Result<Infallible, Error> {
        let mut datagrams = Vec::new();
        let mut last_batch = Instant::now();
        let mut last_ping = Instant::now();
        loop {
            // The window shuts as time passes, with no event to say so.
            let now = Instant::now();
            let overdue_at = self.state().window.overdue_at();
            let deadlines = overdue_at.into_iter().chain([last_batch + HEARTBEAT]);
            let wake_at = deadlines.filter(|&at| at > now).min().unwrap_or(now + HEARTBEAT);
            tokio::select! {
                () = self.mailbox.take_outbox(&mut datagrams) => {
                    last_batch = Instant::now();
                    self.feed_batches(writer, &mut datagrams).await?;
                }
                () = self.ack_is_due.notified() => {
                    let count = self.state().received_batches;
                    writer.feed(message(&Frame::Ack(count))).await?;
                }
                () = sleep_until(wake_at.into()) => {}
            }
            let has_room = self.publish_room() > 0;
            if let Some(duties) = self.duties {
                if has_room && last_batch.elapsed() >= HEARTBEAT {
                    last_batch = Instant::now();
                    self.state().window.on_sent(last_batch, 0);
                    writer.feed(message(&Frame::Batch(Vec::new()))).await?;
                }
                if last_ping.elapsed() >= (duties.timeout / 4).min(MOST_BETWEEN_PINGS) {
                    last_ping = Instant::now();
                    writer.feed(Message::Ping(Bytes::new())).await?;
                }
            }
            writer.flush().await?;
        }
    }

    /// Empties `datagrams`. They are counted first, so it is safe to cancel.
    async fn feed_batches(
        &self,
        writer: &mut Writer,
        datagrams: &mut Vec<Bytes>,
    ) -> Result<(), Error> {
        let mut batches = Vec::new();
        for batch in datagrams.chunks(BATCH_DATAGRAMS) {
            self.state().window.on_sent(Instant::now(), batch.len());
            batches.push(message(&Frame::Batch(batch.iter().map(|it| &it[..]).collect())));
        }
        self.publish_room();
        for _ in datagrams.drain(..) {
            self.mailbox.count_sent();
        }
        for batch in batches {
            writer.feed(batch).await?;
        }
        Ok(())
    }

    /// Sends what is queued and the farewell, and waits for the peer to close.
    pub(super) async fn close(
        &self,
        writer: &mut Writer,
        reader: &mut Reader,
        farewell: &[u8],
    ) -> Result<(), Error> {
        let mut datagrams = Vec::new();
        self.mailbox.swap_outbox(&mut datagrams);
        self.feed_batches(writer, &mut datagrams).await?;
        writer.send(message(&Frame::Farewell(farewell))).await?;
        writer.close().await?;
        // To close a socket with unread bytes resets it, which can destroy the farewell.
        while reader.next().await.transpose()?.is_some() {}
        Ok(())
    }
}
