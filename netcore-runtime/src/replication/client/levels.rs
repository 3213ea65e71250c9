//! The copies that a client builds with a level, and ends with it.

use smallvec::SmallVec;

use super::ClientReplicator;
use super::calls::Handled;
use super::state::ServerSlot;
use crate::schema::Storage;
use crate::wire::{Encoder, Slot, Tick};
use crate::world::{EndPlay, LevelIndex, World};

impl ClientReplicator {
    /// Makes copies of a level's actors, as this client built them. `announce_updates` begins them.
    /// A record of the tick `ended_at` or before is about an earlier copy.
    pub(crate) fn adopt_level(&mut self, world: &mut World, actors: &[Slot], ended_at: Tick) {
        let catalog = world.store().catalog().clone();
        let mut limited = Encoder::within(self.memory.values);
        for &actor in actors {
            *self.server_slots.open(world.store()[actor].id.slot()) =
                ServerSlot::of(world.store().place(actor), ended_at);
            for slot in world.store().subtree(actor).collect::<SmallVec<[Slot; 4]>>() {
                self.add_replica(world, slot);
                self.watch_references(world, slot);
                let info = &catalog.schema[world.store()[slot].class];
                for field in &info.fields {
                    let replica = &mut self.replicas[slot];
                    let scratch = &mut self.encoders[0];
                    let held = self.last_lanes.of(world.store().place(slot), info);
                    let Some(value) =
                        world.store_mut().members_mut(slot).map(|object| field.get_mut(object))
                    else {
                        break;
                    };
                    // What cannot be encoded here is withheld on the server too.
                    match &field.storage {
                        Storage::Lanes(at, _) => {
                            held[at.clone()].copy_from_slice(field.lanes_of(value, scratch))
                        }
                        Storage::Collection(at, _) => {
                            _ = replica.collection_shadows[*at].capture(
                                value,
                                &mut limited,
                                &mut Default::default(),
                            )
                        }
                        _ => {}
                    }
                }
            }
            self.note_update(actor);
            self.replicas[actor].has_part_updates = true;
        }
    }

    /// Ends a level's copies, and this client's own actors in it. The server has sent no record of
    /// them after `tick`. An error is a malformed call among those that waited to be shown.
    pub(crate) fn end_level(
        &mut self,
        world: &mut World,
        level: LevelIndex,
        tick: Tick,
    ) -> Handled {
        let mut outcome = Ok(());
        world.store_mut().set_level_built(level, false);
        // This client may have predicted the destruction of some.
        world.store_mut().begin_server_events();
        for id in world.store().actors_in_level(level) {
            if let Some(actor) = world.store().find(id).filter(|&it| self.shown.has_events(it)) {
                outcome = outcome.and(self.run_unshown_of(world, actor));
            }
            let Some(actor) = world.store().find(id) else { continue };
            if !world.store().is_original(actor) {
                let entry = self.server_slots.open(id.slot());
                entry.copy = None;
                entry.latest = entry.latest.max(tick);
            }
            self.forget_subtree(world, actor);
            world.end_when_free(actor, EndPlay::Unloaded);
        }
        world.store_mut().end_server_events();
        outcome
    }
}
