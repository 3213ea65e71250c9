//! What a tick spawns and destroys.
//!
//! Both ends give a spawn the same [`SpawnKey`]. The server sends it with the actor, and a client that has
//! an actor under that key makes it the copy. The same key tells a replay which actor it spawned before.

use netcore_runtime::schema::FieldMask;
use netcore_runtime::wire::{NetId, NetRef, SpawnKey};
use netcore_runtime::world::{
    Actor, EndPlay, NetRole, ObjectHandle, PredictionAccess, PredictionView, StateKind, World,
};
use std::any::TypeId;
use std::time::Duration;

use super::client::{PredictedCopy, PredictedSpawn, fail_check};
use super::members::{Member, Order, Side};
use super::simulation::{Pass, Simulation, TickRun};
use super::stamp::Predictors;
use super::time::TickNumber;
use crate::movement::ticked::visit_ticked;

/// The most predicted spawns that wait for the server. A further one appears when the server's does.
const MAX_UNCONFIRMED: usize = 4096;

/// A replay that spawns this much earlier or later than before takes over the actor that it had.
const SAME_WITHIN: Duration = Duration::from_millis(100);

/// Where a spawn comes from.
#[derive(Clone, Copy)]
struct SpawnSource {
    /// `None` if it is not on this machine.
    spawner: Option<ObjectHandle>,
    spawner_key: SpawnKey,
    /// That of the new actor.
    key: SpawnKey,
}

/// What the running tick has spawned.
#[derive(Default)]
pub(super) struct TickSpawns {
    /// Each spawner, with how many actors it has spawned. They ascend.
    counts: Vec<(SpawnKey, u32)>,
    /// The actors that this client is not to predict. They stand in until the end of the tick, so that
    /// `simulate` can use its reference.
    stand_ins: Vec<ObjectHandle>,
}

impl TickSpawns {
    fn next_key(&mut self, spawner: SpawnKey, run: TickRun, type_name: &str) -> SpawnKey {
        let at = self.counts.binary_search_by_key(&spawner, |&(key, _)| key).unwrap_or_else(|at| {
            self.counts.insert(at, (spawner, 0));
            at
        });
        let count = &mut self.counts[at].1;
        *count += 1;
        spawner.of_spawn(run.number.0, *count, type_name)
    }

    pub(super) fn end_tick(&mut self, world: &mut World) {
        self.counts.clear();
        for actor in self.stand_ins.drain(..) {
            if let Some(actor) = PredictionView::of(world).refresh(actor) {
                PredictionAccess::of(world).end_play(actor, EndPlay::Refused);
            }
        }
    }
}

/// Whether the actor is one that stands in for a spawn until the end of the tick.
pub(super) fn is_stand_in(view: PredictionView<'_>, actor: ObjectHandle) -> bool {
    view.is_unconfirmed(actor) && view.spawn_key(actor).is_none()
}

impl Simulation {
    #[track_caller]
    pub(super) fn spawn<T: Actor>(
        &mut self,
        world: &mut World,
        run: TickRun,
        spawner_id: NetId,
        value: T,
    ) -> NetRef<T> {
        let view = PredictionView::of(world);
        let spawner = view.find(spawner_id).map(|object| view.actor_of(object));
        let spawner_key = spawner.map_or(SpawnKey::of_id(spawner_id), |it| Order::of(view, it).key);
        let key = self.spawns.next_key(spawner_key, run, T::NAME);
        let is_original =
            spawner.map_or(world.is_server(), |it| view.role(it) == NetRole::Authority);

        let source = SpawnSource { spawner, spawner_key, key };

        let actor = if is_original && !run.pass.is_replay() {
            self.spawn_original(world, value, source)
        } else if let Some(actor) = self.find_earlier_spawn::<T>(world, run, source) {
            self.spawn_again(world, run, actor, &value);
            actor
        } else if !is_original && self.is_to_predict::<T>(world, run, source) {
            self.spawn_predicted(world, run, value, source)
        } else {
            let actor = PredictionAccess::of(world).spawn(value, spawner, None);
            self.spawns.stand_ins.push(actor);
            actor
        };
        actor.id().cast()
    }

    #[track_caller]
    fn spawn_original<T: Actor>(
        &mut self,
        world: &mut World,
        value: T,
        source: SpawnSource,
    ) -> ObjectHandle {
        let actor = PredictionAccess::of(world).spawn(value, source.spawner, Some(source.key));
        PredictionAccess::of(world).begin_play(actor);
        if world.is_server() {
            self.announce_spawn(world, actor);
        }
        self.admit_new_members(world);
        actor
    }

    /// The actor that stands for this spawn already: the one with its key, or else one that the spawner
    /// made at nearly the same time before a rollback, and has not made again.
    fn find_earlier_spawn<T: Actor>(
        &mut self,
        world: &mut World,
        run: TickRun,
        source: SpawnSource,
    ) -> Option<ObjectHandle> {
        let view = PredictionView::of(world);
        if let Some(actor) = view.find_spawn(source.key) {
            // The instances of a generic type share a name, and so can share a key.
            return view.find(actor.id()).filter(|&it| view.type_id(it) == TypeId::of::<T>());
        }
        if self.client.unconfirmed_spawns == 0 || !self.client.may_spawn(run.number, source.key) {
            return None;
        }
        let margin = self.tick.count_in(SAME_WITHIN);
        let is_near = |spawn: &PredictedSpawn| {
            spawn.spawner == source.spawner_key && spawn.tick.0.abs_diff(run.number.0) <= margin
        };
        let is_spare = |copy: &PredictedCopy| {
            copy.since == TickNumber::NEVER
                && !copy.is_from_server()
                && copy.spawn.as_ref().is_some_and(is_near)
        };
        let member = self.members.iter_mut().find(|member| {
            member.predicted().is_some_and(is_spare)
                && view
                    .refresh(member.actor)
                    .is_some_and(|it| view.type_id(it) == TypeId::of::<T>())
        })?;
        let actor = member.actor;
        PredictionAccess::of(world).set_spawn_key(actor, source.key);
        let order = Order::of(PredictionView::of(world), actor);
        self.client.effects.change_source(std::mem::replace(&mut member.order, order), order);
        member.predicted_mut()?.spawn.as_mut()?.tick = run.number;
        self.members.note_reordering();
        Some(actor)
    }

    fn is_to_predict<T: Actor>(&self, world: &World, run: TickRun, source: SpawnSource) -> bool {
        let SpawnSource { spawner, key, .. } = source;
        let view = PredictionView::of(world);
        let is_wanted = match Predictors::of(T::settings().predictors()) {
            Predictors::Owner => spawner.is_some_and(|spawner| view.is_locally_owned(spawner)),
            // It starts near its spawner, which this client simulates.
            Predictors::Everyone | Predictors::Within(_) => true,
            Predictors::Nobody => false,
        };
        is_wanted
            && !spawner.is_some_and(|spawner| is_stand_in(view, spawner))
            && view.find_spawn(key).is_none()
            && self.client.may_spawn(run.number, key)
            && self.client.unconfirmed_spawns < MAX_UNCONFIRMED
    }

    #[track_caller]
    fn spawn_predicted<T: Actor>(
        &mut self,
        world: &mut World,
        run: TickRun,
        value: T,
        source: SpawnSource,
    ) -> ObjectHandle {
        if run.pass == Pass::Check {
            fail_check(run.number, format_args!("it spawned a {} only the second time", T::NAME));
        }
        let mut given = Vec::new();
        PredictionView::of(world).save_value(&value, &mut given);
        let actor = PredictionAccess::of(world).spawn(value, source.spawner, Some(source.key));
        let mut member = Member::new(PredictionView::of(world), &self.rules, actor, self.newest);
        for object in &member.objects {
            visit_ticked(world, object.handle, |field, _| field.start_predicting(false));
        }

        // `begin_play` runs only this once, so its calls must go out even if the tick is a replay.
        let was_replaying = PredictionAccess::of(world).set_replaying(false);
        PredictionAccess::of(world).begin_play(actor);
        PredictionAccess::of(world).set_replaying(was_replaying);

        let view = PredictionView::of(world);
        let begun = member.objects.iter().map(|object| {
            let mut state = Vec::new();
            view.save(object.handle, StateKind::Predicted, &mut state);
            (object.handle, state)
        });
        let spawn = PredictedSpawn {
            tick: run.number,
            spawner: source.spawner_key,
            given,
            begun: begun.collect(),
        };
        member.side = Side::Predicted(PredictedCopy::of_spawn(spawn));
        member.is_active = true;
        self.members.push(member);
        self.client.unconfirmed_spawns += 1;
        tracing::trace!(object = %actor.id(), tick = run.number.0, "spawn predicted");
        actor
    }

    /// Brings back an actor that an earlier run of this tick has spawned, here or on the server.
    fn spawn_again<T: Actor>(
        &mut self,
        world: &mut World,
        run: TickRun,
        actor: ObjectHandle,
        value: &T,
    ) {
        let view = PredictionView::of(world);
        let Some(member) = self.members.get_mut(view, actor).filter(|member| !member.is_active)
        else {
            return;
        };
        let Side::Predicted(copy) = &mut member.side else { return };
        self.words.clear();
        view.save_value(value, &mut self.words);
        copy.since = run.number;
        copy.destroyed_at = None;
        for (object, state) in copy.spawn.iter().flat_map(|spawn| &spawn.begun) {
            if let Some(object) = PredictionView::of(world).refresh(*object) {
                PredictionAccess::of(world).load(
                    object,
                    StateKind::Predicted,
                    state,
                    FieldMask::ALL,
                );
            }
        }
        // If it is spawned as before, it keeps what its `begin_play` made of that.
        if copy.spawn.as_ref().is_none_or(|spawn| spawn.given != self.words) {
            PredictionAccess::of(world).load(
                actor,
                StateKind::Predicted,
                &self.words,
                FieldMask::ALL,
            );
        }
        member.is_active = true;
        PredictionAccess::of(world).set_withheld(actor, false);
        self.members.note_change();
    }

    pub(super) fn destroy(&mut self, world: &mut World, run: TickRun, id: NetId) {
        let view = PredictionView::of(world);
        let Some(object) = view.find_present(id) else { return };
        if view.role(object) == NetRole::Authority {
            if !run.pass.is_replay() {
                self.stamp_destruction(world, object, run.number);
                world.destroy(id);
            }
        } else if is_stand_in(view, object) {
            PredictionAccess::of(world).end_play(object, EndPlay::Refused);
        } else if let Some(member) =
            self.members.get_mut(view, object).filter(|member| member.is_active)
            && let Side::Predicted(copy) = &mut member.side
        {
            copy.destroyed_at = Some(run.number);
            member.is_active = false;
            PredictionAccess::of(world).set_withheld(object, true);
            self.members.note_change();
        }
    }
}
