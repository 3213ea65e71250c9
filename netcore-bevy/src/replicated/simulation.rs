//! Runs a Bevy schedule in netcore's ticks. Those run deep inside the instance's update, so Bevy's whole
//! world moves to where they can reach it, and back.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_ecs::world::CommandQueue;
use bevy_time::Time;
use netcore::{GameInstance, Tick};

use super::Replication;
use super::column::Row;
use super::game::Listing;
use super::markers::Simulated;
use super::pass::{Access, Pass, queue_insert, queue_remove};

/// The schedule that runs in each of netcore's ticks, 60 times a second, once the game has
/// [`rollback`](crate::GameComponents::rollback).
///
/// A client runs it ahead of the server, and again after a correction. Its systems should work on the
/// entities that are [`Simulated`]. They find the tick's length in `Time`, and cannot take
/// [`Net`](crate::Net).
#[derive(ScheduleLabel, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Simulate;

/// The tick that [`Simulate`] is running, or ran last.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct SimulatedTick {
    /// As [`Tick::number`].
    pub number: u64,
    /// As [`Tick::is_replay`].
    pub is_replay: bool,
}

/// A resource that is absent while Bevy's world is lent to the ticks.
#[derive(Resource, Default)]
pub(crate) struct OutsideTicks;

/// What the ticks have asked for that needs the instance.
#[derive(Resource, Default)]
pub(crate) struct AfterTicks(CommandQueue);

impl AfterTicks {
    /// Whether a tick is running, so that the app is without its instance.
    pub(crate) fn is_needed(world: &World) -> bool {
        world.contains_resource::<Self>() && !world.contains_resource::<OutsideTicks>()
    }

    pub(crate) fn queue(world: &mut World, command: impl FnOnce(&mut World) + Send + 'static) {
        world.resource_mut::<Self>().0.push(command);
    }

    pub(crate) fn apply(world: &mut World) {
        std::mem::take(&mut world.resource_mut::<Self>().0).apply(world);
    }
}

/// What a tick needs of the app.
struct Loan {
    world: World,
    replication: Replication,
    has_ticked: bool,
}

/// The plugin and netcore's world both hold it, as a travel may drop that world's resources.
#[derive(Clone, Default)]
struct LoanSlot(Arc<Mutex<Option<Loan>>>);

impl LoanSlot {
    fn lock(&self) -> MutexGuard<'_, Option<Loan>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(crate) struct Lender {
    slot: LoanSlot,
    /// Stands in the app while the real one is away.
    spare: Option<World>,
}

impl Lender {
    /// Updates the instance, and says whether a tick ran.
    pub(crate) fn update(
        &mut self,
        world: &mut World,
        mut replication: Replication,
        instance: &mut GameInstance,
        dt: Duration,
    ) -> (Replication, bool) {
        if !Listing::of(instance.world_ref()).is_some_and(Listing::has_simulation) {
            instance.update(dt);
            return (replication, false);
        }
        replication.run(world, Access::World(instance.world()), |_, pass| {
            for input in inputs(pass) {
                (input.give)(pass);
            }
        });
        world.remove_resource::<OutsideTicks>();
        let lent = std::mem::replace(world, self.spare.take().unwrap_or_default());
        *self.slot.lock() = Some(Loan { world: lent, replication, has_ticked: false });
        instance.world().insert_resource(self.slot.clone());

        // Bevy runs further systems after one has panicked, and those need the real world.
        let outcome = catch_unwind(AssertUnwindSafe(|| instance.update(dt)));

        let loan = self.slot.lock().take().expect("a tick leaves the loan in its slot");
        self.spare = Some(std::mem::replace(world, loan.world));
        world.insert_resource(OutsideTicks);
        if let Err(panic) = outcome {
            resume_unwind(panic);
        }
        (loan.replication, loan.has_ticked)
    }
}

fn inputs(pass: &Pass<'_, '_>) -> Vec<&'static super::inputs::InputKind> {
    Listing::of(&pass.net).map(|listing| listing.inputs.clone()).unwrap_or_default()
}

/// The game's `simulate`. Outside an app it does nothing.
pub(super) fn run_tick(tick: &mut Tick<'_>) {
    let Some(slot) = tick.resource::<LoanSlot>().cloned() else { return };
    let mut loan = slot.lock();
    let Some(Loan { world, replication, has_ticked }) = loan.as_mut() else { return };
    *has_ticked = true;

    let mut rows: Vec<Vec<Row>> = Vec::new();
    let mut loaded = world.change_tick();
    let mut undo = CommandQueue::default();
    let mut queue = replication.run(world, Access::Tick(tick), |columns, pass| {
        let mut predicted = Vec::new();
        pass.as_own(|pass| {
            loaded = pass.world.change_tick();
            for column in &mut columns.columns {
                let simulated = column.simulated(pass, &mut predicted);
                column.load(pass, &simulated);
                rows.push(simulated);
            }
        });
        mark_simulated(pass, &mut columns.simulated, predicted);
        for input in inputs(pass) {
            (input.show)(pass, &mut undo);
        }
    });
    queue.apply(world);
    run_schedule(world, tick);
    undo.apply(world);

    let mut queue = replication.run(world, Access::Tick(tick), |columns, pass| {
        for (column, rows) in columns.columns.iter_mut().zip(&rows) {
            column.store_simulated(pass, rows, loaded);
        }
    });
    queue.apply(world);
}

fn mark_simulated(pass: &mut Pass<'_, '_>, marked: &mut EntityHashSet, predicted: Vec<Entity>) {
    let old = std::mem::take(marked);
    for entity in predicted {
        if marked.insert(entity) && !old.contains(&entity) {
            queue_insert(pass.queue, entity, Simulated);
        }
    }
    for &entity in old.iter().filter(|&entity| !marked.contains(entity)) {
        queue_remove::<Simulated>(pass.queue, entity);
    }
}

fn run_schedule(world: &mut World, tick: &Tick<'_>) {
    let dt = Duration::from_secs_f32(tick.dt());
    let mut time = Time::<()>::default();
    time.advance_to(tick.time().saturating_sub(dt));
    time.advance_by(dt);
    let frame_time = std::mem::replace(&mut *world.resource_mut::<Time>(), time);
    *world.resource_mut() = SimulatedTick { number: tick.number(), is_replay: tick.is_replay() };
    world.run_schedule(Simulate);
    *world.resource_mut() = frame_time;
}
