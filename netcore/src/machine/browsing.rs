//! Travel that puts another endpoint in the place of a machine's: to a map of its own, to a server,
//! back to the same server after a hard travel, or home when that is lost.
//!
//! The new port or line is opened first, so that a failure leaves all as it was.

use std::net::IpAddr;
use std::time::Duration;

use netcore_runtime::endpoints::Setup;
use netcore_runtime::url::{DEFAULT_PORT, Url};
use netcore_runtime::world::{
    CarriedState, Departure, Destination, DisconnectReason, NetMode, TravelError, WorldInternals,
};

use super::side::serve;
use super::{Machine, Side, Wiring};
use crate::transport::StartError;

/// How many earlier endpoints may be closing at once. Beyond that, the oldest is cut off.
const MAX_RETIRED: usize = 4;

/// The address in a `?listen`, which may leave out the host, the port, or both.
fn listen_address(given: &str, last: Option<&str>) -> String {
    let ip = given.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    match (given, ip) {
        ("", _) => last.map_or(format!("0.0.0.0:{DEFAULT_PORT}"), str::to_owned),
        (_, Ok(ip)) => std::net::SocketAddr::new(ip, DEFAULT_PORT).to_string(),
        _ if given.bytes().all(|byte| byte.is_ascii_digit()) => format!("0.0.0.0:{given}"),
        _ if given.contains(':') => given.to_owned(),
        _ => format!("{given}:{DEFAULT_PORT}"),
    }
}

fn mode_of<Port>(port: &Option<Port>) -> NetMode {
    if port.is_some() { NetMode::ListenServer } else { NetMode::Standalone }
}

impl<W: Wiring> Machine<W> {
    /// A machine that starts with a departure.
    pub(crate) fn open(
        setup: Setup,
        departure: Departure,
        carried_state: CarriedState,
        (wiring, now): (&mut W, Duration),
    ) -> Result<Self, StartError> {
        let side = match departure {
            Departure::Host(to) => {
                let port = to
                    .listen()
                    .map(|given| wiring.listen(&listen_address(given, None)))
                    .transpose()?;
                Side::host(setup.clone(), (mode_of(&port), to), (wiring, port), carried_state)
            }
            Departure::Join(url) => {
                let line = wiring.dial(&url, now)?;
                Side::join(setup.clone(), Some(url), line, carried_state)
            }
        };
        Ok(Self::new(setup, side))
    }

    /// Carries out game code's `browse`, `client_travel` or `reconnect`, if there is one.
    pub(crate) fn obey(&mut self, wiring: &mut W, now: Duration) -> Result<(), TravelError> {
        match self.world_mut().take_departure() {
            None => return Ok(()),
            Some(Departure::Host(to)) => self.host(wiring, to, now)?,
            Some(Departure::Join(url)) => self.join(wiring, url, now)?,
        }
        self.lost = None;
        Ok(())
    }

    pub(super) fn obey_or_report(&mut self, wiring: &mut W, now: Duration) {
        if let Err(error) = self.obey(wiring, now) {
            self.world_mut().fail_travel(error);
        }
    }

    /// Acts on the end of a client's connection, once.
    pub(super) fn follow_server(&mut self, wiring: &mut W, now: Duration) {
        let is_over =
            |machine: &Self| machine.lost.is_none() && machine.disconnect_reason().is_some();
        if is_over(self) {
            // The server may have said where to go, and closed right behind that.
            self.obey_or_report(wiring, now);
        }
        let Some(reason) = self.disconnect_reason().filter(|_| is_over(self)).cloned() else {
            return;
        };
        let server = self.world().server_url().filter(|_| reason == DisconnectReason::Travelling);
        if server.cloned().is_some_and(|url| self.join(wiring, url, now).is_ok()) {
            return;
        }
        self.lost = Some(reason.clone());
        if reason != DisconnectReason::Left {
            self.world_mut().fail_travel(TravelError::Disconnected(reason));
            if let Some(Err(error)) =
                self.world().fallback_map().map(|home| self.host(wiring, home, now))
            {
                self.world_mut().fail_travel(error);
            }
        }
    }

    fn host(&mut self, wiring: &mut W, to: Destination, now: Duration) -> Result<(), TravelError> {
        let is_dedicated = self.world().net_mode() == NetMode::DedicatedServer;
        let given = if is_dedicated { Some("") } else { to.listen() };
        let address = given.map(|given| listen_address(given, self.last_address.as_deref()));
        if let Side::Server(server, port @ Some(_)) = &mut self.side
            && !server.is_shut_down()
            && (given == Some("") || (address.is_some() && address == self.last_address))
        {
            serve(wiring, (server, port), now, |server, outlet| server.browse(now, to, outlet));
            return Ok(());
        }
        let port = address.map(|address| self.listen(wiring, &address, now)).transpose()?;
        if let Some(opened) = port.as_ref().filter(|_| to.is_seamless())
            && let Side::Server(server, closed @ None) = &mut self.side
        {
            let (address, url) = wiring.locate(opened);
            *closed = port;
            server.world_mut().listen_and_travel(address, url, to);
            self.note_address();
            return Ok(());
        }
        let mode = if is_dedicated { NetMode::DedicatedServer } else { mode_of(&port) };
        let carried_state = self.side.retire(wiring, DisconnectReason::Left, now);
        let side = Side::host(self.setup.clone(), (mode, to), (wiring, port), carried_state);
        self.replace_side(wiring, side, now);
        Ok(())
    }

    /// A server of this machine's that has shut down may still have the port.
    fn listen(
        &mut self,
        wiring: &mut W,
        address: &str,
        now: Duration,
    ) -> Result<W::Port, TravelError> {
        for side in self.retired.iter_mut().chain([&mut self.side]) {
            if matches!(side, Side::Server(server, _) if server.is_shut_down()) {
                side.hang_up(wiring, now);
            }
        }
        wiring.listen(address).map_err(|error| TravelError::CannotListen(error.to_string()))
    }

    fn join(&mut self, wiring: &mut W, url: Url, now: Duration) -> Result<(), TravelError> {
        let line = wiring
            .dial(&url, now)
            .map_err(|error| TravelError::CannotConnect(error.to_string()))?;
        let carried_state = self.side.retire(wiring, DisconnectReason::Travelling, now);
        self.replace_side(
            wiring,
            Side::join(self.setup.clone(), Some(url), line, carried_state),
            now,
        );
        Ok(())
    }

    fn replace_side(&mut self, wiring: &mut W, side: Side<W>, now: Duration) {
        self.retired.push(std::mem::replace(&mut self.side, side));
        if self.retired.len() > MAX_RETIRED {
            self.retired.remove(0).hang_up(wiring, now);
        }
        self.note_address();
    }
}
