//! The server's side of an interpolated field: it stamps each change, and keeps a past to rewind.

use netcore_runtime::wire::Packer;

use super::Interpolate;
use super::timeline::{Sample, Stamp, Teleports, Timeline};
use crate::NetValue;

/// What holds for one actor in one send.
#[derive(Debug, Clone, Copy)]
pub(super) struct Take {
    pub(super) now: f64,
    pub(super) frame: f64,
    /// The time between the actor's updates.
    pub(super) period: f64,
    /// How much of the past to keep.
    pub(super) window: Option<f64>,
    pub(super) replicates_physics: bool,
    pub(super) is_placed: bool,
}

/// When a predicted value holds, and the length of its steps. Inputs come unevenly, so a value that
/// was stamped on being sent would move unevenly too.
#[derive(Debug, Clone, Copy)]
pub(super) struct StepTime {
    pub(super) time: f64,
    pub(super) period: f64,
}

pub(super) struct Recording<T> {
    /// The last value that was stamped, in wire form.
    stamped: Option<(Vec<u8>, Teleports)>,
    time: f64,
    omits_physics: bool,
    pub(super) step_time: Option<StepTime>,
    pub(super) past: Timeline<T>,
}

impl<T> Default for Recording<T> {
    fn default() -> Self {
        let past = Timeline::default();
        Self { stamped: None, time: 0.0, omits_physics: false, step_time: None, past }
    }
}

impl<T: NetValue + Interpolate> Recording<T> {
    /// What to send in place of `value`, if not all of it is.
    pub(super) fn reduce(&self, value: &T) -> Option<T> {
        self.omits_physics.then(|| value.without_physics())?
    }

    /// A change too small to be sent gets no stamp, as that would be sent.
    pub(super) fn record(
        &mut self,
        (value, stamp): (&T, &mut Stamp),
        take: Take,
        packer: &mut Packer<T>,
    ) {
        self.omits_physics = !take.replicates_physics;
        let step_time = self.step_time.take();
        let reduced = self.reduce(value);
        let Some(bytes) = packer.pack(reduced.as_ref().unwrap_or(value)) else { return };
        let is_first = self.stamped.is_none();
        let (stamped, teleports) = self.stamped.get_or_insert_default();
        if !is_first && stamped == bytes && *teleports == stamp.teleports {
            return;
        }
        bytes.clone_into(stamped);
        *teleports = stamp.teleports;

        let StepTime { time, period } =
            step_time.unwrap_or(StepTime { time: take.now, period: take.period });
        let period = period.max(take.period);
        self.time = self.time.max(time);
        // A level's actor costs nothing as long as it is as every machine has built it.
        if !(is_first && take.is_placed) {
            stamp.set(self.time, period);
        }
        if let Some(window) = take.window {
            let sample = Sample { time: self.time, teleports: *teleports, value: value.clone() };
            self.past.push(sample, period.max(take.frame));
            self.past.forget_before(take.now - window);
        }
    }
}
