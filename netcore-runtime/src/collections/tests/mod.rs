//! Drives a server's and a client's shadow directly, to see the bits between them.

mod cost;
mod hostile;
mod limits;
mod map_model;
mod reports;
mod vec_model;

use std::cell::Cell;

use crate::schema::{ApplyTarget, CaptureOutcome, CollectionShadow, Field};
use crate::wire::{
    BitReader, BitWriter, DecodeError, Decoder, Describer, EncodeError, Encoder, Format, NetId,
    NetValue, WireType,
};

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(super::NetVec<u8>, super::NetMap<String, u8>)>();
};

thread_local! {
    /// How many `Item`s were encoded or decoded: a measure of work that needs no clock.
    static ITEMS_CODED: Cell<usize> = const { Cell::new(0) };
}

/// An element whose `local` is `#[net(skip)]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    value: u32,
    local: u32,
}

fn item(value: u32) -> Item {
    Item { value, local: 0 }
}

impl NetValue for Item {
    fn encode(&self, out: &mut Encoder, format: &Format) {
        ITEMS_CODED.set(ITEMS_CODED.get() + 1);
        self.value.encode(out, format);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        ITEMS_CODED.set(ITEMS_CODED.get() + 1);
        u32::decode(input, format).map(item)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        u32::describe(describer, format)
    }

    fn keep_local(&mut self, replaced: &mut Self) {
        self.local = std::mem::take(&mut replaced.local);
    }
}

/// A collection field on one machine.
struct End<C: Field> {
    value: C,
    shadow: Box<dyn CollectionShadow>,
    changes: C::Old,
    ids: Vec<NetId>,
}

impl<C: Field<Old: Default> + Default> End<C> {
    fn new(value: C, format: Format) -> Self {
        let shadow = (C::CODEC.collection.unwrap().new_shadow)(format);
        Self { value, shadow, changes: C::Old::default(), ids: Vec::new() }
    }

    /// A server and a client that both have `value`.
    fn pair(value: C) -> (Self, Self) {
        let mut server = Self::new(value, Format::PLAIN);
        let mut client = Self::new(C::default(), Format::PLAIN);
        server.capture().unwrap();
        client.apply_whole(server.whole().reader()).unwrap();
        client.take_changes();
        (server, client)
    }

    fn capture(&mut self) -> Result<Option<BitWriter>, EncodeError> {
        let mut batch = BitWriter::default();
        let found = self.shadow.capture(&mut self.value, &mut Encoder::default(), &mut batch);
        assert_eq!(found == Ok(CaptureOutcome::Edited), batch.len() > 0);
        Ok((found? == CaptureOutcome::Edited).then_some(batch))
    }

    fn whole(&self) -> BitWriter {
        let mut whole = BitWriter::default();
        self.shadow.write_whole(&mut whole);
        assert_eq!(whole.len(), self.shadow.whole_len());
        whole
    }

    /// The value as its codec writes it, without the shadow.
    fn encoded(&self, format: &Format) -> Result<BitWriter, EncodeError> {
        let mut out = Encoder::default();
        out.run(|out| (C::CODEC.encode)(&self.value, out, format)).map(|()| out.bits)
    }

    fn apply_whole(&mut self, bits: BitReader<'_>) -> Result<(), DecodeError> {
        let Self { value, shadow, changes, ids } = self;
        let to = ApplyTarget {
            collection: value,
            changes: Some(changes),
            refs: Some(ids),
            limits: Default::default(),
        };
        shadow.apply_whole(bits, to)
    }

    fn apply_batch(&mut self, bits: BitReader<'_>) -> Result<(), DecodeError> {
        let Self { value, shadow, changes, ids } = self;
        let to = ApplyTarget {
            collection: value,
            changes: Some(changes),
            refs: Some(ids),
            limits: Default::default(),
        };
        shadow.apply_batch(bits, to)
    }

    /// Returns the bits of the batch, which are none if nothing changed.
    fn send_to(&mut self, client: &mut Self) -> usize {
        let Some(batch) = self.capture().unwrap() else { return 0 };
        client.apply_batch(batch.reader()).unwrap();
        batch.len()
    }

    fn take_changes(&mut self) -> C::Old {
        std::mem::take(&mut self.changes)
    }
}
