//! The actors whose cull distances are within a factor of two, and each viewer's band among them.

use glam::Vec3;

use super::cells::{Cells, Resident};
use super::lookout::Lookout;
use super::spot::Spot;
use crate::interest::rules::{distance_squared, is_within};
use crate::wire::{Slot, ones};

/// As a share of a tier's greatest cull distance. Longer means wider bands, but fewer new anchors.
const LEASH: f64 = 1.0 / 32.0;
/// Widens what is measured by far more than rounding can be off.
const SAFETY: f64 = 1.001;

/// A share above 0 and up to 1, spread evenly over the numbers. Leashes differ by it, so that those
/// who set off together do not all drop anchor in one tick.
#[inline]
fn stagger(number: usize) -> f64 {
    (number * 13 % 32 + 1) as f64 / 32.0
}

/// Where one anchor is, for another anchor and a margin around the cull distance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    Inside,
    Band,
    Outside,
}

/// An anchor that is not finite is outside.
#[inline]
fn side(squared: f64, cull_distance: f32, margin: f64) -> Side {
    let inner = (f64::from(cull_distance) - margin).max(0.0);
    let outer = f64::from(cull_distance) + margin;
    // Without a branch between inside and outside, which would be a coin toss.
    match (squared < inner * inner, squared <= outer * outer) {
        (inside, within) if inside != within => Side::Band,
        (true, _) => Side::Inside,
        (false, _) => Side::Outside,
    }
}

/// A still actor near a viewer's edge. It is a copy, so that checking it reads nothing else.
/// If the actor has moved or gone since, it costs a needless measuring and no more.
#[derive(Debug)]
struct Landmark {
    /// The viewer's drift at which the answer can change.
    gap: f32,
    location: Vec3,
    cull_distance: f32,
    slot: Slot,
    is_near: bool,
}

/// One viewer in one tier.
#[derive(Debug)]
struct Watch {
    anchor: Vec3,
    /// How far the viewer is from the anchor.
    drift: f64,
    leash_share: f64,
    /// Sorted by their gaps.
    still: Vec<Landmark>,
    /// The rest of the band. It can have repeats, and actors that have left it.
    band: Vec<Slot>,
    /// The band's length when it last had neither.
    tidy_len: usize,
}

impl Watch {
    fn at(anchor: Vec3) -> Self {
        Self {
            anchor,
            drift: 0.0,
            leash_share: 0.0,
            still: Vec::new(),
            band: Vec::new(),
            tidy_len: 0,
        }
    }

    #[inline]
    fn side_of(&self, spot: &Spot, margin: f64) -> Side {
        side(distance_squared(spot.anchor, self.anchor), spot.cull_distance, margin)
    }

    fn admit(&mut self, actor: Slot, spots: &[Spot], margin: f64) {
        self.band.push(actor);
        if self.band.len() > 2 * self.tidy_len + 32 {
            let mut band = std::mem::take(&mut self.band);
            band.sort_unstable();
            band.dedup();
            band.retain(|other| self.side_of(&spots[other.index()], margin) == Side::Band);
            self.tidy_len = band.len();
            self.band = band;
        }
    }
}

#[derive(Debug)]
pub(super) struct Tier {
    /// The greatest cull distance.
    pub(super) reach: f64,
    leash: f64,
    cells: Cells,
    /// By the number of the lookout.
    watches: Vec<Watch>,
}

impl Tier {
    pub(super) fn new(reach: f64, lookouts: &[Lookout]) -> Self {
        let watches = lookouts.iter().map(|lookout| Watch::at(lookout.location)).collect();
        Self { reach, leash: reach * LEASH, cells: Cells::new(reach / 2.0), watches }
    }

    /// Half the width of a band.
    fn margin(&self) -> f64 {
        2.0 * self.leash * SAFETY
    }

    /// For a lookout that is nowhere. Its number is at most one above the highest so far.
    pub(super) fn reset_watch(&mut self, number: usize) {
        match self.watches.get_mut(number) {
            Some(watch) => *watch = Watch::at(Vec3::NAN),
            None => self.watches.push(Watch::at(Vec3::NAN)),
        }
    }

    /// The actor's spot has its new location.
    #[inline]
    pub(super) fn move_actor(&mut self, actor: Slot, spots: &mut [Spot], lookouts: &mut [Lookout]) {
        let spot = &spots[actor.index()];
        let leash = self.leash * (0.6 + 0.4 * stagger(actor.index()));
        let is_on_leash = distance_squared(spot.location, spot.anchor) <= leash * leash;
        if spot.is_still || !is_on_leash {
            self.anchor_actor(actor, spots, lookouts);
        } else if spot.watchers != 0 {
            spot.watchers(lookouts.len()).for_each(|number| lookouts[number].measure(actor, spot));
        }
    }

    fn anchor_actor(&mut self, actor: Slot, spots: &mut [Spot], lookouts: &mut [Lookout]) {
        let old = spots[actor.index()];
        let mut new = Spot { anchor: old.location, watchers: 0, ..old };
        if old.anchor.is_finite() {
            new.is_still = false;
            if let Some(heir) = self.cells.remove(old.anchor, old.index_in_cell) {
                spots[heir.index()].index_in_cell = old.index_in_cell;
            }
        }
        if new.anchor.is_finite() {
            let Spot { anchor, cull_distance, is_still, .. } = new;
            let resident = Resident { anchor, cull_distance, slot: actor, is_still };
            new.index_in_cell = self.cells.insert(resident);
        }
        spots[actor.index()] = new;
        let margin = self.margin();
        for (number, watch) in self.watches.iter_mut().enumerate() {
            let was = watch.side_of(&old, margin);
            let is = watch.side_of(&new, margin);
            if is == Side::Band || is != was {
                lookouts[number].measure(actor, &new);
            }
            if is == Side::Band {
                spots[actor.index()].add_watcher(number);
                if was != Side::Band || old.is_still {
                    watch.admit(actor, spots, margin);
                }
            }
        }
    }

    /// The lookout has its new location.
    pub(super) fn move_lookout(
        &mut self,
        number: usize,
        lookout: &mut Lookout,
        spots: &mut [Spot],
    ) {
        let watch = &mut self.watches[number];
        let drift = distance_squared(lookout.location, watch.anchor).sqrt();
        if drift <= self.leash * watch.leash_share {
            let farthest = std::mem::replace(&mut watch.drift, drift).max(drift);
            let farthest = farthest + self.leash * (SAFETY - 1.0);
            for mark in watch.still.iter_mut().take_while(|it| f64::from(it.gap) <= farthest) {
                if is_within(mark.location, lookout.location, mark.cull_distance) != mark.is_near {
                    mark.is_near = !mark.is_near;
                    lookout.measure(mark.slot, &spots[mark.slot.index()]);
                }
            }
            for &actor in &watch.band {
                lookout.measure(actor, &spots[actor.index()]);
            }
        } else {
            self.anchor_lookout(number, lookout, spots, drift);
        }
    }

    /// `step` is the distance between the old anchor and the new.
    fn anchor_lookout(
        &mut self,
        number: usize,
        lookout: &mut Lookout,
        spots: &mut [Spot],
        step: f64,
    ) {
        let anchor = lookout.location;
        let margin = self.margin();
        let watch = &mut self.watches[number];
        let old_anchor = std::mem::replace(&mut watch.anchor, anchor);
        let has_jumped = watch.leash_share == 0.0 || step > 2.0 * self.leash;
        watch.leash_share = if has_jumped { stagger(number) } else { 1.0 };
        watch.still.clear();
        watch.band.clear();
        // An actor beyond this margin is on the same side of both anchors, and in neither band.
        let wide_margin = margin + step * SAFETY;
        let leash = self.leash * SAFETY;
        self.cells.around([anchor, old_anchor], self.reach + margin, |residents| {
            let is_affected = move |it: &Resident| {
                let squared = distance_squared(it.anchor, anchor);
                !step.is_finite() | (side(squared, it.cull_distance, wide_margin) == Side::Band)
            };
            // A mask first, as a branch on each resident would be a coin toss.
            let affected = residents.chunks(64).flat_map(|chunk| {
                let mask = chunk.iter().rfold(0, |mask, it| mask << 1 | u64::from(is_affected(it)));
                ones(mask).map(|at| &chunk[at])
            });
            for resident in affected {
                let Resident { anchor: location, cull_distance, slot, is_still } = *resident;
                let squared = distance_squared(location, anchor);
                let gap = (squared.sqrt() - f64::from(cull_distance)).abs();
                if !is_still && side(squared, cull_distance, margin) == Side::Band {
                    watch.band.push(slot);
                    continue;
                }
                let is_near = is_within(location, anchor, cull_distance);
                lookout.note(slot, is_near);
                if gap <= leash {
                    let gap = gap as f32;
                    watch.still.push(Landmark { gap, location, cull_distance, slot, is_near });
                }
            }
        });
        for &actor in &watch.band {
            spots[actor.index()].add_watcher(number);
            lookout.measure(actor, &spots[actor.index()]);
        }
        watch.still.sort_unstable_by_key(|mark| mark.gap.to_bits());
        watch.drift = 0.0;
        watch.tidy_len = watch.band.len();
    }
}
