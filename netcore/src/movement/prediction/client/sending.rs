//! What a client sends at the end of a frame's ticks.

use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::{PredictionView, StateKind, World};
use smallvec::SmallVec;

use crate::movement::prediction::channel::InputChannel;
use crate::movement::prediction::members::{Driver, Member, Side};
use crate::movement::prediction::messages::{ClientStatus, MAX_DOUBTED};
use crate::movement::prediction::simulation::Simulation;
use crate::movement::prediction::time::TickNumber;

/// While no ticks run, the status is sent again this often, so that the server goes on answering.
const RESEND_EVERY: Duration = Duration::from_millis(50);

/// An actor whose stamp is this close to the newest tick that is heard of is being updated.
const FRESH_WITHIN: Duration = Duration::from_millis(50);

/// The server sends an actor that it is asked about, unless this client's copy is frozen: kept out of view,
/// say, or held by dormancy. After this many answers, which take two seconds or more, it is taken to be.
const MAX_IGNORED_DOUBTS: u8 = 60;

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
        let newest = self.newest;
        let is_doubted = |member: &Member| {
            let Some(copy) = member.predicted().filter(|copy| copy.is_from_server()) else {
                return false;
            };
            let has_changed = || {
                member.objects.iter().any(|object| {
                    let states = [object.history.at(newest), &object.server_state];
                    view.differences(object.handle, StateKind::Predicted, states).meets(object.sent)
                })
            };
            copy.stamped < fresh
                && member.frozen_at.is_none()
                && (copy.destroyed_at.is_some() || has_changed())
        };
        if std::mem::take(&mut self.client.has_new_answer) {
            for member in self.members.iter_mut().filter(|member| is_doubted(member)) {
                note_ignored_doubt(member);
            }
        }

        let doubted =
            self.members.iter().filter(|member| is_doubted(member)).map(|member| member.actor.id());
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

fn note_ignored_doubt(member: &mut Member) {
    let Side::Predicted(copy) = &mut member.side else { return };
    copy.ignored_doubts += 1;
    if copy.ignored_doubts == MAX_IGNORED_DOUBTS {
        tracing::debug!(object = %member.actor.id(), "the server sends no updates of a predicted actor");
        member.frozen_at = Some(copy.stamped);
    }
}
