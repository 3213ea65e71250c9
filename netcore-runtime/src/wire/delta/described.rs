//! A value's lanes and their groups, by its description. A server needs them for a type that only an
//! older build has the code of.

use super::GroupCoder;
use crate::wire::WireType;
use crate::wire::value::Float;

/// One call that `NetValue::__groups` makes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum LaneGroup {
    /// One to four.
    Numbers(usize),
    Rotation(Float),
}

impl LaneGroup {
    /// The groups of a type that has lanes. They are those that the type's own `__groups` names.
    pub(crate) fn all_of(wire_type: &WireType) -> Vec<Self> {
        match wire_type {
            WireType::Vector { component, count, .. } => match **component {
                WireType::Float(float) if wire_type.holds_rotations() => {
                    vec![Self::Rotation(float)]
                }
                _ => vec![Self::Numbers(*count)],
            },
            WireType::Alias(_, form) => Self::all_of(form),
            WireType::Array(element, len) => Self::all_of(element).repeat(*len),
            WireType::Tuple(parts) => parts.iter().flat_map(Self::all_of).collect(),
            WireType::Struct(_, fields) => {
                fields.iter().flat_map(|(_, field)| Self::all_of(field)).collect()
            }
            _ => vec![Self::Numbers(1)],
        }
    }

    pub(super) fn tell(self, coder: &mut impl GroupCoder) {
        match self {
            Self::Numbers(2) => coder.numbers::<2>(),
            Self::Numbers(3) => coder.numbers::<3>(),
            Self::Numbers(4) => coder.numbers::<4>(),
            Self::Numbers(count) => {
                debug_assert_eq!(count, 1, "a vector has at most four components");
                coder.numbers::<1>();
            }
            Self::Rotation(component) => coder.rotation(component),
        }
    }
}

/// The place of each lane of `older` among those of a type that has grown out of it. `None` unless
/// both have lanes.
pub(crate) fn lane_sources(grown: &WireType, older: &WireType) -> Option<Vec<usize>> {
    let count = grown.lanes().and(older.lanes())?.len();
    // The parts of `older`, each with its place among the parts of `grown`.
    let (parts, kept): (Vec<&WireType>, Vec<(usize, &WireType)>) = match (grown, older) {
        (WireType::Alias(_, grown), WireType::Alias(_, older)) => {
            return lane_sources(grown, older);
        }
        (WireType::Array(grown, len), WireType::Array(older, _)) => {
            (vec![grown; *len], (0..*len).map(|place| (place, &**older)).collect())
        }
        (WireType::Tuple(grown), WireType::Tuple(older)) => {
            (grown.iter().collect(), older.iter().enumerate().collect())
        }
        (WireType::Struct(_, grown), WireType::Struct(_, older)) => {
            let place_of = |name| grown.iter().position(|(other, _)| *other == name);
            let kept = older.iter().map(|(name, member)| Some((place_of(*name)?, member)));
            (grown.iter().map(|(_, member)| member).collect(), kept.collect::<Option<_>>()?)
        }
        _ => return Some((0..count).collect()),
    };
    let mut sources = Vec::new();
    for (place, older) in kept {
        let before = parts[..place].iter().map(|part| Some(part.lanes()?.len()));
        let first = before.sum::<Option<usize>>()?;
        sources.extend(lane_sources(parts[place], older)?.into_iter().map(|lane| first + lane));
    }
    Some(sources)
}
