//! Follows an actor's location into its `Transform`.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use netcore::{Movement, NetId};

use super::types::Types;
use crate::components::NetObject;
use crate::entities::{Entry, NetEntities};
use crate::math::{ToBevy, ToNet};

#[derive(Resource, Debug, Clone, Copy)]
pub(crate) enum Axes {
    AsBevy,
    ZUp,
}

impl Axes {
    /// The reverse of [`Placer::place`].
    pub(crate) fn unplace(self, transform: &Transform, movement: &mut Movement) {
        let Transform { translation: at, rotation: turn, .. } = *transform;
        let (location, rotation) = match self {
            Self::AsBevy => (at, turn),
            Self::ZUp => {
                (Vec3::new(at.x, -at.z, at.y), Quat::from_xyzw(turn.x, -turn.z, turn.y, turn.w))
            }
        };
        movement.location = location.to_net();
        movement.rotation = rotation.to_net();
    }
}

pub(super) struct Placer<'a> {
    pub(super) world: &'a netcore::World,
    pub(super) types: &'a Types,
    pub(super) axes: Axes,
}

impl Placer<'_> {
    /// Keeps whatever of `transform` the object does not decide.
    pub(super) fn place(
        &self,
        id: NetId,
        entry: &mut Entry,
        mut transform: Transform,
    ) -> Transform {
        if let Some(place) = self.types.placing(entry) {
            place(self.world, id, &mut transform);
            return transform;
        }
        // A subobject is a child, and so is where its actor is.
        let is_actor = self.world.parent(id).is_none();
        let Some(at) = self.world.shown_location(id).filter(|_| is_actor) else { return transform };
        entry.is_flat &= at.z == 0.0;
        transform.translation = match self.axes {
            // In 2D, `z` is the app's order of drawing.
            Axes::AsBevy if entry.is_flat => Vec3::new(at.x, at.y, transform.translation.z),
            Axes::AsBevy => at.to_bevy(),
            Axes::ZUp => Vec3::new(at.x, at.z, -at.y),
        };
        if let Some(turn) = self.world.shown_rotation(id) {
            transform.rotation = match self.axes {
                Axes::AsBevy => turn.to_bevy(),
                Axes::ZUp => Quat::from_xyzw(turn.x, turn.z, -turn.y, turn.w),
            };
        }
        transform
    }
}

/// An app that inserts a `Transform` for its scale does not mean to move a resting actor.
pub(crate) fn note_displacement(
    insert: On<Insert, Transform>,
    objects: Query<&NetObject>,
    mut entities: ResMut<NetEntities>,
) {
    if let Ok(object) = objects.get(insert.entity) {
        entities.displaced.push(object.id());
    }
}
