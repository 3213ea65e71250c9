//! The soak's machines, and what is checked of the client that stays.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};

use super::counters::Counters;
use super::traffic::{self, SECOND_SERVER, SpawnedActors};
use crate::breach::{Checked, Guarantee, uphold};
use crate::game::callback_log::{self, Callback};
use crate::game::maps::{self, Landmark, MAPS};
use crate::game::mode::SlowLoginMode;
use crate::game::runner;
use crate::game::types::{self, Chest, Hero, Part, Rpc};
use crate::random::one_of;

const TRAVELS_AN_HOUR: u32 = 20;
/// Each hour ends with the guests gone for so long that their places and states have lapsed.
const REST: Duration = Duration::from_secs(70);
const RECONNECT_TIME: Duration = Duration::from_secs(20);
/// The time after which the low bits of an interpolated value's stamp repeat.
const STAMP_PERIOD: Duration = Duration::from_millis(1 << 16);

/// What has been done in all.
#[derive(Debug, Default)]
pub(super) struct Totals {
    /// The counters in the packets to the client that stays, and in those from it.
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
struct CallSequence {
    made: u32,
    run: u32,
}

impl CallSequence {
    fn call(&mut self, world: &mut World, call_target: NetId, reliable: Rpc, unreliable: Rpc) {
        types::call(world, call_target, None, reliable, self.made, "x".repeat(64));
        types::call(world, call_target, None, unreliable, 0, String::new());
        self.made += 1;
    }

    fn check_order(&mut self, callbacks: &[Callback], call_target: NetId) -> Checked {
        for entry in callbacks {
            if let Callback::Ran(ran) = entry
                && ran.target == call_target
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
    let game =
        types::game().mode(SlowLoginMode::default).game_session(session).level("yard", |level| {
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

pub(super) struct SoakGame {
    sim: Sim,
    rng: Rng,
    /// The client that stays on the first server throughout.
    staying_client: ClientId,
    connection: ConnectionId,
    /// The target of the numbered calls. It is a subobject of that client's controller, and so is
    /// in every map.
    call_target: NetId,
    /// The calls to that client, and those from it.
    sequences: [CallSequence; 2],
    counters: Rc<RefCell<[Counters; 2]>>,
    second_server: ClientId,
    /// Machines on which one player follows another.
    guests: [ClientId; 3],
    /// The actors spawned on the first server, and on the second.
    spawned: [SpawnedActors; 2],
    /// The visit that the first server has been ordered to end.
    leaving: Option<NetId>,
    frames: u32,
    travels: [u64; 2],
    /// How often the runner of the client that stays was teleported in the present map.
    teleports: u64,
}

impl SoakGame {
    pub(super) fn new(seed: u64) -> Self {
        let ms = Duration::from_millis;
        let link = Link::perfect().latency(ms(40)).jitter(ms(40)).loss(0.1).duplicate(0.02);
        let mut sim = Sim::dedicated(game(), seed);
        let second_server = sim.add_server(SECOND_SERVER, "/");
        let staying_client = sim.connect(link);
        let counters = Rc::new(RefCell::new(<[Counters; 2]>::default()));
        let shared = counters.clone();
        sim.intercept(staying_client, move |direction, packet| {
            let read =
                shared.borrow_mut()[usize::from(direction == Direction::ToServer)].read(packet);
            read.expect("the soak knows the layout of packets");
        });
        let guests = [(); 3].map(|()| sim.open("/", link));
        sim.settle();
        let controller = sim.controller(staying_client);
        let call_target = sim.server().add_subobject(controller, Part::default()).id();
        sim.settle();

        let rng = Rng::with_seed(seed);
        let connection = sim.connection(staying_client);
        Self {
            sim,
            rng,
            staying_client,
            connection,
            call_target,
            sequences: Default::default(),
            counters,
            second_server,
            guests,
            spawned: Default::default(),
            leaving: None,
            frames: 0,
            travels: [0; 2],
            teleports: 0,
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
        self.spawned[0].clear(self.sim.server());
        self.spawned[1].clear(self.sim.client(self.second_server));
        self.rest(start + length)
    }

    /// Travels once more, to try that on a connection that is a day old, and returns the totals.
    pub(super) fn finish(mut self) -> Checked<Totals> {
        let teleport_wraps = self.teleports >> u8::BITS;
        self.order_travels(true);
        self.rest(self.sim.now() + Duration::from_secs(5))?;
        let worlds = [self.sim.server_ref(), self.sim.client_ref(self.second_server)];
        let logins = worlds.iter().filter_map(|it| it.resource::<Logins>()).map(|it| it.0).sum();
        let of_both_servers =
            |count: fn(&SpawnedActors) -> u64| self.spawned.iter().map(count).sum();
        let rows = vec![
            ("frames", self.frames.into()),
            ("players who entered a map", logins),
            ("actors spawned", of_both_servers(|it| it.spawned)),
            ("subobjects added", of_both_servers(|it| it.parts_added)),
            ("writes to fields and collections", of_both_servers(|it| it.writes)),
            ("travels of the first server", self.travels[0]),
            ("travels of the second", self.travels[1]),
            ("reliable calls to the client that stays, all in order", self.sequences[0].run.into()),
            ("reliable calls from it, all in order", self.sequences[1].run.into()),
            (
                "occupants of the most used slot",
                self.spawned[0].generation.max(self.spawned[1].generation),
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
        self.sim.client(self.second_server).server_travel(second).expect("the game has that map");
        self.travels[1] += 1;
        if of_both {
            self.leaving = maps::visit(self.sim.server_ref());
            self.sim.server().server_travel(travel.seamless()).expect("the game has that map");
            self.travels[0] += 1;
            self.teleports = 0;
        }
    }

    fn make_moves(&mut self) {
        let Self { sim, rng, staying_client, .. } = self;
        match rng.u16(..600) {
            0..200 => self.spawned[0].make_move(sim.server(), rng),
            200..230 => self.spawned[1].make_move(sim.client(self.second_server), rng),
            230..233 => traffic::move_guest(sim, one_of(rng, self.guests), rng),
            233..240 => {
                let runner =
                    runner::predicted(sim.client_ref(*staying_client)).pop().unwrap_or_default();
                if runner::teleport(sim.server(), runner, rng.i8(..)) {
                    self.teleports += 1;
                }
            }
            _ => {}
        }
        for client in [*staying_client, self.guests[0]] {
            runner::steer(sim.client(client), self.frames + 1);
        }
        // A call that is made after the order to travel may be lost.
        let visit = maps::visit(sim.server_ref());
        if self.frames.is_multiple_of(6)
            && visit != self.leaving
            && visit == maps::visit(sim.client_ref(*staying_client))
        {
            self.sequences[0].call(
                sim.server(),
                self.call_target,
                Rpc::ClientReliable,
                Rpc::Client,
            );
            self.sequences[1].call(
                sim.client(*staying_client),
                self.call_target,
                Rpc::ServerReliable,
                Rpc::Server,
            );
        }
    }

    fn step(&mut self) -> Checked {
        self.sim.step();
        self.frames += 1;
        self.sequences[0].check_order(
            &callback_log::take(self.sim.client(self.staying_client)),
            self.call_target,
        )?;
        self.sequences[1].check_order(&callback_log::take(self.sim.server()), self.call_target)?;
        for other in self.guests.into_iter().chain([self.second_server]) {
            callback_log::take(self.sim.client(other));
        }
        let reason = self.sim.disconnect_reason(self.staying_client);
        let stays = reason.is_none() && self.sim.connection(self.staying_client) == self.connection;
        uphold!(Connection, stays, "the client that was to stay has gone: {reason:?}");
        Ok(())
    }

    /// Makes no moves until `end`, by which time all must have arrived.
    fn rest(&mut self, end: Duration) -> Checked {
        runner::steer(self.sim.client(self.staying_client), 0);
        while self.sim.now() < end || (self.sim.pending().is_some() && self.sim.now() < end + REST)
        {
            self.step()?;
        }
        for CallSequence { made, run } in &self.sequences {
            uphold!(CallOrder, made == run, "{run} of {made} reliable calls have run");
        }
        self.sim
            .check_converged(self.staying_client)
            .map_err(|why| Guarantee::Convergence.breach(why))
    }
}
