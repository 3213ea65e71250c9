//! Keeps each predicted actor's [`PredictionStamp`] current.
//!
//! The stamp's tick moves on only when there is something to say, so an actor at rest costs nothing:
//!
//! - Its predicted fields have changed.
//! - They changed in the send before, and now have not. A client may have predicted that they go on.
//! - A client that predicts a change has asked, as it has heard of none.

use std::time::Duration;

use netcore_runtime::interest::{fields_switched_off, owner_gets_changes};
use netcore_runtime::schema::Cond;
use netcore_runtime::wire::{NetRef, PackedBytes};
use netcore_runtime::world::{ObjectHandle, PredictionView, World};

use crate::movement::prediction::Rules;
use crate::movement::prediction::members::{Driver, Member, Side};
use crate::movement::prediction::predict::HiddenState;
use crate::movement::prediction::simulation::Simulation;
use crate::movement::prediction::stamp::{PredictionStamp, Predictors};
use crate::movement::prediction::time::TickNumber;

/// Clients blend out of a prediction, and are sent its ticks for this long after they are to stop.
const SHARED_AFTERWARDS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Stamping {
    /// The predicted fields have changed since the last send.
    pub(super) has_changed: bool,
    /// The last stamp was for a change.
    was_changing: bool,
    is_doubted: bool,
    /// Until this tick, clients that do not own the actor are sent the stamp's tick.
    shared_until: TickNumber,
    /// Whether they are at present. `None` before the stamp's conditions are set.
    is_shared: Option<bool>,
    pub(super) relays_input: bool,
}

impl Stamping {
    /// A client can ask only about what it may predict.
    pub(super) fn note_doubt(&mut self, is_owner: bool) {
        self.is_doubted |= is_owner || self.is_shared == Some(true);
    }

    /// Whether the stamp, which is for the tick `stamped`, is to move on to `done`.
    fn take_is_due(&mut self, stamped: TickNumber, done: TickNumber) -> bool {
        let is_due = self.has_changed || (done > stamped && (self.was_changing || self.is_doubted));
        if is_due {
            self.was_changing = std::mem::take(&mut self.has_changed);
            self.is_doubted = false;
        }
        is_due
    }
}

pub(super) fn predictors_of(
    view: PredictionView<'_>,
    rules: &Rules,
    actor: ObjectHandle,
) -> Predictors {
    match rules.is_platform_type(view.type_id(actor)) {
        true => Predictors::Everyone,
        false => Predictors::of(view.settings(actor).predictors()),
    }
}

impl Simulation {
    pub(in crate::movement::prediction) fn before_send(&mut self, world: &mut World) {
        self.update_members(world);
        self.take_in_writes(world);
        let shared_until = self.newest.plus(self.tick.count_in(SHARED_AFTERWARDS));
        for member in self.members.iter_mut() {
            let predictors = predictors_of(PredictionView::of(world), &self.rules, member.actor);
            let Side::Original(original) = &mut member.side else { continue };
            if predictors.is_beyond_owner() {
                original.stamping.shared_until = shared_until;
            }
            let is_shared = original.stamping.shared_until > self.newest;
            if member.stamp.is_none()
                && (is_shared || world.owning_connection(member.actor.id()).is_some())
            {
                add_stamp(world, member);
            }
            set_audience(world, &self.rules, member, is_shared);
            write_stamp(world, &self.rules, member, predictors);
        }
        self.answer_clients(world);
    }

    /// The stamp of one of a server's actors, which gets one if it lacks it.
    pub(in crate::movement::prediction) fn ensure_stamp(
        &mut self,
        world: &mut World,
        actor: ObjectHandle,
    ) -> Option<NetRef<PredictionStamp>> {
        let actor = actor.id();
        world.replicates(actor).then(|| {
            world
                .subobject(actor)
                .unwrap_or_else(|| world.add_subobject(actor, PredictionStamp::default()))
        })
    }

    /// Makes sure that the clients which may have predicted a tick's spawn hear of it in order.
    pub(in crate::movement::prediction) fn announce_spawn(
        &mut self,
        world: &mut World,
        actor: ObjectHandle,
    ) {
        let view = PredictionView::of(world);
        let Some(actor) = view.refresh(actor) else { return };
        let is_shared = predictors_of(view, &self.rules, actor).is_beyond_owner();
        if !is_shared && world.owning_connection(actor.id()).is_none() {
            return;
        }
        match self.ensure_stamp(world, actor) {
            Some(stamp) if is_shared => _ = world.rpc(stamp).spawned(),
            Some(stamp) => _ = world.rpc(stamp).spawned_for_owner(),
            None => {}
        }
    }

    /// The actor's last state may still be sent, and must not pass for that of an earlier tick.
    pub(in crate::movement::prediction) fn stamp_destruction(
        &mut self,
        world: &mut World,
        object: ObjectHandle,
        tick: TickNumber,
    ) {
        let is_actor = PredictionView::of(world).actor_of(object).id() == object.id();
        let stamp = world.subobject::<PredictionStamp>(object.id()).filter(|_| is_actor);
        if let Some(mut stamp) = stamp.and_then(|stamp| world.get_mut(stamp)) {
            stamp.set_tick(tick);
            stamp.set_is_destroyed(true);
        }
    }
}

fn add_stamp(world: &mut World, member: &mut Member) {
    if world.replicates(member.actor.id())
        && world.net_mode() != netcore_runtime::world::NetMode::Standalone
    {
        let stamp = world.add_subobject(member.actor.id(), PredictionStamp::default());
        member.stamp = PredictionView::of(world).find(stamp.id());
    }
}

/// Keeps the stamp's tick and input from the clients that cannot predict the actor.
fn set_audience(world: &mut World, rules: &Rules, member: &mut Member, is_shared: bool) {
    let (Some(stamp), Side::Original(original)) = (member.stamp, &mut member.side) else { return };
    if original.stamping.is_shared.replace(is_shared) == Some(is_shared) {
        return;
    }
    original.stamping.has_changed = true;
    let cond = if is_shared { Cond::SkipReplay } else { Cond::OwnerOnly };
    world.set_field_condition(stamp.id(), PredictionStamp::TICK_FIELD, cond);
    world.set_field_condition(stamp.id(), PredictionStamp::HELD_INPUT_FIELD, cond);
    // Effects are calls on the stamp, which every client and every replay must then have.
    if rules.effects.is_empty() {
        world.set_subobject_condition(stamp.id(), cond);
    }
}

fn write_stamp(world: &mut World, rules: &Rules, member: &mut Member, predictors: Predictors) {
    let Some((id, stamp)) = member.stamp.zip(member.stamp(world)) else { return };
    let Side::Original(original) = &mut member.side else { return };
    let pawn = member.pawn.as_deref();
    let is_remote = pawn.is_some_and(|pawn| matches!(pawn.driver, Driver::Remote(_)));
    let has_remote_owner = || world.owning_connection(member.actor.id()).is_some();
    let stamping = &mut original.stamping;
    stamping.relays_input =
        pawn.is_some() && (stamping.is_shared == Some(true) || (!is_remote && has_remote_owner()));

    let held_input =
        pawn.filter(|_| stamping.relays_input).map_or(&[][..], |pawn| &pawn.held.guess);
    let switched_off =
        [false, true].map(|owned| fields_switched_off(world, member.actor, owned).0).into();
    stamping.has_changed |= stamp.predictors != predictors
        || stamp.switched_off != switched_off
        || *stamp.held_input != *held_input;
    if !stamping.take_is_due(stamp.tick, original.done) {
        return;
    }

    PredictionView::of(world).warn_if_held_back(member.actor);

    let stepping =
        pawn.filter(|_| is_remote).and_then(|pawn| rules.pawns[pawn.kind].stepping.as_ref());
    let hidden_state = stepping.map_or_else(PackedBytes::new, |stepping| {
        let owner_gets_field = owner_gets_changes(world, member.actor.id(), stepping.field.key);
        let hidden =
            HiddenState { pawn: member.actor, format: stepping.field.format, owner_gets_field };
        (stepping.hidden_state)(world, hidden)
    });
    if let Some(mut stamp) = world.get_mut(id.id().cast::<PredictionStamp>()) {
        *stamp = PredictionStamp {
            predictors,
            tick: original.done,
            held_input: PackedBytes::from_slice(held_input),
            switched_off,
            is_destroyed: false,
            hidden_state,
        };
    }
}
