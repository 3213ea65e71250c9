//! A running game with N related objects, and the clock around an operation on them.

use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use super::cast::{Badge, Part, Thing, Worker, game};
use super::operations::{GROUP, Operation, Subject};

/// Work that an operation puts off is done in these frames, on the server and on the clients.
const FRAMES_AFTER: usize = 2;
/// Questions take nanoseconds, so each is asked this often.
const REPEATS: usize = 10;
/// A server refuses more logins than some at once.
const LOGINS_AT_ONCE: usize = 50;

/// How the N objects are related.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Actors,
    Owned,
    Chain,
    Attached,
    Subobjects,
    Members,
    Players,
}

impl Shape {
    pub(super) const ALL: [Self; 7] = [
        Self::Actors,
        Self::Owned,
        Self::Chain,
        Self::Attached,
        Self::Subobjects,
        Self::Members,
        Self::Players,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Actors => "Actors",
            Self::Owned => "Actors of one owner",
            Self::Chain => "A chain of owners",
            Self::Attached => "Actors attached to one",
            Self::Subobjects => "Subobjects of one actor",
            Self::Members => "Members of one group",
            Self::Players => "Players, with an actor each",
        }
    }

    pub(super) fn small_size(self) -> usize {
        if self == Self::Players { 15 } else { 300 }
    }
}

/// Where an operation is called.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Server,
    Callback,
    Client,
}

impl Place {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Server => "on the server",
            Self::Callback => "in one callback",
            Self::Client => "on a client",
        }
    }
}

pub(super) struct Crowd {
    sim: Sim,
    client: ClientId,
    subjects: Vec<Subject>,
}

impl Crowd {
    pub(super) fn new(shape: Shape, size: usize) -> Self {
        let mut sim = Sim::dedicated(game().bandwidth(None), 0);
        let players = if shape == Shape::Players { size } else { 1 };
        let mut clients = Vec::new();
        while clients.len() < players {
            let wave = LOGINS_AT_ONCE.min(players - clients.len());
            clients.extend((0..wave).map(|_| sim.connect(Link::perfect())));
            sim.settle();
        }

        let first_player = sim.controller(clients[0]);
        let private = ActorSettings::new().only_relevant_to_owner();
        let hub = Thing { list: (0..size as u32).collect(), ..Thing::default() };
        let hub = sim.server().spawn_with(hub, Spawn::new().owner(first_player).settings(private));
        let mut subjects: Vec<Subject> = Vec::new();
        for index in 0..size {
            let player = sim.controller(clients[index % players]);
            let previous = subjects.last().map_or(hub.id(), |subject| subject.id);
            let id = add(sim.server(), shape, hub, previous, player);
            subjects.push(Subject { id, index, hub, player });
        }
        sim.server().add_subobject(hub, Badge {});
        sim.settle();
        Self { sim, client: clients[0], subjects }
    }

    fn world(&mut self, place: Place) -> &mut World {
        match place {
            Place::Server | Place::Callback => self.sim.server(),
            Place::Client => self.sim.client(self.client),
        }
    }

    /// Asks a question about each object.
    pub(super) fn time_each(&mut self, place: Place, question: &Operation) -> Duration {
        let subjects = self.subjects.repeat(REPEATS);
        let world = self.world(place);
        let start = Instant::now();
        for subject in subjects {
            (question.run)(world, subject);
        }
        start.elapsed()
    }

    /// Asks one question whose answer may have all the objects.
    pub(super) fn time_once(&mut self, place: Place, listing: &Operation) -> Duration {
        let subject = self.subjects[0];
        let world = self.world(place);
        let start = Instant::now();
        for _ in 0..REPEATS {
            (listing.run)(world, subject);
        }
        start.elapsed()
    }

    /// Makes a change to each object, and runs the frames that send it.
    pub(super) fn time_with_frames(&mut self, place: Place, change: &Operation) -> Duration {
        let subjects = self.subjects.clone();
        let run = change.run;
        let work = move |world: &mut World| {
            for it in subjects {
                run(world, it);
            }
        };
        let start = Instant::now();
        match place {
            Place::Callback => {
                self.sim.server().spawn_local(Worker { work: Some(Box::new(work)) });
            }
            Place::Server | Place::Client => work(self.world(place)),
        }
        for _ in 0..FRAMES_AFTER {
            self.sim.step();
        }
        start.elapsed()
    }
}

fn add(
    world: &mut World,
    shape: Shape,
    hub: NetRef<Thing>,
    previous: NetId,
    player: NetRef<PlayerController>,
) -> NetId {
    let spawn = match shape {
        Shape::Subobjects => return world.add_subobject(hub, Part::default()).id(),
        Shape::Actors | Shape::Attached | Shape::Members => Spawn::new(),
        Shape::Owned => Spawn::new().owner(hub),
        Shape::Chain => Spawn::new().owner(previous),
        Shape::Players => {
            Spawn::new().owner(player).settings(ActorSettings::new().only_relevant_to_owner())
        }
    };
    let actor = world.spawn_with(Thing::default(), spawn).id();
    match shape {
        Shape::Attached => world.attach(actor, hub),
        Shape::Members => world.join_group(actor, GROUP),
        _ => {}
    }
    actor
}
