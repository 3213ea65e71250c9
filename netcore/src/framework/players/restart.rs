//! Giving players their pawns.

use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::{members, view};
use crate::framework::mode::running_mode;
use crate::player::PlayerController;
use crate::sealed::WorldAccess;

/// The methods of [`World`] that give a player a new pawn, on a server with a mode. A spectator
/// gets none, and nor does a player who is still loading the map.
pub trait Restarts: WorldAccess {
    /// Has the mode spawn a pawn at a start, without asking
    /// [`can_restart`](crate::GameMode::can_restart). The pawn that the player had is destroyed.
    /// It happens in this frame, once the running callback has returned.
    fn restart_player(&mut self, player: NetRef<PlayerController>) {
        running_mode::order(self.as_world_mut(), move |world| restart(world, player));
    }

    /// As [`restart_player`](Self::restart_player) after `delay`, if the mode
    /// [`can_restart`](crate::GameMode::can_restart) the player then. Another restart cancels it.
    fn restart_player_after(&mut self, player: NetRef<PlayerController>, delay: Duration) {
        let due = self.as_world().elapsed().saturating_add(delay);
        if let Some(presence) = members::presence_mut(self.as_world_mut(), player) {
            presence.restart_at = Some(due);
        }
    }
}

impl<T: WorldAccess> Restarts for T {}

fn plays(world: &World, player: NetRef<PlayerController>) -> bool {
    let member = members::of(world, player).filter(|member| !member.is_spectator);
    world.contains(player)
        && member.and_then(|member| member.presence()).is_some_and(|here| here.has_entered)
}

fn restart(world: &mut World, player: NetRef<PlayerController>) {
    if !plays(world, player) {
        return;
    }
    if let Some(presence) = members::presence_mut(world, player) {
        presence.restart_at = None;
    }
    let old = world.pawn_of(player);
    let new = running_mode::run(world, |mode, world| {
        let start = mode.choose_start(world, player);
        mode.spawn_pawn(world, player, &start)
    });
    let Some(new) = new.flatten() else { return };
    // While it is still the player's, so that its `end_play` can tell whose it was.
    if let Some(old) = old.filter(|&old| old != new) {
        world.destroy(old);
    }
    world.possess(player, new);
    view::set_watched(world, player, None);
}

fn restart_if_allowed(world: &mut World, player: NetRef<PlayerController>) {
    if plays(world, player) && running_mode::ask(world, |mode| mode.can_restart(world, player)) {
        restart(world, player);
    }
}

/// Gives the player a pawn if they have none, wait for none, and the mode agrees.
pub(crate) fn offer_pawn(world: &mut World, player: NetRef<PlayerController>) {
    let is_waiting =
        members::presence_mut(world, player).is_some_and(|here| here.restart_at.is_some());
    if world.pawn_of(player).is_none() && !is_waiting {
        restart_if_allowed(world, player);
    }
}

pub(crate) fn restart_those_due(world: &mut World) {
    let now = world.elapsed();
    let due =
        members::present(world).filter(|(_, here)| here.restart_at.is_some_and(|at| at <= now));
    for player in due.map(|(_, here)| here.controller).collect::<Vec<_>>() {
        if members::presence_mut(world, player).and_then(|here| here.restart_at.take()).is_some() {
            restart_if_allowed(world, player);
        }
    }
}
