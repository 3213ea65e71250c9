//! Travel that replaces a machine's endpoint: to a map of its own, to a server, back to the same
//! server after a hard travel, or to the default map when the server is lost.
//!
//! The new port or connection is opened first, so that a failure leaves all as it was.

use std::time::Duration;

use netcore_runtime::endpoints::Setup;
use netcore_runtime::url::Url;
use netcore_runtime::world::{
    CarriedState, Departure, Destination, DisconnectReason, NetMode, TravelError, WorldInternals,
};

use super::endpoint::serve;
use super::listening::listen_address;
use super::{Endpoint, Machine, MachineNetwork};
use crate::transport::StartError;

/// How many earlier endpoints may be closing at once. Beyond that, the oldest is cut off.
const MAX_RETIRED: usize = 4;

fn mode_of<Port>(port: &Option<Port>) -> NetMode {
    if port.is_some() { NetMode::ListenServer } else { NetMode::Standalone }
}

impl<W: MachineNetwork> Machine<W> {
    /// A machine that starts with a departure.
    pub(crate) fn open(
        setup: Setup,
        departure: Departure,
        carried_state: CarriedState,
        network: &mut W,
        now: Duration,
    ) -> Result<Self, StartError> {
        let endpoint = match departure {
            Departure::Host(to) => {
                let port = to
                    .listen()
                    .map(|given| network.listen(&listen_address(given, None)))
                    .transpose()?;
                Endpoint::host(setup.clone(), mode_of(&port), to, network, port, carried_state)
            }
            Departure::Join(url) => {
                let line = network.connect(&url, now)?;
                Endpoint::join(setup.clone(), Some(url), line, carried_state)
            }
        };
        Ok(Self::new(setup, endpoint))
    }

    /// Carries out game code's `browse`, `client_travel` or `reconnect`, if there is one.
    pub(crate) fn run_departure(
        &mut self,
        network: &mut W,
        now: Duration,
    ) -> Result<(), TravelError> {
        match self.world_mut().take_departure() {
            None => return Ok(()),
            Some(Departure::Host(to)) => self.host(network, to, now)?,
            Some(Departure::Join(url)) => {
                if let Err(error) = self.join(network, url, now) {
                    let reason = DisconnectReason::Unreachable(error.to_string());
                    if !self.come_back(network, &reason, now) {
                        return Err(error);
                    }
                }
            }
        }
        self.lost = None;
        Ok(())
    }

    pub(super) fn run_departure_or_report(&mut self, network: &mut W, now: Duration) {
        if let Err(error) = self.run_departure(network, now) {
            self.world_mut().fail_travel(error);
        }
    }

    /// Acts on the end of a client's connection, once.
    pub(super) fn follow_server(&mut self, network: &mut W, now: Duration) {
        let is_over =
            |machine: &Self| machine.lost.is_none() && machine.disconnect_reason().is_some();
        if is_over(self) {
            // The server may have said where to go, and closed right behind that.
            self.run_departure_or_report(network, now);
        }
        let Some(reason) = self.disconnect_reason().filter(|_| is_over(self)).cloned() else {
            return;
        };
        let server = self.world().server_url().filter(|_| reason == DisconnectReason::Travelling);
        if server.cloned().is_some_and(|url| self.join(network, url, now).is_ok()) {
            return;
        }
        if reason != DisconnectReason::Left && self.come_back(network, &reason, now) {
            return;
        }
        self.lost = Some(reason.clone());
        if reason != DisconnectReason::Left {
            self.world_mut().fail_travel(TravelError::Disconnected(reason));
            if let Some(Err(error)) =
                self.world().fallback_map().map(|home| self.host(network, home, now))
            {
                self.world_mut().fail_travel(error);
            }
        }
    }

    /// Sets out for the server that sent this client on, if that one said so. Returns whether it did.
    fn come_back(&mut self, network: &mut W, reason: &DisconnectReason, now: Duration) -> bool {
        let way_back = self.world_mut().take_way_back();
        let has_set_out = way_back.is_some_and(|url| self.join(network, url, now).is_ok());
        if has_set_out {
            self.world_mut().fail_travel(TravelError::CameBack(reason.clone()));
        }
        has_set_out
    }

    fn host(&mut self, network: &mut W, to: Destination, now: Duration) -> Result<(), TravelError> {
        let is_dedicated = self.world().net_mode() == NetMode::DedicatedServer;
        let given = if is_dedicated { Some("") } else { to.listen() };
        let address = given.map(|given| listen_address(given, self.last_address.as_deref()));
        let is_standalone = self.world().net_mode() == NetMode::Standalone;
        if let Endpoint::Server(server, port @ Some(_)) = &mut self.endpoint
            && !server.is_shut_down()
            && !is_standalone
            && (given == Some("") || (address.is_some() && address == self.last_address))
        {
            serve(network, server, port, now, |server, outlet| server.browse(now, to, outlet));
            return Ok(());
        }
        let port = address.map(|address| self.listen(network, &address, now)).transpose();
        let mut port = port.map_err(|error| TravelError::CannotListen(error.to_string()))?;
        if let Some(opened) = port.take_if(|_| is_standalone && to.is_seamless()) {
            self.add_port(network, opened);
            self.world_mut().travel_seamlessly(to);
            return Ok(());
        }
        let mode = if is_dedicated { NetMode::DedicatedServer } else { mode_of(&port) };
        let carried_state = self.endpoint.retire(network, DisconnectReason::Left, now);
        let endpoint = Endpoint::host(self.setup.clone(), mode, to, network, port, carried_state);
        self.replace_endpoint(network, endpoint, now);
        Ok(())
    }

    fn join(&mut self, network: &mut W, url: Url, now: Duration) -> Result<(), TravelError> {
        let line = network
            .connect(&url, now)
            .map_err(|error| TravelError::CannotConnect(error.to_string()))?;
        let carried_state = self.endpoint.retire(network, DisconnectReason::Travelling, now);
        self.replace_endpoint(
            network,
            Endpoint::join(self.setup.clone(), Some(url), line, carried_state),
            now,
        );
        Ok(())
    }

    fn replace_endpoint(&mut self, network: &mut W, endpoint: Endpoint<W>, now: Duration) {
        self.retired.push(std::mem::replace(&mut self.endpoint, endpoint));
        if self.retired.len() > MAX_RETIRED {
            self.retired.remove(0).abort(network, now);
        }
        self.note_address();
    }
}
