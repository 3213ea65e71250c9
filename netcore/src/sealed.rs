//! Keeps the traits that add methods to [`World`](crate::World) from being implemented elsewhere.

#[allow(unreachable_pub, reason = "public traits name it as their bound")]
pub trait IsWorld {}

impl IsWorld for crate::World {}
