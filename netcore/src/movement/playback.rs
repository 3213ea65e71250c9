//! A client's side of an interpolated field: it plays the updates back, a little late.

use std::collections::VecDeque;
use std::sync::Once;

use super::Interpolate;
use super::interpolate::blend;
use super::timeline::{Sample, Stamp, Teleports, Timeline};
use super::view::View;

/// The most updates that wait for a frame.
const MAX_ARRIVED: usize = 128;
/// How long it takes to glide from a wrong guess to the truth.
const RECOVERY: f64 = 0.1;
/// A server that has run on for this long without sending an update has none to send.
const RESEND_TIME: f64 = 1.0;
/// A stamp further ahead than this is an old one, whose bits have wrapped.
const FURTHEST_AHEAD: f64 = 2.0;

pub(super) struct Playback<T> {
    arrived: VecDeque<(Stamp, T)>,
    timeline: Timeline<T>,
    /// The time and the teleports of what was last shown.
    position: (f64, Teleports),
    is_guessing: bool,
    /// What is left of a glide.
    recovery: f64,
}

impl<T> Default for Playback<T> {
    fn default() -> Self {
        let (arrived, timeline, position) = Default::default();
        Self { arrived, timeline, position, is_guessing: false, recovery: 0.0 }
    }
}

impl<T: Interpolate> Playback<T> {
    pub(super) fn receive(&mut self, stamp: Stamp, value: T) {
        if self.arrived.len() == MAX_ARRIVED {
            self.arrived.pop_front();
            if self.timeline.newest().is_none() {
                warn_unlisted::<T>();
            }
        }
        self.arrived.push_back((stamp, value));
    }

    /// Whether the server has teleported the value since what was last shown.
    pub(super) fn is_before_teleport(&self, newest: Stamp) -> bool {
        self.position.1 != newest.teleports
    }

    /// Glides from whatever is shown now.
    pub(super) fn recover(&mut self) {
        self.recovery = RECOVERY;
    }

    /// Forgets all updates, and shows `value` as if it had always been so.
    pub(super) fn restart(&mut self, value: &T, stamp: Stamp) {
        let (time, teleports) = (f64::NEG_INFINITY, stamp.teleports);
        *self = Self { position: (time, teleports), ..Self::default() };
        self.timeline.push(Sample { time, teleports, value: value.clone() }, 0.0);
    }

    /// What to show after `shown`, or `None` for the newest value itself.
    pub(super) fn advance(
        &mut self,
        (newest, stamp): (&T, Stamp),
        shown: Option<&T>,
        view: &View,
        dt: f64,
    ) -> Option<T> {
        // The first state may be of any age.
        if self.timeline.newest().is_none() {
            self.restart(newest, stamp);
        }
        let rested = match shown {
            None if !self.arrived.is_empty() => self.timeline.newest().map(|at| at.value.clone()),
            _ => None,
        };
        let has_news = self.take_in(view);
        let time = view.time - stamp.period();
        self.timeline.forget_before(time);

        let last = self.timeline.newest()?;
        let is_final =
            view.last_heard - last.time > view.max_extrapolation + stamp.period() + RESEND_TIME;
        let ahead = (time - last.time).min(view.max_extrapolation);
        let guess = (ahead > 0.0 && !is_final).then(|| last.value.extrapolate(ahead as f32));
        let guess = guess.flatten();
        if std::mem::replace(&mut self.is_guessing, guess.is_some()) && is_final && !has_news {
            self.recovery = RECOVERY;
        }
        if time >= last.time && guess.is_none() && self.recovery <= 0.0 {
            self.position = (time, last.teleports);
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

    /// Moves the arrived updates to the timeline. True if there were any.
    fn take_in(&mut self, view: &View) -> bool {
        let has_news = !self.arrived.is_empty();
        for (stamp, value) in self.arrived.drain(..) {
            let time = stamp.time(view.now);
            let time = if time > view.now + FURTHEST_AHEAD { view.time } else { time };
            let sample = Sample { time, teleports: stamp.teleports, value };
            let since = self.timeline.push(sample, stamp.period().max(view.server_frame));
            if since < self.position.0 {
                self.recovery = RECOVERY;
            }
        }
        has_news
    }
}

#[cold]
fn warn_unlisted<T>() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::warn!(
            "an Interpolated<{}> gets updates but is never played back, so it moves in jumps. \
             List the field with `Game::interpolate`",
            std::any::type_name::<T>()
        );
    });
}
