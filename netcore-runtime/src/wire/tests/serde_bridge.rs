use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::IpAddr;

use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use super::{any_u64, decode, encode, encode_via, sent_via};
use crate::limits::Limit;
use crate::wire::{DecodeError, Decoder, EncodeError, Format, Serde, Via};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Marker;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Wrapped(Option<Box<Tree>>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Scalars(char, i128, u16, String, IpAddr, std::ffi::CString, Marker, ());

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Tree {
    Leaf,
    One(Box<Tree>),
    Pair(i64, Wrapped),
    Named { children: Vec<Tree>, by_key: BTreeMap<u8, Tree> },
    Scalars(Scalars),
}

fn tree(rng: &mut Rng, depth: u32) -> Tree {
    let n = any_u64(rng);
    match if depth == 0 { 0 } else { rng.u8(..5) } {
        0 => Tree::Leaf,
        1 => Tree::One(Box::new(tree(rng, depth - 1))),
        2 => Tree::Pair(n as i64, Wrapped(rng.bool().then(|| Box::new(tree(rng, depth - 1))))),
        3 => Tree::Named {
            children: (0..n % 4).map(|_| tree(rng, depth - 1)).collect(),
            by_key: (0..n % 3).map(|_| (rng.u8(..), tree(rng, depth - 1))).collect(),
        },
        _ => {
            let address = n.to_le_bytes().map(u16::from).into();
            let text = n.to_string();
            let char = rng.char(..);
            Tree::Scalars(Scalars(char, n.into(), n as u16, text, address, c"c".into(), Marker, ()))
        }
    }
}

fn refusal<T: Serialize + DeserializeOwned>(value: &T) -> Option<EncodeError> {
    encode_via::<T, Serde>(value, &Format::PLAIN).err()
}

fn bytes_of<T: Serialize + DeserializeOwned>(value: &T) -> Vec<u8> {
    decode(encode_via::<T, Serde>(value, &Format::PLAIN).unwrap().reader(), &Format::PLAIN).unwrap()
}

fn receive<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    let bits = encode(&bytes.to_vec(), &Format::PLAIN).unwrap();
    Serde::decode(&mut Decoder::new(bits.reader()), &Format::PLAIN)
}

#[test]
fn values_travel_as_postcard_and_only_whole() {
    for seed in 0..500 {
        let value = tree(&mut Rng::with_seed(seed), 5);
        let bytes = bytes_of(&value);
        assert_eq!(bytes, postcard::to_allocvec(&value).unwrap(), "seed {seed}");
        assert_eq!(sent_via::<_, Serde>(&value, &Format::PLAIN), value, "seed {seed}");
        for len in 0..bytes.len() {
            assert!(receive::<Tree>(&bytes[..len]).is_err(), "seed {seed}");
        }
        assert!(receive::<Tree>(&[&bytes[..], &[0]].concat()).is_err(), "seed {seed}");
    }
}

#[test]
fn nesting_ends_at_128_on_both_sides() {
    let nested = |depth| (0..depth).fold(Tree::Leaf, |tree, _| Tree::One(Box::new(tree)));
    assert_eq!(sent_via::<_, Serde>(&nested(128), &Format::PLAIN), nested(128));
    assert_eq!(refusal(&nested(129)), Some(EncodeError::TooDeep));
    assert_eq!(receive::<Tree>(&vec![1; 1 << 20]), Err(DecodeError::Exceeded(Limit::ValueDepth)));

    let very_deep = nested(200_000);
    assert_eq!(refusal(&very_deep), Some(EncodeError::TooDeep));
    // Dropping it would recurse too.
    std::mem::forget(very_deep);
}

#[test]
fn lengths_cannot_ask_for_much_work_or_memory() {
    let over = Some(DecodeError::Exceeded(Limit::ValueMemory));
    assert_eq!(receive::<Vec<()>>(&postcard::to_allocvec(&u32::MAX).unwrap()).err(), over);
    assert_eq!(refusal(&Vec::from([(); usize::MAX])), Some(EncodeError::TooLarge));
    assert_eq!(refusal(&vec![(); 5000]), Some(EncodeError::TooLarge));
    assert_eq!(refusal(&vec![(); 1000]), None);

    type Bulky = Option<[[u64; 32]; 32]>;
    let nones = bytes_of(&vec![None::<u8>; 10_000]);
    assert_eq!(receive::<Vec<Bulky>>(&nones).err(), over);
    assert_eq!(receive::<Vec<Box<Bulky>>>(&nones).err(), over);
    assert_eq!(refusal(&vec![Box::new(Bulky::None); 10_000]), Some(EncodeError::TooLarge));
    // A map of one entry allocates room for eleven.
    let maps = bytes_of(&vec![BTreeMap::from([(0_u8, None::<u8>)]); 1000]);
    assert_eq!(receive::<Vec<BTreeMap<u8, Bulky>>>(&maps).err(), over);
    assert_eq!(refusal(&"x".repeat(5 << 20)), Some(EncodeError::TooLarge));
}

#[test]
fn the_sender_refuses_what_cannot_be_read_back() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
    }

    assert_eq!(refusal(&Untagged::Number(1)), Some(EncodeError::Serde));
    let too_long = encode_via::<_, Serde>(&"abc".to_string(), &Format::PLAIN.max_len(3));
    assert_eq!(too_long, Err(EncodeError::TooLong { len: 4, max: 3 }));
}

#[test]
fn hash_tables_are_sorted_and_other_maps_keep_their_order() {
    let table = || -> HashMap<u32, HashSet<u32>> {
        (0..50).map(|key| (key, HashSet::from([key, 7, 300]))).collect()
    };
    assert_eq!(bytes_of(&table()), bytes_of(&table()));
    assert_eq!(sent_via::<_, Serde>(&table(), &Format::PLAIN), table());

    #[derive(Debug, PartialEq, Deserialize)]
    struct Ordered(Vec<(u8, u8)>);

    impl Serialize for Ordered {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0.iter().copied())
        }
    }

    let ordered = Ordered(vec![(9, 1), (2, 2), (5, 3)]);
    assert_eq!(sent_via::<_, Serde>(&ordered, &Format::PLAIN), ordered);
}
