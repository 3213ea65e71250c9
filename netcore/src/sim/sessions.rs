//! Online sessions in a simulation.

use std::time::Duration;

use super::{ClientId, FIRST, Sim};
use crate::session::{self, InMemory, Pending, SessionError, Sessions};

const WAIT_WITHIN: Duration = Duration::from_secs(600);

impl Sim {
    /// A machine's sessions, on the simulation's [`session_service`](Self::session_service). From
    /// the first call on, its world has them as a resource too.
    pub fn sessions(&mut self, client: ClientId) -> Sessions {
        self.sessions_of(client.machine())
    }

    /// As [`sessions`](Self::sessions), for the first server.
    pub fn server_sessions(&mut self) -> Sessions {
        self.sessions_of(FIRST)
    }

    fn sessions_of(&mut self, index: usize) -> Sessions {
        let machine = &mut self.machines[index].0;
        if let Some(sessions) = session::attached(machine.world()) {
            return sessions.clone();
        }
        let backend = self.session_service.backend();
        let seed = self.seed.rotate_left(16) ^ index as u64;
        let sessions = Sessions::with_seed(machine.setup(), Box::new(backend), Some(seed));
        session::attach(machine.world_mut(), &sessions);
        machine.follow_sessions();
        sessions
    }

    /// Where the simulation's sessions are listed.
    pub fn session_service(&self) -> &InMemory {
        &self.session_service
    }

    /// Steps until a call on [`Sessions`] has its result.
    ///
    /// # Errors
    /// The call's own.
    ///
    /// # Panics
    /// If the result was taken before, or does not come in ten virtual minutes.
    #[track_caller]
    pub fn wait<T>(&mut self, mut pending: Pending<T>) -> Result<T, SessionError> {
        let deadline = self.now + WAIT_WITHIN;
        while !pending.is_finished() {
            assert!(
                self.now < deadline,
                "no result after {WAIT_WITHIN:?}: is the call's machine stalled, or its backend \
                 not the simulation's?"
            );
            self.step();
        }
        pending.try_take().expect("the call's result was taken before `wait`")
    }
}
