//! Lays records into packets, and notes what each packet carries.

use std::ops::Range;

use crate::connection::{MAX_PAYLOAD_BITS, PacketWriter, Sequence};
use crate::replication::record::{
    GapCode, Gaps, MAX_RECORDS, MAX_SECTION_HEADER_BITS, PayloadHeader, RecordHead,
    write_section_header,
};
use crate::replication::server::encoding::{
    Encoding, Run, UpdateScratch, UpdateSource, UpdateWriter,
};
use crate::replication::server::tracking::{
    ActorPhase, PacketsInFlight, TrackedActor, TrackedIndex,
};
use crate::wire::{BitWriter, Slot};

/// The record of a tracked actor. A removal has an empty body.
#[derive(Debug)]
pub(crate) struct TrackedRecord {
    pub(crate) actor: Slot,
    pub(crate) index: TrackedIndex,
    /// Its ack needs no work, as only a loss would matter.
    pub(crate) is_acked_by_packet: bool,
    head: RecordHead,
    body: Encoding,
}

/// The kind of an actor's next record. It is a spawn until one has been acknowledged.
#[inline(always)]
fn record_head(tracked: &TrackedActor) -> RecordHead {
    match tracked.phase() {
        ActorPhase::Removing(why) => RecordHead::Removal(why),
        _ if tracked.acked().is_some() => RecordHead::Update(tracked.owner_flags()),
        _ => RecordHead::Spawn(tracked.owner_flags()),
    }
}

impl TrackedRecord {
    /// `unresolved` is how many ticks back the connection has packets in flight.
    #[inline(always)]
    pub(crate) fn new(
        actor: Slot,
        at: TrackedIndex,
        tracked: &TrackedActor,
        body: Encoding,
        unresolved: u64,
    ) -> Self {
        let is_acked_by_packet = tracked.is_acked_by_packet(unresolved);
        Self { actor, index: at, is_acked_by_packet, head: record_head(tracked), body }
    }

    pub(crate) fn encoding(&self) -> Option<Encoding> {
        (!matches!(self.head, RecordHead::Removal(_))).then_some(self.body)
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.head.len() + self.body.len()
    }
}

/// A payload of one record, whose body is in `bits`.
pub(super) fn transfer_of(
    actor: Slot,
    tracked: &TrackedActor,
    body: Encoding,
    header: PayloadHeader,
    bits: &BitWriter,
) -> BitWriter {
    let mut payload = BitWriter::default();
    header.write(&mut payload);
    let code = GapCode::for_slots(1, actor, actor);
    write_section_header(false, 1, code, &mut payload);
    payload.append_with(MAX_PAYLOAD_BITS, |out| {
        Gaps::new(code).append(actor, out);
        record_head(tracked).write(out);
    });
    payload.append_range(bits, body.bits());
    payload
}

/// Sections with a record of each of these actors, which ascend. No encoding is shared.
pub(crate) fn write_together(
    source: &UpdateSource<'_>,
    actors: &[(Slot, &TrackedActor)],
) -> BitWriter {
    let mut out = BitWriter::default();
    let scratch = &mut UpdateScratch::default();
    for section in actors.chunks(MAX_RECORDS as usize) {
        let code = GapCode::for_slots(section.len(), section[0].0, section[section.len() - 1].0);
        write_section_header(false, section.len(), code, &mut out);
        let mut gaps = Gaps::new(code);
        for &(actor, _) in section {
            gaps.write(actor, &mut out);
        }
        for &(actor, tracked) in section {
            let head = record_head(tracked);
            out.append_with(head.len(), |out| head.write(out));
            if !matches!(head, RecordHead::Removal(_)) {
                let baseline = tracked.acked();
                let view = &tracked.view();
                let out = &mut out;
                UpdateWriter { source, baseline, view, out, scratch, costs: None }.actor(actor);
            }
        }
    }
    out
}

/// The records fit one packet.
#[inline]
fn write_tracked(records: &[TrackedRecord], code: GapCode, bits: &BitWriter, out: &mut BitWriter) {
    write_section_header(false, records.len(), code, out);
    out.append_with(MAX_PAYLOAD_BITS, |out| {
        let mut gaps = Gaps::new(code);
        for record in records {
            gaps.append(record.actor, out);
        }
        for record in records {
            record.head.write(out);
            out.append_range(bits, record.body.bits());
        }
    });
}

pub(crate) struct Sections<'s, 'a> {
    pub(crate) sending: &'s mut PacketWriter<'a>,
    pub(crate) in_flight: &'s mut PacketsInFlight,
    pub(crate) header: PayloadHeader,
}

impl Sections<'_, '_> {
    /// Finds a packet for a section that starts with this record. Returns its number, and its room
    /// for slots and records.
    #[inline]
    fn open(
        &mut self,
        code: GapCode,
        actor: Slot,
        record_bits: usize,
    ) -> Option<(Sequence, usize)> {
        let bits = MAX_SECTION_HEADER_BITS + Gaps::new(code).cost(actor) + record_bits;
        let (sequence, is_new) = self.sending.reserve_payload(self.header.len(), bits)?;
        if is_new {
            self.header.write(self.sending.packet());
        }
        Some((sequence, self.sending.open_room() - MAX_SECTION_HEADER_BITS))
    }

    /// Writes records of ascending actors, whose bodies are in `bits`. Returns how many found a packet.
    pub(super) fn add_tracked(&mut self, records: &[TrackedRecord], bits: &BitWriter) -> usize {
        let Some((first, last)) = records.first().zip(records.last()) else { return 0 };
        let code = GapCode::for_slots(records.len(), first.actor, last.actor);
        let mut rest = records;
        while let Some((sequence, mut room)) =
            rest.first().and_then(|it| self.open(code, it.actor, it.len()))
        {
            let mut gaps = Gaps::new(code);
            let fitting = rest.iter().map_while(|record| {
                room = room.checked_sub(gaps.cost(record.actor) + record.len())?;
                gaps.pass(record.actor);
                Some(())
            });
            let section;
            (section, rest) = rest.split_at(fitting.count());
            write_tracked(section, code, bits, self.sending.packet());
            tracing::trace!(packet = sequence.0, slots = ?section.iter().map(|record| record.actor.0).collect::<Vec<_>>(), "records written");
            let actors = section.iter().map(|record| record.actor);
            let awaiting_ack =
                section.iter().filter(|it| !it.is_acked_by_packet).map(|it| it.actor);
            self.in_flight.add_tracked(sequence, self.header.tick, actors, awaiting_ack);
        }
        records.len() - rest.len()
    }

    /// Writes what [`write_together`] has returned into one packet. False if there is none left.
    pub(super) fn add_together(&mut self, actors: &[Slot], records: &BitWriter) -> bool {
        let Some((sequence, is_new)) =
            self.sending.reserve_payload(self.header.len(), records.len())
        else {
            return false;
        };
        if is_new {
            self.header.write(self.sending.packet());
        }
        self.sending.packet().append(records);
        tracing::trace!(packet = sequence.0, slots = ?actors.iter().map(|actor| actor.0).collect::<Vec<_>>(), "records written");
        let actors = actors.iter().copied();
        self.in_flight.add_tracked(sequence, self.header.tick, actors.clone(), actors);
        true
    }

    /// Copies ascending stretches of a run, and leaves in `spans` what found no packet. `pieces` is
    /// room to work in.
    pub(crate) fn add_shared(
        &mut self,
        run: &Run,
        spans: &mut Vec<Range<usize>>,
        pieces: &mut Vec<Range<usize>>,
    ) {
        let mut done = 0;
        while let Some(first) = spans.get(done).map(|span| span.start) {
            let Some((sequence, mut room)) =
                self.open(run.gap_code, run.slots[first], run.cost(first..first + 1))
            else {
                break;
            };
            pieces.clear();
            let mut gaps = Gaps::new(run.gap_code);
            while let Some(span) = spans.get_mut(done) {
                let lead = gaps.cost(run.slots[span.start]);
                if lead + run.cost(span.start..span.start + 1) > room {
                    break;
                }
                let piece = span.start..run.fit(span.clone(), room - lead);
                room -= lead + run.cost(piece.clone());
                gaps.pass(run.slots[piece.end - 1]);
                span.start = piece.end;
                done += usize::from(span.start == span.end);
                pieces.push(piece);
            }

            let out = self.sending.packet();
            let mut gaps = Gaps::new(run.gap_code);
            write_section_header(true, pieces.iter().map(Range::len).sum(), run.gap_code, out);
            for piece in &*pieces {
                run.write_slots(piece.clone(), &mut gaps, out);
            }
            for piece in &*pieces {
                run.write_bodies(piece.clone(), out);
            }
            tracing::trace!(packet = sequence.0, slots = ?pieces.iter().flat_map(|piece| &run.slots[piece.clone()]).map(|actor| actor.0).collect::<Vec<_>>(), "records written");
            let stretches = pieces.iter().map(|piece| run.span_in_history(piece.clone()));
            self.in_flight.add_shared(sequence, self.header.tick, stretches);
        }
        spans.drain(..done);
    }
}
