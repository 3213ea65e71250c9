//! Whether a stored type can become a type of today's game, and what is lost on the way.

use netcore_runtime::wire::WireType;

use super::nested::{LiveType, RecursiveType, StoredType};
use super::value_type::{StoredMember, ValueType};

/// The pairs of parts that must fit for the whole to. `None` if the two are of different kinds.
fn parts<'a>(from: &'a ValueType, to: &'a WireType) -> Option<Vec<(&'a ValueType, &'a WireType)>> {
    use {ValueType as V, WireType as W};
    Some(match (from, to) {
        (V::Vector { component: from, count }, W::Vector { component: to, count: len, .. }) => {
            (usize::from(*count) == *len).then(|| vec![(&**from, &**to)])?
        }
        (V::Option(from), W::Option(to))
        | (V::List(from), W::List { element: to, .. } | W::Array(to, _)) => vec![(from, to)],
        (V::Map { key, value }, W::Map { key: to_key, value: to_value, .. }) => {
            vec![(key, to_key), (value, to_value)]
        }
        (V::Tuple(from), W::Tuple(to)) if from.len() == to.len() => from.iter().zip(to).collect(),
        // Their fields and variants are matched one by one.
        (V::Struct { .. }, W::Struct(..)) | (V::Enum { .. }, W::Enum(..)) => Vec::new(),
        (_, W::Integer(_)) => from.is_integer().then(Vec::new)?,
        (_, W::Float(_)) => from.is_number().then(Vec::new)?,
        (_, W::Bool | W::String { .. } | W::Id(_) | W::Alias(..) | W::Serde { .. }) => {
            (*from == V::of(to)).then(Vec::new)?
        }
        _ => return None,
    })
}

pub(crate) fn fits(from: &StoredType<'_>, to: &LiveType<'_>) -> bool {
    let all_fit = |parts: Vec<_>| parts.into_iter().all(|(old, new)| part_fits(from, to, old, new));
    parts(from.of, to.of).is_some_and(all_fit)
}

fn part_fits(from: &StoredType<'_>, to: &LiveType<'_>, old: &ValueType, new: &WireType) -> bool {
    matches!((from.enter(old), to.enter(new)), (Ok(from), Ok(to)) if fits(&from, &to))
}

/// The index of the stored field that fills the game's field `name`, if one has that name and fits.
pub(super) fn source_of(
    from: &StoredType<'_>,
    stored: &[StoredMember],
    to: &LiveType<'_>,
    name: &str,
    new: &WireType,
) -> Option<usize> {
    let at = stored.iter().position(|member| *member.name == *name)?;
    part_fits(from, to, &stored[at].of, new).then_some(at)
}

/// Whether a serde type that is in both values has changed its layout. A layout of `old` is in
/// `old_layouts`, in the order of its serde values.
pub(crate) fn has_new_layout(old: &ValueType, old_layouts: &str, new: &WireType) -> bool {
    let Some(new_layouts) = new.serde_layouts() else { return false };
    let new = ValueType::of(new);
    let now: Vec<_> = new.serde_names().into_iter().zip(new_layouts.split("; ")).collect();
    old.serde_names().into_iter().zip(old_layouts.split("; ")).any(|(name, layout)| {
        now.iter().any(|&(other, _)| other == name) && !now.contains(&(name, layout))
    })
}

/// What happens to a part of a value that fits as a whole.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Loss {
    Gone,
    Retyped,
    Added,
    VariantGone,
}

/// Tells `note` of each part that does not carry over, by its path from `path`.
pub(crate) fn losses(
    from: &StoredType<'_>,
    to: &LiveType<'_>,
    path: &str,
    note: &mut dyn FnMut(String, Loss),
) {
    match (from.of, to.of) {
        (ValueType::Struct { fields, .. }, WireType::Struct(_, live)) => {
            field_losses(from, fields, to, live, path, note);
        }
        (ValueType::Enum { variants, .. }, WireType::Enum(_, live)) => {
            for variant in variants {
                let path = format!("{path}.{}", variant.name);
                match live.iter().find(|(name, _)| **name == *variant.name) {
                    Some((_, live)) => field_losses(from, &variant.fields, to, live, &path, note),
                    None => note(path, Loss::VariantGone),
                }
            }
        }
        (old, new) => {
            for (old, new) in parts(old, new).unwrap_or_default() {
                part_losses(from, to, old, new, path, note);
            }
        }
    }
}

fn part_losses(
    from: &StoredType<'_>,
    to: &LiveType<'_>,
    old: &ValueType,
    new: &WireType,
    path: &str,
    note: &mut dyn FnMut(String, Loss),
) {
    // A recursive part leads back to a type that is being reported already.
    if new.recursion().is_none()
        && let Ok(from) = from.enter(old)
        && let Ok(to) = to.enter(new)
    {
        losses(&from, &to, path, note);
    }
}

fn field_losses(
    from: &StoredType<'_>,
    stored: &[StoredMember],
    to: &LiveType<'_>,
    live: &[(&str, WireType)],
    path: &str,
    note: &mut dyn FnMut(String, Loss),
) {
    for member in stored.iter().filter(|member| live.iter().all(|it| *it.0 != *member.name)) {
        note(format!("{path}.{}", member.name), Loss::Gone);
    }
    for (name, new) in live {
        let path = format!("{path}.{name}");
        match source_of(from, stored, to, name, new) {
            Some(at) => part_losses(from, to, &stored[at].of, new, &path, note),
            None if stored.iter().any(|it| *it.name == **name) => note(path, Loss::Retyped),
            None => note(path, Loss::Added),
        }
    }
}
