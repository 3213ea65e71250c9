//! A `serde` field arrives as it was sent or not at all, and its layout is part of the schema.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;
use serde::{Deserialize, Serialize};

/// A module whose actor has one `serde` field, of the type `Value` that is given.
macro_rules! build {
    ($module:ident: $($item:item)+) => {
        mod $module {
            use super::*;

            $(#[derive(Serialize, Deserialize, Default, Clone, PartialEq, Debug)] $item)+

            #[derive(Replicate, Default)]
            pub(super) struct Holder {
                #[replicated(serde)]
                pub(super) value: Value,
            }

            impl Actor for Holder {}

            pub(super) fn game() -> Game {
                Game::new("serde").actor::<Holder>()
            }
        }
    };
}

/// What a client has after the server changes the field from its default, and what was logged.
macro_rules! send {
    ($module:ident, $value:expr) => {{
        let logs = Logs::capture();
        let mut sim = Sim::dedicated($module::game(), 1);
        let client = sim.connect(Link::perfect());
        let holder = sim.server().spawn($module::Holder::default());
        sim.run_for(Duration::from_secs(1));
        sim.server().get_mut(holder).unwrap().value = $value;
        sim.run_for(Duration::from_secs(1));
        (sim.client(client).get(holder).map(|it| it.value.clone()).unwrap_or_default(), logs)
    }};
}

build!(sometimes: pub(super) struct Value {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) bonus: Vec<u8>,
    pub(super) slots: Vec<u8>,
});

#[test]
fn a_field_that_is_sometimes_skipped_is_refused_by_the_attribute_s_name() {
    let (arrived, logs) = send!(sometimes, sometimes::Value { bonus: vec![], slots: vec![1, 0] });
    assert_eq!(arrived, sometimes::Value::default());
    assert_ne!(logs.matching(&["`skip_serializing_if` at `bonus`"]), [""; 0]);
}

build!(variant: pub(super) enum Value {
    #[default]
    Stand,
    #[serde(skip)]
    #[allow(dead_code)]
    Editor,
    Crouch,
    Prone,
});

#[test]
fn a_variant_after_a_skipped_one_never_arrives_as_another() {
    for sent in [variant::Value::Crouch, variant::Value::Prone] {
        let (arrived, logs) = send!(variant, sent.clone());
        assert_eq!(arrived, variant::Value::Stand, "{sent:?}");
        assert_ne!(logs.matching(&["skip"]), [""; 0]);
    }
}

build!(one_way: pub(super) struct Value {
    #[serde(skip_deserializing)]
    pub(super) cached: u8,
    pub(super) gold: u8,
});

#[test]
fn a_field_that_is_written_and_not_read_does_not_shift_the_next() {
    let (arrived, logs) = send!(one_way, one_way::Value { cached: 7, gold: 9 });
    assert_eq!(arrived, one_way::Value::default());
    assert_ne!(logs.matching(&["skip_deserializing"]), [""; 0]);
}

build!(harmless: #[serde(rename_all = "camelCase", deny_unknown_fields)] pub(super) struct Value {
    #[serde(skip)]
    pub(super) local_only: u8,
    #[serde(default, rename = "g", alias = "coins")]
    pub(super) gold_coins: u8,
});

#[test]
fn attributes_that_keep_the_order_work() {
    let (arrived, _) = send!(harmless, harmless::Value { local_only: 7, gold_coins: 9 });
    assert_eq!(arrived, harmless::Value { local_only: 0, gold_coins: 9 });
}

build!(first: pub(super) struct Value { health: u8, gear: Option<Gear> }
    enum Gear { #[default] Bare, Sword(u16) });
build!(same: pub(super) struct Value { health: u8, gear: Option<Gear> }
    enum Gear { #[default] Bare, Sword(u16) });
build!(reordered: pub(super) struct Value { gear: Option<Gear>, health: u8 }
    enum Gear { #[default] Bare, Sword(u16) });
build!(signed: pub(super) struct Value { health: u8, gear: Option<Gear> }
    enum Gear { #[default] Bare, Sword(i16) });
build!(extended: pub(super) struct Value { health: u8, gear: Option<Gear> }
    enum Gear { #[default] Bare, Sword(u16), Bow });

#[test]
fn any_change_to_the_layout_is_a_mismatch() {
    let join = |game: Game| {
        let mut sim = Sim::dedicated(first::game(), 1);
        let client = sim.connect_with(game, Link::perfect());
        sim.run_for(Duration::from_secs(1));
        sim.disconnect_reason(client)
    };
    assert_eq!(join(same::game()), None);
    for game in [reordered::game(), signed::game(), extended::game()] {
        let reason = join(game);
        assert!(matches!(reason, Some(DisconnectReason::Mismatch(_))), "{reason:?}");
    }
}

#[derive(Replicate, Default)]
struct Ledger {
    #[replicated(serde)]
    visits: NetMap<Ipv4Addr, u32>,
}

impl Actor for Ledger {}

#[test]
fn a_map_that_goes_through_serde_sends_only_its_edits() {
    on_both_links(|link, seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut sim = Sim::dedicated(Game::new("serde").actor::<Ledger>(), seed);
        let client = sim.connect(link);
        let visits = (0..1000).map(|number| (Ipv4Addr::from_bits(2 * number), number));
        let mut expected: BTreeMap<_, _> = visits.collect();
        let ledger = sim.server().spawn(Ledger { visits: expected.clone().into_iter().collect() });
        sim.settle();

        let before = sim.bytes_to(client);
        for _ in 0..20 {
            let address = Ipv4Addr::from_bits(rng.u32(..2000));
            let mut ledger = sim.server().get_mut(ledger).unwrap();
            if rng.bool() {
                assert_eq!(ledger.visits.remove(&address), expected.remove(&address));
            } else {
                ledger.visits.insert(address, 1 << 30);
                expected.insert(address, 1 << 30);
            }
            sim.settle();
        }
        let bytes = sim.bytes_to(client) - before;
        assert!(bytes < 5000, "twenty edits took {bytes} bytes, as much as the whole map");
        assert!(sim.client(client).get(ledger).unwrap().visits.iter().eq(&expected));
    });
}
