//! Finds the serde attribute that makes a type read something else than it wrote.
//!
//! Postcard has no names, so a field or variant that only one direction knows shifts all behind it.
//! Serde tells the names while it works, and an outline keeps them.

use std::collections::{BTreeMap, BTreeSet};

use crate::wire::EncodeError;

pub(super) type Name = &'static str;
pub(super) type Names = &'static [&'static str];

/// What a value's `Serialize` has named.
#[derive(Debug, Default)]
pub(super) struct WrittenShape {
    /// How many fields of structs and tuples there were.
    pub(super) field_count: usize,
    pub(super) fields: BTreeSet<Name>,
    /// How often each variant came, by its enum, its index and its name.
    pub(super) variants: BTreeMap<(Name, u32, Name), usize>,
}

/// What a type's `Deserialize` has asked for. The names include aliases.
#[derive(Debug, Default)]
pub(super) struct Expected {
    pub(super) field_count: usize,
    pub(super) fields: BTreeSet<Name>,
    /// By enum.
    pub(super) variants: BTreeMap<Name, Names>,
    /// It asked what comes next, which postcard cannot tell.
    pub(super) needs_names: bool,
}

impl WrittenShape {
    /// Whether a `copy` that is written as other bytes has only been converted, as by `with`, or
    /// has its elements in another order.
    pub(super) fn is_kept_by(&self, copy: &Self, expected: &Expected) -> bool {
        self.field_count == expected.field_count
            && self.variants == copy.variants
            && self.fields.is_subset(&expected.fields)
    }

    /// Why the value did not come back.
    pub(super) fn blame(&self, expected: &Expected) -> EncodeError {
        if expected.needs_names {
            return EncodeError::Serde;
        }
        let shifted_variant = self.variants.keys().find(|(owner, index, name)| {
            let known = expected.variants.get(owner);
            known.is_some_and(|known| known.get(*index as usize) != Some(name))
        });
        let unwritten = expected.fields.difference(&self.fields).next();
        let unread = self.fields.difference(&expected.fields).next();
        let (attribute, item) = match (shifted_variant, unwritten, unread) {
            (Some(&(owner, ..)), ..) => ("skip", owner),
            (_, Some(&field), _) => ("skip_serializing", field),
            (.., Some(&field)) => ("skip_deserializing", field),
            _ => return EncodeError::Serde,
        };
        EncodeError::SerdeSkips { attribute, item }
    }
}
