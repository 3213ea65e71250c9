//! The one settings type for limits.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::{ConnectionLimits, End, Rates};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// What the other end of a connection may cost this one. Give it to `Game::limits`.
///
/// The defaults are above what real games need. Past a limit, the connection ends with
/// `DisconnectReason::OverLimit`. An honest sender learns the receiver's rates as it joins, and keeps
/// within them. The limits on values and on reassembly must be the same on both ends.
///
/// ```
/// # use netcore_runtime::limits::Limits;
/// let limits = Limits::new().connections(64).connections_per_address(8).value_bytes(64 << 10);
/// assert_ne!(limits, Limits::default());
/// ```
///
/// A method panics, with the cause, when given a number that makes no sense.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    pub(crate) connection_limits: ConnectionLimits,
    pub(crate) hello_timeout: Option<Duration>,
    pub(crate) credential_bytes: usize,
    pub(crate) login_timeout: Duration,
    pub(crate) load_timeout: Option<Duration>,
    pub(crate) local_players: u8,
    pub(crate) client_packets_per_second: u32,
    pub(crate) client_bytes_per_second: u32,
    pub(crate) client_calls_per_second: u32,
    pub(crate) client_memory_per_second: u32,
    pub(crate) server_packets_per_second: u32,
    pub(crate) server_bytes_per_second: u32,
    pub(crate) value_bytes: usize,
    pub(crate) value_memory: usize,
    pub(crate) value_depth: u32,
    pub(crate) reassembly_bytes: usize,
    pub(crate) reliable_queue_bytes: usize,
    pub(crate) replicated_objects: usize,
    pub(crate) replicated_memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

impl Limits {
    /// The defaults, which each method states.
    pub const fn new() -> Self {
        Self {
            connection_limits: ConnectionLimits {
                connections: 8192,
                joining: 1024,
                connections_per_address: None,
                joining_per_address: None,
            },
            hello_timeout: None,
            credential_bytes: 16 * KIB,
            login_timeout: Duration::from_secs(15),
            load_timeout: None,
            local_players: 4,
            client_packets_per_second: 2000,
            client_bytes_per_second: 1 << 20,
            client_calls_per_second: 10_000,
            client_memory_per_second: 16 << 20,
            server_packets_per_second: 100_000,
            server_bytes_per_second: 128 << 20,
            value_bytes: 4 * MIB,
            value_memory: 64 * MIB,
            value_depth: 128,
            reassembly_bytes: 64 * MIB,
            reliable_queue_bytes: 8 * MIB,
            replicated_objects: 1 << 20,
            replicated_memory: 512 * MIB,
        }
    }

    /// How many connections a server takes, those that are joining included: 8,192 by default. To
    /// limit players, use `GameSession`.
    #[track_caller]
    pub fn connections(mut self, count: usize) -> Self {
        self.connection_limits.connections = at_least("connections", count, 1);
        self
    }

    /// How many connections may come from one IPv4 address or one IPv6 /64, and how many may have
    /// one `PeerIdentity`. By default 256, and any number from loopback. A number that is set holds
    /// for loopback too.
    #[track_caller]
    pub fn connections_per_address(mut self, count: usize) -> Self {
        self.connection_limits.connections_per_address =
            Some(at_least("connections_per_address", count, 1));
        self
    }

    /// How many connections may have yet to log in: 1,024 by default.
    #[track_caller]
    pub fn joining(mut self, count: usize) -> Self {
        self.connection_limits.joining = at_least("joining", count, 1);
        self
    }

    /// How many of those may come from one address. By default 128, and any number from loopback. A
    /// number that is set holds for loopback too.
    #[track_caller]
    pub fn joining_per_address(mut self, count: usize) -> Self {
        self.connection_limits.joining_per_address =
            Some(at_least("joining_per_address", count, 1));
        self
    }

    /// How long a new connection may take to pass the schema check and say who it is, and then to
    /// bring each credential. By default, three times `Game::timeout`.
    #[track_caller]
    pub fn hello_timeout(mut self, timeout: Duration) -> Self {
        self.hello_timeout = Some(at_least("hello_timeout", timeout, Duration::from_millis(1)));
        self
    }

    /// How long a credential a server takes: 16 KiB by default, and at most 128 KiB.
    #[track_caller]
    pub fn credential_bytes(mut self, bytes: usize) -> Self {
        self.credential_bytes = within("credential_bytes", bytes, 0..=128 * KIB);
        self
    }

    /// How long `pre_login` may take to answer: 15 s by default. For an exclusive account, that
    /// includes the wait for its saves, and `load_profile`.
    pub fn login_timeout(mut self, timeout: Duration) -> Self {
        self.login_timeout = timeout;
        self
    }

    /// How long a client may take to load a map. By default, three times `Game::timeout`.
    #[track_caller]
    pub fn load_timeout(mut self, timeout: Duration) -> Self {
        self.load_timeout = Some(at_least("load_timeout", timeout, Duration::from_millis(1)));
        self
    }

    /// How many players may share one machine: 4 by default. With 1 there is no split screen.
    #[track_caller]
    pub fn local_players(mut self, count: u8) -> Self {
        self.local_players = at_least("local_players", count, 1);
        self
    }

    /// How many packets a server takes from a client in a second: 2,000 by default, and at least 30.
    #[track_caller]
    pub fn client_packets_per_second(mut self, count: u32) -> Self {
        self.client_packets_per_second =
            at_least("client_packets_per_second", count, Rates::LEAST.packets);
        self
    }

    /// What `client_packets_per_second` was given, for the built-in transport.
    #[doc(hidden)]
    pub fn packets_from_client(&self) -> u32 {
        self.client_packets_per_second
    }

    /// What `client_bytes_per_second` was given, for the built-in transport.
    #[doc(hidden)]
    pub fn bytes_from_client(&self) -> u32 {
        self.client_bytes_per_second
    }

    /// How many bytes a server takes from a client in a second: 1 MiB by default, and at least 4 KiB.
    #[track_caller]
    pub fn client_bytes_per_second(mut self, bytes: u32) -> Self {
        self.client_bytes_per_second =
            at_least("client_bytes_per_second", bytes, Rates::LEAST.bytes);
        self
    }

    /// How many reliable calls of a client a server runs in a second, and how many unreliable ones:
    /// 10,000 each by default, and at least 10. Further reliable calls wait.
    #[track_caller]
    pub fn client_calls_per_second(mut self, count: u32) -> Self {
        self.client_calls_per_second =
            at_least("client_calls_per_second", count, Rates::LEAST.calls);
        self
    }

    /// How many bytes of memory the arguments of a client's calls may decode to in a second: 16 MiB
    /// by default, and at least 4 KiB. Further reliable calls wait, and unreliable ones are dropped.
    #[track_caller]
    pub fn client_memory_per_second(mut self, bytes: u32) -> Self {
        self.client_memory_per_second = at_least("client_memory_per_second", bytes, 4096);
        self
    }

    /// How many packets a client takes from its server in a second: 100,000 by default, and at
    /// least 30.
    #[track_caller]
    pub fn server_packets_per_second(mut self, count: u32) -> Self {
        self.server_packets_per_second =
            at_least("server_packets_per_second", count, Rates::LEAST.packets);
        self
    }

    /// How many bytes a client takes from its server in a second: 128 MiB by default, and at least
    /// 4 KiB.
    #[track_caller]
    pub fn server_bytes_per_second(mut self, bytes: u32) -> Self {
        self.server_bytes_per_second =
            at_least("server_bytes_per_second", bytes, Rates::LEAST.bytes);
        self
    }

    /// How many bytes one field, or one call's arguments, may take on the wire: from 4 KiB to the
    /// default of 4 MiB.
    #[track_caller]
    pub fn value_bytes(mut self, bytes: usize) -> Self {
        self.value_bytes = within("value_bytes", bytes, 4 * KIB..=4 * MIB);
        self
    }

    /// How many bytes of memory one field, or one call's arguments, may decode to: from 4 KiB to the
    /// default of 64 MiB.
    #[track_caller]
    pub fn value_memory(mut self, bytes: usize) -> Self {
        self.value_memory = within("value_memory", bytes, 4 * KIB..=64 * MIB);
        self
    }

    /// How deep boxes and containers may nest in a value, a serde one too: from 8 to the default
    /// of 128.
    #[track_caller]
    pub fn value_depth(mut self, depth: u32) -> Self {
        self.value_depth = within("value_depth", depth, 8..=128);
        self
    }

    /// The largest thing that is put together from fragments, which is a call or the state of one
    /// actor with its subobjects: from 64 KiB to the default of 64 MiB. No value may be larger.
    #[track_caller]
    pub fn reassembly_bytes(mut self, bytes: usize) -> Self {
        self.reassembly_bytes = within("reassembly_bytes", bytes, 64 * KIB..=64 * MIB);
        self
    }

    /// How many bytes of reliable calls may wait on a connection: 8 MiB by default, and from 1 KiB
    /// to 256 MiB.
    #[track_caller]
    pub fn reliable_queue_bytes(mut self, bytes: usize) -> Self {
        self.reliable_queue_bytes = within("reliable_queue_bytes", bytes, KIB..=256 * MIB);
        self
    }

    /// How many actors and subobjects a client takes from its server: 1,048,576 by default.
    #[track_caller]
    pub fn replicated_objects(mut self, count: usize) -> Self {
        self.replicated_objects = at_least("replicated_objects", count, 1);
        self
    }

    /// How many bytes of memory a client gives to what its server has sent: 512 MiB by default, and
    /// at least 64 KiB.
    #[track_caller]
    pub fn replicated_memory(mut self, bytes: usize) -> Self {
        self.replicated_memory = at_least("replicated_memory", bytes, 64 * KIB);
        self
    }
}

#[doc(hidden)]
impl From<&Limits> for ConnectionLimits {
    fn from(limits: &Limits) -> Self {
        limits.connection_limits
    }
}

impl Rates {
    pub(crate) fn of(sender: End, limits: &Limits) -> Self {
        match sender {
            End::Client => Self {
                packets: limits.client_packets_per_second,
                bytes: limits.client_bytes_per_second,
                calls: limits.client_calls_per_second,
            },
            End::Server => Self {
                packets: limits.server_packets_per_second,
                bytes: limits.server_bytes_per_second,
                calls: u32::MAX,
            },
        }
    }
}

#[track_caller]
fn at_least<T: PartialOrd + std::fmt::Debug>(name: &str, value: T, least: T) -> T {
    assert!(value >= least, "a `Limits::{name}` of {value:?} is too low: give at least {least:?}");
    value
}

#[track_caller]
fn within<T: PartialOrd + std::fmt::Debug>(name: &str, value: T, range: RangeInclusive<T>) -> T {
    let least = range.start();
    let most = range.end();
    assert!(
        range.contains(&value),
        "a `Limits::{name}` of {value:?} is out of range: give from {least:?} to {most:?}"
    );
    value
}
