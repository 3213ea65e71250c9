//! Sorts a frame's touched actors by what a connection must do about them.
//!
//! A connection acts only on the actors that it has. It finds those a word of slots at a time, so a
//! change to one private actor of each player does not cost the square of the players.

use crate::interest::SlotList;
use crate::replication::record::Removal;
use crate::replication::server::shadow::Shadows;
use crate::wire::Slot;
use crate::world::{Touch, World};

#[derive(Debug, Default)]
pub(crate) struct TouchIndex {
    /// Their settings changed, so a frozen copy may have to go.
    pub(super) reconfigured: SlotList,
    /// Their audience may have changed.
    pub(crate) audience_changed: SlotList,
    /// Their score may have changed at once.
    pub(super) rescored: SlotList,
    pub(super) flushed: SlotList,
    pub(crate) destroyed: SlotList,
    pub(crate) torn_off: SlotList,
    /// They ended with their level. A client that has no record of a placed one ends it with that.
    pub(super) unloaded: SlotList,
    /// A subobject moved to them, from them or within them.
    pub(super) with_moved_parts: SlotList,
    /// The level actors that ended. Every client that has their level is told, wherever it is.
    pub(super) ended_in_levels: Vec<(Slot, Removal)>,
}

impl TouchIndex {
    pub(crate) fn fill(&mut self, touched: &[(Slot, Touch)], world: &World, shadows: &Shadows) {
        let with = |wanted: Touch| touched.iter().filter(move |(_, touch)| touch.has(wanted));
        let actor = |&(actor, _): &(Slot, Touch)| actor;

        self.reconfigured.fill(with(Touch::SETTINGS).map(actor));
        // A destroyed actor is in no group, and nothing else says that its audience has changed.
        let audience_changed = with(Touch::AUDIENCE | Touch::STRUCTURE | Touch::DESTROYED);
        self.audience_changed.fill(audience_changed.map(actor));
        let rescored = with(Touch::SETTINGS | Touch::LINKS | Touch::FORCE_UPDATE)
            .filter(|(_, touch)| !touch.has(Touch::SPAWNED | Touch::DESTROYED));
        self.rescored.fill(rescored.map(actor));
        self.flushed.fill(with(Touch::FLUSHED).map(actor));
        self.with_moved_parts.fill(with(Touch::PART_MOVED).map(actor));

        let ended = with(Touch::DESTROYED | Touch::TORN_OFF)
            .filter(|&&(actor, _)| !world.store().details(actor).torn_off)
            .map(|&(actor, touch)| match touch.has(Touch::TORN_OFF) {
                true => (actor, Removal::TornOff),
                false if touch.has(Touch::UNLOADED) => (actor, Removal::Unloaded),
                false => (actor, Removal::Destroyed),
            });
        let spawned = |wanted: Removal| {
            let is_wanted =
                move |&(actor, why): &(Slot, Removal)| why == wanted && !shadows[actor].placed;
            ended.clone().filter(is_wanted).map(|(actor, _)| actor)
        };
        self.destroyed.fill(spawned(Removal::Destroyed));
        self.torn_off.fill(spawned(Removal::TornOff));
        let unloaded = ended.clone().filter(|&(_, why)| why == Removal::Unloaded);
        self.unloaded.fill(unloaded.map(|(actor, _)| actor));
        let is_placed =
            |&(actor, why): &(Slot, Removal)| why != Removal::Unloaded && shadows[actor].placed;
        self.ended_in_levels.clear();
        self.ended_in_levels.extend(ended.filter(is_placed));
    }
}
