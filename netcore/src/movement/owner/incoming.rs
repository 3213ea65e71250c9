//! On the server, the values of one field that have arrived and are yet to be applied.

use netcore_runtime::world::OwnerField;

use super::rules::{OwnerRules, Value};
use super::smoothing::Smoothing;
use crate::movement::timeline::Sample;

pub(super) struct Incoming {
    /// The owner's time of the newest value.
    newest: f64,
    queue: Queue,
}

enum Queue {
    /// Only the newest value of a plain field counts, and it waits for nothing.
    Plain(Option<Sample<Value>>),
    Interpolated {
        samples: Box<dyn Smoothing>,
        played_until: f64,
    },
}

impl Incoming {
    pub(super) fn new(field: OwnerField) -> Self {
        let newest = f64::NEG_INFINITY;
        let queue = match OwnerRules::of(field).smoothing {
            Some(new) => Queue::Interpolated { samples: new(), played_until: newest },
            None => Queue::Plain(None),
        };
        Self { newest, queue }
    }

    /// Whether a value of this time is neither a repeat nor overtaken.
    pub(super) fn wants(&self, time: f64) -> bool {
        time > self.newest
    }

    pub(super) fn is_empty(&self) -> bool {
        match &self.queue {
            Queue::Plain(sample) => sample.is_none(),
            Queue::Interpolated { played_until, .. } => *played_until >= self.newest,
        }
    }

    pub(super) fn push(&mut self, sample: Sample<Value>) {
        debug_assert!(self.wants(sample.time), "values are queued in the order of their times");
        let is_first = std::mem::replace(&mut self.newest, sample.time) == f64::NEG_INFINITY;
        match &mut self.queue {
            Queue::Plain(waiting) => *waiting = Some(sample),
            Queue::Interpolated { samples, played_until } => {
                if is_first {
                    *played_until = sample.time.next_down();
                }
                samples.add_sample(sample);
            }
        }
    }

    /// The value for the field, if it is to have a new one when the owner's time is played up to
    /// `playhead`.
    pub(super) fn take_due(&mut self, playhead: f64) -> Option<Sample<Value>> {
        match &mut self.queue {
            Queue::Plain(sample) => sample.take(),
            Queue::Interpolated { samples, played_until } => {
                let time = playhead.min(self.newest);
                if time <= *played_until {
                    return None;
                }
                *played_until = time;
                samples.play(time)
            }
        }
    }
}
