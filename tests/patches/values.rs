//! Structs that gain members around every kind of number, and in what is interpolated or predicted.

use std::time::Duration;

use fastrand::Rng;
use netcore::glam::{DQuat, DVec2, IVec4};
use netcore::prelude::*;
use netcore_test_support::links::on_both_links;

use crate::Mixed;

/// One build of a game whose structs have these further members, and whose pawn these further fields.
macro_rules! build {
    ($name:ident, [$($member:tt)*], [$($field:tt)*]) => {
        mod $name {
            use super::*;

            #[derive(NetValue, Default, Clone, Copy)]
            pub(super) enum Mood {
                #[default]
                Calm,
                Wild,
            }

            #[derive(NetValue, Default)]
            pub(super) struct Gauges {
                $($member)*
                pub(super) wide: (u128, char, Duration, f64),
                pub(super) vectors: ([DVec2; 2], IVec4, Quat),
                #[net(precision = 0.001)]
                pub(super) turn: DQuat,
                pub(super) mood: Mood,
            }

            #[derive(NetValue, Default, Clone)]
            pub(super) struct Flight {
                $($member)*
                #[net(precision = 0.01)]
                pub(super) location: Vec3,
                #[net(precision = 0.01)]
                pub(super) velocity: Vec3,
            }

            impl Interpolate for Flight {
                fn interpolate(&self, to: &Self, share: f32) -> Self {
                    let mut between = to.clone();
                    between.location = self.location.lerp(to.location, share);
                    between
                }
            }

            #[derive(Replicate, Default)]
            pub(super) struct Bird {
                #[replicated]
                pub(super) gauges: Gauges,
                #[replicated]
                pub(super) flight: Interpolated<Flight>,
            }

            impl Actor for Bird {}

            #[derive(Replicate, Default)]
            pub(super) struct Runner {
                $($field)*
                #[replicated(predicted, precision = 0.01)]
                pub(super) at: Vec2,
            }

            impl Actor for Runner {}

            impl Driven for Runner {
                type Input = Vec2;
            }

            pub(super) fn game() -> Game {
                Game::new("birds").actor::<Bird>().driven::<Runner>().simulate(|tick| {
                    for runner in tick.refs::<Runner>() {
                        let step = tick.input(runner) * tick.dt();
                        tick.get_mut(runner).unwrap().at += step;
                    }
                })
            }
        }
    };
}

build!(before, [], []);
build!(after, [pub(super) extra: i16,], [#[replicated] pub(super) hat: u8,]);

#[test]
fn numbers_of_every_kind_arrive_as_changes_in_a_grown_struct() {
    on_both_links(|link, seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut game = Mixed::of(before::game(), after::game(), link, seed);
        let bird = game.sim.server().spawn(after::Bird::default());
        for frame in 0..90 {
            let mut bird = game.sim.server().get_mut(bird).unwrap();
            let gauges = &mut bird.gauges;
            gauges.extra = rng.i16(..);
            gauges.wide = (rng.u128(..), rng.char(..), Duration::from_millis(frame), rng.f64());
            gauges.vectors.0[rng.usize(..2)].x += 1.5;
            gauges.vectors.1.w -= rng.i32(0..3);
            gauges.vectors.2 = Quat::from_rotation_x(frame as f32 / 20.0);
            gauges.turn = DQuat::from_rotation_y(frame as f64 / 30.0);
            gauges.mood = if rng.bool() { after::Mood::Calm } else { after::Mood::Wild };
            bird.flight.extra += 1;
            bird.flight.velocity = Vec3::new(60.0, 0.0, 0.0);
            bird.flight.location.x += 1.0;
            game.sim.step();
        }
        game.settle();
        game.sim.run_for(Duration::from_secs(1));
        let copy = game.sim.client_ref(game.old).get(bird.id().cast::<before::Bird>()).unwrap();
        assert_eq!(copy.gauges.wide.2, Duration::from_millis(89));
        assert_eq!(copy.flight.shown().location.x, 90.0);
    });
}

#[test]
fn an_old_client_predicts_its_pawn() {
    on_both_links(|link, seed| {
        let mut game = Mixed::of(before::game(), after::game(), link, seed);
        let controller = game.sim.controller(game.old);
        let runner = game.sim.server().spawn(after::Runner { hat: 3, ..Default::default() });
        game.sim.server().possess(controller, runner);
        game.sim.run_for(Duration::from_secs(3));

        let copy = runner.id().cast::<before::Runner>();
        game.sim.client(game.old).set_input(copy, Vec2::X * 60.0);
        game.sim.run_for(Duration::from_secs(1));
        let predicted = game.sim.client_ref(game.old).get(copy).unwrap().at.x;
        let on_server = game.sim.server_ref().get(runner).unwrap().at.x;
        assert!(on_server > 30.0 && predicted > on_server, "{predicted} and {on_server}");

        game.sim.client(game.old).set_input(copy, Vec2::ZERO);
        game.sim.run_for(Duration::from_secs(3));
        game.sim.assert_converged();
    });
}
