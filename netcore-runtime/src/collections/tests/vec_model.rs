//! Random edits of every kind, against a plain `Vec`.

use fastrand::Rng;

use super::End;
use crate::collections::batch::SLACK_BITS;
use crate::collections::{NetVec, NetVecChange, NetVecChanges};
use crate::wire::Format;

/// Makes the same edit to the list and its model.
fn edit(rng: &mut Rng, list: &mut NetVec<u32>, model: &mut Vec<u32>, alphabet: u32) {
    let len = model.len();
    let value = rng.u32(..alphabet);
    let at = rng.usize(..len.max(1));
    let other = rng.usize(..len.max(1));
    let gap = rng.usize(..=len);
    let range = at.min(other)..at.max(other);
    macro_rules! both {
        (|$it:ident| $edit:expr) => {
            assert_eq!(
                {
                    let $it = &mut *list;
                    $edit
                },
                {
                    let $it = &mut *model;
                    $edit
                }
            )
        };
    }
    match if len == 0 { rng.u8(..7) } else { rng.u8(..28) } {
        0..=2 => both!(|it| it.push(value)),
        3 | 4 => both!(|it| it.insert(gap, value)),
        5 => both!(|it| it.extend((0..value % 23).map(|n| (n * value) % alphabet))),
        6 => both!(|it| it.resize(gap + 2, value)),
        7 => both!(|it| it.pop()),
        8 | 9 => both!(|it| it.remove(0)),
        10 => both!(|it| it.remove(at)),
        11 => both!(|it| it.swap_remove(at)),
        12 | 13 => both!(|it| it[at] = value),
        14 => both!(|it| it[range.clone()].reverse()),
        15 => both!(|it| it.get_mut(at + 1).map(|item| std::mem::replace(item, value))),
        16 => both!(|it| it.swap(at, other)),
        17 => both!(|it| it.retain(|item| item % 7 != value % 7)),
        18 => both!(|it| it.retain_mut(|item| std::mem::replace(item, *item / 2) != value)),
        19 => both!(|it| it.iter_mut().step_by(3).for_each(|item| *item = value)),
        20 => both!(|it| it.drain(range.clone()).collect::<Vec<_>>()),
        21 => both!(|it| it.truncate(len - at / 4)),
        22 => both!(|it| it.sort_by(|a, b| b.cmp(a))),
        23 => both!(|it| it.last_mut().map(|item| *item = value)),
        24 => both!(|it| it.first_mut().map(|item| *item = value)),
        25 => both!(|it| *it = it.iter().copied().skip(at % 3).collect()),
        26 => both!(|it| it.clone_from(&it.iter().map(|&item| item.min(value)).collect())),
        _ => {
            list.clear();
            list.extend_from_slice(model);
        }
    }
    assert_eq!(*list, *model);
}

/// Replays `changes` on `old`, which must give `new`.
#[track_caller]
pub(super) fn assert_explains(changes: &NetVecChanges<u32>, old: &[u32], new: &[u32], seed: u64) {
    let mut replayed = old.to_vec();
    for change in changes {
        match *change {
            NetVecChange::Removed { index, value } => {
                assert_eq!((replayed.remove(index), old[index]), (value, value), "seed {seed}");
            }
            NetVecChange::Added { index } => replayed.insert(index, new[index]),
            NetVecChange::Changed { index, old } => {
                assert_ne!(old, new[index], "seed {seed}");
                assert_eq!(std::mem::replace(&mut replayed[index], new[index]), old, "seed {seed}");
            }
        }
    }
    assert_eq!(replayed, new, "seed {seed}");
}

#[test]
fn a_client_follows_any_edits_and_is_told_the_net_change() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let alphabet = [2, 5, 100_000][seed as usize % 3];
        let mut model: Vec<u32> = (0..rng.usize(..40)).map(|_| rng.u32(..alphabet)).collect();
        let (mut server, mut client) = End::pair(NetVec::from(model.clone()));
        let mut notified = model.clone();
        let mut spare = server.value.clone();
        for _ in 0..60 {
            let before = model.clone();
            for _ in 0..rng.usize(..5) {
                edit(rng, &mut server.value, &mut model, alphabet);
            }
            if rng.u8(..12) == 0 {
                std::mem::swap(&mut server.value, &mut spare);
                model = server.value.to_vec();
            }
            let batch = server.capture().unwrap();
            assert_eq!(batch.is_some(), before != model, "seed {seed}");
            assert_eq!(Ok(server.whole()), server.encoded(&Format::PLAIN), "seed {seed}");

            let Some(batch) = batch else { continue };
            assert!(batch.len() <= server.whole().len() + SLACK_BITS, "seed {seed}");
            if rng.u8(..8) == 0 {
                client.apply_whole(server.whole().reader()).unwrap();
            } else {
                client.apply_batch(batch.reader()).unwrap();
            }
            assert_eq!(client.value, model, "seed {seed}");
            assert_explains(&client.changes, &notified, &model, seed);
            if rng.u8(..3) == 0 {
                client.take_changes();
                notified.clone_from(&model);
                if rng.bool() {
                    edit(rng, &mut client.value, &mut notified, alphabet);
                }
            }
        }
    }
}

#[test]
fn many_edits_between_captures_overflow_the_journal_and_lose_nothing() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let alphabet = [3, 1 << 30][seed as usize % 2];
        let old: Vec<u32> = (0..5000).map(|_| rng.u32(..alphabet)).collect();
        let (mut server, mut client) = End::pair(NetVec::from(old.clone()));
        for _ in 0..[100, 700, 6000][seed as usize % 3] {
            let list = &mut server.value;
            let value = rng.u32(..alphabet);
            let at = rng.usize(..list.len());
            match rng.u8(..3) {
                0 => list.insert(at, value),
                1 => drop(list.remove(at)),
                _ => list[at] = value,
            }
        }
        server.send_to(&mut client);
        assert_eq!(client.value, server.value, "seed {seed}");
        assert_explains(&client.changes, &old, &server.value, seed);
    }
}

#[test]
fn values_swapped_between_two_mirrors_arrive() {
    let (mut a, mut a_client) = End::pair(NetVec::from([1_u32, 2, 3]));
    let (mut b, mut b_client) = End::pair(NetVec::from([4, 5, 6]));
    for round in 0..8 {
        std::mem::swap(&mut a.value, &mut b.value);
        a.value[0] += 10;
        a.send_to(&mut a_client);
        assert_eq!(a_client.value, a.value);
        // One of them sleeps through some of the swaps.
        if round % 3 == 0 {
            b.send_to(&mut b_client);
            assert_eq!(b_client.value, b.value);
        }
    }
}

#[test]
fn a_panic_in_retain_loses_no_write() {
    let (mut server, mut client) = End::pair(NetVec::from([1_u32, 2, 3, 4]));
    let retain = || server.value.retain(|&item| 12 / (4 - item) != 4);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(retain)).is_err());
    server.send_to(&mut client);
    assert_eq!(client.value, server.value);
}

#[test]
fn elements_of_no_size_are_counted() {
    let (mut server, mut client) = End::pair(NetVec::from([(); 3]));
    server.value.insert(0, ());
    server.value[1] = ();
    server.value.push(());
    server.value.remove(2);
    server.send_to(&mut client);
    assert_eq!(client.value.len(), 4);
}
