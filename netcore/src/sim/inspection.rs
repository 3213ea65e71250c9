//! An inspector on a simulation.

use super::{ClientId, FIRST, Sim};
use crate::inspector::Inspector;

impl Sim {
    /// As [`GameInstance::set_inspector`](crate::GameInstance::set_inspector), for the first server.
    /// Its charts run on virtual time, and it answers about actors only while the simulation steps.
    /// Needs the feature `inspector`.
    pub fn set_inspector(&mut self, inspector: Inspector) {
        self.machines[FIRST].0.set_inspector(inspector);
    }

    /// As [`set_inspector`](Self::set_inspector), for another machine: to see a client's rollbacks, say.
    /// Needs the feature `inspector`.
    pub fn set_client_inspector(&mut self, client: ClientId, inspector: Inspector) {
        self.machines[client.machine()].0.set_inspector(inspector);
    }

    /// What [`set_inspector`](Self::set_inspector) was given. Needs the feature `inspector`.
    pub fn inspector(&self) -> Option<&Inspector> {
        self.machines[FIRST].0.inspector()
    }

    /// As [`GameInstance::take_inspector`](crate::GameInstance::take_inspector).
    /// Needs the feature `inspector`.
    pub fn take_inspector(&mut self) -> Option<Inspector> {
        self.machines[FIRST].0.take_inspector()
    }
}
