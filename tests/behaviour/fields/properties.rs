//! What a client's fields hold, whatever the network does.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

fn cut(sim: &mut Sim, client: ClientId, way: Option<Direction>) {
    sim.intercept(client, move |direction, packet| {
        if Some(direction) == way {
            packet.clear();
        }
    });
}

#[test]
fn a_last_change_whose_packet_is_lost_still_arrives() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = placed(&mut sim, &[client], probe("a"));
        cut(&mut sim, client, Some(Direction::ToClient));
        sim.server().get_mut(actor).unwrap().value = 1;
        sim.step();
        cut(&mut sim, client, None);
        assert_eq!(events(sim.client(client)), NOTHING);
        sim.run_for(Duration::from_secs(3));
        assert_eq!(events(sim.client(client)), ["a value 0 to 1"]);
    });
}

#[test]
fn a_field_goes_back_to_its_acknowledged_value_while_acks_are_lost() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = placed(&mut sim, &[client], Probe { value: 500, ..probe("a") });
        cut(&mut sim, client, Some(Direction::ToServer));
        sim.server().get_mut(actor).unwrap().value = 513;
        step_until(&mut sim, |sim| sim.client(client).get(actor).unwrap().value == 513);
        sim.server().get_mut(actor).unwrap().value = 500;
        sim.step();
        cut(&mut sim, client, None);
        sim.settle();
        assert_eq!(events(sim.client(client)), ["a value 500 to 513", "a value 513 to 500"]);
    });
}

#[test]
fn a_client_sees_only_whole_states_and_never_an_older_one() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let actor = owned(&mut sim, &[client], probe("0"));
        // Each field changes at its own pace, and the blob is at times larger than a packet.
        let state = |n: u32| {
            ((n / 3).to_string(), n / 7, vec![(n / 20) as u8; (n / 20 % 3) as usize * 900])
        };
        let mut seen = vec![0];
        for n in 1..=300 {
            let mut original = sim.server().get_mut(actor).unwrap();
            (original.name, original.secret, original.blob) = state(n);
            original.value = n;
            sim.step();
            let copy = sim.client(client).get(actor).unwrap();
            assert_eq!((copy.name.clone(), copy.secret, copy.blob.clone()), state(copy.value));
            seen.push(copy.value);
        }
        assert!(seen.is_sorted());
        seen.dedup();
        assert!(seen.len() > 50, "only {} states arrived", seen.len());
        sim.settle();
        sim.assert_converged();
    });
}

#[derive(Replicate, Default)]
struct Gauge {
    #[replicated]
    exact: f32,
    #[replicated(range = 0.0..=10.0, precision = 0.5)]
    stepped: f32,
    #[replicated(max_len = 4)]
    tag: String,
}

impl Actor for Gauge {}

/// The bytes that one second sends after `start`, with `each_frame` before every step.
fn cost(start: impl Fn(&mut Gauge), each_frame: impl Fn(&mut World, NetRef<Gauge>)) -> u64 {
    let (mut sim, [client]) = joined(game().actor::<Gauge>(), Link::perfect(), 0);
    let mut gauge = Gauge::default();
    start(&mut gauge);
    let gauge = sim.server().spawn(gauge);
    sim.settle();
    let before = sim.bytes_to(client);
    for _ in 0..30 {
        each_frame(sim.server(), gauge);
        sim.step();
    }
    sim.bytes_to(client) - before
}

#[test]
fn a_write_that_changes_nothing_on_the_wire_costs_nothing() {
    let idle = cost(|_| {}, |_, _| {});
    let undone = |world: &mut World, gauge: NetRef<Gauge>| {
        world.get_mut(gauge).unwrap().set_exact(5.0);
        world.get_mut(gauge).unwrap().set_exact(0.0);
    };
    assert_eq!(cost(|_| {}, undone), idle);
    let nan = |gauge: &mut Gauge| gauge.exact = f32::NAN;
    assert_eq!(cost(nan, |world, gauge| nan(&mut world.get_mut(gauge).unwrap())), idle);
    let creep =
        |by: f32| cost(|_| {}, move |world, gauge| world.get_mut(gauge).unwrap().stepped += by);
    assert_eq!(creep(0.008), idle);
    assert!(creep(0.1) > idle);
}

#[test]
fn floats_arrive_bit_for_bit_or_at_the_nearest_step_in_range() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let (mut sim, [client]) = joined(game().actor::<Gauge>(), link, seed);
        let gauge = sim.server().spawn(Gauge::default());
        let cases =
            [(-0.0, 1.24, 1.0), (f32::NAN, 1.26, 1.5), (1e-40, 11.0, 10.0), (0.1, -3.0, 0.0)];
        for (exact, written, arrives) in cases {
            let mut original = sim.server().get_mut(gauge).unwrap();
            original.exact = exact;
            original.stepped = written;
            sim.settle();
            let copy = sim.client(client).get(gauge).unwrap();
            assert_eq!((copy.exact.to_bits(), copy.stepped), (exact.to_bits(), arrives));
            assert_eq!(sim.server().get(gauge).unwrap().stepped, written);
        }
        logs.assert_once(&["Gauge", "stepped", "clamped"]);
    });
}

#[test]
fn an_oversized_field_is_withheld_with_one_error_and_the_rest_goes_on() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let (mut sim, [client]) = joined(game().actor::<Gauge>(), link, seed);
        let gauge = sim.server().spawn(Gauge::default());
        let cases = [
            (1.0, "ok", "ok"),
            (2.0, "too long", "ok"),
            (3.0, "longer yet", "ok"),
            (4.0, "fits", "fits"),
        ];
        for (exact, written, arrives) in cases {
            let mut original = sim.server().get_mut(gauge).unwrap();
            original.exact = exact;
            original.tag = written.into();
            sim.settle();
            let copy = sim.client(client).get(gauge).unwrap();
            assert_eq!((copy.exact, copy.tag.as_str()), (exact, arrives));
        }
        logs.assert_once(&["ERROR", "Gauge", "tag"]);
    });
}

#[derive(Replicate)]
struct Lottery {
    #[replicated]
    ticket: u32,
}

impl Default for Lottery {
    fn default() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self { ticket: NEXT.fetch_add(1, Ordering::Relaxed) }
    }
}

impl Actor for Lottery {}

#[test]
fn a_field_never_depends_on_the_clients_default() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game().actor::<Lottery>(), link, seed);
        for original in [Lottery::default(), Lottery { ticket: 0 }] {
            let ticket = original.ticket;
            let lottery = sim.server().spawn(original);
            sim.settle();
            assert_eq!(sim.client(client).get(lottery).unwrap().ticket, ticket);
        }
    });
}

#[derive(Replicate, Default)]
struct Rights {
    #[replicated]
    none: u8,
    #[replicated(cond = InitialOnly)]
    initial: u8,
    #[replicated(cond = OwnerOnly)]
    owner: u8,
    #[replicated(cond = SkipOwner)]
    others: u8,
    #[replicated(cond = SimulatedOnly)]
    simulated: u8,
    #[replicated(cond = AutonomousOnly)]
    autonomous: u8,
    #[replicated(cond = InitialOrOwner)]
    initial_or_owner: u8,
    #[replicated(cond = Never)]
    never: u8,
}

impl Actor for Rights {}

fn all(n: u8) -> Rights {
    let none = n;
    let initial = n;
    let owner = n;
    let others = n;
    let simulated = n;
    let autonomous = n;
    Rights { none, initial, owner, others, simulated, autonomous, initial_or_owner: n, never: n }
}

/// In the order of declaration.
fn seen(sim: &Sim, client: ClientId, actor: NetRef<Rights>) -> [u8; 8] {
    let r = sim.client_ref(client).get(actor).unwrap();
    [r.none, r.initial, r.owner, r.others, r.simulated, r.autonomous, r.initial_or_owner, r.never]
}

#[test]
fn conditions_follow_ownership_and_possession_as_they_move() {
    on_both_links(|link, seed| {
        let (mut sim, [red, blue]) = joined(game().actor::<Rights>(), link, seed);
        let reds = sim.controller(red);
        let blues = sim.controller(blue);
        let actor = sim.server().spawn_with(all(1), Spawn::new().owner(reds));
        sim.settle();
        *sim.server().get_mut(actor).unwrap() = all(2);
        sim.settle();
        assert_eq!(seen(&sim, red, actor), [2, 1, 2, 0, 2, 0, 2, 0]);
        assert_eq!(seen(&sim, blue, actor), [2, 1, 0, 2, 2, 0, 1, 0]);

        sim.server().possess(blues, actor);
        sim.settle();
        assert_eq!(seen(&sim, red, actor), [2, 1, 2, 2, 2, 0, 2, 0]);
        assert_eq!(seen(&sim, blue, actor), [2, 1, 2, 2, 2, 2, 2, 0]);

        *sim.server().get_mut(actor).unwrap() = all(3);
        sim.settle();
        assert_eq!(seen(&sim, red, actor), [3, 1, 2, 3, 3, 0, 2, 0]);
        assert_eq!(seen(&sim, blue, actor), [3, 1, 3, 2, 2, 3, 3, 0]);
        sim.assert_converged();
    });
}

#[test]
fn each_joiner_gets_a_whole_first_state_for_its_own_rights() {
    on_both_links(|link, seed| {
        let game = game().actor::<Rights>().on_join(|world, controller| {
            if world.controllers().len() == 2 {
                let actor = world.refs::<Rights>()[0];
                world.possess(controller, actor);
            }
        });
        let mut sim = Sim::dedicated(game, seed);
        let actor = sim.server().spawn(all(0));
        let firsts = [1, 2, 3].map(|n| {
            *sim.server().get_mut(actor).unwrap() = all(n);
            let client = sim.connect(link);
            sim.settle();
            seen(&sim, client, actor)
        });
        let expected =
            [[1, 1, 0, 1, 1, 0, 1, 0], [2, 2, 2, 0, 0, 2, 2, 0], [3, 3, 0, 3, 3, 0, 3, 0]];
        assert_eq!(firsts, expected);
        sim.assert_converged();
    });
}
