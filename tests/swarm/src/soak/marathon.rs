//! The soak's machines, and what is checked of the client that stays.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};

use super::counters::Counters;
use super::traffic::{self, Crowd, SECOND_SERVER};
use crate::breach::{Checked, Guarantee, uphold};
use crate::chance::one_of;
use crate::game::cast::{self, Chest, Hero, Part, Rpc};
use crate::game::diary::{self, Entry};
use crate::game::maps::{self, Landmark, MAPS};
use crate::game::mode::Doorman;
use crate::game::runner::{self, Runner};

const TRAVELS_AN_HOUR: u32 = 20;
/// Each hour ends with the guests gone for so long that their places and states have lapsed.
const REST: Duration = Duration::from_secs(70);
const RECONNECT_TIME: Duration = Duration::from_secs(20);
/// The time after which the low bits of an interpolated value's stamp repeat.
const STAMP_PERIOD: Duration = Duration::from_millis(1 << 16);

/// What has been done in all.
#[derive(Debug, Default)]
pub(super) struct Totals {
    /// Those of the client that stays: towards it, and from it.
    pub(super) counters: [Counters; 2],
    rows: Vec<(&'static str, u64)>,
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows.iter().try_for_each(|(label, count)| writeln!(f, "{count:>11}  {label}"))?;
        for (way, counters) in ["to the client that stays", "from it"].iter().zip(&self.counters) {
            writeln!(f, "\n{way:<26} bits     advanced  wraps  in a row")?;
            counters.rows().iter().try_for_each(|(name, row)| writeln!(f, "  {name:<24} {row}"))?;
        }
        Ok(())
    }
}

/// The numbered reliable calls of one direction.
#[derive(Default)]
struct Relay {
    made: u32,
    run: u32,
}

impl Relay {
    fn call(&mut self, world: &mut World, radio: NetId, [reliable, unreliable]: [Rpc; 2]) {
        cast::call(world, (radio, None), reliable, (self.made, "x".repeat(64)));
        cast::call(world, (radio, None), unreliable, (0, String::new()));
        self.made += 1;
    }

    fn hear(&mut self, diary: &[Entry], radio: NetId) -> Checked {
        for entry in diary {
            if let Entry::Ran(ran) = entry
                && ran.target == radio
                && ran.rpc.is_reliable()
            {
                let number = ran.number;
                let due = self.run;
                uphold!(CallOrder, number == due, "call {number} ran in the place of {due}");
                self.run += 1;
            }
        }
        Ok(())
    }
}

/// How many logins a server has had.
struct Logins(u64);

fn game() -> Game {
    let session = GameSession::new().with_max_spectators(1).with_reconnect_time(RECONNECT_TIME);
    let game = cast::game().mode(Doorman::default).game_session(session).level("yard", |level| {
        level.place(Landmark {});
        level.place(Hero::default());
        level.place(Chest::default());
    });
    let game = MAPS.into_iter().fold(game, |game, name| game.map(name, Map::new()));
    runner::add_runners(game).on_join(|world, controller| {
        let hero = world.spawn(Hero::default());
        world.possess(controller, hero);
        let logins = world.remove_resource().map_or(0, |Logins(count)| count);
        world.insert_resource(Logins(logins + 1));
    })
}

pub(super) struct Marathon {
    sim: Sim,
    rng: Rng,
    stayer: ClientId,
    connection: ConnectionId,
    /// On its controller, and so in every map.
    radio: NetId,
    /// Towards it, and from it.
    relays: [Relay; 2],
    counters: Rc<RefCell<[Counters; 2]>>,
    east: ClientId,
    /// Machines on which one player follows another.
    guests: [ClientId; 3],
    /// On the first server, and on the second.
    crowds: [Crowd; 2],
    /// The visit that the first server has been ordered to end.
    leaving: Option<NetId>,
    frames: u32,
    travels: [u64; 2],
    /// Of the stayer's runner in the present map.
    teleports: u64,
}

impl Marathon {
    pub(super) fn new(seed: u64) -> Self {
        let ms = Duration::from_millis;
        let link = Link::perfect().latency(ms(40)).jitter(ms(40)).loss(0.1).duplicate(0.02);
        let mut sim = Sim::dedicated(game(), seed);
        let east = sim.add_server(SECOND_SERVER, "/");
        let stayer = sim.connect(link);
        let counters = Rc::new(RefCell::new(<[Counters; 2]>::default()));
        let shared = counters.clone();
        sim.intercept(stayer, move |direction, packet| {
            let read =
                shared.borrow_mut()[usize::from(direction == Direction::ToServer)].read(packet);
            read.expect("the soak knows the layout of packets");
        });
        let guests = [(); 3].map(|()| sim.open("/", link));
        sim.settle();
        let controller = sim.controller(stayer);
        let radio = sim.server().add_subobject(controller, Part::default()).id();
        sim.settle();
        let (relays, crowds, leaving, frames, travels, teleports) = Default::default();
        let rng = Rng::with_seed(seed);
        let connection = sim.connection(stayer);
        Self {
            sim,
            rng,
            stayer,
            connection,
            radio,
            relays,
            counters,
            east,
            guests,
            crowds,
            leaving,
            frames,
            travels,
            teleports,
        }
    }

    pub(super) fn play_hour(&mut self, length: Duration, travels: bool) -> Checked {
        let start = self.sim.now();
        let rest = REST.min(length / 4);
        let mut next_travel = start;
        let gap = (length / TRAVELS_AN_HOUR).max(Duration::from_secs(10));
        while self.sim.now() < start + length - rest {
            if self.sim.now() >= next_travel {
                next_travel += gap;
                self.order_travels(travels);
            }
            self.make_moves();
            self.step()?;
        }
        for guest in self.guests {
            self.sim.client(guest).browse("/").expect("there is a default map");
        }
        self.crowds[0].disperse(self.sim.server());
        self.crowds[1].disperse(self.sim.client(self.east));
        self.rest(start + length)
    }

    /// Ends with one more travel, of a connection that is now a day old.
    pub(super) fn finish(mut self) -> Checked<Totals> {
        let teleport_wraps = self.teleports >> u8::BITS;
        self.order_travels(true);
        self.rest(self.sim.now() + Duration::from_secs(5))?;
        let worlds = [self.sim.server_ref(), self.sim.client_ref(self.east)];
        let logins = worlds.iter().filter_map(|it| it.resource::<Logins>()).map(|it| it.0).sum();
        let of_crowds = |count: fn(&Crowd) -> u64| self.crowds.iter().map(count).sum();
        let rows = vec![
            ("frames", self.frames.into()),
            ("players who entered a map", logins),
            ("actors spawned", of_crowds(|it| it.spawned)),
            ("subobjects added", of_crowds(|it| it.parts_added)),
            ("writes to fields and collections", of_crowds(|it| it.writes)),
            ("travels of the first server", self.travels[0]),
            ("travels of the second", self.travels[1]),
            ("reliable calls to the client that stays, all in order", self.relays[0].run.into()),
            ("reliable calls from it, all in order", self.relays[1].run.into()),
            (
                "occupants of the most used slot",
                self.crowds[0].generation.max(self.crowds[1].generation),
            ),
            ("wraps of an 8-bit count of teleports", teleport_wraps),
            (
                "wraps of the 16-bit time stamps",
                (worlds[0].elapsed().as_millis() / STAMP_PERIOD.as_millis()) as u64,
            ),
        ];
        Ok(Totals { counters: self.counters.take(), rows })
    }

    fn order_travels(&mut self, of_both: bool) {
        let travel = Travel::to(format!("/{}", one_of(&mut self.rng, MAPS)));
        let second = if self.rng.bool() { travel.clone().seamless() } else { travel.clone() };
        self.sim.client(self.east).server_travel(second).expect("the game has that map");
        self.travels[1] += 1;
        if of_both {
            self.leaving = maps::visit(self.sim.server_ref());
            self.sim.server().server_travel(travel.seamless()).expect("the game has that map");
            self.travels[0] = self.travels[0] + 1;
            self.teleports = 0;
        }
    }

    fn make_moves(&mut self) {
        let Self { sim, rng, stayer, .. } = self;
        match rng.u16(..600) {
            0..200 => self.crowds[0].stir(sim.server(), rng),
            200..230 => self.crowds[1].stir(sim.client(self.east), rng),
            230..233 => traffic::move_guest(sim, one_of(rng, self.guests), rng),
            233..240 => {
                let runner = runner::predicted(sim.client_ref(*stayer)).pop().unwrap_or_default();
                if let Some(mut runner) = sim.server().get_mut::<Runner>(runner) {
                    runner.at.teleport(Vec2::splat(rng.i8(..).into()));
                    self.teleports += 1;
                }
            }
            _ => {}
        }
        for client in [*stayer, self.guests[0]] {
            runner::steer(sim.client(client), self.frames + 1);
        }
        // A call that is made after the order to travel may be lost.
        let visit = maps::visit(sim.server_ref());
        if self.frames.is_multiple_of(6)
            && visit != self.leaving
            && visit == maps::visit(sim.client_ref(*stayer))
        {
            self.relays[0].call(sim.server(), self.radio, [Rpc::ClientReliable, Rpc::Client]);
            self.relays[1].call(
                sim.client(*stayer),
                self.radio,
                [Rpc::ServerReliable, Rpc::Server],
            );
        }
    }

    fn step(&mut self) -> Checked {
        self.sim.step();
        self.frames += 1;
        self.relays[0].hear(&diary::take(self.sim.client(self.stayer)), self.radio)?;
        self.relays[1].hear(&diary::take(self.sim.server()), self.radio)?;
        for other in self.guests.into_iter().chain([self.east]) {
            diary::take(self.sim.client(other));
        }
        let reason = self.sim.disconnect_reason(self.stayer);
        let stays = reason.is_none() && self.sim.connection(self.stayer) == self.connection;
        uphold!(Connection, stays, "the client that was to stay has gone: {reason:?}");
        Ok(())
    }

    /// Makes no moves until `end`, by which time all must have arrived.
    fn rest(&mut self, end: Duration) -> Checked {
        runner::steer(self.sim.client(self.stayer), 0);
        while self.sim.now() < end || (self.sim.pending().is_some() && self.sim.now() < end + REST)
        {
            self.step()?;
        }
        for Relay { made, run } in &self.relays {
            uphold!(CallOrder, made == run, "{run} of {made} reliable calls have run");
        }
        self.sim.check_converged(self.stayer).map_err(|why| Guarantee::Convergence.breach(why))
    }
}
