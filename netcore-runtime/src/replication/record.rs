//! The layout of a payload, and the small codes that its writer and its reader share.
//!
//! ```text
//! payload:   tick (32 bits), sections up to the end
//! section:   is shared (1), records by ascending slot, each behind its gap; a gap of 0 ends it
//! record:    in a shared section: changes
//!            else a kind (2), then   update:  standing, changes
//!                                    spawn:   standing, generation, type, static ids, state
//!                                    removal: the reason (2)
//! changes:   has more (1), [has links (1), [links], has parts (1)], changed fields, [parts]
//! state:     the same, with whole fields
//! parts:     is complete list (1), then (1, id, type, form (2), [parent], fields)*, 0
//! ```
//!
//! A record has no length, so reading it takes the actor's type. The tick of the spawn that a client
//! applied tells it whether a late record is from the same stay of the actor.

use crate::interest::Standing;
use crate::wire::{BitReader, BitWriter, DecodeError, NetId};
use crate::world::Links;

pub(super) const PAYLOAD_HEADER_BITS: usize = super::Tick::WIDTH as usize;
/// The Exp-Golomb order of the gap between slots.
pub(super) const GAP_ORDER: u32 = 3;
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

pub(super) fn write_links(links: &Links, out: &mut BitWriter) {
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
#[inline]
pub(super) fn read_field_set(
    count: usize,
    input: &mut BitReader<'_>,
    indices: &mut Vec<usize>,
) -> Result<(), DecodeError> {
    indices.clear();
    if count <= MAX_MASKED_FIELDS {
        let mask = input.read(count as u32)?;
        indices.extend((0..count).filter(|index| mask >> index & 1 == 1));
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
