//! What the example games share to run in a terminal: a frame clock, the screen, and the options for a
//! worse connection.

mod frames;
mod lag;
pub mod screen;

pub use crate::frames::Frames;
pub use crate::lag::Lag;
