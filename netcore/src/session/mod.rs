//! Online sessions: how players find a server, and who may take its slots.
//!
//! [`Sessions`] is the one interface. Behind it is a [`SessionBackend`]: `Lan` (feature `lan`),
//! `Directory` (feature `directory`), [`InMemory`] for tests, or one of your own.
//!
//! ```
//! # #[cfg(all(feature = "quic", feature = "lan"))]
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use netcore::prelude::*;
//! use netcore::session::{Lan, Search, SessionSettings, Sessions};
//!
//! let game = Game::new("heroes");
//! let this_machine = "127.0.0.1:14101".parse()?;
//!
//! let mut server = GameInstance::listen(game.clone(), "127.0.0.1:0")?;
//! let hosting = Sessions::new(&game, Lan::at(this_machine));
//! server.set_sessions(&hosting);
//! hosting.create(SessionSettings::new("Ann's game").public_slots(4)).await?;
//!
//! let browser = Sessions::new(&game, Lan::at(this_machine));
//! let found = browser.find(Search::new().limit(1)).await?;
//! assert_eq!(found[0].listing().free_slots(), 3);
//! let url = browser.join(&found[0]).await?;
//! assert_eq!(Some(url.to_string()), server.join_url());
//! # Ok(())
//! # }
//! # #[cfg(not(all(feature = "quic", feature = "lan")))]
//! # fn main() {}
//! ```

mod attachment;
mod backend;
#[cfg(feature = "directory")]
mod directory;
mod error;
mod handle;
mod held;
mod hosted;
mod id;
mod invite;
#[cfg(any(feature = "lan", feature = "directory"))]
mod jobs;
mod join_code;
#[cfg(feature = "lan")]
mod lan;
mod listing;
mod memory;
mod pending;
mod search;
mod settings;
mod status;
mod text;

pub(crate) use self::attachment::{SessionGate, attach, attached, follow};
pub use self::backend::{JoinRequest, SessionBackend, SessionPlayer};
#[cfg(feature = "directory")]
pub use self::directory::Directory;
#[cfg(feature = "directory")]
#[doc(hidden)]
pub use self::directory::protocol as __protocol;
pub use self::error::SessionError;
pub use self::handle::Sessions;
pub use self::id::SessionId;
pub use self::invite::Invite;
pub use self::join_code::JoinCode;
#[cfg(feature = "lan")]
pub use self::lan::Lan;
pub use self::listing::{Listing, SessionState};
pub use self::memory::InMemory;
pub use self::pending::{Pending, Reply};
pub use self::search::{Compare, FoundSession, Search};
pub use self::settings::SessionSettings;
#[cfg(feature = "__fuzzing")]
pub(crate) use self::{directory::probe, lan::packet as lan_packet};
