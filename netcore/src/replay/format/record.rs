//! What a frame is made of. Each record is about one object.

use netcore_runtime::wire::NetId;

use super::patch::Patch;
use crate::replay::{Removal, Ties};
use crate::stored::Malformed;
use crate::stored::bytes::{Input, Output, Parsed, id_of, slot_and_age, unzigzag, zigzag};

/// One change to an object. `class` and `index` are indices into the file's schema.
#[derive(Debug, Clone, Copy)]
pub(in crate::replay) enum StoredRecord<'a> {
    Actor {
        class: usize,
    },
    Subobject {
        class: usize,
        parent: NetId,
        is_static: bool,
    },
    /// Since version 2.
    Move {
        parent: NetId,
    },
    /// Since version 2. The record's id is the first of the level's new load, or names nothing.
    Level {
        index: usize,
    },
    Ties(Ties),
    Field {
        index: usize,
        patch: Patch<'a>,
    },
    Call {
        index: usize,
        arguments: &'a [u8],
    },
    Removal(Removal),
}

const REMOVALS: [Removal; 4] =
    [Removal::Destroyed, Removal::NoLongerRelevant, Removal::TornOff, Removal::Unloaded];
const HIDDEN: u8 = 1 << 5;

fn links(ties: &mut Ties) -> [&mut Option<NetId>; 5] {
    let Ties { owner, instigator, attached_to, controller, pawn, .. } = ties;
    [owner, instigator, attached_to, controller, pawn]
}

/// Writes or reads one frame's records. Each slot is stored as its distance from the one before.
#[derive(Default)]
pub(in crate::replay) struct RecordCodec {
    slot: i64,
}

impl RecordCodec {
    pub(in crate::replay) fn write(
        &mut self,
        id: NetId,
        record: &StoredRecord<'_>,
        out: &mut Vec<u8>,
    ) {
        let (slot, age) = slot_and_age(id);
        out.number(zigzag(i64::from(slot) - std::mem::replace(&mut self.slot, slot.into())));
        out.number(age.into());
        match *record {
            StoredRecord::Actor { class } => {
                out.push(1);
                out.index(class);
            }
            StoredRecord::Subobject { class, parent, is_static } => {
                out.push(2);
                out.index(class);
                out.id(parent);
                out.push(is_static.into());
            }
            StoredRecord::Ties(mut ties) => {
                let links = links(&mut ties).map(|link| *link);
                let flags = links.iter().rfold(0, |all, link| all << 1 | u8::from(link.is_some()));
                out.extend([3, flags | if ties.hidden { HIDDEN } else { 0 }]);
                for link in links.into_iter().flatten() {
                    out.id(link);
                }
            }
            StoredRecord::Field { index, patch } => {
                out.push(4);
                out.index(index);
                patch.write(out);
            }
            StoredRecord::Call { index, arguments } => {
                out.push(5);
                out.index(index);
                out.run(arguments);
            }
            StoredRecord::Removal(why) => {
                out.push(6);
                out.index(REMOVALS.iter().position(|&known| known == why).unwrap_or(0));
            }
            StoredRecord::Move { parent } => {
                out.push(7);
                out.id(parent);
            }
            StoredRecord::Level { index } => {
                out.push(8);
                out.index(index);
            }
        }
    }

    pub(in crate::replay) fn read<'a>(
        &mut self,
        input: &Input<'a>,
    ) -> Parsed<(NetId, StoredRecord<'a>)> {
        self.slot = self.slot.wrapping_add(unzigzag(input.number()?));
        let id = id_of(self.slot as u64, input.number()?)?;
        let record = match input.byte()? {
            1 => StoredRecord::Actor { class: input.index()? },
            2 => StoredRecord::Subobject {
                class: input.index()?,
                parent: input.id()?,
                is_static: input.flag()?,
            },
            3 => {
                let flags = input.byte()?;
                let mut ties = Ties::default();
                ties.hidden = flags & HIDDEN != 0;
                for (at, link) in links(&mut ties).into_iter().enumerate() {
                    *link = (flags >> at & 1 == 1).then(|| input.id()).transpose()?;
                }
                StoredRecord::Ties(ties)
            }
            4 => StoredRecord::Field { index: input.index()?, patch: Patch::read(input)? },
            5 => StoredRecord::Call { index: input.index()?, arguments: input.run()? },
            6 => StoredRecord::Removal(
                *REMOVALS.get(input.index()?).ok_or(Malformed("a removal has no known reason"))?,
            ),
            7 => StoredRecord::Move { parent: input.id()? },
            8 => StoredRecord::Level { index: input.index()? },
            _ => return Err(Malformed("a record is of an unknown kind")),
        };
        Ok((id, record))
    }
}
