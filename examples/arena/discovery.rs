//! Where games are listed, and where they are looked for.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use arena_game::game;
use netcore::prelude::*;
use netcore::session::{Directory, Lan, Pending, SessionId, SessionSettings, Sessions};

use crate::Result;
use crate::arguments::{Arguments, Discovery};

const THIS_MACHINE: SocketAddr =
    SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), Lan::BROADCAST.port());

/// Lists a server, and no further afield than it can be joined from. The listing then follows the
/// players and the map by itself.
pub(crate) fn list(server: &mut GameInstance, arguments: &Arguments) -> Result<Pending<SessionId>> {
    let is_local = server.local_addr().is_none_or(|address| address.ip().is_loopback());
    let usual = if is_local { THIS_MACHINE } else { Lan::BROADCAST };
    let sessions = match &arguments.discovery.directory {
        Some(url) => Sessions::new(&game(), Directory::new(url)?),
        None => Sessions::new(&game(), Lan::at(arguments.discovery.lan.unwrap_or(usual))),
    };
    server.set_sessions(&sessions);
    let title = arguments.name.as_ref().map_or("Arena".into(), |name| format!("{name}'s arena"));
    Ok(sessions.create(SessionSettings::new(&title)))
}

/// The places to search, each with its name.
pub(crate) fn sources(discovery: &Discovery) -> Result<Vec<(String, Sessions)>> {
    let lan = |name: &str, address| (name.into(), Sessions::new(&game(), Lan::at(address)));
    Ok(match (&discovery.directory, discovery.lan) {
        (Some(url), _) => vec![(url.clone(), Sessions::new(&game(), Directory::new(url)?))],
        (None, Some(address)) => vec![lan(&address.to_string(), address)],
        (None, None) => vec![lan("this machine", THIS_MACHINE), lan("the LAN", Lan::BROADCAST)],
    })
}
