//! The bound of each trait that adds methods to [`World`]. No other crate can implement those traits.

use netcore_runtime::world::{Ctx, World};

/// [`World`] and [`Ctx`]. A `Ctx` has the methods itself, and not through `Deref`, so that
/// `ctx.restart_player(ctx.caller()?)` passes the borrow checker.
#[allow(unreachable_pub, reason = "it seals the public traits")]
pub trait WorldAccess {
    fn as_world(&self) -> &World;
    fn as_world_mut(&mut self) -> &mut World;
}

impl WorldAccess for World {
    fn as_world(&self) -> &World {
        self
    }

    fn as_world_mut(&mut self) -> &mut World {
        self
    }
}

impl<T> WorldAccess for Ctx<'_, T> {
    fn as_world(&self) -> &World {
        self
    }

    fn as_world_mut(&mut self) -> &mut World {
        self
    }
}
