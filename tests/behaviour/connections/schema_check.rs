//! A client of another game is told the first difference, and so is the server.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::connections::disconnects::reason_in;
use crate::probe::{Probe, joined, placed, probe, step_until};

macro_rules! door {
    ($module:ident { $($fields:tt)* } $(#[$rpc:meta] $name:ident($($args:tt)*))?) => {
        mod $module {
            use netcore::prelude::*;

            #[derive(Replicate, Default)]
            pub(super) struct Door { $($fields)* }

            impl Actor for Door {}

            $(#[rpcs]
            impl Door {
                #[$rpc]
                fn $name(&mut self, $($args)*) {}
            })?
        }
    };
}

door!(base { #[replicated] open: bool, #[replicated] angle: u8 } #[rpc(server)] push(_force: u8));
door!(twin { #[replicated] open: bool, #[replicated] angle: u8 } #[rpc(server)] push(_force: u8));
door!(pulled { #[replicated] open: bool, #[replicated] angle: u8 } #[rpc(client)] push(_force: u8));
door!(wider {
    #[replicated]
    open: bool,
    #[replicated]
    angle: u16
});
door!(ranged {
    #[replicated]
    open: bool,
    #[replicated(range = 0..=90)]
    angle: u8
});
door!(secret {
    #[replicated(cond = OwnerOnly)]
    open: bool,
    #[replicated]
    angle: u16
});
door!(swapped {
    #[replicated]
    angle: u8,
    #[replicated]
    open: bool
});
door!(mute {
    #[replicated]
    open: bool,
    #[replicated]
    angle: u8
});
door!(sure { #[replicated] open: bool, #[replicated] angle: u8 } #[rpc(server, reliable)] push(_force: u8));
door!(strong { #[replicated] open: bool, #[replicated] angle: u8 } #[rpc(server)] push(_force: f32));

fn with<Door: Actor>() -> Game {
    Game::new("doors").actor::<Door>().actor::<Probe>().change_feed()
}

#[track_caller]
fn is_refused(other: Game, words: &[&str]) {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(with::<base::Door>(), seed);
        let client = sim.connect_with(other.clone(), link.latency(Sim::FRAME));
        step_until(&mut sim, |sim| sim.disconnect_reason(client).is_some());
        // The news is still on its way, so this reason is the server's own.
        assert_eq!(reason_in(sim.client(client)), None);
        let on_server = sim.disconnect_reason(client).unwrap();
        let DisconnectReason::Mismatch(text) = &on_server else { panic!("{on_server}") };
        assert!(words.iter().all(|word| text.contains(word)), "{text}");

        sim.settle();
        assert_eq!(reason_in(sim.client(client)), Some(on_server));
        assert_eq!(sim.server().drain_changes(), []);
    });
}

#[test]
fn a_field_differs() {
    is_refused(
        with::<wider::Door>(),
        &["`Door::angle`", "`u8` on the server", "`u16` on the client"],
    );
    is_refused(with::<ranged::Door>(), &["`Door::angle`", "90"]);
    is_refused(with::<secret::Door>(), &["`Door::open`", "OwnerOnly"]);
    is_refused(with::<swapped::Door>(), &["`Door::open`", "order"]);
}

#[test]
fn an_rpc_differs() {
    is_refused(with::<mute::Door>(), &["the server has RPC `Door::push`"]);
    is_refused(with::<sure::Door>(), &["`Door::push`", "reliable"]);
    is_refused(with::<pulled::Door>(), &["`Door::push`", "client` on the client"]);
    is_refused(with::<strong::Door>(), &["`Door::push`", "f32"]);
}

#[test]
fn the_name_the_version_or_the_list_of_types_differs() {
    is_refused(Game::new("gates").change_feed(), &["name", "doors", "gates"]);
    is_refused(with::<base::Door>().version("2.0"), &["version", "2.0"]);
    let fewer = Game::new("doors").actor::<base::Door>().change_feed();
    is_refused(fewer, &["the server has type `Probe`, and the client does not"]);
}

#[test]
fn the_order_of_registration_makes_no_difference() {
    let reversed = Game::new("doors").change_feed().actor::<Probe>();
    is_refused(reversed.clone().actor::<wider::Door>(), &["`Door::angle`"]);
    on_both_links(|link, seed| {
        let (mut sim, []) = joined(with::<base::Door>(), link, seed);
        let client = sim.connect_with(reversed.clone().actor::<twin::Door>(), link);
        sim.server().spawn(base::Door::default());
        let actor = placed(&mut sim, &[], probe("a"));
        assert_eq!(sim.client(client).get(actor).unwrap().name, "a");
        assert_eq!(sim.client(client).iter::<twin::Door>().count(), 1);
        sim.assert_converged();
    });
}

#[test]
#[should_panic(expected = "two types are named `Door`: give one another name")]
fn two_types_of_one_name_panic_with_the_cure() {
    _ = with::<base::Door>().actor::<twin::Door>();
}

#[derive(Replicate, Default)]
struct Wheel;

impl Subobject for Wheel {}

#[derive(Replicate, Default)]
struct Cargo<T> {
    #[replicated]
    load: T,
}

impl<T: NetValue + Default> Subobject for Cargo<T> {}

#[derive(NetValue, Default)]
struct Sack<T> {
    weights: Vec<T>,
}

/// Each `BUILD` declares other static subobjects.
#[derive(Replicate, Default)]
struct Cart<const BUILD: u8>;

impl<const BUILD: u8> Actor for Cart<BUILD> {
    fn subobjects(parts: &mut StaticSubobjects) {
        let cargo = Cargo::<Sack<u8>>::default();
        match BUILD {
            0 => _ = parts.add(Wheel).add(cargo),
            1 => _ = parts.add(cargo).add(Wheel),
            2 => _ = parts.add(Wheel).add(cargo).condition(Cond::OwnerOnly),
            3 => {
                parts.add(Wheel);
                parts.add(cargo);
            }
            4 => _ = parts.add(Wheel),
            _ => {}
        }
    }
}

fn carts<const BUILD: u8, T: NetValue + Default>() -> Game {
    Game::new("carts").actor::<Cart<BUILD>>().subobject::<Wheel>().subobject::<Cargo<Sack<T>>>()
}

fn mismatch(server: Game, client: Game) -> Option<String> {
    let mut sim = Sim::dedicated(server, 0);
    let client = sim.connect_with(client, Link::perfect());
    sim.settle();
    sim.disconnect_reason(client).map(|reason| match reason {
        DisconnectReason::Mismatch(text) => text,
        other => panic!("{other}"),
    })
}

#[test]
fn the_static_subobjects_of_a_type_differ() {
    assert_eq!(mismatch(carts::<0, u8>(), carts::<0, u8>()), None);
    let others =
        [carts::<1, u8>(), carts::<2, u8>(), carts::<3, u8>(), carts::<4, u8>(), carts::<5, u8>()];
    for other in others {
        let text = mismatch(carts::<0, u8>(), other).expect("it was let in");
        assert!(text.contains("static subobjects of `Cart`"), "{text}");
    }
}

#[test]
fn a_type_deep_inside_a_subobjects_field_differs() {
    let text = mismatch(carts::<5, u8>(), carts::<5, i8>()).expect("it was let in");
    assert!(text.contains("`Cargo::load`") && text.contains("i8"), "{text}");
}
