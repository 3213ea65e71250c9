//! A list's elements in wire form. Edits are checked in full before the first one is made.

use std::any::Any;
use std::collections::VecDeque;
use std::marker::PhantomData;

use super::capture::{Captured, Findings};
use super::changes::ChangeStep;
use super::journal::VecJournal;
use super::receive::Receiver;
use super::script::{Edit, Script};
use super::{NetVec, NetVecChanges};
use crate::collections::WRONG_TYPE;
use crate::collections::batch::{BatchContent, OpenBatch};
use crate::collections::element::{Element, ElementEncoder};
use crate::collections::footprint::Footprint;
use crate::collections::stamp::EditStamp;
use crate::schema::{ApplyTarget, CaptureOutcome, CollectionShadow};
use crate::wire::{
    BitReader, BitWriter, DecodeError, EncodeError, Encoder, Format, LENGTH_ORDER, NetId, Via,
};

/// A list keeps room for this many, however short it gets.
pub(super) const KEEP_ELEMENTS: usize = 16;

pub(super) struct VecShadow<T, W> {
    elements: VecDeque<Element>,
    footprint: Footprint,
    /// Of the elements.
    format: Format,
    stamp: EditStamp,
    item: PhantomData<fn() -> (T, W)>,
}

impl<T: 'static, W: Via<T>> VecShadow<T, W> {
    pub(super) fn new(format: &Format) -> Self {
        Self {
            elements: VecDeque::new(),
            footprint: Footprint::new::<T>(format),
            format: format.inner(),
            stamp: EditStamp::unique(),
            item: PhantomData,
        }
    }

    /// An element here is many times the size of a small item, so a list that was once long must
    /// not keep its room for good.
    fn give_back_room(&mut self) {
        let needed = self.elements.len().max(KEEP_ELEMENTS);
        if self.elements.capacity() > 4 * needed {
            self.elements.shrink_to(needed);
        }
    }

    /// The footprint of the elements that `script` keeps.
    fn footprint_kept_by(&self, script: &Script) -> Footprint {
        let mut footprint = self.footprint;
        for span in script.spans().filter(|span| matches!(span.edit, Edit::Change | Edit::Remove)) {
            let replaced = self.elements.range(span.old..span.old + span.count);
            for element in replaced {
                footprint.remove(element);
            }
        }
        footprint
    }

    /// Reads `count` elements, for as long as they fit into `footprint`.
    fn read_elements(
        &self,
        input: &mut BitReader<'_>,
        count: usize,
        footprint: &mut Footprint,
    ) -> Result<(Vec<Element>, Vec<T>), DecodeError> {
        let mut scratch = BitWriter::default();
        let read = |_| {
            let read = Element::read(input, &mut scratch, self.footprint.limits, |input| {
                W::decode(input, &self.format)
            })?;
            footprint.add(&read.0);
            footprint.check_received()?;
            Ok(read)
        };
        (0..count).map(read).collect()
    }

    fn value_of(&self, element: &Element) -> Result<T, DecodeError> {
        element.decode(|input| W::decode(input, &self.format))
    }

    /// Takes back what game code wrote to those elements that `script` has just kept.
    fn repairs(
        &self,
        script: &Script,
        journal: &VecJournal,
    ) -> Result<(Script, Vec<T>), DecodeError> {
        let mut repairs = Script::default();
        let mut values = Vec::new();
        let mut passed = 0;
        for span in script.spans().filter(|span| span.edit == Edit::Keep) {
            for old in journal.touched(span.old..span.old + span.count) {
                let index = span.new + (old - span.old);
                repairs.push(Edit::Keep, index - passed);
                repairs.push(Edit::Change, 1);
                values.push(self.value_of(&self.elements[index])?);
                passed = index + 1;
            }
        }
        Ok((repairs, values))
    }
}

impl<T: 'static, W: Via<T>> CollectionShadow for VecShadow<T, W> {
    fn capture(
        &mut self,
        collection: &mut dyn Any,
        scratch: &mut Encoder,
        batch: &mut BitWriter,
    ) -> Result<CaptureOutcome, EncodeError> {
        let NetVec { items, journal } = collection.downcast_mut::<NetVec<T>>().expect(WRONG_TYPE);
        scratch.forget_values();
        self.footprint.limits = scratch.limits;
        let paired = VecJournal::paired(journal, self.stamp);
        if paired.as_ref().is_some_and(|journal| journal.is_blank()) {
            return Ok(CaptureOutcome::Unchanged);
        }
        let captured =
            Captured { elements: &self.elements, footprint: self.footprint, format: self.format };
        let Findings { script, values } =
            Findings::of::<T, W>(items.as_slices().0, paired, captured, scratch)?;
        let mut footprint = self.footprint_kept_by(&script);
        for element in values.iter() {
            footprint.add(element);
        }
        footprint.check()?;

        VecJournal::restart(journal, &mut self.stamp, items.len());
        if script.cost() == 0 {
            return Ok(CaptureOutcome::Unchanged);
        }
        let open = OpenBatch::begin(batch);
        script.write(batch);
        for element in values.iter() {
            batch.append_bits(&element.bits);
        }
        script.apply(&mut self.elements, values, |_, _| {});
        self.give_back_room();
        self.footprint = footprint;
        open.finish(self, batch);
        Ok(CaptureOutcome::Edited)
    }

    fn write_whole(&self, out: &mut BitWriter) {
        self.footprint.write_len(out);
        for element in &self.elements {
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
        let len = input.read_small(LENGTH_ORDER)? as usize;
        let mut footprint = self.footprint.emptied();
        let (elements, values) = self.read_elements(&mut input, len, &mut footprint)?;
        self.elements = elements.into();
        self.footprint = footprint;

        let mut receiver = Receiver::<T, W>::new(to);
        receiver.note_ids(&values);
        receiver.replace_all(values);
        VecJournal::restart(&mut receiver.list.journal, &mut self.stamp, len);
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
        let script = Script::read(&mut input, self.elements.len())?;
        let mut footprint = self.footprint_kept_by(&script);
        let (elements, values) =
            self.read_elements(&mut input, script.value_count(), &mut footprint)?;
        script.apply(&mut self.elements, elements, |_, _| {});
        self.give_back_room();
        self.footprint = footprint;

        let mut receiver = Receiver::<T, W>::new(to);
        receiver.note_ids(&values);
        // Out of the list until the two are equal again.
        let mut journal = receiver.list.journal.take();
        match VecJournal::paired(&mut journal, self.stamp).filter(|journal| journal.keeps_places())
        {
            Some(journal) => {
                receiver.edit(&script, values);
                journal.sort_touched();
                let (repairs, values) = self.repairs(&script, journal)?;
                receiver.edit(&repairs, values);
            }
            None => {
                let values = self.elements.iter().map(|element| self.value_of(element));
                receiver.replace_all(values.collect::<Result<_, _>>()?);
            }
        }
        VecJournal::restart(&mut journal, &mut self.stamp, self.elements.len());
        receiver.list.journal = journal;
        Ok(())
    }

    fn touch(&self, collection: &dyn Any, targets: &[NetId], changes: &mut dyn Any) {
        let list = collection.downcast_ref::<NetVec<T>>().expect(WRONG_TYPE);
        let mut element_encoder = ElementEncoder::<T, W>::new();
        let steps = list.iter().enumerate().filter_map(|(index, item)| {
            let same =
                element_encoder.holds_any(item, targets).then(|| element_encoder.copy(item))??;
            Some((index, ChangeStep::Resolved(same)))
        });
        let steps = steps.collect();
        changes.downcast_mut::<NetVecChanges<T>>().expect(WRONG_TYPE).note::<W>(steps, list);
    }
}
