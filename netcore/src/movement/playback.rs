//! A client's side of an interpolated field: it plays the updates back, a little late.

use std::collections::VecDeque;
use std::sync::Once;

use netcore_runtime::wire::prefetch;

use super::Interpolate;
use super::interpolate::blend;
use super::timeline::{Sample, Stamp, Teleports, Timeline};
use super::view::RenderTime;

/// The most updates that wait for a frame.
const MAX_ARRIVED: usize = 128;
/// How long it takes to glide from a wrong guess to the truth.
const RECOVERY: f64 = 0.1;
/// A server that has run on for this long without sending an update has none to send.
const RESEND_TIME: f64 = 1.0;

pub(super) struct InterpolationBuffer<T> {
    /// The updates that a later one replaced before they were played.
    arrived: VecDeque<(Stamp, T)>,
    timeline: Timeline<T>,
    /// The time and the teleports of what was last shown.
    position: (f64, Teleports),
    is_guessing: bool,
    /// It has nothing left to draw, and is not advanced before the next update.
    is_resting: bool,
    /// What is left of a glide.
    recovery: f64,
    /// The server's teleports that a prediction had drawn at its end. `None` if it had drawn one
    /// that the server had not confirmed.
    predicted_teleports: Option<Teleports>,
    /// The prediction has ended, and the next frame goes on from what it drew.
    is_taking_over: bool,
}

impl<T> Default for InterpolationBuffer<T> {
    fn default() -> Self {
        Self {
            arrived: VecDeque::new(),
            timeline: Timeline::default(),
            position: (0.0, Teleports::default()),
            is_guessing: false,
            is_resting: false,
            recovery: 0.0,
            predicted_teleports: None,
            is_taking_over: false,
        }
    }
}

/// The server's value, as the field has it.
#[derive(Debug)]
pub(super) struct Newest<'a, T> {
    pub(super) value: &'a T,
    pub(super) stamp: Stamp,
    /// It has arrived since the last frame.
    pub(super) is_unplayed: bool,
}

impl<T> InterpolationBuffer<T> {
    #[inline]
    pub(super) fn prefetch(&self) {
        prefetch(&self.arrived);
        prefetch(&self.timeline);
        prefetch(&self.is_resting);
    }

    /// Call `prefetch` some time before.
    #[inline]
    pub(super) fn prefetch_samples(&self) {
        self.timeline.prefetch();
    }

    pub(super) fn is_resting(&self) -> bool {
        self.is_resting
    }

    /// Whether it has ever been advanced.
    pub(super) fn has_started(&self) -> bool {
        !self.timeline.is_empty()
    }

    /// Goes on from what a prediction has drawn. `teleports` is as `predicted_teleports`.
    pub(super) fn take_over(&mut self, teleports: Option<Teleports>) {
        self.predicted_teleports = teleports;
        self.is_taking_over = true;
    }
}

impl<T: Interpolate> InterpolationBuffer<T> {
    /// Keeps an update that a later one of the same frame has replaced.
    pub(super) fn set_aside(&mut self, stamp: Stamp, value: T) {
        if self.arrived.len() == MAX_ARRIVED {
            self.arrived.pop_front();
            if self.timeline.newest().is_none() {
                warn_never_drawn::<T>();
            }
        }
        self.arrived.push_back((stamp, value));
    }

    /// Whether the server has teleported the value since what was last shown.
    pub(super) fn is_before_teleport(&self, newest: Stamp) -> bool {
        self.position.1 != newest.teleports
    }

    /// Forgets all updates, and shows `value` as if it had always been so.
    pub(super) fn restart(&mut self, value: &T, stamp: Stamp) {
        let time = f64::NEG_INFINITY;
        let teleports = stamp.teleports;
        self.arrived.clear();
        self.timeline.clear();
        self.position = (time, teleports);
        self.is_guessing = false;
        self.is_resting = true;
        self.recovery = 0.0;
        self.is_taking_over = false;
        self.timeline.push(Sample { time, teleports, value: value.clone() }, 0.0);
    }

    /// What to show after `shown`, or `None` for the newest value itself.
    pub(super) fn advance(
        &mut self,
        newest: Newest<'_, T>,
        shown: Option<&T>,
        view: &RenderTime,
        dt: f64,
    ) -> Option<T> {
        let Newest { value, stamp, mut is_unplayed } = newest;
        // The first state may be of any age. Later ones are here already if the actor waited to be shown.
        if self.timeline.newest().is_none() {
            let mut arrived = std::mem::take(&mut self.arrived);
            match arrived.pop_front() {
                Some((stamp, first)) => self.restart(&first, stamp),
                None => {
                    self.restart(value, stamp);
                    is_unplayed = false;
                }
            }
            self.arrived = arrived;
        }
        let time = view.time - stamp.period();
        if std::mem::take(&mut self.is_resting) {
            // Its last value has been shown in every frame up to this one.
            self.position.0 = time - dt;
        }
        let has_updates = is_unplayed || !self.arrived.is_empty();
        let rested = match shown {
            None if has_updates => self.timeline.newest().map(|at| at.value.clone()),
            _ => None,
        };
        while let Some((stamp, value)) = self.arrived.pop_front() {
            self.add_update(stamp, value, view);
        }
        if is_unplayed {
            self.add_update(stamp, value.clone(), view);
        }
        self.timeline.forget_before(time);
        if std::mem::take(&mut self.is_taking_over) {
            // The prediction was ahead of the playback, which must not go back through a teleport.
            self.timeline.forget_before_teleport();
            self.position.1 = stamp.teleports;
            let is_on_same_side = self.predicted_teleports == Some(stamp.teleports);
            self.recovery = if is_on_same_side { RECOVERY } else { 0.0 };
        }

        let last = self.timeline.newest()?;
        let is_final =
            view.last_heard - last.time > view.max_extrapolation + stamp.period() + RESEND_TIME;
        let ahead = (time - last.time).min(view.max_extrapolation);
        let guess = (ahead > 0.0 && !is_final).then(|| last.value.extrapolate(ahead as f32));
        let guess = guess.flatten();
        if std::mem::replace(&mut self.is_guessing, guess.is_some()) && is_final && !has_updates {
            self.recovery = RECOVERY;
        }
        if time >= last.time && guess.is_none() && self.recovery <= 0.0 {
            self.position = (time, last.teleports);
            self.is_resting = time > last.time;
            return None;
        }

        let target = self.timeline.at(time)?;
        let (_, teleports) = std::mem::replace(&mut self.position, (time, target.teleports));
        if teleports != target.teleports {
            self.recovery = 0.0;
        }
        let target = guess.unwrap_or(target.value);
        let left = self.recovery;
        self.recovery = (left - dt).max(0.0);
        Some(match shown.or(rested.as_ref()).filter(|_| left > 0.0) {
            Some(shown) => {
                let coasted = shown.extrapolate(dt as f32).filter(|_| !is_final);
                blend(coasted.as_ref().unwrap_or(shown), &target, dt / left)
            }
            None => target,
        })
    }

    /// Puts an update on the timeline.
    #[inline]
    fn add_update(&mut self, stamp: Stamp, value: T, view: &RenderTime) {
        let time = stamp.time(view.now);
        // A stamp from after its own send is an old one, whose bits have wrapped.
        let has_wrapped = time > view.newest_send + stamp.greatest_lead();
        let time = if has_wrapped { view.time - stamp.period() } else { time };
        let sample = Sample { time, teleports: stamp.teleports, value };
        let since = self.timeline.push(sample, stamp.period().max(view.server_frame));
        if since < self.position.0 {
            self.recovery = RECOVERY;
        }
    }
}

#[cold]
fn warn_never_drawn<T>() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::warn!(
            "an Interpolated<{}> has had {MAX_ARRIVED} updates without being drawn, so the oldest are \
             dropped. If it lies inside another value, make it a `#[replicated]` field of its own",
            std::any::type_name::<T>()
        );
    });
}
