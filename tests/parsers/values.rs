//! Whatever decodes can be sent on, and then arrives as it was sent.
//!
//! An input is a byte that chooses a type and a format, and then the value's bits.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use arrayvec::{ArrayString, ArrayVec};
use fastrand::Rng;
use netcore::glam::{
    Affine2, DMat2, DQuat, DVec3, I8Vec2, I64Vec3, Mat3A, U16Vec4, UVec2, Vec3A, Vec4,
};
use netcore::prelude::*;
use netcore_runtime::wire::{Format, pack, unpack};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use uuid::Uuid;

use crate::Outcome;
use crate::game::{Cargo, Deck, Hero, Letter, Order};
use crate::play::{cargo, letter};

#[derive(NetValue)]
struct Packed {
    #[net(range = -5..=1000)]
    small: i32,
    #[net(range = 7..=7)]
    constant: u8,
    #[net(range = 0.0..=f64::INFINITY, precision = 0.5)]
    open: f64,
    #[net(precision = 250.0)]
    coarse: Vec2,
    #[net(max_len = 3)]
    names: Vec<String>,
    #[net(skip)]
    _local: u8,
}

#[derive(NetValue)]
struct Tree<T> {
    leaf: T,
    left: Option<Box<Tree<T>>>,
    named: BTreeMap<u8, Tree<T>>,
}

bitflags::bitflags! {
    #[derive(NetValue)]
    struct Flags: u32 {
        const FIRST = 1;
    }
}

#[derive(NetValue)]
struct Carried {
    #[net(via = u8, range = 2..=6)]
    deck: Deck,
    #[net(via = BTreeMap<u8, Option<u8>>)]
    stairs: BTreeMap<Deck, Option<Deck>>,
    flags: Flags,
}

#[derive(Serialize, Deserialize)]
struct Unit;

#[derive(Serialize, Deserialize)]
struct Scalars(char, i128, u64, f64, bool, SocketAddr, Duration, std::ffi::CString, Unit);

#[derive(Serialize, Deserialize)]
struct Tables(HashMap<u8, HashSet<i16>>, Vec<Vec<()>>, Result<[u16; 3], Box<Tables>>);

#[derive(NetValue)]
enum Foreign {
    Letter(#[net(serde)] Letter),
    Scalars(#[net(serde, max_len = 80)] Scalars),
    Tables(#[net(serde)] Tables),
    Several(Vec<Foreign>),
}

const FORMATS: [Format; 4] = [
    Format::PLAIN,
    Format::PLAIN.precision(0.01),
    Format::PLAIN.range((1.0, 90.0), (1, 90)).max_len(3),
    Format::PLAIN.range((-100.0, 100.0), (-100, 100)).precision(0.25),
];

type Check = fn(Format, &[u8]) -> Option<()>;

/// Those with seeds of their own come first.
const CHECKS: [Check; 25] = [
    exact::<Cargo>,
    exact::<Foreign>,
    exact::<(u8, u16, u32, u64, usize, u128)>,
    exact::<(i8, i16, i32, i64, isize, i128)>,
    exact::<(f32, f64, Option<f32>)>,
    exact::<(bool, char, String, Duration, (), PhantomData<u8>)>,
    exact::<(NetId, NetRef<Hero>, ViewTime, PlayerRequest, MatchState)>,
    exact::<(Vec2, Vec3A, Vec4, DVec3, I8Vec2, U16Vec4, UVec2, I64Vec3)>,
    exact::<(Vec<u8>, VecDeque<Option<i16>>, [Box<f32>; 2], Vec<Vec<()>>)>,
    exact::<(BTreeSet<String>, HashSet<u16>)>,
    exact::<(BTreeMap<u8, f32>, HashMap<String, Vec<f64>>)>,
    exact::<Packed>,
    exact::<Tree<f32>>,
    exact::<(Order, CharacterInput)>,
    exact::<(Result<i16, String>, Arc<f32>, Box<str>, Arc<[u8]>, Cow<'static, [i8]>)>,
    exact::<(NonZero<u8>, NonZero<i32>, NonZero<u64>, NonZero<i128>)>,
    exact::<(Range<u8>, RangeInclusive<f64>, SystemTime)>,
    exact::<(IpAddr, SocketAddr, Uuid)>,
    exact::<(DMat2, Affine2)>,
    exact::<Mat3A>,
    exact::<(ArrayVec<u8, 2>, SmallVec<[u16; 2]>)>,
    exact::<(ArrayString<3>, ArrayVec<(), 0>)>,
    exact::<Carried>,
    rounded::<(Quat, DQuat)>,
    rounded::<(Character, Movement)>,
];

pub(crate) fn run(input: &[u8]) -> Outcome {
    let Some((&choice, bytes)) = input.split_first() else { return Outcome::Refused };
    let format = usize::from(choice) / CHECKS.len();
    let check = usize::from(choice) % CHECKS.len();
    Outcome::accepted_if(CHECKS[check](FORMATS[format % FORMATS.len()], bytes).is_some())
}

/// The value's bytes when it is sent on, and when it is sent on again.
fn relayed<T: NetValue>(format: Format, bytes: &[u8]) -> Option<[Vec<u8>; 2]> {
    let value = unpack::<T>(bytes, &format)?;
    let is_finite = value.floats_are_finite();
    let first = pack(&value, &format).expect("what arrives can be sent").to_vec();
    let value = unpack::<T>(&first, &format).expect("what is sent arrives");
    assert_eq!(value.floats_are_finite(), is_finite);
    Some([first, pack(&value, &format).expect("what arrives can be sent").to_vec()])
}

fn exact<T: NetValue>(format: Format, bytes: &[u8]) -> Option<()> {
    let [first, second] = relayed::<T>(format, bytes)?;
    assert_eq!(first, second);
    Some(())
}

/// A rotation is brought to unit length on arrival, so it may round differently each time.
fn rounded<T: NetValue>(format: Format, bytes: &[u8]) -> Option<()> {
    relayed::<T>(format, bytes).map(drop)
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    fn seed<T: NetValue>(choice: u8, value: &T) -> Vec<u8> {
        [&[choice], &pack(value, &Format::PLAIN).unwrap()[..]].concat()
    }
    let rng = &mut Rng::with_seed(0);
    let address = SocketAddr::from(([192, 0, 2, 1], 1));
    let text = c"text".into();
    let scalars = Scalars('é', -1, u64::MAX, 0.5, true, address, Duration::MAX, text, Unit);
    let tables = Tables([(1, [-2].into())].into(), vec![vec![(); 3]], Ok([1, 2, 3]));
    let several = Foreign::Several(vec![Foreign::Scalars(scalars), Foreign::Tables(tables)]);
    let mut seeds = vec![seed(1, &several)];
    for choice in 0..(CHECKS.len() * FORMATS.len()) as u8 {
        // These bytes make short lengths and small numbers.
        let plausible = (0..80).map(|_| [0, 1, 0x11, 0xff][rng.usize(..4)]);
        seeds.push([choice].into_iter().chain(plausible).collect());
    }
    for _ in 0..8 {
        seeds.extend([seed(0, &cargo(rng)), seed(1, &Foreign::Letter(letter(rng)))]);
    }
    seeds
}
