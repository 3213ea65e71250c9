//! The layout of a payload, and the small codes that its writer and its reader share.
//!
//! ```text
//! payload:   tick (32 bits), sections up to the end
//! section:   is shared (1), a count, that many ascending slots as gaps, a record for each
//! record:    in a shared section: changes
//!            else a kind (2), then   update:  standing, changes
//!                                    spawn:   standing, generation, type, static ids, state
//!                                    removal: the reason (2)
//! changes:   changed fields, if that is all; else no fields, ties, has fields (1), [fields], [parts]
//! state:     ties, whole fields, [parts]
//! ties:      has links (1), [links], has parts (1)
//! parts:     is complete list (1), then (1, id, type, form (2), [parent], fields)*, 0
//! ```
//!
//! The slots come first, so that a client can fetch all their actors from memory at once.
//! A record has no length, so reading it takes the actor's type. The tick of the spawn that a client
//! applied tells it whether a late record is from the same stay of the actor.

use crate::interest::Standing;
use crate::wire::{BitReader, BitWriter, DecodeError, MAX_SLOTS, NetId, Slot, ones, small_len};
use crate::world::Links;

pub(super) const PAYLOAD_HEADER_BITS: usize = super::Tick::WIDTH as usize;
/// The Exp-Golomb orders of a section's count less one, and of the slots skipped before a record.
const COUNT_ORDER: u32 = 1;
const GAP_ORDER: u32 = 3;
/// More records than a packet can hold.
const MAX_RECORDS: u32 = 4096;
pub(super) const MAX_SECTION_HEADER_BITS: usize = 1 + small_len(MAX_RECORDS, COUNT_ORDER);
/// The Exp-Golomb order of the length of a collection's bits.
pub(super) const COLLECTION_ORDER: u32 = 6;
/// The most batches of edits that one update has for a collection.
pub(super) const MAX_BATCHES: usize = 512;
/// A type with more fields than this lists the changed ones, where a smaller one has a bit for each.
const MAX_MASKED_FIELDS: usize = 16;

/// A two-bit code.
macro_rules! code {
    ($(#[$doc:meta])* $name:ident, $what:literal: $($(#[$note:meta])* $variant:ident),+) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum $name {
            $($(#[$note])* $variant),+
        }

        impl $name {
            #[inline]
            pub(super) fn write(self, out: &mut BitWriter) {
                out.write(self as u64, 2);
            }

            #[inline]
            pub(super) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
                let code = input.read(2)? as usize;
                [$(Self::$variant),+].get(code).copied().ok_or(DecodeError::Invalid($what))
            }
        }
    };
}

code!(RecordKind, "a record's kind": Update, Spawn, Removal);
code!(
    /// Why an actor's stay on a client ends.
    Removal, "a removal's reason": Destroyed, NoLongerRelevant, TornOff
);
code!(
    /// What is said of one subobject.
    PartForm, "a subobject's form":
    /// Only that it is still there.
    Kept,
    Changes,
    /// Its parent and its whole state.
    Whole
);
code!(MessageKind, "a message's kind": Call, Standing, Control);

#[inline]
pub(super) fn write_section_header(is_shared: bool, count: usize, out: &mut BitWriter) {
    out.write_bit(is_shared);
    out.write_small(count as u32 - 1, COUNT_ORDER);
}

/// How far a section's list of slots has got.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Gaps {
    next: u32,
}

impl Gaps {
    #[inline]
    pub(super) fn after(slot: Slot) -> Self {
        Self { next: slot.0 + 1 }
    }

    /// The bits that `write` would take.
    #[inline]
    pub(super) fn cost(self, slot: Slot) -> usize {
        small_len(slot.0 - self.next, GAP_ORDER)
    }

    #[inline]
    pub(super) fn write(&mut self, slot: Slot, out: &mut BitWriter) {
        out.write_small(slot.0 - self.next, GAP_ORDER);
        *self = Self::after(slot);
    }
}

/// Reads a section up to its records, and says whether it is shared.
#[inline]
pub(super) fn read_section(
    input: &mut BitReader<'_>,
    slots: &mut Vec<Slot>,
) -> Result<bool, DecodeError> {
    let (is_shared, more) = (input.read_bit()?, input.read_small(COUNT_ORDER)?);
    if more >= MAX_RECORDS {
        return Err(DecodeError::OverLimit("records in a section"));
    }
    slots.clear();
    let mut next = 0_u32;
    for _ in 0..=more {
        let slot = next.saturating_add(input.read_small(GAP_ORDER)?);
        if slot >= MAX_SLOTS {
            return Err(DecodeError::Invalid("an actor's slot"));
        }
        slots.push(Slot(slot));
        next = slot + 1;
    }
    Ok(is_shared)
}

#[inline]
pub(super) fn standing_len(standing: Standing) -> usize {
    if standing.owned { 3 } else { 1 }
}

#[inline]
pub(super) fn write_standing(standing: Standing, out: &mut BitWriter) {
    out.write_bit(standing.owned);
    if standing.owned {
        out.write_bit(standing.autonomous);
        out.write_bit(standing.player);
    }
}

#[inline]
pub(super) fn read_standing(input: &mut BitReader<'_>) -> Result<Standing, DecodeError> {
    let owned = input.read_bit()?;
    Ok(Standing {
        owned,
        autonomous: owned && input.read_bit()?,
        player: owned && input.read_bit()?,
    })
}

#[inline]
pub(super) fn write_ties(links: Option<&Links>, has_parts: bool, out: &mut BitWriter) {
    out.write_bit(links.is_some());
    links.inspect(|links| write_links(links, out));
    out.write_bit(has_parts);
}

fn write_links(links: &Links, out: &mut BitWriter) {
    let Links { owner, instigator, attached_to, controller, pawn, hidden } = *links;
    for link in [owner, instigator, attached_to, controller, pawn] {
        out.write_bit(link.is_some());
        link.inspect(|id| id.write(out));
    }
    out.write_bit(hidden);
}

pub(super) fn read_links(input: &mut BitReader<'_>) -> Result<Links, DecodeError> {
    let mut link = || input.read_bit()?.then(|| NetId::read(input)).transpose();
    Ok(Links {
        owner: link()?,
        instigator: link()?,
        attached_to: link()?,
        controller: link()?,
        pawn: link()?,
        hidden: input.read_bit()?,
    })
}

/// Writes which of `count` fields follow. `indices` ascend.
#[inline]
pub(super) fn write_field_set(
    count: usize,
    indices: impl Iterator<Item = usize>,
    out: &mut BitWriter,
) {
    if count <= MAX_MASKED_FIELDS {
        return out.write(indices.fold(0, |mask, index| mask | 1 << index), count as u32);
    }
    let mut next = 0;
    for index in indices {
        out.write_small((index - next + 1) as u32, 2);
        next = index + 1;
    }
    out.write_small(0, 2);
}

/// Reads which of `count` fields follow into `indices`.
#[inline(always)]
pub(super) fn read_field_set(
    count: usize,
    input: &mut BitReader<'_>,
    indices: &mut Vec<usize>,
) -> Result<(), DecodeError> {
    indices.clear();
    if count <= MAX_MASKED_FIELDS {
        ones(input.read(count as u32)?).for_each(|index| indices.push(index));
        return Ok(());
    }
    let mut next = 0_usize;
    while let gap @ 1.. = input.read_small(2)? {
        next = next.saturating_add(gap as usize);
        if next > count {
            return Err(DecodeError::Invalid("a field's index"));
        }
        indices.push(next - 1);
    }
    Ok(())
}
