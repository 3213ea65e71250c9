//! What nearly every game uses: `use netcore::prelude::*;`.

pub use crate::{
    Actor, ActorSettings, Caller, Change, Cond, ConnectionId, Ctx, DisconnectReason, Dispatch,
    Dormancy, DropReason, EndPlay, Game, GameInstance, Group, LevelBuilder, NetId, NetMode, NetRef,
    NetRole, NetValue, Phase, PlayerController, Players, Quat, Replicate, Spawn, StaticSubobjects,
    Subobject, Vec2, Vec3, Viewer, World, rpc, rpcs,
};
