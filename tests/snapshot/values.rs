//! Every kind of field comes back as the server had it.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use arrayvec::ArrayVec;
use netcore::prelude::*;
use netcore::sim::Sim;
use netcore::snapshot::SnapshotError;
use netcore_test_support::links::on_both_links;
use netcore_test_support::seeds::seeds;
use serde::{Deserialize, Serialize};

use crate::island::{both_forms, json, through_bytes};

#[derive(NetValue, Debug, Clone, PartialEq, Default)]
struct Gear {
    #[net(precision = 0.5, range = 0.0..=10.0)]
    weight: f32,
    #[net(range = 0..=3)]
    slots: u8,
    #[net(max_len = 2)]
    name: String,
    #[net(precision = 0.1)]
    turn: Quat,
    inner: Option<Box<Gear>>,
}

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell(#[net(range = 0..=15)] i32);

#[derive(Debug, Clone, Copy, PartialEq, Default)]
struct Flags(u16);

impl From<u16> for Flags {
    fn from(bits: u16) -> Self {
        Self(bits)
    }
}

impl From<Flags> for u16 {
    fn from(flags: Flags) -> Self {
        flags.0
    }
}

#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Default)]
struct Quest {
    steps: BTreeMap<String, u8>,
}

#[derive(Replicate, Debug, Clone, PartialEq, Default)]
struct Body {
    #[replicated(precision = 1.0)]
    mass: f64,
}

type Entry = (bool, Option<(f64, f32, u128, NetId)>);

#[derive(Replicate, Debug, Clone, PartialEq, Default)]
struct Everything {
    #[replicated(location, precision = 0.1)]
    at: Interpolated<Vec2>,
    #[replicated]
    movement: Interpolated<Movement>,
    #[replicated(predicted, cond = OwnerOnly)]
    ammo: u8,
    #[replicated(range = -5..=5)]
    level: i64,
    #[replicated(cond = Never)]
    wear: u32,
    #[replicated(precision = 0.25)]
    heights: NetVec<f32>,
    #[replicated]
    cells: NetMap<Cell, Gear>,
    #[replicated(via = u16)]
    flags: Flags,
    #[replicated(serde)]
    quest: Quest,
    #[replicated(range = 0..=9)]
    bytes: Vec<u8>,
    #[replicated]
    mixed: (u128, char, Duration, [i16; 3], HashSet<u32>, ArrayVec<bool, 2>),
    #[replicated]
    results: Vec<Result<Vec<Entry>, (String, i8)>>,
    #[replicated(flatten)]
    body: Body,
}

impl Actor for Everything {}

fn random(rng: &mut fastrand::Rng) -> Everything {
    let gear = |rng: &mut fastrand::Rng, inner| Gear {
        weight: rng.f32() * 30.0 - 10.0,
        slots: rng.u8(..),
        name: "n".repeat(rng.usize(..9)),
        turn: Quat::from_rotation_z(rng.f32()),
        inner,
    };
    let inner = Some(Box::new(gear(rng, None)));
    let movement = Movement {
        location: Vec3::splat(rng.f32()),
        rotation: Quat::from_rotation_x(rng.f32()),
        angular_velocity: Vec3::X * rng.f32(),
        ..Movement::default()
    };
    let entry = (rng.bool(), Some((rng.f64(), rng.f32(), rng.u128(..), NetId::default())));
    let results = vec![Ok(vec![entry, (true, None)]), Err(("é".into(), rng.i8(..)))];
    Everything {
        at: Vec2::new(rng.f32(), rng.f32() * 1e6).into(),
        movement: movement.into(),
        ammo: rng.u8(..),
        level: rng.i64(..),
        wear: rng.u32(..),
        heights: (0..rng.usize(..5)).map(|_| rng.f32()).collect(),
        cells: [(Cell(rng.i32(..)), gear(rng, inner))].into_iter().collect(),
        flags: Flags(rng.u16(..)),
        quest: Quest { steps: [("find".into(), rng.u8(..))].into() },
        bytes: vec![rng.u8(..); rng.usize(..20)],
        mixed: (
            rng.u128(..),
            rng.char(..),
            Duration::from_nanos(rng.u64(..)),
            [rng.i16(..); 3],
            [rng.u32(..), rng.u32(..)].into(),
            [rng.bool()].into_iter().collect(),
        ),
        results,
        body: Body { mass: rng.f64() },
    }
}

#[test]
fn values_are_neither_rounded_nor_clamped_nor_cut() {
    let game = Game::new("everything").actor::<Everything>();
    for seed in seeds(30) {
        let value = random(&mut fastrand::Rng::with_seed(seed));
        let mut first = GameInstance::standalone(game.clone());
        let actor = first.world().spawn(value.clone());
        for snapshot in both_forms(first.world().snapshot([actor.id()]).unwrap()) {
            let mut second = GameInstance::standalone(game.clone());
            let restored = second.world().restore(&snapshot).unwrap();
            assert_eq!(
                second.world().get(restored.get(actor).unwrap()),
                Some(&value),
                "seed {seed}"
            );
            assert_eq!(restored.skipped(), []);
        }
    }
}

#[derive(Replicate, Default)]
#[replicated(transient)]
struct Sparkle {
    #[replicated]
    size: u8,
}

impl Actor for Sparkle {}

#[derive(Replicate, Default)]
struct Lamp {
    #[replicated(cond = Never)]
    wear: u32,
    #[replicated(transient)]
    glowing: bool,
    #[replicated(notify = on_rep_oil, notify_server)]
    oil: u8,
    #[replicated]
    wicks: NetVec<u8>,
    #[replicated(flatten)]
    sparkle: Sparkle,
    notified: u32,
}

impl Lamp {
    fn on_rep_oil(&mut self) {
        self.notified += 1;
    }
}

impl Actor for Lamp {}

#[test]
fn never_is_saved_and_not_sent_and_transient_is_sent_and_not_saved() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(Game::new("lamps").actor::<Lamp>().actor::<Sparkle>(), seed);
        let client = sim.connect(link);
        let wicks = vec![1, 2].into();
        let sparkle = Sparkle { size: 9 };
        let lamp = sim.server().spawn(Lamp {
            wear: 7,
            glowing: true,
            oil: 3,
            wicks,
            sparkle,
            notified: 0,
        });
        let sparkle = sim.server().spawn(Sparkle::default());
        let snapshot = sim.server().snapshot([lamp.id(), sparkle.id()]).unwrap();
        assert_eq!(snapshot.left_out(), [sparkle.id()]);
        assert!(!json(&snapshot).contains("glowing"));

        let restored = sim.server().restore(&through_bytes(&snapshot)).unwrap();
        let copy = restored.get(lamp).unwrap();
        assert_eq!(restored.actors(), [copy.id()]);
        sim.settle();
        sim.server().get_mut(copy).unwrap().wicks.push(3);
        sim.settle();
        let state = |lamp: &Lamp| (lamp.wear, lamp.glowing, lamp.oil, lamp.sparkle.size);
        assert_eq!(state(sim.client(client).get(lamp).unwrap()), (0, true, 3, 9));
        assert_eq!(state(sim.server().get(copy).unwrap()), (7, false, 3, 0));
        assert_eq!(state(sim.client(client).get(copy).unwrap()), (0, false, 3, 0));
        assert_eq!(sim.client(client).get(copy).unwrap().wicks.as_slice(), [1, 2, 3]);
        assert_eq!(sim.server().get(copy).unwrap().notified, 0, "it started with that value");
        sim.assert_converged();
    });
}

#[test]
fn a_value_that_nests_too_deep_is_refused_by_name() {
    let mut instance = GameInstance::standalone(Game::new("everything").actor::<Everything>());
    let nest = |inner, _| Gear { inner: Some(Box::new(inner)), ..Gear::default() };
    let cells = [(Cell(0), (0..200).fold(Gear::default(), nest))].into_iter().collect();
    let actor = instance.world().spawn(Everything { cells, ..Everything::default() });
    let error = instance.world().snapshot([actor.id()]).unwrap_err();
    assert!(
        matches!(&error, SnapshotError::Unsavable { field, .. } if field == "cells"),
        "{error}"
    );
}

#[derive(Replicate, Default)]
struct Cart {
    #[replicated(location, precision = 0.001)]
    at: Interpolated<Vec2>,
}

impl Actor for Cart {}

impl Predict for Cart {
    type Input = Vec2;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, heading: &Vec2, step: Step) {
        *at += *heading * step.dt;
    }
}

#[test]
fn a_restored_pawn_is_predicted_from_where_it_was_saved() {
    on_both_links(|link, seed| {
        let mut snapshot = None;
        for run in [1.0, 2.0] {
            let mut sim = Sim::dedicated(Game::new("carts").predict::<Cart>(), seed);
            let client = sim.connect(link);
            sim.settle();
            let cart = match &snapshot {
                None => sim.server().spawn(Cart::default()),
                Some(snapshot) => sim.server().restore(snapshot).unwrap().actors()[0].cast(),
            };
            let player = sim.controller(client);
            sim.server().possess(player, cart);
            sim.settle();
            sim.client(client).set_input(cart, Vec2::X);
            sim.run_for(Duration::from_secs(1));
            sim.client(client).set_input(cart, Vec2::ZERO);
            sim.settle();
            let at = *sim.client(client).get(cart).unwrap().at;
            assert!((at.x - run).abs() < 0.3, "{at}");
            sim.assert_converged();
            let saved = sim.server().snapshot_player(player).unwrap();
            assert!(!json(&saved).contains("Netcore"), "{}", json(&saved));
            snapshot = Some(through_bytes(&saved));
        }
    });
}
