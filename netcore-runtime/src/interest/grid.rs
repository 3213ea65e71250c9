//! Tells, exactly, when an actor comes within its cull distance of a viewer, or leaves it.
//!
//! Each actor and each viewer has an *anchor*, from which it is at most a *leash* away. If two
//! anchors are more than two leashes off the cull distance, no move on the leash changes the answer.
//! The other pairs are in the viewer's *band*, and only those are measured when either side moves.
//! Whoever outruns the leash drops a new anchor, and has its pairs sorted afresh.
//!
//! Leashes and cells must suit the cull distance, so there is a *tier* for each power of two in use.

use glam::Vec3;

use super::SlotSet;
use super::cells::{Cells, Resident};
use super::rules::{distance_squared, is_within};
use crate::wire::Slot;

/// As a share of a tier's greatest cull distance. Longer means wider bands, but fewer new anchors.
const LEASH: f64 = 1.0 / 48.0;
/// Cull distances up to this share a tier.
const SMALLEST_REACH: f64 = 1.0 / 64.0;
/// Actors note their watchers by number modulo this.
const WATCHER_BITS: usize = u64::BITS as usize;

/// A viewer's number in the grid.
#[derive(Debug, Clone, Copy)]
pub(super) struct LookoutId(usize);

/// A free one is nowhere, and so near to nothing.
#[derive(Debug)]
struct Lookout {
    location: Vec3,
    near: SlotSet,
    /// The actors that entered or left `near`.
    crossings: Vec<Slot>,
}

impl Lookout {
    fn nowhere() -> Self {
        Self { location: Vec3::NAN, near: SlotSet::default(), crossings: Vec::new() }
    }

    #[inline]
    fn note(&mut self, actor: Slot, is_near: bool) {
        if self.near.contains(actor) != is_near {
            self.near.set(actor, is_near);
            self.crossings.push(actor);
        }
    }

    #[inline]
    fn measure(&mut self, actor: Slot, spot: Spot) {
        self.note(actor, is_within(spot.location, self.location, spot.cull_distance));
    }
}

#[derive(Debug, Clone, Copy)]
struct Spot {
    location: Vec3,
    cull_distance: f32,
}

const NO_SPOT: Spot = Spot { location: Vec3::NAN, cull_distance: f32::NAN };

#[derive(Debug, Clone, Copy)]
struct Home {
    /// The actor is in a cell if this is finite.
    anchor: Vec3,
    tier: u32,
    index_in_cell: u32,
    /// A bit for each viewer whose band the actor may be in.
    watchers: u64,
}

const NO_HOME: Home = Home { anchor: Vec3::NAN, tier: 0, index_in_cell: 0, watchers: 0 };

/// One viewer in one tier.
#[derive(Debug)]
struct Watch {
    anchor: Vec3,
    /// Can have repeats, and actors that have left it.
    band: Vec<Slot>,
    /// The band's length when it last had neither.
    tidy_len: usize,
}

impl Watch {
    fn at(anchor: Vec3) -> Self {
        Self { anchor, band: Vec::new(), tidy_len: 0 }
    }
}

#[derive(Debug)]
struct Tier {
    /// The greatest cull distance.
    reach: f64,
    cells: Cells,
    watches: Vec<Watch>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    Inside,
    Band,
    Outside,
}

/// Half the width of a band: two leashes, and a little for rounding.
fn margin(reach: f64) -> f64 {
    reach * LEASH * 2.001
}

/// An anchor that is not finite is outside.
#[inline]
fn side(actor: Vec3, viewer: Vec3, cull_distance: f32, margin: f64) -> Side {
    let squared = distance_squared(actor, viewer);
    let inner = (f64::from(cull_distance) - margin).max(0.0);
    let outer = f64::from(cull_distance) + margin;
    if squared < inner * inner {
        Side::Inside
    } else if squared <= outer * outer {
        Side::Band
    } else {
        Side::Outside
    }
}

#[inline]
fn is_on_leash(location: Vec3, anchor: Vec3, leash: f64) -> bool {
    distance_squared(location, anchor) <= leash * leash
}

#[inline]
fn has_moved(from: Vec3, to: Vec3) -> bool {
    from.to_array().map(f32::to_bits) != to.to_array().map(f32::to_bits)
}

#[derive(Debug, Default)]
pub(super) struct Grid {
    spots: Vec<Spot>,
    homes: Vec<Home>,
    tiers: Vec<Tier>,
    lookouts: Vec<Lookout>,
    free_lookouts: Vec<LookoutId>,
}

impl Grid {
    #[inline]
    fn spot(&self, actor: Slot) -> Spot {
        self.spots.get(actor.index()).copied().unwrap_or(NO_SPOT)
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
            let len = self.spots.len().max(actor.index() + 1);
            self.spots.resize(len, NO_SPOT);
            self.homes.resize(len, NO_HOME);
            self.spots[actor.index()].cull_distance = cull_distance;
            self.homes[actor.index()].tier = self.tier_for(cull_distance);
        }
        self.move_actor(actor, location);
    }

    pub(super) fn remove(&mut self, actor: Slot) {
        if self.contains(actor) {
            self.move_actor(actor, Vec3::NAN);
            self.spots[actor.index()] = NO_SPOT;
        }
    }

    fn tier_for(&mut self, cull_distance: f32) -> u32 {
        let mut reach = SMALLEST_REACH;
        while reach < f64::from(cull_distance) {
            reach *= 2.0;
        }
        let known = self.tiers.iter().position(|tier| tier.reach == reach);
        known.unwrap_or_else(|| {
            let watches = self.lookouts.iter().map(|lookout| Watch::at(lookout.location)).collect();
            self.tiers.push(Tier { reach, cells: Cells::new(reach / 2.0), watches });
            self.tiers.len() - 1
        }) as u32
    }

    /// The actor is in the grid.
    #[inline]
    pub(super) fn move_actor(&mut self, actor: Slot, location: Vec3) {
        let spot = &mut self.spots[actor.index()];
        if !has_moved(std::mem::replace(&mut spot.location, location), location) {
            return;
        }
        let home = &self.homes[actor.index()];
        if !is_on_leash(location, home.anchor, self.tiers[home.tier as usize].reach * LEASH) {
            return self.anchor_actor(actor);
        }
        let mut watchers = home.watchers;
        while watchers != 0 {
            let first = watchers.trailing_zeros() as usize;
            for lookout in self.lookouts[first..].iter_mut().step_by(WATCHER_BITS) {
                lookout.measure(actor, *spot);
            }
            watchers &= watchers - 1;
        }
    }

    fn anchor_actor(&mut self, actor: Slot) {
        let spot @ Spot { location: anchor, cull_distance } = self.spots[actor.index()];
        let old = self.homes[actor.index()];
        let Tier { reach, cells, watches } = &mut self.tiers[old.tier as usize];
        if old.anchor.is_finite()
            && let Some(heir) = cells.remove(old.anchor, old.index_in_cell)
        {
            self.homes[heir.index()].index_in_cell = old.index_in_cell;
        }
        let mut home = Home { anchor, tier: old.tier, ..NO_HOME };
        if anchor.is_finite() {
            home.index_in_cell = cells.insert(Resident { anchor, cull_distance, slot: actor });
        }
        let margin = margin(*reach);
        for (number, (watch, lookout)) in watches.iter_mut().zip(&mut self.lookouts).enumerate() {
            let was = side(old.anchor, watch.anchor, cull_distance, margin);
            let is = side(anchor, watch.anchor, cull_distance, margin);
            if is == Side::Band {
                home.watchers |= 1 << (number % WATCHER_BITS);
            } else if is == was {
                continue;
            }
            lookout.measure(actor, spot);
            if is == Side::Band && was != Side::Band {
                if watch.band.len() > 2 * watch.tidy_len + 32 {
                    watch.band.sort_unstable();
                    watch.band.dedup();
                    watch.band.retain(|other| {
                        let (home, spot) = (self.homes[other.index()], self.spots[other.index()]);
                        side(home.anchor, watch.anchor, spot.cull_distance, margin) == Side::Band
                    });
                    watch.tidy_len = watch.band.len();
                }
                watch.band.push(actor);
            }
        }
        self.homes[actor.index()] = home;
    }

    /// The viewer starts nowhere.
    pub(super) fn add_lookout(&mut self) -> LookoutId {
        self.free_lookouts.pop().unwrap_or_else(|| {
            self.lookouts.push(Lookout::nowhere());
            self.tiers.iter_mut().for_each(|tier| tier.watches.push(Watch::at(Vec3::NAN)));
            LookoutId(self.lookouts.len() - 1)
        })
    }

    pub(super) fn remove_lookout(&mut self, id: LookoutId) {
        self.lookouts[id.0] = Lookout::nowhere();
        self.tiers.iter_mut().for_each(|tier| tier.watches[id.0] = Watch::at(Vec3::NAN));
        self.free_lookouts.push(id);
    }

    /// Moves a viewer, and adds to `out` the actors that crossed its edge since the last call.
    pub(super) fn move_lookout(&mut self, id: LookoutId, location: Vec3, out: &mut Vec<Slot>) {
        let lookout = &mut self.lookouts[id.0];
        if has_moved(std::mem::replace(&mut lookout.location, location), location) {
            // Leashes differ, so that viewers who set off together do not all search in one tick.
            let share = 1.0 - (id.0 * 13 % 32) as f64 / 80.0;
            for tier in 0..self.tiers.len() {
                let Tier { reach, watches, .. } = &self.tiers[tier];
                if is_on_leash(location, watches[id.0].anchor, reach * LEASH * share) {
                    let lookout = &mut self.lookouts[id.0];
                    for &actor in &watches[id.0].band {
                        lookout.measure(actor, self.spots[actor.index()]);
                    }
                } else {
                    self.anchor_lookout(id, tier);
                }
            }
        }
        out.append(&mut self.lookouts[id.0].crossings);
    }

    fn anchor_lookout(&mut self, id: LookoutId, tier: usize) {
        let Tier { reach, cells, watches } = &mut self.tiers[tier];
        let (watch, lookout) = (&mut watches[id.0], &mut self.lookouts[id.0]);
        let (anchor, margin) = (lookout.location, margin(*reach));
        let old_anchor = std::mem::replace(&mut watch.anchor, anchor);
        watch.band.clear();
        cells.around([anchor, old_anchor], *reach + margin, |residents| {
            for resident in residents {
                match side(resident.anchor, anchor, resident.cull_distance, margin) {
                    Side::Band => watch.band.push(resident.slot),
                    side => lookout.note(resident.slot, side == Side::Inside),
                }
            }
        });
        watch.tidy_len = watch.band.len();
        for &actor in &watch.band {
            self.homes[actor.index()].watchers |= 1 << (id.0 % WATCHER_BITS);
            lookout.measure(actor, self.spots[actor.index()]);
        }
    }
}
