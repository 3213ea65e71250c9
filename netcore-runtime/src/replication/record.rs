//! The layout of a payload, and the small codes that its writer and its reader share.
//!
//! ```text
//! payload:   is short (1), tick (18 bits or 32), [the send's time (16)], sections up to the end
//! section:   is shared (1), a count, the gaps' order (3), that many ascending slots as gaps, and a
//!            record for each
//! record:    in a shared section: changes
//!            else 0 and changes, for an actor that the client does not own
//!            or 1 and a kind (2), then   update:  owner flags, changes
//!                                        spawn:   owner flags, identity, state
//!                                        removal: the reason (2)
//! identity:  generation, type, (1, a static subobject's id)*, [1, no id, 0, when it is shown],
//!            [1, no id, 1, its spawn key], 0
//! changes:   changed fields, if that is all; else no fields, extras, has fields (1), [fields],
//!            [parts]
//! state:     extras, whole fields, [parts]
//! extras:    has links (1), [links], has parts (1)
//! fields:    which they are, those that have lanes, and then the others
//! blob:      in a state, its value; in changes, 0 and its value, or 1 and batches, each a patch
//! parts:     is complete list (1), then (1, id, type, form (2), [parent], fields)*, 0
//! ```
//!
//! The slots come first, so that a client can fetch all their actors from memory at once.
//! A record has no length, so reading it takes the actor's type. The tick of the spawn that a client
//! applied tells it whether a late record is about the copy that it has now.

use crate::connection::expand;
use crate::interest::OwnerFlags;
use crate::schema::{FieldSet, Schema};
use crate::wire::{
    Appender, BitReader, BitWriter, DecodeError, MAX_SLOTS, NetId, SendTime, Slot, Tick, small_len,
    width_of,
};
use crate::world::Links;

/// The Exp-Golomb order of a section's count less one.
const COUNT_ORDER: u32 = 1;
const GAP_CODE_BITS: u32 = 3;
/// More records than a packet can hold.
pub(super) const MAX_RECORDS: u32 = 4096;
pub(super) const MAX_SECTION_HEADER_BITS: usize =
    1 + small_len(MAX_RECORDS, COUNT_ORDER) + GAP_CODE_BITS as usize;
/// The Exp-Golomb order of the length of a collection's bits.
pub(super) const COLLECTION_ORDER: u32 = 6;
/// The most batches of edits that one update has for a collection: 18 minutes' worth at 60 sends a
/// second, for a collection that takes that long to cross a link.
pub(super) const MAX_BATCHES: usize = 1 << 16;
/// A type with more fields than this lists the changed ones, where a smaller one has a bit for each.
const MAX_MASKED_FIELDS: usize = 16;

/// The width of each `code!`.
pub(super) const CODE_BITS: u32 = 2;

/// An enum that is written as the number of its variant.
macro_rules! code {
    ($(#[$doc:meta])* $name:ident, $what:literal: $($(#[$note:meta])* $variant:ident),+) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum $name {
            $($(#[$note])* $variant),+
        }

        impl $name {
            #[inline]
            pub(super) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
                let code = input.read(CODE_BITS)? as usize;
                [$(Self::$variant),+].get(code).copied().ok_or(DecodeError::Invalid($what))
            }
        }
    };
}

code!(RecordKind, "a record's kind": Update, Spawn, Removal);
code!(
    /// Why an actor is removed from a client.
    Removal, "a removal's reason": Destroyed, NoLongerRelevant, TornOff, Unloaded
);
code!(
    /// What is said of one subobject.
    PartForm, "a subobject's form":
    /// Only that it is still there.
    Kept,
    Changes,
    /// Its parent and its whole state.
    Whole,
    /// That it is removed or hidden. A complete list says so by leaving it out.
    Withdrawn
);
code!(MessageKind, "a message's kind": Call, OwnerFlags, Control, Rare);
code!(RareKind, "a message's kind": ShownEnd, AwaitState, Reply);

impl Tick {
    pub(super) fn write(self, out: &mut BitWriter) {
        out.write(self.0, Self::WIDTH);
    }

    pub(super) fn read(input: &mut BitReader<'_>, near: Self) -> Result<Self, DecodeError> {
        Ok(Self(expand(input.read(Self::WIDTH)?, Self::WIDTH, near.0)))
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct PayloadHeader {
    pub(super) tick: Tick,
    /// The client is known to have heard of a tick that is near, so fewer bits of this one will do.
    pub(super) is_short: bool,
    /// Only in a game that has time stamps.
    pub(super) time: Option<SendTime>,
}

impl PayloadHeader {
    /// A packet would have to come half an hour late, at 60 ticks a second, to be misread.
    const SHORT_TICK_WIDTH: u32 = 18;

    /// This header, for a packet to a client that has acknowledged a payload of the tick `heard`.
    #[inline]
    pub(super) fn after(self, heard: Tick) -> Self {
        let is_short = self.tick.since(heard) < 1 << (Self::SHORT_TICK_WIDTH - 2);
        Self { is_short, ..self }
    }

    #[inline]
    fn tick_width(is_short: bool) -> u32 {
        if is_short { Self::SHORT_TICK_WIDTH } else { Tick::WIDTH }
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        (1 + Self::tick_width(self.is_short) + self.time.map_or(0, |_| SendTime::WIDTH)) as usize
    }

    #[inline]
    pub(super) fn write(self, out: &mut BitWriter) {
        out.write_bit(self.is_short);
        out.write(self.tick.0, Self::tick_width(self.is_short));
        if let Some(time) = self.time {
            out.write(time.0.into(), SendTime::WIDTH);
        }
    }

    /// The tick is taken to be near `near`.
    #[inline]
    pub(super) fn read(
        schema: &Schema,
        near: Tick,
        input: &mut BitReader<'_>,
    ) -> Result<Self, DecodeError> {
        let is_short = input.read_bit()?;
        let width = Self::tick_width(is_short);
        let tick = Tick(expand(input.read(width)?, width, near.0));
        let time = schema.has_time_stamps.then(|| input.read(SendTime::WIDTH)).transpose()?;
        Ok(Self { tick, is_short, time: time.map(|millis| SendTime(millis as u16)) })
    }
}

#[inline]
pub(super) fn write_section_header(
    is_shared: bool,
    count: usize,
    code: GapCode,
    out: &mut BitWriter,
) {
    out.write_bit(is_shared);
    out.write_small(count as u32 - 1, COUNT_ORDER);
    out.write(code.0.into(), GAP_CODE_BITS);
}

/// The Exp-Golomb order of the slots that are skipped before each record of a section.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct GapCode(u32);

impl GapCode {
    /// The order that suits `count` slots from `first` to `last`.
    #[inline]
    pub(super) fn for_slots(count: usize, first: Slot, last: Slot) -> Self {
        let count = count as u32;
        let mean_gap =
            if count > 1 { (last.0 - first.0 + 1 - count) / (count - 1) } else { last.0 };
        Self(width_of((mean_gap - mean_gap / 4).into()).min((1 << GAP_CODE_BITS) - 1))
    }
}

/// How far a section's list of slots has got.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gaps {
    next: u32,
    code: GapCode,
}

impl Gaps {
    #[inline]
    pub(super) fn new(code: GapCode) -> Self {
        Self { next: 0, code }
    }

    /// Goes on behind `slot`.
    #[inline]
    pub(super) fn pass(&mut self, slot: Slot) {
        self.next = slot.0 + 1;
    }

    /// The bits that `write` would take.
    #[inline]
    pub(super) fn cost(self, slot: Slot) -> usize {
        small_len(slot.0 - self.next, self.code.0)
    }

    #[inline]
    pub(super) fn write(&mut self, slot: Slot, out: &mut BitWriter) {
        out.write_small(slot.0 - self.next, self.code.0);
        self.pass(slot);
    }

    /// As `write`.
    #[inline(always)]
    pub(super) fn append(&mut self, slot: Slot, out: &mut Appender<'_>) {
        out.write_small(slot.0 - self.next, self.code.0);
        self.pass(slot);
    }
}

/// Reads a section up to its records, and says whether it is shared.
#[inline]
pub(super) fn read_section(
    input: &mut BitReader<'_>,
    slots: &mut Vec<Slot>,
) -> Result<bool, DecodeError> {
    let is_shared = input.read_bit()?;
    let more = input.read_small(COUNT_ORDER)?;
    if more >= MAX_RECORDS {
        return Err(DecodeError::OverLimit("records in a section"));
    }
    let order = input.read(GAP_CODE_BITS)? as u32;
    slots.clear();
    let mut next = 0_u32;
    for _ in 0..=more {
        let slot = next.saturating_add(input.read_small(order)?);
        if slot >= MAX_SLOTS {
            return Err(DecodeError::Invalid("an actor's slot"));
        }
        slots.push(Slot(slot));
        next = slot + 1;
    }
    Ok(is_shared)
}

/// What a record of a tracked actor starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RecordHead {
    Update(OwnerFlags),
    Spawn(OwnerFlags),
    Removal(Removal),
}

impl RecordHead {
    /// The head of most records, which one in a shared section goes without.
    pub(super) const PLAIN: Self =
        Self::Update(OwnerFlags { owned: false, autonomous: false, player: false });

    /// Its bits, and how many they are.
    #[inline(always)]
    fn code(self) -> (u64, u32) {
        let (kind, (rest, rest_width)) = match self {
            Self::Update(OwnerFlags { owned: false, .. }) => return (0, 1),
            Self::Update(owner_flags) => (RecordKind::Update, owner_flags_code(owner_flags)),
            Self::Spawn(owner_flags) => (RecordKind::Spawn, owner_flags_code(owner_flags)),
            Self::Removal(why) => (RecordKind::Removal, (why as u64, CODE_BITS)),
        };
        (1 | (kind as u64) << 1 | rest << 3, 3 + rest_width)
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.code().1 as usize
    }

    #[inline(always)]
    pub(super) fn write(self, out: &mut Appender<'_>) {
        let (bits, width) = self.code();
        out.write(bits, width);
    }

    #[inline(always)]
    pub(super) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        if !input.read_bit()? {
            return Ok(Self::PLAIN);
        }
        Ok(match RecordKind::read(input)? {
            RecordKind::Update => Self::Update(read_owner_flags(input)?),
            RecordKind::Spawn => Self::Spawn(read_owner_flags(input)?),
            RecordKind::Removal => Self::Removal(Removal::read(input)?),
        })
    }
}

/// The bits of owner flags, and how many they are.
#[inline(always)]
fn owner_flags_code(owner_flags: OwnerFlags) -> (u64, u32) {
    let OwnerFlags { owned, autonomous, player } = owner_flags;
    if owned { (1 | u64::from(autonomous) << 1 | u64::from(player) << 2, 3) } else { (0, 1) }
}

pub(super) fn write_owner_flags(owner_flags: OwnerFlags, out: &mut BitWriter) {
    let (bits, width) = owner_flags_code(owner_flags);
    out.write(bits, width);
}

#[inline]
pub(super) fn read_owner_flags(input: &mut BitReader<'_>) -> Result<OwnerFlags, DecodeError> {
    let owned = input.read_bit()?;
    Ok(OwnerFlags {
        owned,
        autonomous: owned && input.read_bit()?,
        player: owned && input.read_bit()?,
    })
}

#[inline]
pub(super) fn write_extras_header(links: Option<&Links>, has_parts: bool, out: &mut BitWriter) {
    out.write_bit(links.is_some());
    if let Some(links) = links {
        write_links(links, out);
    }
    out.write_bit(has_parts);
}

fn write_links(links: &Links, out: &mut BitWriter) {
    let Links { owner, instigator, attached_to, controller, pawn, hidden } = *links;
    for link in [owner, instigator, attached_to, controller, pawn] {
        out.write_bit(link.is_some());
        if let Some(id) = link {
            id.write(out);
        }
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

/// Writes which of `count` fields follow.
#[inline(always)]
pub(super) fn write_field_set(count: usize, fields: &FieldSet, out: &mut BitWriter) {
    if count <= MAX_MASKED_FIELDS {
        return out.write(fields.mask(), count as u32);
    }
    let mut next = 0;
    for index in fields.iter() {
        out.write_small((index - next + 1) as u32, 2);
        next = index + 1;
    }
    out.write_small(0, 2);
}

/// Reads which of `count` fields follow into `fields`.
#[inline(always)]
pub(super) fn read_field_set(
    count: usize,
    input: &mut BitReader<'_>,
    fields: &mut FieldSet,
) -> Result<(), DecodeError> {
    if count <= MAX_MASKED_FIELDS {
        fields.assign(input.read(count as u32)?);
        return Ok(());
    }
    fields.clear();
    let mut next = 0_usize;
    while let gap @ 1.. = input.read_small(2)? {
        next = next.saturating_add(gap as usize);
        if next > count {
            return Err(DecodeError::Invalid("a field's index"));
        }
        fields.insert(next - 1);
    }
    Ok(())
}
