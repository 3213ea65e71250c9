//! At each limit both ends accept a value, and just past it both refuse.

use std::collections::BTreeSet;

use super::{Chain, decode, encode, sent};
use crate::limits::Limit;
use crate::wire::{
    BitReader, BitWriter, DecodeError, EncodeError, Format, LENGTH_ORDER, MAX_DECODED_BYTES,
    MAX_VALUE_BYTES,
};

#[test]
fn max_len_holds_for_the_outermost_container() {
    let format = Format::PLAIN.max_len(2);
    let words = |count| vec!["longer than two".to_string(); count];
    assert_eq!(sent(&words(2), &format), words(2));
    assert_eq!(encode(&words(3), &format), Err(EncodeError::TooLong { len: 3, max: 2 }));
    let unchecked = encode(&words(3), &Format::PLAIN).unwrap();
    let refused = decode::<Vec<String>>(unchecked.reader(), &format);
    assert_eq!(refused, Err(DecodeError::OverLimit("a value's length")));
}

#[test]
fn nesting_ends_at_128() {
    assert_eq!(sent(&Chain::with_boxes(128), &Format::PLAIN), Chain::with_boxes(128));
    assert_eq!(encode(&Chain::with_boxes(129), &Format::PLAIN), Err(EncodeError::TooDeep));
    let one_too_many = [[255; 16].as_slice(), &[1]].concat();
    let refused = decode::<Chain>(BitReader::new(&one_too_many), &Format::PLAIN);
    assert_eq!(refused, Err(DecodeError::Exceeded(Limit::ValueDepth)));
}

#[test]
fn the_wire_size_ends_at_4_mib() {
    // The length takes 42 bits.
    let largest = vec![1_u8; MAX_VALUE_BYTES - 6];
    assert!(sent(&largest, &Format::PLAIN) == largest);
    assert_eq!(
        encode(&vec![1_u8; MAX_VALUE_BYTES - 5], &Format::PLAIN),
        Err(EncodeError::TooLarge)
    );
}

#[test]
fn few_bits_cannot_ask_for_much_memory() {
    type Bulky = Option<[u8; 4095]>;
    let most = MAX_DECODED_BYTES / size_of::<Bulky>();
    assert_eq!(sent(&vec![Bulky::None; most], &Format::PLAIN).len(), most);
    assert_eq!(encode(&vec![Bulky::None; most + 1], &Format::PLAIN), Err(EncodeError::TooLarge));

    let over = Some(DecodeError::Exceeded(Limit::ValueMemory));
    let nones = encode(&vec![None::<u8>; most + 1], &Format::PLAIN).unwrap();
    assert_eq!(decode::<Vec<Bulky>>(nones.reader(), &Format::PLAIN).err(), over);
    let sets = encode(&vec![vec![None::<u8>]; most / 8], &Format::PLAIN).unwrap();
    assert_eq!(decode::<Vec<BTreeSet<Bulky>>>(sets.reader(), &Format::PLAIN).err(), over);
}

#[test]
fn a_length_needs_a_bit_for_each_element() {
    let mut length = BitWriter::default();
    length.write_small(1 << 20, LENGTH_ORDER);
    assert_eq!(decode::<Vec<()>>(length.reader(), &Format::PLAIN), Err(DecodeError::Truncated));
}
