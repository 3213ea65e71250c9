//! What a client and a server say to each other beside updates and calls, and the state machines
//! that follow it.

mod closing;
mod control;
pub(super) mod farewell;
mod held_calls;
mod login_stage;
mod travel_stage;

pub(crate) use self::closing::{Closing, Ending};
pub use self::control::PROTOCOL;
pub(crate) use self::control::{Control, LevelLoad, OUT_OF_TURN};
pub use self::farewell::{dismissal, refusal};
pub(crate) use self::held_calls::HeldCalls;
pub(crate) use self::login_stage::{ClientEvent, ClientStage, ServerEvent, ServerStage};
pub(crate) use self::travel_stage::{TravelEvent, TravelNotice, TravelStage};
