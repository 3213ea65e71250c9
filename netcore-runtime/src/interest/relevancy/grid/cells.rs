//! Points in the cubes of an unbounded lattice. Only the cubes that hold something take memory.

use glam::{DVec3, I64Vec3, Vec3};
use rustc_hash::FxHashMap;

use crate::wire::{Slot, prefetch};

#[derive(Debug, Clone, Copy)]
pub(super) struct CellEntry {
    /// Finite.
    pub(super) anchor: Vec3,
    pub(super) cull_distance: f32,
    pub(super) slot: Slot,
    pub(super) is_still: bool,
}

/// The cells from `min` to `max`, both included.
#[derive(Debug, Clone, Copy)]
struct Block {
    min: I64Vec3,
    max: I64Vec3,
}

impl Block {
    const EMPTY: Self = Self { min: I64Vec3::MAX, max: I64Vec3::MIN };

    fn contains(self, cell: I64Vec3) -> bool {
        cell.cmpge(self.min).all() && cell.cmple(self.max).all()
    }

    fn cells(self) -> impl Iterator<Item = I64Vec3> {
        let Self { min, max } = self;
        let rows = (min.z..=max.z).flat_map(move |z| (min.y..=max.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| (min.x..=max.x).map(move |x| I64Vec3::new(x, y, z)))
    }
}

#[derive(Debug)]
pub(super) struct Cells {
    side: f64,
    cells: FxHashMap<I64Vec3, Vec<CellEntry>>,
    /// Has every cell that was ever used, so that a flat world is searched in two dimensions.
    bounds: Block,
    /// The lists of emptied cells, so that moving allocates nothing.
    spare: Vec<Vec<CellEntry>>,
}

impl Cells {
    pub(super) fn new(side: f64) -> Self {
        Self { side, cells: FxHashMap::default(), bounds: Block::EMPTY, spare: Vec::new() }
    }

    /// Saturates, so the outermost cells reach to infinity.
    fn cell_of(&self, point: DVec3) -> I64Vec3 {
        (point / self.side).floor().as_i64vec3()
    }

    /// Returns the entry's index in its cell.
    pub(super) fn insert(&mut self, entry: CellEntry) -> u32 {
        let cell = self.cell_of(entry.anchor.as_dvec3());
        self.bounds = Block { min: self.bounds.min.min(cell), max: self.bounds.max.max(cell) };
        let list = self.cells.entry(cell).or_insert_with(|| self.spare.pop().unwrap_or_default());
        list.push(entry);
        list.len() as u32 - 1
    }

    /// Returns the actor whose entry has moved to `index`.
    pub(super) fn remove(&mut self, anchor: Vec3, index: u32) -> Option<Slot> {
        let cell = self.cell_of(anchor.as_dvec3());
        let list = self.cells.get_mut(&cell)?;
        list.swap_remove(index as usize);
        let moved = list.get(index as usize).map(|entry| entry.slot);
        if list.is_empty() {
            self.spare.extend(self.cells.remove(&cell));
        }
        moved
    }

    /// Visits, once each, the cells within `radius` of either point. `radius` is a few cells.
    #[inline]
    pub(super) fn around(
        &self,
        points: [Vec3; 2],
        radius: f64,
        mut visit: impl FnMut(&[CellEntry]),
    ) {
        let [first, second] = points.map(|point| match point.is_finite() {
            true => Block {
                min: self.cell_of(point.as_dvec3() - radius).max(self.bounds.min),
                max: self.cell_of(point.as_dvec3() + radius).min(self.bounds.max),
            },
            false => Block::EMPTY,
        });
        let cells = first.cells().chain(second.cells().filter(|&cell| !first.contains(cell)));
        let mut lists = cells.filter_map(|cell| self.cells.get(&cell)).peekable();
        while let Some(list) = lists.next() {
            if let Some(next) = lists.peek() {
                next.iter().step_by(2).take(64).for_each(prefetch);
            }
            visit(list);
        }
    }
}
