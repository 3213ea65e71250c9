//! NaN and infinity from a client never reach the server's game code, unless it asks for them.

use std::collections::{BTreeMap, VecDeque};

use netcore::EncodeError;
use netcore::glam::DVec2;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

#[derive(serde::Serialize, serde::Deserialize, Clone)]
struct Foreign(BTreeMap<u8, Option<(f32, f64)>>);

/// Each variant has one place for a float.
#[derive(NetValue, Clone, Default)]
enum Place {
    #[default]
    Nowhere,
    Single(f32),
    Rounded(#[net(precision = 0.1)] f32),
    Vector(DVec2),
    Rotation(Quat),
    Body(Movement),
    Smooth(Interpolated<f32>),
    Listed(Vec<Option<(u8, [f64; 2])>>, VecDeque<f32>),
    Mapped(BTreeMap<u8, Place>),
    Boxed(Box<Place>),
    Foreign(#[net(serde)] Foreign),
    Open(#[net(non_finite)] f32),
}

fn places(float: f32) -> [Place; 12] {
    let foreign = |pair| Place::Foreign(Foreign([(1, None), (2, Some(pair))].into()));
    let mut body = Movement::default();
    body.velocity.z = float;
    [
        Place::Single(float),
        Place::Rounded(float),
        Place::Vector(DVec2::new(0.0, float.into())),
        Place::Rotation(Quat::from_xyzw(0.0, 0.0, 0.0, float)),
        Place::Body(body),
        Place::Smooth(float.into()),
        Place::Listed(vec![None, Some((1, [0.0, float.into()]))], [].into()),
        Place::Listed(Vec::new(), [0.0, float].into()),
        Place::Mapped([(1, Place::Single(float))].into()),
        Place::Boxed(Box::new(Place::Single(float))),
        foreign((float, 0.0)),
        foreign((0.0, float.into())),
    ]
}

fn non_finite_places() -> impl Iterator<Item = Place> {
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].into_iter().flat_map(places)
}

/// The same game twice. With `non_finite` where the server has none, a client sends anything.
macro_rules! build {
    ($name:ident $(, #[$option:meta])?) => {
        #[allow(dead_code, reason = "a cheat makes only some of the calls")]
        mod $name {
            use netcore::prelude::*;

            use super::Place;

            #[derive(NetValue, Clone, Default)]
            pub(super) struct Order($(#[$option])? pub(super) Place);

            #[derive(Replicate, Default)]
            pub(super) struct Hero {
                #[replicated]
                at: Interpolated<f32>,
                pub(super) calls: u32,
                pub(super) orders: u32,
            }

            impl Actor for Hero {}

            #[rpcs]
            impl Hero {
                #[rpc(server, reliable, validate)]
                pub(super) fn aim(&mut self, $(#[$option])? _place: Place) {
                    self.calls += 1;
                }

                fn aim_validate(&self, place: &Place) -> bool {
                    !matches!(place, Place::Single(float) if float.is_nan())
                }

                #[rpc(server)]
                pub(super) fn nudge(&mut self, $(#[$option])? _place: Place) {
                    self.calls += 1;
                }

                #[rpc(server, reliable)]
                pub(super) fn measure(&mut self, #[net(non_finite)] _place: Place, _scale: f32) {
                    self.calls += 1;
                }

                #[rpc(client, reliable)]
                pub(super) fn show(&mut self, _place: Place) {
                    self.calls += 1;
                }
            }

            impl Predict for Hero {
                type Input = Order;
                type State = f32;

                fn state(&mut self) -> &mut Interpolated<f32> {
                    &mut self.at
                }

                fn step(&self, _: &mut f32, _: &Order, _: Step) {}

                fn stepped(world: &mut World, hero: NetRef<Self>, stepped: Stepped<Self>) {
                    let is_order = !matches!(stepped.input.0, Place::Nowhere);
                    world.get_mut(hero).unwrap().orders += u32::from(is_order);
                }
            }

            pub(super) fn game() -> Game {
                Game::new("floats").predict::<Hero>().on_join(|world, player| {
                    let hero = world.spawn(Hero::default());
                    world.possess(player, hero);
                })
            }
        }
    };
}

build!(honest);
build!(cheat, #[net(non_finite)]);

fn run(sim: &mut Sim) {
    sim.run_for(Sim::FRAME * 12);
}

fn joined(game: Game) -> (Sim, ClientId, NetRef<honest::Hero>) {
    let mut sim = Sim::dedicated(honest::game(), 0);
    let client = sim.connect_with(game, Link::perfect());
    run(&mut sim);
    let hero = sim.server().refs()[0];
    (sim, client, hero)
}

const REFUSED: Dispatch = Dispatch::Dropped(DropReason::Unsendable(EncodeError::NonFinite));

#[test]
fn the_sender_refuses_the_call_and_nobody_is_kicked() {
    let (mut sim, client, hero) = joined(honest::game());
    for place in non_finite_places() {
        assert_eq!(sim.client(client).rpc(hero).aim(place.clone()), REFUSED);
        assert_eq!(sim.client(client).rpc(hero).nudge(place.clone()), REFUSED);
        assert_eq!(sim.server().rpc(hero).aim(place.clone()), REFUSED);
        sim.client(client).set_input(hero, honest::Order(place));
        sim.step();
    }
    for place in places(f32::MAX) {
        assert_eq!(sim.client(client).rpc(hero).aim(place), Dispatch::ToServer);
    }
    run(&mut sim);
    let on_server = sim.server_ref().get(hero).unwrap();
    assert_eq!((on_server.calls, on_server.orders), (12, 0));
    assert_eq!(sim.disconnect_reason(client), None);
}

#[test]
fn a_client_that_sends_one_anyway_is_closed_before_game_code_sees_it() {
    type Cheat = fn(&mut World, NetRef<cheat::Hero>, Place);
    let cheats: [(&str, Cheat); 3] = [
        ("Hero::aim", |world, hero, place| _ = world.rpc(hero).aim(place)),
        ("Hero::nudge", |world, hero, place| _ = world.rpc(hero).nudge(place)),
        ("input of Hero", |world, hero, place| _ = world.set_input(hero, cheat::Order(place))),
    ];
    for (index, place) in non_finite_places().enumerate() {
        let (what, send) = cheats[(index + index / 12) % 3];
        let (mut sim, client, hero) = joined(cheat::game());
        send(sim.client(client), hero.id().cast(), place);
        for _ in 0..12 {
            sim.step();
            assert!(sim.server().get(hero).is_none_or(|hero| hero.calls + hero.orders == 0));
        }
        let reason = sim.disconnect_reason(client);
        let names_it = |why: &str| why.contains(what) && why.contains("NaN or infinity");
        assert!(
            matches!(&reason, Some(DisconnectReason::Protocol(why)) if names_it(why)),
            "place {index}: {reason:?}"
        );
    }
}

#[test]
fn an_argument_or_a_field_can_opt_in_and_a_server_may_send_anything() {
    let (mut sim, client, hero) = joined(honest::game());
    for place in places(f32::NAN) {
        assert_eq!(sim.client(client).rpc(hero).measure(place.clone(), f32::NAN), REFUSED);
        sim.client(client).rpc(hero).measure(place.clone(), 1.0);
        sim.server().rpc(hero).show(place);
    }
    sim.client(client).rpc(hero).aim(Place::Open(f32::INFINITY));
    sim.client(client).set_input(hero, honest::Order(Place::Open(f32::NAN)));
    run(&mut sim);
    assert_eq!(sim.client(client).get(hero).unwrap().calls, 12);
    let on_server = sim.server().get(hero).unwrap();
    assert!(on_server.calls == 13 && on_server.orders > 0);
}
