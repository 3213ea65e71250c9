//! Functions that the rest of netcore has run at fixed points of a frame.

use std::sync::Arc;

use crate::world::World;

/// A function that runs at a [`HookPoint`].
pub type WorldHook = Arc<dyn Fn(&mut World) + Send + Sync>;

/// When a [`WorldHook`] runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookPoint {
    /// On a client, before the first update of a frame is applied.
    BeforeUpdates,
    /// On a client, when those updates have been applied, and before any notify or call.
    AfterUpdates,
    /// On a server, at each send, after `pre_replication`. All game code of the frame has run.
    BeforeSend,
    /// On a client, at each send, while the frame's writes still have their marks.
    BeforeClientSend,
    /// On any machine, before the actors of a map end.
    MapEnd,
}

#[derive(Default)]
pub(in crate::world) struct Hooks(Vec<(HookPoint, WorldHook)>);

impl Hooks {
    /// Adds a hook, unless this very one is there.
    pub(in crate::world) fn add(&mut self, point: HookPoint, hook: &WorldHook) {
        if !self.0.iter().any(|(_, added)| Arc::ptr_eq(added, hook)) {
            self.0.push((point, hook.clone()));
        }
    }
}

impl World {
    #[inline]
    pub(crate) fn run_hooks(&mut self, point: HookPoint) {
        for at in 0..self.hooks.0.len() {
            if self.hooks.0[at].0 == point {
                self.hooks.0[at].1.clone()(self);
            }
        }
    }
}
