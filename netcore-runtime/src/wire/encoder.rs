//! Writes one value, and enforces on the sender every limit that the receiver will enforce.

use super::bits::BitWriter;
use super::limits::{LENGTH_ORDER, Nesting, ValueLimits};
use super::{EncodeError, Format, Lane, MAX_LANES, NetId};
use rustc_hash::FxHashMap;

/// The sink of [`NetValue::encode`](super::NetValue::encode). Reused from value to value.
#[derive(Debug, Default)]
pub struct Encoder {
    pub(crate) bits: BitWriter,
    /// Every id that the value holds.
    pub(crate) refs: Vec<NetId>,
    /// Whether a number was outside its range.
    pub(crate) clamped: bool,
    error: Option<EncodeError>,
    pub(crate) limits: ValueLimits,
    pub(super) nesting: Nesting,
    decoded_bytes: usize,
    /// While a value is taken apart into lanes, how many it has had. They do not go into `bits`.
    lane_count: Option<usize>,
    lanes: [u64; MAX_LANES],
    /// The server's ids of the actors that this client spawned ahead of it, by their first ids.
    pub(crate) confirmed_ids: FxHashMap<NetId, NetId>,
    pub(super) keeps_local_ids: bool,
    is_exact: bool,
}

impl Encoder {
    /// For values that go to the other end.
    pub(crate) fn within(limits: ValueLimits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// For values that are saved: every `range`, `precision` and `max_len` is ignored.
    pub(crate) fn exact() -> Self {
        Self { limits: ValueLimits::SAVED, is_exact: true, ..Self::default() }
    }

    /// Whether it was made by `exact`.
    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        // Such an encoder takes no lanes. Asking that first lets a capture compile without the test.
        self.lane_count.is_none() && self.is_exact
    }

    /// Encodes one value in place of the last.
    #[inline]
    pub(crate) fn run(&mut self, encode: impl FnOnce(&mut Self)) -> Result<(), EncodeError> {
        self.forget_values();
        self.run_next(encode)
    }

    /// As `run`, for bits that only [`Decoder::with_local_ids`](super::Decoder::with_local_ids) reads.
    pub(crate) fn run_with_local_ids(
        &mut self,
        encode: impl FnOnce(&mut Self),
    ) -> Result<(), EncodeError> {
        self.keeps_local_ids = true;
        let result = self.run(encode);
        self.keeps_local_ids = false;
        result
    }

    /// Takes apart a value whose wire type has lanes. That cannot fail.
    #[inline]
    pub(crate) fn run_lanes(&mut self, encode: impl FnOnce(&mut Self)) -> &[u64] {
        self.forget_values();
        self.lane_count = Some(0);
        encode(self);
        &self.lanes[..self.lane_count.take().unwrap_or(0)]
    }

    /// Writes one number. Every value that can have lanes writes through this alone.
    #[inline(always)]
    pub(crate) fn lane(&mut self, lane: Lane, value: u64) {
        match &mut self.lane_count {
            Some(count) => {
                self.lanes[*count % MAX_LANES] = value;
                *count += 1;
            }
            None => lane.write(value, &mut self.bits),
        }
    }

    #[inline]
    pub(super) fn is_taking_lanes(&self) -> bool {
        self.lane_count.is_some()
    }

    /// Empties `refs` and `clamped`.
    #[inline]
    pub(crate) fn forget_values(&mut self) {
        self.refs.clear();
        self.clamped = false;
    }

    /// As [`Encoder::run`], but `refs` and `clamped` go on covering the values before.
    #[inline]
    pub(crate) fn run_next(&mut self, encode: impl FnOnce(&mut Self)) -> Result<(), EncodeError> {
        self.bits.clear();
        self.error = None;
        self.nesting = Nesting::default();
        self.decoded_bytes = 0;
        encode(self);
        match self.error.take() {
            Some(error) => Err(error),
            None if self.bits.len() > self.limits.bits() => Err(EncodeError::TooLarge),
            None => Ok(()),
        }
    }

    /// The heap memory that the receiver will need for this value so far.
    pub(crate) fn decoded_bytes(&self) -> usize {
        self.decoded_bytes
    }

    /// Writes which of an enum's `count` variants follows.
    #[inline]
    pub fn variant(&mut self, index: u32, count: u32) {
        self.lane(Lane::of_variants(count), index.into());
    }

    pub(crate) fn refuse(&mut self, error: EncodeError) {
        self.error.get_or_insert(error);
    }

    /// Counts memory that the receiver will allocate. False if the value is refused by now.
    #[inline]
    pub(crate) fn charge(&mut self, bytes: usize) -> bool {
        self.decoded_bytes = self.decoded_bytes.saturating_add(bytes);
        if self.decoded_bytes > self.limits.memory() {
            self.refuse(EncodeError::TooLarge);
        }
        self.error.is_none() && self.bits.len() <= self.limits.bits()
    }

    /// Writes a container's length. False if its elements need not follow, as it is refused.
    #[inline]
    pub(crate) fn length(&mut self, len: usize, element_bytes: usize, format: &Format) -> bool {
        if let Some(max) = format.max_len.filter(|&max| len > max && !self.is_exact) {
            self.refuse(EncodeError::TooLong { len, max });
        }
        self.bits.write_small(len as u32, LENGTH_ORDER);
        self.charge(len.saturating_mul(element_bytes.max(1)))
    }

    /// Writes one element as at least one bit, so that the input's size bounds a decoder's work.
    #[inline]
    pub(crate) fn element(&mut self, encode: impl FnOnce(&mut Self)) {
        let start = self.bits.len();
        self.nested(encode);
        if self.bits.len() == start && !self.is_taking_lanes() {
            self.bits.write_bit(false);
        }
    }

    #[inline]
    pub(crate) fn nested(&mut self, encode: impl FnOnce(&mut Self)) {
        // A type that has lanes does not recurse, and its receiver does not count.
        if self.is_taking_lanes() {
            return encode(self);
        }
        if !self.nesting.enter(self.limits) {
            return self.refuse(EncodeError::TooDeep);
        }
        encode(self);
        self.nesting.leave();
    }
}
