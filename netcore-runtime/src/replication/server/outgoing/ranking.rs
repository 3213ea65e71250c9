//! Orders the actors that wait for a connection, when not all of them fit.

use std::collections::BinaryHeap;

use super::{Outgoing, Rank};
use crate::interest::Interest;
use crate::replication::Tick;
use crate::replication::server::stay::Phase;
use crate::wire::Slot;
use crate::world::{Viewer, World};

/// What scoring reads. It may run game code.
#[derive(Clone, Copy)]
pub(in crate::replication::server) struct Judge<'a> {
    pub(in crate::replication::server) world: &'a World,
    pub(in crate::replication::server) interest: &'a Interest,
}

/// A join's backlog is looked at again after this many sends, if it is longer than this.
const PARKED_FOR: usize = 8;
const LONG_BACKLOG: usize = 1024;

impl Outgoing<'_, '_> {
    /// Writes the candidates by score. True if that was all of them.
    pub(super) fn send_best(&mut self, judge: Judge<'_>) -> bool {
        self.sections.sending.allowance() > 0 && {
            let candidates = std::mem::take(&mut self.desk.candidates);
            let mut ranked = self.rank(judge, &candidates);
            let is_done = self.write_in_order(std::iter::from_fn(|| Some(ranked.pop()?.2)));
            if is_done {
                self.stays.parked_until = Tick::NEVER;
            }
            self.park_hopeless(&mut ranked, candidates.len());
            (self.desk.candidates, self.desk.ranked) = (candidates, ranked);
            is_done
        }
    }

    /// Sets aside the first states that are too far down to be reached soon, or every send would
    /// score the whole world for a client that is joining. `ranked` is what is left of `count`.
    fn park_hopeless(&mut self, ranked: &mut BinaryHeap<Rank>, count: usize) {
        let kept = (2 * PARKED_FOR * (count - ranked.len())).max(LONG_BACKLOG / 2);
        if ranked.len() < 2 * kept || !self.stays.parked.is_empty() {
            return;
        }
        let mut ranks = std::mem::take(ranked).into_vec();
        let hopeless = ranks.len() - kept;
        ranks.select_nth_unstable(hopeless);
        let until = Tick(self.shared.source.tick.0 + PARKED_FOR as u64);
        self.stays.park(ranks[..hopeless].iter().map(|&(.., actor)| actor), until);
        ranks.clear();
        *ranked = ranks.into();
    }

    /// The highest score first, and among equals the nearest.
    pub(super) fn rank(&mut self, judge: Judge<'_>, actors: &[Slot]) -> BinaryHeap<Rank> {
        let (Judge { world, interest }, shadows, now) =
            (judge, self.shared.source.shadows, self.shared.now);
        let player =
            world.players.list.iter().find(|player| player.connection == Some(self.viewer));
        let eye = player
            .zip(actors.first())
            .map(|(player, &any)| Viewer::new(world, any, player).location());
        let mut ranked = std::mem::take(&mut self.desk.ranked);
        ranked.clear();
        ranked.extend(actors.iter().filter_map(|&actor| {
            let stay = self.stays.get(actor)?;
            if stay.phase != Phase::Live || stay.is_awaited() || !shadows[actor].alive {
                return Some((f32::INFINITY.to_bits(), 0, actor));
            }
            let score = interest.score(world, self.viewer, actor, now.since(stay.sent_at));
            let distance =
                eye.zip(world.location_at(actor)).map_or(0.0, |(eye, at)| eye.distance_squared(at));
            Some((score.to_bits(), !distance.to_bits(), actor))
        }));
        ranked
    }
}
