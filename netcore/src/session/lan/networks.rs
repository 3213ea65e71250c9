//! Where a broadcast must be sent to reach every network that this machine is on.
//!
//! A system sends to 255.255.255.255 on one interface only, and on none if there is no router.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use if_addrs::IfAddr;

const MAX_NETWORKS: usize = 32;

pub(super) fn targets(address: IpAddr) -> Vec<IpAddr> {
    if address != Ipv4Addr::BROADCAST {
        return vec![address];
    }
    let Ok(interfaces) = if_addrs::get_if_addrs() else { return vec![address] };
    let up = interfaces.iter().filter(|interface| interface.is_oper_up() && !interface.is_p2p());
    broadcasts(up.filter_map(|interface| match &interface.addr {
        IfAddr::V4(address) => Some((address.ip, address.netmask)),
        IfAddr::V6(_) => None,
    }))
}

/// A machine with no network can still find its own hosts.
fn broadcasts(addresses_and_masks: impl Iterator<Item = (Ipv4Addr, Ipv4Addr)>) -> Vec<IpAddr> {
    let networks = addresses_and_masks
        .filter(|(ip, mask)| !ip.is_loopback() && mask.to_bits().count_zeros() >= 2);
    let mut all: BTreeSet<_> = networks.map(|(ip, mask)| ip | !mask).collect();
    if all.is_empty() {
        all.insert(Ipv4Addr::LOCALHOST);
    }
    all.into_iter().take(MAX_NETWORKS).map(IpAddr::V4).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(interfaces: &[(&str, &str)]) -> Vec<String> {
        let parsed =
            interfaces.iter().map(|(ip, mask)| (ip.parse().unwrap(), mask.parse().unwrap()));
        broadcasts(parsed).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn each_network_is_asked_once() {
        let all = [
            ("127.0.0.1", "255.0.0.0"),
            ("203.0.113.9", "255.255.255.255"),
            ("192.0.2.7", "255.255.255.0"),
            ("192.0.2.8", "255.255.255.0"),
            ("198.51.100.7", "255.255.255.128"),
        ];
        assert_eq!(of(&all), ["192.0.2.255", "198.51.100.127"]);
        assert_eq!(of(&all[..2]), ["127.0.0.1"]);
    }
}
