//! Actors that change between being predicted and being played back.

use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};
use netcore_test_support::seeds::seeds;

use crate::pitch::{self, Diary, Hero, SPEED, joined, walk};
use crate::{clean_link, join, ms, usual_link};

const CART_SPEED: f32 = 5.0;

#[derive(Replicate, Default)]
struct Cart {
    #[replicated(location, predicted, precision = 0.001)]
    at: Interpolated<Vec2>,
    #[replicated(predicted)]
    ticks: u32,
}

impl Actor for Cart {}

fn with_cart(seed: u64, predicted_by: PredictedBy) -> (Sim, ClientId, NetRef<Cart>) {
    let game = pitch::game().actor::<Cart>().simulate(|tick| {
        for cart in tick.refs::<Cart>() {
            let stride = CART_SPEED * tick.dt();
            let mut cart = tick.get_mut(cart).unwrap();
            cart.at.x += stride;
            cart.ticks += 1;
        }
    });
    let mut sim = Sim::dedicated(game, seed);
    let (client, _) = join::<Hero>(&mut sim, usual_link());
    let cart = Cart { at: (Vec2::X * -30.0).into(), ticks: 0 };
    let settings = ActorSettings::new().predicted_by(predicted_by);
    let cart = sim.server().spawn_with(cart, Spawn::new().settings(settings));
    sim.run_for(ms(1500));
    (sim, client, cart)
}

/// Steps, checks that the cart is drawn moving evenly, and returns how far ahead of the server's it is drawn.
fn step_evenly(sim: &mut Sim, client: ClientId, cart: NetRef<Cart>) -> f32 {
    let shown = |sim: &Sim| sim.client_ref(client).get(cart).unwrap().at.shown().x;
    let before = shown(sim);
    sim.step();
    let speed = (shown(sim) - before) / Sim::FRAME.as_secs_f32() / CART_SPEED;
    assert!((0.3..1.7).contains(&speed), "{speed} times its speed, at {before}");
    shown(sim) - sim.server().get(cart).unwrap().at.x
}

#[test]
fn an_actor_is_predicted_within_its_distance_and_changes_sides_smoothly() {
    for seed in seeds(6) {
        let (mut sim, client, cart) = with_cart(seed, PredictedBy::Within(8.0));
        for _ in 0..300 {
            let lead = step_evenly(&mut sim, client, cart);
            match sim.server().get(cart).unwrap().at.x {
                ..-9.0 | 15.0.. => assert!(lead < 0.0, "{lead}"),
                -2.0..7.0 => assert!(lead > 0.0, "{lead}"),
                _ => {}
            }
        }
        assert_eq!(sim.client(client).rollbacks(), 0);
        assert!(
            sim.client(client).get(cart).unwrap().ticks < sim.server().get(cart).unwrap().ticks
        );
    }
}

#[test]
fn who_predicts_an_actor_can_change_at_run_time() {
    for seed in seeds(4) {
        let (mut sim, client, cart) = with_cart(seed, PredictedBy::Nobody);
        let (everyone, nobody) = (PredictedBy::Everyone, PredictedBy::Nobody);
        for predicted_by in [everyone, PredictedBy::Owner, everyone, nobody] {
            sim.server().configure(cart, |settings| settings.predicted_by(predicted_by));
            let lead = (0..60).map(|_| step_evenly(&mut sim, client, cart)).last().unwrap();
            assert_eq!(lead > 0.0, predicted_by == everyone);
        }
        assert_eq!(sim.client(client).rollbacks(), 0);
    }
}

#[test]
fn an_actor_that_was_predicted_from_its_arrival_changes_sides_smoothly() {
    let (mut sim, client, cart) = with_cart(1, PredictedBy::Everyone);
    sim.server().configure(cart, |settings| settings.predicted_by(PredictedBy::Nobody));
    let lead = (0..60).map(|_| step_evenly(&mut sim, client, cart)).last().unwrap();
    assert!(lead < 0.0);
}

#[test]
fn an_actor_whose_prediction_is_already_past_its_distance_starts_it_only_once() {
    let (mut sim, client, _) = with_cart(1, PredictedBy::Within(0.6));
    Diary::of(sim.client(client)).replayed_ticks = 0;
    sim.run_for(ms(6000));
    let replayed = Diary::of(sim.client(client)).replayed_ticks;
    assert!((1..25).contains(&replayed), "{replayed} ticks ran again");
}

#[test]
fn a_copy_that_gets_no_updates_is_not_predicted_for_ever() {
    let (mut sim, client, cart) = with_cart(1, PredictedBy::Everyone);
    let lead = |sim: &Sim, x: f32| sim.client_ref(client).get(cart).unwrap().at.shown().x - x;
    let last_sent = sim.server().get(cart).unwrap().at.x;
    sim.server().set_replicates(cart, false);
    sim.run_for(ms(4000));
    assert!(lead(&sim, last_sent).abs() < 0.5, "{}", lead(&sim, last_sent));

    sim.server().set_replicates(cart, true);
    sim.run_for(ms(1500));
    assert!(lead(&sim, sim.server_ref().get(cart).unwrap().at.x) > 0.0);
}

#[test]
fn an_actor_is_predicted_while_the_client_owns_it() {
    let (mut sim, client, cart) = with_cart(1, PredictedBy::Owner);
    let lead = |sim: &mut Sim| {
        sim.run_for(ms(1500));
        i64::from(sim.client_ref(client).get(cart).unwrap().ticks)
            - i64::from(sim.server().get(cart).unwrap().ticks)
    };
    assert!(lead(&mut sim) < 0);
    let controller = sim.controller(client);
    sim.server().set_owner(cart, controller);
    assert!(lead(&mut sim) > 0);
    sim.server().clear_owner(cart);
    assert!(lead(&mut sim) < 0);
}

#[test]
fn a_pawn_that_nobody_predicts_still_obeys_its_player() {
    let (mut sim, client, hero) = joined(clean_link(), 1);
    sim.server().configure(hero, |settings| settings.predicted_by(PredictedBy::Nobody));
    sim.run_for(ms(1500));
    sim.client(client).set_input(hero, walk(Vec2::X));
    sim.step();
    assert_eq!(sim.client(client).get(hero).unwrap().at.x, 0.0);
    sim.run_for(ms(1000));
    assert!(sim.client(client).get(hero).unwrap().at.x > 0.6 * SPEED);
}

#[test]
fn a_clients_own_actors_are_simulated_once_in_each_tick() {
    let (mut sim, client, cart) = with_cart(1, PredictedBy::Everyone);
    let own = sim.client(client).spawn_local(Cart::default());
    for _ in 0..60 {
        sim.server().get_mut(cart).unwrap().at.y += 0.1;
        sim.step();
    }
    assert!(sim.client(client).rollbacks() > 40);
    assert!((117..124).contains(&sim.client(client).get(own).unwrap().ticks));
}
