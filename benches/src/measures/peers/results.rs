//! One workload's rows, from every library and round.

use std::collections::BTreeMap;

use netcore_harness::{Row, Workload};
use serde::Serialize;

use crate::report::median;

pub(super) const PEERS: [&str; 3] = ["bevy_replicon", "lightyear", "naia"];

/// Picks one figure of a row.
pub(super) type Figure = fn(&Row) -> f64;

#[derive(Serialize)]
pub(super) struct Round {
    pub(super) netcore: Row,
    /// Those that passed the check. For `swarm-quantised` these are their lossless runs.
    pub(super) peers: BTreeMap<&'static str, Row>,
}

#[derive(Serialize)]
pub(super) struct Results {
    pub(super) workload: Workload,
    pub(super) rounds: Vec<Round>,
}

/// netcore's figure over the best of the peers'. It is not a number if no peer has one.
fn share_of_best(netcore: Option<f64>, peers: impl Iterator<Item = f64>) -> f64 {
    netcore.unwrap_or(f64::NAN) / peers.fold(f64::NAN, f64::min)
}

impl Results {
    pub(super) fn new(workload: Workload) -> Self {
        Self { workload, rounds: Vec::new() }
    }

    /// A peer that failed in any round has no figure.
    pub(super) fn drop_failed_peers(&mut self) {
        for peer in PEERS {
            if !self.rounds.iter().all(|round| round.peers.contains_key(peer)) {
                for round in &mut self.rounds {
                    round.peers.remove(peer);
                }
            }
        }
    }

    /// The median over the rounds: netcore's, and then each peer's.
    pub(super) fn figures(&self, figure: Figure) -> impl Iterator<Item = Option<f64>> {
        let rounds = || self.rounds.iter();
        let of_peer = |peer| median(rounds().filter_map(|it| it.peers.get(peer)).map(figure));
        [median(rounds().map(|it| figure(&it.netcore)))].into_iter().chain(PEERS.map(of_peer))
    }

    pub(super) fn share_of_best(&self, figure: Figure) -> f64 {
        let mut figures = self.figures(figure);
        share_of_best(figures.next().flatten(), figures.flatten())
    }

    /// The least and the greatest lead over the best peer that a single round gave.
    pub(super) fn range_of_leads(&self, figure: Figure) -> (f64, f64) {
        let leads = self.rounds.iter().map(|Round { netcore, peers }| {
            1.0 / share_of_best(Some(figure(netcore)), peers.values().map(figure))
        });
        leads.fold((f64::NAN, f64::NAN), |(least, most), lead| (least.min(lead), most.max(lead)))
    }
}
