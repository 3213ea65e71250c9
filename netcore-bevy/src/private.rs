//! What the macros' output refers to. It may change in any release.

pub use {inventory, netcore};

pub use crate::replicated::copying::{Copying, EntityField, Moment, store_interpolated};
pub use crate::replicated::game::{ComponentType, EventType};
pub use crate::rpc::arrive;
