//! A viewer as the grid knows it: where it is, and which actors are near.

use glam::Vec3;

use super::spot::Spot;
use crate::interest::SlotSet;
use crate::interest::rules::is_within;
use crate::wire::Slot;

#[derive(Debug)]
pub(super) struct Lookout {
    pub(super) location: Vec3,
    near: SlotSet,
    /// The actors that entered or left `near`.
    pub(super) crossings: Vec<Slot>,
}

impl Lookout {
    /// One that is near to nothing.
    pub(super) fn nowhere() -> Self {
        Self { location: Vec3::NAN, near: SlotSet::default(), crossings: Vec::new() }
    }

    #[inline]
    pub(super) fn note(&mut self, actor: Slot, is_near: bool) {
        if self.near.contains(actor) != is_near {
            self.cross(actor, is_near);
        }
    }

    #[cold]
    fn cross(&mut self, actor: Slot, is_near: bool) {
        self.near.set(actor, is_near);
        self.crossings.push(actor);
    }

    #[inline]
    pub(super) fn measure(&mut self, actor: Slot, spot: &Spot) {
        self.note(actor, is_within(spot.location, self.location, spot.cull_distance));
    }
}
