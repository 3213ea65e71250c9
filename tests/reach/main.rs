//! How players reach a server: over several transports at once, and in a game that opens and closes
//! while it runs.

mod camp;
mod listening;
mod party;
mod relay;
mod strangers;
mod transports;
mod urls;
mod websocket;
