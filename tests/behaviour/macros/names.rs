//! The core of the API, as a program that has only the prelude writes it.

use std::fmt::Debug;
use std::hash::Hash;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link};

fn is_plain<T: Copy + Eq + Debug>() {}
fn is_key<T: Copy + Eq + Hash + Debug>() {}
fn is_value<T: NetValue>() {}

/// Implements no trait at all.
struct Bare;

const _: [fn(); 14] = [
    is_key::<NetRef<Bare>>,
    is_key::<NetId>,
    is_plain::<ConnectionId>,
    is_plain::<PlayerId>,
    is_plain::<ClientId>,
    is_plain::<Cond>,
    is_plain::<Dormancy>,
    is_plain::<NetRole>,
    is_plain::<NetMode>,
    is_plain::<EndPlay>,
    is_plain::<Dispatch>,
    is_plain::<Phase>,
    is_plain::<Direction>,
    is_value::<(Vec2, Vec3, Quat, NetId, NetRef<PlayerController>)>,
];

const _: fn(&Link) -> Link = |link| *link;

#[test]
fn a_net_vec_reads_as_a_slice_and_edits_as_a_vec() {
    let mut list: NetVec<u8> = [1, 2].into_iter().collect();
    list.push(4);
    list.insert(2, 3);
    assert_eq!(list.remove(0), 1);
    list[0] = 9;
    let slice: &[u8] = &list;
    assert_eq!(slice, [9, 3, 4]);
    list.clear();
    assert_eq!(list, NetVec::<u8>::default());
}

#[test]
fn a_net_map_has_the_signatures_of_a_standard_map() {
    let mut map: NetMap<String, u8> = [("a".to_owned(), 1)].into_iter().collect();
    assert_eq!([map.insert("b".into(), 2), map.insert("a".into(), 3)], [None, Some(1)]);
    *map.get_mut("b").unwrap() += 5;
    assert_eq!((map.get("b"), map.get("c"), map.len()), (Some(&7), None, 2));
    assert!(map.iter().map(|(key, &value)| (key.as_str(), value)).eq([("a", 3), ("b", 7)]));
    assert_eq!([map.remove("a"), map.remove("a")], [Some(3), None]);
    assert_eq!(NetMap::<u8, u8>::default().len(), 0);
}
