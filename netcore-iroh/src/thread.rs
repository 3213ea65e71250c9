//! The thread on which all of the process's iroh endpoints run.
//!
//! Waking up costs iroh far more than one more packet does. So with many guests the thread rests
//! between its turns, and takes their packets in batches. With few it never rests, and delays none.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use netcore::transport::__threaded::LazyThread;

/// From this many guests on, the thread rests.
const CROWD: usize = 32;
/// How long each rest is, and so how much it can delay a packet.
const REST: Duration = Duration::from_millis(1);

/// The guests of all the process's hosts.
static GUESTS: AtomicUsize = AtomicUsize::new(0);

pub(crate) static THREAD: LazyThread =
    LazyThread::new("netcore-iroh", |runtime| runtime.on_thread_park(rest_if_crowded));

/// Runs a host's link, and counts its guest meanwhile. A host lets each link run to its end.
pub(crate) async fn count_guest(link: impl Future<Output = ()>) {
    GUESTS.fetch_add(1, Ordering::Relaxed);
    link.await;
    GUESTS.fetch_sub(1, Ordering::Relaxed);
}

/// Runs when the thread has done all its work, before it waits for more.
fn rest_if_crowded() {
    if GUESTS.load(Ordering::Relaxed) >= CROWD {
        std::thread::sleep(REST);
    }
}
