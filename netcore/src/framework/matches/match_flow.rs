//! Moving the match from state to state, and telling each machine's code of it.

use netcore_runtime::world::World;

use super::match_state::MatchState;
use crate::framework::mode::running_mode;
use crate::framework::players::{Roster, Scoreboard, restart};
use crate::sealed::WorldAccess;

/// The methods of [`World`] that move the match on, on a server with a mode.
///
/// Each says whether the match was in a state to take that step. The state changes at once, and
/// the callbacks follow in this frame.
pub trait MatchFlow: WorldAccess {
    /// From `WaitingToStart` to `InProgress`, without asking the mode.
    fn start_match(&mut self) -> bool {
        change(self.as_world_mut(), MatchState::InProgress)
    }

    /// From `InProgress` to `WaitingPostMatch`, without asking the mode.
    fn end_match(&mut self) -> bool {
        change(self.as_world_mut(), MatchState::WaitingPostMatch)
    }

    /// From `WaitingToStart` or `InProgress` to `Aborted`.
    fn abort_match(&mut self) -> bool {
        change(self.as_world_mut(), MatchState::Aborted)
    }

    /// Back to `WaitingToStart`, for another match in the same map. Scores and pawns stay, for the
    /// mode to clear.
    fn reset_match(&mut self) -> bool {
        change(self.as_world_mut(), MatchState::WaitingToStart)
    }
}

impl<T: WorldAccess> MatchFlow for T {}

pub(crate) fn change(world: &mut World, new: MatchState) -> bool {
    let old = world.match_state().filter(|&old| world.is_server() && new.may_follow(old));
    let (Some(old), Some(game_state)) = (old, world.game_state()) else { return false };
    let now = world.elapsed();
    if let Some(mut game_state) = world.get_mut(game_state) {
        game_state.enter(new, now);
    }
    world.force_update(game_state);
    running_mode::order(world, move |world| {
        running_mode::run(world, |mode, world| mode.match_state_changed(world, old, new));
        if new == MatchState::InProgress {
            // Behind the hook's own orders, which may bring pawns.
            running_mode::order(world, |world| {
                for player in world.players() {
                    restart::offer_pawn(world, player);
                }
            });
        }
    });
    true
}

/// Takes the step that the mode is ready for, if any.
pub(crate) fn advance(world: &mut World) {
    match world.match_state() {
        Some(MatchState::WaitingToStart)
            if running_mode::ask(world, |mode| mode.ready_to_start(world)) =>
        {
            world.start_match();
        }
        Some(MatchState::InProgress)
            if running_mode::ask(world, |mode| mode.ready_to_end(world)) =>
        {
            world.end_match();
        }
        _ => {}
    }
}

/// How far this machine's callbacks have followed this map's match.
#[derive(Clone, Copy)]
struct Announced {
    changes: u64,
    state: MatchState,
}

/// The steps that are yet to be announced, each as its old and new state. A client starts from
/// the state that it finds.
pub(crate) fn take_unannounced(world: &mut World) -> Vec<(MatchState, MatchState)> {
    let Some(game_state) = world.game_state().and_then(|state| world.get(state)) else {
        return Vec::new();
    };
    let changes = game_state.changes();
    let mut announced = world.resource().copied().unwrap_or(Announced {
        changes: if world.is_server() { 0 } else { changes.saturating_sub(1) },
        state: MatchState::EnteringMap,
    });
    let mut steps = Vec::new();
    for &new in game_state.states_after(announced.changes) {
        if new != announced.state {
            steps.push((std::mem::replace(&mut announced.state, new), new));
        }
    }
    if announced.changes != changes {
        world.insert_map_resource(Announced { changes, ..announced });
    }
    steps
}
