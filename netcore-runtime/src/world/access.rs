//! Reading and writing objects.

use glam::{Quat, Vec3};

use super::column::Column;
use super::{Place, Replicate, Tracked, World};
use crate::schema::{Location, Members, TypeIndex, TypeInfo};
use crate::wire::{NetId, NetRef, Slot};

impl World {
    /// The object, unless it is absent, of another type, or in one of its own callbacks.
    #[inline]
    pub fn get<T: Replicate>(&self, object: NetRef<T>) -> Option<&T> {
        let object = &self.objects[self.objects.find(object.id())?];
        self.columns[object.class.index()].of::<T>()?.values[object.row as usize].as_ref()
    }

    /// A handle to write to the object through. On a server, what changes is sent.
    ///
    /// Assigning to a field marks the whole object, and a comparison finds what changed. The
    /// handle's `set_x` and `x_mut` mark the field `x` alone, which saves that work.
    #[inline]
    pub fn get_mut<T: Replicate>(&mut self, object: NetRef<T>) -> Option<T::Mut<'_>> {
        let slot = self.objects.find(object.id())?;
        let object = &self.objects[slot];
        let column = self.columns[object.class.index()].of_mut::<T>()?;
        let value = column.values[object.row as usize].as_mut()?;
        Some(T::handle(Tracked::new(value, &self.marks, slot)))
    }

    /// Handles to two objects at once. `None` if either is missing, or if they are the same.
    pub fn get_pair_mut<A: Replicate, B: Replicate>(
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

    /// Whether the object is in this world, even if it is in one of its callbacks.
    pub fn contains(&self, object: impl Into<NetId>) -> bool {
        self.objects.find(object.into()).is_some()
    }

    /// Every object of one type.
    pub fn iter<T: Replicate>(&self) -> impl Iterator<Item = (NetRef<T>, &T)> {
        let column = self.schema().index_of::<T>().and_then(|at| self.columns[at.index()].of());
        let rows = column
            .into_iter()
            .flat_map(|Column { values, occupants, .. }: &Column<T>| occupants.iter().zip(values));
        rows.filter_map(|(occupant, value)| Some((occupant.as_ref()?.0.cast(), value.as_ref()?)))
    }

    /// A handle to every object of one type. Only those that are written to are marked.
    pub fn iter_mut<T: Replicate>(&mut self) -> impl Iterator<Item = (NetRef<T>, T::Mut<'_>)> {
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

    /// References to every object of one type, for a loop that needs the world.
    pub fn refs<T: Replicate>(&self) -> Vec<NetRef<T>> {
        self.iter::<T>().map(|(object, _)| object).collect()
    }

    /// The one object of a type. `None` if there is none, or more than one. As in [`World::iter`],
    /// one that is in a callback does not count.
    pub fn single<T: Replicate>(&self) -> Option<NetRef<T>> {
        let mut objects = self.iter::<T>();
        objects.next().filter(|_| objects.next().is_none()).map(|(object, _)| object)
    }

    /// Every actor, of any type.
    pub fn actors(&self) -> impl Iterator<Item = NetId> {
        self.objects.living_actors().map(|slot| self.objects[slot].id)
    }

    /// Every actor and subobject, of any type.
    pub fn objects(&self) -> impl Iterator<Item = NetId> {
        self.objects.living().map(|slot| self.objects[slot].id)
    }

    /// The description of an object's type, which has its name.
    pub fn type_of(&self, object: impl Into<NetId>) -> Option<&TypeInfo> {
        self.objects.find(object.into()).map(|slot| self.type_at(slot))
    }

    /// The value of the actor's `location` field, if it has one.
    pub fn location(&self, actor: impl Into<NetId>) -> Option<Vec3> {
        self.location_at(self.objects[self.objects.find(actor.into())?].actor)
    }

    /// Where to draw the actor: its location, as interpolated or predicted if the field is.
    pub fn shown_location(&self, actor: impl Into<NetId>) -> Option<Vec3> {
        self.location_field(actor.into()).map(Location::shown_location)
    }

    /// How to turn the actor when drawing it, if its `location` field has a rotation.
    pub fn shown_rotation(&self, actor: impl Into<NetId>) -> Option<Quat> {
        self.location_field(actor.into())?.shown_rotation()
    }

    fn location_field(&self, object: NetId) -> Option<&dyn Location> {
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

    /// The value of an object that has not been buried.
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
}
