//! State that is no actor: one value of each type, which stays on its machine.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use crate::schema::BoxedValue;

#[derive(Default)]
pub(in crate::world) struct Resources {
    values: FxHashMap<TypeId, BoxedValue>,
    /// Those that end with the map.
    of_map: Vec<TypeId>,
}

impl Resources {
    pub(in crate::world) fn insert<R: Send + 'static>(&mut self, resource: R) {
        self.of_map.retain(|&kind| kind != TypeId::of::<R>());
        match self.get_mut() {
            // Some are stored anew in every frame, which should not allocate.
            Some(stored) => *stored = resource,
            None => drop(self.values.insert(TypeId::of::<R>(), Box::new(resource))),
        }
    }

    pub(in crate::world) fn insert_for_map<R: Send + 'static>(&mut self, resource: R) {
        self.insert(resource);
        self.of_map.push(TypeId::of::<R>());
    }

    pub(in crate::world) fn get<R: Send + 'static>(&self) -> Option<&R> {
        self.values.get(&TypeId::of::<R>())?.downcast_ref()
    }

    pub(in crate::world) fn get_mut<R: Send + 'static>(&mut self) -> Option<&mut R> {
        self.values.get_mut(&TypeId::of::<R>())?.downcast_mut()
    }

    pub(in crate::world) fn take<R: Send + 'static>(&mut self) -> Option<Box<R>> {
        self.values.remove(&TypeId::of::<R>())?.downcast().ok()
    }

    /// Puts back what `take` gave, unless another of its type has been inserted since.
    pub(in crate::world) fn put_back<R: Send + 'static>(&mut self, resource: Box<R>) {
        self.values.entry(TypeId::of::<R>()).or_insert(resource);
    }

    pub(in crate::world) fn end_map(&mut self) {
        for kind in self.of_map.drain(..) {
            self.values.remove(&kind);
        }
    }
}
