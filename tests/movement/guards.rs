//! Clients with wrong clocks and wrong inputs.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Direction, Link, Sim};
use netcore_test_support::seeds::seeds;

use crate::ms;
use crate::pair::Pair;
use crate::runner::{Runner, SPEED, at, game, head, join, joined};

#[test]
fn a_client_whose_clock_runs_twice_as_fast_gains_under_five_percent() {
    for (frames, pace) in [(5, 2.0), (2, 2.0), (0, 2.0), (5, 7.0), (5, 1.1)] {
        let distance = |pace: f64, seed| {
            let mut pair = Pair::joined(game(), frames);
            pair.loss = 0.1;
            pair.rng = fastrand::Rng::with_seed(seed);
            let pawn = pair.client.world().local_pawn::<Runner>().unwrap();
            pair.client.world().set_input(pawn, head(Vec2::X));
            pair.run(150, 1.0, pace);
            at(pair.server.world(), pawn).x
        };
        let gain = |seed| {
            let honest = distance(1.0, seed);
            let fast = distance(pace, seed);
            assert!(honest > 4.5 * SPEED && fast <= 5.0 * SPEED, "{honest} and {fast}");
            fast / honest - 1.0
        };
        let most = seeds(3).map(gain).fold(f32::MIN, f32::max);
        println!("{frames} frames each way at {pace} times the pace: gains {most} at most");
        assert!(most < 0.05);
    }
}

#[test]
fn time_that_a_client_holds_back_buys_half_a_second_at_most() {
    let mut pair = Pair::joined(game(), 0);
    let pawn = pair.client.world().local_pawn::<Runner>().unwrap();
    pair.run(300, 1.0, 0.0);
    pair.client.world().set_input(pawn, head(Vec2::X));
    pair.run(30, 1.0, 7.0);
    let seconds = at(pair.server.world(), pawn).x / SPEED;
    assert!((1.0..1.52).contains(&seconds), "{seconds}");
}

#[test]
fn frames_of_no_time_and_of_five_seconds_do_no_harm() {
    let long = Duration::from_secs(5).div_duration_f64(Sim::FRAME);
    for (server_pace, client_pace) in
        [(0.0, 0.0), (0.0, 1.0), (long, 1.0), (1.0, long), (long, long)]
    {
        let mut pair = Pair::joined(game(), 2);
        let pawn = pair.client.world().local_pawn::<Runner>().unwrap();
        pair.client.world().set_input(pawn, head(Vec2::X));
        pair.run(3, server_pace, client_pace);
        assert!(at(pair.client.world(), pawn).x <= 0.76 * SPEED);
        pair.run(30, 1.0, 1.0);
        pair.client.world().set_input(pawn, head(Vec2::ZERO));
        pair.run(60, 1.0, 1.0);
        assert!(at(pair.server.world(), pawn).x > 0.5 * SPEED);
        assert_eq!(at(pair.client.world(), pawn), at(pair.server.world(), pawn));
    }
}

/// Its step trusts the input.
#[derive(Replicate, Default)]
struct Careless {
    #[replicated]
    at: Interpolated<f32>,
}

impl Actor for Careless {}

impl Predict for Careless {
    type Input = Vec<Option<f32>>;
    type State = f32;

    fn state(&mut self) -> &mut Interpolated<f32> {
        &mut self.at
    }

    fn step(&self, at: &mut f32, input: &Self::Input, _: Step) {
        assert!(input.iter().flatten().all(|push| push.is_finite()));
        *at += input.iter().flatten().sum::<f32>();
    }
}

fn careless_game() -> Game {
    Game::new("careless").predict::<Careless>().on_join(|world, controller| {
        let pawn = world.spawn(Careless::default());
        world.possess(controller, pawn);
    })
}

#[test]
fn inputs_that_are_not_finite_too_long_or_overflowing_change_nothing() {
    let mut sim = Sim::dedicated(careless_game(), 1);
    let (client, pawn) = join::<Careless>(&mut sim, Link::perfect());
    for input in [
        vec![Some(1.0), None, Some(f32::NAN)],
        vec![Some(f32::NEG_INFINITY)],
        vec![Some(f32::MAX); 2],
        vec![Some(1.0); 100],
    ] {
        sim.client(client).set_input(pawn, input);
        sim.run_for(ms(300));
        assert_eq!(*sim.server().get(pawn).unwrap().at, 0.0);
    }
    sim.client(client).set_input(pawn, vec![Some(1.0); 60]);
    sim.run_for(ms(300));
    assert!(*sim.server().get(pawn).unwrap().at > 0.0);
    assert_eq!(sim.client(client).corrections(pawn), 0);
}

#[test]
fn damaged_packets_cause_no_panic_and_buy_no_distance() {
    for seed in seeds(60) {
        let (mut sim, client, pawn) = joined(Link::perfect(), seed);
        let mut rng = fastrand::Rng::with_seed(seed);
        let damaged = [Direction::ToServer, Direction::ToClient][seed as usize % 2];
        sim.intercept(client, move |direction, packet| {
            if direction == damaged && packet.len() > 12 && rng.u8(..4) == 0 {
                let at = rng.usize(12..packet.len());
                packet[at] ^= 1 << rng.u8(..8);
            }
        });
        sim.client(client).set_input(pawn, head(Vec2::X));
        for frame in 1..90 {
            sim.step();
            let Some(runner) = sim.server_ref().get(pawn) else { break };
            assert!(runner.at.length() <= SPEED * frame as f32 / 30.0 + 0.1);
        }
    }
}

mod changed {
    use netcore::prelude::*;

    #[derive(Replicate, Default)]
    pub(super) struct Careless {
        #[replicated]
        at: Interpolated<f32>,
    }

    impl Actor for Careless {}

    impl Predict for Careless {
        type Input = bool;
        type State = f32;

        fn state(&mut self) -> &mut Interpolated<f32> {
            &mut self.at
        }

        fn step(&self, _: &mut f32, _: &bool, _: Step) {}
    }
}

#[test]
fn a_client_with_another_input_type_is_told_so() {
    let mut sim = Sim::dedicated(careless_game(), 1);
    let other = Game::new("careless").predict::<changed::Careless>();
    let client = sim.connect_with(other, Link::perfect());
    sim.settle();
    let reason = sim.disconnect_reason(client).unwrap().to_string();
    assert!(reason.contains("the input of `Careless`"), "{reason}");
}

#[derive(NetValue, Clone, Default)]
struct Opaque {
    #[net(serde)]
    pushes: (f32, Vec<f64>),
}

#[derive(Replicate, Default)]
struct Trusting {
    #[replicated]
    at: Interpolated<f32>,
}

impl Actor for Trusting {}

impl Predict for Trusting {
    type Input = Opaque;
    type State = f32;

    fn state(&mut self) -> &mut Interpolated<f32> {
        &mut self.at
    }

    fn step(&self, at: &mut f32, Opaque { pushes: (first, rest) }: &Opaque, _: Step) {
        assert!(first.is_finite() && rest.iter().all(|push| push.is_finite()));
        *at += first;
    }
}

#[test]
fn floats_inside_a_serde_input_must_be_finite_too() {
    let game = Game::new("trusting").predict::<Trusting>().on_join(|world, controller| {
        let pawn = world.spawn(Trusting::default());
        world.possess(controller, pawn);
    });
    let mut sim = Sim::dedicated(game, 1);
    let (client, pawn) = join::<Trusting>(&mut sim, Link::perfect());
    for (pushes, moves) in
        [((f32::NAN, vec![]), false), ((1.0, vec![f64::INFINITY]), false), ((1.0, vec![2.0]), true)]
    {
        sim.client(client).set_input(pawn, Opaque { pushes });
        sim.run_for(ms(300));
        assert_eq!(*sim.server().get(pawn).unwrap().at > 0.0, moves);
    }
}
