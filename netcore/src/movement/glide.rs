//! Draws away the difference between what was drawn and what should have been.

use netcore_runtime::wire::NetValue;

use super::Interpolate;
use super::interpolate::blend;

/// The old drawn value is moved along with the new one, and the drawing blends from the one to the other.
/// So an actor keeps its speed meanwhile.
pub(super) struct Glide<T> {
    /// What was drawn when it began, and what would have been without the mistake.
    mistaken: T,
    corrected: T,
    /// From 0 to 1.
    progress: f64,
}

impl<T: NetValue + Interpolate> Glide<T> {
    pub(super) fn new(mistaken: T, corrected: T) -> Self {
        Self { mistaken, corrected, progress: 0.0 }
    }

    /// Moves on by a share of the whole. Returns whether any of it is left.
    pub(super) fn advance(&mut self, step: f64) -> bool {
        self.progress += step;
        self.progress < 1.0
    }

    /// What to draw in place of `target`.
    pub(super) fn drawn_for(&self, target: &T) -> T {
        let mut on_old_path = target.clone();
        on_old_path.__shift(&self.corrected, &self.mistaken);
        blend(&on_old_path, target, self.progress)
    }
}
