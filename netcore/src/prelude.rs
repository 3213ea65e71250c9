//! What nearly every game uses: `use netcore::prelude::*;`.

pub use crate::{
    Actor, ActorSettings, Caller, Change, Cond, ConnectionId, Ctx, DisconnectReason, Dispatch,
    Dormancy, DropReason, EndPlay, Game, GameInstance, Group, LevelBuilder, Limit, Limits,
    MapChange, MapChanges, NetId, NetMap, NetMode, NetRef, NetRole, NetValue, NetVec, Phase,
    PlayerController, Players, Quat, Replicate, Spawn, StaticSubobjects, Subobject, Vec2, Vec3,
    VecChange, VecChanges, Viewer, World, rpc, rpcs,
};
pub use crate::{
    Admission, Answer, Applicant, BanTarget, Character, CharacterInput, CharacterMover, Gait,
    GameMode, GameSession, GameState, Handover, Hud, Interpolate, Interpolated,
    LagCompensation as _, Login, MatchState, Movement, PlayerId, PlayerRequest, PlayerStart,
    PlayerState, Predict, Prediction as _, ServerClock as _, Step, Stepped, ViewTime,
};
pub use crate::{Loading, Map, Travel, TravelError};

// Without their names, so that a game's own `Scoreboard` does not hide the methods.
pub use crate::{
    Huds as _, MatchFlow as _, Moderation as _, Modes as _, Requests as _, Restarts as _,
    Roster as _, Scoreboard as _, Spectating as _,
};
