//! Finds a type's replicated fields without a schema: the one that a reference leads to, or all.

use std::any::{Any, TypeId};

use super::TypeSource;
use super::descriptor::{Content, Flattened};
use super::{Member, Members, OwnerAuthority, Shape};
use crate::wire::{Format, TimedCodec};

/// A replicated field of a type.
#[derive(Debug, Clone, Copy)]
pub struct FoundField {
    /// Which field it is.
    pub key: FieldKey,
    /// How its value is sent.
    pub format: Format,
    /// Whether it is declared `predicted`.
    pub is_predicted: bool,
    /// `Some` for a field that is sent with its time.
    pub timed: Option<&'static TimedCodec>,
    /// `Some` for a field that its owner decides.
    pub owner_authority: Option<OwnerAuthority>,
}

/// Names a field among all of a game's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FieldKey {
    pub(crate) owner: TypeId,
    /// Its place in [`TypeInfo::fields`](super::TypeInfo::fields).
    pub(crate) index: usize,
}

/// The replicated fields of `T`, with those of its flattened structs.
pub fn fields_of<T: Shape>() -> Vec<FoundField> {
    let mut fields = Vec::new();
    add_fields(TypeId::of::<T>(), T::MEMBERS, &mut fields);
    fields
}

impl TypeSource {
    /// As [`fields_of`].
    pub(crate) fn fields(&self) -> Vec<FoundField> {
        let mut fields = Vec::new();
        add_fields(self.type_id, self.members, &mut fields);
        fields
    }
}

fn add_fields(owner: TypeId, members: &[Member], fields: &mut Vec<FoundField>) {
    for member in members {
        match member.content {
            Content::Field(codec, format) => fields.push(FoundField {
                key: FieldKey { owner, index: fields.len() },
                format,
                is_predicted: member.is_predicted,
                timed: codec.timed,
                owner_authority: member.owner_authority,
            }),
            Content::Flattened(inner) => add_fields(owner, inner.members, fields),
        }
    }
}

/// The replicated field that `reach` leads to, if it leads to one.
pub fn find_field<T: Shape + Default, F: 'static>(
    reach: impl FnOnce(&mut T) -> &mut F,
) -> Option<FoundField> {
    let mut object = T::default();
    let field: *const F = reach(&mut object);
    let mut values = Vec::new();
    add_values(&object, T::MEMBERS, &mut values);
    let is_it = |value: &&dyn Any| value.downcast_ref().is_some_and(|it| std::ptr::eq(it, field));
    Some(fields_of::<T>()[values.iter().position(is_it)?])
}

fn add_values<'a>(object: &'a dyn Members, members: &[Member], values: &mut Vec<&'a dyn Any>) {
    for (index, member) in members.iter().enumerate() {
        let value = object.member(index);
        match member.content {
            Content::Field(..) => values.push(value),
            Content::Flattened(Flattened { open, members, .. }) => {
                add_values(open(value), members, values);
            }
        }
    }
}

/// The flattened struct of the type `wanted`, at any depth in an object that has these `members`.
pub(crate) fn find_flattened<'a>(
    object: &'a mut dyn Members,
    members: &[Member],
    wanted: TypeId,
) -> Option<&'a mut dyn Any> {
    let (index, inner) = leading_to(members, wanted)?;
    let member = object.member_mut(index);
    if (inner.type_id)() == wanted {
        return Some(member);
    }
    find_flattened((inner.open_mut)(member), inner.members, wanted)
}

/// The member that is a flattened `wanted`, or has one, with its index.
fn leading_to(members: &[Member], wanted: TypeId) -> Option<(usize, Flattened)> {
    members.iter().enumerate().find_map(|(index, member)| {
        let Content::Flattened(inner) = member.content else { return None };
        let leads_there =
            (inner.type_id)() == wanted || leading_to(inner.members, wanted).is_some();
        leads_there.then_some((index, inner))
    })
}
