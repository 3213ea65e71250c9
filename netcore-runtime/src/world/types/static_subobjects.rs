//! The subobjects that an actor's type declares for each of its actors.

use std::any::TypeId;
use std::fmt;

use super::actor::Subobject;
use super::class::Class;
use crate::schema::{BoxedValue, Cond};

/// The subobjects that an actor's type declares in `Actor::subobjects`.
#[derive(Default)]
pub struct StaticSubobjects {
    pub(in crate::world) declared: Vec<Declared>,
}

pub(in crate::world) struct Declared {
    pub(in crate::world) type_id: TypeId,
    pub(in crate::world) name: &'static str,
    pub(super) class: fn() -> Class,
    pub(in crate::world) value: BoxedValue,
    pub(in crate::world) parent: Option<usize>,
    pub(in crate::world) cond: Cond,
}

/// One declared subobject, to give a condition or subobjects of its own.
#[derive(Debug)]
pub struct StaticSubobject<'a> {
    list: &'a mut StaticSubobjects,
    index: usize,
}

impl StaticSubobjects {
    /// Gives each actor of the type a subobject that starts as `value`.
    pub fn add<T: Subobject>(&mut self, value: T) -> StaticSubobject<'_> {
        self.declare(value, None)
    }

    fn declare<T: Subobject>(&mut self, value: T, parent: Option<usize>) -> StaticSubobject<'_> {
        let type_id = TypeId::of::<T>();
        let value = Box::new(value);
        self.declared.push(Declared {
            type_id,
            name: T::NAME,
            class: Class::of_subobject::<T>,
            value,
            parent,
            cond: Cond::None,
        });
        StaticSubobject { index: self.declared.len() - 1, list: self }
    }

    /// `1: Turret; 2: Sight, in 1, OwnerOnly`.
    pub(in crate::world) fn signature(&self) -> String {
        let parts = self.declared.iter().zip(1..).map(|(part, number): (_, usize)| {
            let parent = part.parent.map(|parent| format!(", in {}", parent + 1));
            let cond = (part.cond != Cond::None).then(|| format!(", {:?}", part.cond));
            let parent = parent.unwrap_or_default();
            let cond = cond.unwrap_or_default();
            format!("{number}: {}{parent}{cond}", part.name)
        });
        parts.collect::<Vec<_>>().join("; ")
    }
}

impl fmt::Debug for StaticSubobjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.declared.iter().map(|declared| declared.name)).finish()
    }
}

impl StaticSubobject<'_> {
    /// Sets the condition that it starts with.
    pub fn condition(self, cond: Cond) -> Self {
        self.list.declared[self.index].cond = cond;
        self
    }

    /// Declares a subobject below this one.
    pub fn add<T: Subobject>(&mut self, value: T) -> StaticSubobject<'_> {
        self.list.declare(value, Some(self.index))
    }
}
