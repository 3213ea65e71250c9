//! Orders the actors that wait for a connection, when not all of them fit.

use std::collections::BinaryHeap;

use super::{Outgoing, Rank, Shared};
use crate::replication::server::stay::Phase;
use crate::wire::Slot;
use crate::world::Viewer;

impl Outgoing<'_, '_, '_> {
    /// The highest score first, and among equals the nearest.
    pub(super) fn rank(&mut self, actors: &[Slot]) -> BinaryHeap<Rank> {
        let Shared { world, interest, scratch, shadows, now, .. } = &mut *self.shared;
        let player =
            world.players.list.iter().find(|player| player.connection == Some(self.viewer));
        let eye = player
            .zip(actors.first())
            .map(|(player, &any)| Viewer::new(world, any, player).location());
        let mut ranked = std::mem::take(&mut scratch.ranked);
        ranked.clear();
        ranked.extend(actors.iter().filter_map(|&actor| {
            let stay = self.stays.get(actor)?;
            if stay.phase != Phase::Live || stay.is_awaited() || !shadows[actor].alive {
                return Some((f32::INFINITY.to_bits(), 0, actor));
            }
            let score = interest.score(world, self.viewer, actor, now.saturating_sub(stay.sent_at));
            let distance =
                eye.zip(world.location_at(actor)).map_or(0.0, |(eye, at)| eye.distance_squared(at));
            Some((score.to_bits(), !distance.to_bits(), actor))
        }));
        ranked
    }
}
