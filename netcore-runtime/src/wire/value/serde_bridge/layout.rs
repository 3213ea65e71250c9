//! Describes a serde type's layout, for the schema check.
//!
//! Serde has no reflection, but a `Deserialize` says what it expects at each step. So the type is
//! probed once for each place in it, and the answers make a tree.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;

use super::probe::{Node, ProbedShape, probe};

/// Deeper or further places are left out. Only a recursion without a named type gets there.
const MAX_DEPTH: usize = 48;
const MAX_PLACES: usize = 1 << 14;
/// A longer tuple is an array, so its first element stands for all.
const LONGEST_TUPLE: usize = 32;
/// Stands for a place that cannot be reached, as a value before it needs real contents.
const UNKNOWN: &str = "?";

/// Such as `Stats { health: u32, tags: [str] }`.
pub(super) fn layout_of<T: DeserializeOwned>() -> String {
    Survey { probe: probe::<T>, path: Vec::new(), described: BTreeSet::new(), places: 0 }.place()
}

struct Survey {
    probe: fn(&[usize]) -> Option<Node>,
    /// From the type down to the present place, which part is taken at each level.
    path: Vec<usize>,
    /// The named types so far. They are spelled out once, which also ends recursion.
    described: BTreeSet<&'static str>,
    places: usize,
}

impl Survey {
    fn place(&mut self) -> String {
        self.places += 1;
        let is_in_reach = self.path.len() <= MAX_DEPTH && self.places <= MAX_PLACES;
        let Some(node) = is_in_reach.then(|| (self.probe)(&self.path)).flatten() else {
            return UNKNOWN.into();
        };
        let Node { name, rust_type, shape } = node;
        if !name.is_empty() && !self.described.insert(rust_type) {
            return name.into();
        }
        let described = match shape {
            ProbedShape::Scalar(scalar) => format!("{name} {scalar}"),
            ProbedShape::Option => format!("Option<{}>", self.part(0)),
            ProbedShape::Sequence => format!("[{}]", self.part(0)),
            ProbedShape::Map => format!("Map<{}, {}>", self.part(0), self.part(1)),
            ProbedShape::Tuple(len) if len > LONGEST_TUPLE && name.is_empty() => {
                format!("[{} × {len}]", self.part(0))
            }
            ProbedShape::Tuple(len) => {
                let parts: Vec<_> = (0..len).map(|index| self.part(index)).collect();
                format!("{name}({})", parts.join(", "))
            }
            ProbedShape::Struct(fields) => {
                format!("{name} {{ {} }}", self.named(fields).join(", "))
            }
            ProbedShape::Enum(variants) => {
                format!("{name} {{ {} }}", self.named(variants).join(" | "))
            }
        };
        described.trim().into()
    }

    fn part(&mut self, index: usize) -> String {
        self.path.push(index);
        let described = self.place();
        self.path.pop();
        described
    }

    fn named(&mut self, names: &[&str]) -> Vec<String> {
        let describe = |(index, name): (usize, &&str)| match self.part(index) {
            part if part.is_empty() => (*name).to_owned(),
            part => format!("{name}: {part}"),
        };
        names.iter().enumerate().map(describe).collect()
    }
}
