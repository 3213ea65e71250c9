//! The types of the standard library and of other crates in replays, and fields that are sent `via`.

use std::borrow::Cow;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use arrayvec::{ArrayString, ArrayVec};
use netcore::glam::{Affine2, Mat4};
use netcore::prelude::*;
use netcore::replay::ExportedSchema;
use netcore::sim::Sim;
use uuid::Uuid;

use crate::tape::{Taping, dump, play};

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Code(u16);

impl From<u16> for Code {
    fn from(number: u16) -> Self {
        Self(number)
    }
}

impl From<Code> for u16 {
    fn from(code: Code) -> Self {
        code.0
    }
}

#[derive(NetValue, Debug, Clone, PartialEq)]
struct Sundries {
    outcome: Result<u8, Box<str>>,
    shared: (Arc<[i16]>, Cow<'static, str>),
    count: (NonZero<i32>, NonZero<u128>),
    span: Range<u8>,
    time: SystemTime,
    addresses: (IpAddr, SocketAddr),
    transforms: (Mat4, Affine2),
    id: Uuid,
    short: (ArrayVec<u8, 3>, ArrayString<5>),
    /// A `Result` is one of the levels that a recursive type counts outward.
    next: Result<Box<Sundries>, ()>,
}

#[derive(Replicate, Debug, Clone, Default, PartialEq)]
struct Chest {
    #[replicated(via = u16)]
    code: Code,
    #[replicated(via = NetMap<u16, _>)]
    names: NetMap<Code, String>,
    #[replicated]
    sundries: Option<Sundries>,
}

impl Actor for Chest {}

fn record<T: Actor>(actor: T) -> Vec<u8> {
    let mut sim = Sim::dedicated(Game::new("chests").actor::<T>(), 1);
    let taping = Taping::start(sim.server());
    sim.server().spawn(actor);
    sim.step();
    taping.finish()
}

#[test]
fn they_are_stored_shown_and_played() {
    let inner = Sundries {
        outcome: Err("locked".into()),
        shared: ([-1, 2].into(), "gold".into()),
        count: (NonZero::new(-7).unwrap(), NonZero::<u128>::MAX),
        span: 2..5,
        time: UNIX_EPOCH + Duration::new(1_700_000_000, 500),
        addresses: ("192.0.2.1".parse().unwrap(), "[2001:db8::1]:7777".parse().unwrap()),
        transforms: (Mat4::from_rotation_x(0.3), Affine2::from_translation(Vec2::Y)),
        id: Uuid::from_u128(0x1234 << 100),
        short: ([1, 2, 3].into(), ArrayString::from("five!").unwrap()),
        next: Err(()),
    };
    let sundries = Some(Sundries { outcome: Ok(3), next: Ok(inner.clone().into()), ..inner });
    let chest = Chest { code: Code(41), names: [(Code(2), "two".into())].into(), sundries };
    let bytes = record(chest.clone());

    let game = || Game::new("chests").actor::<Chest>();
    let playback = play(game(), &bytes);
    assert!(playback.world_ref().iter::<Chest>().map(|(_, it)| it).eq([&chest]));
    assert!(playback.skipped().is_empty());

    let json = dump(&bytes).unwrap().concat();
    for part in [
        r#""field":"code","value":41"#,
        r#"{"2":"two"}"#,
        r#"{"Err":"locked"}"#,
        r#"{"V4":[192,0,2,1]}"#,
        r#"{"seconds":1700000000,"nanos":500}"#,
    ] {
        assert!(json.contains(part), "{part} is not in {json}");
    }

    let schema = game().export_schema();
    assert!(ExportedSchema::from_json(&schema.to_json()).unwrap().diff(&schema).is_empty());
}

#[test]
fn a_non_zero_that_the_replay_lacks_is_played_as_one() {
    #[derive(NetValue, Default)]
    struct Before {
        size: u8,
    }

    #[derive(NetValue, Debug, PartialEq)]
    struct After {
        size: u8,
        counts: (NonZero<u8>, NonZero<i64>, NonZero<u128>, NonZero<i128>),
    }

    #[derive(Replicate)]
    struct Holder<T> {
        #[replicated]
        value: Option<T>,
    }

    impl<T> Default for Holder<T> {
        fn default() -> Self {
            Self { value: None }
        }
    }

    impl<T: NetValue> Actor for Holder<T> {}

    let bytes = record(Holder { value: Some(Before { size: 4 }) });
    let playback = play(Game::new("chests").actor::<Holder<After>>(), &bytes);
    let (_, holder) = playback.world_ref().iter::<Holder<After>>().next().unwrap();
    let After { size, counts: (a, b, c, d) } = holder.value.as_ref().unwrap();
    assert_eq!((*size, a.get(), b.get(), c.get(), d.get()), (4, 1, 1, 1, 1));
}
