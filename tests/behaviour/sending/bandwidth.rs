//! The byte budget, and who gets it when there is not enough.

use std::panic::catch_unwind;
use std::time::Duration;

use netcore::ViewDistances;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

/// An update of it is about 45 bytes.
#[derive(Replicate, Default)]
struct Beacon {
    #[replicated(location)]
    at: Vec3,
    #[replicated(notify = count)]
    text: String,
    updates: u32,
    notes: u32,
    noises: u32,
}

impl Actor for Beacon {}

#[rpcs]
impl Beacon {
    fn count(&mut self) {
        self.updates += 1;
    }

    #[rpc(multicast, reliable)]
    fn note(&mut self, _text: String) {
        self.notes += 1;
    }

    #[rpc(server, any_client)]
    fn poke(&mut self) {}

    #[rpc(multicast)]
    fn noise(&mut self, _text: String) {
        self.noises += 1;
    }
}

#[derive(Replicate, Default)]
struct Mural {
    #[replicated]
    paint: String,
}

impl Actor for Mural {}

fn game(budget: Option<u32>) -> Game {
    Game::new("bandwidth").actor::<Beacon>().actor::<Mural>().bandwidth(budget).multicast_cap(100)
}

fn start(budget: Option<u32>, link: Link, seed: u64) -> (Sim, ClientId) {
    let mut sim = Sim::dedicated(game(budget), seed);
    let client = sim.connect(link);
    sim.settle();
    (sim, client)
}

fn beacons(sim: &mut Sim, count: usize, at: Vec3, priority: f32) -> Vec<NetRef<Beacon>> {
    let spawn = Spawn::new().settings(ActorSettings::new().priority(priority));
    let beacon = || Beacon { at, ..Beacon::default() };
    (0..count).map(|_| sim.server().spawn_with(beacon(), spawn.clone())).collect()
}

/// Changes every beacon in every frame, and returns the bytes a second.
fn churn(sim: &mut Sim, client: ClientId, seconds: u32, mut also: impl FnMut(&mut World)) -> f64 {
    let before = sim.bytes_to(client);
    for _ in 0..seconds * 30 {
        let text = format!("{:040}", sim.now().as_millis());
        for (_, mut it) in sim.server().iter_mut::<Beacon>() {
            it.text.clone_from(&text);
        }
        also(sim.server());
        sim.step();
    }
    (sim.bytes_to(client) - before) as f64 / f64::from(seconds)
}

fn updates(sim: &Sim, client: ClientId, beacons: &[NetRef<Beacon>]) -> Vec<u32> {
    beacons.iter().map(|&beacon| sim.client_ref(client).get(beacon).unwrap().updates).collect()
}

fn mean(counts: &[u32]) -> f64 {
    f64::from(counts.iter().sum::<u32>()) / counts.len() as f64
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() <= share, "{found} is not near {expected}");
}

#[test]
fn a_tenth_of_the_demand_is_shared_by_priority() {
    let populate = |sim: &mut Sim| [1.0, 2.0, 4.0].map(|it| beacons(sim, 30, Vec3::ZERO, it));
    let (mut sim, client) = start(None, Link::perfect(), 0);
    populate(&mut sim);
    sim.settle();
    let budget = churn(&mut sim, client, 1, |_| {}) / 10.0;
    assert!(budget > 10_000.0, "without a budget, more than the default is sent");

    on_both_links(|link, seed| {
        let (mut sim, client) = start(Some(budget as u32), link, seed);
        let ranks = populate(&mut sim);
        sim.settle();
        for _ in 0..4 {
            assert_near(churn(&mut sim, client, 3, |_| {}), budget, 0.1);
        }
        let [low, middle, high] = ranks.map(|rank| updates(&sim, client, &rank));
        assert_near(mean(&middle) / mean(&low), 2.0, 0.15);
        assert_near(mean(&high) / mean(&low), 4.0, 0.15);
        assert!(low.iter().all(|&count| count >= 5), "{low:?}");
        sim.settle();
        sim.assert_converged();
    });
}

#[test]
fn the_lowest_priority_and_the_lowest_budget_starve_nobody() {
    let (mut sim, client) = start(Some(1_150), Link::perfect(), 0);
    beacons(&mut sim, 10, Vec3::ZERO, 20.0);
    let meek = beacons(&mut sim, 1, Vec3::ZERO, 1.0);
    sim.settle();
    assert_near(churn(&mut sim, client, 40, |_| {}), 1_150.0, 0.1);
    assert!(updates(&sim, client, &meek)[0] >= 3);
}

#[test]
fn acks_at_a_high_frame_rate_do_not_starve_state() {
    let mut sim = Sim::dedicated(game(Some(1_150)), 0);
    let client = sim.connect_with(game(None), Link::perfect());
    let beacon = beacons(&mut sim, 1, Vec3::ZERO, 1.0)[0];
    sim.settle();
    for frame in 0..2_400 {
        sim.client(client).rpc(beacon).poke();
        sim.server().get_mut(beacon).unwrap().text = format!("{frame:040}");
        sim.step_by(Duration::from_secs(1) / 240);
    }
    assert!((150..300).contains(&updates(&sim, client, &[beacon])[0]));
}

#[test]
fn what_a_player_looks_at_gets_more() {
    let (mut sim, client) = start(Some(10_000), Link::perfect(), 0);
    let controller = sim.controller(client);
    sim.server().set_view_direction(controller, Vec3::X);
    let places = [
        (Vec3::new(1_000.0, 0.0, 0.0), 2.0),
        (Vec3::new(10.0, 1_000.0, 0.0), 1.0),
        (Vec3::new(9_000.0, 0.0, 0.0), 0.4),
        (Vec3::new(-100.0, 0.0, 0.0), 1.0),
        (Vec3::new(-1_000.0, 0.0, 0.0), 0.4),
        (Vec3::new(-3_000.0, 0.0, 0.0), 0.2),
    ];
    let groups = places.map(|(at, _)| beacons(&mut sim, 20, at, 1.0));
    let target = beacons(&mut sim, 1, Vec3::ZERO, 1.0);
    sim.server().set_view_target(controller, target[0]);
    sim.settle();
    churn(&mut sim, client, 30, |_| {});

    let unit = mean(&updates(&sim, client, &groups[1]));
    for (group, (_, factor)) in groups.iter().zip(places) {
        assert_near(mean(&updates(&sim, client, group)) / unit, factor, 0.2);
    }
    assert_near(mean(&updates(&sim, client, &target)) / unit, 4.0, 0.2);
}

#[test]
fn a_call_leaves_in_its_frame_on_a_full_connection() {
    let (mut sim, client) = start(Some(5_000), Link::perfect(), 0);
    let caller = beacons(&mut sim, 100, Vec3::ZERO, 1.0)[0];
    sim.settle();
    for round in 1..=5 {
        churn(&mut sim, client, 1, |_| {});
        sim.server().rpc(caller).note("a".repeat(200));
        sim.server().rpc(caller).noise("b".repeat(200));
        sim.step();
        let copy = sim.client(client).get(caller).unwrap();
        assert_eq!((copy.notes, copy.noises), (round, round));
    }
}

#[test]
fn a_flood_of_calls_starves_neither_state_nor_the_other_kind_of_call() {
    for (notes, noises) in [(1, 40), (20, 1), (20, 40)] {
        on_both_links(|link, seed| {
            let (mut sim, client) = start(Some(20_000), link, seed);
            let all = beacons(&mut sim, 30, Vec3::ZERO, 1.0);
            sim.settle();
            let mut flood = |world: &mut World| {
                for _ in 0..notes {
                    world.rpc(all[0]).note("a".repeat(60));
                }
                for _ in 0..noises {
                    world.rpc(all[0]).noise("b".repeat(60));
                }
            };
            churn(&mut sim, client, 2, &mut flood);
            assert_near(churn(&mut sim, client, 4, &mut flood), 20_000.0, 0.15);

            let copy = sim.client(client).get(all[0]).unwrap();
            let heard = (copy.notes, copy.noises);
            assert!(heard.0 >= 120 && heard.1 >= 120, "{heard:?} of {notes}, {noises} a frame");
            assert!(updates(&sim, client, &all).iter().all(|&count| count >= 5));
        });
    }
}

#[test]
fn calls_go_on_after_a_bottleneck_has_cut_the_rate() {
    let link = Link::perfect().latency(Duration::from_millis(30));
    let (mut sim, client) = start(Some(100_000), link, 0);
    let caller = beacons(&mut sim, 1, Vec3::ZERO, 1.0)[0];
    let flood = |world: &mut World| {
        for _ in 0..10 {
            world.rpc(caller).noise("b".repeat(400));
        }
    };
    churn(&mut sim, client, 3, flood);
    sim.set_link(client, link.bandwidth(5_000).queue(Duration::from_millis(300)));
    churn(&mut sim, client, 3, flood);
    sim.server().rpc(caller).note(String::new());
    sim.run_for(Duration::from_secs(2));
    assert_eq!(sim.client(client).get(caller).unwrap().notes, 1);
}

#[test]
fn a_large_transfer_and_small_updates_do_not_hold_each_other_up() {
    on_both_links(|link, seed| {
        let (mut sim, client) = start(Some(50_000), link, seed);
        let small = beacons(&mut sim, 5, Vec3::ZERO, 1.0);
        sim.settle();
        let mural = sim.server().spawn(Mural { paint: "x".repeat(200_000) });
        assert_near(churn(&mut sim, client, 3, |_| {}), 50_000.0, 0.1);
        assert!(!sim.client(client).contains(mural));
        let least = if link == Link::perfect() { 90.0 } else { 40.0 };
        assert!(mean(&updates(&sim, client, &small)) >= least);

        // Small updates could now fill the connection by themselves.
        beacons(&mut sim, 60, Vec3::ZERO, 1.0);
        churn(&mut sim, client, 8, |_| {});
        assert_eq!(sim.client(client).get(mural).unwrap().paint.len(), 200_000);
    });
}

#[test]
fn a_joining_client_gets_what_is_near_it_first() {
    on_both_links(|link, seed| {
        let home = Vec3::new(7_000.0, 0.0, 0.0);
        let game = game(Some(10_000)).on_join(move |world, controller| {
            let pawn = world.spawn(Beacon { at: home, ..Beacon::default() });
            world.possess(controller, pawn);
        });
        let mut sim = Sim::dedicated(game, seed);
        for index in 0..700 {
            let at = Vec3::new(index as f32 * 20.0, 0.0, 0.0);
            sim.server().spawn(Beacon { at, text: "x".repeat(40), ..Beacon::default() });
        }
        let client = sim.connect(link);
        while sim.client(client).iter::<Beacon>().count() < 100 {
            sim.step();
        }
        let world = sim.client_ref(client);
        let distances = world.iter::<Beacon>().map(|(_, beacon)| beacon.at.distance(home));
        assert!(distances.fold(0.0, f32::max) < 2_000.0);
        sim.settle();
        sim.assert_converged();
    });
}

#[test]
fn a_join_ends_while_the_near_actors_fill_the_connection() {
    let mut sim = Sim::dedicated(game(Some(10_000)), 0);
    for at in 0..200 {
        _ = beacons(&mut sim, 1, Vec3::X * at as f32, 1.0);
    }
    let client = sim.connect(Link::perfect());
    churn(&mut sim, client, 3, |_| {});
    assert_eq!(sim.client(client).iter::<Beacon>().count(), 200);
}

#[test]
fn a_large_join_waits_for_a_full_transport() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(None), seed);
        let sizes = [900, 50_000].into_iter().flat_map(|size| vec![size; 500_000 / size]);
        for size in sizes {
            sim.server().spawn(Mural { paint: "x".repeat(size) });
        }
        let client = sim.connect(link.send_buffer(8));
        sim.settle();
        assert_eq!(sim.client(client).iter::<Mural>().count(), 565);
    });
}

#[test]
fn nonsense_settings_are_refused_with_the_cause() {
    let cases: [(fn(), &str); 10] = [
        (|| _ = game(Some(1_149)), "too small for one packet"),
        (|| _ = game(Some(0)), "too small for one packet"),
        (|| _ = ActorSettings::new().update_hz(-1.0), "update_hz must be above zero"),
        (|| _ = ActorSettings::new().update_hz(f32::NAN), "update_hz must be above zero"),
        (|| _ = ActorSettings::new().min_update_hz(0.0), "min_update_hz must be above zero"),
        (|| _ = ActorSettings::new().priority(0.0), "priority must be finite and above zero"),
        (|| _ = ActorSettings::new().priority(f32::INFINITY), "priority must be finite"),
        (|| _ = ViewDistances::new().ahead(-1.0), "must be zero or more"),
        (|| _ = Link::perfect().bandwidth(0), "carries nothing"),
        (|| _ = Link::perfect().burst_loss(20.0, 3), "a chance from 0 to 1"),
    ];
    for (case, cause) in cases {
        let panic = catch_unwind(case).expect_err(cause);
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap();
        assert!(text.contains(cause), "{text}");
    }
}

#[test]
fn a_long_frame_is_no_licence_for_a_burst() {
    let (mut sim, client) = start(Some(10_000), Link::perfect(), 0);
    let text = || "x".repeat(100);
    for _ in 0..300 {
        sim.server().spawn(Beacon { text: text(), ..Beacon::default() });
    }
    let before = sim.bytes_to(client);
    sim.step_by(Duration::from_secs(5));
    sim.step_by(Duration::ZERO);
    assert!((1_000..5_000).contains(&(sim.bytes_to(client) - before)));
    sim.settle();
    sim.assert_converged();
}

#[test]
fn a_priority_can_be_raised_for_an_actor_that_a_client_has() {
    let (mut sim, client) = start(Some(10_000), Link::perfect(), 0);
    let all = beacons(&mut sim, 60, Vec3::ZERO, 1.0);
    sim.settle();
    sim.server().configure(all[0], |settings| settings.priority(3.0));
    churn(&mut sim, client, 10, |_| {});
    let counts = updates(&sim, client, &all);
    assert_near(f64::from(counts[0]) / mean(&counts[1..]), 3.0, 0.2);
}
