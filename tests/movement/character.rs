//! The character mover.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::seeds::seeds;

use crate::runner::join;
use crate::{ms, slow_links};

const DT: f32 = 1.0 / 60.0;

fn floor(_: Vec3, to: Vec3) -> Vec3 {
    to.with_z(to.z.max(0.0))
}

/// The body after each of so many steps.
fn path(
    gait: Gait,
    mut body: Character,
    input: CharacterInput,
    steps: usize,
    collide: fn(Vec3, Vec3) -> Vec3,
) -> Vec<Character> {
    let step = |_| {
        gait.step(&mut body, &input, DT, collide);
        body
    };
    (0..steps).map(step).collect()
}

#[test]
fn it_walks_no_faster_on_a_diagonal_and_comes_to_a_stop() {
    let mut input = CharacterInput::default().facing(7.0);
    input.direction = Vec2::ONE;
    let body = path(Gait::new(), Character::default(), input, 60, floor)[59];
    assert!((body.velocity.length() - 6.0).abs() < 0.001 && body.grounded);
    assert!((body.yaw - (7.0 - std::f32::consts::TAU)).abs() < 0.001);
    let rested = path(Gait::new(), body, CharacterInput::default(), 7, floor)[6];
    assert_eq!((rested.velocity, rested.yaw), (Vec3::ZERO, body.yaw));
}

#[test]
fn it_jumps_as_high_as_its_speed_allows_and_only_from_the_ground() {
    let input = CharacterInput::default().jumping(true);
    let path = path(Gait::new(), Character::default(), input, 200, floor);
    let top = path.iter().map(|body| body.location.z).fold(0.0, f32::max);
    assert!((top - 6.5 * 6.5 / 40.0).abs() < 0.01, "{top}");
    assert!((4..=6).contains(&path.iter().filter(|body| body.grounded).count()));
}

#[test]
fn walls_and_ceilings_stop_it_and_it_slides_along_them() {
    let room = |_, to: Vec3| to.clamp(Vec3::ZERO, Vec3::new(1.0, 100.0, 0.5));
    let input = CharacterInput::toward(Vec2::ONE);
    let body = path(Gait::new(), Character::default(), input, 60, room)[59];
    assert!(body.location.x == 1.0 && body.velocity.x == 0.0 && body.velocity.y > 4.0);

    let jump = path(Gait::new(), body, CharacterInput::default().jumping(true), 10, room);
    let bump = jump.iter().find(|body| body.location.z == 0.5).unwrap();
    assert!(bump.velocity.z == 0.0 && !bump.grounded);
}

#[test]
fn it_follows_a_slope_down_and_falls_off_a_cliff() {
    let hill = |_, to: Vec3| to.with_z(to.z.max(if to.x < 4.0 { -to.x / 2.0 } else { -500.0 }));
    let path = path(Gait::new(), Character::default(), CharacterInput::toward(Vec2::X), 300, hill);
    assert!(path.iter().all(|body| body.grounded == (body.location.x < 4.0)));
    assert_eq!(path[299].velocity.z, -50.0);
}

#[test]
fn top_down_it_neither_falls_nor_jumps() {
    let gait = Gait::top_down().speed(9.0).acceleration(f32::INFINITY);
    let input = CharacterInput::toward(Vec2::Y).jumping(true);
    let body = path(gait, Character::at(Vec3::Z), input, 60, |_, to| to)[59];
    assert!(body.location.abs_diff_eq(Vec3::new(0.0, 9.0, 1.0), 0.001));
}

#[derive(Replicate, Default)]
struct Wall {
    #[replicated]
    x: f32,
}

impl Actor for Wall {}

#[derive(Replicate, Default)]
struct Hero {
    #[replicated(location)]
    body: Interpolated<Character>,
}

impl Actor for Hero {}

impl CharacterMover for Hero {
    fn character(&mut self) -> &mut Interpolated<Character> {
        &mut self.body
    }

    fn collide(&self, from: Vec3, to: Vec3, step: Step) -> Vec3 {
        let wall = step.world.iter::<Wall>().map(|(_, wall)| wall.x).fold(f32::MAX, f32::min);
        floor(from, to.with_x(to.x.min(wall)))
    }
}

fn game() -> Game {
    let game = Game::new("heroes").actor::<Wall>().predict::<Hero>();
    game.level("yard", |level| _ = level.place(Wall { x: 1.234_56 })).on_join(
        |world, controller| {
            let hero = world.spawn(Hero { body: Character::at(Vec3::Z * 3.0).into() });
            world.possess(controller, hero);
        },
    )
}

#[test]
fn running_and_jumping_at_a_wall_needs_no_corrections_and_a_knock_needs_one() {
    for (link, seed) in slow_links().into_iter().flat_map(|it| seeds(5).map(move |n| (it, n))) {
        let mut sim = Sim::dedicated(game(), seed);
        let (client, hero) = join::<Hero>(&mut sim, link.loss(0.1));
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..300 {
            let yaw = rng.f32() * 4.0 - 2.0;
            let input = CharacterInput::toward(Vec2::from_angle(yaw)).facing(yaw);
            sim.client(client).set_input(hero, input.jumping(rng.u8(..20) == 0));
            sim.step();
        }
        sim.client(client).set_input(hero, CharacterInput::toward(Vec2::X));
        sim.run_for(ms(2000));
        assert_eq!(sim.server().location(hero).unwrap().x, 1.234_56);
        assert_eq!(sim.client(client).corrections(hero), 0);

        sim.client(client).set_input(hero, CharacterInput::default());
        sim.server().get_mut(hero).unwrap().body.velocity = Vec3::new(-12.0, 0.0, 5.0);
        sim.run_for(ms(3000));
        assert!(sim.server().location(hero).unwrap().x < 0.0);
        assert_eq!(sim.client(client).location(hero), sim.server().location(hero));
        assert_eq!(sim.client(client).corrections(hero), 1);
    }
}

#[test]
fn a_client_that_sends_nothing_still_falls() {
    let mut sim = Sim::dedicated(game(), 1);
    let (client, hero) = join::<Hero>(&mut sim, slow_links()[1]);
    sim.set_stalled(client, true);
    sim.run_for(ms(3000));
    assert_eq!(sim.server().location(hero).unwrap().z, 0.0);
}
