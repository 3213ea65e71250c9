//! How many may be connected, in all and from one place.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};

use super::{Limit, PeerIdentity};

const CONNECTIONS_PER_ADDRESS: usize = 256;
const JOINING_PER_ADDRESS: usize = 128;

/// The addresses that count as one: an IPv4 address, or the /64 that one IPv6 subscriber is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressGroup(IpAddr);

impl AddressGroup {
    /// The group of an address. An IPv4 address that is mapped into IPv6 is that IPv4 address.
    pub fn of(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(v6) if !v6.is_loopback() => {
                Ipv6Addr::from_bits(v6.to_bits() & (u128::MAX << 64)).into()
            }
            whole => whole,
        })
    }
}

/// The part of [`Limits`](super::Limits) that a transport can enforce too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ConnectionLimits {
    /// As `Limits::connections`.
    pub connections: usize,
    /// As `Limits::joining`.
    pub joining: usize,
    pub(super) connections_per_address: Option<usize>,
    pub(super) joining_per_address: Option<usize>,
}

impl ConnectionLimits {
    /// The most connections from one place.
    pub fn connections_from(&self, group: AddressGroup) -> usize {
        self.connections_per_address.unwrap_or(unless_loopback(group, CONNECTIONS_PER_ADDRESS))
    }

    /// The most connections from one place that have yet to log in.
    pub fn joining_from(&self, group: AddressGroup) -> usize {
        self.joining_per_address.unwrap_or(unless_loopback(group, JOINING_PER_ADDRESS))
    }

    fn of_source(&self, source: &Source) -> Count {
        match *source {
            Source::Address(group) => Count {
                connections: self.connections_from(group),
                joining: self.joining_from(group),
            },
            Source::Identity(_) => Count {
                connections: self.connections_per_address.unwrap_or(CONNECTIONS_PER_ADDRESS),
                joining: self.joining_per_address.unwrap_or(JOINING_PER_ADDRESS),
            },
            Source::NoAddress => {
                Count { connections: usize::MAX, joining: self.joining.div_ceil(2) }
            }
        }
    }
}

/// Bots, tests and a proxy on the server's own machine all come from loopback.
fn unless_loopback(group: AddressGroup, default: usize) -> usize {
    if group.0.is_loopback() { usize::MAX } else { default }
}

#[derive(Debug, Clone, Copy, Default)]
struct Count {
    connections: usize,
    joining: usize,
}

/// What a connection is counted under, beside the total.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Source {
    Address(AddressGroup),
    Identity(PeerIdentity),
    /// All that have an identity alone. A key may cost nothing to make, so these share half of the
    /// places for joining, and cannot keep the others out.
    NoAddress,
}

/// One connection's place in a [`ConnectionCount`].
#[derive(Debug)]
pub(crate) struct ConnectionPermit {
    sources: Vec<Source>,
    is_joining: bool,
}

/// A server's count of its connections.
#[derive(Debug, Default)]
pub(crate) struct ConnectionCount {
    all: Count,
    by_source: HashMap<Source, Count>,
}

impl ConnectionCount {
    /// Counts a new connection as joining, if there is room. Its transport may know neither an
    /// address nor an identity.
    pub(crate) fn enter(
        &mut self,
        address: Option<IpAddr>,
        identity: Option<PeerIdentity>,
        limits: &ConnectionLimits,
    ) -> Result<ConnectionPermit, Limit> {
        let place = match address {
            Some(address) => Some(Source::Address(AddressGroup::of(address))),
            None => identity.is_some().then_some(Source::NoAddress),
        };
        let sources: Vec<_> = identity.map(Source::Identity).into_iter().chain(place).collect();
        let check = |count, most, limit| if count < most { Ok(()) } else { Err(limit) };
        for source in &sources {
            let Some(count) = self.by_source.get(source) else { continue };
            let most = limits.of_source(source);
            let is_shared = *source == Source::NoAddress;
            let joining_limit = if is_shared { Limit::Joining } else { Limit::JoiningPerAddress };
            check(count.connections, most.connections, Limit::ConnectionsPerAddress)?;
            check(count.joining, most.joining, joining_limit)?;
        }
        check(self.all.connections, limits.connections, Limit::Connections)?;
        check(self.all.joining, limits.joining, Limit::Joining)?;
        self.recount(&sources, |count| {
            count.connections += 1;
            count.joining += 1;
        });
        Ok(ConnectionPermit { sources, is_joining: true })
    }

    pub(crate) fn finish_joining(&mut self, pass: &mut ConnectionPermit) {
        if std::mem::take(&mut pass.is_joining) {
            self.recount(&pass.sources, |count| count.joining -= 1);
        }
    }

    pub(crate) fn leave(&mut self, mut pass: ConnectionPermit) {
        self.finish_joining(&mut pass);
        self.recount(&pass.sources, |count| count.connections -= 1);
    }

    fn recount(&mut self, sources: &[Source], change: impl Fn(&mut Count)) {
        change(&mut self.all);
        for source in sources {
            let count = self.by_source.entry(source.clone()).or_default();
            change(count);
            if count.connections == 0 {
                self.by_source.remove(source);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::AddressGroup;

    #[test]
    fn addresses_are_grouped_by_subscriber() {
        let group = |text: &str| AddressGroup::of(text.parse().unwrap());
        assert_eq!(group("2001:db8:0:1::1"), group("2001:db8:0:1:ffff::2"));
        assert_ne!(group("2001:db8:0:1::1"), group("2001:db8:0:2::1"));
        assert_eq!(group("::ffff:192.0.2.1"), group("192.0.2.1"));
        assert_ne!(group("::ffff:192.0.2.1"), group("::ffff:192.0.2.2"));
        assert_ne!(group("::1"), group("::2"));
    }
}
