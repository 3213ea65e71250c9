//! Starts the transfers of updates that are larger than a packet.

use super::{Judge, Outgoing};
use crate::replication::server::peer::Transfer;
use crate::replication::server::sections::Record;
use crate::replication::server::shadow::Shadows;
use crate::replication::server::stay::Due;
use crate::wire::Slot;
use crate::world::{Topic, World};

impl Outgoing<'_, '_> {
    pub(super) fn has_transfers(&self) -> bool {
        !self.desk.large.is_empty() && self.sections.sending.connection.wants_transfer()
    }

    /// Freezes the updates that are larger than a packet, as far as the bulk stream is ready for them.
    pub(super) fn start_transfers(&mut self, judge: Judge<'_>) -> Vec<Transfer> {
        let mut transfers = Vec::new();
        if !self.has_transfers() {
            return transfers;
        }
        let (large, source) = (std::mem::take(&mut self.desk.large), self.shared.source);
        let mut ranked = self.rank(judge, &large);
        let (connection, encodings) =
            (&mut *self.sections.sending.connection, &mut self.desk.encodings);
        while let Some((_, _, actor)) = ranked.pop().filter(|_| connection.wants_transfer()) {
            let Some(stay) = self.stays.get_mut(actor).filter(|stay| stay.due != Due::No) else {
                continue;
            };
            let id = encodings.encode(source, actor, stay.acked(), stay.view());
            let body = encodings.get(id).bits.clone();
            if body.len() / 8 >= connection.max_transfer {
                stay.due = Due::No;
                report_too_large(judge.world, source.shadows, actor);
                continue;
            }
            let payload =
                Record::new(actor, stay, Some(id), body).alone(source.tick, &encodings.bits);
            let end = connection.queue_transfer(&payload);
            transfers.push(Transfer { end, actor, tick: source.tick, surplus: 0 });
            encodings.note_use(id);
            stay.terms_mut().transfers += 1;
            stay.due = Due::Behind;
            stay.note_sent(source.tick, self.shared.now);
            *self.sent += 1;
        }
        (self.desk.large, self.desk.ranked) = (large, ranked);
        transfers
    }
}

fn report_too_large(world: &World, shadows: &Shadows, actor: Slot) {
    let (class, id) = (shadows[actor].class, shadows[actor].id);
    if world.warnings.is_new(Topic::Field { what: "too large", class, field: 0 }) {
        let name = world.schema()[class].name;
        tracing::error!(
            "{name}{id} is withheld from clients, as its state is over `Limits::reassembly_bytes`; split it into several actors"
        );
    }
}
