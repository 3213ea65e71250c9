//! Waiting for a simulation to come to rest, and checking where it did.

use std::time::Duration;

use netcore_runtime::endpoints::Divergence;
use netcore_runtime::world::{Change, WorldInternals};

use super::{ClientId, FIRST, Sim};

/// How much virtual time [`Sim::settle`] allows.
const SETTLE_WITHIN: Duration = Duration::from_secs(600);
/// How long it waits for unreliable calls alone, and for how many one-way trips beyond that.
const UNRELIABLE_WAIT: Duration = Duration::from_secs(2);
const UNRELIABLE_TRIPS: u32 = 4;

impl Sim {
    /// Steps until joins, travels and closes are done, and every change and call is delivered. It does not
    /// wait for writes that dormancy holds, nor for the end of a grace time.
    ///
    /// Unreliable calls may never stop, as when a client sends its input in every frame. Once
    /// nothing else has been under way for two seconds and two round trips, it returns.
    ///
    /// # Panics
    /// With what is pending, if that takes over ten virtual minutes, as when an actor never stops
    /// changing. Use [`run_for`](Self::run_for) in such a game.
    #[track_caller]
    pub fn settle(&mut self) {
        let clocks = self.machines.iter().map(|(_, clock)| clock);
        let round = clocks.filter_map(|clock| clock.period).fold(Self::FRAME, Duration::max);
        let trips = self.net.sites.iter().map(|site| site.wire.link.longest_trip());
        let trips = trips.max().unwrap_or_default().saturating_mul(UNRELIABLE_TRIPS);
        let patience = UNRELIABLE_WAIT.saturating_add(trips);

        let deadline = self.now + SETTLE_WITHIN;
        let mut last_busy = self.now;
        let mut was_quiet = false;
        loop {
            self.run_for(round);
            let pending = self.pending();
            let is_quiet = pending.is_none() && !self.has_unreliable_in_flight();
            match pending {
                Some(pending) if self.now >= deadline => self.give_up(&pending),
                Some(_) => last_busy = self.now,
                // Two quiet frames of each machine, as the first may leave work for the second.
                None if is_quiet && was_quiet => return,
                None if self.now - last_busy >= patience => return,
                None => {}
            }
            was_quiet = is_quiet;
        }
    }

    /// Steps until `is_done` says yes, which it is asked before each step.
    ///
    /// # Panics
    /// If that takes over ten virtual minutes.
    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let deadline = self.now + SETTLE_WITHIN;
        while !is_done(self) {
            assert!(self.now < deadline, "`run_until` waited {SETTLE_WITHIN:?} in vain");
            self.step();
        }
    }

    #[track_caller]
    fn give_up(&mut self, pending: &str) -> ! {
        self.machines[FIRST].0.world_mut().restart_feed();
        self.run_for(Duration::from_secs(2));
        let world = self.server();
        let restless = world.drain_changes().into_iter().find_map(|change| match change {
            Change::Changed(id) | Change::Spawned(id) if world.replicates(id) => {
                Some(format!(", and {}{id} keeps changing", world.type_of(id)?.name()))
            }
            _ => None,
        });
        panic!(
            "not settled after {SETTLE_WITHIN:?} (seed {}): {pending}{}. In a game that never \
             rests, use `run_for`",
            self.seed,
            restless.unwrap_or_default()
        )
    }

    fn has_unreliable_in_flight(&self) -> bool {
        self.machines.iter().any(|(machine, _)| machine.has_unreliable_in_flight())
    }

    /// Something that [`settle`](Self::settle) would wait for, other than an unreliable call, in
    /// words. It lets a test that checks each step wait in a loop of its own.
    pub fn pending(&self) -> Option<String> {
        let on_machine = self
            .machines
            .iter()
            .enumerate()
            .find_map(|(index, (machine, _))| Some((index, machine.pending()?)));
        let half_closed = || Some((self.net.half_closed()?, "only one side has closed".to_owned()));
        let (machine, what) = on_machine.or_else(half_closed)?;
        Some(match ClientId::of(machine) {
            Some(client) => format!("{client:?}: {what}"),
            None => format!("the server: {what}"),
        })
    }

    /// Checks that each connected client has exactly the actors, subobjects, owners, roles and
    /// values that it should. Call [`settle`](Self::settle) first.
    ///
    /// # Panics
    /// With the first actor and field that differ, and both values.
    #[track_caller]
    pub fn assert_converged(&self) {
        let is_connected = |&id: &ClientId| {
            !self.client_ref(id).is_server() && self.disconnect_reason(id).is_none()
        };
        for client in (0..self.machines.len()).filter_map(ClientId::of).filter(is_connected) {
            if let Err(divergence) = self.check_converged(client) {
                panic!("{client:?} has not converged (seed {}): {divergence}", self.seed);
            }
        }
    }

    /// As [`assert_converged`](Self::assert_converged), for one client and without the panic.
    ///
    /// # Errors
    /// The first difference.
    pub fn check_converged(&self, client: ClientId) -> Result<(), Divergence> {
        match (self.server_of(client), self.machines[client.machine()].0.client()) {
            (Some((server, connection)), Some(client)) => server.compare(Some(connection), client),
            _ => Err(Divergence::not_joined()),
        }
    }
}
