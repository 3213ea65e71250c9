//! One registered type, with its flattened members spelled out and its storage planned.

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::Range;

use glam::Vec3;

use super::descriptor::{Content, Flattened};
use super::{Codec, CollectionCodec, Cond, Member, Members, RpcDescriptor, RpcKind};
use crate::wire::{Describer, EncodeError, Encoder, Format, Lane, WireType};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TypeKind {
    Actor,
    Subobject,
}

pub(crate) type Describe = fn(&mut Describer<'_>, &Format) -> WireType;

/// A type as the macros describe it.
#[derive(Debug, Clone)]
pub(crate) struct TypeSource {
    pub(crate) type_id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) kind: TypeKind,
    pub(crate) members: &'static [Member],
    pub(crate) rpcs: Vec<(RpcDescriptor, Describe)>,
}

/// Where a field's wire form is kept among those of its object.
#[derive(Debug, Clone)]
pub(crate) enum Storage {
    /// These of the type's lanes.
    Lanes(Range<usize>),
    /// This one of the type's runs of bits.
    Blob(usize),
    /// This one of the type's collections.
    Collection(usize, CollectionCodec),
}

/// A replicated field. It prints as its line in the schema.
#[derive(Debug)]
pub struct FieldInfo {
    pub(crate) name: String,
    /// The index of the member at each level of flattening, the field's own last.
    pub(crate) path: Vec<usize>,
    /// The first of `path`.
    member: usize,
    flattened: Vec<Flattened>,
    /// The struct whose member this is.
    pub(crate) declared_by: TypeId,
    /// The bit that a write to this field sets in its object's marks.
    pub(crate) mark: u64,
    pub(crate) codec: &'static Codec,
    pub(crate) format: Format,
    pub(crate) wire_type: WireType,
    pub(crate) storage: Storage,
    pub(crate) holds_ids: bool,
    pub(crate) cond: Cond,
    pub(crate) notify: bool,
    pub(crate) notify_always: bool,
    pub(crate) notify_server: bool,
    locate: Option<fn(&dyn Any) -> Option<Vec3>>,
}

/// The mark of the member at `index`. Past 64 members share marks, which only costs a comparison.
#[inline]
pub(crate) const fn mark_of(index: usize) -> u64 {
    1 << (index % 64)
}

impl FieldInfo {
    /// The field's name. A flattened struct's fields read `member.field`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The condition that the field is declared with.
    pub fn cond(&self) -> Cond {
        self.cond
    }

    #[inline]
    pub(crate) fn get<'a>(&self, object: &'a dyn Members) -> &'a dyn Any {
        let mut value = object.member(self.member);
        for (at, inner) in self.flattened.iter().enumerate() {
            value = (inner.open)(value).member(self.path[at + 1]);
        }
        value
    }

    #[inline]
    pub(crate) fn get_mut<'a>(&self, object: &'a mut dyn Members) -> &'a mut dyn Any {
        let mut value = object.member_mut(self.member);
        for (at, inner) in self.flattened.iter().enumerate() {
            value = (inner.open_mut)(value).member_mut(self.path[at + 1]);
        }
        value
    }

    /// Puts a value of this field into `out`, as it is sent.
    #[inline]
    pub(crate) fn encode(&self, value: &dyn Any, out: &mut Encoder) -> Result<(), EncodeError> {
        out.run(|out| (self.codec.encode)(value, out, &self.format))
    }

    /// The lanes of a value of this field, which is stored as lanes.
    #[inline]
    pub(crate) fn lanes_of<'e>(&self, value: &dyn Any, out: &'e mut Encoder) -> &'e [u64] {
        out.run_lanes(|out| (self.codec.encode)(value, out, &self.format))
    }

    /// Puts a value into `out` unrounded, for comparing values of types without `PartialEq`.
    pub(crate) fn encode_exact(&self, value: &dyn Any, out: &mut Encoder) {
        // What was written before a refusal serves a comparison as well.
        let _ = out.run(|out| (self.codec.encode)(value, out, &Format::PLAIN));
    }

    /// All about the field that both ends must agree on.
    pub(super) fn signature(&self) -> String {
        let edits = if self.codec.collection.is_some() { ", sent as edits" } else { "" };
        match self.cond {
            Cond::None => format!("{}{edits}", self.wire_type),
            cond => format!("{}{edits}, {cond:?}", self.wire_type),
        }
    }
}

impl fmt::Display for FieldInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.signature())?;
        let options = [
            (self.locate.is_some(), "location"),
            (self.notify, "notify"),
            (self.notify_always, "notify_always"),
            (self.notify_server, "notify_server"),
        ];
        options.iter().filter(|(on, _)| *on).try_for_each(|(_, name)| write!(f, ", {name}"))
    }
}

/// An RPC. It prints as its line in the schema.
#[derive(Debug)]
pub struct RpcInfo {
    pub(crate) descriptor: RpcDescriptor,
    pub(crate) params: WireType,
}

impl RpcInfo {
    /// The method's name.
    pub fn name(&self) -> &'static str {
        self.descriptor.name
    }

    /// Where it runs.
    pub fn kind(&self) -> RpcKind {
        self.descriptor.kind
    }

    /// Whether each call runs exactly once, in order.
    pub fn is_reliable(&self) -> bool {
        self.descriptor.reliable
    }

    /// All about the RPC that both ends must agree on.
    pub(super) fn signature(&self) -> String {
        let params = match &self.params {
            WireType::Struct(_, params) => {
                params.iter().map(|(name, param)| format!("{name}: {param}")).collect()
            }
            other => vec![other.to_string()],
        };
        let kind = format!("{:?}", self.kind()).to_lowercase();
        let reliable = if self.is_reliable() { ", reliable" } else { "" };
        let any_client = if self.descriptor.any_client { ", any_client" } else { "" };
        format!("({}), {kind}{reliable}{any_client}", params.join(", "))
    }
}

impl fmt::Display for RpcInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name(), self.signature())?;
        if self.descriptor.validate {
            f.write_str(", validate")?;
        }
        self.descriptor.rate.map_or(Ok(()), |rate| write!(f, ", rate = {rate}"))
    }
}

/// An actor or subobject type. It prints as a list of its fields and RPCs.
#[derive(Debug)]
pub struct TypeInfo {
    pub(crate) name: &'static str,
    pub(crate) kind: TypeKind,
    pub(crate) fields: Vec<FieldInfo>,
    pub(crate) rpcs: Vec<RpcInfo>,
    pub(crate) lanes: Vec<Lane>,
    pub(crate) blobs: usize,
    pub(crate) collections: usize,
    /// The marks of the fields that say `notify_server`.
    pub(crate) server_notifies: u64,
    pub(crate) location: Option<usize>,
    pub(crate) has_notifies: bool,
    /// The indices of the fields that are a `String`.
    pub(crate) strings: Vec<usize>,
}

impl TypeInfo {
    pub(super) fn new(source: &TypeSource, describer: &mut Describer<'_>) -> Self {
        let rpcs = source.rpcs.iter().map(|&(descriptor, describe)| RpcInfo {
            descriptor,
            params: describe(describer, &Format::PLAIN),
        });
        let mut info = Self {
            name: source.name,
            kind: source.kind,
            fields: Vec::new(),
            rpcs: rpcs.collect(),
            lanes: Vec::new(),
            blobs: 0,
            collections: 0,
            server_notifies: 0,
            has_notifies: false,
            strings: Vec::new(),
            location: None,
        };
        info.add_members(source.type_id, source.members, &[], describer);
        info.location = info.fields.iter().position(|field| field.locate.is_some());
        info.has_notifies = info.fields.iter().any(|field| field.notify);
        let is_string = |&at: &usize| matches!(info.fields[at].wire_type, WireType::String { .. });
        info.strings = (0..info.fields.len()).filter(is_string).collect();
        let notifying = info.fields.iter().filter(|field| field.notify_server);
        info.server_notifies = notifying.fold(0, |marks, field| marks | field.mark);
        info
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
            let storage = self.plan_storage(codec, &wire_type);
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
                holds_ids: wire_type.holds_ids(),
                wire_type,
                cond: member.cond,
                notify: member.notify,
                notify_always: member.notify_always,
                notify_server: member.notify_server,
                locate: member.locate,
            });
        }
    }

    fn plan_storage(&mut self, codec: &Codec, wire_type: &WireType) -> Storage {
        if let Some(collection) = codec.collection {
            self.collections += 1;
            Storage::Collection(self.collections - 1, collection)
        } else if let Some(lanes) = wire_type.lanes() {
            self.lanes.extend(&lanes);
            Storage::Lanes(self.lanes.len() - lanes.len()..self.lanes.len())
        } else {
            self.blobs += 1;
            Storage::Blob(self.blobs - 1)
        }
    }

    /// The type's name in the schema.
    pub fn name(&self) -> &'static str {
        self.name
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
}

impl fmt::Display for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", format!("{:?}", self.kind).to_lowercase(), self.name)?;
        self.fields.iter().try_for_each(|field| writeln!(f, "  field {field}"))?;
        self.rpcs.iter().try_for_each(|rpc| writeln!(f, "  rpc {rpc}"))
    }
}
