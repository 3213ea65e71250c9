//! The conditions of fields and subobjects, as far as they change at run time.

use std::any::TypeId;

use super::Store;
use super::journal::Touch;
use crate::schema::{Cond, FieldInfo};
use crate::wire::{NetId, Slot};

/// A member of a `Replicate` struct, which may be flattened into another.
#[derive(Debug, Clone, Copy)]
struct MemberName {
    declared_by: fn() -> TypeId,
    index: usize,
}

/// Names a field with `cond = Custom`. For a field `glow` of `Hero`, it is `Hero::GLOW_FIELD`.
#[derive(Debug, Clone, Copy)]
pub struct CustomField(MemberName);

/// Names a field with `cond = Dynamic`. For a field `hand` of `Hero`, it is `Hero::HAND_FIELD`.
#[derive(Debug, Clone, Copy)]
pub struct DynamicField(MemberName);

impl CustomField {
    #[doc(hidden)]
    pub const fn new<T: 'static>(index: usize) -> Self {
        Self(MemberName { declared_by: TypeId::of::<T>, index })
    }
}

impl DynamicField {
    #[doc(hidden)]
    pub const fn new<T: 'static>(index: usize) -> Self {
        Self(MemberName { declared_by: TypeId::of::<T>, index })
    }
}

/// `Custom` and `Dynamic` let everyone through until they are set, and physics widens two others.
pub(crate) fn resolve(cond: Cond, replicates_physics: bool) -> Cond {
    match cond {
        Cond::Custom | Cond::Dynamic => Cond::None,
        Cond::SimulatedOrPhysics if replicates_physics => Cond::None,
        Cond::SimulatedOrPhysicsNoReplay if replicates_physics => Cond::SkipReplay,
        other => other,
    }
}

impl Store {
    pub(in crate::world) fn set_field_active(
        &mut self,
        object: NetId,
        field: CustomField,
        active: bool,
    ) {
        let cond = if active { Cond::None } else { Cond::Never };
        self.switch(object, field.0, cond, "set_field_active");
    }

    pub(in crate::world) fn set_field_condition(
        &mut self,
        object: NetId,
        field: DynamicField,
        cond: Cond,
    ) {
        self.switch(object, field.0, cond, "set_field_condition");
    }

    fn switch(&mut self, object: NetId, member: MemberName, cond: Cond, operation: &'static str) {
        let Some(slot) = self.authoritative(object, operation) else { return };
        let is_named = |field: &FieldInfo| {
            field.declared_by == (member.declared_by)() && field.path.last() == Some(&member.index)
        };
        let fields = self.type_at(slot).fields.iter().enumerate();
        let named: smallvec::SmallVec<[usize; 2]> =
            fields.filter(|(_, field)| is_named(field)).map(|(index, _)| index).collect();
        if named.is_empty() {
            self.warn_misuse(
                operation,
                slot,
                "the field belongs to another type; pass the object that has it",
            );
        }
        for index in named {
            let switches = &mut self.objects.details_mut(slot).switches;
            if !switches.contains(&(index, cond)) {
                switches.retain(|&(switched, _)| switched != index);
                switches.push((index, cond));
                self.touch(self.objects[slot].actor, Touch::STRUCTURE);
            }
        }
    }

    pub(in crate::world) fn set_subobject_condition(&mut self, subobject: NetId, cond: Cond) {
        let operation = "set_subobject_condition";
        let Some(slot) = self.authoritative(subobject, operation) else { return };
        let actor = self.objects[slot].actor;
        if actor == slot {
            return self.warn_misuse(
                operation,
                slot,
                "it is an actor; who gets an actor is a matter of relevancy",
            );
        }
        if std::mem::replace(&mut self.objects.details_mut(slot).cond, cond) != cond {
            self.touch(actor, Touch::STRUCTURE);
        }
    }

    /// Whether the field is the location of an actor that does not replicate movement.
    pub(crate) fn withholds_movement(&self, slot: Slot, index: usize) -> bool {
        !self.objects.details(slot).settings.replicates_movement
            && self.type_at(slot).location == Some(index)
    }

    /// The condition that a field is under now.
    pub(crate) fn field_cond(&self, slot: Slot, index: usize) -> Cond {
        if self.withholds_movement(slot, index) {
            return Cond::Never;
        }
        let switches = &self.objects.details(slot).switches;
        let switch = switches.iter().find(|&&(switched, _)| switched == index);
        let cond = switch.map_or(self.type_at(slot).fields[index].cond, |&(_, cond)| cond);
        resolve(cond, self.objects.details(self.objects[slot].actor).settings.replicates_physics)
    }

    /// The condition that a subobject is under now.
    pub(crate) fn part_cond(&self, slot: Slot) -> Cond {
        let actor = self.objects.details(self.objects[slot].actor);
        resolve(self.objects.details(slot).cond, actor.settings.replicates_physics)
    }
}
