//! Pairs a file's types and fields with those of the game, by name and by the rules of replays.

use netcore_runtime::world::saving::{
    FieldFiller, SavedLayout, SavedObject, SavedType, SavedValues, SkipCause, SkipList,
};

use super::SnapshotError;
use super::format::{FieldHeader, Stored, TypeHeader};
use crate::stored::{
    Conversion, LiveType, Loss, SafeName, Steps, StoredType, fits, has_new_layout, losses,
};

/// A file's values, as the running game takes them.
pub(super) struct Matched<'a> {
    stored: &'a Stored,
    /// For each of the file's types.
    types: Vec<Option<TypeMatch>>,
}

struct TypeMatch {
    class: usize,
    /// For each of the file's fields.
    fields: Vec<Option<FieldMatch>>,
}

struct FieldMatch {
    /// Among the fields that the game saves.
    place: usize,
    conversion: Conversion,
    has_new_limits: bool,
    /// What the reader has converted ahead is of the field's type of today.
    takes_converted: bool,
}

impl<'a> Matched<'a> {
    pub(super) fn new(
        stored: &'a Stored,
        game: &SavedLayout,
        skipped: &mut SkipList,
    ) -> Result<Self, SnapshotError> {
        let header = &stored.header;
        if header.game != SafeName::new(&game.game) {
            let saved = header.game.to_string();
            return Err(SnapshotError::OtherGame { saved, running: game.game.clone() });
        }
        let types = header.types.iter().zip(&stored.steps);
        let types = types.map(|(old, steps)| match_type(old, steps, game, skipped));
        Ok(Self { stored, types: types.collect() })
    }
}

fn match_type(
    old: &TypeHeader,
    steps: &[Option<Steps>],
    game: &SavedLayout,
    skipped: &mut SkipList,
) -> Option<TypeMatch> {
    let found = game.types.binary_search_by_key(&&*old.name, |new| new.name);
    let cause = match found.map(|class| (class, &game.types[class])) {
        Err(_) => SkipCause::Gone,
        Ok((_, new)) if new.is_actor != old.is_actor() => SkipCause::Retyped,
        Ok((_, new)) if new.is_transient => SkipCause::Transient,
        Ok((class, new)) => {
            let fields = old.fields.iter().zip(steps);
            let fields =
                fields.map(|(field, steps)| match_field(field, steps.as_ref(), new, skipped));
            return Some(TypeMatch { class, fields: fields.collect() });
        }
    };
    skipped.note(&*old.name, cause);
    None
}

fn match_field(
    old: &FieldHeader,
    steps: Option<&Steps>,
    of: &SavedType,
    skipped: &mut SkipList,
) -> Option<FieldMatch> {
    let name = &*old.member.name;
    let path = format!("{}::{name}", of.name);
    let Some(place) = of.fields.iter().position(|new| new.name == name) else {
        let is_transient = of.transient_fields.iter().any(|new| new == name);
        skipped.note(path, if is_transient { SkipCause::Transient } else { SkipCause::Gone });
        return None;
    };
    let new = &of.fields[place];
    let from = StoredType::root(&old.member.of);
    let to = LiveType::root(&new.exact);
    // A serde value is stored as bytes, which another layout would misread.
    let layouts = old.serde_layouts.as_deref();
    let is_relaid = layouts.is_some_and(|layouts| has_new_layout(from.of, layouts, to.of));
    if is_relaid || !fits(&from, &to) {
        skipped.note(path, SkipCause::Retyped);
        return None;
    }
    losses(&from, &to, &path, &mut |path, loss| skipped.note(path, cause_of(loss)));
    let conversion = Conversion::new(from.of, to.of);
    let has_new_limits = old.sent_as != new.sent_as;
    let takes_converted = !has_new_limits && steps.is_some_and(|steps| conversion.equals(steps));
    Some(FieldMatch { place, conversion, has_new_limits, takes_converted })
}

fn cause_of(loss: Loss) -> SkipCause {
    match loss {
        Loss::Gone => SkipCause::Gone,
        Loss::Retyped => SkipCause::Retyped,
        Loss::Added => SkipCause::Added,
        Loss::VariantGone => SkipCause::VariantGone,
    }
}

impl SavedValues for Matched<'_> {
    fn class_of(&self, saved_type: u16) -> Option<usize> {
        Some(self.types[usize::from(saved_type)].as_ref()?.class)
    }

    fn saves_subobject(&self, name: &str) -> bool {
        self.stored.header.subobject_types.contains(name)
    }

    fn fill(&self, object: &SavedObject, fields: &mut FieldFiller<'_>) {
        let Some(matched) = &self.types[usize::from(object.saved_type)] else { return };
        let steps = &self.stored.steps[usize::from(object.saved_type)];
        let mut converted = self.stored.converted_values_of(object);
        let values = steps.iter().zip(self.stored.values_of(object));
        for (field, (steps, bytes)) in matched.fields.iter().zip(values) {
            let converted = converted.as_mut().filter(|_| steps.is_some()).and_then(Iterator::next);
            let Some(field) = field else { continue };
            match converted.filter(|_| field.takes_converted) {
                Some(value) => fields.set(field.place, value),
                None => fields.convert(field.place, field.has_new_limits, |out| {
                    field.conversion.run(bytes, out).ok()
                }),
            }
        }
    }
}
