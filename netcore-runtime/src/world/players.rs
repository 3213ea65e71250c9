//! Players. To the runtime, each is an actor at the root of a chain of owners: its controller.

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;

use super::by_controller::{ByController, OfPlayer};
use super::{DisconnectReason, NetMode, World};
use crate::wire::{NetId, Slot};

/// One client's connection, as its server numbers it. A number is never used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(crate) u64);

impl ConnectionId {
    /// The number. The first connection is 1.
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// `player 2`.
impl fmt::Display for ConnectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// The player who owns an actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum OwningPlayer {
    /// On a client, this stands for other players too.
    #[default]
    Nobody,
    /// A player at this machine.
    Local,
    Remote(ConnectionId),
    /// A player who has left.
    Departed,
}

impl OwningPlayer {
    #[inline]
    pub(crate) fn connection(self) -> Option<ConnectionId> {
        match self {
            Self::Remote(connection) => Some(connection),
            _ => None,
        }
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
    /// Stands in as the viewer of a connection that has no player. It sees from the origin.
    pub(crate) fn absent(connection: ConnectionId) -> Self {
        let connection = Some(connection);
        let controller = NetId::default();
        Self { connection, controller, chosen_view_target: None, view_direction: None }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Players {
    /// In the order of joining.
    pub(crate) list: ByController<Player>,
    pub(super) last_to_leave: Option<Player>,
    pub(crate) kicks: BTreeMap<ConnectionId, DisconnectReason>,
}

impl World {
    /// Closes the connection of the player who owns `object`, such as a controller or a pawn. The
    /// player is told `message`, and none of their later calls run.
    pub fn kick(&mut self, object: impl Into<NetId>, message: impl Into<String>) {
        if let Some(connection) = self.owning_connection(object) {
            self.disconnect(connection, DisconnectReason::Kicked(message.into()));
        }
    }

    /// As [`World::kick`], for any reason.
    #[doc(hidden)]
    pub fn disconnect(&mut self, connection: ConnectionId, reason: DisconnectReason) {
        self.players.kicks.entry(connection).or_insert(reason);
    }

    #[inline]
    pub(crate) fn is_kicked(&self, connection: ConnectionId) -> bool {
        self.players.kicks.contains_key(&connection)
    }

    /// Makes a player see from `target`, in place of their pawn.
    pub fn set_view_target(&mut self, controller: impl Into<NetId>, target: impl Into<NetId>) {
        let target = self.actor_of(target);
        if let Some(player) = self.player_mut(controller.into()).filter(|_| target.is_some()) {
            player.chosen_view_target = target;
        }
    }

    /// Makes a player see from their pawn again.
    pub fn clear_view_target(&mut self, controller: impl Into<NetId>) {
        if let Some(player) = self.player_mut(controller.into()) {
            player.chosen_view_target = None;
        }
    }

    /// The actor that a player sees from: the one that was set, or else their pawn.
    pub fn view_target(&self, controller: impl Into<NetId>) -> Option<NetId> {
        let player = self.players.list.of(controller.into())?;
        self.view_target_of(player).map(|slot| self.objects[slot].id)
    }

    /// Says where a player looks, so that a saturated connection prefers what is in front. A zero
    /// vector means no direction, as at first.
    pub fn set_view_direction(&mut self, controller: impl Into<NetId>, direction: Vec3) {
        if let Some(player) = self.player_mut(controller.into()) {
            player.view_direction = direction.try_normalize();
        }
    }

    /// The players whose controllers are still there.
    pub(crate) fn viewers(&self) -> impl Iterator<Item = &Player> {
        self.players.list.iter().filter(|player| self.contains(player.controller))
    }

    pub(crate) fn view_target_of(&self, player: &Player) -> Option<Slot> {
        let chosen = player.chosen_view_target.and_then(|id| self.objects.find(id));
        chosen.or_else(|| self.objects.find(self.pawn_of(player.controller)?))
    }

    fn player_mut(&mut self, controller: NetId) -> Option<&mut Player> {
        self.players.list.of_mut(controller)
    }

    /// Each player's controller, and whether the player is at this machine.
    #[doc(hidden)]
    pub fn player_controllers(&self) -> impl Iterator<Item = (NetId, bool)> {
        let players = self.players.list.iter().filter(|player| self.contains(player.controller));
        players.map(|player| (player.controller, player.connection.is_none()))
    }

    /// The controller at the top of an object's chain of owners, if it is a player's.
    #[doc(hidden)]
    pub fn player_controller_of(&self, object: NetId) -> Option<NetId> {
        let actor = self.objects[self.objects.find(object)?].actor;
        if self.is_server() {
            return self.objects.details(actor).player.map(|player| self.objects[player].id);
        }
        if !self.is_original(actor) && self.owning_player_at(actor) != OwningPlayer::Local {
            return None;
        }
        if self.players.list.len() == 1 && self.owning_player_at(actor) == OwningPlayer::Local {
            return self.first_local_player();
        }
        let top = self.chain(actor, |links| links.owner).last()?;
        if self.objects.details(top).is_player {
            return Some(self.objects[top].id);
        }
        // A client need not have every owner in between.
        self.first_local_player().filter(|_| self.owning_player_at(actor) == OwningPlayer::Local)
    }

    /// Whether the player of a controller is at this machine. `None` for any other object.
    #[doc(hidden)]
    pub fn is_local_player(&self, controller: NetId) -> Option<bool> {
        let player = self.players.list.of(controller).filter(|_| self.contains(controller))?;
        Some(player.connection.is_none())
    }

    /// The controller of the first player at this machine.
    #[doc(hidden)]
    pub fn first_local_player(&self) -> Option<NetId> {
        if self.net_mode() == NetMode::DedicatedServer {
            return None;
        }
        self.player_controllers().find(|&(_, is_local)| is_local).map(|(controller, _)| controller)
    }

    /// Which of one machine's players makes a call on `target`: its owner, or else the `first`.
    pub(crate) fn caller_among(&self, first: NetId, target: Slot) -> NetId {
        let is_ours = self.objects.find(first).map(|first| self.owning_player_at(first))
            == Some(self.owning_player_at(target));
        is_ours
            .then(|| self.player_controller_of(self.objects[target].id))
            .flatten()
            .unwrap_or(first)
    }

    pub(super) fn enrol(&mut self, controller: Slot, connection: Option<ConnectionId>) {
        self.objects.details_mut(controller).is_player = true;
        let controller = self.objects[controller].id;
        let player =
            Player { connection, controller, chosen_view_target: None, view_direction: None };
        self.players.list.push(player);
    }

    /// Notes that a player has left. The controller is still there for the game to look at.
    pub(crate) fn remove_player(&mut self, controller: NetId) {
        self.players.last_to_leave = self.player_mut(controller).copied();
        self.players.list.retain(|player| player.controller != controller);
        if let Some(slot) = self.objects.find(controller) {
            self.set_owning_player(slot, OwningPlayer::Departed);
        }
    }
}
