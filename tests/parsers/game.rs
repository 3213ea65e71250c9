//! A game with every kind of field, object and call. Its own code copes with any value.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use netcore::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(NetValue, Default, Clone)]
pub(crate) enum Cargo {
    #[default]
    Empty,
    Fuel(#[net(range = 0.0..=1.0, precision = 0.01)] f32),
    Boxes(Vec<Cargo>, BTreeMap<char, Duration>),
    Guarded {
        by: NetRef<Hero>,
        inner: Box<Cargo>,
    },
}

#[derive(Serialize, Deserialize, Default, Clone)]
pub(crate) enum Letter {
    #[default]
    Blank,
    Words(String, f32),
    Bundle(Vec<Letter>),
    Forwarded {
        to: BTreeMap<u8, i64>,
        letter: Option<Box<Letter>>,
    },
}

/// It is no `NetValue`, and is sent `via` a byte.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Deck(u8);

impl From<u8> for Deck {
    fn from(number: u8) -> Self {
        Self(number)
    }
}

impl From<Deck> for u8 {
    fn from(deck: Deck) -> Self {
        deck.0
    }
}

/// Its numbers are sent as changes, and not every change leads to a value.
#[derive(NetValue)]
pub(crate) struct Watch(pub(crate) NonZero<i8>, pub(crate) SystemTime);

impl Default for Watch {
    fn default() -> Self {
        Self(NonZero::<i8>::MAX, UNIX_EPOCH)
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Ship {
    #[replicated(location, precision = 0.1)]
    pub(crate) position: Interpolated<Vec3>,
    #[replicated(cond = SkipOwner)]
    pub(crate) heading: Quat,
    #[replicated(cond = InitialOnly, max_len = 20)]
    pub(crate) name: String,
    #[replicated(notify = on_change)]
    pub(crate) cargo: Cargo,
    #[replicated(notify = on_change)]
    pub(crate) crew: NetVec<Option<NetRef<Hero>>>,
    #[replicated(notify = on_change)]
    pub(crate) log: NetMap<u8, String>,
    #[replicated]
    pub(crate) gauges: (f64, char, i128, [i8; 2], bool, Duration),
    #[replicated]
    pub(crate) flags: BTreeSet<u16>,
    #[replicated(serde)]
    pub(crate) letter: Letter,
    #[replicated]
    pub(crate) ballast: Vec<u8>,
    #[replicated(via = NetMap<u8, _>)]
    pub(crate) berths: NetMap<Deck, NonZero<u8>>,
    #[replicated]
    pub(crate) watch: Watch,
}

impl Actor for Ship {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Gun::default()).add(Gun::default());
    }
}

#[rpcs]
impl Ship {
    #[rpc(server, reliable, any_client, rate = 20)]
    pub(crate) fn load(&mut self, cargo: Cargo) {
        self.cargo = cargo;
    }

    #[rpc(server, reliable, any_client, channel = "mail")]
    pub(crate) fn post(&mut self, #[net(serde)] letter: Letter) -> Cargo {
        assert!(!matches!(letter, Letter::Words(_, weight) if !weight.is_finite()));
        self.letter = letter;
        self.cargo.clone()
    }

    #[rpc(server)]
    pub(crate) fn steer(&mut self, ctx: &mut Ctx<Self>, #[net(precision = 0.01)] heading: Quat) {
        assert_called_by_owner(ctx);
        assert!(heading.is_finite());
        self.heading = heading;
    }

    #[rpc(multicast, reliable)]
    pub(crate) fn hail(&mut self, _cargo: Cargo, #[net(serde)] _letter: Letter) {}

    fn on_change(&mut self, ctx: &mut Ctx<Self>) {
        let spark = ctx.spawn_local(Spark {});
        ctx.set_owner(spark, ctx.this());
        ctx.destroy(spark);
    }
}

#[derive(Replicate, Default)]
struct Spark {}

impl Actor for Spark {}

#[derive(Replicate, Default)]
pub(crate) struct Gun {
    #[replicated]
    pub(crate) heat: u16,
    #[replicated(cond = OwnerOnly)]
    pub(crate) shells: NetVec<u8>,
    #[replicated(authority = Owner, serde, notify = on_label)]
    pub(crate) label: Letter,
}

impl Subobject for Gun {}

#[rpcs]
impl Gun {
    #[rpc(server, reliable)]
    pub(crate) fn fire(&mut self, ctx: &mut Ctx<Self>, ship: NetRef<Ship>, view: ViewTime) {
        assert_called_by_owner(ctx);
        _ = ctx.get(ship).map(|ship| ctx.rewind(&ship.position, view));
        ctx.rpc().bang();
    }

    #[rpc(multicast, reliable, when_shown)]
    pub(crate) fn bang(&mut self) {}

    #[rpc(multicast, when_shown)]
    pub(crate) fn smoke(&mut self, _at: Vec3) {}

    fn on_label(&mut self) {}
}

#[derive(NetValue, Clone, Default)]
pub(crate) struct Order {
    #[net(precision = 0.1)]
    pub(crate) heading: Vec2,
    pub(crate) shot: Option<Vec2>,
}

#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated(location, precision = 0.001)]
    at: Interpolated<Vec2>,
    #[replicated(cond = OwnerOnly)]
    pub(crate) gold: u32,
    #[replicated(authority = Owner, validate = check_parrot)]
    pub(crate) parrot: Interpolated<Movement>,
    #[replicated(authority = Owner)]
    pub(crate) pocket: Cargo,
}

impl Actor for Hero {}

impl Predict for Hero {
    type Input = Order;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, order: &Order, step: Step) {
        assert!(order.heading.is_finite() && order.shot.is_none_or(Vec2::is_finite));
        *at += order.heading.clamp_length_max(1.0) * step.dt;
    }
}

#[rpcs]
impl Hero {
    #[rpc(server, reliable, validate)]
    pub(crate) fn pay(&mut self, ctx: &mut Ctx<Self>, gold: u32) {
        assert_called_by_owner(ctx);
        self.gold = gold;
    }

    fn check_parrot(&self, new: &Movement) -> bool {
        assert!(new.location.is_finite() && new.rotation.is_finite());
        new.location.x < 0.9
    }

    fn pay_validate(&self, gold: &u32) -> bool {
        *gold != 0
    }

    #[rpc(server)]
    pub(crate) fn toss_up(&mut self, ctx: &mut Ctx<Self>, _payload: Vec<u8>) {
        assert_called_by_owner(ctx);
    }

    #[rpc(client)]
    pub(crate) fn toss_down(&mut self, _payload: Vec<u8>) {}

    #[rpc(client, reliable)]
    pub(crate) fn tell(&mut self, words: String) -> Vec<f32> {
        vec![0.5; words.len().min(8)]
    }

    #[rpc(client, reliable, channel = "questions")]
    pub(crate) fn ask(&mut self) -> Cargo {
        Cargo::Boxes(vec![Cargo::Fuel(0.5)], BTreeMap::new())
    }
}

/// A client's own original, such as a torn-off copy, runs its calls there.
fn assert_called_by_owner<T: Replicate>(ctx: &Ctx<T>) {
    if ctx.is_server() {
        assert_eq!(ctx.caller(), ctx.owning_controller(ctx.this()));
    }
}

#[derive(Replicate, Default)]
struct Piling;

impl Actor for Piling {}

pub(crate) struct Rules;

/// The longest credential, which is also the one that an undamaged client sends.
const CREDENTIAL: &str = "a player's ticket";

impl GameMode for Rules {
    fn pre_login(&mut self, _: &mut World, applicant: &Applicant) -> Admission {
        let Some(credential) = &applicant.credential else { return Admission::accept() };
        assert!(credential.as_bytes().len() <= CREDENTIAL.len());
        // With the address in it, no damage gives a client another's account.
        let account = (applicant.address, applicant.local_index, credential.as_str());
        Admission::accept().exclusive_account(format!("{account:?}"))
    }

    fn spawn_pawn(
        &mut self,
        world: &mut World,
        _: NetRef<PlayerController>,
        _: &PlayerStart,
    ) -> Option<NetId> {
        Some(world.spawn(Hero::default()).id())
    }

    fn carry(&mut self, world: &mut World, actors: &mut Vec<NetId>) {
        actors.extend(world.refs::<Ship>().last().map(|ship| ship.id()));
    }
}

pub(crate) fn game() -> Game {
    let moor = |level: &mut LevelBuilder<'_>| _ = level.place(Ship::default());
    // When so many actors end, the server tells its client to drop its records of them.
    let dock = move |level: &mut LevelBuilder<'_>| {
        moor(level);
        let on_server = ActorSettings::new().replicates(false).net_load_on_client(false);
        for _ in 0..256 {
            level.place_with(Piling, on_server);
        }
    };
    Game::new("ships")
        .actor::<Piling>()
        .actor::<Ship>()
        .actor::<Spark>()
        .subobject::<Gun>()
        .predict::<Hero>()
        .interpolate(|ship: &mut Ship| &mut ship.position)
        .lag_compensation(Duration::from_millis(500))
        .mode(|| Rules)
        .limits(Limits::new().credential_bytes(CREDENTIAL.len()))
        .credentials(|_, request| match request.local_index() {
            2 => request.skip(),
            _ => request.send(CREDENTIAL),
        })
        .map("Port", Map::new().level("quay", moor).streamed_level("dock", dock))
        .map("Sea", Map::new().streamed_level("dock", moor))
        .timeout(Duration::from_secs(2))
        .relevancy_grace(Duration::ZERO)
}
