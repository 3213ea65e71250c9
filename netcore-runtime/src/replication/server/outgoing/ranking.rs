//! Orders the actors that wait for a connection, when not all of them fit.

use std::collections::BinaryHeap;

use super::{Outgoing, Rank};
use crate::interest::Interest;
use crate::replication::server::stay::Phase;
use crate::wire::Slot;
use crate::world::{Viewer, World};

/// What scoring reads. It may run game code.
#[derive(Clone, Copy)]
pub(in crate::replication::server) struct Judge<'a> {
    pub(in crate::replication::server) world: &'a World,
    pub(in crate::replication::server) interest: &'a Interest,
}

impl Outgoing<'_, '_> {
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
