//! How many may be connected, in all and from one place.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};

use super::Limit;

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

/// One connection's place in a [`ConnectionCount`].
#[derive(Debug)]
pub(crate) struct ConnectionPermit {
    group: Option<AddressGroup>,
    is_joining: bool,
}

/// A server's count of its connections.
#[derive(Debug, Default)]
pub(crate) struct ConnectionCount {
    all: Count,
    by_group: HashMap<AddressGroup, Count>,
}

impl ConnectionCount {
    /// Counts a new connection as joining, if there is room. Its transport may know no address.
    pub(crate) fn enter(
        &mut self,
        address: Option<IpAddr>,
        limits: &ConnectionLimits,
    ) -> Result<ConnectionPermit, Limit> {
        let group = address.map(AddressGroup::of);
        let check = |count, most, limit| if count < most { Ok(()) } else { Err(limit) };
        if let Some((&group, near)) = group.and_then(|group| self.by_group.get_key_value(&group)) {
            check(near.connections, limits.connections_from(group), Limit::ConnectionsPerAddress)?;
            check(near.joining, limits.joining_from(group), Limit::JoiningPerAddress)?;
        }
        check(self.all.connections, limits.connections, Limit::Connections)?;
        check(self.all.joining, limits.joining, Limit::Joining)?;
        self.recount(group, |count| {
            count.connections += 1;
            count.joining += 1;
        });
        Ok(ConnectionPermit { group, is_joining: true })
    }

    pub(crate) fn finish_joining(&mut self, pass: &mut ConnectionPermit) {
        if std::mem::take(&mut pass.is_joining) {
            self.recount(pass.group, |count| count.joining -= 1);
        }
    }

    pub(crate) fn leave(&mut self, mut pass: ConnectionPermit) {
        self.finish_joining(&mut pass);
        self.recount(pass.group, |count| count.connections -= 1);
    }

    fn recount(&mut self, group: Option<AddressGroup>, change: impl Fn(&mut Count)) {
        change(&mut self.all);
        let Some(group) = group else { return };
        let count = self.by_group.entry(group).or_default();
        change(count);
        if count.connections == 0 {
            self.by_group.remove(&group);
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
