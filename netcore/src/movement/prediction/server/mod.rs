//! The ticks of the machine that has the originals. Their fields are the truth, so game code may write to
//! them at any time.
//!
//! | File | Subject |
//! |---|---|
//! | `driving` | Remote players' inputs, and the waiting for late ones |
//! | `stamping` | Telling clients for which tick an actor's state holds |
//! | `clients` | Telling each client how its clock stands |
//! | `host_view` | What a listen server draws of a remote player's pawn |

mod clients;
mod driving;
mod host_view;
mod stamping;

use std::collections::BTreeMap;
use std::time::Duration;

use netcore_runtime::schema::FieldMask;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{
    ConnectionId, PredictionAccess, PredictionView, StateKind, World, WorldInternals,
};

use self::clients::RemoteClient;
pub(super) use self::driving::RemoteDriver;
use self::host_view::HostView;
use self::stamping::Stamping;
use super::Rules;
use super::members::{Driver, Member, Side};
use super::simulation::{Pass, Simulation, TickRules, TickRun};
use super::stamp::Predictors;
use super::time::{LONGEST_FRAME, TickNumber};
use crate::movement::ticked::{DrawFrame, visit_ticked};

#[derive(Default)]
pub(super) struct ServerSide {
    clients: BTreeMap<ConnectionId, RemoteClient>,
}

/// What is kept for an actor that this machine has the original of.
pub(super) struct Original {
    /// The tick for which its state holds. A `Predict` that waits for an input falls behind.
    done: TickNumber,
    stamping: Stamping,
    /// `Some` while it is drawn later than the rest.
    host_view: Option<HostView>,
}

impl Original {
    pub(super) fn new(done: TickNumber) -> Self {
        Self { done, stamping: Stamping::default(), host_view: None }
    }

    /// Whether clients that do not drive the pawn are told what its player holds.
    pub(super) fn is_input_relayed(&self) -> bool {
        self.stamping.relays_input
    }
}

/// Who has made a change to an original.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Writer {
    Tick,
    GameCode,
}

impl Simulation {
    pub(super) fn run_server_frame(&mut self, world: &mut World, dt: Duration) {
        self.update_members(world);
        self.take_in_writes(world);
        self.follow_drivers(world, dt);

        let present = world.elapsed();
        let due = self.tick.covering(present);
        let is_due = self.newest < due;
        self.newest = self.newest.max(due.minus(self.tick.count_in(LONGEST_FRAME)));
        for number in self.newest.up_to(due) {
            self.run_tick(world, TickRun { number, pass: Pass::First });
        }
        if !is_due && !dt.is_zero() && self.has_inputs_for(due.next()) {
            self.run_early_tick(world, due);
        }
        self.run_late_steps(world);
        self.announce(world);
        self.watch_clients(dt);

        if TickRules::of(&self.rules, self.tick, world).is_drawn {
            self.draw_originals(world, present, dt);
            self.draw_riders(world, present, dt);
        }
    }

    /// Rounds what the tick has written to the originals.
    pub(super) fn record_originals(
        &mut self,
        world: &mut World,
        rules: TickRules<'_>,
        tick: TickNumber,
    ) {
        for member in self.members.iter_mut() {
            let may_wait = rules.may_wait(member);
            let Side::Original(original) = &mut member.side else { continue };
            if !may_wait {
                original.done = tick;
            }
            let done = original.done;
            round_original(world, rules, member, &mut self.words, Writer::Tick);
            rules.add_samples(world, member, done);
        }
    }

    /// Rounds what game code has written to the originals outside of a tick, and draws that at once.
    pub(super) fn take_in_writes(&mut self, world: &mut World) {
        let rules = TickRules::of(&self.rules, self.tick, world);
        for member in self.members.iter_mut() {
            round_original(world, rules, member, &mut self.words, Writer::GameCode);
        }
    }

    pub(super) fn draw_originals(&mut self, world: &mut World, present: Duration, dt: Duration) {
        self.take_in_writes(world);
        let present = present.as_secs_f64();
        for member in self.members.iter_mut() {
            let Side::Original(original) = &mut member.side else { continue };
            let newest = self.tick.time_of(original.done).as_secs_f64();
            let is_remote =
                member.pawn.as_ref().is_some_and(|it| matches!(it.driver, Driver::Remote(_)));
            let time = original
                .host_view
                .as_mut()
                .map_or(present, |view| view.advance(present, newest, dt));
            original.host_view.take_if(|_| !is_remote && time >= present);
            let frame = DrawFrame { time, glide_step: 1.0, weight: 1.0, trusted_until: present };
            for object in &member.objects {
                visit_ticked(world, object.handle, |field, _| field.draw(frame));
                PredictionAccess::of(world).mark(object.handle);
            }
        }
    }
}

fn round_original(
    world: &mut World,
    rules: TickRules<'_>,
    member: &mut Member,
    words: &mut Vec<u64>,
    writer: Writer,
) {
    let Side::Original(original) = &mut member.side else { return };
    for object in &mut member.objects {
        if !PredictionView::of(world).is_marked(object.handle) && !object.server_state.is_empty() {
            continue;
        }
        words.clear();
        rules.round_and_save(world, member.pawn.as_deref(), object.handle, words);
        if *words == object.server_state {
            continue;
        }
        let states = [&words[..], &object.server_state];
        let changed =
            PredictionView::of(world).differences(object.handle, StateKind::Predicted, states);
        if writer == Writer::GameCode && changed != FieldMask::NONE {
            visit_ticked(world, object.handle, |field, mask| {
                if changed.meets(mask) {
                    field.jump_to_value();
                }
            });
        }
        object.server_state.clone_from(words);
        original.stamping.has_changed = true;
    }
}

/// On a server, whether the client of a player predicts an actor, as far as the server can tell.
pub(in crate::movement) fn is_predicted_for(world: &World, actor: NetId, player: NetId) -> bool {
    let view = PredictionView::of(world);
    let Some((rules, actor)) = Rules::of(world).zip(view.find(actor)) else { return false };
    if !view.subtree(actor).any(|object| view.has_state(object, StateKind::Predicted)) {
        return false;
    }
    let is_owner = world.player_controller_of(actor.id()).is_some()
        && world.owning_connection(actor.id()) == world.owning_connection(player);
    match stamping::predictors_of(view, &rules, actor) {
        Predictors::Owner => is_owner,
        Predictors::Everyone => true,
        Predictors::Within(distance) => {
            let pawn = world.pawn_of(player).and_then(|pawn| world.location(pawn));
            is_owner
                || pawn.zip(view.location(actor)).is_some_and(|(a, b)| a.distance(b) <= distance)
        }
        Predictors::Nobody => false,
    }
}
