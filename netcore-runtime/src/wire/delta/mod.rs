//! Codes the change of a field that is stored as lanes.
//!
//! The sender does not know which of the field's recent values the receiver holds. So a number
//! travels as its low bits, and the receiver picks the number with those bits that is nearest to
//! its own. The sender takes enough bits for the number's *reach*: its distance from every value
//! that the receiver may hold. One encoding therefore serves every receiver with the same baseline
//! or a later one.
//!
//! ```text
//! changes:   [time stamp], [velocity], then each other group      (see `timing`)
//! group:     changed (1) unless it is the whole field, then numbers or a rotation
//! numbers:   a class (4), then for each lane a size code unless it is alone, and its low bits
//! rotation:  four numbers, or three and a correction               (see `rotation`)
//! ```

mod described;
mod history;
mod numbers;
mod reader;
mod rotation;
mod timing;
mod writer;

pub(crate) use self::described::{LaneGroup, lane_sources};
pub(crate) use self::history::{FieldVersion, History};
pub(crate) use self::reader::read_changes;
use self::timing::Timing;
pub(crate) use self::writer::{Changes, write_changes, write_described_changes};
use super::value::Float;
use super::{Format, Lane, NetValue, WireType};

/// Is told a value's lanes in order, in the groups that are coded together.
pub trait GroupCoder {
    /// The next `N` lanes are of one kind, and tend to change by similar amounts.
    fn numbers<const N: usize>(&mut self);
    /// The next four lanes are a unit quaternion.
    fn rotation(&mut self, component: Float);
}

/// What both ends know of a field's lanes.
#[derive(Debug, Clone)]
pub(crate) struct LaneLayout {
    pub(crate) lanes: Box<[Lane]>,
    timing: Option<Timing>,
}

impl LaneLayout {
    /// `None` for a type whose values vary in shape.
    pub(crate) fn of(wire_type: &WireType) -> Option<Self> {
        Some(Self { lanes: wire_type.lanes()?.into(), timing: Timing::of(wire_type) })
    }

    pub(crate) fn has_time_stamp(&self) -> bool {
        self.timing.is_some()
    }
}

struct LaneCounter(usize);

impl GroupCoder for LaneCounter {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn numbers<const N: usize>(&mut self) {
        self.0 += N;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn rotation(&mut self, _: Float) {
        self.0 += 4;
    }
}

/// How many lanes a `T` has, if it has lanes. The optimiser makes a constant of it, which unrolls
/// the loops over those lanes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn lane_count<T: NetValue>(format: &Format) -> usize {
    let mut counter = LaneCounter(0);
    T::__groups(&mut counter, format);
    counter.0
}

/// The lanes of a group that starts at `first`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn group<const N: usize>(lanes: &[u64], first: usize) -> [u64; N] {
    std::array::from_fn(|at| lanes[first + at])
}
