//! Encodes and writes the records of the tracked actors that are due.

use super::{Desk, LEAD_BITS, Outgoing};
use crate::replication::server::encodings::{EncodingId, MAX_RECORD_BITS};
use crate::replication::server::sections::Record;
use crate::replication::server::stay::{Due, Phase};
use crate::wire::{Slot, look_ahead};

impl Outgoing<'_, '_> {
    /// Sorts what is due into `candidates` and `large`. An actor in a transfer waits for its end.
    pub(super) fn list_candidates(&mut self) {
        let Desk { candidates, large, .. } = &mut *self.desk;
        candidates.clear();
        large.clear();
        self.stays.due.sort_unstable();
        self.stays.due.dedup();
        for &actor in &self.stays.due {
            match self.stays.get(actor).filter(|stay| stay.due != Due::No) {
                Some(stay) if matches!(stay.phase, Phase::Removing(_)) => candidates.push(actor),
                Some(stay) if stay.terms().transfers > 0 => {}
                Some(stay) if stay.is_large => large.push(actor),
                Some(_) => candidates.push(actor),
                None => {}
            }
        }
    }

    /// Picks every actor that is due, and says whether `allowance` was enough.
    pub(super) fn pick_all(&mut self, allowance: usize) -> bool {
        self.list_candidates();
        let (candidates, shadows) =
            (std::mem::take(&mut self.desk.candidates), self.shared.source.shadows);
        let mut actors = candidates.iter().enumerate().map(|(at, &actor)| {
            look_ahead(
                &candidates,
                at,
                |it| shadows.prefetch(it),
                |it| {
                    shadows.prefetch_fields(it);
                    shadows.history.prefetch(shadows[it].history);
                },
            );
            actor
        });
        let fits = self.pick(&mut actors, allowance);
        self.desk.candidates = candidates;
        fits
    }

    /// Writes actors until the budget or the packets run out. True if that was all of them.
    ///
    /// Records are cheapest in the order of their slots, so each batch is sorted. Packets may end
    /// up half empty, so a batch takes half their room, lest the sorting decide who is left out.
    pub(super) fn write_in_order(&mut self, mut actors: impl Iterator<Item = Slot>) -> bool {
        loop {
            let sending = &self.sections.sending;
            let batch = sending.allowance().min(sending.packet_room().div_ceil(2));
            let is_last = self.pick(&mut actors, batch);
            self.desk.picked.sort_unstable_by_key(|record| record.actor);
            let is_written = self.write_picked();
            if is_last || !is_written || batch == 0 {
                return is_last && is_written;
            }
        }
    }

    /// Adds actors to `picked` until `allowance` is spent. True if that was all of them.
    fn pick(&mut self, actors: &mut impl Iterator<Item = Slot>, mut allowance: usize) -> bool {
        let (source, Desk { encodings, large, picked, .. }) = (self.shared.source, &mut *self.desk);
        while allowance > 0 {
            let Some(actor) = actors.next() else { return true };
            let Some(stay) = self.stays.get_mut(actor).filter(|stay| stay.due != Due::No) else {
                continue;
            };
            let id: Option<EncodingId> = (!matches!(stay.phase, Phase::Removing(_)))
                .then(|| encodings.encode(source, actor, stay.acked(), stay.view()));
            let encoding = id.map(|id| encodings.get(id));
            let (body, has_news) =
                encoding.map_or((0..0, true), |it| (it.bits.clone(), it.has_news));
            if !has_news && stay.has_what_is_owed() {
                // Nothing that this client sees has changed, so it has the present state.
                stay.note_sent(source.tick, stay.sent_at);
                self.stays.on_ack(actor, source.tick, source.tick.next());
            } else if body.len() > MAX_RECORD_BITS {
                stay.is_large = true;
                large.push(actor);
            } else {
                allowance = allowance.saturating_sub(LEAD_BITS + body.len());
                picked.push(Record::new(actor, stay, id, body));
            }
        }
        actors.size_hint() == (0, Some(0))
    }

    /// Writes `picked`, which ascend. True if all found a packet.
    pub(super) fn write_picked(&mut self) -> bool {
        let Desk { encodings, picked, .. } = &mut *self.desk;
        let (count, written) = (picked.len(), self.sections.add_tracked(picked, &encodings.bits));
        for record in picked.drain(..).take(written) {
            if let Some(stay) = self.stays.get_mut(record.actor) {
                stay.note_sent(self.shared.source.tick, self.shared.now);
            }
            record.encoding.inspect(|&id| encodings.note_use(id));
        }
        *self.sent += written as u64;
        written == count
    }
}
