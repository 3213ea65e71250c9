//! What a client draws of the actors that the server moves.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links;
use netcore_test_support::seeds::seeds;

use crate::ms;

const SPEED: f32 = 10.0;

#[derive(Replicate, Default)]
pub(crate) struct Ship {
    #[replicated(location)]
    pub(crate) movement: Interpolated<Movement>,
    /// Follows `x`, but has no velocity to extrapolate by.
    #[replicated(precision = 0.01)]
    log: Interpolated<f32>,
}

impl Actor for Ship {
    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if ctx.is_server() {
            let moved = self.movement.velocity * dt.as_secs_f32();
            self.movement.location += moved;
            *self.log += moved.x;
        }
    }
}

pub(crate) fn game() -> Game {
    Game::new("ships")
        .actor::<Ship>()
        .interpolate(|ship: &mut Ship| &mut ship.movement)
        .interpolate(|ship: &mut Ship| &mut ship.log)
}

struct Sea {
    sim: Sim,
    client: ClientId,
    ship: NetRef<Ship>,
}

impl Sea {
    fn new(game: Game, link: Link, seed: u64) -> Self {
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        let ship = sim.server().spawn(Ship::default());
        sim.run_for(ms(8000));
        Self { sim, client, ship }
    }

    fn sail(&mut self, speed: f32) {
        self.sim.server().get_mut(self.ship).unwrap().movement.velocity = Vec3::X * speed;
    }

    fn real(&self) -> f32 {
        self.sim.server_ref().get(self.ship).unwrap().movement.location.x
    }

    fn shown(&self) -> Vec2 {
        let ship = self.sim.client_ref(self.client).get(self.ship).unwrap();
        Vec2::new(ship.movement.shown().location.x, *ship.log.shown())
    }

    /// The speeds at which both fields are drawn in each of the next frames, as a share of `SPEED`.
    fn paces(&mut self, frames: usize, dt: Duration) -> Vec<Vec2> {
        let pace = |_| {
            let before = self.shown();
            self.sim.step_by(dt);
            (self.shown() - before) / dt.as_secs_f32() / SPEED
        };
        (0..frames).map(pace).collect()
    }
}

fn is_within(pace: Vec2, least: f32, most: f32) -> bool {
    pace.min_element() >= least && pace.max_element() <= most
}

#[test]
fn a_fast_client_draws_a_slow_server_evenly() {
    let mut sea = Sea::new(game(), Link::perfect().latency(ms(50)), 1);
    sea.sim.set_server_rate(20);
    sea.sail(SPEED);
    sea.paces(144 * 12, ms(7));
    assert!(sea.paces(300, ms(7)).into_iter().all(|pace| is_within(pace, 0.95, 1.05)));
    assert!((0.1..0.2).contains(&((sea.real() - sea.shown().x) / SPEED)));
}

#[test]
fn the_delay_suits_the_link_so_that_bad_ones_are_smooth_too() {
    let delay = |link: Link, seed| {
        let mut sea = Sea::new(game(), link, seed);
        sea.sail(SPEED);
        sea.sim.run_for(ms(1000));
        let paces = sea.paces(600, Sim::FRAME);
        assert!(paces.iter().all(|pace| (0.8..1.2).contains(&pace.x)));
        let even = paces.into_iter().filter(|&pace| is_within(pace, 0.85, 1.15)).count();
        assert!(even >= 570, "{even}");
        (sea.real() - sea.shown().x) / SPEED
    };
    assert!(delay(Link::perfect(), 0) < 0.08);
    for seed in seeds(5) {
        assert!((0.15..0.3).contains(&delay(links::bad(), seed)));
    }
}

#[test]
fn low_update_rates_are_drawn_evenly() {
    for hz in [1.0, 4.0, 13.0] {
        let mut sea = Sea::new(game(), Link::perfect().latency(ms(50)), 1);
        sea.sim.server().configure(sea.ship, |settings| settings.update_hz(hz));
        sea.sail(SPEED);
        sea.sim.run_for(ms(3000));
        let paces = sea.paces(100, Sim::FRAME);
        assert!(paces.iter().all(|&pace| is_within(pace, 0.95, 1.05)), "{hz}: {paces:?}");
    }
}

#[test]
fn an_actor_that_stood_still_for_long_starts_and_stops_without_a_jump() {
    for rest in [1, 40, 66, 200] {
        let mut sea = Sea::new(game(), Link::perfect().latency(ms(50)), 1);
        for _ in 0..2 {
            sea.paces(rest * 30, Sim::FRAME);
            sea.sail(SPEED);
            let paces = sea.paces(30, Sim::FRAME);
            assert_eq!(paces[..2], [Vec2::ZERO; 2]);
            assert!(paces[6..].iter().all(|&pace| is_within(pace, 0.95, 1.05)), "{paces:?}");
            sea.sail(0.0);
            let stop = sea.paces(30, Sim::FRAME);
            assert!(paces.iter().chain(&stop).all(|&pace| is_within(pace, 0.0, 1.05)));
            assert!(sea.shown().abs_diff_eq(Vec2::splat(sea.real()), 0.006));
        }
    }
}

#[test]
fn extrapolation_is_bounded_and_ends_in_a_glide() {
    for bound in [0, 250, 600] {
        let mut sea = Sea::new(game().max_extrapolation(ms(bound)), Link::perfect(), 1);
        sea.sail(SPEED);
        sea.sim.run_for(ms(1000));
        sea.sim.set_link(sea.client, Link::perfect().loss(1.0));
        let last = sea.real();
        sea.sail(0.0);
        sea.sim.run_for(ms(3000));
        let guess = Vec2::new(last + SPEED * ms(bound).as_secs_f32(), last);
        assert!(sea.shown().abs_diff_eq(guess, 0.02), "{} for {guess}", sea.shown());

        sea.sim.set_link(sea.client, Link::perfect());
        let back = sea.paces(60, Sim::FRAME).into_iter().filter(|pace| pace.x < -0.1).count();
        assert!(bound == 0 || back >= 3, "{back}");
        assert!(sea.shown().abs_diff_eq(Vec2::splat(last), 0.006));
    }
}

#[test]
fn a_velocity_that_moves_nothing_leaves_no_lasting_error() {
    let game = game().system(Phase::PostTick, |world, _| {
        if world.is_server() {
            for (_, mut ship) in world.iter_mut::<Ship>() {
                ship.movement.location.x = ship.movement.location.x.min(5.0);
            }
        }
    });
    let mut sea = Sea::new(game, Link::perfect(), 1);
    sea.sail(SPEED);
    sea.sim.run_for(ms(3000));
    assert_eq!(sea.shown().x, 5.0);
}

#[test]
fn a_teleport_is_never_drawn_on_its_way() {
    links::on_both_links(|link, seed| {
        let mut sea = Sea::new(game(), link, seed);
        sea.sail(SPEED);
        for side in [1.0, -1.0, 1.0, -1.0] {
            let mut ship = sea.sim.server().get_mut(sea.ship).unwrap();
            let there = Movement { location: Vec3::X * 1000.0 * side, ..*ship.movement };
            ship.movement.teleport(there);
            for _ in 0..100 {
                sea.sim.step_by(ms(11));
                assert!(!(20.0..980.0).contains(&sea.shown().x.abs()), "{}", sea.shown());
            }
            assert!(sea.shown().x * side > 980.0);
        }
    });
}

#[test]
fn an_extra_delay_adds_to_that_of_the_link() {
    let [usual, later] = [0, 200].map(|extra| {
        let mut sea = Sea::new(game().extra_interpolation_delay(ms(extra)), Link::perfect(), 1);
        sea.sail(SPEED);
        sea.sim.run_for(ms(1000));
        sea.shown().x
    });
    assert!((usual - later - 0.2 * SPEED).abs() < 0.02);
}

#[test]
fn late_joiners_replays_and_torn_off_copies_show_the_real_value() {
    let mut sea = Sea::new(game(), Link::perfect(), 1);
    sea.sail(SPEED);
    sea.sim.run_for(ms(1000));
    sea.sail(0.0);
    sea.sim.run_for(ms(40_000));
    let late = [sea.sim.connect(links::bad()), sea.sim.connect_replay(Link::perfect())];
    for _ in 0..120 {
        sea.sim.step();
        for ship in late.iter().filter_map(|&client| sea.sim.client_ref(client).get(sea.ship)) {
            assert_eq!(*ship.log.shown(), SPEED);
        }
    }
    sea.sim.assert_converged();

    sea.sail(SPEED);
    sea.sim.run_for(ms(1000));
    sea.sim.server().tear_off(sea.ship);
    sea.sim.run_for(ms(1000));
    assert!((sea.shown().x - 2.0 * SPEED).abs() < 0.4);
}

#[derive(Replicate, Default)]
struct Unsent {
    angle: Interpolated<f32>,
}

#[test]
#[should_panic(expected = "mark it `#[replicated]`")]
fn a_field_that_does_not_replicate_is_refused() {
    _ = Game::new("unsent").interpolate(|unsent: &mut Unsent| &mut unsent.angle);
}

/// A stamp has 16 bits of milliseconds, so one from about a minute ago can look like the future.
#[test]
fn a_copy_that_returns_after_any_time_is_soon_drawn_at_its_new_place() {
    let around_the_wrap = (63_400..65_800).step_by(130);
    for away in [1_000, 30_000, 40_000, 129_500].into_iter().chain(around_the_wrap) {
        let mut sim = Sim::dedicated(game().relevancy_grace(Duration::ZERO), 1);
        let client = sim.connect(Link::perfect().latency(ms(40)));
        let settings = ActorSettings::new().keep_out_of_view();
        let ship = sim.server().spawn_with(Ship::default(), Spawn::new().settings(settings));
        sim.run_for(ms(3_000));
        sim.server().set_hidden(ship, true);
        sim.run_for(ms(1_000));
        sim.server().get_mut(ship).unwrap().movement.teleport(Movement::at(Vec3::X * 500.0));
        sim.run_for(ms(away));
        sim.server().set_hidden(ship, false);

        sim.run_until(|sim| sim.client(client).get(ship).unwrap().movement.location.x == 500.0);
        let arrived = sim.now();
        sim.run_until(|sim| {
            sim.client(client).get(ship).unwrap().movement.shown().location.x == 500.0
        });
        assert!(sim.now() - arrived <= ms(200), "{:?} after {away} ms", sim.now() - arrived);
    }
}
