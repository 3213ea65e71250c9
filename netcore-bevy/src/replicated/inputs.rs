//! Carries inputs from `NetInput` to netcore, and each tick's input back.

use std::any::TypeId;

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use netcore::{NetValue, Prediction};

use super::actors::{ActorKind, PredictedActor};
use super::markers::NetInput;
use super::pass::{Access, Pass, queue_insert};

/// Leads to one type of input.
pub(super) struct InputKind {
    pub(super) input_type: TypeId,
    pub(super) actor: &'static ActorKind,
    pub(super) insert: fn(&mut CommandQueue, Entity),
    /// Gives netcore the inputs of the pawns that this machine controls.
    pub(super) give: fn(&mut Pass<'_, '_>),
    /// Puts a tick's inputs in the components. The queue gets the commands that put the app's back.
    pub(super) show: fn(&mut Pass<'_, '_>, &mut CommandQueue),
}

impl InputKind {
    pub(super) fn of<I: NetValue + Clone + Default + Sync>() -> &'static Self {
        &const {
            Self {
                input_type: TypeId::of::<I>(),
                actor: PredictedActor::<I>::KIND,
                insert: |queue, entity| queue_insert(queue, entity, NetInput(I::default())),
                give: give::<I>,
                show: show::<I>,
            }
        }
    }
}

fn give<I: NetValue + Clone + Default + Sync>(pass: &mut Pass<'_, '_>) {
    for pawn in pass.net.refs::<PredictedActor<I>>() {
        let entity = pass.entities.entity(pawn.id());
        if let Some(NetInput::<I>(input)) = entity.and_then(|entity| pass.world.get(entity)) {
            pass.net.set_input(pawn, input.clone());
        }
    }
}

fn show<I: NetValue + Clone + Default + Sync>(pass: &mut Pass<'_, '_>, undo: &mut CommandQueue) {
    let Access::Tick(tick) = &pass.net else { return };
    for pawn in tick.refs::<PredictedActor<I>>() {
        let Some(entity) = pass.entities.entity(pawn.id()) else { continue };
        let Some(mut input) = pass.world.get_mut::<NetInput<I>>(entity) else { continue };
        let given = std::mem::replace(&mut input.0, tick.input(pawn));
        undo.push(move |world: &mut World| {
            if let Some(mut input) = world.get_mut::<NetInput<I>>(entity) {
                input.0 = given;
            }
        });
    }
}
