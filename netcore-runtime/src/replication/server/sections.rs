//! Lays records into packets, and notes what each packet carries.

use std::ops::Range;

use super::encodings::Run;
use super::flights::Flights;
use super::stay::{Phase, Stay};
use crate::connection::{Sending, Sequence};
use crate::replication::Tick;
use crate::replication::record::{GAP_ORDER, PAYLOAD_HEADER_BITS, RecordKind, write_standing};
use crate::wire::{BitWriter, Slot};

/// The most that goes before a body: a section's end and start, a gap, a kind and a standing.
pub(super) const MAX_LEAD_BITS: usize = 64;

fn write_payload_header(tick: Tick, out: &mut BitWriter) {
    tick.write(out);
}

/// Writes a tracked record from its kind on. A removal has no body.
#[inline]
fn write_record(stay: &Stay, bits: &BitWriter, body: Range<usize>, out: &mut BitWriter) {
    if let Phase::Removing(why, _) = stay.phase {
        RecordKind::Removal.write(out);
        return why.write(out);
    }
    if stay.acked.is_some() { RecordKind::Update } else { RecordKind::Spawn }.write(out);
    write_standing(stay.audience.standing, out);
    out.append_range(bits, body);
}

/// A payload of one record, for a transfer.
pub(super) fn lone_record(
    tick: Tick,
    actor: Slot,
    stay: &Stay,
    bits: &BitWriter,
    body: Range<usize>,
) -> BitWriter {
    let mut payload = BitWriter::default();
    write_payload_header(tick, &mut payload);
    payload.write_bit(false);
    payload.write_small(actor.0 + 1, GAP_ORDER);
    write_record(stay, bits, body, &mut payload);
    payload
}

pub(super) struct Sections<'s, 'a> {
    pub(super) sending: &'s mut Sending<'a>,
    flights: &'s mut Flights,
    tick: Tick,
    /// Whether the open section is shared, and its last slot.
    open: Option<(bool, Slot)>,
}

impl<'s, 'a> Sections<'s, 'a> {
    pub(super) fn new(sending: &'s mut Sending<'a>, flights: &'s mut Flights, tick: Tick) -> Self {
        Self { sending, flights, tick, open: None }
    }

    /// Writes all that goes before a record's kind or body, in a packet that has room for the rest.
    #[inline]
    fn lead(&mut self, is_shared: bool, actor: Slot, body_bits: usize) -> Option<Sequence> {
        let (sequence, is_new) =
            self.sending.reserve_payload(PAYLOAD_HEADER_BITS, MAX_LEAD_BITS + body_bits)?;
        let out = self.sending.packet();
        if is_new {
            write_payload_header(self.tick, out);
            self.open = None;
        }
        match self.open.replace((is_shared, actor)) {
            Some((shared, last)) if shared == is_shared && last < actor => {
                out.write_small(actor.0 - last.0, GAP_ORDER)
            }
            open => {
                if open.is_some() {
                    out.write_small(0, GAP_ORDER);
                }
                out.write_bit(is_shared);
                out.write_small(actor.0 + 1, GAP_ORDER);
            }
        }
        Some(sequence)
    }

    /// False if there is no packet left for it.
    #[inline]
    pub(super) fn add_tracked(
        &mut self,
        actor: Slot,
        stay: &Stay,
        bits: &BitWriter,
        body: Range<usize>,
    ) -> bool {
        let Some(sequence) = self.lead(false, actor, body.len()) else { return false };
        write_record(stay, bits, body, self.sending.packet());
        self.flights.cargo(sequence, self.tick).tracked.push(actor);
        true
    }

    /// Copies neighbouring records of a run, and returns the first for which there was no packet.
    pub(super) fn add_shared(
        &mut self,
        run: &Run,
        Range { mut start, end }: Range<usize>,
    ) -> usize {
        while start < end {
            let Some(sequence) = self.lead(true, run.slots[start], run.bodies[start].len()) else {
                break;
            };
            let limit = run.bodies[start].start + self.sending.open_room();
            let stop = start + run.bodies[start..end].partition_point(|body| body.end <= limit);
            self.sending.packet().append_range(&run.bits, run.span(start..stop));
            self.flights
                .cargo(sequence, self.tick)
                .shared
                .extend_from_slice(&run.slots[start..stop]);
            self.open = Some((true, run.slots[stop - 1]));
            start = stop;
        }
        start
    }
}
