//! Reading and writing the values of objects.

use glam::Vec3;

use super::Store;
use super::column::Column;
use super::marks::Tracked;
use super::objects::Place;
use crate::schema::{Location, Members, TypeIndex, TypeInfo};
use crate::wire::{NetId, NetRef, Slot};
use crate::world::types::Replicate;

impl Store {
    #[inline]
    pub(in crate::world) fn get<T: Replicate>(&self, object: NetRef<T>) -> Option<&T> {
        let object = &self.objects[self.objects.find(object.id())?];
        self.columns[object.class.index()].of::<T>()?.values[object.row as usize].as_ref()
    }

    /// As `get`, for an object that was last seen in `slot`, perhaps of another store.
    #[inline]
    pub(in crate::world) fn get_at<T: Replicate>(&self, slot: Slot, id: NetId) -> Option<&T> {
        let object = (slot.index() < self.capacity()).then(|| &self.objects[slot]);
        let object = object.filter(|object| object.id == id && object.life.is_present())?;
        self.columns[object.class.index()].of::<T>()?.values[object.row as usize].as_ref()
    }

    #[inline]
    pub(in crate::world) fn get_mut<T: Replicate>(
        &mut self,
        object: NetRef<T>,
    ) -> Option<T::Mut<'_>> {
        self.get_mut_at::<T>(self.objects.find(object.id())?)
    }

    #[inline]
    pub(in crate::world) fn get_mut_at<T: Replicate>(&mut self, slot: Slot) -> Option<T::Mut<'_>> {
        let object = &self.objects[slot];
        let column = self.columns[object.class.index()].of_mut::<T>()?;
        let value = column.values[object.row as usize].as_mut()?;
        Some(T::handle(Tracked::new(value, &self.marks, slot)))
    }

    pub(in crate::world) fn get_pair_mut<A: Replicate, B: Replicate>(
        &mut self,
        a: NetRef<A>,
        b: NetRef<B>,
    ) -> Option<(A::Mut<'_>, B::Mut<'_>)> {
        let slots = [self.objects.find(a.id())?, self.objects.find(b.id())?];
        let classes = slots.map(|slot| self.objects[slot].class.index());
        let rows = slots.map(|slot| self.objects[slot].row as usize);
        let (a, b) = if classes[0] == classes[1] {
            let column = self.columns[classes[0]].of_mut::<A>()?;
            let [a, b] = column.values.get_disjoint_mut(rows).ok()?;
            (a.as_mut()?, (b.as_mut()? as &mut dyn std::any::Any).downcast_mut::<B>()?)
        } else {
            let [a, b] = self.columns.get_disjoint_mut(classes).ok()?;
            (a.of_mut::<A>()?.values[rows[0]].as_mut()?, b.of_mut::<B>()?.values[rows[1]].as_mut()?)
        };
        let marks = &self.marks;
        Some((
            A::handle(Tracked::new(a, marks, slots[0])),
            B::handle(Tracked::new(b, marks, slots[1])),
        ))
    }

    pub(in crate::world) fn iter<T: Replicate>(&self) -> impl Iterator<Item = (NetRef<T>, &T)> {
        let column = self.schema().index_of::<T>().and_then(|at| self.columns[at.index()].of());
        let rows = column
            .into_iter()
            .flat_map(|Column { values, occupants, .. }: &Column<T>| occupants.iter().zip(values));
        rows.filter_map(|(occupant, value)| Some((occupant.as_ref()?.0.cast(), value.as_ref()?)))
    }

    pub(in crate::world) fn iter_mut<T: Replicate>(
        &mut self,
    ) -> impl Iterator<Item = (NetRef<T>, T::Mut<'_>)> {
        let class = self.schema().index_of::<T>();
        let column = class.and_then(|at| self.columns[at.index()].of_mut::<T>());
        let rows =
            column.into_iter().flat_map(|column| column.occupants.iter().zip(&mut column.values));
        let marks = &self.marks;
        rows.filter_map(move |(occupant, value)| {
            let (id, slot) = (*occupant)?;
            Some((id.cast(), T::handle(Tracked::new(value.as_mut()?, marks, slot))))
        })
    }

    pub(in crate::world) fn location_field(&self, object: NetId) -> Option<&dyn Location> {
        let actor = self.objects[self.objects.find(object)?].actor;
        self.type_at(actor).location_field(self.members(actor)?)
    }

    /// The living objects of one type.
    pub(crate) fn objects_of(&self, class: TypeIndex) -> impl Iterator<Item = Slot> {
        self.columns[class.index()].occupants().iter().flatten().map(|&(_, slot)| slot)
    }

    #[inline]
    pub(crate) fn location_at(&self, slot: Slot) -> Option<Vec3> {
        self.type_at(slot).locate(self.members(slot)?)
    }

    #[inline]
    pub(crate) fn type_at(&self, slot: Slot) -> &TypeInfo {
        &self.schema()[self.objects[slot].class]
    }

    /// The value of an object. A destroyed one has it until `free_dead`.
    #[inline]
    pub(crate) fn members(&self, slot: Slot) -> Option<&dyn Members> {
        let object = &self.objects[slot];
        self.columns[object.class.index()].get(object.row)
    }

    /// As `members`, to write to without marking.
    #[inline]
    pub(crate) fn members_mut(&mut self, slot: Slot) -> Option<&mut dyn Members> {
        self.members_at(self.objects.place(slot))
    }

    #[inline]
    pub(crate) fn members_at(&mut self, place: Place) -> Option<&mut dyn Members> {
        self.columns[place.class.index()].get_mut(place.row)
    }

    #[inline]
    pub(crate) fn prefetch_value(&self, place: Place) {
        self.columns[place.class.index()].prefetch(place.row);
    }

    /// The ids of the living objects of one type.
    #[inline]
    pub(in crate::world) fn ids_of(&self, class: TypeIndex) -> impl Iterator<Item = NetId> {
        self.columns[class.index()].occupants().iter().flatten().map(|&(id, _)| id)
    }

    /// False if no object of the type has ever been in this store.
    pub(in crate::world) fn has_ever_held(&self, class: TypeIndex) -> bool {
        !self.columns[class.index()].occupants().is_empty()
    }
}
