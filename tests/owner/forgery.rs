//! A client that writes the messages itself. Its build declares netcore's own types by hand, and the
//! server accepts that build.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_runtime::wire::{Format, pack};

use crate::camp::{Camper, FRAME, Racer, SPEED, game, spawn_for};

#[derive(NetValue, Clone)]
struct Teleports(u8);

#[derive(NetValue, Clone)]
struct Revision(u32);

#[derive(NetValue, Clone)]
struct WireValue {
    teleports: Teleports,
    bytes: Vec<u8>,
}

#[derive(NetValue, Clone)]
struct TimedValue {
    age: u32,
    value: WireValue,
}

#[derive(NetValue, Clone)]
struct FieldValues {
    grant: NetRef<Grant>,
    revision: Revision,
    #[net(max_len = 3)]
    values: Vec<TimedValue>,
}

#[derive(NetValue, Clone)]
struct Batch {
    sent: u64,
    interval: u8,
    #[net(max_len = 256)]
    fields: Vec<FieldValues>,
}

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreOwnerGrant")]
struct Grant {}

impl Subobject for Grant {}

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreOwnerChannel")]
struct Channel {}

impl Subobject for Channel {}

#[rpcs]
impl Channel {
    #[rpc(server)]
    fn submit(&mut self, batch: Batch) {
        drop(batch);
    }
}

/// Each element is a bit on the wire, and over 4 KiB in memory.
#[derive(Replicate, Default)]
struct Shelf {
    #[replicated(authority = Owner)]
    boxes: Vec<Option<[u8; 4096]>>,
}

impl Actor for Shelf {}

struct Forger {
    sim: Sim,
    client: ClientId,
}

impl Forger {
    fn new(limits: Limits) -> Self {
        let forged =
            Game::new("camp").subobject::<Grant>().subobject::<Channel>().limits(limits.clone());
        let game = game().actor::<Shelf>().limits(limits).change_feed();
        let mut sim = Sim::dedicated(game.accepts(forged.export_schema()), 1);
        let client = sim.connect_with(forged, Link::perfect());
        sim.settle();
        Self { sim, client }
    }

    /// Spawns an actor for a client, and finds the grant of its first field.
    fn spawn<T: Actor>(&mut self, owner: ClientId, actor: T) -> (NetRef<T>, NetRef<Grant>) {
        self.sim.server().drain_changes();
        let actor = spawn_for(&mut self.sim, owner, actor);
        self.sim.settle();
        let world = self.sim.server();
        let grant = world.drain_changes().into_iter().find_map(|change| match change {
            Change::Spawned(id) if world.parent(id) == Some(actor.id()) => Some(id.cast()),
            _ => None,
        });
        (actor, grant.unwrap())
    }

    /// Sends a value under each of the first revisions, and runs a frame.
    fn submit(&mut self, grant: NetRef<Grant>, sent: u64, bytes: &[u8]) {
        let value = WireValue { teleports: Teleports(0), bytes: bytes.into() };
        let values = vec![TimedValue { age: 0, value }];
        let under =
            |revision| FieldValues { grant, revision: Revision(revision), values: values.clone() };
        let batch = Batch { sent, interval: 17, fields: (0..64).map(under).collect() };
        let world = self.sim.client(self.client);
        let channel = world.subobject::<Channel>(world.local_controller().unwrap()).unwrap();
        world.rpc(channel).submit(batch);
        self.sim.step_by(FRAME);
    }
}

fn at(x: f32) -> Vec<u8> {
    [x, 0.0].into_iter().flat_map(f32::to_le_bytes).collect()
}

#[test]
fn only_the_owners_message_counts() {
    let mut forger = Forger::new(Limits::new());
    let victim = forger.sim.connect(Link::perfect());
    forger.sim.settle();
    let (camper, grant) = forger.spawn(victim, Camper::default());
    forger.submit(grant, 1, &at(7.0));
    forger.sim.settle();
    assert_eq!(forger.sim.server().get(camper).unwrap().at.x, 0.0);

    let owner = forger.sim.controller(forger.client);
    forger.sim.server().set_owner(camper, owner);
    forger.sim.settle();
    forger.submit(grant, 2, &at(7.0));
    forger.sim.settle();
    assert_eq!(forger.sim.server().get(camper).unwrap().at.x, 7.0);
}

#[test]
fn a_malformed_value_costs_the_connection() {
    for (bytes, words) in [(at(f32::NAN), "NaN"), (vec![1], "ends too early")] {
        let mut forger = Forger::new(Limits::new());
        let (camper, grant) = forger.spawn(forger.client, Camper::default());
        forger.submit(grant, 1, &bytes);
        forger.sim.settle();
        let Some(DisconnectReason::Protocol(why)) = forger.sim.disconnect_reason(forger.client)
        else {
            panic!("it is still connected");
        };
        assert!(why.contains("Camper::at") && why.contains(words), "{why}");
        assert_eq!(*forger.sim.server().get(camper).unwrap().at, Vec2::ZERO);
    }
}

/// A list of `len` times `None`.
fn empty_boxes(len: usize) -> Vec<u8> {
    pack(&vec![None::<u8>; len], &Format::PLAIN).unwrap().to_vec()
}

#[test]
fn a_value_has_the_limits_on_memory() {
    let limits = Limits::new().value_memory(1 << 20).client_memory_per_second(1 << 20);
    let mut forger = Forger::new(limits);
    let (shelf, grant) = forger.spawn(forger.client, Shelf::default());
    let mut lengths = Vec::new();
    for frame in 1..=60 {
        forger.submit(grant, frame, &empty_boxes(100 + frame as usize));
        lengths.push(forger.sim.server().get(shelf).unwrap().boxes.len());
    }
    lengths.dedup();
    assert!((2..8).contains(&lengths.len()), "{lengths:?}");

    forger.sim.run_for(FRAME * 120);
    forger.submit(grant, 100, &empty_boxes(300));
    forger.sim.settle();
    let reason = forger.sim.disconnect_reason(forger.client);
    assert_eq!(reason, Some(DisconnectReason::OverLimit(Limit::ValueMemory)));
}

#[test]
fn a_clock_that_runs_fast_gains_no_speed() {
    let distance = |rate: u32| {
        let mut forger = Forger::new(Limits::new());
        let (racer, grant) = forger.spawn(forger.client, Racer::default());
        for frame in 1..=300 {
            let time = FRAME * frame * rate;
            let x = SPEED * (time - FRAME * rate).as_secs_f32();
            forger.submit(grant, time.as_micros() as u64, &at(x));
        }
        forger.sim.server().get(racer).unwrap().at.x / SPEED
    };
    assert!((4.8..5.0).contains(&distance(1)), "{}", distance(1));
    for rate in [2, 10, 1000] {
        assert!(distance(rate) < 5.7, "{} at {rate}", distance(rate));
    }
}

#[test]
fn no_time_holds_a_value_back_for_long_or_upsets_the_server() {
    let mut forger = Forger::new(Limits::new());
    let (camper, grant) = forger.spawn(forger.client, Camper::default());
    for (x, sent) in [(1.0, 5), (2.0, 900_000), (3.0, 1 << 40), (f32::MAX, u64::MAX)] {
        forger.submit(grant, sent, &at(x));
        forger.sim.run_for(FRAME * 100);
        assert_eq!(forger.sim.server().get(camper).unwrap().at.x, x);
    }
    forger.submit(grant, 0, &at(4.0));
    forger.sim.settle();
    assert_eq!(forger.sim.server().get(camper).unwrap().at.x, f32::MAX);
}

#[test]
fn the_buffer_fills_again_after_the_owners_clock_has_stood_still() {
    let mut forger = Forger::new(Limits::new());
    let (camper, grant) = forger.spawn(forger.client, Camper::default());
    for (pause, first) in [(0, 0), (20, 100), (200, 200)] {
        forger.sim.run_for(FRAME * pause);
        let mut behind = 0.0;
        for frame in first + 1..=first + 100 {
            forger.submit(grant, (FRAME * frame).as_micros() as u64, &at(frame as f32));
            behind = frame as f32 - forger.sim.server().get(camper).unwrap().at.x;
        }
        // One frame is the trip, and two are the buffer.
        assert!((2.5..3.5).contains(&behind), "{behind} frames after a pause of {pause}");
    }
}
