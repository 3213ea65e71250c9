//! Runs a simulation's machines, each at its own pace.

use std::time::Duration;

use super::{ClientId, FIRST, Sim};
use crate::movement::ReplayEveryTick;

impl Sim {
    /// Runs one frame on the server, and then one on each client.
    pub fn step(&mut self) {
        self.step_by(Self::FRAME);
    }

    /// As [`step`](Self::step), with a frame of another length.
    pub fn step_by(&mut self, dt: Duration) {
        self.step_observed(dt, |_, frame| frame());
    }

    /// As [`step_by`](Self::step_by), but each machine's frame is handed to `observe`, which must
    /// run it: to time it, or to enter a logging span. The server is `None`.
    pub fn step_observed(
        &mut self,
        dt: Duration,
        mut observe: impl FnMut(Option<ClientId>, &mut dyn FnMut()),
    ) {
        let start = self.now;
        let end = self.now + dt;
        self.schedule.clear();
        for (index, (_, clock)) in self.machines.iter().enumerate() {
            self.schedule.extend(clock.frames(start, end).map(|time| (time, index)));
        }
        self.schedule.sort_unstable();
        for &(now, index) in &self.schedule {
            let (machine, clock) = &mut self.machines[index];
            let net = &mut self.net;
            net.acting = index;
            if self.replays_every_tick {
                machine.world_mut().insert_resource(ReplayEveryTick);
            }
            observe(ClientId::of(index), &mut || {
                machine.receive(net, now);
                machine.update(clock.advance(now));
                machine.send(net, now);
            });
        }
        self.session_service.advance(dt);
        self.now = end;
    }

    /// Steps until this much virtual time has passed.
    pub fn run_for(&mut self, duration: Duration) {
        let end = self.now + duration;
        while self.now < end {
            self.step();
        }
    }

    /// From now on, each client that predicts runs all its unconfirmed ticks again in every frame, as a
    /// rollback would.
    ///
    /// A step then panics, with the tick, the actor, the field and both values, if a tick gives another
    /// result than before. That finds a [`simulate`](crate::Game::simulate) or a
    /// [`Predict::step`](crate::Predict::step) which depends on something that is not rolled back.
    pub fn replay_every_tick(&mut self) {
        self.replays_every_tick = true;
    }

    /// Stops or resumes a client's frames, as a hitch or a debugger would. Its packets wait for it.
    pub fn set_stalled(&mut self, client: ClientId, stalled: bool) {
        self.machines[client.machine()].1.is_stalled = stalled;
    }

    /// Gives the server a frame rate of its own, in place of one frame a step.
    #[track_caller]
    pub fn set_server_rate(&mut self, hz: u32) {
        self.machines[FIRST].1.period = Some(period_of(hz));
    }

    /// Gives a client a frame rate of its own, in place of one frame a step.
    #[track_caller]
    pub fn set_client_rate(&mut self, client: ClientId, hz: u32) {
        self.machines[client.machine()].1.period = Some(period_of(hz));
    }
}

#[track_caller]
fn period_of(hz: u32) -> Duration {
    assert!((1..=10_000).contains(&hz), "a frame rate is from 1 to 10,000, not {hz}");
    Duration::from_secs(1) / hz
}
