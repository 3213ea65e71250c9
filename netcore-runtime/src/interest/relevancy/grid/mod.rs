//! Tells, exactly, when an actor comes within its cull distance of a viewer, or leaves it.
//!
//! Each actor and each viewer has an *anchor*: a past location, from which it is at most the
//! *slack* away. If the distance between two anchors differs from the cull distance by more than
//! twice the slack, no move within the slack changes the answer. The other pairs are in the
//! viewer's *band*, and only those are measured when either side moves. Whoever moves beyond the
//! slack gets a new anchor, and has its pairs sorted afresh.
//!
//! The slack and the cells must suit the cull distance, so there is a *tier* for each power of two
//! in use.

mod cells;
mod points;
mod tier;

use glam::Vec3;

use self::points::{ActorPoint, GridViewer};
use self::tier::Tier;
use crate::wire::{Slot, prefetch_at};

/// Cull distances up to this share a tier.
const SMALLEST_REACH: f64 = 1.0 / 64.0;

/// A viewer's number in the grid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GridViewerId(usize);

#[derive(Debug, Default)]
pub(crate) struct Grid {
    points: Vec<ActorPoint>,
    tiers: Vec<Tier>,
    grid_viewers: Vec<GridViewer>,
    free_viewers: Vec<GridViewerId>,
}

/// Moves `location`, and says whether that changed it. NaN stays put.
#[inline]
fn relocate(location: &mut Vec3, to: Vec3) -> bool {
    std::mem::replace(location, to).to_array().map(f32::to_bits) != to.to_array().map(f32::to_bits)
}

impl Grid {
    #[inline]
    fn point(&self, actor: Slot) -> &ActorPoint {
        self.points.get(actor.index()).unwrap_or(&ActorPoint::NONE)
    }

    #[inline]
    pub(crate) fn prefetch(&self, actor: Slot) {
        prefetch_at(&self.points, actor.index());
    }

    #[inline]
    pub(crate) fn contains(&self, actor: Slot) -> bool {
        !self.point(actor).cull_distance.is_nan()
    }

    #[inline]
    pub(crate) fn location(&self, actor: Slot) -> Vec3 {
        self.point(actor).location
    }

    /// Adds the actor, or brings it up to date. `cull_distance` is finite.
    pub(crate) fn place(&mut self, actor: Slot, location: Vec3, cull_distance: f32) {
        if self.point(actor).cull_distance != cull_distance {
            self.remove(actor);
            self.points.resize(self.points.len().max(actor.index() + 1), ActorPoint::NONE);
            let tier = self.tier_for(cull_distance);
            self.points[actor.index()] = ActorPoint { cull_distance, tier, ..ActorPoint::NONE };
        }
        self.move_actor(actor, location);
    }

    pub(crate) fn remove(&mut self, actor: Slot) {
        if self.contains(actor) {
            self.move_actor(actor, Vec3::NAN);
            self.points[actor.index()] = ActorPoint::NONE;
        }
    }

    fn tier_for(&mut self, cull_distance: f32) -> u16 {
        let mut reach = SMALLEST_REACH;
        while reach < f64::from(cull_distance) {
            reach *= 2.0;
        }
        let known = self.tiers.iter().position(|tier| tier.reach == reach);
        known.unwrap_or_else(|| {
            self.tiers.push(Tier::new(reach, &self.grid_viewers));
            self.tiers.len() - 1
        }) as u16
    }

    /// Moves an actor that is in the grid.
    #[inline]
    pub(super) fn move_actor(&mut self, actor: Slot, location: Vec3) {
        let point = &mut self.points[actor.index()];
        if relocate(&mut point.location, location) {
            self.tiers[usize::from(point.tier)].move_actor(
                actor,
                &mut self.points,
                &mut self.grid_viewers,
            );
        }
    }

    /// Adds a viewer, which has no location yet.
    pub(super) fn add_viewer(&mut self) -> GridViewerId {
        self.free_viewers.pop().unwrap_or_else(|| {
            let number = self.grid_viewers.len();
            self.grid_viewers.push(GridViewer::nowhere());
            for tier in &mut self.tiers {
                tier.reset_band(number);
            }
            GridViewerId(number)
        })
    }

    pub(super) fn remove_viewer(&mut self, id: GridViewerId) {
        self.grid_viewers[id.0] = GridViewer::nowhere();
        for tier in &mut self.tiers {
            tier.reset_band(id.0);
        }
        self.free_viewers.push(id);
    }

    /// Moves a viewer, and adds to `out` the actors that crossed its edge since the last call.
    pub(super) fn move_viewer(&mut self, id: GridViewerId, location: Vec3, out: &mut Vec<Slot>) {
        let grid_viewer = &mut self.grid_viewers[id.0];
        if relocate(&mut grid_viewer.location, location) {
            for tier in &mut self.tiers {
                tier.move_viewer(id.0, grid_viewer, &mut self.points);
            }
        }
        out.append(&mut grid_viewer.crossings);
    }
}
