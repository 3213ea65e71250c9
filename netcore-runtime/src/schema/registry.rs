//! All of a game's types. They are numbered by name, so the order of registration does not matter.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::RpcInfo;
use super::{SchemaLine, TypeInfo, TypeKind, TypeSource};
use crate::wire::{BitReader, BitWriter, DecodeError, Describer, WireType, width_of};
use crate::wire::{ChannelId, MAX_CHANNELS};

/// A type's place in its [`Schema`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeIndex(pub(crate) u16);

impl TypeIndex {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// Every type, field and RPC of a game. A client can join only a server with the same one.
#[derive(Debug)]
pub struct Schema {
    types: Vec<TypeInfo>,
    by_type_id: FxHashMap<TypeId, TypeIndex>,
    /// Whether any field has a time stamp, so that each payload says when it was sent.
    pub(crate) has_time_stamps: bool,
    /// The names of the RPCs' channels, sorted.
    pub(crate) channels: Vec<&'static str>,
}

impl Schema {
    /// `sources` are sorted by name.
    pub(crate) fn new(sources: &[&TypeSource]) -> Self {
        assert!(sources.len() <= u16::MAX.into(), "a game can have at most 65,535 types");
        let by_type_id: FxHashMap<_, _> =
            sources.iter().zip(0..).map(|(source, at)| (source.type_id, TypeIndex(at))).collect();
        let name_of = |id| by_type_id.get(&id).map(|at: &TypeIndex| sources[at.index()].name);
        let mut describer = Describer::new(&name_of);
        let mut types: Vec<_> =
            sources.iter().map(|source| TypeInfo::new(source, &mut describer)).collect();
        let has_time_stamps = types.iter().any(TypeInfo::has_time_stamps);
        let channels = number_channels(&mut types);
        Self { types, by_type_id, has_time_stamps, channels }
    }

    /// The types, sorted by name.
    pub fn types(&self) -> &[TypeInfo] {
        &self.types
    }

    /// The description of `T`, if the game lists it.
    pub fn get<T: 'static>(&self) -> Option<&TypeInfo> {
        self.index_of::<T>().map(|index| &self[index])
    }

    #[inline]
    pub(crate) fn index_of<T: 'static>(&self) -> Option<TypeIndex> {
        self.index_by_id(TypeId::of::<T>())
    }

    #[inline]
    pub(crate) fn index_by_id(&self, type_id: TypeId) -> Option<TypeIndex> {
        self.by_type_id.get(&type_id).copied()
    }

    #[inline]
    fn index_width(&self) -> u32 {
        width_of(self.types.len().saturating_sub(1) as u64)
    }

    #[inline]
    pub(crate) fn write_index(&self, index: TypeIndex, out: &mut BitWriter) {
        out.write(index.0.into(), self.index_width());
    }

    #[inline]
    pub(crate) fn read_index(&self, input: &mut BitReader<'_>) -> Result<TypeIndex, DecodeError> {
        let index = TypeIndex(input.read(self.index_width())? as u16);
        self.types.get(index.index()).map(|_| index).ok_or(DecodeError::Invalid("a type's index"))
    }

    /// Everything that both ends must agree on, in the order that the wire depends on.
    pub(crate) fn lines(&self) -> Vec<SchemaLine> {
        let mut lines = Vec::new();
        for info @ TypeInfo { name, .. } in &self.types {
            let kind = if info.kind == TypeKind::Actor { "an actor" } else { "a subobject" };
            lines.push((format!("type `{name}`"), kind.into()));
            for field in &info.fields {
                let subject = format!("field `{name}::{}`", field.name);
                lines.extend(lines_of(subject, field.signature(), &field.wire_type));
            }
            for rpc in &info.rpcs {
                let subject = format!("RPC `{name}::{}`", rpc.name());
                let reply_layouts = rpc.reply.as_ref().and_then(WireType::serde_layouts);
                let of_reply = serde_subject(&format!("the reply of {subject}"));
                lines.extend(lines_of(subject, rpc.signature(), &rpc.params));
                lines.extend(reply_layouts.map(|layouts| (of_reply, layouts)));
            }
        }
        lines
    }
}

/// Gives each RPC the number of its channel, and returns the names.
fn number_channels(types: &mut [TypeInfo]) -> Vec<&'static str> {
    let rpcs = types.iter().flat_map(|info| &info.rpcs);
    let names: BTreeSet<&'static str> = rpcs.filter_map(RpcInfo::channel).collect();
    assert!(
        names.len() <= MAX_CHANNELS,
        "a game can have at most {MAX_CHANNELS} channels, and this one has {names:?}: let RPCs share one"
    );
    let names = Vec::from_iter(names);
    for rpc in types.iter_mut().flat_map(|info| &mut info.rpcs) {
        let place = rpc.channel().and_then(|name| names.binary_search(&name).ok());
        rpc.channel = place.map_or(ChannelId::DEFAULT, ChannelId::named);
    }
    names
}

/// The line for something that is sent, and one for the serde values in it, if it has any.
pub fn lines_of(
    subject: String,
    signature: String,
    wire_type: &WireType,
) -> impl Iterator<Item = (String, String)> + use<> {
    let layouts = wire_type.serde_layouts().map(|layouts| (serde_subject(&subject), layouts));
    std::iter::once((subject, signature)).chain(layouts)
}

/// The subject of the line that has the layouts of the serde values in `subject`.
pub fn serde_subject(subject: &str) -> String {
    format!("the serde layout in {subject}")
}

impl Index<TypeIndex> for Schema {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, index: TypeIndex) -> &TypeInfo {
        &self.types[index.index()]
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.types.iter().try_for_each(|info| info.fmt(f))
    }
}
