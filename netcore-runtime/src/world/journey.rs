//! Where an instance is, and game code's orders to go elsewhere. The endpoints and their driver
//! carry the orders out, between frames.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use super::map_registry::Here;
use super::{
    Change, ConnectionId, Departure, Destination, MapRegistry, NetMode, Travel, TravelError, World,
};
use crate::limits::LogThrottle;
use crate::url::{Options, TOKEN, Url};
use crate::wire::NetId;

enum Order {
    Depart(Departure),
    ServerTravel { to: Destination, is_seamless: bool },
}

#[derive(Default)]
pub(crate) struct Journey {
    pub(crate) map_registry: MapRegistry,
    pub(crate) map: Option<String>,
    pub(crate) options: Options,
    pub(crate) destination: Option<String>,
    /// The server that this instance is a client of, or last was.
    pub(crate) server: Option<Url>,
    pub(super) listening: (Option<SocketAddr>, Option<Url>),
    pub(super) error: Option<TravelError>,
    order: Option<Order>,
    is_shut_down: bool,
    /// For the lines about failed travel and lost servers, which a server can cause without end.
    pub(crate) log: LogThrottle,
    /// The clients that are to be told to leave.
    pub(crate) send_offs: BTreeMap<ConnectionId, Travel>,
}

impl Journey {
    pub(crate) fn has_orders(&self) -> bool {
        self.order.is_some() || !self.send_offs.is_empty()
    }

    /// The server takes no more players, and leaves its map only by `browse`.
    pub(crate) fn shut_down(&mut self) {
        self.is_shut_down = true;
        self.listening.1 = None;
        self.take_server_travel();
    }

    /// The destination of a `server_travel`, and whether it is seamless.
    pub(crate) fn take_server_travel(&mut self) -> Option<(Destination, bool)> {
        match self.order.take_if(|order| matches!(order, Order::ServerTravel { .. }))? {
            Order::ServerTravel { to, is_seamless } => Some((to, is_seamless)),
            Order::Depart(_) => None,
        }
    }
}

impl World {
    /// Drops every connection, and starts a map on this machine or joins a server. `?listen` opens
    /// the map to others. A dedicated server goes on listening.
    ///
    /// As all travel, it happens at the start of the next frame, and a later order replaces one
    /// that has not happened yet. What goes wrong then is in [`World::travel_error`].
    ///
    /// # Errors
    /// If the URL cannot be read, or names no map or mode of the game. Nothing changes then.
    pub fn browse(&mut self, url: impl Into<Travel>) -> Result<(), TravelError> {
        let departure = self.resolve(&url.into())?;
        self.depart(departure)
    }

    /// Leaves for another server. It is [`World::browse`] by the name that Unreal gives it on a client.
    ///
    /// # Errors
    /// As [`World::browse`].
    pub fn client_travel(&mut self, url: impl Into<Travel>) -> Result<(), TravelError> {
        self.browse(url)
    }

    /// Joins the present or last server again, with the same options and the reconnect token.
    ///
    /// # Errors
    /// If this instance has never joined a server by a URL.
    pub fn reconnect(&mut self) -> Result<(), TravelError> {
        self.depart(Departure::Join(self.journey.server.clone().ok_or(TravelError::NoServer)?))
    }

    /// Takes the server and all its players to a map. This one runs on until each client has been
    /// told, for at most 4 s. In hard travel they are then dropped, and join again by themselves.
    ///
    /// # Errors
    /// On a client, on a server that has shut down, and as [`World::browse`].
    pub fn server_travel(&mut self, url: impl Into<Travel>) -> Result<(), TravelError> {
        if !self.is_server() {
            return Err(TravelError::NotServer);
        }
        if self.journey.is_shut_down {
            return Err(TravelError::ShutDown);
        }
        let travel = url.into();
        let to = self.journey.map_registry.destination(&travel, self.here())?;
        if self.net_mode() == NetMode::Standalone && to.listen().is_some() {
            // Only the driver can open a port.
            let to = Destination { is_seamless: travel.is_seamless, ..to };
            return self.depart(Departure::Host(to));
        }
        self.give_order(Order::ServerTravel { to, is_seamless: travel.is_seamless });
        Ok(())
    }

    /// Tells the client that owns `object`, such as a controller, to `client_travel`. It gets the
    /// reliable calls made so far first. It is free to stay: [`World::kick`] makes sure.
    ///
    /// # Errors
    /// On a client, if no remote player owns the object, and as [`World::browse`]. A server cannot
    /// tell a client to `?listen`.
    pub fn send_player(
        &mut self,
        object: impl Into<NetId>,
        url: impl Into<Travel>,
    ) -> Result<(), TravelError> {
        if !self.is_server() {
            return Err(TravelError::NotServer);
        }
        let connection = self.owning_connection(object).ok_or(TravelError::NotRemote)?;
        let travel = url.into();
        self.resolve_send_off(&travel)?;
        self.journey.send_offs.insert(connection, travel);
        Ok(())
    }

    /// On a client, does as its server's `send_player` says.
    pub(crate) fn obey_send_off(&mut self, travel: &Travel) {
        if let Err(error) = self.resolve_send_off(travel).and_then(|to| self.depart(to)) {
            self.fail_travel(error);
        }
    }

    fn resolve_send_off(&self, travel: &Travel) -> Result<Departure, TravelError> {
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
        self.journey.map_registry.departure(travel, self.here())
    }

    fn here(&self) -> Here<'_> {
        let Journey { map, destination, map_registry, options, .. } = &self.journey;
        let map = map.as_ref().or(destination.as_ref()).unwrap_or(&map_registry.default_map);
        Here { map, server: self.server_url(), options }
    }

    fn depart(&mut self, departure: Departure) -> Result<(), TravelError> {
        if self.net_mode() == NetMode::DedicatedServer && matches!(departure, Departure::Join(_)) {
            return Err(TravelError::Dedicated);
        }
        self.give_order(Order::Depart(departure));
        Ok(())
    }

    fn give_order(&mut self, order: Order) {
        self.journey.order = Some(order);
        self.journey.error = None;
    }

    /// The name of the map that this machine is in, as the `Game` has it: `""` in a game without
    /// maps. `None` between maps, as on a client that is still joining.
    pub fn map_name(&self) -> Option<&str> {
        self.journey.map.as_deref()
    }

    /// The map that this machine is on its way to, from when it knows until it is there.
    pub fn destination(&self) -> Option<&str> {
        self.journey.destination.as_deref()
    }

    /// The options of the URL by which this machine got here. A client has its own, never its server's.
    pub fn options(&self) -> &Options {
        &self.journey.options
    }

    /// What has gone wrong since the last order to travel, if anything.
    pub fn travel_error(&self) -> Option<&TravelError> {
        self.journey.error.as_ref()
    }

    /// On a client, the URL of the server that it is on, is joining, or has lost.
    pub fn server_url(&self) -> Option<&Url> {
        self.journey.server.as_ref().filter(|_| !self.is_server())
    }

    /// On a server that listens, the URL that clients join by, if its transport has one.
    pub fn join_url(&self) -> Option<&Url> {
        self.journey.listening.1.as_ref()
    }

    /// On a server that listens, the address that it is bound to, if its transport has one.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.journey.listening.0
    }

    /// For the driver: the order that it is to carry out now.
    #[doc(hidden)]
    pub fn take_departure(&mut self) -> Option<Departure> {
        match self.journey.order.take_if(|order| matches!(order, Order::Depart(_)))? {
            Order::Depart(departure) => Some(departure),
            Order::ServerTravel { .. } => None,
        }
    }

    /// For the driver: makes a standalone game a listen server, and has it travel seamlessly.
    #[doc(hidden)]
    pub fn listen_and_travel(
        &mut self,
        address: Option<SocketAddr>,
        url: Option<Url>,
        to: Destination,
    ) {
        debug_assert_eq!(self.mode, NetMode::Standalone);
        self.mode = NetMode::ListenServer;
        self.journey.listening = (address, url);
        self.give_order(Order::ServerTravel { to, is_seamless: true });
    }

    /// For the driver: where a client goes that has lost its server. `None` in a game without maps,
    /// and in a build that cannot host.
    #[doc(hidden)]
    pub fn fallback_map(&self) -> Option<Destination> {
        let map_registry = &self.journey.map_registry;
        (!map_registry.maps.is_empty() && map_registry.cannot_host.is_none())
            .then(|| map_registry.home(true))
    }

    /// For the driver: tells game code that a travel has failed.
    #[doc(hidden)]
    pub fn fail_travel(&mut self, error: TravelError) {
        // A lost server has been logged and fed already.
        if !matches!(error, TravelError::Disconnected(_)) {
            if let Some(held_back) = self.journey.log.admit(self.elapsed) {
                tracing::warn!("travel failed: {error}{held_back}");
            }
            self.feed.push(Change::TravelFailed(error.clone()));
        }
        self.journey.error = Some(error);
    }
}
