//! The pings and their answers.
//!
//! Calls run before a frame's `dt` is added to the clock, so their bodies only leave a note, and
//! the tick reads the time.

use std::time::Duration;

use netcore_derive::{NetValue, Replicate, rpcs};
use netcore_runtime::world::{Ctx, Subobject, World};

use super::soundings::{Sounding, Soundings};
use super::{Clock, CloseWatch, Steered, local_time};

/// Pings go out quickly until this many are answered.
const ENOUGH: usize = 8;
const QUICKLY: f64 = 0.1;
const WATCHFULLY: f64 = 0.25;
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
#[replicated(name = "NetcoreClock")]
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
        let is_watchful = ctx.resource::<CloseWatch>().is_some();
        let Some(clock) = ctx.resource_mut::<Clock>() else { return };
        if let Some(pong) = self.answered.take() {
            clock.hear(pong, now, dt);
        }
        if let Some(offset) = clock.soundings.offset() {
            clock.server.steer(now, now + offset);
        }
        if now >= self.next_ping {
            let pace = if is_watchful { WATCHFULLY } else { SLOWLY };
            self.next_ping = now + if clock.soundings.len() < ENOUGH { QUICKLY } else { pace };
            self.pings = self.pings.wrapping_add(1);
            ctx.rpc().ping(Ping { number: self.pings, sent: micros(ctx.elapsed()) });
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<'_, Self>, _: netcore_runtime::world::EndPlay) {
        let is_last = ctx.iter::<Self>().next().is_none();
        if is_last && !ctx.is_server() {
            ctx.insert_resource(LeftServer);
        }
    }
}

/// A resource that says that the clock is of a server that the client has left.
struct LeftServer;

impl ClockExchange {
    pub(crate) fn starting_at(joined: Duration) -> Self {
        Self { joined, ..Self::default() }
    }

    fn start(&self, world: &mut World) {
        let generation = world.resource::<Clock>().map(|clock| clock.generation);
        if world.remove_resource::<LeftServer>().is_some() || generation.is_none() {
            world.insert_resource(Clock {
                server: Steered::new(local_time(world), self.joined.as_secs_f64()),
                soundings: Soundings::default(),
                generation: generation.map_or(0, |last| last + 1),
            });
        }
    }
}

impl Clock {
    fn hear(&mut self, pong: Pong, now: f64, frame: Duration) {
        let seconds = |micros: u64| micros as f64 / 1e6;
        self.soundings.add(Sounding {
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
