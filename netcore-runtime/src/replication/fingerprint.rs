//! A checksum of a level as it was built, to tell whether two machines built the same one.

use crate::schema::Checksum;
use crate::wire::{Encoder, Slot};
use crate::world::{Origin, World};

/// Covers the ids, types and replicated fields of the actors that every machine builds.
pub(crate) fn level_fingerprint(world: &World, actors: &[Slot]) -> Checksum {
    let mut checksum = Checksum::default();
    let mut scratch = Encoder::default();
    let placed =
        actors.iter().filter(|&&actor| world.store().details(actor).origin == Origin::Placed);
    for slot in placed.flat_map(|&actor| world.store().subtree(actor)) {
        checksum.add(world.store().label(slot).as_bytes());
        let Some(object) = world.store().members(slot) else { continue };
        for field in &world.store().type_at(slot).fields {
            if field.encode(field.get(object), &mut scratch).is_ok() {
                checksum.add(scratch.bits.as_bytes());
            }
        }
    }
    checksum
}
