//! What the encoder and the decoder must agree on.

use crate::limits::Limits;

/// The most that one field, or the arguments of one call, may take on the wire: 4 MiB.
pub(crate) const MAX_VALUE_BYTES: usize = 4 << 20;
/// The most heap memory that one decoded value may ask for.
pub(crate) const MAX_DECODED_BYTES: usize = 64 << 20;
/// How deep boxes and containers may nest in one value.
pub(crate) const MAX_DEPTH: u32 = 128;
/// A field with more numbers than this is compared and sent as one whole.
pub(crate) const MAX_LANES: usize = 32;
/// The Exp-Golomb order of lengths.
pub(crate) const LENGTH_ORDER: u32 = 3;
/// From this depth on, a value's recursion is held to `MAX_STACK_BYTES`.
const WATCHED_DEPTH: u32 = 4;
/// Half of the smallest stack that games run on. Dropping a value takes less than reading it.
const MAX_STACK_BYTES: usize = 512 << 10;

/// A game's limits on one value. The default is the most that a game may allow.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ValueLimits {
    bytes: u32,
    memory: u32,
    depth: u32,
}

impl Default for ValueLimits {
    #[inline]
    fn default() -> Self {
        Self { bytes: MAX_VALUE_BYTES as u32, memory: MAX_DECODED_BYTES as u32, depth: MAX_DEPTH }
    }
}

impl ValueLimits {
    /// A saved value is not sent, so only its memory bounds it.
    pub(crate) const SAVED: Self = Self {
        bytes: MAX_DECODED_BYTES as u32,
        memory: MAX_DECODED_BYTES as u32,
        depth: MAX_DEPTH,
    };

    pub(crate) fn of(limits: &Limits) -> Self {
        let bytes = limits.value_bytes.min(limits.reassembly_bytes) as u32;
        Self { bytes, memory: limits.value_memory as u32, depth: limits.value_depth }
    }

    pub(crate) fn with_memory(self, bytes: usize) -> Self {
        Self { memory: bytes.min(MAX_DECODED_BYTES) as u32, ..self }
    }

    #[inline]
    pub(crate) fn bits(self) -> usize {
        self.bytes as usize * 8
    }

    #[inline]
    pub(crate) fn memory(self) -> usize {
        self.memory as usize
    }
}

/// How deep a reader or writer is in a value. A count alone would not keep the stack safe, as a
/// level of a large type takes many kilobytes in a debug build.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Nesting {
    depth: u32,
    /// Where the stack was at `WATCHED_DEPTH`.
    stack_mark: usize,
}

impl Nesting {
    /// Goes one level down. False if that is too deep.
    #[inline]
    pub(super) fn enter(&mut self, limits: ValueLimits) -> bool {
        let may = self.depth < WATCHED_DEPTH || self.may_go_deeper(limits);
        self.depth += u32::from(may);
        may
    }

    #[inline]
    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    #[inline(never)]
    fn may_go_deeper(&mut self, limits: ValueLimits) -> bool {
        let local = 0_u8;
        let here = std::ptr::from_ref(std::hint::black_box(&local)).addr();
        if self.depth == WATCHED_DEPTH {
            self.stack_mark = here;
        }
        self.depth < limits.depth && here.abs_diff(self.stack_mark) < MAX_STACK_BYTES
    }
}
