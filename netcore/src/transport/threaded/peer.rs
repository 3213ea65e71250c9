//! One connection as the game sees it, and the mailbox that it shares with the network thread.
//!
//! Both queues are bounded for each peer, so a slow or flooding peer harms only itself, and for
//! all peers together, so that many such peers do little harm. No lock is held while game
//! code or a socket's code runs.

use std::mem;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::{Bytes, BytesMut};
use tokio::sync::{Notify, oneshot};

use super::batch::DatagramBatch;
use crate::transport::{
    MAX_DATAGRAM_LEN, MAX_FAREWELL_LEN, NetworkPath, PeerIdentity, TransportError,
};

/// Datagrams that may wait for the game. Later ones are dropped.
pub(crate) const INBOX_LIMIT: usize = 2048;
/// Datagrams that may wait to be sent. `room` counts down from this.
pub(crate) const OUTBOX_LIMIT: usize = 1024;
/// Replaces [`OUTBOX_LIMIT`] while all peers together have [`ALL_OUTBOXES_LIMIT`] waiting.
const CROWDED_OUTBOX_LIMIT: usize = 16;
const ALL_OUTBOXES_LIMIT: usize = 32 << 10;
/// What an inbox can always hold. More comes out of [`OVERFLOW_BYTES`], which all share.
const OWN_INBOX_BYTES: usize = 16 << 10;
const OVERFLOW_BYTES: usize = 32 << 20;
/// Outgoing datagrams are cut from blocks of this size, each reused once it is sent.
const BLOCK_BYTES: usize = 8 * 1024;

/// The outcome of a handshake.
pub type Arrival = Result<ThreadedPeer, TransportError>;

/// The game's end of a link, and the task that serves it until either side closes.
pub type OpenedLink = (ThreadedPeer, Pin<Box<dyn Future<Output = ()> + Send>>);

/// How a link ended, when this side did not close it.
pub enum LinkEnding {
    Closed(Bytes),
    Failed(TransportError),
}

/// How much of `OVERFLOW_BYTES` a transport's inboxes have used since they were last emptied.
#[derive(Default)]
pub struct InboxOverflow(AtomicUsize);

impl InboxOverflow {
    fn take(&self, bytes: usize) -> bool {
        // Only the network thread adds, so the sum cannot grow between the test and the addition.
        let fits = self.0.load(Ordering::Relaxed) + bytes <= OVERFLOW_BYTES;
        if fits {
            self.0.fetch_add(bytes, Ordering::Relaxed);
        }
        fits
    }

    pub(crate) fn reset(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

/// How many datagrams may wait for each peer, given how many wait for all peers together.
pub(crate) fn outbox_limit(unsent: usize) -> usize {
    if unsent < ALL_OUTBOXES_LIMIT { OUTBOX_LIMIT } else { CROWDED_OUTBOX_LIMIT }
}

#[derive(Default)]
struct Queues {
    inbox: DatagramBatch,
    outbox: Vec<Bytes>,
    ending: Option<LinkEnding>,
    /// How many more datagrams the link wants, if it has a limit of its own.
    window: Option<usize>,
    /// The link's path, if that has changed.
    new_path: Option<NetworkPath>,
}

#[derive(Default)]
pub struct Mailbox {
    queues: Mutex<Queues>,
    /// Datagrams that were posted, and that the link has not yet passed on.
    unsent: AtomicUsize,
    writer_wakeup: Notify,
    overflow: Arc<InboxOverflow>,
}

impl Mailbox {
    pub fn new(overflow: Arc<InboxOverflow>) -> Self {
        Self { overflow, ..Self::default() }
    }

    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Wakes [`take_outbox`](Self::take_outbox).
    pub(crate) fn wake_writer(&self) {
        self.writer_wakeup.notify_one();
    }

    /// Waits for `wake_writer`, then swaps `empty` with the posted datagrams.
    pub async fn take_outbox(&self, empty: &mut Vec<Bytes>) {
        debug_assert!(empty.is_empty(), "the writer has sent all that it took before");
        self.writer_wakeup.notified().await;
        self.swap_outbox(empty);
    }

    pub(crate) fn swap_outbox(&self, empty: &mut Vec<Bytes>) {
        mem::swap(&mut self.queues().outbox, empty);
    }

    pub fn set_window(&self, datagrams: usize) {
        self.queues().window = Some(datagrams);
    }

    pub fn set_path(&self, path: NetworkPath) {
        self.queues().new_path = Some(path);
    }

    pub fn unsent(&self) -> usize {
        self.unsent.load(Ordering::Relaxed)
    }

    pub fn count_sent(&self) {
        let before = self.unsent.fetch_sub(1, Ordering::Relaxed);
        debug_assert!(before > 0, "every sent datagram was counted when it was posted");
    }

    /// Adds a received datagram to the inbox, or drops it if it is too long or finds no room.
    pub fn deliver(&self, datagram: &[u8]) {
        let inbox = &mut self.queues().inbox;
        let len = datagram.len();
        if inbox.len() < INBOX_LIMIT
            && len <= MAX_DATAGRAM_LEN
            && (inbox.bytes() + len <= OWN_INBOX_BYTES || self.overflow.take(len))
        {
            inbox.push(datagram);
        }
    }

    pub fn end(&self, ending: LinkEnding) {
        self.queues().ending = Some(ending);
    }
}

/// The game's end of a link. Dropping it closes the link, after what is queued has been sent.
pub struct ThreadedPeer {
    pub(crate) address: Option<SocketAddr>,
    pub identity: Option<PeerIdentity>,
    pub(crate) path: NetworkPath,
    mailbox: Arc<Mailbox>,
    /// The link's own limit, as of the last `collect`.
    window: usize,
    staged: Vec<Bytes>,
    block: BytesMut,
    farewell: Option<oneshot::Sender<Vec<u8>>>,
}

impl ThreadedPeer {
    pub fn new(
        address: Option<SocketAddr>,
        path: NetworkPath,
        mailbox: Arc<Mailbox>,
        farewell: oneshot::Sender<Vec<u8>>,
    ) -> Self {
        Self {
            // A socket that takes both families gives an IPv4 peer's address in the form of IPv6.
            address: address.map(|address| (address.ip().to_canonical(), address.port()).into()),
            identity: None,
            path,
            mailbox,
            window: usize::MAX,
            staged: Vec::new(),
            block: BytesMut::new(),
            farewell: Some(farewell),
        }
    }

    /// Replaces `batch` with what has arrived. After an ending, nothing more will.
    pub(crate) fn collect(&mut self, batch: &mut DatagramBatch) -> Option<LinkEnding> {
        batch.clear();
        let mut queues = self.mailbox.queues();
        mem::swap(&mut queues.inbox, batch);
        self.window = queues.window.unwrap_or(usize::MAX);
        self.path = queues.new_path.take().unwrap_or(self.path);
        queues.ending.take()
    }

    /// How many more datagrams may be staged, if `limit` may wait.
    pub(crate) fn room(&self, limit: usize) -> usize {
        limit.min(self.window).saturating_sub(self.unsent())
    }

    pub(crate) fn unsent(&self) -> usize {
        self.staged.len() + self.mailbox.unsent()
    }

    /// Keeps a datagram for the next [`post`](Self::post).
    pub(crate) fn stage(&mut self, datagram: &[u8]) {
        let len = datagram.len();
        if self.block.capacity() < len {
            self.block.reserve(BLOCK_BYTES);
        }
        self.block.extend_from_slice(datagram);
        self.staged.push(self.block.split().freeze());
    }

    /// Moves the staged datagrams to the outbox. Returns the mailbox if its writer must be woken.
    /// If earlier datagrams still wait there, the writer has been woken for those already.
    pub(crate) fn post(&mut self) -> Option<Arc<Mailbox>> {
        if self.staged.is_empty() {
            return None;
        }
        self.mailbox.unsent.fetch_add(self.staged.len(), Ordering::Relaxed);
        let outbox = &mut self.mailbox.queues().outbox;
        let was_empty = outbox.is_empty();
        outbox.append(&mut self.staged);
        was_empty.then(|| self.mailbox.clone())
    }

    pub(crate) fn close(mut self, farewell: &[u8]) {
        self.finish(&farewell[..farewell.len().min(MAX_FAREWELL_LEN)]);
    }

    fn finish(&mut self, farewell: &[u8]) {
        if let Some(mailbox) = self.post() {
            mailbox.wake_writer();
        }
        if let Some(sender) = self.farewell.take() {
            // An error means that the link has ended already.
            let _ = sender.send(farewell.to_vec());
        }
    }
}

impl Drop for ThreadedPeer {
    fn drop(&mut self) {
        self.finish(&[]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_inboxes_are_bounded_in_sum_and_leave_each_other_its_own() {
        let overflow = Arc::new(InboxOverflow::default());
        let fill = || {
            let mailbox = Mailbox::new(overflow.clone());
            for _ in 0..INBOX_LIMIT {
                mailbox.deliver(&[0; 1024]);
            }
            mailbox.queues().inbox.bytes()
        };
        assert_eq!((0..40).map(|_| fill()).sum::<usize>(), OVERFLOW_BYTES + 40 * OWN_INBOX_BYTES);
        assert_eq!(fill(), OWN_INBOX_BYTES);
        overflow.reset();
        assert_eq!(fill(), INBOX_LIMIT * 1024);
    }
}
