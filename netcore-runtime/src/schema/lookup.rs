//! Finds out which replicated field a reference leads to.

use super::descriptor::Content;
use super::{Member, Members, Shape};
use crate::wire::Format;

/// A replicated field of a type.
#[derive(Debug, Clone)]
pub struct FoundField {
    /// How its value is sent.
    pub format: Format,
    /// As `FieldInfo::path`.
    pub(crate) path: Vec<usize>,
}

/// The replicated field that `reach` leads to, if it leads to one.
pub fn find_field<T: Shape + Default, F: 'static>(
    reach: impl FnOnce(&mut T) -> &mut F,
) -> Option<FoundField> {
    let mut object = T::default();
    let field: *const F = reach(&mut object);
    find(&object, T::MEMBERS, field)
}

fn find<F: 'static>(
    object: &dyn Members,
    members: &[Member],
    field: *const F,
) -> Option<FoundField> {
    members.iter().enumerate().find_map(|(index, member)| match member.content {
        Content::Field(_, format) => {
            let is_it = std::ptr::eq(object.member(index).downcast_ref()?, field);
            is_it.then(|| FoundField { format, path: vec![index] })
        }
        Content::Flattened(inner) => {
            let mut found = find((inner.open)(object.member(index)), inner.members, field)?;
            found.path.insert(0, index);
            Some(found)
        }
    })
}
