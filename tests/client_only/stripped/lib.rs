//! The game of the tests, without its server code.

#![allow(dead_code, reason = "a helper that only a stripped body calls is part of the test")]

// The same source as the full game, compiled again under the cfg that `build.rs` sets.
#[path = "../game.rs"]
pub mod game;
