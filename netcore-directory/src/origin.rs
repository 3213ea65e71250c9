//! Who a request is from, and so where its session may be listed.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;
use netcore::session::Listing;

use crate::Config;
use crate::refusal::Refused;

/// What the limits count as one address: one customer commonly has a whole IPv6 /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subnet(IpAddr);

impl Subnet {
    pub(crate) fn of(ip: IpAddr) -> Self {
        match ip {
            IpAddr::V4(_) => Self(ip),
            IpAddr::V6(ip) => Self(Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()),
        }
    }

    /// For IPv6 the /48, which some customers are given. Guesses at join codes are counted by it.
    pub(crate) fn wide(ip: IpAddr) -> Self {
        match ip {
            IpAddr::V4(_) => Self(ip),
            IpAddr::V6(ip) => Self(Ipv6Addr::from_bits(ip.to_bits() >> 80 << 80).into()),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub(crate) ip: IpAddr,
    pub(crate) is_trusted: bool,
}

/// Some proxies add the port, or put an IPv6 address in brackets.
fn address_of_hop(hop: &str) -> Option<IpAddr> {
    let hop = hop.trim();
    let with_port = hop.parse().map(|address: SocketAddr| address.ip());
    with_port.or_else(|_| hop.trim_matches(['[', ']']).parse()).ok()
}

impl Origin {
    pub(crate) fn of(peer: IpAddr, headers: &HeaderMap, config: &Config) -> Result<Self, Refused> {
        // Each proxy appends its own peer. So the list is read from its end, and only while it was
        // written by a trusted proxy: the sender can forge all earlier entries.
        let mut hops = (headers.get_all("x-forwarded-for").iter().rev())
            .flat_map(|header| header.as_bytes().rsplit(|&byte| byte == b','));
        let mut ip = peer;
        while config.is_proxy(ip) {
            let Some(hop) = hops.next() else { break };
            let hop = str::from_utf8(hop).ok().and_then(address_of_hop);
            let hop =
                hop.ok_or_else(|| Refused::invalid("X-Forwarded-For must list IP addresses"))?;
            ip = hop.to_canonical();
        }
        Ok(Self { ip, is_trusted: config.is_trusted_host(ip) })
    }

    /// The listing at the address that players are sent to. That is the sender's own, so nobody can
    /// point players at a stranger.
    pub(crate) fn locate(self, listing: Listing) -> Result<Listing, Refused> {
        if listing.url().is_none() {
            return Err(Refused::invalid("the listing has no URL"));
        }
        match listing.ip() {
            Some(ip) if ip.is_unspecified() => Ok(listing.at(self.ip)),
            _ if self.is_trusted => Ok(listing),
            Some(ip) if ip.is_loopback() && !self.ip.is_loopback() => Err(Refused::invalid(
                "the server listens on loopback, where no player can reach it; listen on 0.0.0.0",
            )),
            _ => Ok(listing.at(self.ip)),
        }
    }
}
