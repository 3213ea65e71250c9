//! Players who watch others.

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::World;

use super::members::Identity;
use super::{members, restart, view};
use crate::framework::login::{NoRoom, places};
use crate::framework::mode::running_mode;
use crate::player::PlayerController;
use crate::sealed::WorldAccess;

/// The methods of [`World`] that make players watch, on a server with a mode.
pub trait Spectating: WorldAccess {
    /// Makes a player a spectator, which destroys their pawn, or a spectator a player, who gets one
    /// if the mode [`can_restart`](crate::GameMode::can_restart) them.
    ///
    /// # Errors
    /// If the [`GameSession`](crate::GameSession) has no place of that kind left, or an online
    /// session no slot that this player may take.
    fn set_spectator(
        &mut self,
        player: NetRef<PlayerController>,
        spectating: bool,
    ) -> Result<(), NoRoom> {
        let world = self.as_world_mut();
        let member = members::of(world, player).filter(|member| member.is_spectator != spectating);
        let Some((identity, state)) = member.map(|member| (member.identity, member.state)) else {
            return Ok(());
        };
        if identity != Identity::Bot {
            places::check_change(world, player, spectating)?;
        }
        if let Some(member) = members::of_mut(world, player) {
            member.is_spectator = spectating;
        }
        if let Some(mut state) = state.and_then(|state| world.get_mut(state)) {
            state.is_spectator = spectating;
        }
        if let Some(state) = state {
            world.force_update(state);
        }
        view::set_watched(world, player, None);
        match world.pawn_of(player) {
            Some(pawn) if spectating => world.destroy(pawn),
            _ => running_mode::order(world, move |world| restart::offer_pawn(world, player)),
        }
        Ok(())
    }

    /// Makes `viewer` see from `target`'s pawn, and from each pawn that `target` gets later. It
    /// lasts until `viewer` restarts, `target` leaves, or the mode's
    /// [`can_watch`](crate::GameMode::can_watch) says no.
    fn watch(&mut self, viewer: NetRef<PlayerController>, target: NetRef<PlayerController>) {
        view::set_watched(self.as_world_mut(), viewer, Some(target));
    }

    /// Undoes [`watch`](Self::watch). A spectator then gets another player to watch, unless
    /// [`World::set_view_target`] follows.
    fn stop_watching(&mut self, viewer: NetRef<PlayerController>) {
        view::set_watched(self.as_world_mut(), viewer, None);
    }
}

impl<T: WorldAccess> Spectating for T {}

fn can_watch(
    world: &World,
    viewer: NetRef<PlayerController>,
    target: NetRef<PlayerController>,
) -> bool {
    viewer != target
        && members::of(world, target).is_some_and(|member| !member.is_spectator)
        && running_mode::ask(world, |mode| mode.can_watch(world, viewer, target))
}

/// Moves on to the next player who has a pawn and may be watched, if there is one.
pub(super) fn watch_next(world: &mut World, viewer: NetRef<PlayerController>) {
    let mut players: Vec<_> = members::present(world).map(|(_, here)| here.controller).collect();
    let watched = view::watched_by(world, viewer);
    let after = players.iter().position(|&player| Some(player) == watched).map_or(0, |at| at + 1);
    players.rotate_left(after);
    let is_fit = |&target: &_| world.pawn_of(target).is_some() && can_watch(world, viewer, target);
    if let Some(next) = players.into_iter().find(is_fit) {
        view::set_watched(world, viewer, Some(next));
    }
}

/// Keeps each person's view on someone whom they may watch.
pub(crate) fn update_views(world: &mut World) {
    let has_pawns =
        members::present(world).any(|(_, here)| world.pawn_of(here.controller).is_some());
    let people = members::present(world).filter(|(member, _)| member.identity != Identity::Bot);
    let people = people.map(|(member, here)| (here.controller, member.is_spectator));
    for (viewer, is_spectator) in people.collect::<Vec<_>>() {
        let watched = view::watched_by(world, viewer);
        let stays = watched.is_some_and(|target| can_watch(world, viewer, target));
        if watched.is_some() && !stays {
            view::set_watched(world, viewer, None);
        }
        if is_spectator && has_pawns && !stays && world.view_target(viewer).is_none() {
            watch_next(world, viewer);
        }
        view::publish(world, viewer);
    }
}
