//! The service that lists sessions for [`netcore::session::Directory`].
//!
//! `netcore directory` runs it. This crate is for running it inside a program of your own, or a test.
//! It keeps everything in memory: after a restart, each host's next heartbeat lists it again.
//!
//! ```
//! use netcore::prelude::*;
//! use netcore::session::{Directory, Search, Sessions};
//! use netcore_directory::{Config, Server};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let server = Server::bind("127.0.0.1:0".parse()?, Config::default()).await?;
//! let url = format!("http://{}", server.local_addr());
//! tokio::spawn(server.run());
//!
//! let sessions = Sessions::new(&Game::new("heroes"), Directory::new(&url)?);
//! assert!(sessions.find(Search::new()).await?.is_empty());
//! # Ok(())
//! # }
//! ```

#![warn(missing_debug_implementations)]

// `server` accepts connections, and `routes` answers their requests from the table in `listings`.
// `codes` has the join codes. `origin` finds who sent a request, `rate_limit` counts requests, and
// `refusal` has the errors. `config` and `range` are the settings. `stop_signal` is for commands.
mod codes;
mod config;
mod listings;
mod origin;
mod range;
mod rate_limit;
mod refusal;
mod routes;
mod server;
mod stop_signal;

pub use config::Config;
pub use range::{AddressRange, AddressRangeError};
pub use server::Server;

/// Not for games, and not promised: the parts with which `netcore-service` serves the directory and
/// a relay on one port, and those that it shares with `netcore directory`.
#[doc(hidden)]
pub mod __parts {
    pub use crate::server::{ConnectionSlot, MAX_HEAD_BYTES, OpenConnections, Routes, accept};
    pub use crate::stop_signal::stop_signal;
}
