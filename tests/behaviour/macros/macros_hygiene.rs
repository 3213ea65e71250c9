//! Generated code among strict lints, shadowed names, a renamed crate and `macro_rules!`.

#![deny(clippy::pedantic, missing_debug_implementations, unreachable_pub, unused_qualifications)]
#![deny(elided_lifetimes_in_paths, unused_results)]

use netcore::sim::{Link, Sim};
use netcore::{Actor, Game};

mod shadowed {
    use netcore as engine;

    #[allow(dead_code, non_camel_case_types, reason = "these are here to be in the way")]
    mod decoys {
        pub(super) struct Result;
        pub(super) struct Option;
        pub(super) struct Ok;
        pub(super) struct Some;
        pub(super) struct None;
        pub(super) struct Default;
        pub(super) struct Send;
        pub(super) struct Format;
        pub(super) struct input;
        pub(super) mod core {}
    }
    #[allow(unused_imports, clippy::wildcard_imports, reason = "as above")]
    use self::decoys::*;

    #[derive(engine::NetValue, Default)]
    #[net(crate = engine)]
    pub(super) enum Mood<T> {
        #[default]
        Calm,
        Angry(#[net(range = 0..=9)] T, #[net(skip)] u8),
    }

    #[derive(engine::Replicate, Default)]
    #[replicated(crate = self::engine)]
    pub(super) struct Troll {
        #[replicated(cond = Custom, notify = on_rep_mood)]
        pub(super) mood: Mood<u8>,
        pub(super) swings: u8,
    }

    #[engine::rpcs(crate = engine)]
    impl Troll {
        #[rpc(server, validate, any_client, reliable, rate = 9)]
        pub(super) fn poke(&mut self, _ctx: &mut engine::Ctx<'_, Self>, force: u8) {
            self.mood = Mood::Angry(force, 0);
        }

        fn poke_validate(&self, force: &u8) -> bool {
            *force > 0
        }

        fn on_rep_mood(&mut self) {
            self.swings += 1;
        }
    }
}

use self::shadowed::{Mood, Troll};

impl Actor for Troll {}

#[test]
fn the_users_names_do_no_harm() {
    let mut sim = Sim::dedicated(Game::new("hygiene").actor::<Troll>(), 4);
    let client = sim.connect(Link::perfect());
    let troll = sim.server().spawn(Troll::default());
    sim.settle();
    let _ = sim.client(client).rpc(troll).poke(20);
    sim.settle();
    let copy = sim.client(client).get(troll).unwrap();
    assert!(matches!(copy, Troll { mood: Mood::Angry(9, 0), swings: 1 }));
}

macro_rules! counter {
    ($name:ident, $field:ident: $ty:ty, $range:expr, $notify:ident, $rpc:ident($argument:ident)) => {
        #[derive(netcore::Replicate, Default)]
        struct $name {
            #[replicated(range = $range, notify = $notify)]
            $field: $ty,
            old: $ty,
        }

        #[netcore::rpcs]
        impl $name {
            #[rpc(server, validate)]
            fn $rpc(&mut self, #[net(range = $range)] $argument: $ty, times: $ty) {
                self.$field += $argument * times;
            }

            fn $notify(&mut self, old: $ty) {
                self.old = old;
            }
        }
    };
}

counter!(Tally, count: i32, -5..=50, on_rep_count, add(step));

impl Tally {
    #[allow(clippy::trivially_copy_pass_by_ref, reason = "a validator borrows")]
    fn add_validate(&self, step: &i32, _times: &i32) -> bool {
        *step != self.count
    }
}

impl Actor for Tally {}

#[test]
fn the_macros_work_inside_macro_rules() {
    let mut sim = Sim::dedicated(Game::new("hygiene").actor::<Tally>(), 4);
    let client = sim.connect(Link::perfect());
    let tally = sim.server().spawn(Tally { count: 3, old: 0 });
    sim.settle();
    let _ = sim.server().rpc(tally).add(40, 2);
    sim.settle();
    let copy = sim.client(client).get(tally).unwrap();
    assert_eq!((copy.count, copy.old), (50, 3));
}
