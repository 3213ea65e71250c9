//! A searcher's side of discovery.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use super::networks;
use super::packet::{self, Nonce, QUERY_BYTES};
use crate::session::id::unguessable;
use crate::session::{FoundSession, Listing, SessionError, SessionId};

/// Broadcasts are lost more often than other packets, above all by radio.
const ROUNDS: u32 = 3;

/// Where discovery takes place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    /// With the first port.
    pub(super) address: SocketAddr,
    pub(super) ports: u16,
    pub(super) wait: Duration,
}

impl Area {
    pub(super) fn ports(&self) -> Result<impl Iterator<Item = u16> + use<>, SessionError> {
        let first = self.address.port();
        if first == 0 {
            return Err(SessionError::Invalid(
                "discovery cannot use port 0; give one that hosts and searchers agree on".into(),
            ));
        }
        Ok(first..=first.saturating_add(self.ports - 1))
    }

    /// The address that sockets bind to. Only a wildcard hears broadcasts.
    pub(super) fn local_ip(&self) -> IpAddr {
        match self.address.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        }
    }

    /// Collects answers that pass `keep`, until there are `limit` or the time is up.
    pub(super) fn ask(
        &self,
        wanted: Option<&SessionId>,
        limit: usize,
        keep: impl Fn(&Listing) -> bool,
    ) -> Result<Vec<FoundSession>, SessionError> {
        let failed = |cause: io::Error| {
            SessionError::Unreachable(format!(
                "discovery cannot ask {}: {cause}; check the network and the address",
                self.address
            ))
        };
        let socket = UdpSocket::bind((self.local_ip(), 0)).map_err(failed)?;
        if self.address.is_ipv4() {
            socket.set_broadcast(true).map_err(failed)?;
        }

        let mut rounds = Vec::<(Nonce, Instant)>::new();
        let mut found = Vec::<FoundSession>::new();
        let targets = networks::targets(self.address.ip());
        let mut buffer = [0; QUERY_BYTES];
        while rounds.len() < ROUNDS as usize && found.len() < limit {
            let nonce = (unguessable()? as u64).to_le_bytes();
            let asked = Instant::now();
            rounds.push((nonce, asked));
            let query = packet::query(nonce, wanted).unwrap_or_default();
            let ports: Vec<_> = self.ports()?.collect();
            let send = |&ip| {
                ports.iter().try_for_each(|&port| socket.send_to(&query, (ip, port)).map(drop))
            };
            // One network that cannot be asked does not spoil the search of the others.
            targets.iter().map(send).reduce(Result::or).transpose().map_err(failed)?;
            while found.len() < limit {
                let left = (self.wait / ROUNDS).saturating_sub(asked.elapsed());
                if left.is_zero() || socket.set_read_timeout(Some(left)).is_err() {
                    break;
                }
                // Windows reports here that some port had no listener.
                let Ok((len, from)) = socket.recv_from(&mut buffer) else { continue };
                let Some((nonce, (id, listing))) = packet::read_answer(&buffer[..len]) else {
                    continue;
                };
                let Some((_, asked)) = rounds.iter().find(|(sent, _)| *sent == nonce) else {
                    continue;
                };
                let ping = asked.elapsed();
                let is_news = wanted.is_none_or(|wanted| *wanted == id)
                    && found.iter().all(|known| *known.id() != id);
                if is_news && let Some(listing) = locate(listing, from.ip()).filter(&keep) {
                    found.push(FoundSession::new(id, listing, Some(ping)));
                }
            }
        }
        Ok(found)
    }
}

/// The listing with a URL that works from here, if there is one.
fn locate(listing: Listing, answered_from: IpAddr) -> Option<Listing> {
    listing.url()?;
    let is_this_machine = || UdpSocket::bind((answered_from, 0)).is_ok();
    match listing.ip() {
        Some(ip) if ip.is_unspecified() => Some(listing.at(answered_from)),
        Some(ip) if ip.is_loopback() && !is_this_machine() => None,
        _ => Some(listing),
    }
}
