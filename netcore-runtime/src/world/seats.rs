//! What is known of each player beside its controller, and the players who share one machine.

use std::net::SocketAddr;
use std::time::Duration;

use super::by_controller::{ByController, OfPlayer};
use super::{Actor, ConnectionId, NetMode, TravelError, World};
use crate::url::Options;
use crate::wire::{NetId, NetRef};

/// Where a player who is logging in sits.
#[derive(Debug, Clone)]
pub struct LoginInfo {
    pub(crate) connection: Option<ConnectionId>,
    pub(crate) index: u8,
    pub(crate) address: Option<SocketAddr>,
    pub(crate) options: Options,
}

#[derive(Debug)]
pub(crate) struct Login {
    pub(crate) controller: NetId,
    pub(crate) seat: LoginInfo,
    pub(crate) ping: Option<Duration>,
    /// It was carried from the last map, and its machine has yet to load this one.
    pub(crate) is_travelling: bool,
}

impl OfPlayer for Login {
    fn controller(&self) -> NetId {
        self.controller
    }
}

#[derive(Debug, Default)]
pub(crate) struct Seats {
    /// On a server every player, and on a client its own.
    pub(crate) logins: ByController<Login>,
    /// The players that this machine has beside its first, by their local index, logged in or not.
    pub(crate) party: Vec<(u8, Options)>,
    pub(crate) is_party_changed: bool,
    pub(crate) max_local_players: u8,
    /// On a client, the round trip to its server.
    pub(crate) ping: Option<Duration>,
}

impl World {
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
        let Seats { party, max_local_players: max, is_party_changed, logins, .. } = &mut self.seats;
        let is_free = |index: &u8| party.iter().all(|(taken, _)| taken != index);
        // A seat whose last player is still leaving is taken last, so that the two stay apart.
        let is_warm = |&index: &u8| {
            logins.iter().any(|login| login.seat.connection.is_none() && login.seat.index == index)
        };
        let index = (1..*max).filter(is_free).min_by_key(is_warm);
        let index = index.ok_or(TravelError::TooManyPlayers(*max))?;
        party.push((index, options.parse::<Options>()?.without_credentials()));
        *is_party_changed = true;
        Ok(())
    }

    /// Logs out a player that [`World::add_local_player`] added. Any other controller is left alone.
    pub fn remove_local_player(&mut self, controller: impl Into<NetId>) {
        let seat = self.login_of(controller.into()).map(|login| &login.seat);
        if let Some(index) = seat.filter(|seat| seat.connection.is_none()).map(|seat| seat.index) {
            self.drop_from_party(index);
        }
    }

    pub(crate) fn drop_from_party(&mut self, index: u8) {
        self.seats.party.retain(|&(other, _)| other != index);
        self.seats.is_party_changed = true;
    }

    /// Which of its machine's players owns an object: 0 for the first, and from 1 in split screen.
    pub fn local_index(&self, object: impl Into<NetId>) -> Option<u8> {
        self.login_of(object.into()).map(|login| login.seat.index)
    }

    /// The options with which the player who owns an object logged in.
    pub fn login_options(&self, object: impl Into<NetId>) -> Option<&Options> {
        self.login_of(object.into()).map(|login| &login.seat.options)
    }

    /// On a server, the address from which the player who owns an object connected.
    pub fn address_of(&self, object: impl Into<NetId>) -> Option<SocketAddr> {
        self.login_of(object.into())?.seat.address
    }

    /// The round trip between the server and the remote player who owns an object. A server looks
    /// four times a second. A client knows only its own.
    pub fn ping_of(&self, object: impl Into<NetId>) -> Option<Duration> {
        let object = object.into();
        if self.is_server() {
            return self.login_of(object)?.ping;
        }
        self.seats.ping.filter(|_| self.is_locally_owned(object))
    }

    /// On a server, whether the player who owns an object came by seamless travel and has yet to
    /// load this map. Reliable `client` calls wait for that.
    pub fn is_travelling(&self, object: impl Into<NetId>) -> bool {
        self.login_of(object.into()).is_some_and(|login| login.is_travelling)
    }

    fn login_of(&self, object: NetId) -> Option<&Login> {
        self.seats.logins.of(self.player_controller_of(object)?)
    }

    /// Spawns the controller of a player who is logging in.
    #[doc(hidden)]
    #[track_caller]
    pub fn spawn_controller<T: Actor>(&mut self, controller: T, seat: LoginInfo) -> NetRef<T> {
        let slot = self.add_player(controller, seat.connection);
        let controller = self.objects[slot].id;
        self.seats.logins.push(Login { controller, seat, ping: None, is_travelling: false });
        self.begin(slot).cast()
    }

    /// On a client, takes in which controller is which of its players.
    pub(crate) fn take_seats(&mut self, seats: &[(u8, NetId)]) {
        let options_of = |index| {
            let guest = self.seats.party.iter().find(|&&(guest, _)| guest == index);
            guest.map_or(&self.journey.options, |(_, options)| options).clone()
        };
        let logins = seats.iter().map(|&(index, controller)| {
            let seat =
                LoginInfo { connection: None, index, address: None, options: options_of(index) };
            Login { controller, seat, ping: None, is_travelling: false }
        });
        let logins = logins.collect();
        self.seats.logins.rearrange(|old| *old = logins);
    }

    /// On a client, puts its players in the order of their seats, whichever controller came first.
    pub(crate) fn sort_local_players(&mut self) {
        let logins = &self.seats.logins;
        self.players.list.rearrange(|players| {
            players.sort_by_key(|player| {
                logins.of(player.controller).map_or(u8::MAX, |login| login.seat.index)
            });
        });
    }

    /// The controllers of this machine's players.
    pub(crate) fn local_players(&self) -> impl Iterator<Item = NetId> {
        let local = self.seats.logins.iter().filter(|login| login.seat.connection.is_none());
        local.map(|login| login.controller).filter(|&controller| self.contains(controller))
    }
}
