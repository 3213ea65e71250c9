//! The pings and their answers.
//!
//! Calls run before a frame's `dt` is added to the clock, so their bodies only leave a note, and
//! the tick reads the time.

use std::time::Duration;

use netcore_derive::{NetValue, Replicate, rpcs};
use netcore_runtime::world::{Ctx, Subobject, World};

use super::samples::{PingSample, PingSamples};
use super::{Clock, FrequentPings, SteeredClock, local_time};

/// Pings go out quickly until this many are answered.
const ENOUGH: usize = 8;
const QUICKLY: f64 = 0.1;
const OFTEN: f64 = 0.25;
const SLOWLY: f64 = 1.0;

#[derive(NetValue, Clone, Copy)]
struct Ping {
    number: u8,
    /// Times are in microseconds.
    sent: u64,
}

#[derive(NetValue, Clone, Copy)]
struct Pong {
    ping: Ping,
    server: u64,
    server_frame: u32,
}

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreClock", transient)]
pub(crate) struct ClockExchange {
    /// The server's time at the join, which serves until the first answer.
    #[replicated(cond = InitialOnly)]
    joined: Duration,
    /// Only the newest ping of a frame is answered, so a flood of them costs nothing.
    asked: Option<Ping>,
    answered: Option<Pong>,
    is_started: bool,
    pings: u8,
    next_ping: f64,
}

#[rpcs]
impl ClockExchange {
    #[rpc(server, keep_body)]
    fn ping(&mut self, ping: Ping) {
        self.asked = Some(ping);
    }

    #[rpc(client)]
    fn pong(&mut self, pong: Pong) {
        self.answered = Some(pong);
    }
}

impl Subobject for ClockExchange {
    fn tick(&mut self, ctx: &mut Ctx<'_, Self>, dt: Duration) {
        if let Some(ping) = self.asked.take() {
            let server_frame = u32::try_from(dt.as_micros()).unwrap_or(u32::MAX);
            ctx.rpc().pong(Pong { ping, server: micros(ctx.elapsed()), server_frame });
        }
        // On a split screen, the one that started first speaks for all.
        if ctx.is_server() || ctx.iter::<Self>().any(|(_, other)| other.is_started) {
            return;
        }
        if !std::mem::replace(&mut self.is_started, true) {
            self.start(ctx);
        }
        let now = local_time(ctx);
        let pings_often = ctx.resource::<FrequentPings>().is_some();
        let Some(clock) = ctx.resource_mut::<Clock>() else { return };
        if let Some(pong) = self.answered.take() {
            clock.on_pong(pong, now, dt);
        }
        if let Some(offset) = clock.samples.offset() {
            clock.server.steer(now, now + offset);
        }
        if now >= self.next_ping {
            let pace = if pings_often { OFTEN } else { SLOWLY };
            self.next_ping = now + if clock.samples.len() < ENOUGH { QUICKLY } else { pace };
            self.pings = self.pings.wrapping_add(1);
            ctx.rpc().ping(Ping { number: self.pings, sent: micros(ctx.elapsed()) });
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<'_, Self>, _: netcore_runtime::world::EndPlay) {
        let is_last = ctx.iter::<Self>().next().is_none();
        if is_last
            && !ctx.is_server()
            && let Some(clock) = ctx.resource_mut::<Clock>()
        {
            clock.has_left_server = true;
        }
    }
}

impl ClockExchange {
    pub(crate) fn starting_at(joined: Duration) -> Self {
        Self { joined, ..Self::default() }
    }

    fn start(&self, world: &mut World) {
        let last = world.resource::<Clock>();
        if last.is_none_or(|clock| clock.has_left_server) {
            let generation = last.map_or(0, |clock| clock.generation + 1);
            world.insert_resource(Clock {
                server: SteeredClock::new(local_time(world), self.joined.as_secs_f64()),
                samples: PingSamples::default(),
                generation,
                has_left_server: false,
            });
        }
    }
}

impl Clock {
    fn on_pong(&mut self, pong: Pong, now: f64, frame: Duration) {
        let seconds = |micros: u64| micros as f64 / 1e6;
        self.samples.add(PingSample {
            number: pong.ping.number,
            sent: seconds(pong.ping.sent),
            server: seconds(pong.server),
            server_frame: seconds(pong.server_frame.into()),
            received: now,
            frame: frame.as_secs_f64(),
        });
    }
}

fn micros(time: Duration) -> u64 {
    u64::try_from(time.as_micros()).unwrap_or(u64::MAX)
}
