//! Lays records into packets, and notes what each packet carries.

use std::ops::Range;

use super::encodings::EncodingId;
use super::flights::{Flights, Load};
use super::runs::Run;
use super::stay::{Phase, Stay};
use crate::connection::{Sending, Sequence};
use crate::interest::Standing;
use crate::replication::Tick;
use crate::replication::record::{
    Gaps, MAX_SECTION_HEADER_BITS, PAYLOAD_HEADER_BITS, RecordKind, Removal, standing_len,
    write_section_header, write_standing,
};
use crate::wire::{BitWriter, Slot};

#[derive(Debug, Clone, Copy)]
enum Head {
    State(RecordKind, Standing),
    Removal(Removal),
}

/// The record of a tracked actor. A removal has no encoding, and an empty body.
#[derive(Debug)]
pub(super) struct Record {
    pub(super) actor: Slot,
    head: Head,
    pub(super) encoding: Option<EncodingId>,
    body: Range<usize>,
}

impl Record {
    #[inline]
    pub(super) fn new(
        actor: Slot,
        stay: &Stay,
        encoding: Option<EncodingId>,
        body: Range<usize>,
    ) -> Self {
        let kind = if stay.acked().is_some() { RecordKind::Update } else { RecordKind::Spawn };
        let head = match stay.phase {
            Phase::Removing(why) => Head::Removal(why),
            _ => Head::State(kind, stay.standing()),
        };
        Self { actor, head, encoding, body }
    }

    #[inline]
    fn len(&self) -> usize {
        match self.head {
            Head::State(_, standing) => 2 + standing_len(standing) + self.body.len(),
            Head::Removal(_) => 4,
        }
    }

    #[inline]
    fn write(&self, bits: &BitWriter, out: &mut BitWriter) {
        match self.head {
            Head::State(kind, standing) => {
                kind.write(out);
                write_standing(standing, out);
                out.append_range(bits, self.body.clone());
            }
            Head::Removal(why) => {
                RecordKind::Removal.write(out);
                why.write(out);
            }
        }
    }

    /// A payload of this record alone, for a transfer. Its body is in `bits`.
    pub(super) fn alone(&self, tick: Tick, bits: &BitWriter) -> BitWriter {
        let mut payload = BitWriter::default();
        tick.write(&mut payload);
        write_tracked(std::slice::from_ref(self), bits, &mut payload);
        payload
    }
}

#[inline]
fn write_tracked(records: &[Record], bits: &BitWriter, out: &mut BitWriter) {
    write_section_header(false, records.len(), out);
    let mut gaps = Gaps::default();
    records.iter().for_each(|record| gaps.write(record.actor, out));
    records.iter().for_each(|record| record.write(bits, out));
}

pub(super) struct Sections<'s, 'a> {
    pub(super) sending: &'s mut Sending<'a>,
    pub(super) flights: &'s mut Flights,
    pub(super) tick: Tick,
}

impl Sections<'_, '_> {
    /// Finds a packet for a section that starts with this record. Returns its number, and its room
    /// for slots and records.
    #[inline]
    fn open(&mut self, actor: Slot, record_bits: usize) -> Option<(Sequence, usize)> {
        let bits = MAX_SECTION_HEADER_BITS + Gaps::default().cost(actor) + record_bits;
        let (sequence, is_new) = self.sending.reserve_payload(PAYLOAD_HEADER_BITS, bits)?;
        if is_new {
            self.tick.write(self.sending.packet());
        }
        Some((sequence, self.sending.open_room() - MAX_SECTION_HEADER_BITS))
    }

    /// Writes records of ascending actors, whose bodies are in `bits`. Returns how many found a packet.
    pub(super) fn add_tracked(&mut self, records: &[Record], bits: &BitWriter) -> usize {
        let mut rest = records;
        while let Some((sequence, mut room)) =
            rest.first().and_then(|it| self.open(it.actor, it.len()))
        {
            let mut gaps = Gaps::default();
            let fitting = rest.iter().map_while(|record| {
                room = room.checked_sub(gaps.cost(record.actor) + record.len())?;
                gaps = Gaps::after(record.actor);
                Some(())
            });
            let section;
            (section, rest) = rest.split_at(fitting.count());
            write_tracked(section, bits, self.sending.packet());
            self.flights.load(
                sequence,
                self.tick,
                section.iter().map(|it| Load::Tracked(it.actor)),
            );
        }
        records.len() - rest.len()
    }

    /// Copies ascending stretches of a run, and leaves in `spans` what found no packet. `pieces` is
    /// room to work in.
    pub(super) fn add_shared(
        &mut self,
        run: &Run,
        spans: &mut Vec<Range<usize>>,
        pieces: &mut Vec<Range<usize>>,
    ) {
        let mut done = 0;
        while let Some(first) = spans.get(done).map(|span| span.start) {
            let Some((sequence, mut room)) =
                self.open(run.slots[first], run.cost(first..first + 1))
            else {
                break;
            };
            pieces.clear();
            let mut gaps = Gaps::default();
            while let Some(span) = spans.get_mut(done) {
                let lead = gaps.cost(run.slots[span.start]);
                if lead + run.cost(span.start..span.start + 1) > room {
                    break;
                }
                let piece = span.start..run.fit(span.clone(), room - lead);
                room -= lead + run.cost(piece.clone());
                (gaps, span.start) = (Gaps::after(run.slots[piece.end - 1]), piece.end);
                done += usize::from(span.start == span.end);
                pieces.push(piece);
            }

            let (out, mut gaps) = (self.sending.packet(), Gaps::default());
            write_section_header(true, pieces.iter().map(Range::len).sum(), out);
            pieces.iter().for_each(|piece| run.write_slots(piece.clone(), &mut gaps, out));
            pieces.iter().for_each(|piece| run.write_bodies(piece.clone(), out));
            let load =
                |it: &Range<usize>| Load::Shared(run.position.plus(it.start), it.len() as u32);
            self.flights.load(sequence, self.tick, pieces.iter().map(load));
        }
        spans.drain(..done);
    }
}
