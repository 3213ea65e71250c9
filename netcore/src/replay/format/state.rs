//! Every object at one moment, with its values as they are stored. The writer and the reader each
//! keep such a state, and apply the same records to it.

use std::collections::BTreeMap;

use netcore_runtime::wire::NetId;

use super::patch::Patch;
use super::record::{RecordCodec, StoredRecord};
use crate::replay::Ties;
use crate::replay::schema::ExportedSchema;
use crate::stored::Malformed;
use crate::stored::bytes::Parsed;

/// The most memory that a state, or the events of one frame, may take.
pub(in crate::replay) const MAX_MEMORY: usize = 1 << 30;
/// A little more than the allocator and the map spend on each object and value.
const OVERHEAD: usize = 64;
/// Subobjects nest less deep than this, even in the middle of a frame.
const MAX_DEPTH: usize = 128;
const ABSENT: Malformed = Malformed("a record is about an object that is not there");

#[derive(Debug)]
pub(in crate::replay) struct StoredObject {
    pub(in crate::replay) class: usize,
    pub(in crate::replay) actor: NetId,
    pub(in crate::replay) parent: Option<NetId>,
    pub(in crate::replay) is_static: bool,
    /// An actor's subobjects at any depth, each after its parent and the static ones first.
    pub(in crate::replay) parts: Vec<NetId>,
    pub(in crate::replay) ties: Ties,
    /// `None` for a field that the replay has not been shown.
    pub(in crate::replay) fields: Vec<Option<Vec<u8>>>,
}

impl StoredObject {
    fn memory(&self) -> usize {
        let values: usize = self.fields.iter().flatten().map(Vec::len).sum();
        size_of::<Self>() + (self.fields.len() + 2) * OVERHEAD + values
    }
}

#[derive(Debug, Default)]
pub(in crate::replay) struct ReplayState {
    pub(in crate::replay) entries: BTreeMap<NetId, StoredObject>,
    /// The levels that are not as in the map, by their place in it: the first id of the present load,
    /// or the default id for one that is unloaded.
    pub(in crate::replay) levels: BTreeMap<u16, NetId>,
    memory: usize,
}

impl ReplayState {
    /// Checks a record and applies it. Returns the index of the object's type, unless the record is
    /// about a level.
    pub(in crate::replay) fn apply(
        &mut self,
        schema: &ExportedSchema,
        id: NetId,
        record: &StoredRecord<'_>,
    ) -> Parsed<Option<usize>> {
        let class = match *record {
            StoredRecord::Level { index } => {
                let index = u16::try_from(index).map_err(|_| Malformed("a level is unknown"))?;
                self.levels.insert(index, id);
                return Ok(None);
            }
            StoredRecord::Move { parent } => self.move_part(id, parent)?,
            StoredRecord::Actor { class } => self.add(schema, id, class, None, false)?,
            StoredRecord::Subobject { class, parent, is_static } => {
                self.add(schema, id, class, Some(parent), is_static)?
            }
            StoredRecord::Ties(ties) => {
                let entry = self.entries.get_mut(&id).ok_or(ABSENT)?;
                entry.ties = ties;
                entry.class
            }
            StoredRecord::Field { index, patch } => {
                let entry = self.entries.get_mut(&id).ok_or(ABSENT)?;
                let field = entry.fields.get_mut(index).ok_or(Malformed("a field is unknown"))?;
                let value = field.get_or_insert_default();
                let before = value.len();
                patch.apply(value)?;
                if value.len() < before / 2 {
                    value.shrink_to_fit();
                }
                self.memory = self.memory - before + value.len();
                entry.class
            }
            StoredRecord::Call { index, .. } => {
                let class = self.entries.get(&id).ok_or(ABSENT)?.class;
                schema.types[class].multicasts.get(index).ok_or(Malformed("an RPC is unknown"))?;
                class
            }
            StoredRecord::Removal(_) => self.remove(id).ok_or(ABSENT)?,
        };
        if self.memory > MAX_MEMORY {
            return Err(Malformed("the state takes over 1 GiB of memory"));
        }
        Ok(Some(class))
    }

    fn add(
        &mut self,
        schema: &ExportedSchema,
        id: NetId,
        class: usize,
        parent: Option<NetId>,
        is_static: bool,
    ) -> Parsed<usize> {
        let layout = schema.types.get(class).filter(|it| it.is_actor() == parent.is_none());
        let fields = layout.ok_or(Malformed("an object is of an unknown type"))?.fields.len();
        if id == NetId::default() || self.entries.contains_key(&id) {
            return Err(Malformed("a new object's id is taken"));
        }
        let actor = match parent {
            None => id,
            Some(parent) => {
                let actor = self.entries.get(&parent).ok_or(ABSENT)?.actor;
                self.entries.get_mut(&actor).ok_or(ABSENT)?.parts.push(id);
                actor
            }
        };
        let entry = StoredObject {
            class,
            actor,
            parent,
            is_static,
            parts: Vec::new(),
            ties: Ties::default(),
            fields: vec![None; fields],
        };
        self.memory += entry.memory();
        self.entries.insert(id, entry);
        Ok(class)
    }

    fn move_part(&mut self, id: NetId, parent: NetId) -> Parsed<usize> {
        let path = std::iter::successors(Some(parent), |above| self.entries.get(above)?.parent);
        if path.enumerate().any(|(depth, above)| above == id || depth > MAX_DEPTH) {
            return Err(Malformed("a subobject moves below itself"));
        }
        let to = self.entries.get(&parent).ok_or(ABSENT)?.actor;
        let entry = self.entries.get_mut(&id).ok_or(ABSENT)?;
        if entry.parent.is_none() || entry.is_static {
            return Err(Malformed("an object moves that is no dynamic subobject"));
        }
        let class = entry.class;
        entry.parent = Some(parent);
        let from = std::mem::replace(&mut entry.actor, to);
        self.entries.get_mut(&from).ok_or(ABSENT)?.parts.retain(|&part| part != id);
        self.entries.get_mut(&to).ok_or(ABSENT)?.parts.push(id);
        Ok(class)
    }

    fn remove(&mut self, id: NetId) -> Option<usize> {
        let entry = self.entries.remove(&id)?;
        let parts = entry.parts.iter().filter_map(|part| self.entries.remove(part));
        self.memory -= entry.memory() + parts.map(|part| part.memory()).sum::<usize>();
        if let Some(actor) = self.entries.get_mut(&entry.actor) {
            actor.parts.retain(|&part| part != id);
        }
        Some(entry.class)
    }

    pub(in crate::replay) fn value(&self, id: NetId, index: usize) -> Option<&[u8]> {
        self.entries.get(&id)?.fields.get(index)?.as_deref()
    }

    pub(in crate::replay) fn actors(&self) -> impl Iterator<Item = (NetId, &StoredObject)> {
        self.entries.iter().filter(|(_, it)| it.parent.is_none()).map(|(&id, it)| (id, it))
    }

    /// An actor, and then its subobjects.
    pub(in crate::replay) fn with_subobjects<'a>(
        &'a self,
        id: NetId,
        actor: &'a StoredObject,
    ) -> impl Iterator<Item = (NetId, &'a StoredObject)> + Clone {
        let parts = actor.parts.iter().filter_map(|&id| Some((id, self.entries.get(&id)?)));
        std::iter::once((id, actor)).chain(parts)
    }

    /// The records that lead from nothing to this state.
    pub(in crate::replay) fn records(&self) -> Vec<u8> {
        let mut records = RecordCodec::default();
        let mut out = Vec::new();
        for (&index, &first) in &self.levels {
            records.write(first, &StoredRecord::Level { index: index.into() }, &mut out);
        }
        for (actor_id, actor) in self.actors() {
            for (id, &StoredObject { class, parent, is_static, .. }) in
                self.with_subobjects(actor_id, actor)
            {
                let as_part =
                    parent.map(|parent| StoredRecord::Subobject { class, parent, is_static });
                records.write(id, &as_part.unwrap_or(StoredRecord::Actor { class }), &mut out);
            }
            if actor.ties != Ties::default() {
                records.write(actor_id, &StoredRecord::Ties(actor.ties), &mut out);
            }
            for (id, entry) in self.with_subobjects(actor_id, actor) {
                for (index, value) in entry.fields.iter().enumerate() {
                    let Some(patch) = value.as_deref().map(Patch::whole) else { continue };
                    records.write(id, &StoredRecord::Field { index, patch }, &mut out);
                }
            }
        }
        out
    }
}
