//! The names that the inspector answers to. Refusing others stops DNS rebinding, by which a web
//! site could read a server on its visitor's machine.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{PoisonError, RwLock};

pub(in crate::inspector) struct Hosts {
    /// Whether the inspector listens on loopback alone. If so, it refuses every other IP address.
    is_private: bool,
    names: RwLock<Vec<String>>,
}

impl Hosts {
    pub(in crate::inspector) fn new(is_private: bool) -> Self {
        Self { is_private, names: RwLock::new(vec!["localhost".into()]) }
    }

    pub(in crate::inspector) fn allow(&self, name: String) {
        let name = without_port(&name).to_owned();
        self.names.write().unwrap_or_else(PoisonError::into_inner).push(name);
    }

    /// Whether a `Host` header names this inspector. The port is ignored, as a tunnel may change it.
    pub(in crate::inspector) fn admits(&self, header: &str) -> bool {
        let host = without_port(header);
        let address = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(inner) => inner.parse::<Ipv6Addr>().map(IpAddr::from),
            None => host.parse::<Ipv4Addr>().map(IpAddr::from),
        };
        let names = self.names.read().unwrap_or_else(PoisonError::into_inner);
        address.is_ok_and(|address| !self.is_private || address.to_canonical().is_loopback())
            || names.iter().any(|name| name.eq_ignore_ascii_case(host))
    }
}

fn without_port(host: &str) -> &str {
    let split = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    split.map_or(host, |(host, _)| host)
}
