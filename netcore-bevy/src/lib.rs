//! Runs a [netcore] game in a Bevy app, with an entity for each actor.
//!
//! Add [`NetPlugin`], name the types that your systems query with [`Mirroring::mirror`], and start
//! with [`Instances::insert_instance`]. Systems reach the game through [`Net`].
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
pub mod sim;
mod status;

pub use components::{AttachedTo, Attachments, LocallyOwned, NetHidden, NetObject, Replica};
pub use instance::Instances;
pub use math::{ToBevy, ToNet};
pub use messages::{Disconnected, Joined, Left, MapStarted, Removed, TravelFailed};
pub use mirror::Mirroring;
pub use net::Net;
pub use outbox::ToApp;
pub use plugin::{NetPlugin, NetSystems};
pub use status::{NetStatus, is_client, is_connected, is_server};

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}
