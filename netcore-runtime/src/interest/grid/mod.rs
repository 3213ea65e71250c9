//! Tells, exactly, when an actor comes within its cull distance of a viewer, or leaves it.
//!
//! Each actor and each viewer has an *anchor*, from which it is at most a *leash* away. If two
//! anchors are more than two leashes off the cull distance, no move on the leash changes the answer.
//! The other pairs are in the viewer's *band*, and only those are measured when either side moves.
//! Whoever outruns the leash drops a new anchor, and has its pairs sorted afresh.
//!
//! Leashes and cells must suit the cull distance, so there is a *tier* for each power of two in use.

mod cells;
mod lookout;
mod spot;
mod tier;

use glam::Vec3;

use self::lookout::Lookout;
use self::spot::Spot;
use self::tier::Tier;
use crate::wire::{Slot, prefetch_at};

/// Cull distances up to this share a tier.
const SMALLEST_REACH: f64 = 1.0 / 64.0;

/// A viewer's number in the grid.
#[derive(Debug, Clone, Copy)]
pub(super) struct LookoutId(usize);

#[derive(Debug, Default)]
pub(super) struct Grid {
    spots: Vec<Spot>,
    tiers: Vec<Tier>,
    lookouts: Vec<Lookout>,
    free_lookouts: Vec<LookoutId>,
}

/// Moves `location`, and says whether that changed it. NaN stays put.
#[inline]
fn relocate(location: &mut Vec3, to: Vec3) -> bool {
    std::mem::replace(location, to).to_array().map(f32::to_bits) != to.to_array().map(f32::to_bits)
}

impl Grid {
    #[inline]
    fn spot(&self, actor: Slot) -> &Spot {
        self.spots.get(actor.index()).unwrap_or(&Spot::NONE)
    }

    #[inline]
    pub(super) fn prefetch(&self, actor: Slot) {
        prefetch_at(&self.spots, actor.index());
    }

    #[inline]
    pub(super) fn contains(&self, actor: Slot) -> bool {
        !self.spot(actor).cull_distance.is_nan()
    }

    #[inline]
    pub(super) fn location(&self, actor: Slot) -> Vec3 {
        self.spot(actor).location
    }

    /// Adds the actor, or brings it up to date. `cull_distance` is finite.
    pub(super) fn place(&mut self, actor: Slot, location: Vec3, cull_distance: f32) {
        if self.spot(actor).cull_distance != cull_distance {
            self.remove(actor);
            self.spots.resize(self.spots.len().max(actor.index() + 1), Spot::NONE);
            let tier = self.tier_for(cull_distance);
            self.spots[actor.index()] = Spot { cull_distance, tier, ..Spot::NONE };
        }
        self.move_actor(actor, location);
    }

    pub(super) fn remove(&mut self, actor: Slot) {
        if self.contains(actor) {
            self.move_actor(actor, Vec3::NAN);
            self.spots[actor.index()] = Spot::NONE;
        }
    }

    fn tier_for(&mut self, cull_distance: f32) -> u16 {
        let mut reach = SMALLEST_REACH;
        while reach < f64::from(cull_distance) {
            reach *= 2.0;
        }
        let known = self.tiers.iter().position(|tier| tier.reach == reach);
        known.unwrap_or_else(|| {
            self.tiers.push(Tier::new(reach, &self.lookouts));
            self.tiers.len() - 1
        }) as u16
    }

    /// The actor is in the grid.
    #[inline]
    pub(super) fn move_actor(&mut self, actor: Slot, location: Vec3) {
        let spot = &mut self.spots[actor.index()];
        if relocate(&mut spot.location, location) {
            self.tiers[usize::from(spot.tier)].move_actor(
                actor,
                &mut self.spots,
                &mut self.lookouts,
            );
        }
    }

    /// The viewer starts nowhere.
    pub(super) fn add_lookout(&mut self) -> LookoutId {
        self.free_lookouts.pop().unwrap_or_else(|| {
            let number = self.lookouts.len();
            self.lookouts.push(Lookout::nowhere());
            self.tiers.iter_mut().for_each(|tier| tier.reset_watch(number));
            LookoutId(number)
        })
    }

    pub(super) fn remove_lookout(&mut self, id: LookoutId) {
        self.lookouts[id.0] = Lookout::nowhere();
        self.tiers.iter_mut().for_each(|tier| tier.reset_watch(id.0));
        self.free_lookouts.push(id);
    }

    /// Moves a viewer, and adds to `out` the actors that crossed its edge since the last call.
    pub(super) fn move_lookout(&mut self, id: LookoutId, location: Vec3, out: &mut Vec<Slot>) {
        let lookout = &mut self.lookouts[id.0];
        if relocate(&mut lookout.location, location) {
            for tier in &mut self.tiers {
                tier.move_lookout(id.0, lookout, &mut self.spots);
            }
        }
        out.append(&mut lookout.crossings);
    }
}
