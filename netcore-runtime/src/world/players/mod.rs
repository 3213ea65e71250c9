//! The players that a machine knows: on a server all of them, and on a client its own.
//!
//! To the runtime a player is an actor at the top of a chain of owners, their *controller*. This file
//! has who plays and what they look at. `logins` has how each logged in, and split screen.

mod by_controller;
mod disconnect;
mod logins;
mod text;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use glam::Vec3;

use self::by_controller::{ByController, OfPlayer};
pub use self::disconnect::DisconnectReason;
pub use self::logins::LoginInfo;
use self::logins::{LoginRecord, SplitScreen};
pub use self::text::{clean_text, is_command};
use crate::wire::{NetId, Slot};
use crate::world::store::{OwningPlayer, Store};

/// One client's connection, as its server numbers it. A number is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(crate) u64);

impl ConnectionId {
    /// The number. The first connection is 1.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// Enters a span that names this connection in every trace, until the result is dropped.
    #[inline]
    pub(crate) fn span(self) -> tracing::span::EnteredSpan {
        tracing::trace_span!("connection", id = self.0).entered()
    }
}

/// `player 2`.
impl fmt::Display for ConnectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Player {
    /// `None` for a player at this machine.
    pub(crate) connection: Option<ConnectionId>,
    pub(crate) controller: NetId,
    chosen_view_target: Option<NetId>,
    pub(crate) view_direction: Option<Vec3>,
}

impl OfPlayer for Player {
    fn controller(&self) -> NetId {
        self.controller
    }
}

impl Player {
    /// The actor that the player sees from: the one that was chosen, or else their pawn.
    pub(crate) fn view_target(&self, store: &Store) -> Option<Slot> {
        let chosen = self.chosen_view_target.and_then(|id| store.find(id));
        chosen.or_else(|| store.find(store.links_of(self.controller)?.pawn?))
    }

    /// Stands in as the viewer of a connection that has no player. It sees from the origin.
    pub(crate) fn absent(connection: ConnectionId) -> Self {
        let connection = Some(connection);
        let controller = NetId::default();
        Self { connection, controller, chosen_view_target: None, view_direction: None }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Players {
    /// In the order of joining. A player stays listed for a moment after their controller is gone.
    list: ByController<Player>,
    last_to_leave: Option<Player>,
    /// The connections that game code wants closed at the next send.
    kicks: BTreeMap<ConnectionId, DisconnectReason>,
    /// The remote guests who are to be logged out at the next send, by their controllers.
    guest_kicks: BTreeMap<NetId, (ConnectionId, DisconnectReason)>,
    logins: ByController<LoginRecord>,
    split_screen: SplitScreen,
    /// On a client, the round trip to its server.
    server_ping: Option<Duration>,
}

impl Players {
    /// Every listed player, in the order of joining.
    #[inline]
    pub(crate) fn all(&self) -> &[Player] {
        &self.list
    }

    #[inline]
    pub(crate) fn get(&self, controller: NetId) -> Option<&Player> {
        self.list.of(controller)
    }

    /// The players whose controllers are still there.
    pub(crate) fn present<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = &'a Player> {
        self.list.iter().filter(|player| store.contains(player.controller))
    }

    /// Makes an actor the controller of a player. `connection` is `None` for one at this machine.
    pub(super) fn add(
        &mut self,
        store: &mut Store,
        controller: Slot,
        connection: Option<ConnectionId>,
    ) {
        store.mark_as_controller(controller);
        let controller = store[controller].id;
        self.list.push(Player {
            connection,
            controller,
            chosen_view_target: None,
            view_direction: None,
        });
    }

    /// On a client, takes an actor for the controller of one of its players, as the server says.
    pub(super) fn add_from_server(&mut self, store: &mut Store, controller: Slot) {
        self.remove_destroyed(store);
        // No machine has more, and a longer list would make each of these slow.
        if self.list.len() <= u8::MAX.into() {
            self.add(store, controller, None);
        }
    }

    /// Notes that a player has left. The controller is still there for the game to look at.
    pub(super) fn remove(&mut self, store: &mut Store, controller: NetId) {
        self.last_to_leave = self.get(controller).copied();
        self.list.retain(|player| player.controller != controller);
        if let Some(slot) = store.find(controller) {
            store.set_owning_player(slot, OwningPlayer::Departed);
        }
    }

    pub(super) fn remove_destroyed(&mut self, store: &Store) {
        self.list.retain(|player| store.contains(player.controller));
    }

    pub(super) fn set_view_target(&mut self, controller: NetId, target: Option<NetId>) {
        if let Some(player) = self.list.of_mut(controller) {
            player.chosen_view_target = target;
        }
    }

    pub(super) fn set_view_direction(&mut self, controller: NetId, direction: Vec3) {
        if let Some(player) = self.list.of_mut(controller) {
            player.view_direction = direction.try_normalize();
        }
    }

    /// The controller of the first player at this machine.
    pub(super) fn first_local(&self, store: &Store) -> Option<NetId> {
        let first = self.present(store).find(|player| player.connection.is_none())?;
        Some(first.controller)
    }

    /// The controller at the top of an object's chain of owners, if it is a player's.
    pub(super) fn controller_of(&self, store: &Store, object: NetId) -> Option<NetId> {
        let actor = store.find_actor(object)?;
        if store.is_server() {
            return store.controller_above(actor).map(|controller| store[controller].id);
        }
        let is_local = store.owning_player_at(actor) == OwningPlayer::Local;
        if !store.is_original(actor) && !is_local {
            return None;
        }
        if self.list.len() == 1 && is_local {
            return self.first_local(store);
        }
        let top = store.chain(actor, |links| links.owner).last()?;
        if store.details(top).is_player {
            return Some(store[top].id);
        }
        // A client need not have every owner in between.
        self.first_local(store).filter(|_| is_local)
    }

    /// The connection of the remote player who owns an object, or who did until they left just now.
    pub(super) fn connection_of(&self, store: &Store, object: NetId) -> Option<ConnectionId> {
        match store.owning_player_at(store.find(object)?) {
            OwningPlayer::Departed => {
                let leaver = self.last_to_leave?;
                let is_theirs = self.controller_of(store, object) == Some(leaver.controller);
                leaver.connection.filter(|_| is_theirs)
            }
            owning_player => owning_player.connection(),
        }
    }

    /// Which of one machine's players makes a call on `target`: its owner, or else the `first`.
    pub(crate) fn caller_among(&self, store: &Store, first: NetId, target: Slot) -> NetId {
        let machine = store.find(first).map(|first| store.owning_player_at(first));
        if machine != Some(store.owning_player_at(target)) {
            return first;
        }
        self.controller_of(store, store[target].id).unwrap_or(first)
    }

    /// Has a connection closed at the next send. The first reason counts.
    pub(super) fn kick(&mut self, connection: ConnectionId, reason: DisconnectReason) {
        self.kicks.entry(connection).or_insert(reason);
    }

    /// Has a remote player logged out at the next send. A machine's first player goes with its
    /// connection, and a guest alone.
    pub(super) fn kick_player(&mut self, controller: NetId, reason: DisconnectReason) {
        let Some(LoginRecord { info, .. }) = self.logins.of(controller) else { return };
        match (info.connection, info.index) {
            (None, _) => {}
            (Some(connection), 0) => self.kick(connection, reason),
            (Some(connection), _) => {
                self.guest_kicks.entry(controller).or_insert((connection, reason));
            }
        }
    }

    pub(crate) fn take_guest_kicks(&mut self) -> BTreeMap<NetId, (ConnectionId, DisconnectReason)> {
        std::mem::take(&mut self.guest_kicks)
    }

    #[inline]
    pub(crate) fn is_kicked(&self, connection: ConnectionId) -> bool {
        self.kicks.contains_key(&connection)
    }

    pub(crate) fn take_kicks(&mut self) -> BTreeMap<ConnectionId, DisconnectReason> {
        std::mem::take(&mut self.kicks)
    }

    /// Whether game code has kicked a player or changed the split screen since the last send.
    pub(super) fn has_orders(&self) -> bool {
        !self.kicks.is_empty() || !self.guest_kicks.is_empty() || self.is_split_screen_changed()
    }
}
