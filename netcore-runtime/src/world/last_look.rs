//! Lets a layer above see a frame's writes after all game code has run, just before they are sent.

use std::sync::Arc;
use std::time::Duration;

use super::{Origin, Replicate, World};
use crate::wire::NetRef;

/// Runs on a server at each send, after `pre_replication`.
pub type LastLook = Arc<dyn Fn(&mut World) + Send + Sync>;

/// An object that may have changed since the last send.
#[derive(Debug)]
pub struct Written<T> {
    /// The object.
    pub object: NetRef<T>,
    /// Whether it is part of a level, and so starts out the same on every machine.
    pub is_placed: bool,
    /// Whether its actor replicates physics.
    pub replicates_physics: bool,
    /// The least time between its actor's updates.
    pub period: Duration,
}

impl World {
    /// Adds a look, unless this very one is there.
    #[doc(hidden)]
    pub fn add_last_look(&mut self, look: &LastLook) {
        if !self.ticking.last_looks.iter().any(|added| Arc::ptr_eq(added, look)) {
            self.ticking.last_looks.push(look.clone());
        }
    }

    pub(super) fn run_last_looks(&mut self) {
        for at in 0..self.ticking.last_looks.len() {
            self.ticking.last_looks[at].clone()(self);
        }
    }

    /// The `T`s that were spawned, written or configured since the last send, some of them twice.
    #[doc(hidden)]
    pub fn written<T: Replicate>(&self) -> Vec<Written<T>> {
        let (class, marked) = (self.schema().index_of::<T>(), self.marks.marked());
        let touched = self.journal.touched().iter().flat_map(|&actor| self.family(actor));
        let slots = marked.iter().copied().chain(touched);
        let written = slots.filter(|&slot| Some(self.objects[slot].class) == class).map(|slot| {
            let settings = &self.objects.details(self.objects[slot].actor).settings;
            Written {
                object: self.objects[slot].id.cast(),
                is_placed: self.objects.details(slot).origin == Origin::Placed,
                replicates_physics: settings.replicates_physics,
                period: settings.periods().0,
            }
        });
        written.collect()
    }
}
