//! What an object has besides its fields: a number with a bit for each part, and then the parts.

use netcore_runtime::schema::Cond;
use netcore_runtime::wire::LastingId;
use netcore_runtime::world::saving::{Extras, SavedGroup, SavedSetting};

use super::memory::Memory;
use crate::stored::bytes::{Input, Output, Parsed};
use crate::stored::{Malformed, SafeName};

// The commonest come first, as a number of seven bits takes one byte.
const LASTING_ID: u64 = 1;
const LEVEL: u64 = 1 << 1;
const OWNER: u64 = 1 << 2;
const ATTACHED_TO: u64 = 1 << 3;
const SETTINGS: u64 = 1 << 4;
const GROUPS: u64 = 1 << 5;
const COND: u64 = 1 << 6;
const INSTIGATOR: u64 = 1 << 7;
const SWITCHES: u64 = 1 << 8;
const POSSESSED: u64 = 1 << 9;
const HIDDEN: u64 = 1 << 10;
const AUTONOMOUS: u64 = 1 << 11;
const TORN_OFF: u64 = 1 << 12;
const ALL: u64 = (1 << 13) - 1;

/// A condition is stored as its place here. A new one goes at the end.
const CONDS: [Cond; 17] = [
    Cond::None,
    Cond::InitialOnly,
    Cond::OwnerOnly,
    Cond::SkipOwner,
    Cond::SimulatedOnly,
    Cond::AutonomousOnly,
    Cond::SimulatedOrPhysics,
    Cond::InitialOrOwner,
    Cond::Custom,
    Cond::ReplayOrOwner,
    Cond::ReplayOnly,
    Cond::SimulatedOnlyNoReplay,
    Cond::SimulatedOrPhysicsNoReplay,
    Cond::SkipReplay,
    Cond::Dynamic,
    Cond::NetGroup,
    Cond::Never,
];

fn write_cond(cond: Cond, out: &mut Vec<u8>) {
    let place = CONDS.iter().position(|&known| known == cond);
    debug_assert!(place.is_some(), "every condition is in `CONDS`");
    out.index(place.unwrap_or(CONDS.len()));
}

fn read_cond(input: &Input<'_>) -> Parsed<Cond> {
    CONDS.get(input.index()?).copied().ok_or(Malformed("a condition is unknown"))
}

pub(super) fn write_lasting_id(id: LastingId, out: &mut Vec<u8>) {
    out.extend(id.to_bits().to_le_bytes());
}

pub(super) fn read_lasting_id(input: &Input<'_>) -> Parsed<LastingId> {
    match u128::from_le_bytes(input.array()?) {
        0 => Err(Malformed("a lasting id is zero")),
        bits => Ok(LastingId::from_bits(bits)),
    }
}

fn flags_of(extras: &Extras) -> u64 {
    let parts = [
        (LASTING_ID, extras.lasting_id.is_some()),
        (LEVEL, extras.level.is_some()),
        (OWNER, extras.owner.is_some()),
        (ATTACHED_TO, extras.attached_to.is_some()),
        (SETTINGS, !extras.settings.is_empty()),
        (GROUPS, !extras.groups.is_empty()),
        (COND, extras.cond.is_some()),
        (INSTIGATOR, extras.instigator.is_some()),
        (SWITCHES, !extras.switches.is_empty()),
        (POSSESSED, extras.is_possessed),
        (HIDDEN, extras.is_hidden),
        (AUTONOMOUS, extras.is_autonomous),
        (TORN_OFF, extras.is_torn_off),
    ];
    parts.into_iter().filter(|&(_, is_there)| is_there).map(|(flag, _)| flag).sum()
}

pub(super) fn write(extras: Option<&Extras>, out: &mut Vec<u8>) {
    let Some(extras) = extras else { return out.push(0) };
    out.number(flags_of(extras));
    if let Some(id) = extras.lasting_id {
        write_lasting_id(id, out);
    }
    if let Some(level) = extras.level {
        out.number(level.into());
    }
    for link in [extras.owner, extras.attached_to].into_iter().flatten() {
        out.id(link);
    }
    write_list(&extras.settings, out, |setting, out| {
        out.push(setting.code);
        out.extend(setting.number.to_le_bytes());
    });
    write_list(&extras.groups, out, |group, out| match *group {
        SavedGroup::Numbered(number) => {
            out.push(0);
            out.number(number);
        }
        SavedGroup::Of(object) => {
            out.push(1);
            out.id(object);
        }
    });
    if let Some(cond) = extras.cond {
        write_cond(cond, out);
    }
    if let Some(instigator) = extras.instigator {
        out.id(instigator);
    }
    write_list(&extras.switches, out, |(field, cond), out| {
        out.run(field.as_bytes());
        write_cond(*cond, out);
    });
}

/// An empty list takes no bytes, as its bit is not set.
fn write_list<T>(items: &[T], out: &mut Vec<u8>, write: impl Fn(&T, &mut Vec<u8>)) {
    if !items.is_empty() {
        out.index(items.len());
    }
    for item in items {
        write(item, out);
    }
}

/// Reads extras, and takes what they need of memory from `memory`.
pub(super) fn read(input: &Input<'_>, memory: &mut Memory) -> Parsed<Option<Box<Extras>>> {
    let flags = match input.number()? {
        0 => return Ok(None),
        flags @ ..=ALL => flags,
        _ => return Err(Malformed("an object has an unknown flag")),
    };
    memory.take::<Extras>(1)?;
    let has = |flag: u64| flags & flag != 0;
    let link = |flag: u64| has(flag).then(|| input.id()).transpose();
    let level = || u16::try_from(input.number()?).map_err(|_| Malformed("a level is unknown"));
    let setting =
        || Ok(SavedSetting { code: input.byte()?, number: f32::from_le_bytes(input.array()?) });
    let group = || match input.flag()? {
        false => input.number().map(SavedGroup::Numbered),
        true => input.id().map(SavedGroup::Of),
    };
    let switch = || Ok((SafeName::new(input.text()?).to_string(), read_cond(input)?));
    // The fields are in the order of the file.
    Ok(Some(Box::new(Extras {
        lasting_id: has(LASTING_ID).then(|| read_lasting_id(input)).transpose()?,
        level: has(LEVEL).then(level).transpose()?,
        owner: link(OWNER)?,
        attached_to: link(ATTACHED_TO)?,
        settings: if has(SETTINGS) { memory.list(input, setting)? } else { Vec::new() },
        groups: if has(GROUPS) { memory.list(input, group)? } else { Vec::new() },
        cond: has(COND).then(|| read_cond(input)).transpose()?,
        instigator: link(INSTIGATOR)?,
        switches: if has(SWITCHES) { memory.list(input, switch)? } else { Vec::new() },
        is_possessed: has(POSSESSED),
        is_hidden: has(HIDDEN),
        is_autonomous: has(AUTONOMOUS),
        is_torn_off: has(TORN_OFF),
    })))
}
