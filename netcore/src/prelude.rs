//! What nearly every game uses: `use netcore::prelude::*;`.

pub use crate::{
    Actor, ActorSettings, Caller, Change, Cond, ConnectionId, Ctx, DisconnectReason, Dispatch,
    Dormancy, DropReason, EndPlay, Game, GameInstance, Group, LevelBuilder, MapChange, MapChanges,
    NetId, NetMap, NetMode, NetRef, NetRole, NetValue, NetVec, Phase, PlayerController, Players,
    Quat, Replicate, Spawn, StaticSubobjects, Subobject, Vec2, Vec3, VecChange, VecChanges, Viewer,
    World, rpc, rpcs,
};
pub use crate::{
    Character, CharacterInput, CharacterMover, Gait, Interpolate, Interpolated, LagCompensation,
    Movement, Predict, Prediction, ServerClock, Step, Stepped, ViewTime,
};
pub use crate::{Loading, Map, Travel, TravelError};
