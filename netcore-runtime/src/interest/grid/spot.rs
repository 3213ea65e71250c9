//! An actor as the grid knows it.

use glam::Vec3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Spot {
    pub(super) location: Vec3,
    /// NaN for an actor that is not in the grid.
    pub(super) cull_distance: f32,
    /// The actor is in a cell if this is finite.
    pub(super) anchor: Vec3,
    pub(super) index_in_cell: u32,
    pub(super) tier: u16,
    /// It has never moved. It has no leash, so it is right at its anchor.
    pub(super) is_still: bool,
    /// The viewers whose band it may be in: a bit for each number, modulo 64.
    pub(super) watchers: u64,
}

impl Spot {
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
    pub(super) fn add_watcher(&mut self, lookout: usize) {
        self.watchers |= 1 << (lookout % 64);
    }

    /// The numbers below `count` that may be watchers.
    #[inline]
    pub(super) fn watchers(&self, count: usize) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.watchers), |it| Some(it & it.wrapping_sub(1)));
        let firsts = rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize);
        firsts.flat_map(move |first| (first..count).step_by(64))
    }
}
