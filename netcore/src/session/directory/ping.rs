//! Measures the round trip to game servers, at their game port and without connecting.
//!
//! The addresses come from a directory, which may lie. So an address gets few probes, and none if it
//! is nearer to the player than the directory is.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use super::probe;
use crate::session::id::unguessable;
use crate::session::{Listing, SessionError};

const ROUNDS: u32 = 2;
/// Further ports of one address get no probe, and are given its best time.
const PORTS_PER_ADDRESS: usize = 4;
/// Between two probes, so that they do not queue behind each other on a slow uplink.
const GAP: Duration = Duration::from_millis(1);

/// From the nearest to the farthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Machine,
    Network,
    Internet,
}

impl Reach {
    /// `None` for an address that no single game server has.
    pub(super) fn of(ip: IpAddr) -> Option<Self> {
        let is_shared = |ip: Ipv4Addr| ip.octets()[0] == 100 && ip.octets()[1] & 0xc0 == 64;
        match ip.to_canonical() {
            ip if ip.is_unspecified() || ip.is_multicast() => None,
            ip if ip.is_loopback() => Some(Self::Machine),
            IpAddr::V4(ip) if ip.is_broadcast() || ip.is_link_local() => None,
            IpAddr::V4(ip) if ip.is_private() || is_shared(ip) => Some(Self::Network),
            IpAddr::V6(ip) if ip.is_unicast_link_local() => None,
            IpAddr::V6(ip) if ip.is_unique_local() => Some(Self::Network),
            _ => Some(Self::Internet),
        }
    }
}

/// A host's name is not looked up, as that could take any time.
pub(super) fn target(listing: &Listing) -> Option<SocketAddr> {
    Some(SocketAddr::new(listing.ip()?.to_canonical(), listing.url()?.port()))
}

/// The round trip to each host, in their order.
pub(super) fn measure(
    hosts: &[Option<SocketAddr>],
    nearest: Reach,
    wait: Duration,
) -> Result<Vec<Option<Duration>>, SessionError> {
    let probed = choose(hosts.iter().flatten().copied(), nearest);
    let tag = unguessable()? as u64;
    let mut by_socket = BTreeMap::<IpAddr, Vec<SocketAddr>>::new();
    for &host in probed.iter().filter(|_| !wait.is_zero()) {
        by_socket.entry(local_ip(host)).or_default().push(host);
    }
    let times: BTreeMap<_, _> = thread::scope(|scope| {
        let threads = by_socket.iter().filter_map(|(&local, hosts)| {
            thread::Builder::new().spawn_scoped(scope, move || probe(local, hosts, tag, wait)).ok()
        });
        let threads: Vec<_> = threads.collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).flatten().collect()
    });
    let time_of = |host: SocketAddr| {
        let stands_in = |other: &SocketAddr| {
            *other == host || (other.ip() == host.ip() && !probed.contains(&host))
        };
        times.iter().filter(|(other, _)| stands_in(other)).map(|(_, &time)| time).min()
    };
    Ok(hosts.iter().map(|host| host.and_then(time_of)).collect())
}

fn choose(hosts: impl Iterator<Item = SocketAddr>, nearest: Reach) -> Vec<SocketAddr> {
    let mut chosen = Vec::<SocketAddr>::new();
    for host in hosts.filter(|host| Reach::of(host.ip()).is_some_and(|reach| reach >= nearest)) {
        let ports = chosen.iter().filter(|other| other.ip() == host.ip()).count();
        if ports < PORTS_PER_ADDRESS && !chosen.contains(&host) {
            chosen.push(host);
        }
    }
    chosen
}

fn local_ip(host: SocketAddr) -> IpAddr {
    match (host.is_ipv4(), host.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    }
}

/// Each probe's connection id is `tag` plus its number, and comes back in the answer.
fn probe(
    local: IpAddr,
    hosts: &[SocketAddr],
    tag: u64,
    wait: Duration,
) -> BTreeMap<SocketAddr, Duration> {
    let mut times = BTreeMap::new();
    let Ok(socket) = UdpSocket::bind((local, 0)) else { return times };
    let mut sent = Vec::<(SocketAddr, Instant)>::new();
    let listen = |sent: &[(SocketAddr, Instant)],
                  times: &mut BTreeMap<_, _>,
                  how_long: Duration| {
        let (start, mut buffer) = (Instant::now(), [0; 256]);
        while times.len() < hosts.len() {
            let left = how_long.saturating_sub(start.elapsed());
            if left.is_zero() || socket.set_read_timeout(Some(left)).is_err() {
                return;
            }
            let id =
                socket.recv(&mut buffer).ok().and_then(|len| probe::read_answer(&buffer[..len]));
            let number = id.and_then(|id| usize::try_from(id.wrapping_sub(tag)).ok());
            if let Some((host, at)) = number.and_then(|number| sent.get(number)) {
                times.entry(*host).or_insert_with(|| at.elapsed());
            }
        }
    };
    for _ in 0..ROUNDS {
        for &host in hosts {
            if !times.contains_key(&host) {
                let packet = probe::write(tag.wrapping_add(sent.len() as u64));
                sent.push((host, Instant::now()));
                _ = socket.send_to(&packet, host);
                listen(&sent, &mut times, GAP);
            }
        }
        listen(&sent, &mut times, wait / ROUNDS);
    }
    times
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(hosts: &[&str], nearest: Reach) -> Vec<String> {
        let hosts = hosts.iter().map(|host| host.parse().unwrap());
        choose(hosts, nearest).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_directory_cannot_point_nearer_than_it_is() {
        let (machine, network, internet) = ("127.0.0.1:1", "192.168.0.1:1", "192.0.2.1:1");
        let never =
            ["0.0.0.0:1", "255.255.255.255:1", "224.0.0.1:1", "169.254.0.1:1", "[ff02::1]:1"];
        let hosts = [&[machine, network, internet][..], &never].concat();
        assert_eq!(chosen(&hosts, Reach::Machine), [machine, network, internet]);
        assert_eq!(chosen(&hosts, Reach::Network), [network, internet]);
        assert_eq!(chosen(&hosts, Reach::Internet), [internet]);
        let near = ["[::1]:1", "[::ffff:10.0.0.1]:1", "[fd00::1]:1", "100.64.0.1:1"];
        assert_eq!(chosen(&near, Reach::Internet), [""; 0]);
    }

    #[test]
    fn one_address_gets_few_probes() {
        let hosts = (0..100).map(|index| SocketAddr::from(([192, 0, 2, 1], 1 + index / 2)));
        assert_eq!(choose(hosts, Reach::Internet).len(), PORTS_PER_ADDRESS);
    }
}
