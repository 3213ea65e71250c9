//! What a client is told and keeps: local fields, references and rounding.

use super::{End, Item, item};
use crate::collections::{NetMap, NetMapChange, NetVec, NetVecChange};
use crate::wire::{BitWriter, Encoder, Format, NetId, Slot};

fn id(slot: u32) -> NetId {
    NetId::first(Slot(slot))
}

fn pairs(list: &[Item]) -> Vec<(u32, u32)> {
    list.iter().map(|item| (item.value, item.local)).collect()
}

#[test]
fn local_fields_stay_with_their_elements() {
    let (mut server, mut client) = End::pair((1..=4).map(item).collect::<NetVec<_>>());
    for item in client.value.iter_mut() {
        item.local = item.value * 10;
    }
    server.value[1].value = 7;
    server.send_to(&mut client);
    server.value.remove(1);
    server.value[1].value = 8;
    server.value.pop();
    server.value.push(item(9));
    server.send_to(&mut client);
    assert_eq!(pairs(&client.value), [(1, 10), (8, 30), (9, 0)]);
    let expected = [
        NetVecChange::Removed { index: 3, value: Item { value: 4, local: 40 } },
        NetVecChange::Removed { index: 1, value: Item { value: 2, local: 20 } },
        NetVecChange::Changed { index: 1, old: item(3) },
        NetVecChange::Added { index: 2 },
    ];
    assert_eq!(client.take_changes()[..], expected);

    server.value.insert(0, item(5));
    server.value[2].value = 6;
    server.capture().unwrap();
    client.apply_whole(server.whole().reader()).unwrap();
    assert_eq!(pairs(&client.value), [(5, 0), (1, 10), (6, 30), (9, 0)]);
    let expected =
        [NetVecChange::Added { index: 0 }, NetVecChange::Changed { index: 2, old: item(8) }];
    assert_eq!(client.changes[..], expected);
}

#[test]
fn local_fields_stay_with_their_keys() {
    let (mut server, mut client) = End::pair(NetMap::from([(1_u8, item(1)), (2, item(2))]));
    for item in client.value.values_mut() {
        item.local = item.value * 10;
    }
    server.value.extend([(1, item(5)), (2, item(6))]);
    server.send_to(&mut client);
    server.value.remove(&2);
    server.send_to(&mut client);
    assert_eq!(client.value, NetMap::from([(1, Item { value: 5, local: 10 })]));
    let removed = NetMapChange::Removed { key: 2, value: Item { value: 2, local: 20 } };
    assert_eq!(client.changes[..], [NetMapChange::Changed { key: 1, old: item(1) }, removed]);
}

#[test]
fn an_edit_that_the_client_predicted_is_no_news() {
    let edits: [fn(&mut NetVec<u32>); 2] = [|list| list.push(4), |list| list[0] = 9];
    let (mut server, mut client) = End::pair(NetVec::from([1, 2, 3]));
    for edit in edits {
        edit(&mut server.value);
        edit(&mut client.value);
        assert!(server.send_to(&mut client) > 0);
        assert_eq!(client.value, server.value);
        assert!(client.changes.is_empty());
    }
}

#[test]
fn elements_are_rounded_and_a_write_within_a_step_is_free_or_taken_back() {
    let format = Format::PLAIN.range((0.0, 10.0), (0, 10)).precision(0.5);
    let mut server = End::new(NetVec::from([1.1_f32, 2.0]), format);
    let mut client = End::new(NetVec::new(), format);
    server.send_to(&mut client);
    server.value[0] = 0.9;
    assert_eq!(server.send_to(&mut client), 0);
    client.value[0] = 1.01;
    server.value[1] = 99.0;
    server.send_to(&mut client);
    assert_eq!(client.value, [1.0, 10.0]);
}

#[test]
fn a_capture_gathers_the_ids_and_clamps_of_all_elements() {
    let format = Format::PLAIN.range((0.0, 10.0), (0, 10));
    let mut server = End::new(NetVec::from([(id(1), 99_u8), (id(2), 0)]), format);
    let mut scratch = Encoder::default();
    let mut batch = BitWriter::default();
    server.shadow.capture(&mut server.value, &mut scratch, &mut batch).unwrap();
    assert_eq!((&scratch.refs[..], scratch.clamped), (&[id(1), id(2)][..], true));
    server.shadow.capture(&mut server.value, &mut scratch, &mut batch).unwrap();
    assert_eq!((&scratch.refs[..], scratch.clamped), (&[][..], false));
}

#[test]
fn elements_whose_target_arrives_are_reported_once() {
    let (mut server, mut client) = End::pair(NetVec::from([id(1), id(2), id(3)]));
    server.value.insert(0, id(4));
    server.send_to(&mut client);
    assert_eq!(client.ids, [id(1), id(2), id(3), id(4)]);
    for _ in 0..2 {
        client.shadow.touch(&client.value, &[id(2), id(4)], &mut client.changes);
    }
    let expected =
        [NetVecChange::Added { index: 0 }, NetVecChange::Changed { index: 2, old: id(2) }];
    assert_eq!(client.changes[..], expected);

    let (_, mut client) = End::pair(NetMap::from([1, 3, 5].map(|n| (id(n), id(n + 1)))));
    assert_eq!(client.ids, [1, 2, 3, 4, 5, 6].map(id));
    for _ in 0..2 {
        client.shadow.touch(&client.value, &[id(1), id(6)], &mut client.changes);
    }
    let expected = [1, 5].map(|n| NetMapChange::Changed { key: id(n), old: id(n + 1) });
    assert_eq!(client.changes[..], expected);
}

#[test]
fn a_client_that_built_the_same_list_can_follow_batches() {
    let built = || End::new((0..100).collect::<NetVec<u32>>(), Format::PLAIN);
    let mut server = built();
    let mut client = built();
    server.capture().unwrap();
    client.capture().unwrap();
    server.value[50] = 0;
    server.send_to(&mut client);
    assert_eq!(client.value, server.value);
    assert_eq!(client.changes[..], [NetVecChange::Changed { index: 50, old: 50 }]);
}
