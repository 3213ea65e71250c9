//! Reads a snapshot's bytes, and checks all that can be checked without the game.

use netcore_runtime::wire::NetId;
use netcore_runtime::world::saving::{Position, SavedObject, SavedWorld, SnapshotError, WireValue};

use super::header::{FieldHeader, Header, TypeHeader};
use super::memory::{Memory, OUT_OF_MEMORY};
use super::{corrupt, extras, unseal};
use crate::stored::bytes::{Input, Parsed};
use crate::stored::scalar::skip;
use crate::stored::{Malformed, Steps, StoredType};

/// As many as an actor can have.
const MAX_SUBOBJECTS: usize = 4096;
const NOT_CONVERTED: u32 = u32::MAX;

/// A snapshot as a file has it. Its types are those of the header.
pub(in crate::snapshot) struct Stored {
    pub(in crate::snapshot) header: Header,
    /// Its `values` have the fields for which there are `steps`, converted ahead of any restore.
    pub(in crate::snapshot) saved: SavedWorld,
    /// By type and field.
    pub(in crate::snapshot) steps: Vec<Vec<Option<Steps>>>,
    file: Vec<u8>,
}

impl Stored {
    pub(in crate::snapshot) fn read(file: Vec<u8>) -> Result<Self, SnapshotError> {
        let input = Input::new(unseal(&file)?);
        let header = Header::from_json(input.run().map_err(corrupt)?)?;
        let mut saved = SavedWorld {
            map: header.map.to_string(),
            levels: header.levels(),
            ..Default::default()
        };
        let mut reader =
            Reader { input, file_len: file.len(), header: &header, memory: Memory::new() };
        reader.read_into(&mut saved).map_err(|cause| match cause {
            OUT_OF_MEMORY => SnapshotError::TooLarge,
            other => corrupt(other),
        })?;
        let steps =
            header.types.iter().map(|of| of.fields.iter().map(FieldHeader::steps).collect());
        Ok(Self { steps: steps.collect(), header, saved, file })
    }

    /// Converts what it can to wire form, so that a restore has little left to do on the game's thread.
    pub(in crate::snapshot) fn convert_ahead(&mut self) {
        let SavedWorld { objects, values, .. } = &mut self.saved;
        values.reserve(2 * self.file.len());
        for object in objects {
            let start = values.end();
            let fields = self.steps[usize::from(object.saved_type)].iter();
            let is_converted = fields.zip(runs(&self.file, object)).all(|(steps, bytes)| {
                let Some(steps) = steps else { return true };
                let mut is_clamped = false;
                values.push(|out| steps.run(&Input::new(bytes), out, &mut is_clamped).is_ok())
                    && !is_clamped
            });
            if is_converted {
                object.values = start;
            }
        }
    }

    /// The wire form of each of an object's fields that has `steps`. It goes on as `values_of` does.
    #[inline]
    pub(in crate::snapshot) fn converted_values_of(
        &self,
        object: &SavedObject,
    ) -> Option<impl Iterator<Item = WireValue<'_>>> {
        (object.values != NOT_CONVERTED).then(|| self.saved.values.iter_from(object.values))
    }

    pub(in crate::snapshot) fn bytes(&self) -> &[u8] {
        &self.file
    }

    /// The stored form of each field of an object. It goes on into what follows, so zip it with them.
    #[inline]
    pub(in crate::snapshot) fn values_of(
        &self,
        object: &SavedObject,
    ) -> impl Iterator<Item = &[u8]> {
        runs(&self.file, object)
    }
}

#[inline]
fn runs<'a>(file: &'a [u8], object: &SavedObject) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let input = Input::new(&file[object.stored_values as usize..]);
    std::iter::from_fn(move || input.run().ok())
}

struct Reader<'a> {
    input: Input<'a>,
    file_len: usize,
    header: &'a Header,
    memory: Memory,
}

impl Reader<'_> {
    fn read_into(&mut self, saved: &mut SavedWorld) -> Parsed<()> {
        let (count, mut objects) = self.memory.room_for_list(&self.input)?;
        // How many objects the present actor has so far, with itself.
        let mut members = 0;
        for _ in 0..count {
            let object = self.object(members)?;
            let level = object.extras.as_ref().and_then(|extras| extras.level);
            if level.is_some_and(|level| usize::from(level) >= saved.levels.len()) {
                return Err(Malformed("a level is unknown"));
            }
            members = if object.position == Position::Actor { 1 } else { members + 1 };
            objects.push(object);
        }
        let mut lasting_ids: Vec<_> =
            objects.iter().filter_map(|it: &SavedObject| it.extras.as_ref()?.lasting_id).collect();
        lasting_ids.sort_unstable();
        if lasting_ids.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Malformed("two objects have the same lasting id"));
        }
        saved.objects = objects;

        let input = &self.input;
        saved.outside =
            self.memory.list(input, || Ok((read_id(input)?, extras::read_lasting_id(input)?)))?;
        if input.rest().is_empty() { Ok(()) } else { Err(Malformed("bytes follow its end")) }
    }

    fn object(&mut self, members: usize) -> Parsed<SavedObject> {
        let id = read_id(&self.input)?;
        let saved_type = self.input.index()?;
        let of = self.header.types.get(saved_type).ok_or(Malformed("a type is unknown"))?;
        let position = self.position(members)?;
        if of.is_actor() != (position == Position::Actor) {
            return Err(Malformed("an actor and a subobject are mixed up"));
        }
        let extras = extras::read(&self.input, &mut self.memory)?;
        let stored_values = (self.file_len - self.input.rest().len()) as u32;
        self.check_values(of)?;
        Ok(SavedObject {
            id,
            saved_type: saved_type as u16,
            position,
            values: NOT_CONVERTED,
            stored_values,
            extras,
        })
    }

    fn position(&self, members: usize) -> Parsed<Position> {
        let Some(code) = self.input.index()?.checked_sub(1) else { return Ok(Position::Actor) };
        if code / 2 >= members {
            return Err(Malformed("a subobject comes before its parent"));
        }
        if members > MAX_SUBOBJECTS {
            return Err(Malformed("an actor has over 4,096 subobjects"));
        }
        let parent = (code / 2) as u16;
        Ok(if code % 2 == 0 { Position::Static { parent } } else { Position::Dynamic { parent } })
    }

    fn check_values(&self, of: &TypeHeader) -> Parsed<()> {
        for field in &of.fields {
            let value = Input::new(self.input.run()?);
            if value.rest().is_empty() {
                return Err(Malformed("a value is missing, as it nested too deep to be stored"));
            }
            skip(&StoredType::root(&field.member.of), &value)?;
            if !value.rest().is_empty() {
                return Err(Malformed("a value is longer than its type"));
            }
        }
        Ok(())
    }
}

fn read_id(input: &Input<'_>) -> Parsed<NetId> {
    Some(input.id()?).filter(|&id| id != NetId::default()).ok_or(Malformed("an object has no id"))
}
