//! Measures the round trip to game servers, at their game port and without connecting.
//!
//! The addresses come from a directory, which may lie. So an address gets few probes, and none if it
//! is nearer to the player than the directory is.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::probe;
use crate::session::id::unguessable;
use crate::session::pending::lock;
use crate::session::{Listing, SessionError};

const ROUNDS: u32 = 2;
/// Further ports of one address get no probe, and are given its best time.
const PORTS_PER_ADDRESS: usize = 4;
/// Between two probes, so that they do not queue behind each other on a slow uplink. It is less
/// if a round would otherwise take over half of its time.
const GAP: Duration = Duration::from_millis(1);

/// From the nearest to the farthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AddressScope {
    Machine,
    Network,
    Internet,
}

impl AddressScope {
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
    nearest: AddressScope,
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

fn choose(hosts: impl Iterator<Item = SocketAddr>, nearest: AddressScope) -> Vec<SocketAddr> {
    let mut chosen = Vec::<SocketAddr>::new();
    for host in
        hosts.filter(|host| AddressScope::of(host.ip()).is_some_and(|reach| reach >= nearest))
    {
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

/// What the sender of probes and the reader of answers share.
#[derive(Default)]
struct Probes {
    /// A probe's connection id is a tag plus its place here, and comes back in the answer.
    sent: Vec<(SocketAddr, Instant)>,
    times: BTreeMap<SocketAddr, Duration>,
}

/// Takes at most `wait`. Probes are paced by a thread of their own, as a socket's time-out rounds up
/// to a tick of the kernel.
fn probe(
    local: IpAddr,
    hosts: &[SocketAddr],
    tag: u64,
    wait: Duration,
) -> BTreeMap<SocketAddr, Duration> {
    let Ok(socket) = &UdpSocket::bind((local, 0)) else { return BTreeMap::new() };
    let probes = &Mutex::<Probes>::default();
    let start = Instant::now();
    thread::scope(|scope| {
        let (still_listening, listener) = mpsc::channel::<()>();
        let send = move || send_probes(socket, hosts, tag, wait, probes, &listener);
        let has_sender = thread::Builder::new().spawn_scoped(scope, send).is_ok();
        let mut buffer = [0; 256];
        while has_sender && lock(probes).times.len() < hosts.len() {
            let left = wait.saturating_sub(start.elapsed());
            if left.is_zero() || socket.set_read_timeout(Some(left)).is_err() {
                break;
            }
            let Ok(len) = socket.recv(&mut buffer) else { continue };
            let id = probe::read_answer(&buffer[..len]);
            let place = id.and_then(|id| usize::try_from(id.wrapping_sub(tag)).ok());
            let Probes { sent, times } = &mut *lock(probes);
            if let Some((host, at)) = place.and_then(|place| sent.get(place)) {
                times.entry(*host).or_insert_with(|| at.elapsed());
            }
        }
        drop(still_listening);
    });
    std::mem::take(&mut lock(probes).times)
}

/// Ends early once `listener` has hung up.
fn send_probes(
    socket: &UdpSocket,
    hosts: &[SocketAddr],
    tag: u64,
    wait: Duration,
    probes: &Mutex<Probes>,
    listener: &Receiver<()>,
) {
    let start = Instant::now();
    let round_length = wait / ROUNDS;
    let gap = GAP.min(round_length / 2 / hosts.len() as u32);
    for round in 0..ROUNDS {
        for (place, &host) in (0..).zip(hosts) {
            let due = round_length * round + gap * place;
            let pause = due.saturating_sub(start.elapsed());
            if listener.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            let mut probes = lock(probes);
            if !probes.times.contains_key(&host) {
                let packet = probe::write(tag.wrapping_add(probes.sent.len() as u64));
                probes.sent.push((host, Instant::now()));
                _ = socket.send_to(&packet, host);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(hosts: &[&str], nearest: AddressScope) -> Vec<String> {
        let hosts = hosts.iter().map(|host| host.parse().unwrap());
        choose(hosts, nearest).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_directory_cannot_point_nearer_than_it_is() {
        let machine = "127.0.0.1:1";
        let network = "192.168.0.1:1";
        let internet = "192.0.2.1:1";
        let never =
            ["0.0.0.0:1", "255.255.255.255:1", "224.0.0.1:1", "169.254.0.1:1", "[ff02::1]:1"];
        let hosts = [&[machine, network, internet][..], &never].concat();
        assert_eq!(chosen(&hosts, AddressScope::Machine), [machine, network, internet]);
        assert_eq!(chosen(&hosts, AddressScope::Network), [network, internet]);
        assert_eq!(chosen(&hosts, AddressScope::Internet), [internet]);
        let near = ["[::1]:1", "[::ffff:10.0.0.1]:1", "[fd00::1]:1", "100.64.0.1:1"];
        assert_eq!(chosen(&near, AddressScope::Internet), [""; 0]);
    }

    #[test]
    fn a_late_answer_is_past_the_time_out_however_many_are_silent() {
        let wait = Duration::from_millis(300);
        let hosts: Vec<_> = (0..100).map(|_| UdpSocket::bind("127.0.0.1:0").unwrap()).collect();
        let addresses: Vec<_> = hosts.iter().map(|host| host.local_addr().unwrap()).collect();
        let answer = |host: &UdpSocket, delay| {
            let mut packet = [0; 1500];
            host.set_read_timeout(Some(10 * wait)).unwrap();
            let (_, from) = host.recv_from(&mut packet).unwrap();
            thread::sleep(delay);
            _ = host.send_to(&[&[0x80, 0, 0, 0, 0], &packet[5..23]].concat(), from);
        };
        let times = thread::scope(|scope| {
            scope.spawn(|| answer(&hosts[0], 2 * wait));
            scope.spawn(|| answer(&hosts[99], Duration::ZERO));
            probe(Ipv4Addr::LOCALHOST.into(), &addresses, 7, wait)
        });
        assert_eq!(times.into_keys().collect::<Vec<_>>(), [addresses[99]]);
    }

    #[test]
    fn one_address_gets_few_probes() {
        let hosts = (0..100).map(|index| SocketAddr::from(([192, 0, 2, 1], 1 + index / 2)));
        assert_eq!(choose(hosts, AddressScope::Internet).len(), PORTS_PER_ADDRESS);
    }
}
