//! Values of the game's own types, on their way from one hook to another.

use std::any::Any;
use std::fmt;

/// What one map's mode leaves for the next: one value of each type.
///
/// It crosses a `server_travel`, hard or seamless. What the next mode does not take is dropped.
#[derive(Default)]
pub struct Handover(Vec<Box<dyn Any + Send>>);

impl Handover {
    /// Leaves a value, in place of any other of its type.
    pub fn put<T: Any + Send>(&mut self, value: T) {
        self.take::<T>();
        self.0.push(Box::new(value));
    }

    /// Leaves all of `newer`'s values, each in place of any other of its type.
    pub(crate) fn append(&mut self, newer: Self) {
        let type_of = |value: &(dyn Any + Send)| value.type_id();
        self.0.retain(|old| newer.0.iter().all(|new| type_of(&**new) != type_of(&**old)));
        self.0.extend(newer.0);
    }

    /// Takes the value of a type.
    pub fn take<T: Any + Send>(&mut self) -> Option<T> {
        let at = self.0.iter().position(|value| value.is::<T>())?;
        self.0.swap_remove(at).downcast().ok().map(|value| *value)
    }
}

impl fmt::Debug for Handover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handover").field("values", &self.0.len()).finish()
    }
}
