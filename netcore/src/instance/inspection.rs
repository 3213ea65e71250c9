//! An instance's inspector.

use super::GameInstance;
use crate::inspector::Inspector;

impl GameInstance {
    /// Shows this game in an inspector from now on, through all travel, in place of any earlier
    /// one. It switches [detailed statistics](Self::set_detailed_stats) on.
    /// Needs the feature `inspector`.
    pub fn set_inspector(&mut self, inspector: Inspector) {
        self.machine.set_inspector(inspector);
    }

    /// What [`set_inspector`](Self::set_inspector) was given. Needs the feature `inspector`.
    pub fn inspector(&self) -> Option<&Inspector> {
        self.machine.inspector()
    }

    /// Ends the inspection, and puts detailed statistics back as they were. Drop the inspector to
    /// free its port, or give it to another instance. Needs the feature `inspector`.
    pub fn take_inspector(&mut self) -> Option<Inspector> {
        self.machine.take_inspector()
    }
}
