//! How each player logged in, and the players who share this machine's screen.
//!
//! A machine numbers its players with a *local index*. The first has 0, and those in split screen have
//! 1 and up.

use std::net::SocketAddr;
use std::time::Duration;

use super::by_controller::OfPlayer;
use super::{ConnectionId, Players};
use crate::url::Options;
use crate::wire::NetId;
use crate::world::instance::TravelError;
use crate::world::store::Store;

/// Where a player logs in from, and with which options.
#[derive(Debug, Clone)]
pub struct LoginInfo {
    /// `None` for a player at this machine.
    pub(crate) connection: Option<ConnectionId>,
    /// The player's local index.
    pub(crate) index: u8,
    pub(crate) address: Option<SocketAddr>,
    pub(crate) options: Options,
    /// The version of the player's build, if that is an accepted one.
    pub(crate) older_build: Option<String>,
}

#[derive(Debug)]
pub(crate) struct LoginRecord {
    pub(crate) controller: NetId,
    pub(crate) info: LoginInfo,
    pub(in crate::world) ping: Option<Duration>,
    /// It was carried from the last map, and its machine has yet to load this one.
    pub(in crate::world) is_travelling: bool,
}

impl OfPlayer for LoginRecord {
    fn controller(&self) -> NetId {
        self.controller
    }
}

/// The players that this machine has beside its first, logged in or not.
#[derive(Debug, Default)]
pub(super) struct SplitScreen {
    /// Each with their local index.
    players: Vec<(u8, Options)>,
    /// The server has yet to hear of a change to `players`.
    is_changed: bool,
    /// The most players at this machine, with the first.
    limit: u8,
}

impl Players {
    pub(crate) fn logins(&self) -> &[LoginRecord] {
        &self.logins
    }

    /// The login of the player who owns an object.
    pub(in crate::world) fn login_of(&self, store: &Store, object: NetId) -> Option<&LoginRecord> {
        self.logins.of(self.controller_of(store, object)?)
    }

    pub(in crate::world) fn add_login(&mut self, controller: NetId, info: LoginInfo) {
        self.logins.push(LoginRecord { controller, info, ping: None, is_travelling: false });
    }

    pub(crate) fn remove_login(&mut self, controller: NetId) {
        self.logins.retain(|login| login.controller != controller);
    }

    /// Forgets the logins at this machine whose controllers are gone.
    pub(in crate::world) fn remove_destroyed_local_logins(&mut self, store: &Store) {
        self.logins
            .retain(|login| login.info.connection.is_some() || store.contains(login.controller));
    }

    /// The controllers of this machine's players.
    pub(crate) fn local<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = NetId> {
        let local = self.logins.iter().filter(|login| login.info.connection.is_none());
        local.map(|login| login.controller).filter(|&controller| store.contains(controller))
    }

    /// On a client, takes in which controller has which local index. `first_options` are those of
    /// its first player.
    pub(in crate::world) fn set_local_logins(
        &mut self,
        controllers: &[(u8, NetId)],
        first_options: &Options,
    ) {
        let logins = controllers.iter().map(|&(index, controller)| {
            let guest = self.split_screen.players.iter().find(|&&(guest, _)| guest == index);
            let options = guest.map_or(first_options, |(_, options)| options).clone();
            let info =
                LoginInfo { connection: None, index, address: None, options, older_build: None };
            LoginRecord { controller, info, ping: None, is_travelling: false }
        });
        let logins = logins.collect();
        self.logins.rearrange(|old| *old = logins);
    }

    /// On a client, puts its players in the order of their local indices, whichever controller came
    /// first.
    pub(crate) fn sort_by_local_index(&mut self) {
        let logins = &self.logins;
        self.list.rearrange(|players| {
            players.sort_by_key(|player| {
                logins.of(player.controller).map_or(u8::MAX, |login| login.info.index)
            });
        });
    }

    /// Seamless travel has carried every player, and none has the new map yet.
    pub(crate) fn start_travelling(&mut self) {
        for login in self.logins.iter_mut() {
            login.is_travelling = true;
        }
    }

    /// A machine has loaded the new map. `None` is this one.
    pub(crate) fn finish_travelling(&mut self, connection: Option<ConnectionId>) {
        for login in self.logins.iter_mut() {
            login.is_travelling &= login.info.connection != connection;
        }
    }

    /// On a server, notes the round trip of each remote player.
    pub(crate) fn update_pings(&mut self, ping_of: impl Fn(ConnectionId) -> Option<Duration>) {
        for login in self.logins.iter_mut() {
            login.ping = login.info.connection.and_then(&ping_of);
        }
    }

    pub(in crate::world) fn server_ping(&self) -> Option<Duration> {
        self.server_ping
    }

    pub(crate) fn set_server_ping(&mut self, ping: Option<Duration>) {
        self.server_ping = ping;
    }

    /// This machine's players beside its first, each with their local index.
    pub(crate) fn split_screen(&self) -> &[(u8, Options)] {
        &self.split_screen.players
    }

    pub(in crate::world) fn replace_split_screen(
        &mut self,
        players: Vec<(u8, Options)>,
    ) -> Vec<(u8, Options)> {
        std::mem::replace(&mut self.split_screen.players, players)
    }

    pub(crate) fn set_local_limit(&mut self, limit: u8) {
        self.split_screen.limit = limit;
    }

    pub(crate) fn is_split_screen_changed(&self) -> bool {
        self.split_screen.is_changed
    }

    pub(crate) fn set_split_screen_changed(&mut self, is_changed: bool) {
        self.split_screen.is_changed = is_changed;
    }

    pub(in crate::world) fn add_to_split_screen(
        &mut self,
        options: &str,
    ) -> Result<(), TravelError> {
        let SplitScreen { players, is_changed, limit } = &mut self.split_screen;
        let is_free = |index: &u8| players.iter().all(|(taken, _)| taken != index);
        // An index whose last player is still logged in is taken last, so that the two stay apart.
        let is_logged_in = |&index: &u8| {
            self.logins
                .iter()
                .any(|login| login.info.connection.is_none() && login.info.index == index)
        };
        let index = (1..*limit).filter(is_free).min_by_key(is_logged_in);
        let index = index.ok_or(TravelError::TooManyPlayers(*limit))?;
        players.push((index, options.parse::<Options>()?.without_credentials()));
        *is_changed = true;
        Ok(())
    }

    pub(crate) fn remove_from_split_screen(&mut self, index: u8) {
        self.split_screen.players.retain(|&(other, _)| other != index);
        self.split_screen.is_changed = true;
    }
}
