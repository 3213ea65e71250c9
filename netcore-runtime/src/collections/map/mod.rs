//! The map that travels as edits. Every method that writes tells the journal which key.

mod changes;
mod field;
mod journal;
mod pair;
mod receive;
mod shadow;
mod std_traits;

use std::borrow::Borrow;
use std::collections::{BTreeMap, btree_map};

pub use changes::{NetMapChange, NetMapChanges};
use journal::MapJournal;

/// A replicated map that sends only the entries that changed.
///
/// It reads as a [`BTreeMap`], so every machine iterates it in the order of its keys, and is
/// written like one. Keys must be `Clone`, and travel exactly: `range` and `precision` apply to
/// the values.
///
/// Its notify can take a [`NetMapChanges`].
///
/// ```
/// # use netcore_runtime::collections::NetMap;
/// let mut ammo = NetMap::<String, u32>::new();
/// ammo.insert("shells".into(), 8);
/// *ammo.entry("arrows".into()).or_default() += 20;
/// *ammo.get_mut("shells").unwrap() -= 1;
/// assert_eq!(ammo["shells"], 7);
/// assert!(ammo.keys().eq(["arrows", "shells"]));
/// ```
pub struct NetMap<K, V> {
    entries: BTreeMap<K, V>,
    /// `None` until a shadow pairs with this value, and after writes that are too many to list.
    journal: Option<MapJournal<K>>,
}

impl<K, V> NetMap<K, V> {
    /// An empty map.
    pub const fn new() -> Self {
        Self { entries: BTreeMap::new(), journal: None }
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.write_anywhere().clear();
    }

    /// Every entry, to write to. The next send compares them all, and sends those that differ.
    pub fn iter_mut(&mut self) -> btree_map::IterMut<'_, K, V> {
        self.write_anywhere().iter_mut()
    }

    /// Every value, to write to. The next send compares them all, and sends those that differ.
    pub fn values_mut(&mut self) -> btree_map::ValuesMut<'_, K, V> {
        self.write_anywhere().values_mut()
    }

    /// Removes the entries for which `keep` returns false. The next send compares the rest.
    pub fn retain(&mut self, keep: impl FnMut(&K, &mut V) -> bool)
    where
        K: Ord,
    {
        self.write_anywhere().retain(keep);
    }

    fn write_anywhere(&mut self) -> &mut BTreeMap<K, V> {
        self.journal = None;
        &mut self.entries
    }
}

impl<K: Ord + Clone, V> NetMap<K, V> {
    /// Sets the value of `key`, and returns the one that it had.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        MapJournal::touch(&mut self.journal, &key, self.entries.len());
        self.entries.insert(key, value)
    }

    /// The place of `key`, whether or not it has a value.
    pub fn entry(&mut self, key: K) -> btree_map::Entry<'_, K, V> {
        MapJournal::touch(&mut self.journal, &key, self.entries.len());
        self.entries.entry(key)
    }

    /// The value of `key`, to write to.
    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        if self.journal.is_some() {
            let (key, _) = self.entries.get_key_value(key)?;
            MapJournal::touch(&mut self.journal, key, self.entries.len());
        }
        self.entries.get_mut(key)
    }

    /// Removes `key`, and returns its value.
    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.remove_entry(key).map(|(_, value)| value)
    }

    /// Removes `key`, and returns it with its value.
    pub fn remove_entry<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        let entry = self.entries.remove_entry(key);
        self.note_removal(entry)
    }

    /// Removes the entry with the least key.
    pub fn pop_first(&mut self) -> Option<(K, V)> {
        let entry = self.entries.pop_first();
        self.note_removal(entry)
    }

    /// Removes the entry with the greatest key.
    pub fn pop_last(&mut self) -> Option<(K, V)> {
        let entry = self.entries.pop_last();
        self.note_removal(entry)
    }

    fn note_removal(&mut self, entry: Option<(K, V)>) -> Option<(K, V)> {
        entry.inspect(|(key, _)| MapJournal::touch(&mut self.journal, key, self.entries.len()))
    }
}
