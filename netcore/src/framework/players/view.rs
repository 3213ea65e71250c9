//! Whom a player watches, and the part of a controller that tells its client.

use netcore_derive::Replicate;
use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{Ctx, Subobject, World};

use crate::player::PlayerController;

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreView", transient)]
pub(crate) struct ViewChannel {
    /// The view target, unless that is the player's own pawn.
    #[replicated(notify = follow_server)]
    target: Option<NetId>,
    /// On the server, the player whose pawn is the view target, from one pawn to the next.
    watched: Option<NetRef<PlayerController>>,
}

impl Subobject for ViewChannel {}

impl ViewChannel {
    fn follow_server(&mut self, ctx: &mut Ctx<'_, Self>) {
        let Some(player) = ctx.actor_of(ctx.this()) else { return };
        ctx.clear_view_target(player);
        if let Some(target) = self.target {
            ctx.set_view_target(player, target);
        }
    }
}

pub(super) fn watched_by(
    world: &World,
    viewer: NetRef<PlayerController>,
) -> Option<NetRef<PlayerController>> {
    world.get(world.subobject::<ViewChannel>(viewer)?)?.watched
}

pub(super) fn set_watched(
    world: &mut World,
    viewer: NetRef<PlayerController>,
    watched: Option<NetRef<PlayerController>>,
) {
    if let Some(mut view) =
        world.subobject::<ViewChannel>(viewer).and_then(|view| world.get_mut(view))
    {
        view.watched = watched;
    }
    match watched.and_then(|watched| world.pawn_of(watched)) {
        Some(pawn) => world.set_view_target(viewer, pawn),
        None => world.clear_view_target(viewer),
    }
}

/// Follows the watched player to a new pawn, and tells the client what it sees from.
pub(super) fn publish(world: &mut World, viewer: NetRef<PlayerController>) -> Option<()> {
    let view = world.subobject::<ViewChannel>(viewer)?;
    if let Some(pawn) = world.get(view)?.watched.and_then(|watched| world.pawn_of(watched)) {
        world.set_view_target(viewer, pawn);
    }
    let target = world.view_target(viewer).filter(|&target| Some(target) != world.pawn_of(viewer));
    if world.get(view)?.target != target {
        world.get_mut(view)?.set_target(target);
    }
    Some(())
}
