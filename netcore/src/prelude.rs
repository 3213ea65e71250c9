//! What nearly every game uses: `use netcore::prelude::*;`.

pub use crate::{
    Actor, ActorSettings, Change, Cond, ConnectionId, Ctx, DisconnectReason, Dispatch, Dormancy,
    DropReason, EndPlay, Group, LevelBuilder, NetId, NetMode, NetRef, NetRole, NetValue, Quat,
    Replicate, Spawn, StaticSubobjects, Subobject, Vec2, Vec3, Viewer, World, rpc, rpcs,
};
