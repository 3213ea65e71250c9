//! Random edits of every kind, against a plain `BTreeMap`.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::End;
use crate::collections::batch::SLACK_BITS;
use crate::collections::{NetMap, NetMapChange};
use crate::wire::Format;

type Model = BTreeMap<String, u8>;

/// Makes the same edit to the map and its model.
fn edit(rng: &mut Rng, map: &mut NetMap<String, u8>, model: &mut Model) {
    let key = rng.u8(..24).to_string();
    let value = rng.u8(..3);
    let many = (0..rng.u8(..60)).map(|key| (key.to_string(), value));
    macro_rules! both {
        (|$it:ident| $edit:expr) => {
            assert_eq!(
                {
                    let $it = &mut *map;
                    $edit
                },
                {
                    let $it = &mut *model;
                    $edit
                }
            )
        };
    }
    match rng.u8(..20) {
        0..=4 => both!(|it| it.insert(key.clone(), value)),
        5..=7 => both!(|it| it.remove(key.as_str())),
        8 | 9 => both!(|it| it.get_mut(key.as_str()).map(|held| *held = value)),
        10 => both!(|it| *it.entry(key.clone()).or_default() ^= 1),
        11 => both!(|it| it.pop_first()),
        12 => both!(|it| it.pop_last()),
        13 => both!(|it| it.retain(|_, held| std::mem::take(held) != value)),
        14 => both!(|it| it.values_mut().take(2).for_each(|held| *held = value)),
        15 => both!(|it| it.iter_mut().skip(9).for_each(|(_, held)| *held = value)),
        16 => both!(|it| it.extend(many.clone())),
        17 => both!(|it| many.clone().filter_map(|(key, _)| it.remove_entry(&key)).count()),
        18 => both!(|it| *it = it.clone().into_iter().skip(1).collect()),
        _ => {
            map.clear();
            map.extend(model.clone());
        }
    }
    assert_eq!(**map, *model);
}

fn differences(old: &Model, new: &Model) -> Vec<NetMapChange<String, u8>> {
    let keys: Model = old.clone().into_iter().chain(new.clone()).collect();
    let change = |key: String| match (old.get(&key).copied(), new.get(&key).copied()) {
        (old, new) if old == new => None,
        (None, _) => Some(NetMapChange::Added { key }),
        (Some(value), None) => Some(NetMapChange::Removed { key, value }),
        (Some(old), _) => Some(NetMapChange::Changed { key, old }),
    };
    keys.into_keys().filter_map(change).collect()
}

#[test]
fn a_client_follows_any_edits_and_is_told_the_net_change() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (mut server, mut client) = End::pair(NetMap::new());
        let mut model = Model::new();
        let mut notified = Model::new();
        let mut spare = NetMap::new();
        for _ in 0..60 {
            let before = model.clone();
            for _ in 0..rng.usize(..5) {
                edit(rng, &mut server.value, &mut model);
            }
            if rng.u8(..12) == 0 {
                std::mem::swap(&mut server.value, &mut spare);
                model.clone_from(&server.value);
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
            assert_eq!(*client.value, model, "seed {seed}");
            assert_eq!(client.changes[..], differences(&notified, &model), "seed {seed}");
            if rng.u8(..3) == 0 {
                client.take_changes();
                notified.clone_from(&model);
                if rng.bool() {
                    edit(rng, &mut client.value, &mut notified);
                }
            }
        }
    }
}
