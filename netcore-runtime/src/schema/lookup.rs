//! Finds out which replicated field a reference leads to.

use super::descriptor::Content;
use super::{Member, Members, Shape};
use crate::wire::Format;

/// The format of the replicated field that `reach` leads to, if it leads to one.
pub fn format_of<T: Shape + Default, F: 'static>(
    reach: impl FnOnce(&mut T) -> &mut F,
) -> Option<Format> {
    let mut object = T::default();
    let field: *const F = reach(&mut object);
    find(&object, T::MEMBERS, field)
}

fn find<F: 'static>(object: &dyn Members, members: &[Member], field: *const F) -> Option<Format> {
    members.iter().enumerate().find_map(|(index, member)| match member.content {
        Content::Field(_, format) => {
            std::ptr::eq(object.member(index).downcast_ref()?, field).then_some(format)
        }
        Content::Flattened(inner) => find((inner.open)(object.member(index)), inner.members, field),
    })
}
