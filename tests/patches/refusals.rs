//! What a server refuses to accept as it starts, and what it lets pass.

use std::collections::BTreeMap;

use netcore::prelude::*;
use netcore::replay::ExportedSchema;

use crate::shipped;

/// A game with one actor type, `Ship`, and these items beside it.
macro_rules! ship {
    ({ $($fields:tt)* } $($items:item)*) => {{
        #[derive(Replicate, Default)]
        struct Ship { $($fields)* }
        impl Actor for Ship {}
        $($items)*
        Game::new("ships").actor::<Ship>()
    }};
}

/// A game whose `Ship` has one RPC.
macro_rules! rpc {
    ([$($options:tt)*] ($($arguments:tt)*)) => {
        ship!({} #[rpcs] impl Ship { #[rpc($($options)*)] fn hail(&mut self, $($arguments)*) {} })
    };
}

/// A game whose `Ship` has one field, of a type that this item declares.
macro_rules! cargo {
    ($field:ty, $item:item) => {
        ship!({ #[replicated] cargo: $field } #[derive(NetValue, PartialEq, Eq, PartialOrd, Ord)] $item)
    };
}

/// Why a server of `new` does not start, if it does not. The two schemas alone say the same.
fn refusal(old: &ExportedSchema, new: Game) -> Option<String> {
    let changes: Vec<_> =
        old.incompatibilities(&shipped(&new)).iter().map(ToString::to_string).collect();
    let error = GameInstance::open(new.accepts(old.clone()), "/").err().map(|it| it.to_string());
    assert_eq!(error.is_some(), !changes.is_empty());
    assert!(changes.iter().all(|change| error.as_ref().is_some_and(|it| it.contains(change))));
    error
}

#[track_caller]
fn assert_refused(old: Game, new: Game, expected: &str) {
    let error = refusal(&shipped(&old), new).expect("it is accepted");
    assert!(error.contains(expected), "{error}");
}

#[track_caller]
fn assert_accepted(old: Game, new: Game) {
    assert_eq!(refusal(&shipped(&old), new), None);
}

#[test]
fn a_changed_type_is_refused_by_name() {
    let hull = || ship!({ #[replicated] hull: u8 });
    let retyped = "field `Ship::hull` has another type";
    assert_refused(hull(), ship!({ #[replicated] hull: u16 }), retyped);
    assert_refused(hull(), ship!({ #[replicated(range = 0..=9)] hull: u8 }), "a new name");
    assert_refused(
        ship!({ #[replicated] crew: Vec<u8> }),
        ship!({ #[replicated] crew: NetVec<u8> }),
        "field `Ship::crew` is a `NetVec`",
    );

    let crates = || {
        cargo!(
            Vec<Crate>,
            struct Crate {
                mass: u8,
                size: u8,
            }
        )
    };
    assert_refused(
        crates(),
        cargo!(
            Vec<Crate>,
            struct Crate {
                mass: u8,
            }
        ),
        "has lost `size`",
    );
    assert_refused(
        crates(),
        cargo!(
            Vec<Crate>,
            struct Crate {
                mass: i8,
                size: u8,
            }
        ),
        "at `mass`",
    );
    assert_refused(
        cargo!(
            Option<Kind>,
            enum Kind {
                Ore,
            }
        ),
        cargo!(
            Option<Kind>,
            enum Kind {
                Ore,
                Oil,
            }
        ),
        "has other variants",
    );
    assert_refused(
        cargo!(BTreeMap<Key, u8>, struct Key { row: u8 }),
        cargo!(BTreeMap<Key, u8>, struct Key { row: u8, deck: u8 }),
        "another type of keys",
    );
}

#[test]
fn a_condition_may_widen_but_not_narrow() {
    let with = [
        ship!({ #[replicated(cond = Never)] hull: u8 }),
        ship!({ #[replicated(cond = AutonomousOnly)] hull: u8 }),
        ship!({ #[replicated(cond = OwnerOnly)] hull: u8 }),
        ship!({ #[replicated(cond = InitialOrOwner)] hull: u8 }),
        ship!({ #[replicated] hull: u8 }),
    ];
    for pair in with.windows(2) {
        assert_accepted(pair[0].clone(), pair[1].clone());
        assert_refused(pair[1].clone(), pair[0].clone(), "field `Ship::hull` had the condition");
    }
    let custom = || ship!({ #[replicated(cond = Custom)] hull: u8 });
    assert_accepted(custom(), with[4].clone());
    assert_refused(with[4].clone(), custom(), "had the condition None, and has Custom");
}

#[test]
fn prediction_must_stay_as_it_is() {
    let predicted = || ship!({ #[replicated(predicted)] at: u8, #[replicated] fuel: u8 });
    let both = ship!({ #[replicated(predicted)] at: u8, #[replicated(predicted)] fuel: u8 });
    assert_refused(
        predicted(),
        both,
        "the predicted fields of `Ship` were [at], and are [at, fuel]",
    );

    macro_rules! driven {
        ($name:ident, $input:ty) => {{
            #[derive(Replicate, Default)]
            struct $name {}
            impl Actor for $name {}
            impl Driven for $name {
                type Input = $input;
            }
            |game: Game| game.driven::<$name>()
        }};
    }
    let boat = || driven!(Boat, u8)(predicted());
    assert_refused(boat(), driven!(Boat, u16)(predicted()), "the input of `Boat` was `u8`");
    assert_accepted(boat(), driven!(Raft, u16)(boat()));
}

#[test]
fn an_rpc_must_travel_as_it_did() {
    let hail = || rpc!([server, reliable, any_client](_times: u8));
    assert_refused(
        hail(),
        rpc!([server, any_client](_times: u8)),
        "RPC `Ship::hail` was `server, reliable`",
    );
    assert_refused(hail(), rpc!([server, reliable](_times: u8)), "no longer `any_client`");
    assert_refused(hail(), rpc!([server, reliable, any_client]()), "has lost");
    assert_refused(
        hail(),
        rpc!([server, reliable, any_client](_times: u8, #[net(serde)] _note: u8)),
        "make it an `Option`",
    );
    let in_channel = rpc!([server, reliable, any_client, channel = "chat"](_times: u8));
    assert_refused(hail(), in_channel, "and is `server, reliable, channel = \"chat\"`");
    let asks =
        || ship!({} #[rpcs] impl Ship { #[rpc(client, reliable)] fn hail(&mut self) -> u8 { 0 } });
    let asks_more =
        ship!({} #[rpcs] impl Ship { #[rpc(client, reliable)] fn hail(&mut self) -> u16 { 0 } });
    assert_refused(rpc!([client, reliable]()), asks(), "returns a value in only one");
    assert_refused(asks(), asks_more, "the reply of RPC `Ship::hail` has another type");
    assert_accepted(rpc!([client]()), rpc!([client](#[net(serde)] _note: u8)));
    assert_accepted(hail(), rpc!([server, reliable, any_client, rate = 5](_times: u8)));
}

#[test]
fn static_subobjects_levels_and_limits_must_stay() {
    #[derive(Replicate, Default)]
    struct Gun {}
    impl Subobject for Gun {}
    let armed = {
        #[derive(Replicate, Default)]
        struct Ship {}
        impl Actor for Ship {
            fn subobjects(subobjects: &mut StaticSubobjects) {
                subobjects.add(Gun {});
            }
        }
        Game::new("ships").actor::<Ship>().subobject::<Gun>()
    };
    let plain = || ship!({});
    assert_accepted(plain(), armed.clone());
    assert_refused(armed.clone(), plain(), "the static subobjects of `Ship`");
    assert_refused(plain().subobject::<Gun>(), armed, "the static subobjects of `Ship`");
    assert_refused(plain().level("dock", |_| {}), plain(), "level `dock` is gone");
    assert_refused(plain(), plain().map("Sea", Map::new()), "the maps are all new");
    assert_refused(plain(), plain().limits(Limits::new().value_depth(9)), "`Limits::value_depth`");
    assert_refused(Game::new("boats"), plain(), "the game's name was `boats`");
}

#[test]
fn a_schema_of_another_protocol_or_without_its_wire_is_refused() {
    let json = ship!({}).export_schema().to_json();
    for (text, edited, expected) in [
        ("\"protocol\": ", "\"protocol\": 9", "netcore's protocol"),
        ("\"wire\"", "\"other\"", "export it again"),
        ("\"checksum\"", "\"other\"", "export it again"),
    ] {
        let schema = ExportedSchema::from_json(&json.replace(text, edited)).unwrap();
        assert!(refusal(&schema, ship!({})).unwrap().contains(expected));
    }
}
