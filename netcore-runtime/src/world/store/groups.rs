//! Groups: sets of players and objects, which conditions, relevancy and multicasts can go by.

use std::collections::{BTreeMap, BTreeSet};

use super::Store;
use super::journal::Touch;
use super::objects::Life;
use crate::wire::{NetId, Slot, join_id};

/// An object with more groups than this is looked up in the index.
const SEARCHED_GROUPS: usize = 32;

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

    /// The object that [`Group::of`] was given, if that is a server's.
    pub(in crate::world) fn object(self) -> Option<NetId> {
        let id = join_id((self.0 & 0xff_ffff) as u32, (self.0 >> 24) as u32)?;
        (Self::of(id) == self).then_some(id)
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

impl Store {
    pub(in crate::world) fn join_group(&mut self, object: NetId, group: Group) {
        let Some(slot) = self.authoritative(object, "join_group") else { return };
        if !self.groups.members.contains_key(&(group, slot)) {
            let own = &mut self.objects.details_mut(slot).groups;
            self.groups.members.insert((group, slot), own.len());
            own.push(group);
            self.regroup(slot, group);
        }
    }

    pub(in crate::world) fn leave_group(&mut self, object: NetId, group: Group) {
        let Some(slot) = self.authoritative(object, "leave_group") else { return };
        let Some(place) = self.groups.remove(group, slot) else { return };
        let own = &mut self.objects.details_mut(slot).groups;
        own.swap_remove(place);
        if let Some(&moved) = own.get(place) {
            self.groups.members.insert((moved, slot), place);
        }
        self.regroup(slot, group);
    }

    pub(in crate::world) fn groups(&self, object: NetId) -> &[Group] {
        self.objects.find(object).map_or(&[], |slot| &self.objects.details(slot).groups)
    }

    pub(in crate::world) fn is_in_group(&self, object: NetId, group: Group) -> bool {
        self.objects.find(object).is_some_and(|slot| self.has_group(slot, group))
    }

    /// Whether an object is in a group. One that has just been destroyed is in those that it had.
    #[inline]
    pub(crate) fn has_group(&self, slot: Slot, group: Group) -> bool {
        let own = &self.objects.details(slot).groups;
        // The index has only the living, and a short list is quicker to search.
        if own.len() <= SEARCHED_GROUPS || self.objects[slot].life == Life::Dead {
            own.contains(&group)
        } else {
            self.groups.members.contains_key(&(group, slot))
        }
    }

    pub(in crate::world) fn group_members(&self, group: Group) -> impl Iterator<Item = Slot> {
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
    pub(in crate::world) fn touch_regrouped(&mut self) {
        while let Some(group) = self.groups.with_new_players.pop_first() {
            for member in self.group_members(group).collect::<Vec<_>>() {
                self.touch(self.objects[member].actor, Touch::AUDIENCE);
            }
        }
    }
}
