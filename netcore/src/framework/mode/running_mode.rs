//! This map's mode, and the orders that wait for it.
//!
//! The mode is taken out of the world while one of its hooks runs, so that the hook can have both
//! `&mut self` and the world. An order that needs the mode waits until no hook or callback runs.

use std::any::Any;

use netcore_runtime::world::World;

use super::GameMode;
use crate::sealed::WorldAccess;

/// Orders may give further orders. Past this many rounds the rest wait, so a loop hangs no frame.
const MAX_ROUNDS: usize = 16;

type Order = Box<dyn FnOnce(&mut World) + Send>;

struct RunningMode {
    mode: Option<Box<dyn GameMode>>,
    orders: Vec<Order>,
    has_warned: bool,
}

pub(crate) fn install(world: &mut World, mode: Box<dyn GameMode>) {
    let running = RunningMode { mode: Some(mode), orders: Vec::new(), has_warned: false };
    world.insert_map_resource(running);
}

/// Whether this is a server in a map with a mode.
pub(crate) fn is_installed(world: &World) -> bool {
    world.resource::<RunningMode>().is_some()
}

/// Puts a question to the mode. The answer is no if there is none.
pub(crate) fn ask(world: &World, question: impl FnOnce(&dyn GameMode) -> bool) -> bool {
    world
        .resource::<RunningMode>()
        .and_then(|running| running.mode.as_deref())
        .is_some_and(question)
}

pub(crate) fn run<R>(
    world: &mut World,
    hook: impl FnOnce(&mut dyn GameMode, &mut World) -> R,
) -> Option<R> {
    let mut mode = world.resource_mut::<RunningMode>()?.mode.take()?;
    let result = hook(&mut *mode, world);
    world.resource_mut::<RunningMode>()?.mode = Some(mode);
    Some(result)
}

pub(crate) fn order(world: &mut World, order: impl FnOnce(&mut World) + Send + 'static) {
    if let Some(running) = world.resource_mut::<RunningMode>() {
        running.orders.push(Box::new(order));
    }
}

/// Call it only where no hook or callback is running.
pub(crate) fn carry_out_orders(world: &mut World) {
    for _ in 0..MAX_ROUNDS {
        let running = world.resource_mut::<RunningMode>();
        let Some(running) = running.filter(|running| !running.orders.is_empty()) else { return };
        for order in std::mem::take(&mut running.orders) {
            order(world);
        }
    }
}

/// The methods of [`World`] that reach the mode. They find none on a client, and none of a type
/// other than this map's.
pub trait Modes: WorldAccess {
    /// The mode, unless one of its hooks is running.
    fn mode<M: GameMode>(&self) -> Option<&M> {
        (self.as_world().resource::<RunningMode>()?.mode.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The mode to change, unless one of its hooks is running.
    fn mode_mut<M: GameMode>(&mut self) -> Option<&mut M> {
        let mode = self.as_world_mut().resource_mut::<RunningMode>()?.mode.as_deref_mut()?;
        (mode as &mut dyn Any).downcast_mut()
    }

    /// Lends the mode and the world at once, now. While one of the mode's hooks is running, as when
    /// that has destroyed the calling actor, it gives `None` and warns.
    fn with_mode<M: GameMode, R>(
        &mut self,
        work: impl FnOnce(&mut M, &mut World) -> R,
    ) -> Option<R> {
        let world = self.as_world_mut();
        let running = world.resource_mut::<RunningMode>()?;
        if running.mode.is_none() && !std::mem::replace(&mut running.has_warned, true) {
            tracing::warn!(
                "`with_mode` did nothing, as one of the mode's hooks is running; use `tell_mode`, \
                 which waits for it"
            );
        }
        run(world, |mode, world| Some(work((mode as &mut dyn Any).downcast_mut()?, world)))?
    }

    /// Runs `work` before this frame's changes are sent, when no hook or callback is running. It is
    /// the way to report from an actor, as the mode can then reach that actor too.
    fn tell_mode<M: GameMode>(&mut self, work: impl FnOnce(&mut M, &mut World) + Send + 'static) {
        order(self.as_world_mut(), |world| _ = world.with_mode(work));
    }
}

impl<T: WorldAccess> Modes for T {}
