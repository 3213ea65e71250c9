//! `#[derive(NetValue)]`: every shape of type arrives as it was sent, within its options.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::marker::PhantomData;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use serde::{Deserialize, Serialize};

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

impl<T: NetValue> Actor for Holder<T> {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant()
    }
}

/// What a client holds after the server has written each of `values`. `meddle` runs on the
/// client's copy between the writes.
fn after_writes<T: NetValue + Clone>(values: &[T], meddle: impl Fn(&mut T)) -> T {
    let mut sim = Sim::dedicated(Game::new("values").actor::<Holder<T>>(), 1);
    let client = sim.connect(Link::perfect().loss(0.1));
    let holder = sim.server().spawn(Holder::<T>::default());
    sim.settle();
    for value in values {
        if let Some(copy) = &mut sim.client(client).get_mut(holder).unwrap().value {
            meddle(copy);
        }
        sim.server().get_mut(holder).unwrap().set_value(Some(value.clone()));
        sim.settle();
    }
    sim.client(client).get(holder).unwrap().value.clone().expect("the value arrived")
}

fn sent<T: NetValue + Clone>(value: T) -> T {
    after_writes(&[value], |_| {})
}

#[track_caller]
fn assert_arrives<T: NetValue + Clone + PartialEq + Debug>(value: T) {
    assert_eq!(sent(value.clone()), value);
}

#[test]
fn named_tuple_and_unit_structs() {
    #[derive(NetValue, Clone, PartialEq, Debug)]
    struct Unit;
    #[derive(NetValue, Clone, PartialEq, Debug)]
    struct Pair(i8, String);
    #[derive(NetValue, Clone, PartialEq, Debug)]
    struct Named {
        r#type: Unit,
        pair: Pair,
        #[cfg(not(test))]
        absent: std::fs::File,
    }
    assert_arrives(Named { r#type: Unit, pair: Pair(-3, "three".into()) });
}

#[test]
fn every_kind_of_variant() {
    #[derive(NetValue, Clone, PartialEq, Debug)]
    enum Nothing {}
    #[derive(NetValue, Clone, PartialEq, Debug)]
    enum Single {
        Only(u8),
    }
    #[derive(NetValue, Clone, PartialEq, Debug)]
    #[repr(u16)]
    enum Order {
        Wait = 900,
        Say(String, Single) = 7,
        Go { to: Vec3, unless: Option<Nothing> } = 8,
    }
    assert_arrives(vec![
        Order::Go { to: Vec3::Y, unless: None },
        Order::Wait,
        Order::Say("halt".into(), Single::Only(4)),
    ]);
}

#[test]
fn generic_types_ask_only_what_their_fields_need() {
    trait Rules {
        type Score;
    }
    #[derive(Clone, PartialEq, Debug)]
    struct Golf;
    impl Rules for Golf {
        type Score = i16;
    }
    #[derive(NetValue, Clone, PartialEq, Debug)]
    struct Card<R: Rules, K: Eq + std::hash::Hash, const N: usize = 2> {
        #[net(range = -9..=N as i32)]
        holes: [R::Score; N],
        wins: HashMap<K, u8>,
        rival: Option<NetRef<R>>,
        #[net(skip)]
        rules: PhantomData<R>,
    }
    let wins = HashMap::from([('a', 1)]);
    let card =
        |holes| Card::<Golf, char> { holes, wins: wins.clone(), rival: None, rules: PhantomData };
    assert_eq!(sent(card([-4, 50])), card([-4, 2]));
}

#[test]
fn recursive_types() {
    #[derive(NetValue, Clone, PartialEq, Debug)]
    enum Tree<T> {
        Leaf(T),
        Twin(Box<Self>, Box<Tree<T>>),
        Wood(Vec<Grove<T>>),
    }
    #[derive(NetValue, Clone, PartialEq, Debug)]
    struct Grove<T>(BTreeMap<u8, Tree<T>>);

    let wood = Tree::Wood(vec![Grove(BTreeMap::from([(1, Tree::Leaf('b'))]))]);
    assert_arrives(Tree::Twin(Box::new(Tree::Leaf('a')), Box::new(wood)));
}

#[test]
fn ranges_take_literals_and_constants() {
    const REACH: f32 = 2.0;
    #[derive(NetValue, Clone, PartialEq, Debug)]
    struct Packed {
        #[net(range = -5_000_000_000..=5_000_000_001)]
        wide: [i64; 2],
        #[net(range = 1..=18_446_744_073_709_551_614)]
        widest: u64,
        #[net(range = 0..=10, precision = 1)]
        whole: f32,
        #[net(range = -REACH..=REACH * 2.0, precision = REACH / 8.0)]
        reach: Vec3,
        #[net(range = 0..=Self::TOP, max_len = Self::TOP as usize)]
        levels: Vec<u8>,
    }
    impl Packed {
        const TOP: u8 = 3;
    }
    let written = Packed {
        wide: [i64::MIN, i64::MAX],
        widest: u64::MAX,
        whole: 6.7,
        reach: Vec3::new(-9.0, 0.3, 9.0),
        levels: vec![2, 200],
    };
    let received = Packed {
        wide: [-5_000_000_000, 5_000_000_001],
        widest: u64::MAX - 1,
        whole: 7.0,
        reach: Vec3::new(-2.0, 0.25, 4.0),
        levels: vec![2, 3],
    };
    assert_eq!(sent(written), received);
}

#[test]
fn serde_fields() {
    #[derive(Serialize, Deserialize, Clone, PartialEq, Debug)]
    struct Foreign(String, u32);
    #[derive(NetValue, Clone, PartialEq, Debug)]
    struct Wrapper<T>(#[net(serde, max_len = 16)] T, bool);
    assert_arrives(Wrapper(Foreign("far".into(), 70_000), true));
}

#[derive(NetValue, Clone, PartialEq, Debug)]
enum Light {
    Steady(u8, #[net(skip)] u32),
    Blinking(u8, #[net(skip)] u32),
}

#[derive(NetValue, Clone, PartialEq, Debug)]
struct Lamp {
    light: Light,
    #[net(skip)]
    mesh: u32,
}

fn load_meshes(lamp: &mut Lamp) {
    let (Light::Steady(_, glow) | Light::Blinking(_, glow)) = &mut lamp.light;
    *glow = 11;
    lamp.mesh = 22;
}

#[test]
fn a_skipped_field_starts_as_its_default() {
    let received = sent(Lamp { light: Light::Steady(1, 5), mesh: 5 });
    assert_eq!(received, Lamp { light: Light::Steady(1, 0), mesh: 0 });
}

#[test]
fn a_skipped_field_survives_updates_while_its_variant_stays() {
    let lamp = |light| Lamp { light, mesh: 5 };
    let first = lamp(Light::Steady(1, 5));

    let dimmed = after_writes(&[first.clone(), lamp(Light::Steady(2, 5))], load_meshes);
    assert_eq!(dimmed, Lamp { light: Light::Steady(2, 11), mesh: 22 });

    let switched = after_writes(&[first, lamp(Light::Blinking(2, 5))], load_meshes);
    assert_eq!(switched, Lamp { light: Light::Blinking(2, 0), mesh: 22 });
}
