//! A map's name, and the ids that its levels' actors had.

use netcore_runtime::endpoints::{LevelOutline, MapOutline};
use netcore_runtime::world::RecordedActor;

use crate::stored::Malformed;
use crate::stored::SafeName;
use crate::stored::bytes::{Input, Output, Parsed};

/// It bounds the memory of a map, which is about ten times its bytes.
const MAX_MAP_BYTES: usize = 64 << 20;
const MAX_NAME_BYTES: usize = 1024;

pub(in crate::replay) fn write(map: &MapOutline) -> Parsed<Vec<u8>> {
    let mut out = Vec::new();
    out.run(SafeName::new(&map.name).as_bytes());
    out.index(map.levels.len());
    for level in &map.levels {
        out.run(SafeName::new(&level.name).as_bytes());
        out.id(level.first);
        out.index(level.actors.len());
        for RecordedActor { id, class, statics } in &level.actors {
            out.id(*id);
            out.index(*class);
            out.index(statics.len());
            for &(class, id) in statics {
                out.id(id);
                out.index(class);
            }
        }
    }
    // Reading it back applies the reader's limits, so that no file is written that cannot be read.
    read(&out).map(|_| out)
}

pub(in crate::replay) fn read(bytes: &[u8]) -> Parsed<MapOutline> {
    if bytes.len() > MAX_MAP_BYTES {
        return Err(Malformed("a map's list of actors is over 64 MiB"));
    }
    let input = &Input::new(bytes);
    let part = || input.id().and_then(|id| Ok((input.index()?, id)));
    let actor = || {
        Ok(RecordedActor { id: input.id()?, class: input.index()?, statics: list(input, part)? })
    };
    let level =
        || Ok(LevelOutline { name: name(input)?, first: input.id()?, actors: list(input, actor)? });
    Ok(MapOutline { name: name(input)?, levels: list(input, level)? })
}

fn name(input: &Input<'_>) -> Parsed<String> {
    match input.text()? {
        text if text.len() <= MAX_NAME_BYTES => Ok(SafeName::new(text).to_string()),
        _ => Err(Malformed("the name of a map or a level is over 1,024 bytes")),
    }
}

fn list<T>(input: &Input<'_>, read: impl Fn() -> Parsed<T>) -> Parsed<Vec<T>> {
    (0..input.index()?).map(|_| read()).collect()
}
