//! The directory's settings.

use std::net::IpAddr;
use std::time::Duration;

use crate::AddressRange;

/// A directory's limits, and whom it trusts. An IPv6 /64 counts as one address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// How long a listing stays without a heartbeat. Hosts send three in that time.
    pub expiry: Duration,
    /// The most listings in all.
    pub max_listings: usize,
    /// The most listings that one address may hold.
    pub max_listings_per_address: usize,
    /// The most open connections. Further ones wait in the system's queue.
    pub max_connections: usize,
    /// The most open connections of one address. Further ones are closed.
    pub max_connections_per_address: usize,
    /// The most requests that one address may make in a second.
    pub max_requests_per_second: u32,
    /// The most wrong or expired join codes that one address may try in a minute. After that, no
    /// code works for it until the minute is over. For this limit an IPv6 /48 is one address.
    pub max_wrong_codes_per_minute: u32,
    /// The most join codes that one address may get in a minute, as each tells it of a free code.
    pub max_new_codes_per_minute: u32,
    /// How long a connection may take to send its one request and read the answer.
    pub request_timeout: Duration,
    /// Reverse proxies. A request from one counts as coming from the last address in its
    /// `X-Forwarded-For` that is no such proxy.
    pub trusted_proxies: Vec<IpAddr>,
    /// Hosts that may list any address or name, and are exempt from the limits for one address. Any
    /// other is listed at the address that its request came from.
    pub trusted_hosts: Vec<IpAddr>,
    /// More of `trusted_proxies`, for a load balancer whose addresses change.
    pub trusted_proxy_ranges: Vec<AddressRange>,
    /// More of `trusted_hosts`.
    pub trusted_host_ranges: Vec<AddressRange>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            expiry: Duration::from_secs(30),
            max_listings: 10_000,
            max_listings_per_address: 32,
            max_connections: 512,
            max_connections_per_address: 32,
            max_requests_per_second: 100,
            max_wrong_codes_per_minute: 10,
            max_new_codes_per_minute: 40,
            request_timeout: Duration::from_secs(5),
            trusted_proxies: Vec::new(),
            trusted_hosts: Vec::new(),
            trusted_proxy_ranges: Vec::new(),
            trusted_host_ranges: Vec::new(),
        }
    }
}

impl Config {
    pub(crate) fn is_proxy(&self, ip: IpAddr) -> bool {
        self.trusted_proxies.iter().any(|proxy| proxy.to_canonical() == ip)
            || self.trusted_proxy_ranges.iter().any(|range| range.contains(ip))
    }

    pub(crate) fn is_trusted_host(&self, ip: IpAddr) -> bool {
        self.trusted_hosts.iter().any(|host| host.to_canonical() == ip)
            || self.trusted_host_ranges.iter().any(|range| range.contains(ip))
    }
}
