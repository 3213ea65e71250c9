//! A match: a countdown, a fight against the clock, the scores, and then the next map.

use std::time::Duration;

use netcore::prelude::*;

use super::Player;
use crate::plan::{self, Plan};
use crate::record::Record;
use crate::round;

const SCORES_SHOW_FOR: Duration = Duration::from_secs(8);
/// How long a match waits for players who are still loading.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Deathmatch;

/// Of the present match state.
fn time_left(world: &World) -> Duration {
    let length = match world.match_state() {
        Some(MatchState::WaitingToStart) => super::countdown(world),
        Some(MatchState::InProgress) => super::option(world, "seconds", 120),
        Some(MatchState::WaitingPostMatch) => SCORES_SHOW_FOR,
        _ => Duration::ZERO,
    };
    length.saturating_sub(world.match_time())
}

impl GameMode for Deathmatch {
    /// Player states come along on seamless travel, also those of players who may yet rejoin.
    fn start(&mut self, world: &mut World, _: &mut Handover) {
        for (_, mut state) in world.iter_mut::<PlayerState>() {
            state.score = 0;
        }
        for (_, mut record) in world.iter_mut::<Record>() {
            record.deaths = 0;
            record.is_ready = false;
        }
    }

    fn ready_to_start(&self, world: &World) -> bool {
        let are_all_here = world.headcount().travelling == 0 || world.match_time() > PATIENCE;
        are_all_here && time_left(world).is_zero()
    }

    fn ready_to_end(&self, world: &World) -> bool {
        time_left(world).is_zero()
    }

    fn tick(&mut self, world: &mut World, _: Duration) {
        let left = time_left(world);
        round::show_clock(world, Some(left));
        if world.match_state() == Some(MatchState::WaitingPostMatch) && left.is_zero() {
            let next =
                if world.players().is_empty() { &plan::LOBBY } else { Plan::of(world).next() };
            super::travel(world, next);
        }
    }

    fn login(&mut self, world: &mut World, player: Player, login: &mut Login) {
        super::note_bot(world, player, login);
    }

    fn can_restart(&self, _: &World, _: Player) -> bool {
        true
    }

    fn choose_start(&mut self, world: &mut World, _: Player) -> PlayerStart {
        super::quietest_start(world)
    }

    fn spawn_pawn(&mut self, world: &mut World, _: Player, start: &PlayerStart) -> Option<NetId> {
        super::spawn_fighter(world, start)
    }
}
