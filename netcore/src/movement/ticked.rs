//! Draws an interpolated field whose value comes from this machine's own ticks.
//!
//! What is drawn lies between the results of two ticks. After a correction, the old drawn value is
//! moved along with the new one, and the drawing blends from the one to the other. So the actor keeps
//! its speed and answers its player meanwhile. A correction is drawn at once if a teleport lies on the
//! old path or the new one, as the blend would cross the gap, unless both have it and land close together.

use std::any::Any;

use netcore_runtime::schema::FieldMask;
use netcore_runtime::wire::NetValue;
use netcore_runtime::world::{ObjectHandle, PredictionAccess, World};

use super::glide::Glide;
use super::interpolate::blend;
use super::platform::Ride;
use super::predicted_jumps::{JumpsOnPaths, PredictedJumps};
use super::recording::StepTime;
use super::timeline::{Sample, Teleports, Timeline};
use super::{Interpolate, Interpolated};

pub(super) struct TickDrawing<T> {
    /// The results of the last few ticks.
    samples: Timeline<T>,
    /// The time at which they were last read.
    pub(super) drawn_at: f64,
    pub(super) ride: Option<Ride>,

    // For a predicted value.
    /// What was last drawn, before any blend with the playback.
    last_drawn: Option<T>,
    glide: Option<Glide<T>>,
    /// Game code has teleported it since the last sample. The stamp counts only the server's teleports.
    pub(super) has_jumped: bool,
    /// The count of jumps that its samples carry.
    sample_jumps: Teleports,
    jumps: PredictedJumps,
    /// The prediction had a share in what was last drawn.
    is_in_sight: bool,
}

impl<T> Default for TickDrawing<T> {
    fn default() -> Self {
        Self {
            samples: Timeline::default(),
            drawn_at: 0.0,
            ride: None,
            last_drawn: None,
            glide: None,
            has_jumped: false,
            sample_jumps: Teleports::default(),
            jumps: PredictedJumps::default(),
            is_in_sight: false,
        }
    }
}

/// How a field is drawn in one frame. Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct DrawFrame {
    pub(super) time: f64,
    /// How much of a correction's glide the frame covers, from 0 to 1.
    pub(super) glide_step: f64,
    /// The share of the prediction in what is drawn. The rest is the playback of the server's past.
    pub(super) weight: f64,
    /// The server has confirmed the prediction up to this time.
    pub(super) trusted_until: f64,
}

/// How a prediction ends.
#[derive(Debug, Clone, Copy)]
pub(super) enum Handback {
    /// The playback is what is drawn already.
    ToPlayback,
    /// The playback glides on from what was drawn, unless a jump came after this time.
    Gliding { trusted_until: f64 },
    /// The copy is this client's own now, and goes on from its prediction.
    KeepingValue,
}

/// An [`Interpolated`] of any type, as the ticks work on it.
pub(super) trait TickedField {
    /// Notes the result of a tick that has run for the first time.
    fn add_sample(&mut self, at: StepTime, is_drawn: bool);

    /// Makes the next sample follow on from what is drawn now, as its tick runs early.
    fn cut_at_drawn(&mut self);

    /// Has a value that was written outside of a tick drawn at once.
    fn jump_to_value(&mut self);

    /// Forgets the results of earlier ticks, as the next are counted by another clock.
    fn forget_samples(&mut self);

    /// Has the next correction drawn at once.
    fn forget_drawn(&mut self);

    /// Takes note of a teleport in a tick that has run again. `time` gives `None` if that was only a check.
    fn date_replayed_jump(&mut self, time: &dyn Fn() -> Option<f64>);

    /// The time of the newest teleport that was predicted after `trusted_until`.
    fn newest_jump(&self, trusted_until: f64) -> Option<f64>;

    /// Call it before the ticks after `replayed_from` run again.
    fn prepare_correction(&mut self, trusted_until: f64, replayed_from: f64);

    /// Updates what `shown()` gives.
    fn draw(&mut self, frame: DrawFrame);

    /// Whether the playback of the server's past has ever drawn it.
    fn has_been_played(&self) -> bool;

    /// Starts from the server's value. With `glides`, the first correction leads away from the playback.
    fn start_predicting(&mut self, glides: bool);

    fn stop_predicting(&mut self, handback: Handback);

    /// Replaces the predicted value by the server's. If there is none, it is as `start_predicting`.
    fn take_server_value(&mut self, glides: bool);

    /// Notes that the prediction had the server's newest value.
    fn confirm(&mut self);

    /// Forgets the samples, as a replay has changed them. Returns whether a jump lies among them.
    /// `lands_alike` says that a jump of the old path and one of the new lead to nearly the same place.
    fn begin_correction(&mut self, trusted_until: f64, lands_alike: bool) -> bool;

    /// Starts the glide, once the samples around `time` have been added again.
    fn end_correction(&mut self, time: f64);
}

/// Opens a field as a [`TickedField`]. It is the `drawer` of the field's `TimedCodec`.
pub(super) struct Drawer(pub(super) fn(&mut dyn Any) -> &mut dyn TickedField);

/// Visits the predicted fields of an object that are interpolated.
#[inline]
pub(super) fn visit_ticked(
    world: &mut World,
    object: ObjectHandle,
    mut visit: impl FnMut(&mut dyn TickedField, FieldMask),
) {
    PredictionAccess::of(world).visit_timed(object, |field, timed, mask| {
        if let Some(Drawer(open)) = timed.drawer.downcast_ref() {
            visit(open(field), mask);
        }
    });
}

/// A value whose steps are longer than this is drawn later by one of them, as a slow update rate is.
const LONG_STEP: f64 = 0.02;

impl<T: NetValue + Interpolate> TickedField for Interpolated<T> {
    fn add_sample(&mut self, at: StepTime, is_drawn: bool) {
        let period = if at.period > LONG_STEP { at.period } else { 0.0 };
        self.recording().2.step_time = Some(StepTime { period, ..at });
        if !is_drawn {
            return;
        }
        let (value, stamp, local) = self.parts();
        let ticks = local.ticks.get_or_insert_default();
        ticks.note_own_jump(at.time);
        let (value, teleports) = match &local.predicted {
            Some(predicted) => (predicted.clone(), ticks.sample_jumps),
            None => (value.clone(), stamp.teleports),
        };
        ticks.samples.push(Sample { time: at.time, teleports, value }, at.period);
    }

    fn cut_at_drawn(&mut self) {
        let Some(ticks) = &mut self.parts().2.ticks else { return };
        let Some((drawn, newest)) = ticks.samples.at(ticks.drawn_at).zip(ticks.samples.newest())
        else {
            return;
        };
        // A cut would put off a jump that is yet to be drawn, and so would each later one.
        if drawn.teleports == newest.teleports {
            ticks.samples.clear();
            ticks.samples.push(drawn, 0.0);
        }
    }

    fn jump_to_value(&mut self) {
        let (value, stamp, local) = self.parts();
        let Some(ticks) = &mut local.ticks else { return };
        if let Some(time) = ticks.samples.newest().map(|sample| sample.time) {
            ticks.samples.clear();
            let sample = Sample { time, teleports: stamp.teleports, value: value.clone() };
            ticks.samples.push(sample, 0.0);
        }
    }

    fn forget_samples(&mut self) {
        let local = self.parts().2;
        local.ticks = None;
        local.drawn = None;
    }

    fn forget_drawn(&mut self) {
        if let Some(ticks) = &mut self.parts().2.ticks {
            ticks.last_drawn = None;
        }
    }

    fn date_replayed_jump(&mut self, time: &dyn Fn() -> Option<f64>) {
        if let Some(ticks) = &mut self.parts().2.ticks
            && std::mem::take(&mut ticks.has_jumped)
            && let Some(time) = time()
        {
            ticks.jumps.add(time);
        }
    }

    fn newest_jump(&self, trusted_until: f64) -> Option<f64> {
        self.local()?.ticks.as_ref()?.jumps.newest_after(trusted_until)
    }

    fn prepare_correction(&mut self, trusted_until: f64, replayed_from: f64) {
        let Some(ticks) = &mut self.parts().2.ticks else { return };
        // A notify or a call may have declared a jump since the last frame was drawn.
        if ticks.note_own_jump(replayed_from.next_up()) {
            ticks.jumps.note_late();
        }
        ticks.jumps.roll_back(trusted_until, replayed_from, ticks.drawn_at);
    }

    fn draw(&mut self, frame: DrawFrame) {
        let (value, &mut stamp, local) = self.parts();
        let ticks = local.ticks.get_or_insert_default();
        if let Some(newest) = ticks.samples.newest() {
            // Game code may declare the jump of a step after the frame's ticks.
            if local.predicted.is_none() && newest.teleports != stamp.teleports {
                self.jump_to_value();
                return self.draw(frame);
            }
            if ticks.note_own_jump(newest.time) {
                ticks.jumps.note_late();
                ticks.samples.keep_newest();
            }
            ticks.drawn_at = frame.time;
            ticks.samples.forget_before(frame.time);
        }

        let sample = ticks.samples.at(frame.time).map(|sample| sample.value);
        let Some(newest) = &local.predicted else {
            local.drawn = sample;
            return;
        };
        let predicted = ticks.glide_to(sample.unwrap_or_else(|| newest.clone()), frame.glide_step);
        ticks.last_drawn = Some(predicted.clone());
        let is_split = frame.weight < 1.0
            && (local.playback.is_before_teleport(stamp)
                || ticks.jumps.newest_after(frame.trusted_until).is_some()
                || ticks.jumps.of_server != stamp.teleports);
        let weight = if is_split { frame.weight.round() } else { frame.weight };
        ticks.is_in_sight = weight > 0.0;
        local.drawn = Some(match weight < 1.0 {
            true => blend(local.played.as_ref().unwrap_or(value), &predicted, weight),
            false => predicted,
        });
    }

    fn has_been_played(&self) -> bool {
        self.local().is_some_and(|local| local.playback.has_started())
    }

    fn start_predicting(&mut self, glides: bool) {
        let (value, &mut stamp, local) = self.parts();
        let can_glide =
            glides && local.playback.has_started() && !local.playback.is_before_teleport(stamp);
        let seen = local.drawn.as_ref().or(local.played.as_ref()).unwrap_or(value);
        local.ticks = Some(Box::new(TickDrawing {
            last_drawn: can_glide.then(|| seen.clone()),
            jumps: PredictedJumps::starting_from(stamp.teleports),
            ..TickDrawing::default()
        }));
        local.predicted = Some(value.clone());
    }

    fn stop_predicting(&mut self, handback: Handback) {
        let (value, _, local) = self.parts();
        let (Some(predicted), Some(ticks)) = (local.predicted.take(), local.ticks.take()) else {
            return;
        };
        let drawn = local.drawn.take();
        match handback {
            Handback::ToPlayback => {}
            // The playback is what is drawn, and may be short of a teleport that the prediction has taken in.
            Handback::Gliding { .. } if !ticks.is_in_sight => {}
            Handback::Gliding { trusted_until } => {
                let has_own_jump =
                    ticks.has_jumped || ticks.jumps.newest_after(trusted_until).is_some();
                local.playback.take_over((!has_own_jump).then_some(ticks.jumps.of_server));
                local.played = drawn;
            }
            Handback::KeepingValue => {
                *value = predicted;
                local.played = None;
                self.is_played_back = false;
            }
        }
    }

    fn take_server_value(&mut self, glides: bool) {
        let (value, _, local) = self.parts();
        let Some(predicted) = &mut local.predicted else { return self.start_predicting(glides) };
        let mut old = std::mem::replace(predicted, value.clone());
        predicted.keep_local(&mut old);
    }

    fn confirm(&mut self) {
        let (_, stamp, local) = self.parts();
        if let Some(ticks) = &mut local.ticks {
            ticks.jumps.of_server = stamp.teleports;
        }
    }

    fn begin_correction(&mut self, trusted_until: f64, lands_alike: bool) -> bool {
        let (_, stamp, local) = self.parts();
        let Some(ticks) = &mut local.ticks else { return false };
        ticks.samples.clear();
        let jumps = ticks.jumps.compare(trusted_until, stamp.teleports);
        let glides = match jumps {
            JumpsOnPaths::None => true,
            JumpsOnPaths::OneOnEach => lands_alike,
            JumpsOnPaths::Different => false,
        };
        if !glides {
            ticks.last_drawn = None;
        }
        jumps != JumpsOnPaths::None
    }

    fn end_correction(&mut self, time: f64) {
        let Some(ticks) = &mut self.parts().2.ticks else { return };
        ticks.drawn_at = time;
        let ends = ticks.last_drawn.clone().zip(ticks.samples.at(time));
        ticks.glide = ends.map(|(mistaken, sample)| Glide::new(mistaken, sample.value));
    }
}

impl<T: NetValue + Interpolate> TickDrawing<T> {
    /// Dates a teleport by this client's game code. Returns whether there was one.
    fn note_own_jump(&mut self, time: f64) -> bool {
        let has_jumped = std::mem::take(&mut self.has_jumped);
        if has_jumped {
            self.sample_jumps = self.sample_jumps.next();
            self.jumps.add(time);
            self.glide = None;
        }
        has_jumped
    }

    /// Moves the glide on, and returns what to draw in place of `target`.
    fn glide_to(&mut self, target: T, step: f64) -> T {
        self.glide.take_if(|glide| !glide.advance(step));
        match &self.glide {
            Some(glide) => glide.drawn_for(&target),
            None => target,
        }
    }
}
