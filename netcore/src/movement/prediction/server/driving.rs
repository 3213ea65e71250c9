//! Runs remote players' inputs.
//!
//! A shared tick cannot wait for one player, so a late input is guessed. The steps of a `Predict` concern
//! only their pawn, so those do wait, and run as soon as their inputs have come.

use netcore_runtime::wire::PackedBytes;
use std::time::Duration;

use netcore_runtime::world::{
    ConnectionId, DisconnectReason, NetRole, PredictionView, World, WorldInternals,
};

use super::{HostView, Writer, round_original};
use crate::movement::prediction::input::{HeldInput, InputQueue, Queued, TickInput, carry_presses};
use crate::movement::prediction::members::{Driver, Member, Side};
use crate::movement::prediction::messages::InputBatch;
use crate::movement::prediction::simulation::{Pass, Simulation, TickRules, TickRun};
use crate::movement::prediction::time::{LONGEST_FRAME, TickNumber};

/// How long a `Predict` waits for an input, before it steps without. No guess is repeated for longer.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// For this long after a pawn has changed hands, it waits longer. The pawn has to reach its client first,
/// which may then have to find its place in time.
const SETTLING_TIME: Duration = Duration::from_secs(4);
const LONGEST_FIRST_WAIT: Duration = Duration::from_secs(2);
/// Inputs for ticks that lie further ahead are dropped.
const LONGEST_LEAD: Duration = Duration::from_secs(3);

pub(in crate::movement::prediction) struct RemoteDriver {
    pub(super) queue: InputQueue,
    /// The tick after which it took over.
    since: TickNumber,
    /// The last tick that had a real input.
    last_input: TickNumber,
    /// The presses of a `Predict` whose steps ran after `simulate` had passed their ticks.
    late_presses: Option<PackedBytes>,
    /// New inputs have come since the last frame.
    has_new_inputs: bool,
}

impl Simulation {
    pub(in crate::movement::prediction) fn receive_inputs(
        &mut self,
        world: &mut World,
        sender: ConnectionId,
        batch: &InputBatch,
    ) {
        let view = PredictionView::of(world);
        let member = view.find(batch.pawn).and_then(|pawn| self.members.get_mut(view, pawn));
        let Some(Member { pawn: Some(pawn), side: Side::Original(original), .. }) = member else {
            return;
        };
        let Driver::Remote(remote) = &mut pawn.driver else { return };
        if remote.queue.connection != sender {
            return;
        }
        let kind = &self.rules.pawns[pawn.kind];
        if !batch.runs.iter().all(|run| (kind.is_honest)(&run.input)) {
            let why = format!("an input of {} holds NaN or infinity", kind.name);
            return world.disconnect(sender, DisconnectReason::Protocol(why));
        }
        let open = original.done.next()..=self.newest.plus(self.tick.count_in(LONGEST_LEAD));
        remote.has_new_inputs |= remote.queue.receive(batch, kind, self.tick, open);
    }

    /// Notes which pawns have changed hands.
    pub(super) fn follow_drivers(&mut self, world: &World, dt: Duration) {
        let rules = TickRules::of(&self.rules, self.tick, world);
        for member in self.members.iter_mut() {
            let Member { actor, pawn: Some(pawn), side: Side::Original(original), .. } = member
            else {
                continue;
            };
            let is_remote = world.remote_role(actor.id()) == NetRole::AutonomousProxy;
            let connection = is_remote.then(|| world.owning_connection(actor.id())).flatten();
            if let Driver::Remote(remote) = &mut pawn.driver
                && Some(remote.queue.connection) == connection
            {
                let has_new_inputs = std::mem::take(&mut remote.has_new_inputs);
                if let Some(view) = &mut original.host_view {
                    view.watch_arrivals(dt, has_new_inputs);
                }
                continue;
            }
            if connection.is_none() && matches!(pawn.driver, Driver::Local) {
                continue;
            }

            original.done = self.newest;
            original.stamping.has_changed = true;
            pawn.held = HeldInput::default();
            pawn.driver = connection.map_or(Driver::Local, |connection| {
                let queue = InputQueue::new(connection, self.newest);
                Driver::Remote(Box::new(RemoteDriver {
                    queue,
                    since: self.newest,
                    last_input: self.newest,
                    late_presses: None,
                    has_new_inputs: false,
                }))
            });
            let may_wait = is_remote && rules.rules.pawns[pawn.kind].stepping.is_some();
            if rules.is_drawn && (may_wait || original.host_view.is_some()) {
                let expects_gaps = may_wait && !rules.rules.is_shared();
                original.host_view =
                    Some(HostView::after(original.host_view.take(), self.tick, expects_gaps));
            }
        }
    }

    /// Whether no input would have to be guessed in `tick`.
    pub(super) fn has_inputs_for(&self, tick: TickNumber) -> bool {
        let mut drivers =
            self.members.iter().filter_map(|member| Some(&member.pawn.as_ref()?.driver));
        !self.rules.is_shared()
            || drivers.all(|driver| match driver {
                Driver::Remote(remote) => remote.queue.has_input_for(tick),
                _ => true,
            })
    }

    /// Runs the steps whose inputs have come late, in a frame that may have had no tick.
    pub(super) fn run_late_steps(&mut self, world: &mut World) {
        let rules = TickRules::of(&self.rules, self.tick, world);
        for member in self.members.iter_mut().filter(|member| rules.may_wait(member)) {
            let Side::Original(original) = &member.side else { continue };
            let before = original.done;
            if before < self.newest {
                rules.run_due_steps(world, member, self.newest, self.newest, &mut self.words);
            }
            if let Side::Original(original) = &member.side
                && original.done > before
            {
                let done = original.done;
                round_original(world, rules, member, &mut self.words, Writer::Tick);
                rules.add_samples(world, member, done);
            }
        }
    }
}

impl TickRules<'_> {
    /// Whether it is a `Predict` that a remote player drives.
    pub(super) fn may_wait(self, member: &Member) -> bool {
        member.pawn.as_ref().is_some_and(|pawn| {
            matches!(pawn.driver, Driver::Remote(_))
                && self.rules.pawns[pawn.kind].stepping.is_some()
        })
    }

    /// Gives a remote player's pawn its input for `tick`. A `Predict` runs the steps that it can.
    pub(in crate::movement::prediction) fn drive_remote(
        self,
        world: &mut World,
        member: &mut Member,
        tick: TickNumber,
        words: &mut Vec<u64>,
    ) {
        if !self.may_wait(member) {
            return self.take_or_guess_input(member, tick);
        }

        self.run_due_steps(world, member, tick, tick.minus(1), words);
        if let Some(pawn) = &mut member.pawn
            && let Driver::Remote(remote) = &mut pawn.driver
            && let Some(late) = remote.late_presses.take()
        {
            pawn.input.bytes =
                carry_presses(&self.rules.pawns[pawn.kind], &late, &pawn.input.bytes);
        }
    }

    /// Runs the steps of a `Predict` up to `tick`, as far as it has inputs. `simulate` has run up to
    /// the tick `simulated`.
    fn run_due_steps(
        self,
        world: &mut World,
        member: &mut Member,
        tick: TickNumber,
        simulated: TickNumber,
        words: &mut Vec<u64>,
    ) {
        let mut unrecorded = None;
        while let Some(number) = self.take_next_step_input(member, tick) {
            // The caller records the last of these ticks.
            if let Some(earlier) = unrecorded.replace(number) {
                round_original(world, self, member, words, Writer::Tick);
                self.add_samples(world, member, earlier);
            }
            self.step_pawn(world, member, TickRun { number, pass: Pass::First }, words);
            if number <= simulated && self.rules.is_shared() {
                self.keep_late_presses(member);
            }
        }
    }

    fn keep_late_presses(self, member: &mut Member) {
        let Some(pawn) = &mut member.pawn else { return };
        let Driver::Remote(remote) = &mut pawn.driver else { return };
        let earlier = remote.late_presses.take().unwrap_or_default();
        let kind = &self.rules.pawns[pawn.kind];
        remote.late_presses = Some(carry_presses(kind, &earlier, &pawn.input.bytes));
    }

    fn take_or_guess_input(self, member: &mut Member, tick: TickNumber) {
        let Some(pawn) = &mut member.pawn else { return };
        let Driver::Remote(remote) = &mut pawn.driver else { return };
        let kind = &self.rules.pawns[pawn.kind];
        if let Queued::Input(input) = remote.queue.take(tick) {
            remote.last_input = tick;
            pawn.held.note(kind, &input.bytes, self.tick.0);
            pawn.input = input;
        } else {
            tracing::trace!(pawn = %member.actor.id(), tick = tick.0, "input guessed");
            if tick.since(remote.last_input) > self.tick.count_in(LONGEST_WAIT) {
                pawn.held = HeldInput::default();
            }
            pawn.input.bytes.clone_from(&pawn.held.guess);
        }
        if let Some(late) = remote.queue.take_late() {
            remote.last_input = tick;
            pawn.held.note(kind, &late, self.tick.0);
            pawn.input.bytes = carry_presses(kind, &late, &pawn.input.bytes);
        }
    }

    /// Gives a `Predict` the input of its next tick, and returns that tick. `None` if it has reached
    /// `newest`, or has to wait.
    fn take_next_step_input(self, member: &mut Member, newest: TickNumber) -> Option<TickNumber> {
        let Member { pawn: Some(pawn), side: Side::Original(original), .. } = member else {
            return None;
        };
        let Driver::Remote(remote) = &mut pawn.driver else { return None };
        let is_settling = newest.since(remote.since) < self.tick.count_in(SETTLING_TIME);
        let wait = if is_settling { LONGEST_FIRST_WAIT } else { LONGEST_WAIT };
        // After a hitch, the pawn does not make up for all the ticks that have no input.
        let earliest = newest.minus(self.tick.count_in(wait + LONGEST_FRAME));
        let tick =
            original.done.next().max(earliest.min(remote.queue.oldest().unwrap_or(earliest)));
        if tick > newest {
            return None;
        }
        pawn.input = match remote.queue.take(tick) {
            Queued::Input(input) => input,
            Queued::Missing if newest.since(tick) < self.tick.count_in(wait) => {
                // `simulate` may read the input meanwhile.
                pawn.input.bytes.clone_from(&pawn.held.guess);
                return None;
            }
            Queued::Missing | Queued::Skipped => TickInput::default(),
        };
        if original.is_input_relayed() || self.rules.is_shared() {
            pawn.held.note(&self.rules.pawns[pawn.kind], &pawn.input.bytes, self.tick.0);
        }
        original.done = tick;
        Some(tick)
    }
}
