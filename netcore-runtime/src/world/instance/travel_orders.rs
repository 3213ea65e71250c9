//! Where an instance is, and game code's orders to go elsewhere. The endpoints and their driver
//! carry the orders out, between frames.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use super::feed::Change;
use super::map_registry::{Departure, Destination, Here, MapRegistry};
use super::travel::{Travel, TravelError};
use super::way_back::WayBack;
use super::{Instance, NetMode};
use crate::limits::{HeldBack, LogThrottle};
use crate::url::{KEY, Options, TOKEN, Url, VIA};
use crate::world::players::ConnectionId;

enum TravelOrder {
    Depart(Departure),
    ServerTravel { to: Destination, is_seamless: bool },
}

/// Where a server listens. A transport may have neither an address nor a URL.
#[derive(Debug, Default)]
pub struct Listening {
    /// The address that it is bound to.
    pub address: Option<SocketAddr>,
    /// The URL that clients join by.
    pub join_url: Option<Url>,
}

#[derive(Default)]
pub(super) struct TravelState {
    map_registry: MapRegistry,
    /// `None` between maps.
    map: Option<String>,
    options: Options,
    /// The map that this machine is on its way to.
    destination: Option<String>,
    /// The server that this instance is a client of, or last was.
    pub(super) server: Option<Url>,
    pub(super) way_back: WayBack,
    pub(super) listening: Listening,
    pub(super) error: Option<TravelError>,
    /// A later order replaces one that has not been carried out.
    order: Option<TravelOrder>,
    is_shut_down: bool,
    /// For the lines about failed travel and lost servers, which a server can cause without end.
    pub(super) log: LogThrottle,
    /// The clients that are to be told to leave.
    client_travel_orders: BTreeMap<ConnectionId, Travel>,
}

// The orders, as game code gives them.
impl Instance {
    pub(in crate::world) fn browse(&mut self, url: &Travel) -> Result<(), TravelError> {
        let departure = self.resolve(url)?;
        self.depart(departure)
    }

    pub(in crate::world) fn reconnect(&mut self) -> Result<(), TravelError> {
        self.depart(Departure::Join(self.travel.server.clone().ok_or(TravelError::NoServer)?))
    }

    pub(in crate::world) fn server_travel(&mut self, travel: &Travel) -> Result<(), TravelError> {
        if self.mode == NetMode::Client {
            return Err(TravelError::NotServer);
        }
        if self.travel.is_shut_down {
            return Err(TravelError::ShutDown);
        }
        let to = self.travel.map_registry.destination(travel, self.here())?;
        if self.mode == NetMode::Standalone && to.listen().is_some() {
            // Only the driver can open a port.
            let to = Destination { is_seamless: travel.is_seamless, ..to };
            return self.depart(Departure::Host(to));
        }
        self.give_order(TravelOrder::ServerTravel { to, is_seamless: travel.is_seamless });
        Ok(())
    }

    /// Has the client on `connection` told to travel.
    pub(in crate::world) fn client_travel_order(
        &mut self,
        connection: ConnectionId,
        travel: Travel,
    ) -> Result<(), TravelError> {
        self.resolve_client_travel_order(&travel)?;
        self.travel.client_travel_orders.insert(connection, travel);
        Ok(())
    }

    /// On a client, does as its server's `send_player` says.
    pub(crate) fn obey_client_travel_order(&mut self, travel: &Travel) {
        if let Err(error) = self.resolve_client_travel_order(travel).and_then(|to| self.depart(to))
        {
            return self.fail_travel(error);
        }
        let joins = matches!(self.travel.order, Some(TravelOrder::Depart(Departure::Join(_))));
        if let Some(here) = self.server_url().filter(|_| travel.comes_back && joins) {
            self.travel.way_back.on_order(Some(here.clone()));
        }
    }

    fn resolve_client_travel_order(&self, travel: &Travel) -> Result<Departure, TravelError> {
        match self.resolve(travel)? {
            Departure::Host(to) if to.listen().is_some() => Err(TravelError::Refused(
                "a server cannot make a client listen; leave out `?listen`".into(),
            )),
            // The sender would know the player's secret on the other server.
            Departure::Join(url) if url.option(TOKEN).is_some() => Err(TravelError::Refused(
                "a server cannot choose a client's reconnect token; leave out `?token=`".into(),
            )),
            departure => Ok(departure),
        }
    }

    fn resolve(&self, travel: &Travel) -> Result<Departure, TravelError> {
        self.travel.map_registry.departure(travel, self.here())
    }

    fn here(&self) -> Here<'_> {
        let TravelState { map, destination, map_registry, options, .. } = &self.travel;
        let map = map.as_ref().or(destination.as_ref()).unwrap_or(&map_registry.default_map);
        Here { map, server: self.server_url(), options }
    }

    fn depart(&mut self, departure: Departure) -> Result<(), TravelError> {
        if self.mode == NetMode::DedicatedServer && matches!(departure, Departure::Join(_)) {
            return Err(TravelError::Dedicated);
        }
        self.give_order(TravelOrder::Depart(departure));
        Ok(())
    }

    fn give_order(&mut self, order: TravelOrder) {
        self.travel.order = Some(order);
        self.travel.error = None;
        self.travel.way_back.on_order(None);
    }

    pub(in crate::world) fn travel_seamlessly(&mut self, to: Destination) {
        self.give_order(TravelOrder::ServerTravel { to, is_seamless: true });
    }
}

// The orders, as the endpoints and their driver take them.
impl Instance {
    pub(crate) fn has_travel_orders(&self) -> bool {
        self.travel.order.is_some() || !self.travel.client_travel_orders.is_empty()
    }

    pub(in crate::world) fn take_departure(&mut self) -> Option<Departure> {
        match self.travel.order.take_if(|order| matches!(order, TravelOrder::Depart(_)))? {
            TravelOrder::Depart(departure) => Some(departure),
            TravelOrder::ServerTravel { .. } => None,
        }
    }

    /// The destination of a `server_travel`, and whether it is seamless.
    pub(crate) fn take_server_travel(&mut self) -> Option<(Destination, bool)> {
        match self
            .travel
            .order
            .take_if(|order| matches!(order, TravelOrder::ServerTravel { .. }))?
        {
            TravelOrder::ServerTravel { to, is_seamless } => Some((to, is_seamless)),
            TravelOrder::Depart(_) => None,
        }
    }

    pub(crate) fn take_client_travel_orders(&mut self) -> BTreeMap<ConnectionId, Travel> {
        std::mem::take(&mut self.travel.client_travel_orders)
    }

    /// The server takes no more players, and leaves its map only by `browse`.
    pub(crate) fn shut_down(&mut self) {
        self.travel.is_shut_down = true;
        self.travel.listening.join_url = None;
        self.take_server_travel();
    }

    /// Tells game code that a travel has failed.
    pub(crate) fn fail_travel(&mut self, error: TravelError) {
        // A lost server has been logged and fed already.
        if !matches!(error, TravelError::Disconnected(_)) {
            if let Some(held_back) = self.travel.log.admit(self.elapsed) {
                tracing::warn!("travel failed: {error}{held_back}");
            }
            self.report(Change::TravelFailed(error.clone()));
        }
        self.travel.error = Some(error);
    }

    /// Whether a line about a lost server may be logged now.
    pub(crate) fn admit_log_line(&mut self) -> Option<HeldBack> {
        self.travel.log.admit(self.elapsed)
    }
}

// Where the instance is.
impl Instance {
    pub(in crate::world) fn map_name(&self) -> Option<&str> {
        self.travel.map.as_deref()
    }

    pub(in crate::world) fn destination(&self) -> Option<&str> {
        self.travel.destination.as_deref()
    }

    pub(in crate::world) fn options(&self) -> &Options {
        &self.travel.options
    }

    pub(in crate::world) fn travel_error(&self) -> Option<&TravelError> {
        self.travel.error.as_ref()
    }

    pub(in crate::world) fn server_url(&self) -> Option<&Url> {
        self.travel.server.as_ref().filter(|_| self.mode == NetMode::Client)
    }

    pub(in crate::world) fn join_url(&self) -> Option<&Url> {
        self.travel.listening.join_url.as_ref()
    }

    pub(in crate::world) fn local_addr(&self) -> Option<SocketAddr> {
        self.travel.listening.address
    }

    pub(in crate::world) fn fallback_map(&self) -> Option<Destination> {
        let map_registry = &self.travel.map_registry;
        (!map_registry.maps.is_empty() && map_registry.cannot_host.is_none())
            .then(|| map_registry.home(true))
    }

    pub(crate) fn way_back(&self) -> &WayBack {
        &self.travel.way_back
    }

    pub(crate) fn way_back_mut(&mut self) -> &mut WayBack {
        &mut self.travel.way_back
    }

    pub(crate) fn map_registry(&self) -> &MapRegistry {
        &self.travel.map_registry
    }

    /// A server with a player of its own is a listen server for as long as it listens.
    pub(in crate::world) fn set_listening(&mut self, listening: Option<Listening>) {
        debug_assert!(self.mode != NetMode::Client, "only a server listens");
        if self.mode != NetMode::DedicatedServer {
            self.mode =
                if listening.is_some() { NetMode::ListenServer } else { NetMode::Standalone };
        }
        self.travel.listening = listening.unwrap_or_default();
    }

    pub(crate) fn set_map_registry(&mut self, maps: MapRegistry) {
        self.travel.map_registry = maps;
    }

    pub(crate) fn set_map(&mut self, map: Option<String>) {
        self.travel.map = map;
    }

    pub(crate) fn set_destination(&mut self, map: Option<String>) {
        self.travel.destination = map;
    }

    pub(crate) fn set_options(&mut self, options: Options) {
        self.travel.options = options;
    }

    /// Makes this the client of the server at `url`, whose options become its own, but for those
    /// of the transport.
    pub(crate) fn set_server(&mut self, url: Option<Url>) {
        self.travel.options = url.as_ref().map(|url| url.options.clone()).unwrap_or_default();
        self.travel.options.remove(KEY);
        self.travel.options.remove(VIA);
        self.travel.server = url;
        self.travel.way_back.on_connect();
    }
}
