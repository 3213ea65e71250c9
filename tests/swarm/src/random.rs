//! Random links, settings and values.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::Link;

use crate::features::{Feature, Features};
use crate::game::fields::FieldMut;
use crate::model::settings::{Reach, Settings};

pub(crate) fn one_of<T: Copy, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    choices[rng.usize(..N)]
}

/// Picks one of `choices` by its key. Removing any other choice does not change the pick, so a
/// failure still happens after shrinking has left out unrelated moves.
pub(crate) fn pick<T>(rng: &mut Rng, choices: impl Iterator<Item = (u64, T)>) -> Option<T> {
    let salt = rng.u64(..);
    choices.max_by_key(|&(key, _)| Rng::with_seed(salt ^ key).fork().u64(..)).map(|(_, it)| it)
}

pub(crate) fn link(rng: &mut Rng, features: Features) -> Link {
    if rng.u8(..5) == 0 || !features.has(Feature::BadLinks) {
        return Link::perfect();
    }
    Link::perfect()
        .latency(Duration::from_millis(one_of(rng, [0, 30, 120])))
        .jitter(Duration::from_millis(one_of(rng, [0, 60, 300])))
        .loss(one_of(rng, [0.0, 0.1, 0.3, 0.5]))
        .duplicate(one_of(rng, [0.0, 0.2]))
        .send_buffer(one_of(rng, [1, 2, usize::MAX, usize::MAX]))
}

pub(crate) fn group(rng: &mut Rng) -> Group {
    Group::new(rng.u64(..2))
}

pub(crate) fn cond(rng: &mut Rng) -> Cond {
    use Cond::*;
    let common = one_of(rng, [None, None, OwnerOnly, NetGroup, Never]);
    #[rustfmt::skip]
    let any = one_of(rng, [
        None, InitialOnly, OwnerOnly, SkipOwner, SimulatedOnly, AutonomousOnly, SimulatedOrPhysics,
        InitialOrOwner, Custom, ReplayOrOwner, ReplayOnly, SimulatedOnlyNoReplay,
        SimulatedOrPhysicsNoReplay, SkipReplay, Dynamic, NetGroup, Never,
    ]);
    one_of(rng, [common, any])
}

pub(crate) fn settings(rng: &mut Rng, features: Features, is_placed: bool) -> Settings {
    let mut settings = Settings::default();
    if is_placed && features.has(Feature::Dormancy) && rng.bool() {
        settings.dormancy = Dormancy::Initial;
    }
    for _ in 0..rng.u8(..5) {
        alter(rng, features, &mut settings);
    }
    settings
}

/// Changes one random setting, unless its feature is off.
pub(crate) fn alter(rng: &mut Rng, features: Features, settings: &mut Settings) {
    use Dormancy::{Awake, DormantAll, DormantPartial, Never};
    use Reach::{ByRules, Everyone, Group, Owner};
    let way = rng.u8(..14);
    let feature = match way {
        0 => Feature::Freezing,
        1..=4 | 7 => Feature::Relevancy,
        5 => Feature::Conditions,
        8 => Feature::Bandwidth,
        12 | 13 => Feature::Unloading,
        _ => Feature::Dormancy,
    };
    match way {
        _ if !features.has(feature) => {}
        0 => settings.is_local = !settings.is_local && rng.bool(),
        1 => settings.reach = one_of(rng, [ByRules, ByRules, Everyone, Owner, Group]),
        2 => settings.follows_owner ^= true,
        3 => settings.is_kept ^= true,
        4 => settings.collides ^= true,
        5 => settings.has_physics ^= true,
        6 => settings.manual_flush ^= true,
        7 => settings.cull_distance = one_of(rng, [None, Some(1_000.0), Some(f32::INFINITY)]),
        8 => settings.rates = one_of(rng, [None, Some((10.0, 2.0)), Some((2.0, 2.0))]),
        12 | 13 => settings.forget_distance = one_of(rng, [None, Some(0.0), Some(17_000.0)]),
        _ if settings.dormancy == Never => settings.dormancy = Awake,
        _ => {
            settings.dormancy = one_of(rng, [Awake, Never, DormantAll, DormantAll, DormantPartial])
        }
    }
}

/// A text that is usually short, and sometimes longer than a packet.
pub(crate) fn text(rng: &mut Rng) -> String {
    let len = if rng.u8(..8) == 0 { rng.usize(900..3_000) } else { rng.usize(..12) };
    (0..len).map(|_| rng.alphanumeric()).collect()
}

/// Writes to a field. Many writes are small or undo an earlier one, to exercise delta encoding.
pub(crate) fn edit(rng: &mut Rng, place: FieldMut<'_>, target: Option<NetId>) {
    let way = rng.u8(..8);
    let number = rng.u32(..);
    match place {
        FieldMut::Number(value) => match way {
            0..3 => *value = value.wrapping_add_signed(rng.i32(-9..=9)),
            3..5 => *value ^= 1,
            _ => *value = number,
        },
        // Points are sent in steps of a half. The added eighth avoids a tie in that rounding.
        FieldMut::Point(point) => match way {
            0..3 => *point = Vec3::X * one_of(rng, [0.0, 900.0, 14_999.0, 20_000.0, 40_000.0]),
            _ => {
                let axis = &mut point[rng.usize(..3)];
                *axis = (*axis * 2.0).round() / 2.0 + rng.i8(-4..=4) as f32 / 2.0 + 0.125;
            }
        },
        FieldMut::Text(value) => {
            let at = number as usize % (value.len() + 1);
            match way {
                0 => value.clear(),
                1..4 => value.insert_str(at, &text(rng)),
                4 => value.replace_range(at..value.len().min(at + 20), ""),
                _ => *value = text(rng),
            }
        }
        FieldMut::Target(value) => *value = target.filter(|_| way > 0),
        FieldMut::List(list) => {
            let at = number as usize % list.len().max(1);
            match way {
                0 if rng.u8(..4) == 0 => list.extend((0..400).map(|_| rng.u32(..))),
                1 => list.truncate(at % 8),
                2 if !list.is_empty() => _ = list.remove(at),
                3 | 4 if !list.is_empty() => list[at] ^= 1,
                5 => list.insert(at, number),
                _ => list.push(number),
            }
        }
        FieldMut::Map(map) => match way {
            0 => map.clear(),
            1..3 => _ = map.remove(&rng.u8(..6)),
            _ => _ = map.insert(rng.u8(..6), number),
        },
    }
}
