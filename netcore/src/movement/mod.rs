//! Smooth and responsive motion: interpolation, prediction and lag compensation.
//!
//! All three rest on [`Interpolated`], a field that is sent with the server's time of its value.
//! Times are seconds on the server's clock.

mod character;
mod gait;
mod glide;
mod interpolate;
mod interpolated;
mod interpolation;
mod owner;
mod platform;
mod playback;
mod predicted_jumps;
mod prediction;
mod recording;
mod rewind;
mod rigid;
mod ticked;
mod timeline;
mod view;

pub use character::{Character, CharacterInput};
pub use gait::{CharacterMover, Gait};
pub use interpolate::Interpolate;
pub use interpolated::Interpolated;
pub(crate) use owner::owner_values_pending;
pub use owner::{OwnerFields, OwnerRules, Proposal, ValidatorFn};
pub use platform::{MovingPlatform, PlatformPose};
pub(crate) use prediction::ReplayEveryTick;
pub use prediction::{
    Driven, Effect, Predict, Prediction, Rollback, Step, Stepped, Tick, TickRefs, TickRefsIter,
};
#[cfg(feature = "replay")]
pub(crate) use prediction::{effect_named_in, finish_unshown_effects};
pub use rewind::LagCompensation;
pub use rigid::Movement;
pub use view::{ShownClock, ViewTime};
