//! Opens UDP sockets, and picks the address that a server tells its players.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use socket2::{Domain, Protocol, Socket, Type};

use crate::transport::StartError;

/// What is asked of the system, for each direction. It takes memory only while packets wait.
const BUFFER_BYTES: usize = 4 << 20;
/// Name prefixes of the interfaces of containers, virtual machines and tunnels.
const VIRTUAL_INTERFACES: [&str; 8] =
    ["docker", "br-", "veth", "vEthernet", "virbr", "vmnet", "tun", "utun"];

/// Opens a server's socket. Of a name's addresses, it takes the first IPv4 one if there is any.
pub(super) fn listen(address: impl ToSocketAddrs + Display) -> Result<UdpSocket, StartError> {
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

/// The address by which others reach a socket bound to `local`. For a wildcard it comes from the
/// system's list of interfaces; nothing is sent to find it.
fn advertised(local: SocketAddr) -> SocketAddr {
    let mut ip = local.ip();
    if ip.is_unspecified() {
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let up = interfaces.iter().filter(|interface| interface.is_oper_up());
        ip = best_address(ip, up.map(|interface| (interface.name.as_str(), interface.ip())));
    }
    SocketAddr::new(ip, local.port())
}

/// Prefers a real interface to a virtual one, then IPv4 to IPv6, and falls back on loopback.
fn best_address<'a>(
    wildcard: IpAddr,
    interfaces: impl Iterator<Item = (&'a str, IpAddr)>,
) -> IpAddr {
    let usable = |ip: &IpAddr| match ip {
        IpAddr::V4(ip) => !ip.is_loopback() && !ip.is_link_local(),
        IpAddr::V6(ip) => wildcard.is_ipv6() && !ip.is_loopback() && !ip.is_unicast_link_local(),
    };
    let is_virtual = |name: &str| VIRTUAL_INTERFACES.iter().any(|prefix| name.starts_with(prefix));
    interfaces
        .filter(|(_, ip)| usable(ip))
        .min_by_key(|(name, ip)| (is_virtual(name), ip.is_ipv6()))
        .map_or(Ipv4Addr::LOCALHOST.into(), |(_, ip)| ip)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(wildcard: &str, interfaces: &[(&str, &str)]) -> String {
        let interfaces = interfaces.iter().map(|(name, ip)| (*name, ip.parse().unwrap()));
        best_address(wildcard.parse().unwrap(), interfaces).to_string()
    }

    #[test]
    fn a_wildcard_is_advertised_as_the_likeliest_interface() {
        let all = [
            ("lo", "127.0.0.1"),
            ("eth1", "169.254.0.9"),
            ("eth0", "fe80::1"),
            ("docker0", "172.17.0.1"),
            ("eth0", "2001:db8::1"),
            ("eth0", "192.0.2.7"),
        ];
        assert_eq!(best("0.0.0.0", &all), "192.0.2.7");
        assert_eq!(best("::", &all), "192.0.2.7");
        assert_eq!(best("::", &all[..5]), "2001:db8::1");
        assert_eq!(best("0.0.0.0", &all[..5]), "172.17.0.1");
        assert_eq!(best("::", &all[..3]), "127.0.0.1");
    }
}
