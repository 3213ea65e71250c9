//! What nearly every game uses: `use netcore::prelude::*;`.
//!
//! A game's own item of the same name takes the place of one from here. Beside another prelude, such
//! as Bevy's with its own `World`, `Spawn`, `Vec2`, `Vec3` and `Quat`, say which one is meant:
//! `use netcore::World;`.

pub use crate::LastingRef;
pub use crate::{
    Actor, ActorSettings, Change, Cond, ConnectionId, Ctx, DisconnectReason, Dispatch, Dormancy,
    DropReason, EndPlay, Game, GameInstance, Group, LevelBuilder, Limit, Limits, NetId, NetMap,
    NetMapChange, NetMapChanges, NetMode, NetRef, NetRole, NetValue, NetVec, NetVecChange,
    NetVecChanges, Phase, PlayerController, Quat, Replicate, Spawn, StaticSubobjects, Subobject,
    Vec2, Vec3, Viewer, World, rpc, rpcs,
};
pub use crate::{
    Admission, Answer, Applicant, BanTarget, Character, CharacterInput, CharacterMover, Gait,
    GameMode, GameSession, GameState, Handover, Hud, Interpolate, Interpolated, Login, MatchState,
    Movement, PlayerId, PlayerRequest, PlayerStart, PlayerState, Predict, Step, Stepped, ViewTime,
};
pub use crate::{CallError, Response};
pub use crate::{Credential, CredentialRequest};
pub use crate::{Driven, Effect, PredictedBy, Tick};
pub use crate::{Loading, Map, Travel, TravelError};

// Without their names, so that a game's own `Players` or `Scoreboard` does not hide the methods.
pub use crate::{
    Accounts as _, Caller as _, Huds as _, LagCompensation as _, MatchFlow as _, Moderation as _,
    Modes as _, OwnerFields as _, Players as _, Prediction as _, Requests as _, Restarts as _,
    Roster as _, Scoreboard as _, ServerClock as _, ShownClock as _, Spectating as _,
};

#[cfg(feature = "snapshot")]
pub use crate::snapshot::{CallbackSnapshots as _, Snapshots as _};
