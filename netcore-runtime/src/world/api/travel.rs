//! Orders to travel, and where this machine is.

use std::net::SocketAddr;

use crate::url::{Options, Url};
use crate::wire::NetId;
use crate::world::World;
use crate::world::instance::{ReconnectToken, Travel, TravelError};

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
        self.instance.browse(&url.into())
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
        self.instance.reconnect()
    }

    /// Takes the server and all its players to a map. This one runs on until each client has been
    /// told, for at most 4 s. In hard travel they are then dropped, and join again by themselves.
    ///
    /// # Errors
    /// On a client, on a server that has shut down, and as [`World::browse`].
    pub fn server_travel(&mut self, url: impl Into<Travel>) -> Result<(), TravelError> {
        self.instance.server_travel(&url.into())
    }

    /// Tells the client that owns `object`, such as a controller, to `client_travel`. It gets the
    /// reliable calls made so far first. It is free to stay: [`World::kick`] makes sure. With
    /// [`Travel::or_come_back`], it returns if it cannot join the other server.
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
        self.instance.client_travel_order(connection, url.into())
    }

    /// The name of the map that this machine is in, as the `Game` has it: `""` in a game without
    /// maps. `None` between maps, as on a client that is still joining.
    pub fn map_name(&self) -> Option<&str> {
        self.instance.map_name()
    }

    /// The map that this machine is on its way to, from when it knows until it is there.
    pub fn destination(&self) -> Option<&str> {
        self.instance.destination()
    }

    /// The options of the URL by which this machine got here. A client has its own, never its server's.
    pub fn options(&self) -> &Options {
        self.instance.options()
    }

    /// What has gone wrong since the last order to travel, if anything.
    pub fn travel_error(&self) -> Option<&TravelError> {
        self.instance.travel_error()
    }

    /// On a client, the URL of the server that it is on, is joining, or has lost.
    pub fn server_url(&self) -> Option<&Url> {
        self.instance.server_url()
    }

    /// On a server that listens, the URL that clients join by, if its transport has one.
    pub fn join_url(&self) -> Option<&Url> {
        self.instance.join_url()
    }

    /// On a server that listens, the address that it is bound to, if its transport has one.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.instance.local_addr()
    }

    /// The token that this client's present or last server gave it. It is presented again whenever
    /// the instance joins the same address.
    pub fn reconnect_token(&self) -> Option<ReconnectToken> {
        self.instance.reconnect_token()
    }
}
