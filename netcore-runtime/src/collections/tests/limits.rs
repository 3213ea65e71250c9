//! A collection that grows edit by edit meets the same limits, on both ends, as one sent whole.

use super::{End, Item};
use crate::collections::{NetMap, NetVec};
use crate::limits::Limit;
use crate::wire::{DecodeError, EncodeError, Format};

#[test]
fn a_list_over_its_max_len_is_withheld_until_it_fits() {
    let format = Format::PLAIN.max_len(3);
    let mut server = End::new(NetVec::from([1_u8, 2, 3]), format);
    let mut client = End::new(NetVec::new(), format);
    server.send_to(&mut client);
    let whole = server.whole();
    server.value[1] = 9;
    server.value.push(4);
    assert_eq!(server.capture(), Err(EncodeError::TooLong { len: 4, max: 3 }));
    assert_eq!(server.whole(), whole);
    server.value.remove(0);
    server.send_to(&mut client);
    assert_eq!(client.value, [9, 3, 4]);
}

#[test]
fn batches_cannot_grow_a_collection_past_its_max_len() {
    let format = Format::PLAIN.max_len(20);
    let refused = DecodeError::OverLimit("a value's length");
    let mut list = (End::new(NetVec::new(), Format::PLAIN), End::new(NetVec::<u8>::new(), format));
    let mut map =
        (End::new(NetMap::new(), Format::PLAIN), End::new(NetMap::<u8, u8>::new(), format));
    for value in 0..=20_u8 {
        let expected = if value < 20 { Ok(()) } else { Err(refused) };
        list.0.value.push(value);
        assert_eq!(list.1.apply_batch(list.0.capture().unwrap().unwrap().reader()), expected);
        map.0.value.insert(value, value);
        assert_eq!(map.1.apply_batch(map.0.capture().unwrap().unwrap().reader()), expected);
    }
    assert_eq!(list.1.apply_whole(list.0.whole().reader()), Err(refused));
    assert_eq!(map.1.apply_whole(map.0.whole().reader()), Err(refused));
    assert_eq!((list.1.value.len(), map.1.value.len()), (20, 20));
}

#[test]
fn the_total_ends_at_4_mib() {
    let (mut server, mut client) = End::pair(NetVec::new());
    for _ in 0..3 {
        server.value.push(vec![0_u8; 1 << 20]);
        server.send_to(&mut client);
    }
    server.value.push(vec![0; 1 << 20]);
    assert_eq!(server.capture(), Err(EncodeError::TooLarge));
    assert_eq!(server.encoded(&Format::PLAIN), Err(EncodeError::TooLarge));

    // A sender that claims to have less.
    let (mut other, _) = End::pair(NetVec::from([vec![], vec![], vec![1_u8; 100]]));
    other.value.push(vec![0; 1 << 20]);
    let refused = client.apply_batch(other.capture().unwrap().unwrap().reader());
    assert_eq!(refused, Err(DecodeError::Exceeded(Limit::ValueBytes)));
}

#[test]
fn memory_is_counted_across_batches() {
    type Bulky = Vec<Option<[u8; 4095]>>;
    let (mut server, mut client) = End::pair(NetVec::<Bulky>::new());
    let (mut slim, _) = End::pair(NetVec::<Vec<Option<u8>>>::new());
    for count in 1..=4 {
        server.value.push(vec![None; 4096]);
        slim.value.push(vec![None; 4096]);
        assert_eq!(server.capture().is_ok(), count < 4);
        assert_eq!(server.encoded(&Format::PLAIN).is_ok(), count < 4);
        assert_eq!(
            client.apply_batch(slim.capture().unwrap().unwrap().reader()).is_ok(),
            count < 4
        );
    }
}

#[test]
fn tiny_elements_count_with_their_mirror() {
    let mut server = End::new(NetVec::from(vec![false; 2_000_000]), Format::PLAIN);
    assert_eq!(server.capture(), Err(EncodeError::TooLarge));
    assert_eq!(server.encoded(&Format::PLAIN), Err(EncodeError::TooLarge));
}

#[test]
fn a_key_that_would_not_arrive_exactly_is_refused() {
    let keys = [1, 2].map(|local| (Item { value: 1, local }, true));
    let mut server = End::new(NetMap::from(keys), Format::PLAIN);
    assert_eq!(server.capture(), Err(EncodeError::InexactKey));
    assert_eq!(server.encoded(&Format::PLAIN), Err(EncodeError::InexactKey));
}
