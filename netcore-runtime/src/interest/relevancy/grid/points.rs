//! Actors and viewers as the grid knows them.

use crate::interest::SlotSet;
use crate::interest::relevancy::rules::is_within;
use crate::wire::Slot;

use glam::Vec3;

#[derive(Debug, Clone, Copy)]
pub(super) struct ActorPoint {
    pub(super) location: Vec3,
    /// NaN for an actor that is not in the grid.
    pub(super) cull_distance: f32,
    /// The actor is in a cell if this is finite.
    pub(super) anchor: Vec3,
    pub(super) index_in_cell: u32,
    pub(super) tier: u16,
    /// It has never moved. It gets no slack, so it is right at its anchor.
    pub(super) is_still: bool,
    /// The viewers whose band it may be in: a bit for each number, modulo 64.
    pub(super) watchers: u64,
}

impl ActorPoint {
    pub(super) const NONE: Self = Self {
        location: Vec3::NAN,
        cull_distance: f32::NAN,
        anchor: Vec3::NAN,
        index_in_cell: 0,
        tier: 0,
        is_still: true,
        watchers: 0,
    };

    #[inline]
    pub(super) fn add_watcher(&mut self, grid_viewer: usize) {
        self.watchers |= 1 << (grid_viewer % 64);
    }

    /// The numbers below `count` that may be watchers.
    #[inline]
    pub(super) fn watchers(&self, count: usize) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.watchers), |it| Some(it & it.wrapping_sub(1)));
        let firsts = rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize);
        firsts.flat_map(move |first| (first..count).step_by(64))
    }
}

/// A viewer: where it is, and which actors are within their cull distance of it.
#[derive(Debug)]
pub(super) struct GridViewer {
    pub(super) location: Vec3,
    near: SlotSet,
    /// The actors that entered or left `near`.
    pub(super) crossings: Vec<Slot>,
}

impl GridViewer {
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
    pub(super) fn measure(&mut self, actor: Slot, point: &ActorPoint) {
        self.note(actor, is_within(point.location, self.location, point.cull_distance));
    }
}
