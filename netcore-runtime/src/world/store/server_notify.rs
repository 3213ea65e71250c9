//! `notify_server`: runs a field's notify on the server too, once for all writes since the last
//! send. It keeps its own copy of each such field, so update rates and dormancy do not delay it.

use rustc_hash::FxHashMap;

use super::Store;
use crate::schema::{ApplyTarget, BoxedValue, FieldInfo};
use crate::wire::{BitWriter, Bits, Decoder, Encoder, NetId, Slot};

#[derive(Debug, Default)]
pub(super) struct LastNotified {
    /// By field. `None` for other fields, and for a value that could not be encoded.
    values: FxHashMap<Slot, Vec<Option<Bits>>>,
    scratch: Encoder,
    /// Objects that a notify or `pre_replication` may have written after their own notifies ran.
    rewritten: Vec<NetId>,
}

impl LastNotified {
    pub(super) fn forget(&mut self, slot: Slot) {
        self.values.remove(&slot);
    }
}

/// What a notify is told when its field has gone from `old` to `new`.
fn old_value(field: &FieldInfo, old: &Bits, new: &Bits) -> Option<BoxedValue> {
    let mut old = (field.codec.decode)(&mut Decoder::new(old.reader()), &field.format).ok()?;
    let Some(codec) = field.codec.collection else { return Some(old) };
    let mut mirror = (codec.new_shadow)(field.format);
    let mut changes = (codec.new_changes)();
    mirror.capture(&mut *old, &mut Encoder::default(), &mut BitWriter::default()).ok()?;
    let to = ApplyTarget {
        collection: &mut *old,
        changes: Some(&mut *changes),
        refs: None,
        limits: Default::default(),
    };
    mirror.apply_whole(new.reader(), to).ok()?;
    Some(changes)
}

impl Store {
    pub(super) fn remember_for_server_notifies(&mut self, slot: Slot) {
        if self.is_server() && self.type_at(slot).server_notifies != 0 {
            let fields = 0..self.type_at(slot).fields.len();
            let values = fields.map(|field| self.encode_for_notify(slot, field)).collect();
            self.server_notifies.values.insert(slot, values);
        }
    }

    fn encode_for_notify(&mut self, slot: Slot, field: usize) -> Option<Bits> {
        let object = &self.objects[slot];
        let field = Some(&self.catalog.schema[object.class].fields[field])
            .filter(|field| field.notify_server)?;
        let value = field.get(self.columns[object.class.index()].get(object.row)?);
        field.encode(value, &mut self.server_notifies.scratch).ok()?;
        Some(self.server_notifies.scratch.bits.to_bits())
    }

    /// Whether any object has a `notify_server` field.
    #[inline]
    pub(in crate::world) fn has_server_notifies(&self) -> bool {
        !self.server_notifies.values.is_empty()
    }

    /// Adds to `out` the objects whose `notify_server` fields may have changed since their notifies
    /// last ran.
    pub(in crate::world) fn list_server_notifies(&mut self, out: &mut Vec<NetId>) {
        out.append(&mut self.server_notifies.rewritten);
        for &slot in &*self.marks.marked() {
            let object = &self.objects[slot];
            if self.marks.get(slot) & self.catalog.schema[object.class].server_notifies != 0 {
                out.push(object.id);
            }
        }
    }

    /// Keeps the objects that were written since their notifies ran for the next send, as their
    /// marks are about to be cleared.
    pub(crate) fn carry_server_notifies(&mut self, marked: &[(Slot, u64)]) {
        if !self.server_notifies.values.is_empty() {
            let notifying = marked.iter().filter(|&&(slot, marks)| {
                marks & self.catalog.schema[self.objects[slot].class].server_notifies != 0
            });
            self.server_notifies
                .rewritten
                .extend(notifying.map(|&(slot, _)| self.objects[slot].id));
        }
    }

    /// The old value of a `notify_server` field, if it has changed since this was last asked.
    pub(in crate::world) fn take_server_change(
        &mut self,
        slot: Slot,
        field: usize,
    ) -> Option<BoxedValue> {
        let new = self.encode_for_notify(slot, field)?;
        let last = self.server_notifies.values.get_mut(&slot)?[field].replace(new.clone());
        let last = last.filter(|last| *last != new)?;
        old_value(&self.type_at(slot).fields[field], &last, &new)
    }
}
