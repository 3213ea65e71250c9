//! What happened to objects since the last send, and how a server collects that.
//!
//! A write to a field sets a mark. All else that happens to an actor is a *touch*.

use std::cell::Ref;
use std::ops::BitOr;

use super::Store;
use super::objects::{Life, Place};
use crate::wire::{NetId, Slot};

/// A set of things that happened to one actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Touch(u16);

impl Touch {
    pub(crate) const SPAWNED: Self = Self(1);
    pub(crate) const DESTROYED: Self = Self(1 << 1);
    /// Its links changed.
    pub(crate) const LINKS: Self = Self(1 << 2);
    /// Its owning connection, its role there or its groups changed, or those of a connection.
    pub(crate) const AUDIENCE: Self = Self(1 << 3);
    /// Its settings changed.
    pub(crate) const SETTINGS: Self = Self(1 << 4);
    /// A subobject came or went, or a condition was switched.
    pub(crate) const STRUCTURE: Self = Self(1 << 5);
    /// `flush_dormancy`, or it woke.
    pub(crate) const FLUSHED: Self = Self(1 << 6);
    pub(crate) const FORCE_UPDATE: Self = Self(1 << 7);
    pub(crate) const FORCE_RELEVANT: Self = Self(1 << 8);
    pub(crate) const TORN_OFF: Self = Self(1 << 9);
    /// With `DESTROYED`: it ended because its level was unloaded.
    pub(crate) const UNLOADED: Self = Self(1 << 10);
    /// With `STRUCTURE`: a subobject moved to it, from it or within it.
    pub(crate) const PART_MOVED: Self = Self(1 << 11);
    /// What is sent at once, whatever the actor's update rate.
    pub(crate) const URGENT: Self = Self(!(Self::SETTINGS.0 | Self::FORCE_RELEVANT.0));

    /// Whether the sets have anything in common.
    #[inline]
    pub(crate) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Touch {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Kept on servers only.
#[derive(Debug, Default)]
pub(super) struct Journal {
    touched: Vec<Slot>,
    /// The actors and subobjects that died, whose values are still there.
    pub(super) dead: Vec<Slot>,
    /// The subobjects that moved, with those below them. It can have repeats.
    pub(super) moved: Vec<Slot>,
}

impl Journal {
    pub(super) fn touched(&self) -> &[Slot] {
        &self.touched
    }
}

impl Store {
    pub(super) fn touch(&mut self, actor: Slot, touch: Touch) {
        if !self.is_server() {
            return;
        }
        let noted = &mut self.objects.details_mut(actor).touch;
        if *noted == Touch::default() {
            self.journal.touched.push(actor);
        }
        *noted = *noted | touch;
    }

    /// Moves the journal's entries to `out`, one for each actor.
    pub(crate) fn drain_touches(&mut self, out: &mut Vec<(Slot, Touch)>) {
        self.touch_regrouped();
        self.watchers.note(&self.objects, || self.journal.touched.iter().copied());
        for actor in self.journal.touched.drain(..) {
            out.push((actor, std::mem::take(&mut self.objects.details_mut(actor).touch)));
        }
    }

    /// What has happened to the actor since the last send.
    pub(crate) fn touches_of(&self, actor: Slot) -> Touch {
        self.objects.details(actor).touch
    }

    pub(in crate::world) fn has_touches(&self) -> bool {
        !self.journal.touched.is_empty()
    }

    /// The actors that have been touched since the last send.
    pub(in crate::world) fn touched(&self) -> &[Slot] {
        &self.journal.touched
    }

    /// Every object that has marks, and perhaps others. Nothing may be written while it is borrowed.
    pub(in crate::world) fn marked(&self) -> Ref<'_, Vec<Slot>> {
        self.marks.marked()
    }

    /// A bit for each member of the object that may have been written since the last send.
    pub(crate) fn marks_of(&self, slot: Slot) -> u64 {
        self.marks.get(slot)
    }

    /// Hides the marks until `restore_marks`, so that the writes from now on can be told apart.
    pub(in crate::world) fn set_marks_aside(&mut self) {
        self.marks.set_aside();
    }

    pub(in crate::world) fn restore_marks(&mut self) {
        self.marks.restore();
    }

    /// Moves every object's marks to `out`.
    pub(crate) fn drain_marks(&mut self, out: &mut Vec<(Slot, u64)>) {
        let start = out.len();
        self.marks.drain_into(out);
        self.watchers.note(&self.objects, || out[start..].iter().map(|&(slot, _)| slot));
    }

    /// The objects that have died since the last send.
    #[cfg(test)]
    pub(crate) fn dead(&self) -> &[Slot] {
        &self.journal.dead
    }

    /// Moves the objects that have died to `out`. Their values stay until `free_dead`.
    pub(crate) fn drain_dead(&mut self, out: &mut Vec<Slot>) {
        out.append(&mut self.journal.dead);
    }

    pub(in crate::world) fn touched_ids(&self) -> impl Iterator<Item = NetId> {
        self.journal.touched().iter().map(|&actor| self.objects[actor].id)
    }

    /// Gives `name` each object that may have changed since the last send.
    #[inline]
    pub(in crate::world) fn written_objects<T>(&self, name: impl Fn(NetId, Place) -> T) -> Vec<T> {
        let marked = self.marks.marked();
        let slots = marked.iter().chain(self.journal.touched());
        let living = slots.copied().filter(|&slot| self.objects[slot].life != Life::Dead);
        // The feed reports a predicted spawn under its first id too.
        let first_id = |slot| self.objects.predicted_id(slot).unwrap_or(self.objects[slot].id);
        living.map(|slot| name(first_id(slot), self.objects.place(slot))).collect()
    }
}
