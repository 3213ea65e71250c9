//! Running game code on objects. Only the world does that, as a callback is handed the whole world.
//!
//! - `queue` lends an object to a callback, and keeps what must wait for it.
//! - `play` begins and ends play, and tells actors of new owners.
//! - `ticking` has the callbacks of every frame, and `notify` those of changed fields.

mod hooks;
mod notify;
mod play;
mod queue;
mod ticking;

pub(super) use self::hooks::Hooks;
pub use self::hooks::{HookPoint, WorldHook};
pub use self::notify::{Notice, NotifyFn};
pub(super) use self::queue::Callbacks;
pub(super) use self::ticking::Ticking;
