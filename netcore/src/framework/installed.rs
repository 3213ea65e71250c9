//! What the framework needs of a game's setup while game code runs.

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::extensions::{Extensions, FrameworkActor};
use super::login::OnlineSlots;

/// A server's resource, from its first map on. Methods such as `add_bot` and `set_spectator` have
/// only the world, so the driver cannot pass them these.
#[derive(Clone)]
pub(super) struct Installed {
    pub(super) extensions: Extensions,
    pub(super) online_slots: &'static dyn OnlineSlots,
}

/// Gives a new actor the subobjects that the game added with `Game::extend`.
pub(super) fn extend<A: FrameworkActor>(world: &mut World, actor: NetRef<A>) {
    if let Some(installed) = world.resource::<Installed>().cloned() {
        installed.extensions.add_to(world, actor);
    }
}
