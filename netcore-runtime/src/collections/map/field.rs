//! A `NetMap` as a field. Whole, it reads as any map does, with its entries in the keys' order.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::pair::{Key, PairVia, Slot};
use super::shadow::MapShadow;
use super::{NetMap, NetMapChanges};
use crate::collections::WRONG_TYPE;
use crate::collections::footprint::slot_bytes;
use crate::schema::{Codec, CollectionCodec, Field};
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Entries, Format, HasLength, HasPrecision, HasRange,
    Native, NetValue, Via, WireType,
};

struct Whole<W>(PhantomData<W>);

impl<K: Key, V, W: PairVia<K, V> + Via<BTreeMap<K, V>>> Via<NetMap<K, V>> for Whole<W> {
    type Lanes = ();

    fn encode(map: &NetMap<K, V>, out: &mut Encoder, format: &Format) {
        if out.length(map.len(), slot_bytes::<Slot<K, V>>(), format) {
            for (key, value) in map {
                out.element(|out| W::encode_pair(key, value, out, &format.inner()));
            }
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<NetMap<K, V>, DecodeError> {
        let len = input.length(slot_bytes::<Slot<K, V>>(), format)?;
        (0..len).map(|_| input.element(|input| W::decode_pair(input, &format.inner()))).collect()
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        W::describe(describer, format)
    }

    fn keep_local(map: &mut NetMap<K, V>, replaced: &mut NetMap<K, V>) {
        W::keep_local(map.write_anywhere(), replaced.write_anywhere());
    }
}

impl<K: NetValue + Ord + Clone + Sync, V: NetValue> Field<Native> for NetMap<K, V> {
    const CODEC: Codec = <Self as Field<Entries<Native, Native>>>::CODEC;
    type Old = NetMapChanges<K, V>;
}

impl<K, V, KeyVia, ValueVia> Field<Entries<KeyVia, ValueVia>> for NetMap<K, V>
where
    K: Ord + Clone + Send + Sync + 'static,
    V: Send + 'static,
    KeyVia: Via<K>,
    ValueVia: Via<V>,
{
    const CODEC: Codec = Codec {
        collection: Some(CollectionCodec {
            new_shadow: |format| {
                Box::new(MapShadow::<K, V, Entries<KeyVia, ValueVia>>::new(&format))
            },
            new_changes: || Box::new(NetMapChanges::<K, V>::default()),
            has_changes: |changes| {
                !changes.downcast_ref::<NetMapChanges<K, V>>().expect(WRONG_TYPE).is_empty()
            },
        }),
        ..Codec::via::<Self, Whole<Entries<KeyVia, ValueVia>>>()
    };
    type Old = NetMapChanges<K, V>;
}

impl<K, V> HasLength for NetMap<K, V> {}

impl<K, V: HasRange> HasRange for NetMap<K, V> {
    const INTEGERS: Option<(i128, i128)> = V::INTEGERS;
}

impl<K, V: HasPrecision> HasPrecision for NetMap<K, V> {}
