//! A simulated game opens to others, and closes again.

use std::fmt::Display;

use super::{ClientId, FIRST, Sim};
use crate::transport::StartError;

impl Sim {
    /// As [`GameInstance::start_listening`](crate::GameInstance::start_listening), for the first
    /// server. Only the port of `address` counts, as a simulated machine has one address.
    ///
    /// # Errors
    /// If the port is in use, or the machine is no running server.
    pub fn start_listening(&mut self, address: impl Display) -> Result<(), StartError> {
        self.start_listening_at(FIRST, &address.to_string())
    }

    /// As [`GameInstance::stop_listening`](crate::GameInstance::stop_listening), for the first
    /// server. Its clients hear of it over the next steps.
    pub fn stop_listening(&mut self, message: impl Into<String>) {
        self.machines[FIRST].0.stop_listening(&mut self.net, &message.into(), self.now);
    }

    /// As [`start_listening`](Self::start_listening), for another machine. Its world has its
    /// `join_url`.
    ///
    /// # Errors
    /// If the port is in use, or the machine is no running server.
    pub fn start_listening_on(
        &mut self,
        machine: ClientId,
        address: impl Display,
    ) -> Result<(), StartError> {
        self.start_listening_at(machine.machine(), &address.to_string())
    }

    /// As [`stop_listening`](Self::stop_listening), for another machine.
    pub fn stop_listening_on(&mut self, machine: ClientId, message: impl Into<String>) {
        self.machines[machine.machine()].0.stop_listening(&mut self.net, &message.into(), self.now);
    }

    fn start_listening_at(&mut self, machine: usize, address: &str) -> Result<(), StartError> {
        self.net.acting = machine;
        self.machines[machine].0.start_listening(&mut self.net, address, self.now)
    }
}
