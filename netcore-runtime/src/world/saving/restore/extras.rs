//! Gives objects their settings, groups, conditions and links.
//!
//! A file can say anything. So links are set by the store's own methods, which refuse a cycle.

use rustc_hash::FxHashSet;

use super::{Restorer, Target};
use crate::schema::Cond;
use crate::wire::{NetId, Slot};
use crate::world::saving::{Extras, Position, SavedGroup, SavedObject, SkipCause};
use crate::world::store::{Group, Store};

impl Restorer<'_> {
    #[inline]
    fn renamed(&self, old: Option<NetId>) -> Option<NetId> {
        self.renames.get(old?)
    }

    /// Cuts the links of kept actors that the snapshot does not have. Set one by one, the new links
    /// could otherwise form a cycle with old ones.
    pub(super) fn unlink_kept(&mut self, store: &mut Store) {
        let usual = Extras::default();
        for (object, target) in self.saved.objects.iter().zip(&self.targets) {
            let Some(Target { slot, is_kept: true }) = *target else { continue };
            if object.position != Position::Actor {
                continue;
            }
            let extras = object.extras.as_deref().unwrap_or(&usual);
            let id = store[slot].id;
            let links = store.details(slot).links;
            let owner = self.renamed(extras.owner);
            let controller = owner.filter(|_| extras.is_possessed);
            if (links.owner, links.controller) != (owner, controller) {
                self.relinked.push((id, links.owner));
                store.link_owner(slot, None);
            }
            if links.attached_to != self.renamed(extras.attached_to) {
                store.detach(id);
            }
            if links.instigator != self.renamed(extras.instigator) {
                store.clear_instigator(id);
            }
        }
    }

    #[inline]
    pub(super) fn apply_extras(&mut self, store: &mut Store, object: &SavedObject, target: Target) {
        match &object.extras {
            Some(extras) => self.apply(store, object.position, extras, target),
            None if target.is_kept => {
                self.apply(store, object.position, &Extras::default(), target)
            }
            None => {}
        }
    }

    fn apply(&mut self, store: &mut Store, position: Position, extras: &Extras, target: Target) {
        self.set_groups(store, extras, target.slot);
        self.set_switches(store, extras, target.slot);
        if position == Position::Actor {
            self.set_settings(store, extras, target);
            self.set_links(store, extras, target.slot);
        }
    }

    fn set_groups(&self, store: &mut Store, extras: &Extras, slot: Slot) {
        let id = store[slot].id;
        // The group of an object that is gone is dropped, as its number may be another object's now.
        let groups = extras.groups.iter().filter_map(|&group| match group {
            SavedGroup::Numbered(number) => Some(Group::new(number)),
            SavedGroup::Of(object) => self.renames.get(object).map(Group::of),
        });
        if !store.details(slot).groups.is_empty() {
            let saved: FxHashSet<Group> = groups.clone().collect();
            for group in store.details(slot).groups.clone() {
                if !saved.contains(&group) {
                    store.leave_group(id, group);
                }
            }
        }
        for group in groups {
            store.join_group(id, group);
        }
    }

    fn set_switches(&self, store: &mut Store, extras: &Extras, slot: Slot) {
        let fields = &store.type_at(slot).fields;
        let mut switches: Vec<(usize, Cond)> = Vec::new();
        for (name, cond) in &extras.switches {
            // A field that has a fixed condition by now goes by that.
            let index = fields.iter().position(|field| {
                field.name == *name && matches!(field.cond, Cond::Custom | Cond::Dynamic)
            });
            if let Some(index) = index.filter(|&index| switches.iter().all(|it| it.0 != index)) {
                switches.push((index, *cond));
            }
        }
        store.set_switches(slot, switches);
    }

    fn set_settings(&mut self, store: &mut Store, extras: &Extras, actor: Target) {
        let of_actor = &self.layout.types[store[actor.slot].class.index()];
        let mut settings = of_actor.settings;
        for setting in &extras.settings {
            match setting.applied_to(settings) {
                Some(changed) => settings = changed,
                None => self.skipped.note(of_actor.name, SkipCause::UnknownSetting),
            }
        }
        if !actor.is_kept {
            let level = extras.level.and_then(|place| self.levels[usize::from(place)]);
            return store.start_with(actor.slot, settings, level, extras.is_torn_off);
        }
        store.overwrite_settings(actor.slot, settings);
        if extras.is_torn_off {
            store.tear_off(store[actor.slot].id);
        }
    }

    fn set_links(&mut self, store: &mut Store, extras: &Extras, actor: Slot) {
        let id = store[actor].id;
        let links = store.details(actor).links;
        if let Some(owner) = self.renamed(extras.owner).filter(|_| links.owner.is_none())
            && let Some((_, owner)) = store.find_new_owner(id, owner, "restore")
        {
            // A controller from outside the snapshot may have taken another pawn since.
            if extras.is_possessed && store.details(owner).links.pawn.is_none() {
                store.link_pawn(owner, actor);
                self.possessed.push(id);
            } else {
                store.link_owner(actor, Some(owner));
            }
        }
        if let Some(parent) =
            self.renamed(extras.attached_to).filter(|_| links.attached_to.is_none())
        {
            store.attach(id, parent);
        }
        if let Some(pawn) = self.renamed(extras.instigator).filter(|_| links.instigator.is_none()) {
            store.set_instigator(id, pawn);
        }
        if links.hidden != extras.is_hidden {
            store.set_hidden(id, extras.is_hidden);
        }
        if store.details(actor).autonomous != extras.is_autonomous {
            store.set_autonomous(id, extras.is_autonomous);
        }
    }
}
