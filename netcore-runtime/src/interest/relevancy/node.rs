//! The part of the replication graph that a game writes.

use std::any::Any;
use std::fmt;

use glam::Vec3;

use crate::wire::{NetId, Slot};
use crate::world::{Actor, ConnectionId, Group, World};

/// A game's own way to say who sees what, such as rooms, teams or instances.
///
/// A node puts actors into zones, and says which zones each player sees. The graph keeps a list of
/// each zone's actors, so a send costs only what entered or left a zone, or came into view.
///
/// A placement takes the place of the last two rules of relevancy, those on location and distance.
/// An actor that the earlier rules decide, such as one that is always relevant, stays as it is.
pub trait GraphNode: Send + Sync + 'static {
    /// Where the actor belongs. `None` leaves it to the next node, and at last to its distance.
    ///
    /// It is asked again only when the actor has changed, so go by nothing but `actor`.
    fn place(&self, actor: &GraphActor<'_>) -> Option<Placement>;

    /// Adds the zones that the player with this controller sees. It is asked at every send.
    fn view(&self, world: &World, controller: NetId, zones: &mut Vec<Zone>);
}

/// A set of actors that are seen together. Each [`GraphNode`] numbers its own zones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Zone(u64);

impl Zone {
    /// The zone with this number.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The zone's number.
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// An actor's zone, and whether its cull distance still counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// Relevant to those who see the zone, at any distance: a room.
    Zone(Zone),
    /// Relevant to those who see the zone, and to anyone within the cull distance: a team.
    ZoneOrNear(Zone),
    /// Relevant to those who see the zone and are within the cull distance: an instance of a map.
    ZoneAndNear(Zone),
}

/// One node's zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ZoneKey {
    pub(super) node: usize,
    pub(super) zone: Zone,
}

impl Placement {
    pub(super) fn key(self, node: usize) -> ZoneKey {
        let (Self::Zone(zone) | Self::ZoneOrNear(zone) | Self::ZoneAndNear(zone)) = self;
        ZoneKey { node, zone }
    }
}

/// The actor that a [`GraphNode`] is asked to place. The graph notices a change to any of this.
pub struct GraphActor<'w> {
    pub(crate) world: &'w World,
    pub(crate) slot: Slot,
}

impl<'w> GraphActor<'w> {
    /// The actor's id.
    pub fn id(&self) -> NetId {
        self.world.store()[self.slot].id
    }

    /// The actor, if it is a `T`.
    pub fn get<T: Actor>(&self) -> Option<&'w T> {
        (self.world.store().members(self.slot)? as &dyn Any).downcast_ref()
    }

    /// The value of the actor's `location` field, if it has one.
    pub fn location(&self) -> Option<Vec3> {
        self.world.store().location_at(self.slot)
    }

    /// The groups that the actor is in.
    pub fn groups(&self) -> &'w [Group] {
        &self.world.store().details(self.slot).groups
    }

    /// The connection of the remote player who owns the actor.
    pub fn owning_connection(&self) -> Option<ConnectionId> {
        self.world.store().owning_player_at(self.slot).connection()
    }
}

impl fmt::Debug for GraphActor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphActor").field("id", &self.id()).finish_non_exhaustive()
    }
}
