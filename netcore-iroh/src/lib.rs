//! Lets players host a [netcore] game from behind any router, on [iroh].
//!
//! A guest first reaches the host through a relay. The two then punch holes in their routers, and
//! the connection moves to a direct path if there is one. `netcore-service` runs the relay, and the
//! directory that gives out join codes.
//!
//! ```no_run
//! use netcore::prelude::*;
//! use netcore_iroh::Iroh;
//!
//! let game = Game::new("camps").network(Iroh::NAME, Iroh::new("https://play.example.org")?);
//! let mut host = GameInstance::standalone(game.clone());
//! host.start_listening(Iroh::ADDRESS)?;
//! let guest = GameInstance::connect(game, &host.join_url().unwrap())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It calls only the relays that the game names. The manual's page is `docs/guide/friends.md` in the
//! repository.

// `network` has the settings, and starts the task of a `host` or a `guest` on the `thread`.
// Each has an `endpoint` of its own, with `in_flight_limit` for congestion control, and serves
// a `link` for each guest. `guest_address` asks a relay where a guest comes from.
mod endpoint;
mod error;
mod guest;
mod guest_address;
mod host;
mod in_flight_limit;
mod link;
mod network;
mod thread;

pub use error::IrohError;
#[doc(hidden)]
pub use guest_address::protocol as __protocol;
pub use network::Iroh;
