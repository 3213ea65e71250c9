//! Compares the effects that one machine has shown with the server's.

use std::collections::BTreeSet;

use crate::breach::{Checked, Compared, ensure, uphold};
use crate::game::arena_log::{Entry, Spark};
use crate::tally::{Event, Tally};

/// A client may take an effect for one of the server's that lies 100 ms away.
const SAME_WITHIN_TICKS: u32 = 6;

#[derive(Default)]
pub(crate) struct Sparks {
    /// Those that have run, and have not been cancelled.
    standing: BTreeSet<Spark>,
    /// The same, of earlier maps and connections. Some were in doubt at the end, and got no verdict.
    unjudged: BTreeSet<Spark>,
    /// Those of the server's that must reach this machine.
    pub(crate) expected: Vec<Spark>,
}

fn is_same(one: &Spark, other: &Spark) -> bool {
    (one.cause, one.shot.fighter) == (other.cause, other.shot.fighter)
        && one.tick.abs_diff(other.tick) <= SAME_WITHIN_TICKS
}

impl Sparks {
    /// The machine has changed its map or its connection, at some point of the last frame.
    pub(crate) fn start_afresh(&mut self) {
        self.unjudged.append(&mut self.standing);
        self.expected.clear();
    }

    pub(crate) fn check_entry(&mut self, entry: Entry, tally: &mut Tally) -> Checked {
        match entry {
            Entry::EffectRan { spark, .. } if !spark.is_private => {
                uphold!(Effects, self.standing.insert(spark), "{spark:?} ran twice");
                tally.count(Event::EffectRun);
            }
            Entry::EffectCancelled(spark) => {
                let has_run = self.standing.remove(&spark) || self.unjudged.remove(&spark);
                uphold!(Effects, has_run, "{spark:?} was cancelled more often than it ran");
                tally.count(Event::EffectCancelled);
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether each effect that stands is one of the server's, and none that is expected is missing.
    pub(crate) fn matches(&self, server: &Self) -> Compared {
        let mut unclaimed = server.standing.clone();
        for spark in &self.standing {
            let original = unclaimed.iter().copied().find(|original| is_same(original, spark));
            let is_real = original.is_some_and(|original| unclaimed.remove(&original));
            ensure!(
                is_real,
                "{spark:?} was not cancelled, and the server had no further such effect"
            );
        }
        for spark in &self.expected {
            let has_run =
                !unclaimed.contains(spark) || self.unjudged.iter().any(|it| is_same(it, spark));
            ensure!(has_run, "{spark:?} never ran");
        }
        Ok(())
    }
}
