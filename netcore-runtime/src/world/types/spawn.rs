//! The options of one spawn.

use super::settings::ActorSettings;
use crate::wire::NetId;

/// What an actor has from the start, before its `begin_play`.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Spawn {
    pub(in crate::world) owner: Option<NetId>,
    pub(in crate::world) instigator: Option<NetId>,
    pub(in crate::world) settings: Option<ActorSettings>,
    pub(in crate::world) level: Option<String>,
}

impl Spawn {
    /// No owner, no instigator, and the type's settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`World::set_owner`](crate::world::World::set_owner).
    pub fn owner(mut self, owner: impl Into<NetId>) -> Self {
        self.owner = Some(owner.into());
        self
    }

    /// As [`World::set_instigator`](crate::world::World::set_instigator).
    pub fn instigator(mut self, instigator: impl Into<NetId>) -> Self {
        self.instigator = Some(instigator.into());
        self
    }

    /// Settings in place of the type's.
    pub fn settings(mut self, settings: ActorSettings) -> Self {
        self.settings = Some(settings);
        self
    }

    /// Keeps the actor from clients that have not loaded this level. It ends when the server unloads
    /// the level.
    pub fn level(mut self, name: impl Into<String>) -> Self {
        self.level = Some(name.into());
        self
    }
}
