//! Reading the match and its players, on any machine.

use std::time::Duration;

use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::WorldInternals;

use super::members;
use super::player_state::PlayerState;
use crate::clock::ServerClock;
use crate::framework::matches::{GameState, MatchState};
use crate::sealed::WorldAccess;

/// A client's owner links come from the network, and can be a cycle while updates are under way.
const MAX_OWNERS: usize = 64;

/// How many are in the game. Each counts once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Headcount {
    /// People who play.
    pub players: usize,
    /// People who watch.
    pub spectators: usize,
    /// Players without a person.
    pub bots: usize,
    /// People who are still loading this map, after seamless travel. Only the server tells these
    /// from the others.
    pub travelling: usize,
}

/// The methods of [`World`](crate::World) that read the match and its players, on every machine.
///
/// They find nothing in a game without a mode, between maps, and on a client until the
/// [`GameState`] has arrived.
pub trait Scoreboard: WorldAccess {
    /// This map's game state.
    fn game_state(&self) -> Option<NetRef<GameState>> {
        self.as_world().single()
    }

    /// How far the match has come.
    fn match_state(&self) -> Option<MatchState> {
        Some(self.as_world().get(self.game_state()?)?.match_state())
    }

    /// How long the match has been in its present state, by the server's clock.
    fn match_time(&self) -> Duration {
        let world = self.as_world();
        let state = self.game_state().and_then(|state| world.get(state));
        state
            .map_or(Duration::ZERO, |state| world.server_time().saturating_sub(state.state_began()))
    }

    /// The states of the players who are here, with bots and spectators, in the order in which
    /// they came.
    fn player_states(&self) -> impl Iterator<Item = (NetRef<PlayerState>, &PlayerState)> {
        let world = self.as_world();
        let listed = self.game_state().and_then(|state| world.get(state)).map(GameState::players);
        let arrived = listed.into_iter().flatten().filter_map(|&id| Some((id, world.get(id)?)));
        arrived.filter(|(_, state)| state.is_active())
    }

    /// The state of the player whose controller, pawn or other property `object` is. A client can
    /// ask this about other players' pawns too.
    fn player_state(&self, object: impl Into<NetId>) -> Option<NetRef<PlayerState>> {
        let world = self.as_world();
        let object = object.into();
        let actor = world.actor_of(object).unwrap_or(object);
        let owners = std::iter::successors(Some(actor), |&actor| world.owner(actor));
        let has_record = world.is_server() && !members::all(world).is_empty();
        owners.take(MAX_OWNERS).find_map(|actor| {
            let itself = world.get(actor.cast::<PlayerState>()).map(|_| actor.cast());
            if has_record {
                let owned = || {
                    members::last_of(world, actor.cast())?
                        .state
                        .filter(|&state| world.owner(state) == Some(actor))
                };
                return itself.or_else(owned);
            }
            itself.or_else(|| world.first_owned(actor))
        })
    }

    /// Whether `object` belongs to a player who only watches.
    fn is_spectator(&self, object: impl Into<NetId>) -> bool {
        let state = self.player_state(object).and_then(|state| self.as_world().get(state));
        state.is_some_and(PlayerState::is_spectator)
    }

    /// How many are in the game.
    fn headcount(&self) -> Headcount {
        let world = self.as_world();
        let mut count = Headcount::default();
        for (id, state) in self.player_states() {
            let is_travelling = world.owner(id).is_some_and(|player| world.is_travelling(player));
            *match state {
                _ if state.is_bot() => &mut count.bots,
                _ if is_travelling => &mut count.travelling,
                _ if state.is_spectator() => &mut count.spectators,
                _ => &mut count.players,
            } += 1;
        }
        count
    }
}

impl<T: WorldAccess> Scoreboard for T {}
