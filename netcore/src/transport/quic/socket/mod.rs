//! Opens UDP sockets, and picks the address that a server tells its players.
//!
//! - `filtered`: the wrapper through which quinn reads a socket.
//! - `filter`: decides which datagrams a server looks at.

pub(super) mod filter;
pub(super) mod filtered;

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use socket2::{Domain, Protocol, Socket, Type};

use crate::transport::StartError;

/// The socket buffer that we ask for, in each direction. It takes memory only while packets wait.
const BUFFER_BYTES: usize = 4 << 20;
/// Addresses that are set aside for documentation, and so are reached by the default route.
const FAR_V4: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 1);
const FAR_V6: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0xffff, 0, 0, 0, 0, 1);

/// Opens a server's socket.
pub(super) fn listen(address: impl ToSocketAddrs + Display) -> Result<UdpSocket, StartError> {
    listen_by(address, bind)
}

/// Opens a server's socket of any kind. Of a name's addresses, it takes the first IPv4 one if there
/// is any.
pub(crate) fn listen_by<S>(
    address: impl ToSocketAddrs + Display,
    bind: fn(SocketAddr) -> io::Result<S>,
) -> Result<S, StartError> {
    let address = address
        .to_socket_addrs()
        .and_then(|found| found.min_by_key(SocketAddr::is_ipv6).ok_or(ErrorKind::NotFound.into()))
        .map_err(|cause| StartError::BindAddress { address: address.to_string(), cause })?;
    bind(address).map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => StartError::PortInUse(address),
        _ => StartError::Bind { address, cause },
    })
}

/// Opens a client's socket, which stays off the network if the server is on loopback.
pub(super) fn towards(server: SocketAddr) -> io::Result<UdpSocket> {
    let local: IpAddr = match (server.is_ipv4(), server.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    bind(SocketAddr::new(local, 0))
}

fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
    // The socket works without these, so a system may refuse them.
    let _ = socket.set_recv_buffer_size(BUFFER_BYTES);
    let _ = socket.set_send_buffer_size(BUFFER_BYTES);
    if address.is_ipv6() {
        let _ = socket.set_only_v6(false);
    }
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// The `host:port` of a join URL: `public` if there is one, with the socket's port if it has none.
pub(super) fn authority(local: SocketAddr, public: Option<&str>) -> String {
    match public.map(|public| (public, public.parse::<Ipv6Addr>())) {
        None => advertised(local).to_string(),
        Some((_, Ok(ip))) => SocketAddr::new(ip.into(), local.port()).to_string(),
        Some((public, _)) if public.contains(':') && !public.ends_with(']') => public.to_owned(),
        Some((host, _)) => format!("{host}:{}", local.port()),
    }
}

/// The address by which others reach a socket bound to `local`. For a wildcard it is the one that
/// the routing table picks. On a network without a default route, it is any interface's.
fn advertised(local: SocketAddr) -> SocketAddr {
    if !local.ip().is_unspecified() {
        return local;
    }
    let routed = [FAR_V4.into(), FAR_V6.into()].into_iter().filter_map(source_towards);
    let listed = std::iter::once_with(|| if_addrs::get_if_addrs().unwrap_or_default());
    let listed = listed.flatten().filter(|it| it.is_oper_up()).map(|interface| interface.ip());
    SocketAddr::new(first_usable(local.ip(), routed.chain(listed)), local.port())
}

/// To connect a UDP socket sends nothing. It only has the system choose a route.
fn source_towards(far: IpAddr) -> Option<IpAddr> {
    const DISCARD_PORT: u16 = 9;
    let far = SocketAddr::new(far, DISCARD_PORT);
    let socket = towards(far).ok()?;
    socket.connect(far).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// The first address that other machines could reach, or else loopback.
fn first_usable(wildcard: IpAddr, mut addresses: impl Iterator<Item = IpAddr>) -> IpAddr {
    let is_usable = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => !ip.is_loopback() && !ip.is_link_local() && !ip.is_unspecified(),
        IpAddr::V6(ip) => wildcard.is_ipv6() && !ip.is_loopback() && !ip.is_unicast_link_local(),
    };
    addresses.find(is_usable).unwrap_or(Ipv4Addr::LOCALHOST.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(wildcard: &str, addresses: &[&str]) -> String {
        let addresses = addresses.iter().map(|ip| ip.parse().unwrap());
        first_usable(wildcard.parse().unwrap(), addresses).to_string()
    }

    #[test]
    fn a_wildcard_is_advertised_as_an_address_that_others_can_reach() {
        let all = ["127.0.0.1", "169.254.0.9", "fe80::1", "2001:db8::1", "192.0.2.7"];
        assert_eq!(first("0.0.0.0", &all), "192.0.2.7");
        assert_eq!(first("::", &all), "2001:db8::1");
        assert_eq!(first("::", &all[..3]), "127.0.0.1");
    }

    #[test]
    fn the_routing_table_names_the_source() {
        let loopback = Ipv4Addr::LOCALHOST.into();
        assert_eq!(source_towards(loopback), Some(loopback));
    }
}
