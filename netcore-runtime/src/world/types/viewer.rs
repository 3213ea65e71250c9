//! What an actor's type is told of a player who may see the actor, and the questions that it is asked.

use std::any::TypeId;
use std::cell::Cell;
use std::fmt;

use glam::Vec3;

use super::class::Class;
use crate::wire::{NetId, Slot};
use crate::world::World;
use crate::world::players::{ConnectionId, Player};

/// A remote player who may see an actor. The server hands it to that actor's type.
pub struct Viewer<'w> {
    world: &'w World,
    actor: Slot,
    player: &'w Player,
    answered_by_default: Cell<bool>,
}

impl<'w> Viewer<'w> {
    pub(crate) fn new(world: &'w World, actor: Slot, player: &'w Player) -> Self {
        Self { world, actor, player, answered_by_default: Cell::new(false) }
    }

    /// The server's world.
    pub fn world(&self) -> &'w World {
        self.world
    }

    /// The actor that is asked.
    pub fn actor(&self) -> NetId {
        self.world.store[self.actor].id
    }

    /// The player's controller.
    pub fn controller(&self) -> NetId {
        self.player.controller
    }

    /// The player's connection.
    pub fn connection(&self) -> Option<ConnectionId> {
        self.player.connection
    }

    /// The actor that the player sees from.
    pub fn view_target(&self) -> Option<NetId> {
        self.player.view_target(&self.world.store).map(|slot| self.world.store[slot].id)
    }

    /// Where the player sees from: the view target's location, or else the origin.
    pub fn location(&self) -> Vec3 {
        let target = self.player.view_target(&self.world.store);
        target.and_then(|slot| self.world.store.location_at(slot)).unwrap_or_default()
    }

    /// Where the player looks, as a unit vector, if the game has said.
    pub fn direction(&self) -> Option<Vec3> {
        self.player.view_direction
    }

    /// Notes that the default `is_relevant` of a type has run. That tells of the actor's own type
    /// only if it is that one, as an override may ask a flattened base or another actor.
    pub(super) fn note_default(&self, of: TypeId) {
        if self.world.schema().index_by_id(of) == Some(self.world.store[self.actor].class) {
            self.answered_by_default.set(true);
        }
    }
}

impl fmt::Debug for Viewer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer")
            .field("actor", &self.actor())
            .field("controller", &self.controller())
            .finish_non_exhaustive()
    }
}

impl Viewer<'_> {
    /// The type's own answer, or `None` if the type leaves relevancy to the rules.
    pub(crate) fn ask_relevancy(&self, by_rules: bool) -> Option<bool> {
        let ask = self.class().is_relevant;
        let answer = ask(self.world.store.members(self.actor)?, self, by_rules);
        (!self.answered_by_default.get()).then_some(answer)
    }

    pub(crate) fn ask_score(&self, by_rules: f32) -> f32 {
        let actor = self.world.store.members(self.actor);
        actor.map_or(by_rules, |actor| (self.class().score)(actor, self, by_rules))
    }

    pub(crate) fn ask_dormancy(&self) -> bool {
        self.world
            .store
            .members(self.actor)
            .is_some_and(|actor| (self.class().is_dormant_for)(actor, self))
    }

    fn class(&self) -> &Class {
        &self.world.store.catalog()[self.world.store[self.actor].class]
    }
}
