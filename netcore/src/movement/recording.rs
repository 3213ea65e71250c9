//! The server's side of an interpolated field: it stamps each change, and keeps a past to rewind.

use netcore_runtime::wire::{NetId, NetValue, Packer, prefetch};
use smallvec::SmallVec;

use super::Interpolate;
use super::timeline::{Sample, Stamp, Teleports, Timeline};

/// What holds for one actor in one send.
#[derive(Debug, Clone, Copy)]
pub(super) struct StampContext {
    pub(super) now: f64,
    pub(super) frame: f64,
    /// The time between the actor's updates.
    pub(super) period: f64,
    /// How much of the past to keep.
    pub(super) window: Option<f64>,
    /// As [`Packer::has_lanes`].
    pub(super) has_lanes: bool,
    pub(super) is_placed: bool,
    pub(super) actor: NetId,
}

/// When a tick's result holds, and the least time between its changes. A frame has a varying number
/// of ticks, so a value that was stamped on being sent would move unevenly.
#[derive(Debug, Clone, Copy)]
pub(super) struct StepTime {
    pub(super) time: f64,
    pub(super) period: f64,
}

#[derive(Default)]
struct Stamped {
    /// A `Movement` fits without an allocation.
    words: SmallVec<[u64; 14]>,
    teleports: Teleports,
}

pub(super) struct FieldHistory<T> {
    /// The actor that the field belongs to, once a past is kept.
    pub(super) actor: NetId,
    /// The last value that was stamped, in wire form.
    stamped: Option<Stamped>,
    time: f64,
    pub(super) step_time: Option<StepTime>,
    pub(super) past: Timeline<T>,
}

impl<T> Default for FieldHistory<T> {
    fn default() -> Self {
        let past = Timeline::default();
        Self { actor: NetId::default(), stamped: None, time: 0.0, step_time: None, past }
    }
}

impl<T> FieldHistory<T> {
    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch(&self.stamped);
        prefetch(&self.time);
        prefetch(&self.step_time);
        prefetch(&self.past);
    }
}

impl<T: NetValue + Interpolate> FieldHistory<T> {
    /// Stamps `value`, of which `sent` is what clients get. A change too small to be sent gets no
    /// stamp, as that would be sent.
    #[inline]
    pub(super) fn record(
        &mut self,
        value: &T,
        sent: &T,
        stamp: &mut Stamp,
        context: StampContext,
        packer: &mut Packer<T>,
    ) {
        let step_time = self.step_time.take();
        let Some(words) = packer.words(sent, context.has_lanes) else { return };
        let is_first = self.stamped.is_none();
        let stamped = self.stamped.get_or_insert_default();
        if !is_first && stamped.words[..] == *words && stamped.teleports == stamp.teleports {
            return;
        }
        stamped.words.clear();
        stamped.words.extend_from_slice(words);
        stamped.teleports = stamp.teleports;

        let StepTime { time, period } =
            step_time.unwrap_or(StepTime { time: context.now, period: context.period });
        let period = period.max(context.period);
        self.time = self.time.max(time);
        // A level's actor costs nothing as long as it is as every machine has built it.
        if !(is_first && context.is_placed) {
            stamp.set(self.time, period);
        }
        if let Some(window) = context.window {
            self.actor = context.actor;
            let sample =
                Sample { time: self.time, teleports: stamp.teleports, value: value.clone() };
            self.past.push(sample, period.max(context.frame));
            self.past.forget_before(context.now - window);
        }
    }
}
