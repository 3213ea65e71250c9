//! What a seed switches on. Leaving some out lets the others reach states that a full game seldom
//! does, as one feature often undoes the work of another.

use std::fmt;

use fastrand::Rng;

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Feature {
            $($(#[$doc])* $name,)+
        }

        const ALL: &[Feature] = &[$(Feature::$name),+];
    };
}

features! {
    /// Groups, and conditions that are switched at run time.
    Conditions,
    Subobjects,
    Collections,
    Calls,
    Ownership,
    Relevancy,
    Dormancy,
    /// Tear-offs, and actors that stop replicating.
    Freezing,
    Levels,
    /// Small budgets, and low update rates.
    Bandwidth,
    Framework,
    SplitScreen,
    /// A `Predict` for each player.
    Prediction,
    /// The arena, whose actors share a tick.
    Rollback,
    /// Clients that meet the conditions of a replay. Every game is recorded.
    Replays,
    /// Actors and whole worlds that are saved and restored.
    Snapshots,
    Sessions,
    HardTravel,
    SeamlessTravel,
    /// Loss, delay, reordering, duplicates and full sockets.
    BadLinks,
    Partitions,
    Stalls,
    /// Players who leave, or are kicked.
    Departures,
    Reconnects,
    /// A kite for each player, with fields that its owner decides.
    OwnerFields,
    /// Levels that are unloaded, and copies that are forgotten.
    Unloading,
    /// Subobjects that move to other parents.
    Moves,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Features(u32);

impl Features {
    pub(crate) const ALL: Self = Self((1 << ALL.len()) - 1);

    /// A third of the seeds get every feature. The others get each with a chance of 1/2 or 3/4.
    pub(crate) fn random(rng: &mut Rng) -> Self {
        let choices = [u32::MAX, rng.u32(..), rng.u32(..) | rng.u32(..)];
        Self(choices[rng.usize(..choices.len())] & Self::ALL.0)
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        self.0 & 1 << feature as u32 != 0
    }

    /// Whether the game needs named maps. Otherwise it has one unnamed map, in which a client stays
    /// when it is disconnected.
    pub(crate) fn need_maps(self) -> bool {
        use Feature::{HardTravel, Reconnects, SeamlessTravel, Sessions};
        [HardTravel, SeamlessTravel, Reconnects, Sessions].into_iter().any(|it| self.has(it))
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(ALL.iter().filter(|&&feature| self.has(feature))).finish()
    }
}
