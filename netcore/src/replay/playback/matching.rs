//! Pairs a replay's types, fields and RPCs with those of the game, by name.

use std::collections::BTreeMap;

use netcore_runtime::endpoints::{GameOutline, TypeOutline};
use netcore_runtime::schema::RpcKind;
use netcore_runtime::wire::WireType;

use super::skipped::{Cause, SkipReport};
use crate::movement::effect_named_in;
use crate::replay::schema::{ExportedSchema, TypeLayout};
use crate::stored::{Conversion, LiveType, StoredMember, StoredType, fits, has_new_layout, losses};

/// One of the game's fields or RPCs.
pub(super) struct MemberMatch {
    pub(super) index: usize,
    pub(super) conversion: Conversion,
}

/// The game's type for one of the replay's. The lists are indexed as the replay's fields and RPCs
/// are, and hold `None` for what cannot be played.
pub(super) struct TypeMatch {
    pub(super) class: usize,
    pub(super) fields: Vec<Option<MemberMatch>>,
    pub(super) multicasts: Vec<Option<MemberMatch>>,
}

/// Finds the game's type for each of the replay's types, and reports all that does not match.
pub(super) fn match_types(
    recorded: &ExportedSchema,
    game: &GameOutline,
    report: &mut SkipReport,
) -> Vec<Option<TypeMatch>> {
    let layouts = recorded.serde_layouts();
    let match_type = |old: &TypeLayout| {
        let cause = match game.types.binary_search_by_key(&&*old.name, |new| new.name) {
            Ok(class) if game.types[class].is_actor == old.is_actor() => {
                return Some(match_members(old, class, &game.types[class], &layouts, report));
            }
            Ok(_) => Cause::Retyped,
            Err(_) => Cause::Gone,
        };
        report.note(old.name.to_string(), cause);
        None
    };
    recorded.types.iter().map(match_type).collect()
}

/// An effect is recorded as bytes, so it plays only in a game that has exactly its type.
pub(super) fn report_changed_effects(
    recorded: &ExportedSchema,
    game: &GameOutline,
    report: &mut SkipReport,
) {
    for (subject, signature) in &recorded.terms {
        let Some(name) = effect_named_in(subject) else { continue };
        if !game.terms.iter().any(|term| *term.0 == **subject && *term.1 == **signature) {
            report.note(name.into(), Cause::EffectChanged);
        }
    }
}

fn match_members(
    old: &TypeLayout,
    class: usize,
    new: &TypeOutline,
    serde_layouts: &BTreeMap<&str, &str>,
    report: &mut SkipReport,
) -> TypeMatch {
    let mut target = |member: &StoredMember, found: Option<(usize, &WireType)>, absent| {
        let path = format!("{}::{}", old.name, member.name);
        let Some((index, of)) = found else {
            report.note(path, absent);
            return None;
        };
        let from = StoredType::root(&member.of);
        let to = LiveType::root(of);
        // A serde value is stored as bytes, which another layout would misread.
        let recorded = serde_layouts.get(path.as_str());
        let is_relaid = recorded.is_some_and(|recorded| has_new_layout(&member.of, recorded, of));
        if is_relaid || !fits(&from, &to) {
            report.note(path, Cause::Retyped);
            return None;
        }
        losses(&from, &to, &path, &mut |path, loss| report.note(path, loss.into()));
        Some(MemberMatch { index, conversion: Conversion::new(&member.of, of) })
    };
    let fields = old.fields.iter().map(|field| {
        let index = new.fields.iter().position(|(name, _)| **name == *field.name);
        target(field, index.map(|index| (index, &new.fields[index].1)), Cause::Gone)
    });
    let fields = fields.collect();
    let multicasts = old.multicasts.iter().map(|rpc| {
        let is_it = |it: &(&str, _, _)| *it.0 == *rpc.name && it.2 == RpcKind::Multicast;
        let index = new.rpcs.iter().position(is_it);
        target(rpc, index.map(|index| (index, &new.rpcs[index].1)), Cause::NoMulticast)
    });
    TypeMatch { class, fields, multicasts: multicasts.collect() }
}
