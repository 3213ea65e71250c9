//! A type within the types around it, which a recursive one refers to.

use netcore_runtime::wire::WireType;

use super::Malformed;
use super::bytes::Parsed;
use super::value_type::ValueType;

/// Room for the 128 boxes and containers that a value may have on the wire.
const MAX_DEPTH: u32 = 400;

pub(crate) trait RecursiveType {
    /// If this stands for an enclosing struct or enum, how many further out that one is.
    fn recursion(&self) -> Option<usize>;
    fn is_struct_or_enum(&self) -> bool;
}

impl RecursiveType for ValueType {
    fn recursion(&self) -> Option<usize> {
        if let Self::Recursive(levels) = self { Some(*levels) } else { None }
    }

    fn is_struct_or_enum(&self) -> bool {
        matches!(self, Self::Struct { .. } | Self::Enum { .. })
    }
}

impl RecursiveType for WireType {
    fn recursion(&self) -> Option<usize> {
        if let Self::Recursive(_, levels) = self { Some(*levels) } else { None }
    }

    fn is_struct_or_enum(&self) -> bool {
        matches!(self, Self::Struct(..) | Self::Enum(..))
    }
}

pub(crate) struct Nested<'a, T> {
    pub(crate) of: &'a T,
    outer: Option<&'a Nested<'a, T>>,
    depth: u32,
}

pub(crate) type StoredType<'a> = Nested<'a, ValueType>;
pub(crate) type LiveType<'a> = Nested<'a, WireType>;

impl<'a, T: RecursiveType> Nested<'a, T> {
    pub(crate) fn root(of: &'a T) -> Self {
        Self { of, outer: None, depth: 0 }
    }

    /// Steps into a part of this type. The result is never a recursion.
    pub(crate) fn enter(&'a self, part: &'a T) -> Parsed<Self> {
        let depth = self.depth + 1;
        if depth > MAX_DEPTH {
            return Err(Malformed("a value nests too deep"));
        }
        let Some(levels) = part.recursion() else {
            return Ok(Self { of: part, outer: Some(self), depth });
        };
        let around = std::iter::successors(Some(self), |nested| nested.outer);
        let meant = around.filter(|nested| nested.of.is_struct_or_enum()).nth(levels);
        let meant = meant.ok_or(Malformed("a recursive type leads nowhere"))?;
        Ok(Self { of: meant.of, outer: meant.outer, depth })
    }
}
