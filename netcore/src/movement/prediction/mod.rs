//! Prediction and rollback: a client simulates ahead of its server, and runs its ticks again when the
//! server's results differ.
//!
//! Time advances in fixed, numbered ticks, the same on every machine. A tick runs the steps of each
//! [`Predict`] pawn and then the game's `simulate` functions. It ends by rounding each predicted field as
//! sending it would, so both ends go on from the very same numbers.
//!
//! 1. A client runs far enough ahead that its inputs reach the server before their tick
//!    (`client/pace.rs`). It keeps each tick's state (`client/history.rs`).
//! 2. The server runs the ticks (`server/`). Its results travel as ordinary updates, with a subobject that
//!    says for which tick they hold (`stamp.rs`).
//! 3. The client compares them with its own for that tick (`client/reconcile.rs`). If they differ, it
//!    rolls back all that it predicts, and runs the later ticks again (`client/replay.rs`).
//!
//! | Files | Subject |
//! |---|---|
//! | `api`, `predict`, `tick`, `refs`, `effect`, `report` | What a game writes against |
//! | `rules` | What a game has listed |
//! | `simulation`, `members`, `time` | One machine's ticks, and the actors in them |
//! | `spawning`, `shield` | What a tick adds and removes, and what it may not change on a client |
//! | `input/`, `channel`, `messages` | Inputs, from `set_input` to the server's tick |

mod api;
mod channel;
mod client;
mod effect;
mod input;
mod members;
mod messages;
mod predict;
mod refs;
mod report;
mod rules;
mod server;
mod shield;
mod simulation;
mod spawning;
mod stamp;
mod tick;
mod time;

pub use self::api::{Driven, Prediction};
pub(crate) use self::client::ReplayEveryTick;
pub use self::effect::Effect;
#[cfg(feature = "replay")]
pub(crate) use self::effect::{effect_named_in, finish_unshown_effects};
pub use self::predict::{Predict, Step, Stepped};
pub use self::refs::{TickRefs, TickRefsIter};
pub use self::report::Rollback;
pub(super) use self::rules::Rules;
pub(super) use self::server::is_predicted_for;
pub use self::tick::Tick;
