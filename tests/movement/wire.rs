//! What is sent of a `Movement`, and what it costs.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links;

use crate::interpolation::{Ship, game};
use crate::ms;

fn seen(sim: &mut Sim, client: ClientId, ship: NetRef<Ship>) -> Movement {
    sim.settle();
    sim.assert_converged();
    *sim.client(client).get(ship).unwrap().movement
}

#[test]
fn spin_and_sleep_are_sent_only_while_the_actor_replicates_physics() {
    links::on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(link);
        let ship = sim.server().spawn(Ship::default());
        let body = Movement { angular_velocity: Vec3::Z, asleep: true, ..Movement::at(Vec3::X) };
        *sim.server().get_mut(ship).unwrap().movement = body;
        for (is_on, expected) in [(false, None), (true, Some(body)), (false, None)] {
            sim.server().configure(ship, |settings| settings.replicates_physics(is_on));
            assert_eq!(seen(&mut sim, client, ship), expected.unwrap_or(Movement::at(Vec3::X)));
        }
    });
}

#[test]
fn movement_is_switched_off_and_on_for_one_actor() {
    links::on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(link);
        let [ship, other] = [(); 2].map(|()| sim.server().spawn(Ship::default()));
        sim.settle();
        sim.server().configure(ship, |settings| settings.replicates_movement(false));
        for (_, mut ship) in sim.server().iter_mut::<Ship>() {
            ship.movement.location.y = 3.0;
        }
        assert_eq!([ship, other].map(|id| seen(&mut sim, client, id).location.y), [0.0, 3.0]);
        assert!(sim.explain(ship, client).to_string().contains("does not replicate movement"));

        sim.server().configure(ship, |settings| settings.replicates_movement(true));
        assert_eq!(seen(&mut sim, client, ship).location.y, 3.0);
    });
}

#[derive(Replicate, Default)]
struct Crate {
    #[replicated(location)]
    movement: Interpolated<Movement>,
    #[replicated(precision = 1.0)]
    coarse: Movement,
}

impl Actor for Crate {}

fn crates() -> Game {
    let game = Game::new("crates").actor::<Crate>().detailed_stats();
    game.interpolate(|it: &mut Crate| &mut it.movement)
}

#[test]
fn each_part_arrives_within_its_precision() {
    let mut sim = Sim::dedicated(crates(), 1);
    let client = sim.connect(Link::perfect());
    let id = sim.server().spawn(Crate::default());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut vector = |size: f32| Vec3::from_array([(); 3].map(|()| (rng.f32() - 0.5) * size));
    sim.settle();
    for _ in 0..200 {
        let rotation = Quat::from_scaled_axis(vector(7.0));
        let velocity = vector(100.0);
        let sent = Movement { rotation, velocity, ..Movement::at(vector(1000.0)) };
        let mut original = sim.server().get_mut(id).unwrap();
        *original.movement = sent;
        original.coarse = sent;
        sim.step();
        let Crate { movement, coarse } = sim.client(client).get(id).unwrap();
        assert!(movement.location.abs_diff_eq(sent.location, 0.0051));
        assert!(movement.velocity.abs_diff_eq(velocity, 0.0051));
        assert!((movement.rotation * Vec3::ONE).abs_diff_eq(rotation * Vec3::ONE, 0.002));
        assert_eq!(coarse.location, sent.location.round());
    }
}

/// The bytes of two seconds in which `change` runs on each crate of a level in each frame.
fn cost(count: usize, change: fn(&mut Movement)) -> u64 {
    let game = crates().level("store", move |level| {
        for at in 0..count {
            let movement = Movement::at(Vec3::splat(at as f32)).into();
            level.place(Crate { movement, ..Crate::default() });
        }
    });
    let mut sim = Sim::dedicated(game, 1);
    let client = sim.connect(Link::perfect().latency(ms(50)));
    sim.run_for(ms(500));
    for _ in 0..60 {
        for (_, mut it) in sim.server().iter_mut::<Crate>() {
            change(&mut it.movement);
        }
        sim.step();
    }
    sim.bytes_to(client)
}

#[test]
fn rest_and_changes_below_the_precision_are_free_and_a_walk_is_cheap() {
    let idle = cost(0, |_| {});
    assert!(cost(100, |_| {}) <= idle + 8);
    assert!(cost(100, |movement| movement.location.x += 0.000_05) <= idle + 8);
    let walk = cost(100, |movement| movement.location += Vec3::new(0.15, 0.1, 0.0)) - idle;
    println!("{} bytes an update", walk as f64 / 6000.0);
    assert!((6000..6000 * 8).contains(&walk));
}

#[test]
fn a_velocity_pays_for_itself_in_steady_motion() {
    let idle = cost(0, |_| {});
    let without = cost(100, |movement| movement.location += Vec3::splat(5.0)) - idle;
    let with = cost(100, |movement| {
        movement.velocity = Vec3::splat(150.0);
        movement.location += Vec3::splat(5.0);
    }) - idle;
    assert!(with < without * 9 / 10, "{with} bytes with a velocity, and {without} without");
}
