//! All that a later build must know of this one to serve its clients, as plain data.
//!
//! It describes the wire, so its form may change with the protocol, and only with that.

use serde::{Deserialize, Serialize};

use crate::interest::{Audience, INITIAL, OwnerFlags};
use crate::schema::{
    Checksum, Cond, FieldInfo, RpcInfo, RpcKind, SchemaLine, TypeIndex, TypeInfo, TypeKind,
};
use crate::wire::ValueLayout;
use crate::world::{World, resolve};

/// One build of a game, as it is on the wire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BuildOutline {
    pub(super) version: String,
    /// What its clients name it by. It is in two halves, as JSON's numbers hold no 64 bits.
    checksum: [u32; 2],
    pub(super) has_time_stamps: bool,
    /// What two builds must have in common, beside types and maps.
    pub(super) rules: Vec<SchemaLine>,
    /// In the order of its schema.
    pub(super) types: Vec<TypeEntry>,
    pub(super) maps: Vec<MapLevels>,
}

/// A map, with its levels in the order of their indices.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct MapLevels {
    /// Empty for the one map of a game that lists none.
    pub(crate) name: String,
    pub(crate) levels: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct TypeEntry {
    pub(super) name: String,
    pub(super) is_actor: bool,
    pub(super) fields: Vec<FieldEntry>,
    pub(super) rpcs: Vec<RpcEntry>,
    pub(super) statics: Vec<StaticEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct FieldEntry {
    pub(super) name: String,
    pub(super) layout: ValueLayout,
    pub(super) condition: ConditionEntry,
    pub(super) is_collection: bool,
    pub(super) is_predicted: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_decided_by_owner: bool,
}

/// A condition, with the cases in which a player meets it, at a bit each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ConditionEntry {
    pub(super) name: String,
    /// The cases in which it is met whatever game code does.
    always: u8,
    /// Those in which it can be.
    at_most: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RpcEntry {
    pub(super) name: String,
    pub(super) arguments: ValueLayout,
    pub(super) reply: Option<ValueLayout>,
    pub(super) channel: Option<String>,
    pub(super) is_to_server: bool,
    /// Its options that say how it travels, as they are written.
    pub(super) delivery: String,
    pub(super) any_client: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StaticEntry {
    /// The types from below the actor down to the subobject.
    pub(super) path: Vec<String>,
    pub(super) condition: String,
}

impl BuildOutline {
    pub(crate) fn new(
        world: &World,
        version: String,
        checksum: Checksum,
        rules: Vec<SchemaLine>,
        maps: Vec<MapLevels>,
    ) -> Self {
        let classes = (0..).map(TypeIndex).zip(world.schema().types());
        Self {
            version,
            checksum: [(checksum.0 >> 32) as u32, checksum.0 as u32],
            has_time_stamps: world.schema().has_time_stamps,
            rules,
            types: classes.map(|(class, info)| TypeEntry::of(world, class, info)).collect(),
            maps,
        }
    }

    pub(crate) fn checksum(&self) -> Checksum {
        Checksum(u64::from(self.checksum[0]) << 32 | u64::from(self.checksum[1]))
    }

    pub(super) fn find_type(&self, name: &str) -> Option<&TypeEntry> {
        self.types.iter().find(|entry| entry.name == name)
    }
}

impl TypeEntry {
    fn of(world: &World, class: TypeIndex, info: &TypeInfo) -> Self {
        let statics = world.store().static_subobject_paths(class).into_iter();
        let statics =
            statics.map(|(path, cond)| StaticEntry { path, condition: format!("{cond:?}") });
        Self {
            name: info.name.into(),
            is_actor: info.kind == TypeKind::Actor,
            fields: info.fields.iter().map(FieldEntry::of).collect(),
            rpcs: info.rpcs.iter().map(RpcEntry::of).collect(),
            statics: statics.collect(),
        }
    }
}

impl FieldEntry {
    fn of(field: &FieldInfo) -> Self {
        Self {
            name: field.name.clone(),
            layout: ValueLayout::of(&field.wire_type),
            condition: ConditionEntry::of(field.cond),
            is_collection: field.codec.collection.is_some(),
            is_predicted: field.is_predicted,
            is_decided_by_owner: field.is_decided_by_owner,
        }
    }
}

impl ConditionEntry {
    fn of(cond: Cond) -> Self {
        let (always, at_most) = match cond {
            Cond::Custom | Cond::Dynamic | Cond::NetGroup => (0, cases_that_meet(Cond::None)),
            _ => (cases_that_meet(cond), cases_that_meet(resolve(cond, true))),
        };
        Self { name: format!("{cond:?}"), always, at_most }
    }

    /// Whether every player who could meet this condition meets `new`.
    pub(super) fn is_covered_by(&self, new: &Self) -> bool {
        self == new || self.at_most & !new.always == 0
    }
}

/// The cases are a stranger, an owner and an autonomous owner, each in a first state and after it.
fn cases_that_meet(cond: Cond) -> u8 {
    let parts = [(false, false), (true, false), (true, true)];
    parts.into_iter().fold(0, |cases, (owned, autonomous)| {
        let mut audience = Audience::default();
        audience.owner_flags = OwnerFlags { owned, autonomous, player: false };
        let met = audience.meets(&[]);
        cases << 2 | u8::from(met.contains(cond)) << 1 | u8::from((met | INITIAL).contains(cond))
    })
}

impl RpcEntry {
    fn of(rpc: &RpcInfo) -> Self {
        Self {
            name: rpc.name().into(),
            arguments: ValueLayout::of_arguments(&rpc.params),
            reply: rpc.reply.as_ref().map(ValueLayout::of),
            channel: rpc.channel().map(Into::into),
            is_to_server: rpc.kind() == RpcKind::Server,
            delivery: rpc.delivery(),
            any_client: rpc.descriptor.any_client,
        }
    }
}
