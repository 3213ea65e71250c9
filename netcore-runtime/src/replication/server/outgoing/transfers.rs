//! Starts the transfers of updates that are larger than a packet.

use super::PeerSend;
use super::sections::transfer_of;
use crate::interest::Scorer;
use crate::replication::server::peer::Transfer;
use crate::replication::server::shadow::Shadows;
use crate::replication::server::tracking::{CoarseTime, SendMethod};
use crate::wire::Slot;
use crate::world::{Topic, World};

impl PeerSend<'_, '_> {
    pub(super) fn has_transfers(&self) -> bool {
        !self.scratch.large.is_empty() && self.sections.sending.connection.wants_transfer()
    }

    /// Lists in `large` the due actors that need a transfer.
    pub(super) fn list_large(&mut self) {
        let actors = &*self.actors;
        let is_large = |&actor: &Slot| {
            actors.get(actor).is_some_and(|tracked| tracked.send_method() == SendMethod::Transfer)
        };
        self.scratch.large.extend(actors.due.iter().filter(is_large));
    }

    /// Queues the updates that are larger than a packet, as far as the bulk stream is ready for
    /// them.
    pub(super) fn start_transfers(&mut self, world: &World, scorer: &Scorer<'_>) -> Vec<Transfer> {
        let mut transfers = Vec::new();
        if !self.has_transfers() {
            return transfers;
        }
        let source = self.shared.source;
        let now = self.shared.now;
        let scratch = &mut *self.scratch;
        scratch.ranks.clear();
        for (place, &actor) in scratch.large.iter().enumerate() {
            if let Some(tracked) = self.actors.get_mut(actor) {
                scratch.ranks.push(tracked.rank(actor, scorer, now, CoarseTime::of(now)).at(place));
            }
        }
        scratch.ranks.sort_unstable();
        let connection = &mut *self.sections.sending.connection;
        for actor in scratch.ranks.iter().map(|rank| scratch.large[rank.place()]) {
            if !connection.wants_transfer() {
                break;
            }
            let found = self.actors.tracked.find(actor).filter(|_| self.actors.due.contains(actor));
            let Some(at) = found else { continue };
            let entry = scratch.encodings.open(source, actor);
            let tracked = &mut self.actors.tracked[at];
            let body = scratch.encodings.encode(source, entry, tracked);
            if body.len() / 8 >= connection.max_transfer {
                self.actors.clear_due(actor);
                report_too_large(world, source.shadows, actor);
                continue;
            }
            let end = connection.queue_transfer(&transfer_of(
                actor,
                tracked,
                body,
                source.header(),
                &scratch.encodings.bits,
            ));
            tracing::trace!(slot = actor.0, bytes = body.len() / 8, "transfer starts");
            transfers.push(Transfer { end, actor, tick: source.tick, surplus: 0 });
            scratch.encodings.note_use(body);
            tracked.extras_mut().transfers += 1;
            tracked.is_behind = true;
            tracked.note_sent(source.tick, now);
            self.actors.clear_due(actor);
            *self.sent += 1;
        }
        transfers
    }
}

fn report_too_large(world: &World, shadows: &Shadows, actor: Slot) {
    let class = shadows[actor].class;
    let id = shadows[actor].id;
    if world.store().is_new_warning(Topic::Field { what: "too large", class, field: 0 }) {
        let name = world.schema()[class].name;
        tracing::error!(
            "{name}{id} is withheld from clients, as its state is over `Limits::reassembly_bytes`; split it into several actors"
        );
    }
}
