//! Each kind of mistake is logged once, as game code repeats its mistakes every frame.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::Store;
use crate::schema::TypeIndex;
use crate::wire::Slot;

/// What a warning is about. There are only as many as the schema is large.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Misuse { operation: &'static str, why: &'static str, class: TypeIndex },
    Field { what: &'static str, class: TypeIndex, field: usize },
    Rpc { what: &'static str, class: TypeIndex, rpc: usize },
    Trait { trait_name: &'static str, class: Option<TypeIndex> },
}

#[derive(Debug, Default)]
pub(super) struct Warnings(RefCell<FxHashSet<Topic>>);

impl Store {
    /// True the first time that it is asked about a topic.
    pub(crate) fn is_new_warning(&self, topic: Topic) -> bool {
        self.warnings.0.borrow_mut().insert(topic)
    }

    /// `Door#41`.
    pub(crate) fn label(&self, slot: Slot) -> String {
        let object = &self.objects[slot];
        format!("{}{}", self.schema()[object.class].name, object.id)
    }

    pub(in crate::world) fn warn_misuse(
        &self,
        operation: &'static str,
        slot: Slot,
        why: &'static str,
    ) {
        if self.is_new_warning(Topic::Misuse { operation, why, class: self.objects[slot].class }) {
            tracing::warn!("`{operation}` on {}: {why}", self.label(slot));
        }
    }
}
