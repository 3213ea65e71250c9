//! What the app wants on the entities of each of the game's types.

use std::any::TypeId;
use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use netcore::{NetId, Replicate};

use crate::components::Replica;
use crate::entities::Entry;
use crate::write_back::Writers;

type Inserting = Box<dyn Fn(&netcore::World, NetId, EntityCommands) + Send + Sync>;
type Placing = Box<dyn Fn(&netcore::World, NetId, &mut Transform) + Send + Sync>;

struct MirrorOptions {
    replica: Inserting,
    components: Vec<Inserting>,
    placing: Option<Placing>,
}

#[derive(Resource, Default)]
pub(crate) struct Types(BTreeMap<TypeId, MirrorOptions>);

impl Types {
    pub(super) fn insert_replica(
        &self,
        world: &netcore::World,
        id: NetId,
        entry: &Entry,
        commands: &mut Commands,
    ) {
        if let Some(options) = self.0.get(&entry.rust_type) {
            (options.replica)(world, id, commands.entity(entry.entity));
        }
    }

    pub(super) fn copy_components(
        &self,
        world: &netcore::World,
        id: NetId,
        entry: &Entry,
        commands: &mut Commands,
    ) {
        for copy in self.0.get(&entry.rust_type).into_iter().flat_map(|options| &options.components)
        {
            copy(world, id, commands.entity(entry.entity));
        }
    }

    pub(super) fn placing(&self, entry: &Entry) -> Option<&Placing> {
        self.0.get(&entry.rust_type)?.placing.as_ref()
    }
}

fn options_for<T: Replicate>(app: &mut App) -> &mut MirrorOptions {
    let types = app.world_mut().get_resource_or_init::<Types>().into_inner();
    types.0.entry(TypeId::of::<T>()).or_insert_with(|| MirrorOptions {
        replica: Box::new(|world, id, mut entity| {
            if world.get::<T>(id.cast()).is_some() {
                entity.try_insert(Replica::<T>(id.cast()));
            }
        }),
        components: Vec::new(),
        placing: None,
    })
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_app::App {}
}

/// The methods of `App` that say what the entities of an actor or subobject type get. Call them
/// before the app runs.
pub trait Mirroring: sealed::Sealed {
    /// Gives each `T`'s entity a [`Replica<T>`]. The other methods do that too.
    fn mirror<T: Replicate>(&mut self) -> &mut Self;

    /// Keeps a component of yours on each `T`'s entity, as in
    /// `app.mirror_component(|hero: &Hero| Health(hero.health))`. It is inserted only when it
    /// differs, so `Changed<Health>` follows that one field. Writing to it changes no `T`.
    fn mirror_component<T: Replicate, C: Component + PartialEq>(
        &mut self,
        make: impl Fn(&T) -> C + Send + Sync + 'static,
    ) -> &mut Self;

    /// Has `place` write each `T`'s `Transform`, in place of the `location` field and in Bevy's own
    /// axes. A subobject's is relative to its parent.
    fn mirror_transform<T: Replicate>(
        &mut self,
        place: impl Fn(&T, &mut Transform) + Send + Sync + 'static,
    ) -> &mut Self;
}

impl Mirroring for App {
    fn mirror<T: Replicate>(&mut self) -> &mut Self {
        options_for::<T>(self);
        self
    }

    fn mirror_component<T: Replicate, C: Component + PartialEq>(
        &mut self,
        make: impl Fn(&T) -> C + Send + Sync + 'static,
    ) -> &mut Self {
        options_for::<T>(self).components.push(Box::new(move |world, id, mut entity| {
            let Some(component) = world.get(id.cast()).map(&make) else { return };
            entity.queue_silenced(move |mut entity: EntityWorldMut| {
                if entity.get::<C>() != Some(&component) {
                    Writers::insert_mirrored(&mut entity, component);
                }
            });
        }));
        self
    }

    fn mirror_transform<T: Replicate>(
        &mut self,
        place: impl Fn(&T, &mut Transform) + Send + Sync + 'static,
    ) -> &mut Self {
        options_for::<T>(self).placing = Some(Box::new(move |world, id, transform| {
            if let Some(object) = world.get(id.cast::<T>()) {
                place(object, transform);
            }
        }));
        self
    }
}
