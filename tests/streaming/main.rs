//! Levels that are unloaded, copies that are forgotten, and subobjects that move.

mod cast;
mod client_levels;
mod forgetting;
mod inspector;
mod moved_calls;
mod moves;
mod older_builds;
mod predicted_moves;
mod replays;
mod server_levels;
#[allow(dead_code, reason = "the tests of replays use the rest")]
#[path = "../replay/tape.rs"]
mod tape;
