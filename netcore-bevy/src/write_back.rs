//! Copies components of a mirrored entity into its actor.

use std::any::TypeId;

use bevy_app::App;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use netcore::{Interpolated, Movement, Replicate};
use rustc_hash::FxHashMap;

use crate::components::Replica;
use crate::mirror::{Axes, Mirroring};
use crate::replicated::Pass;
use crate::window::Watch;

type Writer = Box<dyn FnMut(&mut Pass<'_, '_>, &Mirrored) + Send + Sync>;

#[derive(Resource, Default)]
pub(crate) struct Writers {
    writers: Vec<Writer>,
    mirrored: Mirrored,
}

/// When `mirror_component` has inserted each component, since the writers last ran. To write such a
/// value back would undo what the game has done to the actor since.
type Mirrored = FxHashMap<(Entity, TypeId), Tick>;

impl Writers {
    pub(crate) fn run(pass: &mut Pass<'_, '_>) {
        let Some(mut resource) = pass.world.get_resource_mut::<Self>() else { return };
        let mut taken = std::mem::take(&mut *resource);
        for write in &mut taken.writers {
            write(pass, &taken.mirrored);
        }
        taken.mirrored.clear();
        *pass.world.resource_mut() = taken;
    }

    /// Inserts a component that no writer takes for the app's.
    pub(crate) fn insert_mirrored<C: Component>(entity: &mut EntityWorldMut<'_>, component: C) {
        let key = (entity.id(), TypeId::of::<C>());
        let tick = entity.world().read_change_tick();
        if let Some(mut resource) = entity.get_resource_mut::<Self>() {
            resource.mirrored.insert(key, tick);
        }
        entity.insert(component);
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_app::App {}
}

/// The methods of `App` that let a system or a physics engine change an actor through its entity. They act on
/// the machine that has the original, before [`NetSystems::Tick`](crate::NetSystems::Tick).
pub trait WriteBack: sealed::Sealed {
    /// Has `write` run for each `T` whose `C` the app has changed, as in
    /// `app.write_back(|health: &Health, hero: &mut Hero| hero.health = health.0)`.
    fn write_back<C: Component, T: Replicate>(
        &mut self,
        write: impl Fn(&C, &mut T) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Copies the translation and the rotation of each `T`'s `Transform` into a field, as in
    /// `app.write_back_transform(|ball: &mut Ball| &mut ball.movement)`.
    fn write_back_transform<T: Replicate>(
        &mut self,
        field: fn(&mut T) -> &mut Interpolated<Movement>,
    ) -> &mut Self;
}

impl WriteBack for App {
    fn write_back<C: Component, T: Replicate>(
        &mut self,
        write: impl Fn(&C, &mut T) + Send + Sync + 'static,
    ) -> &mut Self {
        add_writer(self, move |component, object, _| write(component, object))
    }

    fn write_back_transform<T: Replicate>(
        &mut self,
        field: fn(&mut T) -> &mut Interpolated<Movement>,
    ) -> &mut Self {
        add_writer(self, move |transform: &Transform, object, axes| {
            axes.unplace(transform, field(object));
        })
    }
}

fn add_writer<C: Component, T: Replicate>(
    app: &mut App,
    write: impl Fn(&C, &mut T, Axes) + Send + Sync + 'static,
) -> &mut App {
    let mut watch = Watch::<C, With<Replica<T>>>::new(app.world_mut());
    let writer = move |pass: &mut Pass<'_, '_>, mirrored: &Mirrored| {
        let axes = *pass.world.resource::<Axes>();
        let is_transform = TypeId::of::<C>() == TypeId::of::<Transform>();
        for entity in watch.changed(pass.world, &pass.ledger.window) {
            let id = pass.entities.id(entity).filter(|&id| pass.net.has_authority(id));
            let (Some(id), Some(component)) = (id, pass.world.entity(entity).get_ref::<C>()) else {
                continue;
            };
            // An inserted `Transform` is the plugin's own, or is about to be put in its place.
            let is_placed = is_transform
                && (pass.ledger.window.is_recent(component.added(), pass.world)
                    || pass.entities.displaced.contains(&id));
            let is_mirrored =
                mirrored.get(&(entity, TypeId::of::<C>())) == Some(&component.last_changed());
            if !is_placed
                && !is_mirrored
                && let Some(mut object) = pass.net.get_mut(id.cast::<T>())
            {
                write(&component, &mut object, axes);
            }
        }
    };
    app.world_mut().get_resource_or_init::<Writers>().writers.push(Box::new(writer));
    app.mirror::<T>()
}
