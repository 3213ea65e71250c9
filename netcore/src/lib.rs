//! Unreal Engine's networking model as a Rust library that needs no engine.

// Lets this crate use its own macros, as its users do.
extern crate self as netcore;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod game;
mod instance;
mod player;
pub mod prelude;
pub mod sim;
pub mod transport;
mod url;

pub use game::Game;
pub use glam::{self, Quat, Vec2, Vec3};
pub use instance::GameInstance;
pub use netcore_derive::{NetValue, Replicate, rpc, rpcs};
pub use netcore_runtime::collections::{
    MapChange, MapChanges, NetMap, NetVec, VecChange, VecChanges,
};
pub use netcore_runtime::endpoints::{
    ConnectionStats, Divergence, Explanation, FieldExplanation, FieldStats, Phase, RpcStats, Stats,
    TypeStats,
};
pub use netcore_runtime::interest::{GraphActor, GraphNode, Placement, ViewDistances, Zone};
pub use netcore_runtime::schema::{Cond, FieldInfo, Location, RpcInfo, RpcKind, Schema, TypeInfo};
pub use netcore_runtime::wire::{EncodeError, NetId, NetRef, NetValue};
pub use netcore_runtime::world::{
    Actor, ActorSettings, Change, ConnectionId, Ctx, CustomField, DisconnectReason, Dispatch,
    Dormancy, DropReason, DynamicField, EndPlay, Group, LevelBuilder, NetMode, NetRole, Replicate,
    Rpcs, Spawn, StaticSubobject, StaticSubobjects, Subobject, Viewer, World,
};
pub use player::{Caller, PlayerController, Players};
pub use url::{Url, UrlError};
