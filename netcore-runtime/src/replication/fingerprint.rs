//! A checksum of a level as it was built, to tell whether two machines built the same one.

use super::builds::OlderBuild;
use crate::schema::{Checksum, FieldInfo, Members};
use crate::wire::{BitWriter, Conversion, Encoder, Slot};
use crate::world::{Origin, World};

/// What a fingerprint leaves out, so that two builds cover only what they have in common.
#[derive(Clone, Copy)]
pub(crate) enum Coverage<'a> {
    /// All but these fields, by the indices of the type and the field, ascending.
    Without(&'a [(u32, u32)]),
    /// What an older build knows, in its order and its forms.
    KnownTo(&'a OlderBuild),
}

/// Covers the ids, types and replicated fields of the actors that every machine builds.
pub(crate) fn level_fingerprint(
    world: &World,
    actors: &[Slot],
    coverage: Coverage<'_>,
) -> Checksum {
    let mut fingerprint = Fingerprint::default();
    let placed =
        actors.iter().filter(|&&actor| world.store().details(actor).origin == Origin::Placed);
    for slot in placed.flat_map(|&actor| world.store().subtree(actor)) {
        let class = world.store()[slot].class;
        let (left_out, older) = match coverage {
            Coverage::Without(fields) => (fields, None),
            Coverage::KnownTo(build) if build.knows_object(world, slot) => {
                (&[][..], build.fields_of(class))
            }
            Coverage::KnownTo(_) => continue,
        };
        fingerprint.checksum.add(world.store().label(slot).as_bytes());
        let Some(object) = world.store().members(slot) else { continue };
        let fields = &world.store().type_at(slot).fields;
        if let Some(older) = older {
            for kept in &older.kept {
                let conversion = kept.conversion.as_ref().map(|it| &it.value);
                fingerprint.add(&fields[kept.source], object, conversion);
            }
            continue;
        }
        for (field, index) in fields.iter().zip(0..) {
            if left_out.binary_search(&(class.0.into(), index)).is_err() {
                fingerprint.add(field, object, None);
            }
        }
    }
    fingerprint.checksum
}

#[derive(Default)]
struct Fingerprint {
    checksum: Checksum,
    value: Encoder,
    converted: BitWriter,
}

impl Fingerprint {
    fn add(&mut self, field: &FieldInfo, object: &dyn Members, conversion: Option<&Conversion>) {
        if field.encode(field.get(object), &mut self.value).is_err() {
            return;
        }
        let Some(conversion) = conversion else {
            return self.checksum.add(self.value.bits.as_bytes());
        };
        self.converted.clear();
        if conversion.run_on(self.value.bits.reader(), &mut self.converted).is_ok() {
            self.checksum.add(self.converted.as_bytes());
        }
    }
}
