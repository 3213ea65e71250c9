//! Holds the other end to its rates.
//!
//! What is over a rate is dropped unread, as a link would drop it, so a frame's work stays small. That
//! is no offence yet: a link may hold packets back and deliver them at once, but not for longer than
//! the time-out. Only an end that is further ahead than that is refused.

use std::time::Duration;

use super::{End, Limit, Rates, ReceiveTime, TokenBucket};

/// The least that an end may be ahead by, as the other's time-out may be longer than this one's.
const LEAST_GRACE: Duration = Duration::from_secs(5);

#[derive(Debug)]
struct Gauge {
    taken: TokenBucket,
    dropped: TokenBucket,
    limit: Limit,
}

impl Gauge {
    fn drop(&mut self, amount: usize, now: Duration) -> Result<(), Limit> {
        self.dropped.refill_at(now);
        self.dropped.spend(amount);
        if self.dropped.has_any() { Ok(()) } else { Err(self.limit) }
    }
}

#[derive(Debug)]
pub(crate) struct ReceiveLimiter {
    packets: Gauge,
    bytes: Gauge,
    calls: Gauge,
}

impl ReceiveLimiter {
    pub(crate) fn new(sender: End, rates: Rates, timeout: Duration, packet_bytes: usize) -> Self {
        let gauge = |rate, item, limit| Gauge {
            taken: TokenBucket::of_receiver(rate, item),
            dropped: TokenBucket::of_grace(rate, timeout.max(LEAST_GRACE)),
            limit,
        };
        let (packets, bytes) = match sender {
            End::Client => (Limit::ClientPacketsPerSecond, Limit::ClientBytesPerSecond),
            End::Server => (Limit::ServerPacketsPerSecond, Limit::ServerBytesPerSecond),
        };
        Self {
            packets: gauge(rates.packets, 1, packets),
            bytes: gauge(rates.bytes, packet_bytes, bytes),
            calls: gauge(rates.calls, 1, Limit::ClientCallsPerSecond),
        }
    }

    /// Whether a datagram of `len` bytes is to be read.
    #[inline]
    pub(crate) fn admit(&mut self, receive_time: ReceiveTime, len: usize) -> Result<bool, Limit> {
        self.packets.taken.refill(receive_time);
        self.bytes.taken.refill(receive_time);
        if self.packets.taken.has_any() {
            self.packets.taken.spend(1);
            if self.bytes.taken.has_any() {
                self.bytes.taken.spend(len);
                return Ok(true);
            }
        } else {
            self.packets.drop(1, receive_time.now)?;
        }
        self.bytes.drop(len, receive_time.now).map(|()| false)
    }

    /// How many unreliable calls the next datagram may bring.
    #[inline]
    pub(crate) fn room_for_calls(&mut self, receive_time: ReceiveTime) -> usize {
        self.calls.taken.refill(receive_time);
        self.calls.taken.left()
    }

    /// Counts the unreliable calls of a datagram, of which those past the room were dropped.
    #[inline]
    pub(crate) fn count_calls(&mut self, count: usize, now: Duration) -> Result<(), Limit> {
        let taken = count.min(self.calls.taken.left());
        self.calls.taken.spend(taken);
        if taken == count { Ok(()) } else { self.calls.drop(count - taken, now) }
    }
}
