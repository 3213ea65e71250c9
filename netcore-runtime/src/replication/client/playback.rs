//! Puts a replay's objects and values into a world as updates would, so that game code is told of
//! them in the same way. What does not fit the world is ignored.

use super::ClientReplicator;
use super::apply::RecordContext;

use crate::replication::calls::IncomingCall;
use crate::replication::record::COLLECTION_ORDER;
use crate::replication::shown_at::ShownAt;
use crate::replication::{Tick, record};
use crate::schema::{LaneForm, RpcDescriptor, RpcKind, Storage, TypeIndex};
use crate::wire::{Encoder, NetId, Slot};
use crate::world::{EndPlay, Links, RecordedActor, Removal, World};

/// A field or an RPC of one object in a replay.
#[derive(Debug, Clone, Copy)]
pub struct RecordedMember {
    /// The object.
    pub id: NetId,
    /// Its type's place in this game's schema.
    pub class: usize,
    /// The place of the field or the RPC in that type.
    pub index: usize,
}

fn find_copy(world: &World, id: NetId) -> Option<Slot> {
    world.store().find_with_unshown(id).filter(|&slot| !world.store().is_original(slot))
}

fn find_of_class(world: &World, id: NetId, class: usize) -> Option<Slot> {
    find_copy(world, id).filter(|&slot| world.store()[slot].class.index() == class)
}

impl ClientReplicator {
    pub(crate) fn play_actor(&mut self, world: &mut World, actor: &RecordedActor) -> Option<()> {
        let actor = world.store_mut().insert_recorded_actor(actor)?;
        for member in world.store().subtree(actor) {
            self.add_replica(world, member);
        }
        self.note_member(world, actor);
        self.replicas[actor].has_part_updates = true;
        if let Some(at) = self.recorded_life_event(world, actor) {
            self.begin_when_shown(world, actor, at);
        }
        Some(())
    }

    /// When the frame that is being played is shown for `actor`. A replay has no actor's settings, so
    /// those of its type count.
    fn recorded_event(&self, world: &World, actor: Slot) -> Option<ShownAt> {
        self.recorded_at.map(|time| ShownAt::of_actor(world, actor, time))
    }

    /// As `recorded_event`, if the actor lives in shown time.
    fn recorded_life_event(&self, world: &World, actor: Slot) -> Option<ShownAt> {
        self.recorded_event(world, actor)
            .filter(|_| world.store().details(actor).settings.lives_in_shown_time)
    }

    pub(crate) fn play_subobject(
        &mut self,
        world: &mut World,
        id: NetId,
        class: usize,
        parent: NetId,
    ) -> Option<()> {
        world.schema().types().get(class)?;
        let parent = find_copy(world, parent)?;
        let class = TypeIndex(class as u16);
        let known = world.store().find_with_unshown(id);
        if let Some(part) = known.filter(|&part| world.store()[part].class == class) {
            // It has moved. Or it was hidden for a moment, and its removal has not been shown yet.
            self.replicas[part].waiting_removal = None;
            let details = world.store().details(part);
            if details.parent != Some(parent) && !details.is_static {
                let was_torn_off = world.store().is_original(part);
                self.move_part(world, part, parent).ok()?;
                self.note_member(world, part);
                // A recording knows nothing of a torn-off copy. It goes on to add those that are to stay.
                if was_torn_off {
                    self.unlist_subtree(world, part);
                }
            }
            self.replicas[part].is_unlisted = false;
            return Some(());
        }
        let part = world.store_mut().insert_part_copy(parent, id, class).ok()?;
        self.add_replica(world, part);
        self.note_member(world, part);
        Some(())
    }

    fn note_member(&mut self, world: &World, member: Slot) {
        let actor = world.store()[member].actor;
        self.note_update(actor);
        self.replicas[actor].has_part_updates |= member != actor;
    }

    pub(crate) fn play_links(&mut self, world: &mut World, actor: NetId, links: Links) {
        if let Some(actor) = find_copy(world, actor).filter(|&it| world.store()[it].actor == it) {
            self.apply_links(world, actor, Some(links));
        }
    }

    /// False if `encode` fails, or the field's type refuses what it wrote.
    pub(crate) fn play_field(
        &mut self,
        world: &mut World,
        field: RecordedMember,
        encode: impl FnOnce(&mut Encoder) -> bool,
    ) -> bool {
        let RecordedMember { id, class, index } = field;
        let Some(slot) = find_of_class(world, id, class) else { return true };
        let catalog = world.store().catalog().clone();
        let mut is_written = false;
        let info = &catalog.schema.types()[class];
        if self.encoders[1].run(|out| is_written = encode(out)).is_err() || !is_written {
            return false;
        }
        let mut bits = std::mem::take(&mut self.bits);
        let value = &self.encoders[1].bits;
        bits.clear();
        if let Storage::Collection(..) = info.fields[index].storage {
            bits.write_bit(false);
            bits.write_small(value.len() as u32, COLLECTION_ORDER);
        }
        bits.append(value);

        self.note_member(world, slot);
        self.field_set.clear();
        self.field_set.insert(index);
        self.ignored_fields.clear();
        let copy = Some(world.store().place(slot));
        let tick = Tick::NEVER;
        let context = RecordContext { tick, had: tick, form: LaneForm::Whole };
        let read = self.read_listed_fields(world, info, copy, context, &mut bits.reader());
        self.watched.clear();
        self.bits = bits;
        read.is_ok()
    }

    /// Runs a multicast. False if `encode` fails, or an argument's type refuses what it wrote.
    pub(crate) fn play_call(
        &mut self,
        world: &mut World,
        call: RecordedMember,
        encode: impl FnOnce(&mut Encoder) -> bool,
    ) -> bool {
        let RecordedMember { id, class, index: rpc } = call;
        let Some(slot) = find_of_class(world, id, class) else { return true };
        let call = IncomingCall { target: id, class: world.store()[slot].class, rpc };
        let RpcDescriptor { kind, when_shown, .. } = *call.descriptor(world);
        let mut out = std::mem::take(&mut self.encoders[1]);
        let mut is_written = false;
        let is_encoded = kind == RpcKind::Multicast
            && out.run(|out| is_written = encode(out)).is_ok()
            && is_written;
        let at = self.recorded_event(world, world.store()[slot].actor).filter(|_| when_shown);
        let arguments = out.bits.reader();
        let is_taken = is_encoded
            && (self.defer_call(world, slot, call, at, &arguments)
                || self.run(world, slot, call, arguments).is_ok());
        self.encoders[1] = out;
        is_taken
    }

    /// No update may be waiting to be announced. It also ends an actor that was torn off.
    pub(crate) fn play_removal(&mut self, world: &mut World, id: NetId, why: Removal) {
        let Some(slot) = world.store().find_with_unshown(id) else { return };
        let actor = world.store()[slot].actor;
        let is_copy = !world.store().is_original(slot);
        if slot == actor && is_copy {
            let why = match why {
                Removal::Destroyed => record::Removal::Destroyed,
                Removal::NoLongerRelevant => record::Removal::NoLongerRelevant,
                Removal::TornOff => record::Removal::TornOff,
                Removal::Unloaded => record::Removal::Unloaded,
            };
            match self
                .recorded_life_event(world, actor)
                .filter(|_| why == record::Removal::Destroyed)
            {
                Some(at) => self.end_when_shown(world, actor, at),
                None => {
                    self.replicas[actor].removal = Some(why);
                    self.leaving.push(actor);
                    // A call that the game's types refuse is left out of a replay.
                    _ = self.announce_removals(world);
                }
            }
        } else if world.store().details(slot).is_static {
            // It ends with its actor.
        } else if is_copy && self.shown.has_events(actor) {
            self.end_part_when_shown(world, slot);
        } else {
            self.forget_subtree(world, slot);
            let is_destroyed = why == Removal::Destroyed;
            let why = if is_destroyed { EndPlay::Destroyed } else { EndPlay::NoLongerRelevant };
            world.end_when_free(slot, why);
        }
    }
}
