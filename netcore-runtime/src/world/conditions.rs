//! The inputs of conditions that change at run time: switches and groups.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use super::{Touch, World};
use crate::schema::{Cond, FieldInfo};
use crate::wire::{NetId, Slot};

/// A team, a party or any other set of players and objects. The game picks the numbers.
///
/// A player is in the groups that their controller is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Group(u64);

impl Group {
    /// The group with this number. Those from 2⁶³ up are for [`Group::of`].
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// A group that belongs to one object, such as those who have a chest open, and needs no number
    /// from the game. It starts empty, without the object too, and outlasts the object.
    pub fn of(object: impl Into<NetId>) -> Self {
        let id = object.into();
        let is_local = id.is_local();
        let age = id.age();
        let slot = id.slot().0;
        Self((1 << 63) | (u64::from(is_local) << 62) | (u64::from(age) << 24) | u64::from(slot))
    }

    /// The group's number.
    pub const fn get(self) -> u64 {
        self.0
    }
}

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

#[derive(Debug, Default)]
pub(super) struct Groups {
    /// Each living member, with the group's place in that member's own list.
    members: BTreeMap<(Group, Slot), usize>,
    /// The groups that a player has joined or left since the last send.
    with_new_players: BTreeSet<Group>,
}

impl Groups {
    /// Returns the group's place in the member's list, if it was a member.
    pub(super) fn remove(&mut self, group: Group, member: Slot) -> Option<usize> {
        self.members.remove(&(group, member))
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

impl World {
    /// Switches a `Custom` field of one object on or off. While it is off, nobody is sent it.
    pub fn set_field_active(&mut self, object: impl Into<NetId>, field: CustomField, active: bool) {
        let cond = if active { Cond::None } else { Cond::Never };
        self.switch(object.into(), field.0, cond, "set_field_active");
    }

    /// Sets the condition of a `Dynamic` field of one object.
    pub fn set_field_condition(
        &mut self,
        object: impl Into<NetId>,
        field: DynamicField,
        cond: Cond,
    ) {
        self.switch(object.into(), field.0, cond, "set_field_condition");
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

    /// Sets who gets a subobject, those below it and their RPCs. A dynamic subobject is removed
    /// from a client that stops qualifying; a static one freezes.
    pub fn set_subobject_condition(&mut self, subobject: impl Into<NetId>, cond: Cond) {
        let operation = "set_subobject_condition";
        let Some(slot) = self.authoritative(subobject.into(), operation) else { return };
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

    /// Adds an actor, a subobject or a player's controller to a group. An object's `NetGroup`
    /// fields go to the players who share a group with that very object.
    pub fn join_group(&mut self, object: impl Into<NetId>, group: Group) {
        let Some(slot) = self.authoritative(object.into(), "join_group") else { return };
        if !self.groups.members.contains_key(&(group, slot)) {
            let own = &mut self.objects.details_mut(slot).groups;
            self.groups.members.insert((group, slot), own.len());
            own.push(group);
            self.regroup(slot, group);
        }
    }

    /// Takes an object out of a group.
    pub fn leave_group(&mut self, object: impl Into<NetId>, group: Group) {
        let Some(slot) = self.authoritative(object.into(), "leave_group") else { return };
        let Some(place) = self.groups.remove(group, slot) else { return };
        let own = &mut self.objects.details_mut(slot).groups;
        own.swap_remove(place);
        if let Some(&moved) = own.get(place) {
            self.groups.members.insert((moved, slot), place);
        }
        self.regroup(slot, group);
    }

    /// The groups that an object is in. Only the server knows them.
    pub fn groups(&self, object: impl Into<NetId>) -> &[Group] {
        self.objects.find(object.into()).map_or(&[], |slot| &self.objects.details(slot).groups)
    }

    /// Whether an object is in a group. Only the server knows.
    pub fn is_in_group(&self, object: impl Into<NetId>, group: Group) -> bool {
        let slot = self.objects.find(object.into());
        slot.is_some_and(|slot| self.groups.members.contains_key(&(group, slot)))
    }

    /// The controllers and other objects that are in a group. Only the server knows them.
    pub fn members_of(&self, group: Group) -> Vec<NetId> {
        self.group_members(group).map(|slot| self.objects[slot].id).collect()
    }

    pub(crate) fn group_members(&self, group: Group) -> impl Iterator<Item = Slot> {
        let members = self.groups.members.range((group, Slot(0))..=(group, Slot(u32::MAX)));
        members.map(|(&(_, member), _)| member)
    }

    fn regroup(&mut self, slot: Slot, group: Group) {
        self.touch(self.objects[slot].actor, Touch::AUDIENCE | Touch::STRUCTURE);
        if self.objects.details(slot).is_player && self.is_server() {
            self.groups.with_new_players.insert(group);
        }
    }

    /// Notes a new audience for the members of each group whose players have changed. It is done
    /// once a send, however many players came or went.
    pub(super) fn touch_regrouped(&mut self) {
        while let Some(group) = self.groups.with_new_players.pop_first() {
            for member in self.group_members(group).collect::<Vec<_>>() {
                self.touch(self.objects[member].actor, Touch::AUDIENCE);
            }
        }
    }
}
