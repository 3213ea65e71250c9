//! Reaching objects by a trait that the game lists their types with.

use std::any::TypeId;

use super::Store;
use super::marks::Tracked;
use super::warnings::Topic;
use crate::schema::TypeIndex;
use crate::wire::{NetId, Slot};
use crate::world::types::{Interface, Upcast};

impl Store {
    pub(in crate::world) fn get_as<U: Interface + ?Sized>(&self, object: NetId) -> Option<&U> {
        let slot = self.objects.find(object)?;
        (self.upcast::<U>(slot)?.get)(self.members(slot)?)
    }

    pub(in crate::world) fn get_mut_as<U: Interface + ?Sized>(
        &mut self,
        object: NetId,
    ) -> Option<Tracked<'_, U>> {
        let slot = self.objects.find(object)?;
        let upcast = self.upcast::<U>(slot)?.get_mut;
        let object = &self.objects[slot];
        let value = upcast(self.columns[object.class.index()].get_mut(object.row)?)?;
        Some(Tracked::new(value, &self.marks, slot))
    }

    fn upcast<U: Interface + ?Sized>(&self, slot: Slot) -> Option<&Upcast<U>> {
        let upcast = self.catalog[self.objects[slot].class].interfaces.get();
        if upcast.is_none() {
            self.warn_not_implemented(slot, U::NAME);
        }
        upcast
    }

    /// Whether the type is `U`, or is listed with the trait `U`.
    pub(in crate::world) fn is_a<U: ?Sized + 'static>(&self, class: TypeIndex) -> bool {
        let class = &self.catalog[class];
        class.source.type_id == TypeId::of::<U>() || class.interfaces.get::<U>().is_some()
    }

    pub(in crate::world) fn warn_not_implemented(&self, slot: Slot, trait_name: &'static str) {
        let class = Some(self.objects[slot].class);
        if self.is_new_warning(Topic::Trait { trait_name, class }) {
            let name = self.type_at(slot).name;
            tracing::warn!(
                "{} is used as a `dyn {trait_name}`, but the game does not list `{name}` with that \
                 trait: add `.implements::<{name}, dyn {trait_name}>()` to its `Game`",
                self.label(slot)
            );
        }
    }
}
