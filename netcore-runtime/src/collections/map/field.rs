//! A `NetMap` as a field. Whole, it reads as any map does, with its entries in the keys' order.

use std::collections::BTreeMap;

use super::pair::{self, Key, Slot};
use super::shadow::MapShadow;
use super::{NetMap, NetMapChanges};
use crate::collections::WRONG_TYPE;
use crate::collections::footprint::slot_bytes;
use crate::schema::{Codec, CollectionCodec, Field};
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, HasLength, HasPrecision, HasRange, NetValue,
    Via, WireType,
};

struct Whole;

impl<K: Key, V: NetValue> Via<NetMap<K, V>> for Whole {
    fn encode(map: &NetMap<K, V>, out: &mut Encoder, format: &Format) {
        if out.length(map.len(), slot_bytes::<Slot<K, V>>(), format) {
            for (key, value) in map {
                out.element(|out| pair::encode(key, value, out, &format.inner()));
            }
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<NetMap<K, V>, DecodeError> {
        let len = input.length(slot_bytes::<Slot<K, V>>(), format)?;
        (0..len).map(|_| input.element(|input| pair::decode(input, &format.inner()))).collect()
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        BTreeMap::<K, V>::describe(describer, format)
    }

    fn keep_local(map: &mut NetMap<K, V>, replaced: &mut NetMap<K, V>) {
        map.write_anywhere().keep_local(replaced.write_anywhere());
    }
}

impl<K: NetValue + Ord + Clone + Sync, V: NetValue> Field for NetMap<K, V> {
    const CODEC: Codec = Codec {
        collection: Some(CollectionCodec {
            new_shadow: |format| Box::new(MapShadow::<K, V>::new(&format)),
            new_changes: || Box::new(NetMapChanges::<K, V>::default()),
            has_changes: |changes| {
                !changes.downcast_ref::<NetMapChanges<K, V>>().expect(WRONG_TYPE).is_empty()
            },
        }),
        ..Codec::via::<Self, Whole>()
    };
    type Old = NetMapChanges<K, V>;
}

impl<K, V> HasLength for NetMap<K, V> {}

impl<K, V: HasRange> HasRange for NetMap<K, V> {
    const INTEGERS: Option<(i128, i128)> = V::INTEGERS;
}

impl<K, V: HasPrecision> HasPrecision for NetMap<K, V> {}
