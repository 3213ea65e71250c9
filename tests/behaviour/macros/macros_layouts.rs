//! The derives on packed structs, inside `bitflags!`, and where there is no prelude.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(NetValue, Debug, Clone, Copy, Default, PartialEq)]
#[repr(C, packed)]
struct Header<T: Copy> {
    kind: u8,
    #[net(range = 0..=1000)]
    size: u64,
    body: T,
    #[net(skip)]
    handle: u32,
}

#[derive(NetValue, Debug, Default, PartialEq)]
struct Rank(u8);

/// Packing leaves its fields aligned, so they need not be `Copy`.
#[derive(NetValue, Default)]
#[repr(C, packed)]
struct Badge(u8, Rank);

#[derive(NetValue, Debug, Clone, Copy, Default, PartialEq)]
struct Metres(f32);

#[derive(NetValue, Default)]
#[repr(C, packed(2))]
struct Reach(u16, #[net(via = Metres)] Metres);

bitflags::bitflags! {
    #[derive(NetValue, Debug, Clone, Copy, Default, PartialEq)]
    struct Powers: u16 {
        const FLY = 1;
        const SWIM = 1 << 9;
    }
}

mod bare {
    #![no_implicit_prelude]

    #[derive(::netcore::NetValue, ::core::default::Default)]
    pub(super) enum Mood<T> {
        #[default]
        Calm,
        Angry(#[net(range = 0..=9)] T, #[net(skip)] u8, #[net(via = u8)] Level),
    }

    #[derive(::core::clone::Clone, ::core::default::Default)]
    pub(super) struct Level(pub(super) u8);

    #[derive(::netcore::Replicate, ::core::default::Default)]
    pub(super) struct Temper {
        #[replicated(location)]
        at: ::netcore::Vec2,
    }

    #[derive(::netcore::Replicate, ::core::default::Default)]
    pub(super) struct Troll {
        #[replicated(cond = Custom, notify = on_rep_mood)]
        pub(super) mood: Mood<u8>,
        #[replicated(flatten)]
        temper: Temper,
        #[replicated(serde, max_len = 4)]
        age: u8,
        pub(super) swings: u8,
    }

    #[::netcore::rpcs]
    impl Troll {
        #[rpc(server, reliable, any_client, validate, rate = 9)]
        pub(super) fn poke(&mut self, force: u8) {
            self.mood = Mood::Angry(force, 0, Level(2));
        }

        fn poke_validate(&self, force: &u8) -> bool {
            *force > 0
        }

        fn on_rep_mood(&mut self) {
            self.swings += 1;
        }
    }
}

impl From<u8> for bare::Level {
    fn from(level: u8) -> Self {
        Self(level)
    }
}

impl From<bare::Level> for u8 {
    fn from(level: bare::Level) -> Self {
        level.0
    }
}

#[derive(Replicate, Default)]
struct Parcel {
    #[replicated]
    extras: (Badge, Reach),
    #[replicated]
    header: Header<f32>,
    #[replicated]
    powers: Powers,
}

impl Actor for Parcel {}
impl Actor for bare::Troll {}

#[test]
fn a_packed_struct_arrives_and_keeps_its_skipped_field() {
    let mut sim = Sim::dedicated(Game::new("layouts").actor::<Parcel>(), 0);
    let client = sim.connect(Link::perfect());
    let parcel = sim.server().spawn(Parcel::default());
    sim.settle();
    sim.client(client).get_mut(parcel).unwrap().header.handle = 77;
    let header = Header { kind: 1, size: 5000, body: 0.5, handle: 3 };
    sim.server().get_mut(parcel).unwrap().header = header;
    sim.server().get_mut(parcel).unwrap().extras = (Badge(1, Rank(2)), Reach(3, Metres(4.5)));
    sim.settle();
    let copy = sim.client(client).get(parcel).unwrap();
    assert_eq!(copy.header, Header { size: 1000, handle: 77, ..header });
    let (badge, reach) = &copy.extras;
    assert_eq!((&badge.1, reach.1), (&Rank(2), Metres(4.5)));
}

#[test]
fn flags_travel_as_their_bits() {
    let game = || Game::new("layouts").actor::<Parcel>();
    assert!(game().export_schema().to_string().contains("field `Parcel::powers`: u16"));
    let mut sim = Sim::dedicated(game(), 0);
    let client = sim.connect(Link::perfect());
    let parcel = sim.server().spawn(Parcel::default());
    for powers in [Powers::FLY | Powers::SWIM, Powers::from_bits_retain(0x8001)] {
        sim.server().get_mut(parcel).unwrap().powers = powers;
        sim.settle();
        assert_eq!(sim.client(client).get(parcel).unwrap().powers, powers);
    }
}

#[test]
fn the_macros_need_no_prelude() {
    let mut sim = Sim::dedicated(Game::new("layouts").actor::<bare::Troll>(), 0);
    let client = sim.connect(Link::perfect());
    let troll = sim.server().spawn(bare::Troll::default());
    sim.settle();
    sim.client(client).rpc(troll).poke(20);
    sim.settle();
    let copy = sim.client(client).get(troll).unwrap();
    assert!(matches!(copy.mood, bare::Mood::Angry(9, 0, bare::Level(2))));
    assert_eq!(copy.swings, 1);
}
