//! Starts the transfers of updates that are larger than a packet.

use super::Outgoing;
use crate::interest::Scorer;
use crate::replication::server::peer::Transfer;
use crate::replication::server::sections::transfer_of;
use crate::replication::server::shadow::Shadows;
use crate::replication::server::stay::Carriage;
use crate::replication::server::urgency::CoarseTime;
use crate::wire::Slot;
use crate::world::{Topic, World};

impl Outgoing<'_, '_> {
    pub(super) fn has_transfers(&self) -> bool {
        !self.scratch.large.is_empty() && self.sections.sending.connection.wants_transfer()
    }

    /// Lists in `large` the due actors that need a transfer.
    pub(super) fn list_large(&mut self) {
        let stays = &*self.stays;
        let is_large = |&actor: &Slot| {
            stays.get(actor).is_some_and(|stay| stay.carriage() == Carriage::Transfer)
        };
        self.scratch.large.extend(stays.due.iter().filter(is_large));
    }

    /// Freezes the updates that are larger than a packet, as far as the bulk stream is ready for them.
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
            if let Some(stay) = self.stays.get_mut(actor) {
                scratch.ranks.push(stay.rank(actor, scorer, now, CoarseTime::of(now)).at(place));
            }
        }
        scratch.ranks.sort_unstable();
        let connection = &mut *self.sections.sending.connection;
        for actor in scratch.ranks.iter().map(|rank| scratch.large[rank.place()]) {
            if !connection.wants_transfer() {
                break;
            }
            let found = self.stays.tracked.find(actor).filter(|_| self.stays.due.contains(actor));
            let Some(at) = found else { continue };
            let entry = scratch.encodings.open(source, actor);
            let stay = &mut self.stays.tracked[at];
            let body = scratch.encodings.encode(source, entry, stay);
            if body.len() / 8 >= connection.max_transfer {
                self.stays.clear_due(actor);
                report_too_large(world, source.shadows, actor);
                continue;
            }
            let end = connection.queue_transfer(&transfer_of(
                actor,
                stay,
                body,
                source.header(),
                &scratch.encodings.bits,
            ));
            transfers.push(Transfer { end, actor, tick: source.tick, surplus: 0 });
            scratch.encodings.note_use(body);
            stay.terms_mut().transfers += 1;
            stay.is_behind = true;
            stay.note_sent(source.tick, now);
            self.stays.clear_due(actor);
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
