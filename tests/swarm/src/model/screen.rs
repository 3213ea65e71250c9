//! Checks what one machine draws of the arena's actors, from frame to frame.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;

use crate::breach::{Checked, uphold};
use crate::game::arena::{self, Body, FLOOR_HEIGHT, Stopwatch};
use crate::game::arena_log::{ArenaLog, Serial};
use crate::game::maps;
use crate::tally::{Event, Tally};

/// How much faster than an actor moves it may be drawn. It seems fastest while it changes from the
/// server's past to the client's future, which on the worst links lie twice the blend's time apart.
const TOLERATED_SPEED: f32 = 3.0;
/// A leap of the newest value is drawn within this time, on the worst link and at the lowest update rate.
const LEAP_DRAWN_WITHIN: Duration = Duration::from_secs(2);
/// What is drawn has glided back to the server's past this long after a prediction has ended.
const HANDBACK: Duration = Duration::from_millis(200);
/// A longer frame is an outage, and so is a jump of the client's clock by this much, or a change of maps.
const LONGEST_FRAME: Duration = Duration::from_millis(400);
/// Moves may be uneven for this long after such an outage.
const RECOVERY: Duration = Duration::from_millis(500);
/// More than the rounding of a place.
const ROUNDING: f32 = 0.004;
const REPORTED_FRAMES: usize = 10;

/// What is known of one object's last frames.
struct Trail {
    is_own: bool,
    newest: Vec3,
    server_ticks: u16,
    shown: Vec3,
    /// When the newest value or the server's went further than its speed explains, and by how much. That is
    /// a correction, a teleport, or the first update after an outage.
    leaps: VecDeque<(Duration, f32)>,
    /// How far it has been predicted to move since the server was last heard to move it.
    unconfirmed: f32,
    last_simulated: Duration,
    /// For the report of a failure.
    frames: VecDeque<Frame>,
}

/// What a machine had of an object after one frame.
struct Frame {
    time: Duration,
    newest: Vec3,
    shown: Vec3,
    is_simulated: bool,
}

#[derive(Default)]
pub(crate) struct Screen {
    elapsed: Duration,
    shown_time: Duration,
    visit: Option<NetId>,
    /// The `elapsed` at which the last outage is over.
    recovered_at: Duration,
    trails: BTreeMap<Serial, Trail>,
}

impl Screen {
    pub(crate) fn forget(&mut self, serial: Serial) {
        self.trails.remove(&serial);
    }

    /// `server_time` is the server's `elapsed()`.
    pub(crate) fn check(
        &mut self,
        world: &World,
        server_time: Duration,
        tally: &mut Tally,
    ) -> Checked {
        let now = world.elapsed();
        let dt = now.saturating_sub(std::mem::replace(&mut self.elapsed, now));
        let shown_time = world.shown_time();
        let clock_step = std::mem::replace(&mut self.shown_time, shown_time).abs_diff(shown_time);
        let visit = maps::visit(world);
        if std::mem::replace(&mut self.visit, visit) != visit || clock_step.max(dt) > LONGEST_FRAME
        {
            self.recovered_at = now + RECOVERY;
        }

        let simulated = world.resource::<ArenaLog>().map_or(&[][..], |log| &log.simulated);
        for body in arena::bodies(world) {
            let Some(serial) = body.serial else { continue };
            // An actor that is torn off is drawn at its newest value from then on.
            let is_own = world.has_authority(body.id);
            let trail = self.trails.remove(&serial).filter(|trail| trail.is_own == is_own);
            let mut trail = trail.unwrap_or_else(|| Trail::new(body, now, is_own));
            // A destruction that was predicted wrongly has hidden it, and its prediction may have ended since.
            let is_back = trail.frames.back().is_some_and(|frame| frame.time + dt < now);
            let is_simulated = simulated.contains(&serial) || is_own || is_back;
            trail.note_frame(body, now, is_simulated);
            let is_interpolated = now > trail.last_simulated + HANDBACK;
            tally.add(Event::DrawnInThePast, is_interpolated);

            let step = trail.check_step(body, now, dt, tally);
            let mut checked = check_is_on_a_floor(body);
            if now > self.recovered_at && !is_back {
                checked = checked.and(step);
            }
            if is_interpolated {
                checked = checked.and(check_is_in_the_past(world, body.id, server_time));
            }
            checked.map_err(|breach| breach.followed_by(&trail))?;
            self.trails.insert(serial, trail);
        }
        Ok(())
    }
}

fn check_is_on_a_floor(body: Body<'_>) -> Checked {
    let shown = body.at.shown();
    let floor = (shown.z / FLOOR_HEIGHT).round() * FLOOR_HEIGHT;
    let is_on_a_floor = (shown.z - floor).abs() < ROUNDING;
    uphold!(Drawn, is_on_a_floor, "{} is drawn at {shown}, between two floors", body.id);
    Ok(())
}

fn check_is_in_the_past(world: &World, actor: NetId, server_time: Duration) -> Checked {
    // The result of the server's newest tick holds for a moment up to two ticks ahead.
    let latest = (server_time + Sim::FRAME).as_secs_f32() + ROUNDING;
    for stopwatch in world.subobjects::<Stopwatch>(actor).filter_map(|id| world.get(id)) {
        let shown = stopwatch.hand.shown().location.x;
        uphold!(Drawn, shown <= latest, "{actor} is not predicted, but is drawn as at {shown} s");
    }
    Ok(())
}

impl Trail {
    fn new(body: Body<'_>, now: Duration, is_own: bool) -> Self {
        // Several of its updates may have come at once.
        let lag = body.at.distance(*body.at.shown());
        Self {
            is_own,
            server_ticks: body.server_ticks,
            newest: **body.at,
            shown: *body.at.shown(),
            leaps: VecDeque::from_iter((lag > ROUNDING).then_some((now, lag))),
            unconfirmed: 0.0,
            last_simulated: now,
            frames: VecDeque::new(),
        }
    }

    fn note_frame(&mut self, body: Body<'_>, time: Duration, is_simulated: bool) {
        if is_simulated {
            self.last_simulated = time;
        }
        if self.frames.len() == REPORTED_FRAMES {
            self.frames.pop_front();
        }
        let shown = *body.at.shown();
        self.frames.push_back(Frame { time, newest: **body.at, shown, is_simulated });
    }

    fn check_step(
        &mut self,
        body: Body<'_>,
        now: Duration,
        dt: Duration,
        tally: &mut Tally,
    ) -> Checked {
        let stride = body.speed * dt.max(Sim::FRAME).as_secs_f32();
        let moved = std::mem::replace(&mut self.newest, **body.at).distance(**body.at);
        let ticks = std::mem::replace(&mut self.server_ticks, body.server_ticks);
        let moved_on_server = body.speed * f32::from(body.server_ticks.abs_diff(ticks)) / 60.0;
        self.unconfirmed = if ticks == body.server_ticks { self.unconfirmed + moved } else { 0.0 };
        // A frame may have one tick more than its share.
        let leap = moved.max(moved_on_server) - 1.5 * body.speed * Sim::FRAME.as_secs_f32();
        self.leaps.retain(|&(time, _)| now <= time + LEAP_DRAWN_WITHIN + dt);
        if leap > ROUNDING {
            self.leaps.push_back((now, leap));
        }

        let to = *body.at.shown();
        let from = std::mem::replace(&mut self.shown, to);
        if (to.z - from.z).abs() > FLOOR_HEIGHT / 2.0 {
            tally.count(Event::JumpDrawn);
            return Ok(());
        }
        let excused = self.unconfirmed + self.leaps.iter().map(|&(_, leap)| leap).sum::<f32>();
        let allowed = TOLERATED_SPEED * stride + excused;
        let is_even = from.distance(to) <= allowed;
        uphold!(
            Drawn,
            is_even,
            "{} is drawn from {from} to {to} in {dt:.0?}, over {allowed}",
            body.id
        );
        tally.add(Event::EvenStep, from != to && self.leaps.is_empty());
        Ok(())
    }
}

impl fmt::Display for Trail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.frames.iter().try_for_each(|Frame { time, newest, shown, is_simulated }| {
            let side = if *is_simulated { "simulated" } else { "received" };
            write!(f, "\n    {time:.2?} by its clock: {side} {newest:.2}, drawn {shown:.2}")
        })
    }
}
