//! Holds one client to the server's limits, and the server to the client's.

use std::time::Duration;

use super::RemoteClient;
use crate::connection::{MAX_PACKET_BYTES, PeerRateLimiter};
use crate::endpoints::game::Setup;
use crate::endpoints::protocol::ServerStage;
use crate::endpoints::server::host::Host;
use crate::limits::{
    ConnectionPermit, End, Limit, Rates, ReceiveLimiter, ReceiveTime, TokenBucket, WireRates,
};
use crate::world::DisconnectReason;

/// Unless the game says otherwise, a client has this many time-outs to say hello, and to load a map.
/// One is too few for a hello on a link that loses half its packets.
const JOINING_TIMEOUTS: u32 = 3;
/// A client's messages other than calls are read at this many bytes a second, and each counts for
/// at least `LEAST_CONTROL_BYTES`.
const CONTROL_BYTES_PER_SECOND: u32 = 64 << 10;
const LEAST_CONTROL_BYTES: usize = 256;

/// How long a client may take to say who it is, and to bring a credential.
pub(super) fn hello_timeout(setup: &Setup) -> Duration {
    setup.limits.hello_timeout.unwrap_or(setup.timeout.saturating_mul(JOINING_TIMEOUTS))
}

pub(super) struct RemoteLimits {
    pub(super) receive_limiter: ReceiveLimiter,
    controls: TokenBucket,
    /// `None` until its first frame, and for one that found no room.
    permit: Option<ConnectionPermit>,
    /// How many bytes of reliable calls both ends let wait for the client.
    pub(super) reliable_limit: usize,
}

impl RemoteLimits {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            receive_limiter: ReceiveLimiter::new(
                End::Client,
                Rates::BEFORE_LOGIN,
                setup.timeout,
                MAX_PACKET_BYTES,
            ),
            controls: TokenBucket::of_receiver(CONTROL_BYTES_PER_SECOND, LEAST_CONTROL_BYTES),
            permit: None,
            reliable_limit: setup.limits.reliable_queue_bytes,
        }
    }

    /// Counts a control message, unless it must wait.
    pub(super) fn admit_control(&mut self, bytes: usize, receive_time: ReceiveTime) -> bool {
        self.controls.refill(receive_time);
        let is_due = self.controls.has_any();
        if is_due {
            self.controls.spend(bytes.max(LEAST_CONTROL_BYTES));
        }
        is_due
    }

    pub(super) fn finish_joining(&mut self, host: &mut Host) {
        if let Some(permit) = &mut self.permit {
            host.connection_count.finish_joining(permit);
        }
    }
}

impl RemoteClient {
    /// Counts a new connection against the server's limits. By now its address is known, if it ever
    /// will be.
    #[inline]
    pub(super) fn take_permit(&mut self, host: &mut Host) {
        if matches!(self.stage, ServerStage::Greeting) && self.limits.permit.is_none() {
            let limits = &host.setup.limits.connection_limits;
            match host.connection_count.enter(self.address(), self.identity(), limits) {
                Ok(permit) => self.limits.permit = Some(permit),
                Err(limit) => self.end(limit.into()),
            }
        }
    }

    pub(crate) fn return_permit(&mut self, host: &mut Host) {
        if let Some(permit) = self.limits.permit.take() {
            host.connection_count.leave(permit);
        }
    }

    /// Holds the server to the limits that the client has named.
    pub(super) fn set_peer_limits(&mut self, rates: WireRates, reliable_queue: u32) {
        self.connection.peer_limiter = PeerRateLimiter::new(Rates::from_wire(rates));
        self.limits.reliable_limit = self.limits.reliable_limit.min(reliable_queue as usize);
    }

    /// Lifts the limits that hold before a login, and returns the client's rates from now on.
    pub(super) fn raise_limits(&mut self, setup: &Setup) -> Rates {
        let rates = Rates::of(End::Client, &setup.limits);
        self.limits.receive_limiter =
            ReceiveLimiter::new(End::Client, rates, setup.timeout, MAX_PACKET_BYTES);
        let channels =
            self.build.as_ref().map_or(setup.channel_count(), |it| it.rpcs.channel_count);
        self.connection.set_reassembly_limits(End::Client, &setup.limits, channels);
        rates
    }

    /// Why the client has taken too long, if it has.
    #[inline]
    pub(super) fn overdue(&self, setup: &Setup, now: Duration) -> Option<DisconnectReason> {
        let limits = &setup.limits;
        let timeout = setup.timeout;
        let is_past = |allowed: Option<Duration>| {
            now.saturating_sub(self.started)
                >= allowed.unwrap_or(timeout.saturating_mul(JOINING_TIMEOUTS))
        };
        match self.stage {
            // It may be silent while it builds the map.
            ServerStage::Loading => is_past(limits.load_timeout).then(|| Limit::LoadTimeout.into()),
            _ if self.connection.is_timed_out(now, timeout) => Some(DisconnectReason::TimedOut),
            ServerStage::Waiting | ServerStage::Playing(_) => None,
            ServerStage::Greeting | ServerStage::Comparing | ServerStage::Greeted => {
                is_past(Some(hello_timeout(setup))).then(|| Limit::HelloTimeout.into())
            }
        }
    }
}
