//! Players: kicks, view targets, logins and split screen.

use std::net::SocketAddr;
use std::time::Duration;

use glam::Vec3;

use crate::url::Options;
use crate::wire::NetId;
use crate::world::World;
use crate::world::instance::{NetMode, TravelError};
use crate::world::players::DisconnectReason;

impl World {
    /// Closes the connection of the player who owns `object`, such as a controller or a pawn. The
    /// player is told `message`, and none of their later calls run.
    pub fn kick(&mut self, object: impl Into<NetId>, message: impl Into<String>) {
        if let Some(connection) = self.owning_connection(object) {
            self.players.kick(connection, DisconnectReason::Kicked(message.into()));
        }
    }

    /// Makes a player see from `target`, in place of their pawn.
    pub fn set_view_target(&mut self, controller: impl Into<NetId>, target: impl Into<NetId>) {
        if let Some(target) = self.actor_of(target) {
            self.players.set_view_target(controller.into(), Some(target));
        }
    }

    /// Makes a player see from their pawn again.
    pub fn clear_view_target(&mut self, controller: impl Into<NetId>) {
        self.players.set_view_target(controller.into(), None);
    }

    /// The actor that a player sees from: the one that was set, or else their pawn.
    pub fn view_target(&self, controller: impl Into<NetId>) -> Option<NetId> {
        let target = self.players.get(controller.into())?.view_target(&self.store)?;
        Some(self.store[target].id)
    }

    /// Says where a player looks, so that a saturated connection prefers what is in front. A zero
    /// vector means no direction, as at first.
    pub fn set_view_direction(&mut self, controller: impl Into<NetId>, direction: Vec3) {
        self.players.set_view_direction(controller.into(), direction);
    }

    /// Adds a split-screen player to this machine, with options as in a URL: `"name=Bo?team=red"`.
    /// The player logs in like any other, now or once there is a server, and comes along on all
    /// travel. If the server refuses, [`World::travel_error`] says why.
    ///
    /// # Errors
    /// If the options cannot be read, on a dedicated server, and beyond `Limits::local_players`.
    pub fn add_local_player(&mut self, options: &str) -> Result<(), TravelError> {
        if self.net_mode() == NetMode::DedicatedServer {
            return Err(TravelError::Dedicated);
        }
        self.players.add_to_split_screen(options)
    }

    /// Logs out a player that [`World::add_local_player`] added. Any other controller is left alone.
    pub fn remove_local_player(&mut self, controller: impl Into<NetId>) {
        if let Some(login) = self.players.login_of(&self.store, controller.into())
            && login.info.connection.is_none()
        {
            self.players.remove_from_split_screen(login.info.index);
        }
    }

    /// Which of its machine's players owns an object: 0 for the first, and from 1 in split screen.
    pub fn local_index(&self, object: impl Into<NetId>) -> Option<u8> {
        self.players.login_of(&self.store, object.into()).map(|login| login.info.index)
    }

    /// The options with which the player who owns an object logged in.
    pub fn login_options(&self, object: impl Into<NetId>) -> Option<&Options> {
        self.players.login_of(&self.store, object.into()).map(|login| &login.info.options)
    }

    /// On a server, the address from which the player who owns an object connected.
    pub fn address_of(&self, object: impl Into<NetId>) -> Option<SocketAddr> {
        self.players.login_of(&self.store, object.into())?.info.address
    }

    /// On a server, the version of the build that the player who owns an object runs, if that is one
    /// which the game `accepts`. `None` for a player with the server's own build.
    pub fn older_build_of(&self, object: impl Into<NetId>) -> Option<&str> {
        self.players.login_of(&self.store, object.into())?.info.older_build.as_deref()
    }

    /// The round trip between the server and the remote player who owns an object. A server looks
    /// four times a second. A client knows only its own.
    pub fn ping_of(&self, object: impl Into<NetId>) -> Option<Duration> {
        let object = object.into();
        if self.is_server() {
            return self.players.login_of(&self.store, object)?.ping;
        }
        self.players.server_ping().filter(|_| self.is_locally_owned(object))
    }

    /// On a server, whether the player who owns an object came by seamless travel and has yet to
    /// load this map. Reliable `client` calls wait for that.
    pub fn is_travelling(&self, object: impl Into<NetId>) -> bool {
        self.players.login_of(&self.store, object.into()).is_some_and(|login| login.is_travelling)
    }
}
