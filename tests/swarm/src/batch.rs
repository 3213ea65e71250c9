//! Plays many seeds, on several threads.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::breach::Breach;
use crate::seed;
use crate::tally::Tally;

/// The outcome of a range of seeds. It prints as counts of what they exercised.
#[derive(Debug, Default)]
pub struct Batch {
    /// The seeds that failed, in order.
    pub failures: Vec<(u64, Breach)>,
    tally: Tally,
}

impl Batch {
    /// The kinds of event that no seed brought about.
    pub fn idle(&self) -> Vec<&'static str> {
        self.tally.idle()
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tally.fmt(f)
    }
}

/// Plays each seed, but starts no further one once `max_failures` have failed. `report` is called
/// for each failure as soon as it is found.
pub fn play_seeds(
    seeds: Range<u64>,
    threads: NonZeroUsize,
    max_failures: usize,
    report: impl Fn(u64, &Breach) + Sync,
) -> Batch {
    let next = AtomicU64::new(seeds.start);
    let batch = Mutex::new(Batch::default());
    let work = || {
        while batch.lock().unwrap().failures.len() < max_failures {
            let seed = next.fetch_add(1, Ordering::Relaxed);
            if !seeds.contains(&seed) {
                break;
            }
            let outcome = seed::play(seed);
            let mut batch = batch.lock().unwrap();
            match outcome {
                Ok(tally) => batch.tally.merge(&tally),
                Err(failure) => {
                    report(seed, &failure.breach);
                    batch.failures.push((seed, failure.breach));
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..threads.get() {
            scope.spawn(work);
        }
    });
    let mut batch = batch.into_inner().unwrap();
    batch.failures.sort_by_key(|&(seed, _)| seed);
    batch
}

#[test]
fn the_first_seeds_keep_every_guarantee() {
    let batch =
        play_seeds(0..8, std::thread::available_parallelism().unwrap(), usize::MAX, |_, _| {});
    assert!(batch.failures.is_empty(), "the swarm's `--seed N` says more: {:#?}", batch.failures);
}
