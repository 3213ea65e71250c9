//! A map's entries in wire form. Edits are checked in full before the first one is made.
//!
//! A batch's edits are a count and the keys to remove, then a count and the entries to set.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;

use super::journal::MapJournal;
use super::pair::{self, Key, PairVia, Slot};
use super::{NetMap, NetMapChanges, receive};
use crate::collections::WRONG_TYPE;
use crate::collections::batch::{BatchContent, OpenBatch};
use crate::collections::element::{Element, ElementEncoder};
use crate::collections::footprint::Footprint;
use crate::collections::stamp::EditStamp;
use crate::schema::{ApplyTarget, CaptureOutcome, CollectionShadow};
use crate::wire::{
    BitReader, BitWriter, DecodeError, Decoder, EncodeError, Encoder, Format, LENGTH_ORDER, NetId,
};

pub(super) struct MapShadow<K, V, W> {
    elements: BTreeMap<K, Element>,
    footprint: Footprint,
    /// Of the values.
    format: Format,
    stamp: EditStamp,
    value: PhantomData<fn() -> (V, W)>,
}

/// Both lists ascend by key, and no key is in both.
struct Edits<K> {
    removed: Vec<K>,
    set: Vec<(K, Element)>,
}

impl<K: Key, V: 'static, W: PairVia<K, V>> MapShadow<K, V, W> {
    pub(super) fn new(format: &Format) -> Self {
        Self {
            elements: BTreeMap::new(),
            footprint: Footprint::new::<Slot<K, V>>(format),
            format: format.inner(),
            stamp: EditStamp::unique(),
            value: PhantomData,
        }
    }

    /// Compares the entries at the `touched` keys, or all of them.
    fn find_edits(
        &self,
        entries: &BTreeMap<K, V>,
        touched: Option<&BTreeSet<K>>,
        scratch: &mut Encoder,
    ) -> Result<Edits<K>, EncodeError> {
        self.footprint.check_len(entries.len())?;
        let mut set = Vec::new();
        let mut seen = self.footprint.emptied();
        let mut compare = |(key, value): (&K, &V)| {
            let element =
                Element::encode(scratch, |out| W::encode_pair(key, value, out, &self.format))?;
            seen.add(&element);
            if self.elements.get(key).is_none_or(|old| old.bits != element.bits) {
                set.push((key.clone(), element));
            }
            seen.check()
        };
        let is_gone = |key: &&K| !entries.contains_key(key) && self.elements.contains_key(key);
        let removed = match touched {
            Some(keys) => {
                keys.iter().filter_map(|key| entries.get_key_value(key)).try_for_each(compare)?;
                keys.iter().filter(is_gone).cloned().collect()
            }
            None => {
                entries.iter().try_for_each(&mut compare)?;
                self.elements.keys().filter(is_gone).cloned().collect()
            }
        };
        Ok(Edits { removed, set })
    }

    fn footprint_after(&self, edits: &Edits<K>) -> Footprint {
        let mut footprint = self.footprint;
        let keys = edits.removed.iter().chain(edits.set.iter().map(|(key, _)| key));
        for old in keys.filter_map(|key| self.elements.get(key)) {
            footprint.remove(old);
        }
        for (_, element) in edits.set.iter() {
            footprint.add(element);
        }
        footprint
    }

    fn commit(&mut self, edits: Edits<K>, footprint: Footprint) {
        for key in &edits.removed {
            self.elements.remove(key);
        }
        self.elements.extend(edits.set);
        self.footprint = footprint;
    }

    fn read_removed(&self, input: &mut BitReader<'_>) -> Result<Vec<K>, DecodeError> {
        let mut removed = Vec::new();
        for _ in 0..input.read_small(0)? {
            let key = Decoder::run(input, W::decode_key)?;
            pair::check_order(removed.last(), &key)?;
            if !self.elements.contains_key(&key) {
                return Err(DecodeError::Invalid("a map's removed key"));
            }
            removed.push(key);
        }
        Ok(removed)
    }

    /// Reads `count` entries into `set`, for as long as they would fit into an empty map.
    fn read_entries(
        &self,
        input: &mut BitReader<'_>,
        count: u32,
        set: &mut Vec<(K, Element)>,
    ) -> Result<(BTreeMap<K, Option<V>>, Footprint), DecodeError> {
        let mut values = Vec::new();
        let mut footprint = self.footprint.emptied();
        let mut scratch = BitWriter::default();
        for _ in 0..count {
            let (element, (key, value)) =
                Element::read(input, &mut scratch, self.footprint.limits, |input| {
                    W::decode_pair(input, &self.format)
                })?;
            pair::check_order(set.last().map(|(key, _)| key), &key)?;
            footprint.add(&element);
            footprint.check_received()?;
            values.push((K::clone(&key), Some(value)));
            set.push((key, element));
        }
        Ok((values.into_iter().collect(), footprint))
    }

    /// Adds what the shadow has for each of `keys` that `values` lacks.
    fn fill_in<'a>(
        &self,
        values: &mut BTreeMap<K, Option<V>>,
        keys: impl Iterator<Item = &'a K>,
    ) -> Result<(), DecodeError> {
        for key in keys {
            if !values.contains_key(key) {
                let decode = |input: &mut Decoder<'_>| W::decode_pair(input, &self.format);
                let entry = self.elements.get(key).map(|element| element.decode(decode));
                values.insert(key.clone(), entry.transpose()?.map(|(_, value)| value));
            }
        }
        Ok(())
    }
}

impl<K: Key, V: 'static, W: PairVia<K, V>> CollectionShadow for MapShadow<K, V, W> {
    fn capture(
        &mut self,
        collection: &mut dyn Any,
        scratch: &mut Encoder,
        batch: &mut BitWriter,
    ) -> Result<CaptureOutcome, EncodeError> {
        let map = collection.downcast_mut::<NetMap<K, V>>().expect(WRONG_TYPE);
        scratch.forget_values();
        self.footprint.limits = scratch.limits;
        let edits = self.find_edits(map, MapJournal::touched(&map.journal, self.stamp), scratch)?;
        let footprint = self.footprint_after(&edits);
        footprint.check()?;

        MapJournal::restart(&mut map.journal, &mut self.stamp);
        if edits.removed.is_empty() && edits.set.is_empty() {
            return Ok(CaptureOutcome::Unchanged);
        }
        let open = OpenBatch::begin(batch);
        batch.write_small(edits.removed.len() as u32, 0);
        let mut key_encoder = ElementEncoder::<K, W::Keys>::new();
        for key in edits.removed.iter() {
            batch.append_bits(&key_encoder.bits(key));
        }
        batch.write_small(edits.set.len() as u32, 0);
        for (_, element) in edits.set.iter() {
            batch.append_bits(&element.bits);
        }
        self.commit(edits, footprint);
        open.finish(self, batch);
        Ok(CaptureOutcome::Edited)
    }

    fn write_whole(&self, out: &mut BitWriter) {
        self.footprint.write_len(out);
        for element in self.elements.values() {
            out.append_bits(&element.bits);
        }
    }

    fn whole_len(&self) -> usize {
        self.footprint.whole_len()
    }

    fn memory(&self) -> usize {
        self.footprint.memory()
    }

    fn apply_whole(
        &mut self,
        mut input: BitReader<'_>,
        to: ApplyTarget<'_>,
    ) -> Result<(), DecodeError> {
        self.footprint.limits = to.limits;
        let len = input.read_small(LENGTH_ORDER)?;
        let mut set = Vec::new();
        let (mut values, footprint) = self.read_entries(&mut input, len, &mut set)?;
        self.elements = set.into_iter().collect();
        self.footprint = footprint;

        let map = to.collection.downcast_mut::<NetMap<K, V>>().expect(WRONG_TYPE);
        receive::note_ids::<K, V, W>(&values, to.refs);
        map.journal = None;
        self.fill_in(&mut values, map.keys())?;
        receive::write::<K, V, W::Values>(&mut map.entries, values, to.changes);
        MapJournal::restart(&mut map.journal, &mut self.stamp);
        Ok(())
    }

    fn apply_batch(
        &mut self,
        mut input: BitReader<'_>,
        to: ApplyTarget<'_>,
    ) -> Result<(), DecodeError> {
        self.footprint.limits = to.limits;
        if let BatchContent::Whole = BatchContent::read(&mut input)? {
            return self.apply_whole(input, to);
        }
        let mut edits = Edits { removed: self.read_removed(&mut input)?, set: Vec::new() };
        let count = input.read_small(0)?;
        let (mut values, _) = self.read_entries(&mut input, count, &mut edits.set)?;
        receive::note_ids::<K, V, W>(&values, to.refs);
        if edits.removed.iter().any(|key| values.insert(key.clone(), None).is_some()) {
            return Err(DecodeError::Invalid("a map's removed key"));
        }
        let footprint = self.footprint_after(&edits);
        footprint.check_received()?;
        self.commit(edits, footprint);

        let map = to.collection.downcast_mut::<NetMap<K, V>>().expect(WRONG_TYPE);
        match MapJournal::touched(&map.journal.take(), self.stamp) {
            Some(keys) => self.fill_in(&mut values, keys.iter())?,
            None => self.fill_in(&mut values, map.keys().chain(self.elements.keys()))?,
        }
        receive::write::<K, V, W::Values>(&mut map.entries, values, to.changes);
        MapJournal::restart(&mut map.journal, &mut self.stamp);
        Ok(())
    }

    fn touch(&self, collection: &dyn Any, targets: &[NetId], changes: &mut dyn Any) {
        let map = collection.downcast_ref::<NetMap<K, V>>().expect(WRONG_TYPE);
        let mut key_encoder = ElementEncoder::<K, W::Keys>::new();
        let mut value_encoder = ElementEncoder::<V, W::Values>::new();
        let resolved = map.iter().filter_map(|(key, value)| {
            let holds =
                key_encoder.holds_any(key, targets) || value_encoder.holds_any(value, targets);
            holds.then(|| Some((key.clone(), value_encoder.copy(value)?)))?
        });
        changes.downcast_mut::<NetMapChanges<K, V>>().expect(WRONG_TYPE).note_resolved(resolved);
    }
}
