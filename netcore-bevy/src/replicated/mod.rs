//! Entities that are state. Each [`Replicated`] entity has an actor, and each of its components a
//! subobject. The plugin copies what has changed between the two, and netcore does the rest.

mod actors;
mod bindings;
mod column;
mod components;
pub(crate) mod copying;
pub(crate) mod game;
mod inputs;
mod last_state;
mod lending;
mod loading;
mod markers;
mod pass;
mod pose;
mod references;
mod simulation;
mod storing;
mod ties;
mod transforms;

use std::any::TypeId;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use rustc_hash::FxHashMap;

use self::actors::PlainActor;
pub(crate) use self::actors::{ActorKind, Broadcaster, CallTarget};
use self::column::{Column, ColumnIndex, Row};
use self::game::ComponentType;
pub(crate) use self::loading::Purpose;
pub use self::markers::{
    MissingParent, NetGroups, NetInput, NetPlayer, NetSettings, OwnedBy, PawnOf, Possesses,
    Predicted, PriorityByDistance, Replicated, Simulated, TranslationDecimals,
};
use self::pass::Ledger;
pub(crate) use self::pass::{Access, Pass, queue_insert};
pub(crate) use self::simulation::{AfterTicks, Lender, OutsideTicks};
pub use self::simulation::{Simulate, SimulatedTick};
pub(crate) use self::ties::mark_locally_owned;
use self::transforms::TransformColumn;
use crate::components::NetObject;
use crate::entities::NetEntities;
use crate::window::Watch;

/// All that the plugin keeps for one instance's components.
pub(crate) struct Replication {
    columns: Box<Columns>,
    pub(crate) ledger: Box<Ledger>,
}

pub(crate) struct Columns {
    /// Empty in a game without components.
    columns: Vec<Box<dyn Column>>,
    /// The columns of the derived components.
    derived: Vec<(ColumnIndex, &'static ComponentType)>,
    /// The same, by the type of their subobjects.
    by_state: FxHashMap<TypeId, ColumnIndex>,
    /// For each column, the rows that wait to be loaded.
    stale: Vec<Vec<Row>>,
    newcomers: QueryState<Entity, (With<Replicated>, Without<NetObject>, Allow<Disabled>)>,
    marker: Watch<Replicated, ()>,
    /// The entities that have `Simulated`.
    simulated: EntityHashSet,
}

impl Replication {
    pub(crate) fn new(world: &mut World, net: &netcore::World) -> Self {
        let mut columns = Vec::new();
        let mut derived = Vec::new();
        if net.schema().get::<PlainActor>().is_some() {
            columns.push(TransformColumn::boxed(world));
            ties::add_columns(world, &mut columns);
            for component in ComponentType::all() {
                derived.push((columns.len(), component));
                columns.push((component.column)(world, columns.len()));
            }
        }
        let columns = Columns {
            by_state: derived.iter().map(|&(index, it)| (it.state, index)).collect(),
            stale: vec![Vec::new(); columns.len()],
            columns,
            derived,
            newcomers: QueryState::new(world),
            marker: Watch::new(world),
            simulated: EntityHashSet::new(),
        };
        Self { columns: Box::new(columns), ledger: Box::new(Ledger::new(world)) }
    }

    /// Runs a pass, and returns the commands that it has queued.
    pub(crate) fn run(
        &mut self,
        world: &mut World,
        net: Access<'_, '_>,
        work: impl FnOnce(&mut Columns, &mut Pass<'_, '_>),
    ) -> CommandQueue {
        let mut entities = std::mem::take(&mut *world.get_resource_or_init::<NetEntities>());
        let mut queue = CommandQueue::default();
        let ledger = &mut *self.ledger;
        work(
            &mut self.columns,
            &mut Pass { world, net, entities: &mut entities, ledger, queue: &mut queue },
        );
        *world.resource_mut() = entities;
        queue
    }

    /// The send has drained netcore's marks.
    pub(crate) fn note_send(&mut self) {
        self.ledger.stored.clear();
    }
}
