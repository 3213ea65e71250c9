//! What the harness asks of a replication library.

use crate::meter::Cost;
use crate::script::{Tally, Unit, Writes};
use crate::workload::Job;

/// A server and its clients, in memory and on one thread. Clients and units are numbered from 0,
/// in the order in which they were added.
pub trait Library {
    /// A server with an empty world.
    fn start(job: &Job) -> Self;

    /// Adds a client, which joins over the next ticks.
    fn connect(&mut self);

    /// Whether every client has joined, and none has been dropped.
    fn are_all_connected(&mut self) -> bool;

    /// Fills the world, once.
    fn spawn(&mut self, units: &[Unit]);

    /// Makes the writes, and runs one frame on the server and then one on each client. All that the
    /// library does is charged to `cost`. The writes count as the server's, as they set its marks.
    fn tick(&mut self, writes: &Writes, cost: &mut Cost);

    /// Lets time pass with no writes: one tick at least.
    fn rest(&mut self) {
        self.tick(&Writes::default(), &mut Cost::default());
    }

    /// How many units a client has.
    fn count(&mut self, client: usize) -> usize;

    /// The units that a client has.
    fn view(&mut self, client: usize) -> Vec<Unit>;

    /// The calls that the server has run.
    fn calls(&mut self) -> Tally;

    /// All that the server has sent to its clients so far, lost or not.
    fn bytes_sent(&self) -> u64;
}
