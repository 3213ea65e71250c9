//! The built-in value types as fields, and what happens to one that cannot be sent.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV6};
use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use arrayvec::{ArrayString, ArrayVec};
use fastrand::Rng;
use netcore::glam::{Affine2, Affine3A, DAffine3, DMat3, DVec3, IVec2, Mat2, Mat4};
use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use uuid::Uuid;

#[derive(Replicate, Default)]
struct Holder<T> {
    #[replicated]
    value: T,
}

impl<T: NetValue + Default> Actor for Holder<T> {}

/// Writes a value a tick, made from a number that creeps, leaps and wraps. The client must only
/// ever hold one of those values, and end with the last.
fn assert_followed<T: NetValue + Default + Clone + PartialEq + Debug>(make: fn(u64) -> T) {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(Game::new("values").actor::<Holder<T>>(), seed);
        let client = sim.connect(link);
        let holder = sim.server().spawn(Holder::<T>::default());
        sim.settle();
        let mut rng = Rng::with_seed(seed);
        let mut number = 0_u64;
        let mut written = vec![T::default()];
        for _ in 0..100 {
            let step =
                if rng.u8(..10) == 0 { rng.i64(..) >> rng.u32(..64) } else { rng.i64(-9..9) };
            number = number.wrapping_add_signed(step);
            written.push(make(number));
            sim.server().get_mut(holder).unwrap().value = make(number);
            sim.step();
            let held = &sim.client(client).get(holder).unwrap().value;
            assert!(written.contains(held), "seed {seed}: {held:?} was never written");
        }
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.client(client).get(holder).unwrap().value, make(number), "seed {seed}");
    });
}

#[test]
fn numbers() {
    assert_followed(|n| (n as u8, n as i8, n as u16, n as i16, n as u32, n as i32, n, n as i64));
    assert_followed(|n| (n as usize, n as isize, u128::from(n) << 40, -i128::from(n) << 9));
    assert_followed(|n| (n as i64 as f32 / 3.0, n as i64 as f64 / 7.0, n > 100));
    assert_followed(|n| {
        (char::from_u32(n as u32 & 0xffff).unwrap_or('?'), Duration::from_nanos(n))
    });
    assert_followed(|n| [n as u16, 7, (n >> 3) as u16]);
}

#[test]
fn vectors() {
    assert_followed(|n| {
        let x = f32::from(n as i16) / 10.0;
        (
            Vec2::new(x, 1.0),
            DVec3::splat(x.into()),
            IVec2::new(0, n as i32),
            Quat::from_rotation_z(x),
        )
    });
}

#[test]
fn containers() {
    assert_followed(|n| (n.to_string(), n.checked_sub(20), Box::new(n), vec![n; n as usize % 4]));
    assert_followed(|n| (VecDeque::from([n, 1]), BTreeSet::from([n, 2]), HashSet::from([n, 3])));
    assert_followed(|n| (BTreeMap::from([(n, true)]), HashMap::from([(n, 'a'), (!n, 'b')])));
}

/// Gives a `Default` to a type that has none.
macro_rules! assert_followed_from_zero {
    ($ty:ty, $make:expr) => {{
        #[derive(NetValue, Clone, PartialEq, Debug)]
        struct Wrapper($ty);

        const MAKE: fn(u64) -> $ty = $make;

        impl Default for Wrapper {
            fn default() -> Self {
                Self(MAKE(0))
            }
        }

        assert_followed(|n| Wrapper(MAKE(n)));
    }};
}

#[test]
fn pointers_and_results() {
    assert_followed(|n| (Arc::new(n), Cow::<u16>::Owned(n as u16)));
    assert_followed(|n| (Box::<str>::from(n.to_string()), Arc::<str>::from(n.to_string())));
    assert_followed(|n| (Box::<[u64]>::from([n, 1]), Arc::<[u8]>::from([n as u8])));
    assert_followed(|n| (Cow::from(["a", "bé"][n as usize % 2]), Cow::<[u64]>::from(vec![n])));
    assert_followed(|n| Some(if n % 2 == 0 { Ok(n) } else { Err(n.to_string()) }));
}

#[test]
fn numbers_with_rules() {
    assert_followed_from_zero!((NonZero<u8>, NonZero<i64>, NonZero<u128>), |n| {
        let odd = n | 1;
        let small = NonZero::new(odd as u8).unwrap();
        (small, NonZero::new(odd as i64).unwrap(), NonZero::new(u128::from(odd) << 9).unwrap())
    });
    assert_followed_from_zero!((std::ops::Range<u64>, std::ops::RangeInclusive<f32>), |n| {
        (n..7, 0.5..=n as f32)
    });
    assert_followed_from_zero!(std::time::SystemTime, |n| {
        UNIX_EPOCH + Duration::from_micros(n % (1 << 57))
    });
}

#[test]
fn addresses() {
    assert_followed_from_zero!((Ipv4Addr, SocketAddrV6), |n| {
        let ip = u128::from(n).rotate_right(8).into();
        ((n as u32).into(), SocketAddrV6::new(ip, n as u16, 3, n as u32))
    });
    assert_followed_from_zero!((IpAddr, SocketAddr), |n| {
        let ips = [IpAddr::from([n as u8; 4]), IpAddr::from([n as u16; 8])];
        let ip = ips[n as usize % 2];
        (ip, SocketAddr::new(ip, n as u16))
    });
}

#[test]
fn matrices() {
    fn numbers<T: From<i16>, const N: usize>(n: u64) -> [T; N] {
        std::array::from_fn(|at| (n as i16 / (at as i16 + 1)).into())
    }
    assert_followed(|n| (Mat2::from_cols_array(&numbers(n)), Mat4::from_cols_array(&numbers(n))));
    assert_followed(|n| {
        (DMat3::from_cols_array(&numbers(n)), DAffine3::from_cols_array(&numbers(n)))
    });
    assert_followed(|n| {
        (Affine2::from_cols_array(&numbers(n)), Affine3A::from_cols_array(&numbers(n)))
    });
}

#[test]
fn types_behind_features() {
    assert_followed(|n| Uuid::from_u64_pair(!n, n));
    assert_followed(|n| {
        let items = std::iter::repeat_n(n, n as usize % 4);
        let text = ArrayString::<20>::from(&n.to_string()).unwrap();
        (items.clone().collect::<ArrayVec<_, 3>>(), items.collect::<SmallVec<[_; 2]>>(), text)
    });
}

#[test]
fn packing_options_reach_into_the_built_in_types() {
    #[derive(Replicate, Default)]
    struct Rounded {
        #[replicated(precision = 0.5)]
        turn: Mat2,
        #[replicated(range = 1..=9)]
        count: Option<NonZero<u32>>,
        #[replicated(range = 0..=9)]
        outcomes: Vec<Result<u8, u8>>,
        #[replicated(precision = 0.5)]
        span: Arc<std::ops::Range<f32>>,
        #[replicated(max_len = 4)]
        name: Cow<'static, str>,
    }

    impl Actor for Rounded {}

    #[rpcs]
    impl Rounded {
        #[rpc(server, reliable, any_client)]
        fn rename(&mut self, name: Cow<'static, str>) {
            self.name = name;
        }
    }

    let mut sim = Sim::dedicated(Game::new("values").actor::<Rounded>(), 0);
    let client = sim.connect(Link::perfect());
    let rounded = sim.server().spawn(Rounded {
        turn: Mat2::from_cols_array(&[0.9, 0.1, -0.1, 1.1]),
        count: NonZero::new(50),
        outcomes: vec![Ok(50), Err(50)],
        span: Arc::new(0.4..1.1),
        name: "Ada".into(),
    });
    sim.settle();
    sim.client(client).rpc(rounded).rename("too long".into());
    sim.run_for(Duration::from_secs(1));
    assert_eq!(sim.server().get(rounded).unwrap().name, "too long");
    let copy = sim.client(client).get(rounded).unwrap();
    assert_eq!((copy.turn, copy.count), (Mat2::IDENTITY, NonZero::new(9)));
    assert_eq!((&*copy.outcomes, &*copy.span), (&[Ok(9), Err(50)][..], &(0.5..1.0)));
    assert_eq!(copy.name, "Ada");
}

#[derive(Serialize, Deserialize, Default, Debug, PartialEq)]
enum Script {
    #[default]
    End,
    Then(Box<Script>),
    Flags(HashMap<String, bool>),
}

#[derive(Replicate, Default)]
struct Sign {
    #[replicated(max_len = 8)]
    text: String,
    #[replicated(serde, notify = count, notify_always)]
    script: Script,
    #[replicated(notify = count, notify_always)]
    glow: f32,
    #[replicated(precision = 0.5, notify = count, notify_always)]
    height: f32,
    #[replicated]
    reads: u32,
    receipts: u32,
}

impl Actor for Sign {}

impl Sign {
    fn count(&mut self) {
        self.receipts += 1;
    }
}

#[test]
fn a_value_with_the_same_bits_is_not_sent_again() {
    let flags = || Script::Flags((0..20).map(|key| (key.to_string(), true)).collect());
    let mut sim = Sim::dedicated(Game::new("values").actor::<Sign>(), 0);
    let client = sim.connect(Link::perfect());
    let sign = sim.server().spawn(Sign { script: flags(), glow: f32::NAN, ..Sign::default() });
    sim.settle();
    let receipts = sim.client(client).get(sign).unwrap().receipts;

    let same = Sign { script: flags(), glow: f32::NAN, height: 0.2, reads: 1, ..Sign::default() };
    *sim.server().get_mut(sign).unwrap() = same;
    sim.settle();
    let copy = sim.client(client).get(sign).unwrap();
    assert_eq!((copy.reads, copy.receipts, &copy.script), (1, receipts, &flags()));
    assert!(copy.glow.is_nan());
}

#[test]
fn a_value_over_a_limit_is_withheld_and_nobody_is_kicked() {
    let logs = Logs::capture();
    let mut sim = Sim::dedicated(Game::new("values").actor::<Sign>(), 0);
    let client = sim.connect(Link::perfect());
    let sign = sim.server().spawn(Sign { text: "short".into(), ..Sign::default() });
    sim.settle();

    let script = (0..200).fold(Script::End, |rest, _| Script::Then(Box::new(rest)));
    let over = Sign { text: "far too long".into(), script, reads: 1, ..Sign::default() };
    *sim.server().get_mut(sign).unwrap() = over;
    sim.run_for(Duration::from_secs(1));
    let copy = sim.client(client).get(sign).unwrap();
    assert_eq!((copy.text.as_str(), &copy.script, copy.reads), ("short", &Script::End, 1));
    logs.assert_once(&["text", "max_len of 8"]);
    logs.assert_once(&["script", "value_depth"]);
    assert!(sim.disconnect_reason(client).is_none());

    *sim.server().get_mut(sign).unwrap() = Sign { text: "fits".into(), ..Sign::default() };
    sim.settle();
    assert_eq!(sim.client(client).get(sign).unwrap().text, "fits");
}
