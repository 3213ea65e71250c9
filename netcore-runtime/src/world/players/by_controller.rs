//! A list with an entry for each player, in which finding one takes constant time.

use std::ops::Deref;

use rustc_hash::FxHashMap;

use crate::wire::NetId;

pub(super) trait OfPlayer {
    /// It must not change while the entry is listed.
    fn controller(&self) -> NetId;
}

#[derive(Debug)]
pub(super) struct ByController<T> {
    entries: Vec<T>,
    places: FxHashMap<NetId, usize>,
}

impl<T> Default for ByController<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), places: FxHashMap::default() }
    }
}

impl<T> Deref for ByController<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.entries
    }
}

impl<T: OfPlayer> ByController<T> {
    pub(super) fn of(&self, controller: NetId) -> Option<&T> {
        self.entries.get(*self.places.get(&controller)?)
    }

    pub(super) fn of_mut(&mut self, controller: NetId) -> Option<&mut T> {
        self.entries.get_mut(*self.places.get(&controller)?)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut()
    }

    pub(super) fn push(&mut self, entry: T) {
        self.places.entry(entry.controller()).or_insert(self.entries.len());
        self.entries.push(entry);
    }

    pub(super) fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.rearrange(|entries| entries.retain(keep));
    }

    pub(super) fn rearrange(&mut self, change: impl FnOnce(&mut Vec<T>)) {
        change(&mut self.entries);
        self.places.clear();
        for (place, entry) in self.entries.iter().enumerate() {
            self.places.entry(entry.controller()).or_insert(place);
        }
    }
}
