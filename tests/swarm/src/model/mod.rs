//! Works out what each client may have, without netcore's replication, and compares that with what
//! it has.
//!
//! - `server` is the server's world as plain data, with the actors' `settings`.
//! - `rules` says what one audience may see of it.
//! - `views` has a *view*: what one client may have of one actor at one send. `history` lists an
//!   actor's views, and checks that the client's copy is one of them.
//! - `client` follows one connection or recording. `entitlement` adds each send's views to it, and
//!   `rest` checks it once the game is at rest.
//! - `calls` and `inputs` follow the calls and the predicted inputs that are in flight.
//! - `arena` follows the shared tick on one machine: its actors' `lifetimes`, its effects in `sparks`, and
//!   what is drawn on its `screen`.

pub(crate) mod arena;
pub(crate) mod calls;
pub(crate) mod client;
pub(crate) mod entitlement;
pub(crate) mod history;
pub(crate) mod inputs;
mod lifetimes;
pub(crate) mod rest;
pub(crate) mod rules;
mod screen;
pub(crate) mod server;
pub(crate) mod settings;
pub(crate) mod sparks;
mod streaming;
pub(crate) mod views;
