//! The example's `game.rs` on the peers. `.ci/release` checks that it compiles.

#![allow(dead_code, reason = "there is no window to call it")]

mod lightyear_game;
#[path = "../src/pitch.rs"]
mod pitch;
mod replicon_game;
