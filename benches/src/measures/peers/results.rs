//! One workload's rows, from every library.

use std::collections::BTreeMap;

use netcore_harness::Row;
use serde::Serialize;

pub(super) const PEERS: [&str; 3] = ["bevy_replicon", "lightyear", "naia"];

/// Picks one figure of a row.
pub(super) type Figure = fn(&Row) -> f64;

#[derive(Serialize)]
pub(super) struct Results {
    pub(super) netcore: Row,
    /// Those that passed the check. For `swarm-quantised` these are their lossless runs.
    pub(super) peers: BTreeMap<&'static str, Row>,
}

impl Results {
    /// netcore's, and then each peer's.
    pub(super) fn figures(&self, figure: Figure) -> impl Iterator<Item = Option<f64>> {
        let peers = PEERS.map(|peer| self.peers.get(peer));
        [Some(&self.netcore)].into_iter().chain(peers).map(move |row| row.map(figure))
    }

    /// netcore's figure over the best peer's. It is not a number if no peer has one.
    pub(super) fn share_of_best(&self, figure: Figure) -> f64 {
        figure(&self.netcore) / self.peers.values().map(figure).fold(f64::NAN, f64::min)
    }
}
