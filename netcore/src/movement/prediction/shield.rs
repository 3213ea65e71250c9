//! Undoes what a client's ticks write to fields that it does not predict.
//!
//! One `simulate` serves the server and its clients, so it may well take health from another player. On a
//! client that write would be repeated by each replay, and the server, which sends only changes, would
//! never put a mistaken one right.

use std::ops::Range;

use netcore_runtime::schema::FieldMask;
use netcore_runtime::world::{ObjectHandle, PredictionAccess, PredictionView, StateKind, World};

pub(super) struct Shield {
    kind: StateKind,
    /// The protected objects, each with its state in `words`.
    objects: Vec<(ObjectHandle, Range<usize>)>,
    words: Vec<u64>,
    /// By [`ObjectHandle::index`].
    is_protected: Vec<bool>,
}

impl Shield {
    pub(super) fn new(kind: StateKind) -> Self {
        Self { kind, objects: Vec::new(), words: Vec::new(), is_protected: Vec::new() }
    }

    /// Call it before an object is lent out for writing.
    #[inline]
    pub(super) fn protect(&mut self, world: &World, object: ObjectHandle) {
        let view = PredictionView::of(world);
        if self.is_protected.get(object.index()) == Some(&true)
            || !view.has_state(object, self.kind)
        {
            return;
        }
        self.is_protected.resize(self.is_protected.len().max(object.index() + 1), false);
        self.is_protected[object.index()] = true;
        let start = self.words.len();
        view.save(object, self.kind, &mut self.words);
        self.objects.push((object, start..self.words.len()));
    }

    /// Puts back the fields that have changed since they were protected.
    pub(super) fn restore(&mut self, world: &mut World) {
        let end = self.words.len();
        for (object, saved) in self.objects.drain(..) {
            self.is_protected[object.index()] = false;
            let view = PredictionView::of(world);
            let Some(object) = view.refresh(object) else { continue };
            self.words.truncate(end);
            view.save(object, self.kind, &mut self.words);
            let saved = &self.words[saved];
            let changed = view.differences(object, self.kind, [saved, &self.words[end..]]);
            if changed != FieldMask::NONE {
                PredictionAccess::of(world).load(object, self.kind, saved, changed);
            }
        }
        self.words.clear();
    }
}
