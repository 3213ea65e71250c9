//! What the plugin tells the app.

use bevy_app::App;
use bevy_ecs::prelude::*;
use netcore::{Change, DisconnectReason, EndPlay, NetMode, NetRef, PlayerController, TravelError};

use crate::entities::NetEntities;
use crate::status::NetStatus;

/// A player joined. A client hears only of its own.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Joined {
    /// The player's controller.
    pub controller: NetRef<PlayerController>,
}

/// On a server, a player left.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Left {
    /// The controller that the player had.
    pub controller: NetRef<PlayerController>,
    /// Why.
    pub reason: DisconnectReason,
}

/// This client lost its server, other than by travel, or could not reach it.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disconnected {
    /// Why.
    pub reason: DisconnectReason,
}

/// This machine has entered a map.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapStarted {
    /// The map's name, which is empty in a game without maps.
    pub name: String,
}

/// A travel failed, or a split-screen player was refused.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TravelFailed {
    /// Why.
    pub error: TravelError,
}

/// An entity's object has ended play, and the entity is about to be despawned. Observe it to tell a
/// death from an actor that is merely out of sight.
#[derive(EntityEvent, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removed {
    /// The entity, which still has its components.
    pub entity: Entity,
    /// Why.
    pub reason: EndPlay,
}

pub(crate) fn register(app: &mut App) {
    app.add_message::<Joined>()
        .add_message::<Left>()
        .add_message::<Disconnected>()
        .add_message::<MapStarted>()
        .add_message::<TravelFailed>();
}

/// Writes the message for a change, if it has one.
pub(crate) fn announce(commands: &mut Commands, change: Change) {
    match change {
        Change::Joined(id) => commands.write_message(Joined { controller: id.cast() }),
        Change::Left(id, reason) => commands.write_message(Left { controller: id.cast(), reason }),
        Change::Disconnected(reason) => commands.write_message(Disconnected { reason }),
        Change::MapStarted(name) => commands.write_message(MapStarted { name }),
        Change::TravelFailed(error) => commands.write_message(TravelFailed { error }),
        _ => commands,
    };
}

/// Triggers every `Removed` before it despawns any entity, as despawning an actor takes its
/// subobjects along.
pub(crate) fn see_off(commands: &mut Commands, removed: Vec<Removed>) {
    for removed in &removed {
        commands.trigger(removed.clone());
    }
    for Removed { entity, .. } in removed {
        commands.queue(move |world: &mut World| despawn(world, entity));
    }
}

pub(crate) fn see_off_departing(world: &mut World) {
    let departing = world.resource_mut::<NetEntities>().take_departing();
    if !departing.is_empty() {
        see_off(&mut world.commands(), departing);
        world.flush();
    }
}

/// On a client, replicated children stay until the server says that they go.
fn despawn(world: &mut World, entity: Entity) {
    if world.resource::<NetStatus>().net_mode == Some(NetMode::Client)
        && let Some(children) = world.get::<Children>(entity)
    {
        let entities = world.resource::<NetEntities>();
        let staying: Vec<_> =
            children.iter().filter(|&it| entities.replicated(it).is_some()).collect();
        world.entity_mut(entity).detach_children(&staying);
    }
    _ = world.try_despawn(entity);
}
