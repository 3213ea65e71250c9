//! Turns a snapshot that was just taken into bytes.

use netcore_runtime::world::saving::{Position, SavedObject, Taken};

use super::header::Header;
use super::{ENVELOPE_LEN, extras, seal};
use crate::stored::bytes::Output;
use crate::stored::store;

pub(in crate::snapshot) fn write(taken: &Taken) -> Vec<u8> {
    let saved = &taken.saved;
    let mut is_used = vec![false; taken.layout.types.len()];
    for object in &saved.objects {
        is_used[usize::from(object.saved_type)] = true;
    }
    let used: Vec<usize> = (0..is_used.len()).filter(|&class| is_used[class]).collect();

    let mut out = Vec::with_capacity(ENVELOPE_LEN + saved.values.end() as usize);
    out.resize(ENVELOPE_LEN, 0);
    out.run(&Header::of(taken, &used).to_json());
    out.index(saved.objects.len());
    let mut scratch = Vec::new();
    for object in &saved.objects {
        out.id(object.id);
        out.index(used.partition_point(|&class| class < usize::from(object.saved_type)));
        out.number(match object.position {
            Position::Actor => 0,
            Position::Static { parent } => 2 * u64::from(parent) + 1,
            Position::Dynamic { parent } => 2 * u64::from(parent) + 2,
        });
        extras::write(object.extras.as_deref(), &mut out);
        write_values(taken, object, &mut scratch, &mut out);
    }
    out.index(saved.outside.len());
    for &(id, lasting_id) in &saved.outside {
        out.id(id);
        extras::write_lasting_id(lasting_id, &mut out);
    }
    seal(&mut out);
    out
}

fn write_values(taken: &Taken, object: &SavedObject, scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
    let of = &taken.layout.types[usize::from(object.saved_type)];
    for (field, value) in of.fields.iter().zip(taken.values_of(object)) {
        scratch.clear();
        // Only a value whose types nest too deep fails. No value is empty, so readers refuse the file.
        if let Err(cause) = store(&field.exact, value.bytes, scratch) {
            tracing::error!("`{}::{}` cannot be stored, as {cause}", of.name, field.name);
            scratch.clear();
        }
        out.run(scratch);
    }
}
