//! The actors whose cull distances are within a factor of two, and each viewer's band among them.

use glam::Vec3;

use super::cells::{CellEntry, Cells};
use super::points::{ActorPoint, GridViewer};
use crate::interest::relevancy::rules::{distance_squared, is_within};
use crate::wire::{Slot, ones};

/// The slack, as a share of a tier's greatest cull distance. More means wider bands, but fewer new
/// anchors.
const SLACK: f64 = 1.0 / 32.0;
/// Widens what is measured by far more than rounding can be off.
const SAFETY: f64 = 1.001;

/// A share above 0 and up to 1, spread evenly over the numbers. The slack varies by it, so that
/// actors that start to move together do not all get a new anchor in one tick.
#[inline]
fn stagger(number: usize) -> f64 {
    (number * 13 % 32 + 1) as f64 / 32.0
}

/// Where one anchor is, for another anchor and a margin around the cull distance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum BandSide {
    Inside,
    Band,
    Outside,
}

/// An anchor that is not finite is outside.
#[inline]
fn side(squared: f64, cull_distance: f32, margin: f64) -> BandSide {
    let inner = (f64::from(cull_distance) - margin).max(0.0);
    let outer = f64::from(cull_distance) + margin;
    // A branch between inside and outside could not be predicted, so there is none.
    match (squared < inner * inner, squared <= outer * outer) {
        (inside, within) if inside != within => BandSide::Band,
        (true, _) => BandSide::Inside,
        (false, _) => BandSide::Outside,
    }
}

/// A still actor near a viewer's edge. It is a copy, so that checking it reads nothing else.
/// If the actor has moved or gone since, it costs a needless measuring and no more.
#[derive(Debug)]
struct StillActor {
    /// The viewer's drift at which the answer can change.
    gap: f32,
    location: Vec3,
    cull_distance: f32,
    slot: Slot,
    is_near: bool,
}

/// One viewer in one tier.
#[derive(Debug)]
struct ViewerBand {
    anchor: Vec3,
    /// How far the viewer is from the anchor.
    drift: f64,
    slack_share: f64,
    /// Sorted by their gaps.
    still: Vec<StillActor>,
    /// The rest of the band. It can have repeats, and actors that have left it.
    band: Vec<Slot>,
    /// The band's length when it last had neither.
    tidy_len: usize,
}

impl ViewerBand {
    fn at(anchor: Vec3) -> Self {
        Self {
            anchor,
            drift: 0.0,
            slack_share: 0.0,
            still: Vec::new(),
            band: Vec::new(),
            tidy_len: 0,
        }
    }

    #[inline]
    fn side_of(&self, point: &ActorPoint, margin: f64) -> BandSide {
        side(distance_squared(point.anchor, self.anchor), point.cull_distance, margin)
    }

    fn admit(&mut self, actor: Slot, points: &[ActorPoint], margin: f64) {
        self.band.push(actor);
        if self.band.len() > 2 * self.tidy_len + 32 {
            let mut band = std::mem::take(&mut self.band);
            band.sort_unstable();
            band.dedup();
            band.retain(|other| self.side_of(&points[other.index()], margin) == BandSide::Band);
            self.tidy_len = band.len();
            self.band = band;
        }
    }
}

#[derive(Debug)]
pub(super) struct Tier {
    /// The greatest cull distance.
    pub(super) reach: f64,
    slack: f64,
    cells: Cells,
    /// By the number of the viewer.
    viewer_bands: Vec<ViewerBand>,
}

impl Tier {
    pub(super) fn new(reach: f64, grid_viewers: &[GridViewer]) -> Self {
        let viewer_bands =
            grid_viewers.iter().map(|grid_viewer| ViewerBand::at(grid_viewer.location)).collect();
        Self { reach, slack: reach * SLACK, cells: Cells::new(reach / 2.0), viewer_bands }
    }

    /// Half the width of a band.
    fn margin(&self) -> f64 {
        2.0 * self.slack * SAFETY
    }

    /// Empties the band of a viewer that has no location. Its number is at most one above the
    /// highest so far.
    pub(super) fn reset_band(&mut self, number: usize) {
        match self.viewer_bands.get_mut(number) {
            Some(viewer_band) => *viewer_band = ViewerBand::at(Vec3::NAN),
            None => self.viewer_bands.push(ViewerBand::at(Vec3::NAN)),
        }
    }

    /// Call it when the actor's location has changed.
    #[inline]
    pub(super) fn move_actor(
        &mut self,
        actor: Slot,
        points: &mut [ActorPoint],
        grid_viewers: &mut [GridViewer],
    ) {
        let point = &points[actor.index()];
        let slack = self.slack * (0.6 + 0.4 * stagger(actor.index()));
        let is_within_slack = distance_squared(point.location, point.anchor) <= slack * slack;
        if point.is_still || !is_within_slack {
            self.anchor_actor(actor, points, grid_viewers);
        } else if point.watchers != 0 {
            for number in point.watchers(grid_viewers.len()) {
                grid_viewers[number].measure(actor, point);
            }
        }
    }

    fn anchor_actor(
        &mut self,
        actor: Slot,
        points: &mut [ActorPoint],
        grid_viewers: &mut [GridViewer],
    ) {
        let old = points[actor.index()];
        let mut new = ActorPoint { anchor: old.location, watchers: 0, ..old };
        if old.anchor.is_finite() {
            new.is_still = false;
            if let Some(moved) = self.cells.remove(old.anchor, old.index_in_cell) {
                points[moved.index()].index_in_cell = old.index_in_cell;
            }
        }
        if new.anchor.is_finite() {
            let ActorPoint { anchor, cull_distance, is_still, .. } = new;
            let entry = CellEntry { anchor, cull_distance, slot: actor, is_still };
            new.index_in_cell = self.cells.insert(entry);
        }
        points[actor.index()] = new;
        let margin = self.margin();
        for (number, viewer_band) in self.viewer_bands.iter_mut().enumerate() {
            let was = viewer_band.side_of(&old, margin);
            let is = viewer_band.side_of(&new, margin);
            if is == BandSide::Band || is != was {
                grid_viewers[number].measure(actor, &new);
            }
            if is == BandSide::Band {
                points[actor.index()].add_watcher(number);
                if was != BandSide::Band || old.is_still {
                    viewer_band.admit(actor, points, margin);
                }
            }
        }
    }

    /// Call it when the viewer's location has changed.
    pub(super) fn move_viewer(
        &mut self,
        number: usize,
        grid_viewer: &mut GridViewer,
        points: &mut [ActorPoint],
    ) {
        let viewer_band = &mut self.viewer_bands[number];
        let drift = distance_squared(grid_viewer.location, viewer_band.anchor).sqrt();
        if drift <= self.slack * viewer_band.slack_share {
            let farthest = std::mem::replace(&mut viewer_band.drift, drift).max(drift);
            let farthest = farthest + self.slack * (SAFETY - 1.0);
            for mark in viewer_band.still.iter_mut().take_while(|it| f64::from(it.gap) <= farthest)
            {
                if is_within(mark.location, grid_viewer.location, mark.cull_distance)
                    != mark.is_near
                {
                    mark.is_near = !mark.is_near;
                    grid_viewer.measure(mark.slot, &points[mark.slot.index()]);
                }
            }
            for &actor in &viewer_band.band {
                grid_viewer.measure(actor, &points[actor.index()]);
            }
        } else {
            self.anchor_viewer(number, grid_viewer, points, drift);
        }
    }

    /// `step` is the distance between the old anchor and the new.
    fn anchor_viewer(
        &mut self,
        number: usize,
        grid_viewer: &mut GridViewer,
        points: &mut [ActorPoint],
        step: f64,
    ) {
        let anchor = grid_viewer.location;
        let margin = self.margin();
        let viewer_band = &mut self.viewer_bands[number];
        let old_anchor = std::mem::replace(&mut viewer_band.anchor, anchor);
        let has_jumped = viewer_band.slack_share == 0.0 || step > 2.0 * self.slack;
        viewer_band.slack_share = if has_jumped { stagger(number) } else { 1.0 };
        viewer_band.still.clear();
        viewer_band.band.clear();
        // An actor beyond this margin is on the same side of both anchors, and in neither band.
        let wide_margin = margin + step * SAFETY;
        let slack = self.slack * SAFETY;
        self.cells.around([anchor, old_anchor], self.reach + margin, |entries| {
            let is_affected = move |it: &CellEntry| {
                let squared = distance_squared(it.anchor, anchor);
                !step.is_finite() | (side(squared, it.cull_distance, wide_margin) == BandSide::Band)
            };
            // The mask comes first, as a branch on each entry could not be predicted.
            let affected = entries.chunks(64).flat_map(|chunk| {
                let mask = chunk.iter().rfold(0, |mask, it| mask << 1 | u64::from(is_affected(it)));
                ones(mask).map(|at| &chunk[at])
            });
            for entry in affected {
                let CellEntry { anchor: location, cull_distance, slot, is_still } = *entry;
                let squared = distance_squared(location, anchor);
                let gap = (squared.sqrt() - f64::from(cull_distance)).abs();
                if !is_still && side(squared, cull_distance, margin) == BandSide::Band {
                    viewer_band.band.push(slot);
                    continue;
                }
                let is_near = is_within(location, anchor, cull_distance);
                grid_viewer.note(slot, is_near);
                if gap <= slack {
                    let gap = gap as f32;
                    viewer_band.still.push(StillActor {
                        gap,
                        location,
                        cull_distance,
                        slot,
                        is_near,
                    });
                }
            }
        });
        for &actor in &viewer_band.band {
            points[actor.index()].add_watcher(number);
            grid_viewer.measure(actor, &points[actor.index()]);
        }
        viewer_band.still.sort_unstable_by_key(|mark| mark.gap.to_bits());
        viewer_band.drift = 0.0;
        viewer_band.tidy_len = viewer_band.band.len();
    }
}
