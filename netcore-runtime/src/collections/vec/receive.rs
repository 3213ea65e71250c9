//! Writes what arrived into a client's list, and notes how that differs from what it held.

use super::changes::ChangeStep;
use super::diff::diff;
use super::script::{AppliedEdit, Edit, Script};
use super::shadow::KEEP_ELEMENTS;
use super::{NetVec, NetVecChanges};
use crate::collections::WRONG_TYPE;
use crate::collections::element::ElementEncoder;
use crate::schema::ApplyTarget;
use crate::wire::{NetId, Via};

pub(super) struct Receiver<'a, T, W> {
    pub(super) list: &'a mut NetVec<T>,
    changes: Option<&'a mut NetVecChanges<T>>,
    ids: Option<&'a mut Vec<NetId>>,
    element_encoder: ElementEncoder<T, W>,
}

impl<'a, T: 'static, W: Via<T>> Receiver<'a, T, W> {
    pub(super) fn new(to: ApplyTarget<'a>) -> Self {
        Self {
            list: to.collection.downcast_mut().expect(WRONG_TYPE),
            changes: to.changes.map(|changes| changes.downcast_mut().expect(WRONG_TYPE)),
            ids: to.refs,
            element_encoder: ElementEncoder::new(),
        }
    }

    pub(super) fn note_ids(&mut self, values: &[T]) {
        if let Some(ids) = &mut self.ids {
            for value in values.iter() {
                ids.extend(self.element_encoder.ids(value));
            }
        }
    }

    /// Leaves the journal to the caller.
    pub(super) fn edit(&mut self, script: &Script, values: Vec<T>) {
        let mut steps = Vec::new();
        let noting = self.changes.is_some();
        script.apply(&mut self.list.items, values, |index, applied| match applied {
            AppliedEdit::Changed { new, mut old } => {
                W::keep_local(new, &mut old);
                if noting && !self.element_encoder.same(new, &old) {
                    steps.push((index, ChangeStep::Changed(old)));
                }
            }
            AppliedEdit::Removed(old) if noting => steps.push((index, ChangeStep::Removed(old))),
            AppliedEdit::Added if noting => steps.push((index, ChangeStep::Added)),
            _ => {}
        });
        // Game code on a client has no way to shrink a list that the server has emptied.
        let needed = self.list.len().max(KEEP_ELEMENTS);
        if self.list.items.capacity() > 8 * needed {
            self.list.items.shrink_to(2 * needed);
        }
        self.list.restore_contiguity();
        if let Some(changes) = &mut self.changes {
            changes.note::<W>(steps, self.list);
        }
    }

    /// Makes the list hold `values`, and matches them up with its elements by their bits.
    pub(super) fn replace_all(&mut self, values: Vec<T>) {
        let mut script = Script::default();
        if self.list.is_empty() {
            script.push(Edit::Add, values.len());
        } else {
            let all = self.list.iter().chain(&values);
            let bits: Vec<_> = all.map(|item| self.element_encoder.bits(item)).collect();
            let bits: Vec<_> = bits.iter().collect();
            let (old, new) = bits.split_at(self.list.len());
            for span in diff(old, new).spans() {
                // Equal bits can hide a client's write that is smaller than a field's precision.
                let edit = if span.edit == Edit::Keep { Edit::Change } else { span.edit };
                script.push(edit, span.count);
            }
        }
        self.edit(&script, values);
    }
}
