//! Characters on moving platforms.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};
use netcore::{MovingPlatform, PlatformPose};
use netcore_test_support::seeds::seeds;

use crate::pitch::assert_never_rolled_back;
use crate::{join, ms, usual_link};

const DECK: f32 = 0.2;

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
enum Route {
    /// To and fro along `x`, at 2 m/s.
    #[default]
    Ferry,
    Lift,
    Turntable,
}

#[derive(Replicate, Default)]
struct Raft {
    #[replicated(location, precision = 0.001)]
    movement: Interpolated<Movement>,
    #[replicated]
    route: Route,
    #[replicated]
    departure: Duration,
}

impl Actor for Raft {}

impl MovingPlatform for Raft {
    fn movement(&mut self) -> &mut Interpolated<Movement> {
        &mut self.movement
    }

    fn pose_at(&self, time: Duration) -> PlatformPose {
        let seconds = time.saturating_sub(self.departure).as_secs_f64();
        match self.route {
            Route::Ferry => {
                PlatformPose::at(Vec3::X * 2.0 * (10.0 - (seconds % 20.0 - 10.0).abs()) as f32)
            }
            Route::Lift => PlatformPose::at(Vec3::Z * 2.0 * (1.0 - seconds.cos()) as f32),
            Route::Turntable => {
                PlatformPose::default().facing((seconds * 0.7 % std::f64::consts::TAU) as f32)
            }
        }
    }

    fn deck(&self, at: Vec2) -> Option<f32> {
        (at.abs().max_element() < 3.0).then_some(DECK)
    }
}

#[derive(Replicate, Default)]
struct Walker {
    #[replicated(location)]
    body: Interpolated<Character>,
    /// On the server, by how much each shot missed.
    misses: Vec<f32>,
}

impl Actor for Walker {}

impl CharacterMover for Walker {
    fn character(&mut self) -> &mut Interpolated<Character> {
        &mut self.body
    }
}

#[rpcs]
impl Walker {
    #[rpc(server, reliable)]
    fn shoot(&mut self, ctx: &mut Ctx<Self>, target: NetRef<Walker>, aim: Vec3, view: ViewTime) {
        self.misses.push(ctx.rewind(&ctx.get(target).unwrap().body, view).location.distance(aim));
    }
}

fn game() -> Game {
    let game = Game::new("rafts").predict::<Walker>().platform::<Raft>().lag_compensation(ms(800));
    game.on_join(|world, controller| {
        let walker =
            world.spawn(Walker { body: Character::at(Vec3::Y * 9.0).into(), misses: Vec::new() });
        world.possess(controller, walker);
    })
}

struct Crossing {
    sim: Sim,
    rider: NetRef<Walker>,
    raft: NetRef<Raft>,
    owner: ClientId,
    watcher: ClientId,
}

impl Crossing {
    /// The rider has just walked onto a raft, which now departs. The server is a player too.
    fn boarded(route: Route, seed: u64) -> Self {
        let mut sim = Sim::listen(game(), seed);
        let (owner, rider) = join::<Walker>(&mut sim, usual_link());
        let (watcher, _) = join::<Walker>(&mut sim, usual_link());
        let departure = sim.server().elapsed() + ms(3000);
        let raft = sim.server().spawn(Raft { route, departure, ..Raft::default() });
        sim.run_for(ms(1000));
        sim.client(owner).set_input(rider, CharacterInput::toward(-Vec2::Y));
        sim.run_for(ms(1250));
        sim.client(owner).set_input(rider, CharacterInput::default());
        sim.run_for(ms(1000));
        Self { sim, rider, raft, owner, watcher }
    }

    /// Where each machine draws the rider, in the frame of the raft that it draws.
    fn drawn_on_deck(&self) -> [Vec3; 3] {
        let sim = &self.sim;
        [sim.server_ref(), sim.client_ref(self.owner), sim.client_ref(self.watcher)].map(|world| {
            let raft = world.get(self.raft).unwrap().movement.shown();
            raft.rotation.inverse() * (world.shown_location(self.rider).unwrap() - raft.location)
        })
    }
}

#[test]
fn a_minute_on_a_platform_has_no_correction_and_nobody_sees_the_rider_slide() {
    for (route, seed) in [Route::Ferry, Route::Lift, Route::Turntable].into_iter().zip(seeds(3)) {
        let mut crossing = Crossing::boarded(route, seed);
        let [spot, ..] = crossing.drawn_on_deck();
        assert!((spot.z - DECK).abs() < 0.01 && (1.0..2.0).contains(&spot.y), "{spot}");
        let mut slides = Vec::new();
        for _ in 0..1800 {
            crossing.sim.step();
            slides.extend(crossing.drawn_on_deck().map(|drawn| drawn.distance(spot)));
        }
        slides.sort_by(f32::total_cmp);
        let [usual, most] = [99, 100].map(|share| slides[(slides.len() - 1) * share / 100]);
        println!(
            "{route:?}: drawn {usual:.3} m off the spot at the 99th percentile, {most:.3} m at most"
        );
        assert!(usual < 0.01 && most < 0.1);
        assert_never_rolled_back(crossing.sim.client(crossing.owner));
    }
}

#[test]
fn a_jump_on_a_ferry_ends_where_it_began() {
    let mut crossing = Crossing::boarded(Route::Ferry, 1);
    let Crossing { owner, rider, .. } = crossing;
    let [spot, ..] = crossing.drawn_on_deck();
    crossing.sim.client(owner).set_input(rider, CharacterInput::default().jumping(true));
    crossing.sim.run_for(ms(300));
    assert!(crossing.drawn_on_deck()[1].z > 1.0);
    crossing.sim.client(owner).set_input(rider, CharacterInput::default());
    crossing.sim.run_for(ms(1500));
    assert!(crossing.drawn_on_deck().iter().all(|drawn| drawn.distance(spot) < 0.02));
}

#[test]
fn jumping_off_and_boarding_under_way_have_no_correction_and_are_drawn_without_a_jump() {
    for (route, seed) in [Route::Ferry, Route::Lift, Route::Turntable].into_iter().zip(seeds(3)) {
        let Crossing { mut sim, rider, raft, owner, watcher } = Crossing::boarded(route, seed);
        let mut boardings = 0;
        let mut was_aboard = true;
        for frame in 0..900 {
            let world = sim.client(owner);
            let goal = world.location(raft).unwrap()
                + Vec3::Y * if frame / 60 % 2 == 0 { 6.0 } else { 0.0 };
            let way = (goal - world.location(rider).unwrap()).truncate();
            world.set_input(rider, CharacterInput::toward(way).jumping(frame % 40 == 0));
            let before = sim.client(watcher).shown_location(rider).unwrap();
            sim.step();
            let stride = sim.client(watcher).shown_location(rider).unwrap().distance(before);
            assert!(stride < 0.6, "{stride} on the {route:?}");

            let body = *sim.server().get(rider).unwrap().body;
            let is_aboard = if body.grounded { body.location.z > 0.1 } else { was_aboard };
            boardings += u32::from(is_aboard && !std::mem::replace(&mut was_aboard, is_aboard));
            was_aboard = is_aboard;
        }
        assert!(boardings >= 2, "{boardings} on the {route:?}");
        assert_never_rolled_back(sim.client(owner));
    }
}

#[test]
fn a_riders_location_is_in_the_world_for_relevancy() {
    let Crossing { mut sim, rider, watcher, .. } = Crossing::boarded(Route::Ferry, 1);
    sim.server().configure(rider, |settings| settings.cull_distance(9.0));
    assert!(sim.client(watcher).contains(rider));
    sim.run_for(ms(9000));
    assert!(sim.server().location(rider).unwrap().x > 17.0);
    assert!(!sim.client(watcher).contains(rider));
}

#[test]
fn a_shot_at_a_rider_is_judged_where_they_were_drawn() {
    let Crossing { mut sim, rider, watcher, .. } = Crossing::boarded(Route::Ferry, 1);
    let shooter = sim.client(watcher).local_pawn::<Walker>().unwrap();
    for _ in 0..20 {
        sim.run_for(ms(300));
        let world = sim.client(watcher);
        let (aim, view) = (world.shown_location(rider).unwrap(), world.view_time());
        world.rpc(shooter).shoot(rider, aim, view);
    }
    sim.run_for(ms(1000));
    let misses = &sim.server().get(shooter).unwrap().misses;
    assert!(misses.len() == 20 && misses.iter().all(|&miss| miss < 0.02), "{misses:?}");
}

/// Stands on a floor that rises and falls by the time alone.
#[derive(Replicate, Default)]
struct Surfer {
    #[replicated(location)]
    body: Interpolated<Character>,
}

impl Actor for Surfer {}

impl CharacterMover for Surfer {
    fn character(&mut self) -> &mut Interpolated<Character> {
        &mut self.body
    }

    fn collide(&self, _: Vec3, to: Vec3, step: Step<'_>) -> Vec3 {
        to.with_z(to.z.max(step.time.as_secs_f32().sin()))
    }
}

#[test]
fn a_steps_time_is_the_servers_and_the_same_on_every_machine() {
    for seed in seeds(4) {
        let game = Game::new("waves").predict::<Surfer>().on_join(|world, controller| {
            let surfer = world.spawn(Surfer::default());
            world.possess(controller, surfer);
        });
        let mut sim = Sim::dedicated(game, seed);
        let (client, surfer) = join::<Surfer>(&mut sim, usual_link());
        let (watcher, _) = join::<Surfer>(&mut sim, usual_link());
        let mut off = Vec::new();
        for _ in 0..600 {
            sim.step();
            let world = sim.client(watcher);
            off.push(
                (world.shown_location(surfer).unwrap().z
                    - (world.shown_time().as_secs_f32() - 0.01).sin())
                .abs(),
            );
        }
        // A watcher guesses for a moment when several inputs in a row are lost.
        assert!(off.iter().filter(|&&off| off > 0.005).count() < 6, "{off:?}");
        assert_never_rolled_back(sim.client(client));
    }
}
