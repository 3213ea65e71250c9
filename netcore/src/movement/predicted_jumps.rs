//! The teleports of one predicted field that the server has yet to confirm.
//!
//! A correction is a change from an old path to a new one. It may glide only if no teleport lies between
//! the two, so both are counted from the last state on which client and server agreed. Times are in seconds.

use smallvec::SmallVec;

use super::timeline::Teleports;

/// Beyond this many the oldest is forgotten. Any two already rule out a glide.
const MAX_KEPT: usize = 64;

/// The teleports on the two paths of a correction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum JumpsOnPaths {
    None,
    /// That may be the same teleport, if both lead to the same place.
    OneOnEach,
    Different,
}

#[derive(Debug, Default)]
pub(super) struct PredictedJumps {
    /// The times of those on the present path, in order.
    times: SmallVec<[f64; 2]>,
    /// The newest that was declared after its tick. A replay may make it again without declaring it.
    declared_late_at: Option<f64>,
    /// How many were on the old path, while a correction is made. `None` if that rules out a glide in any
    /// case: one was declared late, or the drawing has yet to reach it.
    on_old_path: Option<usize>,
    /// The server's teleports that the prediction has taken in.
    pub(super) of_server: Teleports,
}

impl PredictedJumps {
    pub(super) fn starting_from(of_server: Teleports) -> Self {
        Self { of_server, ..Self::default() }
    }

    pub(super) fn add(&mut self, time: f64) {
        if self.times.len() == MAX_KEPT {
            self.times.remove(0);
        }
        self.times.push(time);
    }

    /// Notes that the one just added was declared outside of a tick.
    pub(super) fn note_late(&mut self) {
        self.declared_late_at = self.times.last().copied();
    }

    /// The time of the newest, if that is after `time`.
    pub(super) fn newest_after(&self, time: f64) -> Option<f64> {
        let newest =
            self.times.last().copied().into_iter().chain(self.declared_late_at).reduce(f64::max);
        newest.filter(|&newest| newest > time)
    }

    /// Makes the present path the old one. The ticks after `replayed_from` will add their jumps again.
    pub(super) fn roll_back(&mut self, trusted_until: f64, replayed_from: f64, drawn_at: f64) {
        let are_drawn = self.newest_after(drawn_at).is_none();
        self.times.retain(|time| *time > trusted_until);
        self.declared_late_at.take_if(|time| *time <= trusted_until);
        self.on_old_path =
            (are_drawn && self.declared_late_at.is_none()).then_some(self.times.len());
        self.times.retain(|time| *time <= replayed_from);
    }

    /// Compares the paths after a replay. The new one is the server's up to `trusted_until`, and
    /// `of_server` is its count of teleports by then.
    pub(super) fn compare(&mut self, trusted_until: f64, of_server: Teleports) -> JumpsOnPaths {
        self.times.retain(|time| *time > trusted_until);
        let known = std::mem::replace(&mut self.of_server, of_server);
        match (self.on_old_path, self.times.len() + of_server.since(known)) {
            (Some(0), 0) => JumpsOnPaths::None,
            (Some(1), 1) => JumpsOnPaths::OneOnEach,
            _ => JumpsOnPaths::Different,
        }
    }
}
