//! Unreal Engine's networking model as a Rust library that needs no engine.
//!
//! Derive [`Replicate`](macro@Replicate) and implement [`Actor`] for the structs that the server
//! shares, give them RPCs with [`macro@rpcs`], and list them in a [`Game`]. Run that in a
//! [`GameInstance`] over real sockets, or in a [`sim::Sim`] in a test. Game code works on a [`World`].
//!
//! ```
//! use netcore::prelude::*;
//! use netcore::sim::{Link, Sim};
//!
//! #[derive(Replicate, Default)]
//! struct Hero {
//!     #[replicated]
//!     health: u16,
//! }
//!
//! impl Actor for Hero {}
//!
//! #[rpcs]
//! impl Hero {
//!     #[rpc(server, reliable)]
//!     fn drink_potion(&mut self) {
//!         self.health += 25;
//!     }
//! }
//!
//! let game = Game::new("heroes").actor::<Hero>().on_join(|world, controller| {
//!     let hero = world.spawn(Hero { health: 50 });
//!     world.possess(controller, hero);
//! });
//! let mut sim = Sim::dedicated(game, 1);
//! let player = sim.connect(Link::perfect().loss(0.2));
//! sim.settle();
//!
//! let hero = sim.client(player).local_pawn::<Hero>().unwrap();
//! sim.client(player).rpc(hero).drink_potion();
//! sim.settle();
//! assert_eq!(sim.client(player).get(hero).unwrap().health, 75);
//! ```
//!
//! The manual is in the repository's `docs` folder.
//!
//! # Features
//!
//! `quic`, on by default, is the built-in transport with its tokio thread. Without it there are
//! still [`sim`], standalone games, and instances over a [`transport::Transport`] of your own.
//!
//! `replay`, on by default, is the module of that name: replays and exported schemas.
//!
//! `snapshot`, on by default, is the module of that name: saving and restoring actors.
//!
//! `lan`, on by default, and `directory` are the backends of [`session`] for a local network and for
//! the internet.
//!
//! `signals`, on by default, is `StopSignal`, and `agones` is the module of that name.
//!
//! `rayon` adds `Game::send_threads`, which writes a server's packets on several threads.
//!
//! `arrayvec`, `smallvec` and `uuid` make the types of those crates [`NetValue`](trait@NetValue)s.
//! `glam032` does so for the vectors of glam 0.32, which are Bevy 0.19's.
//!
//! `inspector` is a web page that shows what a running game sends.
//!
//! `websocket` lets in players whose network blocks UDP; see [`Game::allow_websocket`].
//!
//! `browser` lets a server take players in web pages too; see [`Game::allow_browsers`]. The page's
//! own build, for `wasm32-unknown-unknown`, takes no features.
//!
//! # What is promised
//!
//! A compatible release keeps every name that these pages show, with its signature and its traits,
//! and all that the macros are documented to accept and to generate. It keeps the Cargo features,
//! `netcore_client_only`, the URL options, the HTTP routes, the names of metrics, and the `netcore`
//! command's flags, JSON keys and exit statuses. It reads the replays, snapshots and schema files of
//! earlier releases.
//!
//! It may add items, names to the [`prelude`], methods with defaults to traits, and variants or
//! fields to what is `#[non_exhaustive]`. A replicated type that it adds has a name that starts with
//! `Netcore`, and a URL option one that starts with `netcore.`, so give none of your own such a name.
//!
//! `glam`, `serde` and those that have a feature of their name are the only other crates in the
//! API, and [`GameInstance::run`] needs tokio 1. Only a breaking release moves to an incompatible
//! version of these. A game on another version of `glam` converts through arrays:
//! `Vec3::from_array(other.to_array())`.
//!
//! These may change in any release:
//!
//! - Items that these pages hide. So derive [`Replicate`](macro@Replicate) and
//!   [`NetValue`](macro@NetValue), and never implement them by hand.
//! - The crates `netcore-runtime` and `netcore-derive`, when used directly.
//! - The wording of errors, logs and `Debug`.
//! - The wire format and the LAN's packets. Two ends whose versions differ refuse each other.
//! - The run that a seed gives in the simulator.
//! - The minimum Rust version, which the README states.

#![warn(missing_debug_implementations)]

// Lets this crate use its own macros, as its users do.
extern crate self as netcore;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
#[cfg(feature = "agones")]
pub mod agones;
mod assembly;
mod clock;
mod framework;
mod game;
#[cfg(feature = "inspector")]
pub mod inspector;
mod instance;
mod machine;
mod map;
mod movement;
mod player;
pub mod prelude;
#[cfg(feature = "replay")]
pub mod replay;
mod sealed;
pub mod session;
pub mod sim;
#[cfg(feature = "snapshot")]
pub mod snapshot;
#[cfg(feature = "signals")]
mod stop_signal;
#[cfg(any(feature = "replay", feature = "snapshot"))]
mod stored;
pub mod transport;

pub use clock::ServerClock;
pub use framework::{
    AccountHold, Accounts, Admission, Answer, Ban, BanError, BanTarget, FrameworkActor, GameMode,
    GameSession, GameState, Handover, Headcount, Hud, Huds, Login, MatchFlow, MatchState,
    Moderation, Modes, NoRoom, PlayerId, PlayerRequest, PlayerStart, PlayerState, Requests,
    Restarts, Roster, Scoreboard, Spectating,
};
pub use game::Game;
pub use glam::{self, Quat, Vec2, Vec3};
pub use instance::{GameInstance, TransportId, TransportInfo};
pub use map::Map;
pub use movement::{
    Character, CharacterInput, CharacterMover, Driven, Effect, Gait, Interpolate, Interpolated,
    LagCompensation, Movement, MovingPlatform, OwnerFields, PlatformPose, Predict, Prediction,
    Rollback, ShownClock, Step, Stepped, Tick, TickRefs, TickRefsIter, ViewTime,
};
pub use netcore_derive::{NetValue, Replicate, rpc, rpcs};
pub use netcore_runtime::collections::{
    NetMap, NetMapChange, NetMapChanges, NetVec, NetVecChange, NetVecChanges,
};
pub use netcore_runtime::endpoints::{Applicant, Credential, CredentialRequest, Loading};
pub use netcore_runtime::endpoints::{
    ConnectionStats, Divergence, Explanation, FieldExplanation, FieldStats, Phase, RpcStats, Stats,
    TypeStats,
};
pub use netcore_runtime::interest::{GraphActor, GraphNode, Placement, ViewDistances, Zone};
pub use netcore_runtime::limits::{Limit, Limits};
pub use netcore_runtime::schema::{Cond, FieldInfo, Location, RpcInfo, RpcKind, Schema, TypeInfo};
pub use netcore_runtime::url::{Options, ServerKey, Url, UrlError};
pub use netcore_runtime::wire::{EncodeError, LastingRef, NetId, NetRef, NetValue};
pub use netcore_runtime::world::{
    Actor, ActorSettings, Change, ConnectionId, Ctx, CustomField, DisconnectReason, Dispatch,
    Dormancy, DropReason, DynamicField, EndPlay, Group, LevelBuilder, MoveSubobjectError, NetMode,
    NetRole, PredictedBy, Replicate, Rpcs, Spawn, StaticSubobject, StaticSubobjects, Subobject,
    Viewer, World,
};
pub use netcore_runtime::world::{
    CallError, CallProgress, ImplementedBy, Interface, RefTarget, Response, RpcTarget, TraitMut,
};
pub use netcore_runtime::world::{ReconnectToken, Travel, TravelError};
pub use player::{Caller, PlayerController, Players};
#[cfg(feature = "signals")]
pub use stop_signal::StopSignal;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use transport::page::Frames;
#[cfg(feature = "quic")]
pub use transport::quic::{IdentityError, ServerIdentity};
