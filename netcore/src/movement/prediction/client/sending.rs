//! What a client sends at the end of a frame's ticks.

use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::{PredictionView, StateKind, World};
use smallvec::SmallVec;

use crate::movement::prediction::channel::InputChannel;
use crate::movement::prediction::members::{Driver, Member};
use crate::movement::prediction::messages::{ClientStatus, MAX_DOUBTED};
use crate::movement::prediction::simulation::Simulation;
use crate::movement::prediction::time::TickNumber;

/// While no ticks run, the status is sent again this often, so that the server goes on answering.
const RESEND_EVERY: Duration = Duration::from_millis(50);

/// An actor whose stamp is this close to the newest tick that is heard of is being updated.
const FRESH_WITHIN: Duration = Duration::from_millis(50);

impl Simulation {
    /// The frame's ticks are those after `before`.
    pub(super) fn send_inputs(&mut self, world: &mut World, before: TickNumber, dt: Duration) {
        let Some(pace) = &mut self.client.pace else { return };
        let new = self.newest.since(before);
        self.client.unsent_for = self.client.unsent_for.saturating_add(dt);
        if new == 0 && self.client.unsent_for < RESEND_EVERY.max(self.tick.0 * 2) {
            return;
        }
        let Some(channel) = InputChannel::of_client(world) else { return };
        self.client.unsent_for = Duration::ZERO;
        if new > 0 {
            pace.note_sent(before.next());
        }

        let mut status = Some(ClientStatus {
            newest: self.newest,
            new_ticks: u8::try_from(new).unwrap_or(u8::MAX),
            doubted: self.take_doubted(world),
            awaits: self.awaited_tick(),
        });
        let done = self.client.inputs_done;
        for member in self.members.iter() {
            if let Some(Driver::Autonomous(log)) = member.pawn.as_ref().map(|pawn| &pawn.driver) {
                world
                    .rpc(channel)
                    .submit(status.take(), Some(log.batch(member.actor.id(), done, new)));
            }
        }
        if status.is_some() {
            world.rpc(channel).submit(status, None);
        }
    }

    /// The actors whose turn it is to be asked about.
    fn take_doubted(&mut self, world: &World) -> SmallVec<[NetId; MAX_DOUBTED]> {
        let view = PredictionView::of(world);
        let fresh = self.client.heard.minus(self.tick.count_in(FRESH_WITHIN));
        let is_doubted = |member: &&Member| {
            let Some(copy) = member.predicted().filter(|copy| copy.is_from_server()) else {
                return false;
            };
            let has_changed = || {
                member.objects.iter().any(|object| {
                    let states = [object.history.at(self.newest), &object.server_state];
                    view.differences(object.handle, StateKind::Predicted, states).meets(object.sent)
                })
            };
            copy.stamped < fresh && (copy.destroyed_at.is_some() || has_changed())
        };
        let doubted = self.members.iter().filter(is_doubted).map(|member| member.actor.id());
        let count = doubted.clone().count();
        let skipped = self.client.doubts_sent.checked_rem(count).unwrap_or(0);
        self.client.doubts_sent = skipped + MAX_DOUBTED;
        doubted.cycle().skip(skipped).take(count.min(MAX_DOUBTED)).collect()
    }

    /// The tick that the server must have run for each predicted spawn and effect to have its verdict.
    fn awaited_tick(&self) -> Option<TickNumber> {
        let unconfirmed =
            self.members.iter().filter_map(Member::predicted).filter(|it| !it.is_from_server());
        let spawns = unconfirmed.filter_map(|copy| Some(copy.spawn.as_ref()?.tick));
        spawns.chain(self.client.effects.awaits(self.tick)).max()
    }
}
