//! One registered type, with its flattened members spelled out and its storage planned.

use std::any::TypeId;
use std::fmt;

use glam::Vec3;

use super::descriptor::{Content, Flattened};
use super::{
    Codec, FieldInfo, FieldWriter, Location, Member, Members, OwnerAuthority, RpcInfo, RpcSource,
    StateLayout, Storage, mark_of,
};
use crate::wire::{Describer, Format, LaneLayout, WireType};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TypeKind {
    Actor,
    Subobject,
}

pub(crate) type Describe = fn(&mut Describer<'_>, &Format) -> WireType;

pub(crate) type WriteFields = fn(&mut FieldWriter<'_>, usize) -> usize;

/// A type as the macros describe it.
#[derive(Debug, Clone)]
pub(crate) struct TypeSource {
    pub(crate) type_id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) kind: TypeKind,
    pub(crate) members: &'static [Member],
    pub(crate) write: WriteFields,

    pub(crate) rpcs: Vec<RpcSource>,
    /// The indices of the fields that are predicted without saying so.
    pub(crate) also_predicted: Vec<usize>,
    /// Its objects take part in ticks even if no field is predicted.
    pub(crate) is_predictable: bool,
}

/// An actor or subobject type. It prints as a list of its fields and RPCs.
#[derive(Debug)]
pub struct TypeInfo {
    pub(crate) type_id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) kind: TypeKind,
    pub(crate) fields: Vec<FieldInfo>,
    pub(crate) rpcs: Vec<RpcInfo>,
    pub(crate) write: WriteFields,
    /// How many of each its fields are stored as.
    pub(crate) lanes: usize,
    pub(crate) blobs: usize,
    pub(crate) collections: usize,
    /// The marks of the fields that say `notify_server`.
    pub(crate) server_notifies: u64,
    pub(crate) location: Option<usize>,
    pub(crate) has_notifies: bool,
    /// The indices of the fields that are not stored as lanes.
    pub(crate) irregular: Vec<usize>,
    /// The indices of the fields that are a `String`.
    pub(crate) strings: Vec<usize>,
    /// The fields that have `authority = Owner`, by their indices.
    pub(crate) owner_fields: Vec<(usize, OwnerAuthority)>,
    pub(crate) predicted: StateLayout,
    /// The other fields, but for collections.
    pub(crate) unpredicted: StateLayout,
    /// Its objects take part in ticks.
    pub(crate) is_predictable: bool,
}

impl TypeInfo {
    pub(super) fn new(source: &TypeSource, describer: &mut Describer<'_>) -> Self {
        let rpcs = source.rpcs.iter().map(|rpc| RpcInfo::new(rpc, describer));
        let mut info = Self {
            name: source.name,
            kind: source.kind,
            fields: Vec::new(),
            rpcs: rpcs.collect(),
            write: source.write,
            lanes: 0,
            blobs: 0,
            collections: 0,
            server_notifies: 0,
            has_notifies: false,
            irregular: Vec::new(),
            strings: Vec::new(),
            owner_fields: Vec::new(),
            location: None,
            type_id: source.type_id,
            predicted: StateLayout::default(),
            unpredicted: StateLayout::default(),
            is_predictable: false,
        };
        info.add_members(source.type_id, source.members, &[], describer);
        info.location = info.fields.iter().position(|field| field.locate.is_some());
        info.has_notifies = info.fields.iter().any(|field| field.notify);
        let is_string = |&at: &usize| matches!(info.fields[at].wire_type, WireType::String { .. });
        info.strings = (0..info.fields.len()).filter(is_string).collect();
        let notifying = info.fields.iter().filter(|field| field.notify_server);
        info.server_notifies = notifying.fold(0, |marks, field| marks | field.mark);
        info.plan_states(source, describer);
        info
    }

    fn plan_states(&mut self, source: &TypeSource, describer: &mut Describer<'_>) {
        for &index in &source.also_predicted {
            assert!(
                !self.fields[index].is_decided_by_owner,
                "`{}::{}` is the state of a `Predict`, which the server decides: remove its \
                 `authority = Owner`",
                self.name, self.fields[index].name
            );
            self.fields[index].is_predicted = true;
        }
        self.predicted = StateLayout::new(&self.fields, describer, |field| field.is_predicted);
        // The generated function knows nothing of a flattened struct's fields, or of a `Predict`'s.
        let marked = source.members.iter().filter(|member| member.is_predicted).count();
        self.predicted.is_generated = marked == self.predicted.fields.len();
        self.unpredicted = StateLayout::new(&self.fields, describer, |field| {
            !field.is_predicted && field.codec.collection.is_none()
        });
        self.is_predictable = source.is_predictable || !self.predicted.fields.is_empty();
        assert!(
            self.predicted.fields.len() <= 64,
            "`{}` has over 64 predicted fields: put some of them in a struct that derives `NetValue`",
            self.name
        );
    }

    /// `outer` lists the flattened members that lead here.
    fn add_members(
        &mut self,
        declared_by: TypeId,
        members: &[Member],
        outer: &[(usize, &str, Flattened)],
        describer: &mut Describer<'_>,
    ) {
        for (index, member) in members.iter().enumerate() {
            let (codec, format) = match member.content {
                Content::Field(codec, format) => (codec, format),
                Content::Flattened(inner) => {
                    let outer = [outer, &[(index, member.name, inner)]].concat();
                    self.add_members((inner.type_id)(), inner.members, &outer, describer);
                    continue;
                }
            };
            let wire_type = (codec.describe)(describer, &format);
            let word = self.words();
            let storage = self.plan_storage(codec, &wire_type);
            if !matches!(storage, Storage::Lanes(..)) {
                self.irregular.push(self.fields.len());
            }
            if let Some(authority) = member.owner_authority {
                self.owner_fields.push((self.fields.len(), authority));
            }
            let path: Vec<_> = outer.iter().map(|level| level.0).chain([index]).collect();
            let names: Vec<_> = outer.iter().map(|level| level.1).chain([member.name]).collect();
            self.fields.push(FieldInfo {
                name: names.join("."),
                mark: mark_of(path[0]),
                member: path[0],
                path,
                flattened: outer.iter().map(|level| level.2).collect(),
                declared_by,
                codec,
                format,
                storage,
                word,
                is_watched: member.notify && wire_type.holds_ids(),
                wire_type,
                cond: member.cond,
                notify: member.notify,
                notify_always: member.notify_always,
                notify_server: member.notify_server,
                is_predicted: member.is_predicted,
                is_decided_by_owner: member.owner_authority.is_some(),
                is_transient: member.is_transient || outer.iter().any(|level| level.2.is_transient),
                locate: member.locate,
                as_location: member.as_location,
            });
        }
    }

    fn plan_storage(&mut self, codec: &Codec, wire_type: &WireType) -> Storage {
        if let Some(collection) = codec.collection {
            self.collections += 1;
            Storage::Collection(self.collections - 1, collection)
        } else if let Some(layout) = LaneLayout::of(wire_type) {
            self.lanes += layout.lanes.len();
            Storage::Lanes(self.lanes - layout.lanes.len()..self.lanes, layout)
        } else {
            self.blobs += 1;
            Storage::Blob(self.blobs - 1)
        }
    }

    /// How many words an object's row has on a server.
    pub(crate) fn words(&self) -> usize {
        self.fields.len() + self.lanes
    }

    pub(super) fn has_time_stamps(&self) -> bool {
        let is_stamped = |field: &FieldInfo| match &field.storage {
            Storage::Lanes(_, layout) => layout.has_time_stamp(),
            _ => false,
        };
        self.fields.iter().any(is_stamped)
    }

    /// The type's name in the schema.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The id of the Rust type.
    pub fn rust_type(&self) -> TypeId {
        self.type_id
    }

    /// The replicated fields, in the order of declaration.
    pub fn fields(&self) -> &[FieldInfo] {
        &self.fields
    }

    /// The RPCs, in the order of declaration.
    pub fn rpcs(&self) -> &[RpcInfo] {
        &self.rpcs
    }

    /// The mark of the `location` field, or zero if there is none.
    #[inline]
    pub(crate) fn location_mark(&self) -> u64 {
        self.location.map_or(0, |index| self.fields[index].mark)
    }

    #[inline]
    pub(crate) fn locate(&self, object: &dyn Members) -> Option<Vec3> {
        let field = &self.fields[self.location?];
        (field.locate?)(field.get(object))
    }

    pub(crate) fn location_field<'a>(&self, object: &'a dyn Members) -> Option<&'a dyn Location> {
        let field = &self.fields[self.location?];
        (field.as_location?)(field.get(object))
    }
}

impl fmt::Display for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", format!("{:?}", self.kind).to_lowercase(), self.name)?;
        self.fields.iter().try_for_each(|field| writeln!(f, "  field {field}"))?;
        self.rpcs.iter().try_for_each(|rpc| writeln!(f, "  rpc {rpc}"))
    }
}
