//! The game of the tests, without its server code.

#![allow(dead_code, reason = "a helper that only a stripped body calls is part of the test")]

#[path = "../game.rs"]
pub mod game;
