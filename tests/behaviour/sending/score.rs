//! What goes first on a connection that cannot carry everything.

use std::cell::Cell;
use std::time::Duration;

use netcore::ViewDistances;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::bad;

#[derive(Replicate, Default)]
struct Probe {
    #[replicated(location)]
    at: Vec3,
    /// Makes every update large.
    #[replicated(notify_always, notify = count)]
    noise: Vec<u64>,
    receipts: u32,
    first_score: Cell<Option<f32>>,
    own_score: Option<f32>,
}

impl Probe {
    fn count(&mut self) {
        self.receipts += 1;
    }
}

impl Actor for Probe {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        if ctx.is_server() {
            let mut rng = fastrand::Rng::with_seed(ctx.elapsed().as_millis() as u64);
            self.noise = (0..20).map(|_| rng.u64(..)).collect();
        }
    }

    fn score(&self, _: &Viewer<'_>, by_rules: f32) -> f32 {
        self.first_score.set(self.first_score.get().or(Some(by_rules)));
        self.own_score.unwrap_or(by_rules)
    }
}

fn game() -> Game {
    Game::new("score").actor::<Probe>().bandwidth(Some(20_000))
}

fn probe(world: &mut World, x: f32, y: f32) -> NetRef<Probe> {
    world.spawn(Probe { at: Vec3::new(x, y, 0.0), ..Probe::default() })
}

/// One player, who looks along `x` from the origin.
fn on_both_links(game: Game, test: impl Fn(&mut Sim, ClientId)) {
    for link in [Link::perfect(), bad()] {
        let mut sim = Sim::dedicated(game.clone(), 3);
        let client = sim.connect(link);
        sim.settle();
        let controller = sim.controller(client);
        sim.server().set_view_direction(controller, Vec3::X);
        test(&mut sim, client);
    }
}

/// Adds a crowd at the origin, and checks each probe's first score against the crowd's. They were
/// all spawned in one tick, so they have waited equally long.
#[track_caller]
fn assert_weights(sim: &mut Sim, expected: &[(NetRef<Probe>, f32)]) {
    let crowd: Vec<_> = (0..100).map(|_| probe(sim.server(), 0.0, 100.0)).collect();
    sim.step();
    let mut score = |probe| sim.server().get::<Probe>(probe).unwrap().first_score.get().unwrap();
    let unit = score(crowd[0]);
    for (at, &(probe, weight)) in expected.iter().enumerate() {
        let actual = score(probe) / unit;
        assert!((actual - weight).abs() < 1e-3, "probe {at} weighs {actual}, not {weight}");
    }
}

fn assert_weights_at(sim: &mut Sim, cases: &[(f32, f32, f32)]) {
    let probes = cases.iter().map(|&(x, y, weight)| (probe(sim.server(), x, y), weight));
    let probes: Vec<_> = probes.collect();
    assert_weights(sim, &probes);
}

#[test]
fn the_view_factor_goes_by_direction_and_distance() {
    on_both_links(game(), |sim, _| {
        let behind =
            [(-499.0, 0.0, 1.0), (-501.0, 0.0, 0.4), (-1_999.0, 0.0, 0.4), (-2_001.0, 0.0, 0.2)];
        let ahead =
            [(7_999.0, 0.0, 2.0), (8_001.0, 0.0, 0.4), (100.0, 99.0, 2.0), (100.0, 101.0, 1.0)];
        let aside = [(1.0, 3_161.0, 1.0), (1.0, 3_163.0, 0.4)];
        assert_weights_at(sim, &[&behind[..], &ahead, &aside].concat());
    });
}

#[test]
fn the_view_distances_are_settable() {
    let distances = ViewDistances::new().behind(5.0, 20.0).ahead(200.0).focus(300.0);
    on_both_links(game().view_distances(distances), |sim, _| {
        let behind = [(-4.0, 0.0, 1.0), (-6.0, 0.0, 0.4), (-21.0, 0.0, 0.2)];
        let ahead = [(299.0, 0.0, 2.0), (301.0, 0.0, 0.4), (1.0, 201.0, 0.4)];
        assert_weights_at(sim, &[behind, ahead].concat());
    });
}

#[test]
#[should_panic(expected = "a view distance must be zero or more, not NaN")]
fn a_nonsense_view_distance_is_refused() {
    let _ = ViewDistances::new().focus(f32::NAN);
}

#[test]
fn without_a_view_direction_every_place_weighs_the_same() {
    on_both_links(game(), |sim, client| {
        let controller = sim.controller(client);
        sim.server().set_view_direction(controller, Vec3::ZERO);
        assert_weights_at(sim, &[(-9_000.0, 0.0, 1.0), (100.0, 0.0, 1.0), (9_000.0, 0.0, 1.0)]);
    });
}

#[test]
fn priority_possession_instigation_hiding_and_owners_all_count() {
    on_both_links(game(), |sim, client| {
        let controller = sim.controller(client);
        let world = sim.server();
        let pawn = probe(world, 0.0, 0.0);
        let [rocket, hidden, boss, gun] = [(); 4].map(|()| probe(world, -3_000.0, 0.0));
        world.possess(controller, pawn);
        world.set_instigator(rocket, pawn);
        world.configure(hidden, |settings| settings.collides(true));
        world.set_hidden(hidden, true);
        world.configure(boss, |settings| settings.priority(25.0));
        world.configure(gun, ActorSettings::use_owner_relevancy);
        world.set_owner(gun, boss);
        assert_weights(sim, &[(pawn, 12.0), (rocket, 4.0), (hidden, 1.0), (boss, 5.0), (gun, 5.0)]);
    });
}

#[test]
fn a_type_can_lower_its_score_but_cannot_starve_itself() {
    on_both_links(game(), |sim, client| {
        let crowd: Vec<_> = (0..20).map(|_| probe(sim.server(), 0.0, 100.0)).collect();
        let meek = [0.0, -1.0, f32::NAN]
            .map(|score| sim.server().spawn(Probe { own_score: Some(score), ..Probe::default() }));
        sim.run_for(Duration::from_secs(120));
        let mut receipts = |probe| sim.client(client).get::<Probe>(probe).unwrap().receipts;
        let usual = receipts(crowd[0]);
        for probe in meek {
            let count = receipts(probe);
            assert!(count > 2 && count < usual / 10, "{count} updates against {usual}");
        }
    });
}

#[derive(Replicate, Default)]
struct Rumour {
    #[replicated]
    noise: Vec<u64>,
    first_score: Cell<Option<f32>>,
}

impl Actor for Rumour {
    fn score(&self, _: &Viewer<'_>, by_rules: f32) -> f32 {
        self.first_score.set(self.first_score.get().or(Some(by_rules)));
        by_rules
    }
}

#[test]
fn an_actor_without_a_location_has_a_view_factor_of_one() {
    on_both_links(game().actor::<Rumour>(), |sim, client| {
        // The origin is far behind the player.
        let controller = sim.controller(client);
        let eye = probe(sim.server(), 9_000.0, 0.0);
        sim.server().set_view_target(controller, eye);
        let rumour = sim.server().spawn(Rumour { noise: vec![u64::MAX; 20], ..Rumour::default() });
        let crowd: Vec<_> = (0..100).map(|_| probe(sim.server(), 9_000.0, 100.0)).collect();
        sim.step();
        let world = sim.server_ref();
        let unit = world.get(crowd[0]).unwrap().first_score.get().unwrap();
        assert_eq!(world.get(rumour).unwrap().first_score.get(), Some(unit));
    });
}
