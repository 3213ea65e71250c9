//! What a server can make its client hold.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::bad;
use netcore_test_support::logs::Logs;

use super::{SECOND, over};
use crate::probe::*;

#[derive(Replicate, Default)]
struct Heap {
    #[replicated]
    gaps: Vec<Option<[u8; 1023]>>,
    #[replicated]
    piles: NetVec<Option<[u8; 1023]>>,
    #[replicated(notify = on_friends)]
    friends: Vec<NetId>,
}

impl Actor for Heap {}

#[rpcs]
impl Heap {
    #[rpc(multicast, reliable)]
    fn pour(&mut self, _gaps: Vec<Option<[u8; 1023]>>) {}

    fn on_friends(&mut self) {}
}

#[derive(Replicate, Default)]
struct Pebble {}

impl Subobject for Pebble {}

#[rpcs]
impl Pebble {
    #[rpc(multicast, reliable)]
    fn roll(&mut self) {}
}

/// Only the client has the limits.
fn guarded(limits: Limits, link: Link) -> (Sim, ClientId) {
    let game = game().actor::<Heap>().subobject::<Pebble>();
    let mut sim = Sim::dedicated(game.clone(), 1);
    let client = sim.connect_with(game.limits(limits), link);
    sim.settle();
    (sim, client)
}

type Grow = fn(&mut World) -> NetRef<Heap>;

/// Things that come and go may add up to any amount, but not things that stay.
fn check(limits: Limits, grow: Grow, limit: Limit) {
    let (mut sim, client) = guarded(limits, bad());
    for _ in 0..8 {
        let heap = grow(sim.server());
        sim.settle();
        sim.server().destroy(heap);
        sim.settle();
        for it in sim.client(client).refs::<Heap>() {
            sim.client(client).destroy(it);
        }
    }
    assert_eq!(sim.disconnect_reason(client), None);
    for _ in 0..8 {
        grow(sim.server());
        sim.settle();
    }
    assert_eq!(sim.disconnect_reason(client), over(limit));
}

#[test]
fn actors_subobjects_and_torn_off_actors_are_counted() {
    let ways: [Grow; 3] = [
        |world| world.spawn(Heap::default()),
        |world| {
            let heap = world.spawn(Heap::default());
            for _ in 0..3 {
                world.add_subobject(heap, Pebble {});
            }
            heap
        },
        |world| {
            let heap = world.spawn(Heap::default());
            world.tear_off(heap);
            world.spawn(Heap::default())
        },
    ];
    check(Limits::new().replicated_objects(6), ways[0], Limit::ReplicatedObjects);
    check(Limits::new().replicated_objects(10), ways[1], Limit::ReplicatedObjects);
    check(Limits::new().replicated_objects(12), ways[2], Limit::ReplicatedObjects);
}

#[test]
fn a_server_gives_an_actor_no_more_subobjects_than_a_client_takes() {
    let (mut sim, client) = guarded(Limits::new(), bad());
    let logs = Logs::capture();
    let world = sim.server();
    let [wide, deep] = [(); 2].map(|()| world.spawn(Heap::default()));
    for _ in 0..5000 {
        world.add_subobject(wide, Pebble {});
    }
    (0..40).fold(deep.id(), |parent, _| world.add_subobject(parent, Pebble {}).id());
    sim.settle();
    let counts = [wide, deep].map(|heap| sim.client(client).subobjects::<Pebble>(heap).count());
    assert_eq!(counts, [4096, 32]);
    assert!(!logs.matching(&["add_subobject", "4,096"]).is_empty());
}

#[test]
fn a_client_refuses_endless_subobjects_on_one_actor() {
    let (mut sim, client) = guarded(Limits::new(), Link::perfect());
    let world = sim.server();
    let heap = world.spawn(Heap::default());
    // Each stays on the client until its call has run.
    for _ in 0..17_000 {
        let pebble = world.add_subobject(heap, Pebble {});
        world.rpc(pebble).roll();
        world.destroy(pebble);
    }
    sim.settle();
    assert_eq!(sim.disconnect_reason(client), over(Limit::ReplicatedObjects));
}

#[test]
fn fields_and_collections_are_counted_by_what_they_decode_to() {
    let ways: [Grow; 2] = [
        |world| world.spawn(Heap { gaps: vec![None; 100], ..Heap::default() }),
        |world| world.spawn(Heap { piles: vec![None; 100].into(), ..Heap::default() }),
    ];
    for grow in ways {
        check(Limits::new().replicated_memory(600_000), grow, Limit::ReplicatedMemory);
    }
}

#[test]
fn watched_references_are_counted() {
    let (mut sim, client) = guarded(Limits::new().replicated_memory(100_000), Link::perfect());
    let friends: Vec<_> = (0..40).map(|_| sim.server().spawn(Heap::default()).id()).collect();
    for (heaps, reason) in [(1, None), (8, over(Limit::ReplicatedMemory))] {
        for _ in 0..heaps {
            sim.server().spawn(Heap { friends: friends.clone(), ..Heap::default() });
        }
        sim.settle();
        assert_eq!(sim.disconnect_reason(client), reason);
    }
}

/// Has `count` actors come and go, each in a slot of its own, with `gap` others between.
fn name_new_slots(sim: &mut Sim, count: usize, gap: usize) {
    for _ in 0..count / 5 {
        let heaps = [(); 5].map(|()| {
            for _ in 0..gap {
                sim.server().spawn_local(Heap::default());
            }
            sim.server().spawn(Heap::default())
        });
        sim.run_for(Sim::FRAME * 2);
        for heap in heaps {
            sim.server().destroy(heap);
        }
        sim.run_for(Sim::FRAME * 4);
        // The server keeps each slot taken, so that the next actor gets a new one.
        for _ in 0..5 {
            sim.server().spawn_local(Heap::default());
        }
    }
}

#[test]
fn the_slots_that_a_server_has_named_are_counted_after_their_actors_have_gone() {
    let (mut sim, client) = guarded(Limits::new().replicated_memory(64 << 10), Link::perfect());
    name_new_slots(&mut sim, 50, 63);
    assert_eq!(sim.disconnect_reason(client), None);
    name_new_slots(&mut sim, 150, 63);
    assert_eq!(sim.disconnect_reason(client), over(Limit::ReplicatedMemory));
}

#[test]
fn those_slots_do_not_add_up_over_a_long_game() {
    let (mut sim, client) = guarded(Limits::new().replicated_memory(64 << 10), Link::perfect());
    name_new_slots(&mut sim, 2_000, 0);
    assert_eq!(sim.disconnect_reason(client), None);
}

#[test]
fn the_calls_of_one_frame_cannot_decode_to_more() {
    let (mut sim, client) = guarded(Limits::new().replicated_memory(600_000), Link::perfect());
    let heap = sim.server().spawn(Heap::default());
    for (calls, reason) in [(5, None), (5, None), (6, over(Limit::ReplicatedMemory))] {
        for _ in 0..calls {
            sim.server().rpc(heap).pour(vec![None; 100]);
        }
        sim.run_for(SECOND);
        assert_eq!(sim.disconnect_reason(client), reason);
    }
}

#[test]
fn a_server_queues_no_more_reliable_calls_than_its_client_takes() {
    let (mut sim, client) = guarded(Limits::new().reliable_queue_bytes(2000), Link::perfect());
    let actor = owned(&mut sim, &[client], probe("a"));
    for _ in 0..4 {
        sim.server().rpc(actor).download(vec![0; 1000]);
    }
    sim.settle();
    let overflow = DisconnectReason::ReliableOverflow("Probe::download".into());
    assert_eq!(sim.disconnect_reason(client), Some(overflow));
}
