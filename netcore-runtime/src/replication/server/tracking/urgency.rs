//! How soon a waiting actor's turn comes on a connection that cannot carry everything.
//!
//! A score is a weight times how long the actor has waited. Finding the weight reads the world and
//! runs game code, so it is kept for a fraction of a second. Ranking then takes one multiplication.

use std::time::Duration;

use crate::interest::{LEAST_WAIT, Moment, Scorer};
use crate::wire::Slot;

/// A weight is kept for this many hundredths of a second, and up to fifteen more by the actor's
/// slot. Actors that came together are thus not all scored again in one send.
const LEAST_LIFE: u16 = 20;
const HUNDREDTH: Duration = Duration::from_millis(10);

/// A moment in hundredths of a second, which wraps every eleven minutes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CoarseTime(u16);

impl CoarseTime {
    pub(crate) fn of(now: Moment) -> Self {
        Self((now.since(Moment::default()).as_millis() / HUNDREDTH.as_millis()) as u16)
    }
}

/// An actor's cached weight on one connection. The default has yet to be scored.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Urgency {
    /// The score for each second of waiting. Zero while it is unknown.
    weight: f32,
    scored_at: CoarseTime,
    /// Higher for a nearer actor.
    nearness: u16,
}

impl Urgency {
    /// Scores an actor that has waited for `waited` seconds.
    #[inline(never)]
    pub(super) fn score_now(
        scorer: &Scorer<'_>,
        actor: Slot,
        waited: f32,
        now: CoarseTime,
    ) -> Self {
        let (score, distance_squared) = scorer.score(actor, waited);
        let weight = (score / waited.max(LEAST_WAIT)).clamp(f32::MIN_POSITIVE, f32::MAX / 2.0);
        Self {
            // Rounded, so that equal weights are still equal after the division.
            weight: f32::from_bits((weight.to_bits() + 0x400) & !0x7ff),
            scored_at: now,
            nearness: !(distance_squared.to_bits() >> 15) as u16,
        }
    }

    #[inline(always)]
    pub(super) fn is_stale(&self, actor: Slot, now: CoarseTime) -> bool {
        let life = LEAST_LIFE + (actor.0.wrapping_mul(0x9e37_79b9) >> 28) as u16;
        self.weight == 0.0 || now.0.wrapping_sub(self.scored_at.0) >= life
    }

    #[inline(always)]
    pub(crate) fn rank(&self, waited: f32) -> Rank {
        Rank::new(self.weight * waited.max(LEAST_WAIT), self.nearness)
    }
}

/// An actor's place in the queue. The first in order has the highest score, and is the nearest
/// among equals. The low bits are its place in a list, which makes each rank unique.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u64);

impl Rank {
    /// Enough for a list of every slot.
    const PLACE_BITS: u32 = 24;
    /// For an actor that goes before all that go by their score.
    pub(crate) const FIRST: Self = Self(0);
    /// For an actor that does not compete.
    pub(crate) const NONE: Self = Self(u64::MAX);

    /// The bits of a positive float order as its value does, and the top 24 of them are kept.
    #[inline(always)]
    fn new(score: f32, nearness: u16) -> Self {
        let urgency = u64::from(score.to_bits() >> 7) << 16 | u64::from(nearness);
        Self(!urgency << Self::PLACE_BITS)
    }

    /// This rank for the actor at `place`.
    #[inline(always)]
    pub(crate) fn at(self, place: usize) -> Self {
        Self(self.0 | place as u64)
    }

    #[inline(always)]
    pub(crate) fn place(self) -> usize {
        (self.0 & ((1 << Self::PLACE_BITS) - 1)) as usize
    }

    pub(crate) fn is_by_score(self) -> bool {
        self.0 >> Self::PLACE_BITS != 0
    }

    /// The rank right behind this one.
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
