//! One connection as the game sees it, and the mailbox that it shares with the network thread.
//!
//! Both queues are bounded for each peer, so a slow or flooding peer harms only itself, and for
//! all peers together, so that many such peers do little harm. No lock is held while game
//! code or quinn runs.

use std::mem;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::{Bytes, BytesMut};
use tokio::sync::{Notify, oneshot};

use super::batch::Batch;
use crate::transport::{MAX_DATAGRAM_LEN, MAX_FAREWELL_LEN, TransportError};

/// Datagrams that may wait for the game. Later ones are dropped.
pub(super) const INBOX_LIMIT: usize = 2048;
/// Datagrams that may wait to be sent. `room` counts down from this.
pub(super) const OUTBOX_LIMIT: usize = 1024;
/// What is left of that limit while all peers together have [`ALL_OUTBOXES_LIMIT`] waiting.
const CROWDED_OUTBOX_LIMIT: usize = 16;
const ALL_OUTBOXES_LIMIT: usize = 32 << 10;
/// What an inbox can always hold. More comes out of [`OVERFLOW_BYTES`], which all share.
const OWN_INBOX_BYTES: usize = 16 << 10;
const OVERFLOW_BYTES: usize = 32 << 20;
/// Outgoing datagrams are cut from blocks of this size, each reused once it is sent.
const BLOCK_BYTES: usize = 8 * 1024;

/// The outcome of a handshake.
pub(super) type Arrival = Result<Peer, TransportError>;

/// How a link ended, when this side did not close it.
pub(super) enum Ending {
    Closed(Bytes),
    Failed(TransportError),
}

/// The bytes that a transport's inboxes have taken beyond their own since they were last emptied.
#[derive(Default)]
pub(super) struct Overflow(AtomicUsize);

impl Overflow {
    fn take(&self, bytes: usize) -> bool {
        // Only the network thread adds.
        let fits = self.0.load(Ordering::Relaxed) + bytes <= OVERFLOW_BYTES;
        if fits {
            self.0.fetch_add(bytes, Ordering::Relaxed);
        }
        fits
    }

    pub(super) fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

/// How many datagrams may wait for each peer, when `unsent` do for all.
pub(super) fn outbox_limit(unsent: usize) -> usize {
    if unsent < ALL_OUTBOXES_LIMIT { OUTBOX_LIMIT } else { CROWDED_OUTBOX_LIMIT }
}

#[derive(Default)]
struct Queues {
    inbox: Batch,
    outbox: Vec<Bytes>,
    ending: Option<Ending>,
}

#[derive(Default)]
pub(super) struct Mailbox {
    queues: Mutex<Queues>,
    /// Datagrams that were posted, and that quinn has not yet accepted.
    unsent: AtomicUsize,
    bell: Notify,
    overflow: Arc<Overflow>,
}

impl Mailbox {
    pub(super) fn new(overflow: Arc<Overflow>) -> Self {
        Self { overflow, ..Self::default() }
    }

    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Wakes [`take_outbox`](Self::take_outbox).
    pub(super) fn ring(&self) {
        self.bell.notify_one();
    }

    /// Waits for the bell, then trades `empty` for what was posted.
    pub(super) async fn take_outbox(&self, empty: &mut Vec<Bytes>) {
        self.bell.notified().await;
        mem::swap(&mut self.queues().outbox, empty);
    }

    pub(super) fn unsent(&self) -> usize {
        self.unsent.load(Ordering::Relaxed)
    }

    pub(super) fn count_sent(&self) {
        self.unsent.fetch_sub(1, Ordering::Relaxed);
    }

    pub(super) fn deliver(&self, datagram: &[u8]) {
        let inbox = &mut self.queues().inbox;
        let len = datagram.len();
        if inbox.len() < INBOX_LIMIT
            && len <= MAX_DATAGRAM_LEN
            && (inbox.bytes() + len <= OWN_INBOX_BYTES || self.overflow.take(len))
        {
            inbox.push(datagram);
        }
    }

    pub(super) fn end(&self, ending: Ending) {
        self.queues().ending = Some(ending);
    }
}

/// The game's end of a link. Dropping it closes the link, after what is queued has been sent.
pub(super) struct Peer {
    pub(super) address: SocketAddr,
    mailbox: Arc<Mailbox>,
    staged: Vec<Bytes>,
    block: BytesMut,
    farewell: Option<oneshot::Sender<Vec<u8>>>,
}

impl Peer {
    pub(super) fn new(
        address: SocketAddr,
        mailbox: Arc<Mailbox>,
        farewell: oneshot::Sender<Vec<u8>>,
    ) -> Self {
        Self {
            address,
            mailbox,
            staged: Vec::new(),
            block: BytesMut::new(),
            farewell: Some(farewell),
        }
    }

    /// Replaces `batch` with what has arrived. After an ending, nothing more will.
    pub(super) fn collect(&self, batch: &mut Batch) -> Option<Ending> {
        batch.clear();
        let mut queues = self.mailbox.queues();
        mem::swap(&mut queues.inbox, batch);
        queues.ending.take()
    }

    pub(super) fn unsent(&self) -> usize {
        self.staged.len() + self.mailbox.unsent()
    }

    /// Keeps a datagram for the next [`post`](Self::post).
    pub(super) fn stage(&mut self, datagram: &[u8]) {
        let len = datagram.len();
        if self.block.capacity() < len {
            self.block.reserve(BLOCK_BYTES);
        }
        self.block.extend_from_slice(datagram);
        self.staged.push(self.block.split().freeze());
    }

    /// Moves the staged datagrams to the outbox. Returns the mailbox if its bell must be rung,
    /// which is not so when earlier datagrams still wait there.
    pub(super) fn post(&mut self) -> Option<Arc<Mailbox>> {
        if self.staged.is_empty() {
            return None;
        }
        self.mailbox.unsent.fetch_add(self.staged.len(), Ordering::Relaxed);
        let outbox = &mut self.mailbox.queues().outbox;
        let was_empty = outbox.is_empty();
        outbox.append(&mut self.staged);
        was_empty.then(|| self.mailbox.clone())
    }

    pub(super) fn close(mut self, farewell: &[u8]) {
        self.finish(&farewell[..farewell.len().min(MAX_FAREWELL_LEN)]);
    }

    fn finish(&mut self, farewell: &[u8]) {
        if let Some(mailbox) = self.post() {
            mailbox.ring();
        }
        if let Some(sender) = self.farewell.take() {
            // An error means that the link has ended already.
            let _ = sender.send(farewell.to_vec());
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.finish(&[]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_inboxes_are_bounded_in_sum_and_leave_each_other_its_own() {
        let overflow = Arc::new(Overflow::default());
        let fill = || {
            let mailbox = Mailbox::new(overflow.clone());
            (0..INBOX_LIMIT).for_each(|_| mailbox.deliver(&[0; 1024]));
            mailbox.queues().inbox.bytes()
        };
        assert_eq!((0..40).map(|_| fill()).sum::<usize>(), OVERFLOW_BYTES + 40 * OWN_INBOX_BYTES);
        assert_eq!(fill(), OWN_INBOX_BYTES);
        overflow.reset();
        assert_eq!(fill(), INBOX_LIMIT * 1024);
    }
}
