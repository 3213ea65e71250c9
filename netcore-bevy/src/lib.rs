//! Runs a [netcore] game in a Bevy app.
//!
//! Add [`NetPlugin`], and start with [`Instances::insert_instance`]. A game's state is of two kinds, which mix:
//!
//! - **Components.** Derive [`NetComponent`](macro@NetComponent) and [`NetEvent`](macro@NetEvent), mark
//!   entities [`Replicated`], and give the `Game` [`components`](GameComponents::components).
//! - **Actors.** Each gets an entity. Name the types that your systems query with [`Mirroring::mirror`], and
//!   reach the game through [`Net`], as here:
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use netcore::{Actor, Game, GameInstance, Replicate};
//! use netcore_bevy::prelude::*;
//!
//! #[derive(Replicate, Default)]
//! struct Door {
//!     #[replicated]
//!     open: bool,
//! }
//!
//! impl Actor for Door {}
//!
//! fn report(net: Net, doors: Query<&Replica<Door>, Changed<Replica<Door>>>) {
//!     for door in doors.iter().filter_map(|door| net.get(door)) {
//!         println!("open: {}", door.open);
//!     }
//! }
//!
//! let game = Game::new("doors").actor::<Door>().on_start(|world| _ = world.spawn(Door::default()));
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, NetPlugin::new()))
//!     .mirror::<Door>()
//!     .add_systems(Update, report)
//!     .insert_instance(GameInstance::standalone(game))
//!     .update();
//!
//! let world = app.world_mut();
//! assert_eq!(world.query::<&Replica<Door>>().iter(world).count(), 1);
//! ```
//!
//! The manual's page is `docs/guide/bevy.md` in the repository.
//! It is for Bevy 0.19, and only a breaking release of this crate moves to another.

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod components;
mod entities;
mod frame;
mod instance;
mod math;
mod messages;
mod mirror;
mod net;
mod outbox;
mod plugin;
pub mod prelude;
mod replicated;
mod rpc;
pub mod sim;
mod status;
mod teleport;
mod window;
mod write_back;

pub use components::{AttachedTo, Attachments, LocallyOwned, NetHidden, NetObject, Replica};
pub use instance::Instances;
pub use math::{ToBevy, ToNet};
pub use messages::{Disconnected, Joined, Left, MapStarted, Removed, TravelFailed};
pub use mirror::Mirroring;
pub use net::Net;
pub use netcore_bevy_derive::{NetComponent, NetEvent};
pub use outbox::ToApp;
pub use plugin::{NetPlugin, NetSystems};
pub use replicated::copying::NetComponent;
pub use replicated::game::GameComponents;
pub use replicated::{
    MissingParent, NetGroups, NetInput, NetPlayer, NetSettings, OwnedBy, PawnOf, Possesses,
    Predicted, PriorityByDistance, Replicated, Simulate, Simulated, SimulatedTick,
    TranslationDecimals,
};
pub use rpc::{NetEvent, Rpc, SendRpc};
pub use status::{NetState, NetStatus, is_client, is_connected, is_server};
pub use teleport::Teleport;
pub use write_back::WriteBack;

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/bevy-actors.md")]
mod manual_of_actors {}
