//! Writes what arrived into a client's map, and notes how that differs from what it held.

use std::any::Any;
use std::collections::BTreeMap;

use super::pair::{Key, PairVia};
use super::{NetMapChange, NetMapChanges};
use crate::collections::WRONG_TYPE;
use crate::collections::element::ElementEncoder;
use crate::wire::{NetId, Via};

pub(super) fn note_ids<K: Key, V, W: PairVia<K, V>>(
    values: &BTreeMap<K, Option<V>>,
    ids: Option<&mut Vec<NetId>>,
) {
    let Some(ids) = ids else { return };
    let mut key_encoder = ElementEncoder::<K, W::Keys>::new();
    let mut value_encoder = ElementEncoder::<V, W::Values>::new();
    for (key, value) in values {
        ids.extend(key_encoder.ids(key));
        if let Some(value) = value {
            ids.extend(value_encoder.ids(value));
        }
    }
}

/// Gives each key its value, or for `None` removes it.
pub(super) fn write<K: Key, V: 'static, W: Via<V>>(
    entries: &mut BTreeMap<K, V>,
    values: BTreeMap<K, Option<V>>,
    changes: Option<&mut dyn Any>,
) {
    let mut steps = Vec::new();
    let mut element_encoder = ElementEncoder::<V, W>::new();
    let noting = changes.is_some();
    for (key, value) in values {
        // The key is replaced too, as keys that are equal need not be identical.
        let step = match (value, entries.remove_entry(&key)) {
            (Some(mut value), Some((held, mut old))) => {
                W::keep_local(&mut value, &mut old);
                let differs = noting && !element_encoder.same(&value, &old);
                entries.insert(key, value);
                differs.then_some(NetMapChange::Changed { key: held, old })
            }
            (Some(value), None) => {
                entries.insert(key.clone(), value);
                Some(NetMapChange::Added { key })
            }
            (None, held) => held.map(|(key, value)| NetMapChange::Removed { key, value }),
        };
        steps.extend(step.filter(|_| noting));
    }
    if let Some(changes) = changes {
        changes.downcast_mut::<NetMapChanges<K, V>>().expect(WRONG_TYPE).note::<W>(steps, entries);
    }
}
