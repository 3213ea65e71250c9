//! All that a file must say about a game, as plain data.

use crate::endpoints::Setup;
use crate::endpoints::protocol::PROTOCOL;
use crate::replication::BuildOutline;
use crate::schema::{RpcKind, TypeInfo, TypeKind};
use crate::wire::WireType;
use crate::world::{NetMode, World};

/// A game without its code.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct GameOutline {
    pub name: String,
    pub version: String,
    pub protocol: u32,
    /// In the order of the schema.
    pub types: Vec<TypeOutline>,
    /// What a client and a server compare: each subject with its signature.
    pub terms: Vec<(String, String)>,
    /// What a later build needs to accept this one.
    pub build: BuildOutline,
}

/// An actor or subobject type.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct TypeOutline {
    pub name: &'static str,
    pub is_actor: bool,
    pub fields: Vec<(String, WireType)>,
    /// The place of the `location` field.
    pub location: Option<usize>,
    /// Each with its arguments.
    pub rpcs: Vec<(&'static str, WireType, RpcKind)>,
}

impl Setup {
    /// Describes the game. None of its code runs.
    pub fn outline(&self) -> GameOutline {
        let world = World::new(self.catalog(""), NetMode::Client, false);
        GameOutline {
            name: self.name.clone(),
            version: self.version.clone(),
            protocol: PROTOCOL,
            types: world.schema().types().iter().map(outline_type).collect(),
            terms: self.agreement(&world),
            build: self.build_outline(&world),
        }
    }
}

fn outline_type(info: &TypeInfo) -> TypeOutline {
    let fields = info.fields.iter();
    let rpcs = info.rpcs.iter();
    TypeOutline {
        name: info.name,
        is_actor: info.kind == TypeKind::Actor,
        fields: fields.map(|it| (it.name.clone(), it.wire_type.clone())).collect(),
        location: info.location,
        rpcs: rpcs.map(|rpc| (rpc.name(), rpc.params.clone(), rpc.kind())).collect(),
    }
}
