//! arena in a browser. The game is `arena_game`, unchanged: this is only its screen and controls.

#[cfg(target_family = "wasm")]
mod client;
