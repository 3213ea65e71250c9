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
