//! What a `NetMap`'s notify is told: the net change since it last ran, however many batches that
//! took. So the list of changes is never longer than the old and the new map together.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::{fmt, slice, vec};

use crate::collections::element::ElementEncoder;
use crate::wire::Via;

/// One difference between a [`NetMap`](super::NetMap) and what it was before.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetMapChange<K, V> {
    /// A key is new.
    Added {
        /// The key, whose value is in the map.
        key: K,
    },
    /// A key has a new value, or an object that the key or its value refers to has arrived.
    Changed {
        /// The key, whose new value is in the map.
        key: K,
        /// Its value before. Its `#[net(skip)]` fields have moved to the new value.
        old: V,
    },
    /// A key is gone.
    Removed {
        /// The key.
        key: K,
        /// Its value before, with its `#[net(skip)]` fields.
        value: V,
    },
}

impl<K, V> NetMapChange<K, V> {
    /// The key that this is about.
    pub fn key(&self) -> &K {
        let (Self::Added { key } | Self::Changed { key, .. } | Self::Removed { key, .. }) = self;
        key
    }
}

/// How a [`NetMap`](super::NetMap) differs from what it was before. Its notify can take this.
///
/// It reads as a slice of [`NetMapChange`], in the order of the keys and with at most one for each.
#[derive(Clone)]
pub struct NetMapChanges<K, V> {
    changes: Vec<NetMapChange<K, V>>,
    /// Whether some `Changed` stands for an arrival, and so must stay though its value is the same.
    has_resolved: bool,
}

impl<K: Ord, V> NetMapChanges<K, V> {
    /// Merges in the `steps`, ascending by key, that led to `entries`.
    pub(super) fn note<W: Via<V>>(
        &mut self,
        steps: Vec<NetMapChange<K, V>>,
        entries: &mut BTreeMap<K, V>,
    ) {
        let has_resolved = self.has_resolved;
        let mut element_encoder = ElementEncoder::<V, W>::new();
        self.merge(steps, |earlier, step| match (earlier, step) {
            (NetMapChange::Added { .. }, NetMapChange::Removed { .. }) => None,
            (added @ NetMapChange::Added { .. }, _) => Some(added),
            (
                NetMapChange::Changed { mut old, .. }
                | NetMapChange::Removed { value: mut old, .. },
                NetMapChange::Removed { key, mut value },
            ) => {
                W::keep_local(&mut old, &mut value);
                Some(NetMapChange::Removed { key, value: old })
            }
            (NetMapChange::Removed { key, value: mut old }, _) => {
                let value = entries.get_mut(&key)?;
                W::keep_local(value, &mut old);
                let stays = has_resolved || !element_encoder.same(value, &old);
                stays.then_some(NetMapChange::Changed { key, old })
            }
            (NetMapChange::Changed { key, old }, _) => {
                let stays = has_resolved || !element_encoder.same(entries.get(&key)?, &old);
                stays.then_some(NetMapChange::Changed { key, old })
            }
        });
    }

    /// Notes entries, ascending by key, as changed unless they are noted already.
    pub(super) fn note_resolved(&mut self, entries: impl Iterator<Item = (K, V)>) {
        let steps: Vec<_> = entries.map(|(key, old)| NetMapChange::Changed { key, old }).collect();
        self.has_resolved |= !steps.is_empty();
        self.merge(steps, |earlier, _| Some(earlier));
    }

    fn merge(
        &mut self,
        steps: Vec<NetMapChange<K, V>>,
        mut combine: impl FnMut(NetMapChange<K, V>, NetMapChange<K, V>) -> Option<NetMapChange<K, V>>,
    ) {
        let Some(first) = steps.first() else { return };
        let before = self.changes.partition_point(|change| change.key() < first.key());
        let mut earlier = self.changes.split_off(before).into_iter().peekable();
        for step in steps {
            let passed = std::iter::from_fn(|| earlier.next_if(|next| next.key() < step.key()));
            self.changes.extend(passed);
            self.changes.extend(match earlier.next_if(|next| next.key() == step.key()) {
                Some(earlier) => combine(earlier, step),
                None => Some(step),
            });
        }
        self.changes.extend(earlier);
    }
}

impl<K, V> Default for NetMapChanges<K, V> {
    fn default() -> Self {
        Self { changes: Vec::new(), has_resolved: false }
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for NetMapChanges<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changes.fmt(f)
    }
}

impl<K, V> Deref for NetMapChanges<K, V> {
    type Target = [NetMapChange<K, V>];

    fn deref(&self) -> &Self::Target {
        &self.changes
    }
}

impl<K, V> IntoIterator for NetMapChanges<K, V> {
    type Item = NetMapChange<K, V>;
    type IntoIter = vec::IntoIter<NetMapChange<K, V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.changes.into_iter()
    }
}

impl<'a, K, V> IntoIterator for &'a NetMapChanges<K, V> {
    type Item = &'a NetMapChange<K, V>;
    type IntoIter = slice::Iter<'a, NetMapChange<K, V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
