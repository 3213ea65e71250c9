//! Lets a layer above see a frame's writes after all game code has run, just before they are sent.

use std::sync::Arc;
use std::time::Duration;

use super::{ALL_MARKS, Life, Origin, Replicate, World};
use crate::wire::{AHEAD, Slot};

/// Runs on a server at each send, after `pre_replication`.
pub type SendHook = Arc<dyn Fn(&mut World) + Send + Sync>;

/// What holds for an object that may have changed since the last send.
#[derive(Debug, Clone, Copy)]
pub struct Written {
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
    pub fn add_send_hook(&mut self, look: &SendHook) {
        if !self.ticking.last_looks.iter().any(|added| Arc::ptr_eq(added, look)) {
            self.ticking.last_looks.push(look.clone());
        }
    }

    pub(super) fn run_last_looks(&mut self) {
        for at in 0..self.ticking.last_looks.len() {
            self.ticking.last_looks[at].clone()(self);
        }
    }

    /// Visits the `T`s that were spawned, written or configured since the last send, some of them
    /// twice. Each counts as written. `prefetch` is shown each object a little earlier.
    #[doc(hidden)]
    pub fn visit_written<T: Replicate>(
        &mut self,
        prefetch: impl Fn(&mut T),
        mut visit: impl FnMut(&mut T, Written),
    ) {
        let Some(class) = self.schema().index_of::<T>() else { return };
        let mut slots = std::mem::take(&mut self.ticking.written);
        let is_of_class = |&slot: &Slot| self.objects[slot].class == class;
        slots.extend(self.marks.marked().iter().copied().filter(is_of_class));
        let touched = self.journal.touched().iter().flat_map(|&actor| self.subtree(actor));
        slots.extend(touched.filter(is_of_class));

        let objects = &self.objects;
        let Some(column) = self.columns[class.index()].of_mut::<T>() else { return };
        for (at, &slot) in slots.iter().enumerate() {
            if let Some(&early) = slots.get(at + 2 * AHEAD) {
                column.prefetch_row(objects[early].row);
                objects.prefetch_details(early);
            }
            if let Some(&late) = slots.get(at + AHEAD)
                && let Some(value) = &mut column.values[objects[late].row as usize]
            {
                prefetch(value);
            }

            let object = &objects[slot];
            let value = column.values[object.row as usize].as_mut();
            let Some(value) = value.filter(|_| object.life != Life::Dead) else { continue };
            let settings = &objects.details(object.actor).settings;
            let written = Written {
                is_placed: objects.details(slot).origin == Origin::Placed,
                replicates_physics: settings.replicates_physics,
                period: settings.periods().0,
            };
            visit(value, written);
            self.marks.add(slot, ALL_MARKS);
        }
        slots.clear();
        self.ticking.written = slots;
    }
}
