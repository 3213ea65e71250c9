//! Tells game code what this frame's updates did.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::ClientReplicator;
use super::calls::Handled;
use super::shown::ShownEvent;
use super::state::{Replica, Replicas, Watcher};
use crate::replication::record::Removal;
use crate::replication::shown_at::ShownAt;
use crate::schema::{BoxedValue, Storage};
use crate::wire::{Decoder, Format, NetId, Slot};
use crate::world::{Change, EndPlay, Event, Life, ObjectHandle, World};

/// The fields whose references resolve since this frame, each with the targets that came.
type Resolved = BTreeMap<Watcher, Vec<NetId>>;

#[inline]
fn report_change(world: &mut World, replicas: &mut Replicas, slot: Slot) {
    let object = world.store()[slot];
    if replicas.take_change(slot) && object.life == Life::Playing {
        let copy = ObjectHandle::new(object.id, world.store().place(slot));
        world.instance_mut().report_update(copy);
    }
}

impl ClientReplicator {
    /// Ends the subobjects that were dropped from their actors' lists.
    pub(crate) fn end_unlisted(&mut self, world: &mut World) {
        for at in 0..self.updated.len() {
            if !self.replicas[self.updated[at]].has_part_updates {
                continue;
            }
            let is_unlisted =
                |&part: &Slot| !world.store().is_original(part) && self.replicas[part].is_unlisted;
            let parts =
                world.store().details(self.updated[at]).parts.iter().copied().filter(is_unlisted);
            for id in parts.map(|part| world.store()[part].id).collect::<SmallVec<[NetId; 4]>>() {
                if let Some(part) = world.store().find_with_unshown(id) {
                    self.end_part_when_shown(world, part);
                }
            }
        }
    }

    /// Runs the notifies, `begin_play` and the callbacks for owners and roles.
    pub(crate) fn announce_updates(&mut self, world: &mut World) {
        if self.has_unshown() {
            // References to an unshown copy resolve when it is revealed.
            self.arrived.retain(|&id| world.contains(id));
        }
        let mut resolved = self.watches.waiting_for(&mut self.arrived);
        self.arrived.clear();
        for part in self.fed_parts.drain(..) {
            report_change(world, &mut self.replicas, part);
        }
        for at in 0..self.updated.len() {
            let actor = self.updated[at];
            if world.store()[actor].life == Life::Unshown {
                self.replicas[actor].is_updated = false;
                if world.store().details(actor).autonomous {
                    self.shown_early.push(actor);
                }
                continue;
            }
            let was_playing = world.store()[actor].life == Life::Playing;
            self.notify_object(world, actor, &mut resolved);
            self.replicas[actor].is_updated = false;
            if std::mem::take(&mut self.replicas[actor].has_part_updates)
                && !world.store().details(actor).parts.is_empty()
            {
                let copies = world
                    .store()
                    .subtree(actor)
                    .skip(1)
                    .filter(|&part| !world.store().is_original(part));
                for part in copies.collect::<SmallVec<[Slot; 4]>>() {
                    self.notify_object(world, part, &mut resolved);
                }
                world.begin(actor);
            } else if !was_playing {
                world.begin(actor);
            }
            let Some(before) = self.replicas[actor].before.take() else { continue };
            let id = world.store()[actor].id;
            if was_playing {
                world.instance_mut().report_relink(id);
            } else if world.store().details(actor).is_player {
                world.instance_mut().report(Change::Joined(id));
            }
            if was_playing && world.store().details(actor).links.owner != before.owner {
                world.fire(actor, Event::OwnerChanged(before.owner));
            }
            if was_playing && world.store().role_at(actor) != before.role {
                world.fire(actor, Event::RoleChanged(before.role));
            }
            if world.store().has_new_controller(actor) {
                world.announce_controller(world.store()[actor].id);
            }
        }
        self.updated.clear();
        self.announce_moves(world);
        for ((watcher, index), targets) in resolved {
            if let Some(slot) = world.store().find(watcher) {
                self.notify_field(world, slot, index, None, &targets);
            }
        }
    }

    #[inline]
    fn notify_object(&mut self, world: &mut World, slot: Slot, resolved: &mut Resolved) {
        report_change(world, &mut self.replicas, slot);
        let replica = &mut self.replicas[slot];
        let object = world.store()[slot];
        if object.life == Life::Arriving && !resolved.is_empty() {
            // References that resolve from the start need no second notify.
            let fields = (object.id, 0)..=(object.id, usize::MAX);
            let own: Vec<Watcher> = resolved.range(fields).map(|(&watcher, _)| watcher).collect();
            for watcher in own {
                resolved.remove(&watcher);
            }
        }
        if !world.store().type_at(slot).has_notifies || replica.notices.is_empty() {
            return;
        }
        let mut notices = std::mem::take(&mut replica.notices);
        notices.sort_unstable_by_key(|(index, _)| *index);
        for (index, old) in notices.drain(..) {
            let targets = resolved.remove(&(object.id, index)).unwrap_or_default();
            self.notify_field(world, slot, index, Some(old), &targets);
        }
        self.replicas[slot].notices = notices;
    }

    /// Runs a field's notify if it differs from `old`, or if it holds `targets` that just came.
    fn notify_field(
        &mut self,
        world: &mut World,
        slot: Slot,
        index: usize,
        old: Option<BoxedValue>,
        targets: &[NetId],
    ) -> Option<()> {
        let field = &world.store().type_at(slot).fields[index];
        let value = field.get(world.store().members(slot)?);
        let [new_bits, old_bits] = &mut self.encoders;
        let is_owed = old.is_some() && field.notify_always;
        let (is_changed, old) = if let Storage::Collection(at, codec) = &field.storage {
            let mut changes = old.unwrap_or_else(codec.new_changes);
            if !targets.is_empty() {
                self.replicas[slot].collection_shadows[*at].touch(value, targets, &mut *changes);
            }
            ((codec.has_changes)(&*changes), changes)
        } else {
            field.encode_exact(value, new_bits);
            let copy = || {
                (field.codec.decode)(&mut Decoder::new(new_bits.bits.reader()), &Format::PLAIN).ok()
            };
            let old = old.or_else(copy)?;
            field.encode_exact(&*old, old_bits);
            (!targets.is_empty() || new_bits.bits != old_bits.bits, old)
        };
        (is_changed || is_owed).then(|| world.notify(slot, index, old))
    }

    /// Ends or hands over the actors whose removal arrived.
    pub(super) fn announce_removals(&mut self, world: &mut World) -> Handled {
        let mut outcome = Ok(());
        for at in 0..self.leaving.len() {
            let actor = self.leaving[at];
            let is_destroyed = self.replicas[actor].removal == Some(Removal::Destroyed);
            if !is_destroyed
                && self.replicas[actor].removal.is_some()
                && self.shown.has_events(actor)
            {
                outcome = outcome.and(self.run_unshown_of(world, actor));
            }
            let Some(why) = self.replicas[actor].removal.take() else { continue };
            self.server_slots.open(world.store()[actor].id.slot()).copy = None;
            if self.shown.has_events(actor) {
                self.shown.push(actor, ShownAt::default(), ShownEvent::End);
                continue;
            }
            if why == Removal::TornOff {
                for member in world
                    .store()
                    .subtree(actor)
                    .filter(|&member| !world.store().is_original(member))
                {
                    let memory_use = std::mem::take(&mut self.replicas[member].memory_use);
                    self.memory.tear_off(world, world.store()[member].id, memory_use);
                }
            }
            self.forget_subtree(world, actor);
            match why {
                Removal::Destroyed => world.end_when_free(actor, EndPlay::Destroyed),
                Removal::NoLongerRelevant => world.end_when_free(actor, EndPlay::NoLongerRelevant),
                Removal::Unloaded => world.end_when_free(actor, EndPlay::Unloaded),
                Removal::TornOff => {
                    let role = world.store().role_at(actor);
                    world.store_mut().adopt(actor);
                    let id = world.store()[actor].id;
                    world.instance_mut().report(Change::Changed(id));
                    world.instance_mut().report_relink(id);
                    world.fire(actor, Event::RoleChanged(role));
                }
            }
        }
        self.leaving.clear();
        outcome
    }

    /// Drops what is kept for a copy and its subobjects.
    pub(super) fn forget_subtree(&mut self, world: &World, slot: Slot) {
        for member in
            world.store().subtree(slot).filter(|&member| !world.store().is_original(member))
        {
            self.memory.remove(&self.replicas[member].memory_use);
            self.replicas.set(member, Replica::default());
            let watched = world
                .store()
                .type_at(member)
                .fields
                .iter()
                .enumerate()
                .filter(|(_, field)| field.is_watched);
            for (index, _) in watched {
                self.watches.forget((world.store()[member].id, index));
            }
        }
    }
}
