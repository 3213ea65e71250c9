//! What edits cost in bits, and in elements looked at.

use super::{End, ITEMS_CODED, Item, item};
use crate::collections::{NetMap, NetVec};

fn long_list() -> NetVec<Item> {
    (0..10_000).map(item).collect()
}

#[test]
fn one_edit_of_a_long_list_takes_a_few_bytes_and_looks_at_few_elements() {
    let edits: [fn(&mut NetVec<Item>); 8] = [
        |list| list[7000] = item(1),
        |list| list[20].value += 1,
        |list| list.push(item(2)),
        |list| list.truncate(list.len() - 1),
        |list| _ = list.remove(0),
        |list| _ = list.remove(5000),
        |list| list.insert(5000, item(3)),
        |list| _ = list.swap_remove(100),
    ];
    let (mut server, mut client) = End::pair(long_list());
    for (number, edit) in edits.iter().enumerate().cycle().take(24) {
        edit(&mut server.value);
        ITEMS_CODED.set(0);
        assert!(server.send_to(&mut client) <= 96, "edit {number}");
        assert!(ITEMS_CODED.get() <= 5, "edit {number}");
        assert_eq!(client.value, server.value);
        client.take_changes();
    }
}

#[test]
fn one_edit_of_a_large_map_takes_a_few_bytes_and_looks_at_few_elements() {
    let edits: [fn(&mut NetMap<u32, Item>); 4] = [
        |map| _ = map.insert(7000, item(1)),
        |map| _ = map.insert(70_000, item(1)),
        |map| map.get_mut(&5).unwrap().value += 1,
        |map| _ = map.remove(&9000),
    ];
    let (mut server, mut client) = End::pair((0..10_000).map(|key| (key, item(key))).collect());
    for (number, edit) in edits.iter().enumerate() {
        edit(&mut server.value);
        ITEMS_CODED.set(0);
        assert!((1..=48).contains(&server.send_to(&mut client)), "edit {number}");
        assert!(ITEMS_CODED.get() <= 5, "edit {number}");
        assert_eq!(client.value, server.value);
    }
}

#[test]
fn an_untouched_collection_is_not_looked_at() {
    let (mut list, _) = End::pair(long_list());
    let (mut map, _) = End::pair(NetMap::from([(1_u8, item(1))]));
    ITEMS_CODED.set(0);
    assert_eq!((list.capture(), map.capture(), ITEMS_CODED.get()), (Ok(None), Ok(None), 0));
}

#[test]
fn a_queue_seldom_moves_its_elements() {
    let (mut server, mut client) = End::pair((0..1000).collect::<NetVec<u32>>());
    let mut moves = 0;
    for value in 0..10_000 {
        let seconds = [&server, &client].map(|end| end.value[1..].as_ptr());
        server.value.remove(0);
        server.value.push(value);
        server.send_to(&mut client);
        client.take_changes();
        moves += usize::from([&server, &client].map(|end| end.value.as_ptr()) != seconds);
    }
    assert_eq!(client.value, server.value);
    assert!(moves <= 24, "{moves}");
}

#[test]
fn a_new_list_costs_what_differs() {
    let (mut server, mut client) = End::pair(long_list());
    let mut next = server.value.to_vec();
    next.remove(10);
    next[4000] = item(1);
    next.insert(9000, item(2));
    server.value = next.into();
    assert!(server.send_to(&mut client) <= 160);
    assert_eq!(client.take_changes().len(), 3);

    // More edits than the journal lists, and than the search for the fewest takes on.
    let len = server.value.len();
    server.value.retain(|item| item.value % 5 != 0);
    assert!(server.send_to(&mut client) <= 2000 * 12);
    assert_eq!(client.take_changes().len(), len - server.value.len());
    assert_eq!(client.value, server.value);
}

#[test]
fn a_value_that_is_gone_before_the_capture_leaves_no_trace() {
    let batches = |secret: u32| {
        let (mut list, _) = End::pair((0..50).collect::<NetVec<u32>>());
        list.value[3] = secret;
        list.value.push(secret);
        list.value.insert(9, secret);
        list.value.retain(|&value| value != secret);
        list.value[20] = secret;
        list.value[20] = 1;
        let (mut map, _) = End::pair((0..50).map(|key| (key, 0)).collect::<NetMap<u32, u32>>());
        map.value.extend([(secret, secret), (1, secret), (1, 1)]);
        map.value.remove(&secret);
        (list.capture().unwrap().unwrap(), map.capture().unwrap().unwrap())
    };
    assert_eq!(batches(0xdead_beef), batches(77));
}
