//! Starts the transfers of updates that are larger than a packet.

use std::collections::VecDeque;

use super::{Outgoing, Shared};
use crate::connection::MAX_TRANSFER_BYTES;
use crate::replication::server::peer::Transfer;
use crate::replication::server::sections::lone_record;
use crate::replication::server::shadow::Shadows;
use crate::replication::server::stay::Due;
use crate::wire::Slot;
use crate::world::{Topic, World};

impl Outgoing<'_, '_, '_> {
    /// Freezes the updates that are larger than a packet, as far as the bulk stream is ready for them.
    pub(super) fn start_transfers(&mut self, transfers: &mut VecDeque<Transfer>) {
        if self.shared.scratch.large.is_empty()
            || !self.sections.sending.connection.wants_transfer()
        {
            return;
        }
        let large = std::mem::take(&mut self.shared.scratch.large);
        let mut ranked = self.rank(&large);
        while let Some((_, _, actor)) =
            ranked.pop().filter(|_| self.sections.sending.connection.wants_transfer())
        {
            if self.stays.get(actor).is_none_or(|stay| stay.due == Due::No) {
                continue;
            }
            let (Some(id), Some(stay)) = (self.encode(actor), self.stays.get_mut(actor)) else {
                continue;
            };
            let Shared { world, shadows, encodings, tick, now, .. } = &mut *self.shared;
            let body = encodings.get(id).bits.clone();
            if body.len() / 8 >= MAX_TRANSFER_BYTES {
                stay.due = Due::No;
                report_too_large(world, shadows, actor);
                continue;
            }
            let payload = lone_record(*tick, actor, stay, &encodings.bits, body);
            let end = self.sections.sending.connection.queue_transfer(&payload);
            transfers.push_back(Transfer { end, actor, tick: *tick, surplus: 0 });
            encodings.note_use(id);
            (stay.transfers, stay.due) = (stay.transfers + 1, Due::Behind);
            stay.note_sent(*tick, *now);
            self.sent += 1;
        }
        (self.shared.scratch.large, self.shared.scratch.ranked) = (large, ranked);
    }
}

fn report_too_large(world: &World, shadows: &Shadows, actor: Slot) {
    let (class, id) = (shadows[actor].class, shadows[actor].id);
    if world.warnings.is_new(Topic::Field { what: "too large", class, field: 0 }) {
        let name = world.schema()[class].name;
        tracing::error!(
            "{name}{id} is withheld from clients, as its state is over 64 MiB; split it into several actors"
        );
    }
}
