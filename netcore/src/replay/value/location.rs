//! Finds the position in a `location` field by the field's shape, as a reader cannot run the game's
//! `Location` impl.

use glam::Vec3;

use crate::stored::bytes::Input;
use crate::stored::scalar::{Scalar, skip};
use crate::stored::{StoredType, ValueType};

/// The first two or three numbers in a row: a vector, an array, a tuple or a struct of them. Within
/// another struct, a field named `location` or `position` is looked at before the first.
pub(super) fn locate(at: &StoredType<'_>, input: &Input<'_>) -> Option<Vec3> {
    let parts: Vec<&ValueType> = match at.of {
        ValueType::Vector { component, count } => vec![component; (*count).into()],
        ValueType::Tuple(parts) => parts.iter().collect(),
        ValueType::List(element) => {
            let next = || input.flag().ok()?.then(|| number(element, input))?;
            return vector(std::iter::from_fn(next));
        }
        ValueType::Option(inner) if input.flag().ok()? => {
            return locate(&at.enter(inner).ok()?, input);
        }
        ValueType::Struct { fields, .. } => {
            let named = fields.iter().position(|it| matches!(&*it.name, "location" | "position"));
            let (before, rest) = fields.split_at(named.unwrap_or(0));
            before.iter().try_for_each(|field| skip(&at.enter(&field.of)?, input)).ok()?;
            rest.iter().map(|field| &field.of).collect()
        }
        _ => return None,
    };
    match parts.first()? {
        first if first.is_number() => vector(parts.iter().map_while(|of| number(of, input))),
        first => locate(&at.enter(first).ok()?, input),
    }
}

fn number(of: &ValueType, input: &Input<'_>) -> Option<f32> {
    Some(Scalar::read(of, input).ok()?.number()? as f32)
}

fn vector(mut numbers: impl Iterator<Item = f32>) -> Option<Vec3> {
    Some(Vec3::new(numbers.next()?, numbers.next()?, numbers.next().unwrap_or(0.0)))
}
