//! Where players gather and practise. When all are ready, they travel to the first match.

use std::time::Duration;

use netcore::prelude::*;

use super::Player;
use crate::{plan, record, round};

#[derive(Default)]
pub(crate) struct Lobby {
    all_ready_for: Duration,
}

impl GameMode for Lobby {
    /// No match is played here, so the session shows as waiting.
    fn ready_to_start(&self, _: &World) -> bool {
        false
    }

    fn tick(&mut self, world: &mut World, dt: Duration) {
        let is_ready = |&player: &Player| {
            world.get(record::of(world, player)).is_some_and(|record| record.is_ready)
        };
        let players = world.players();
        let are_ready = !players.is_empty() && players.iter().all(is_ready);
        self.all_ready_for = if are_ready { self.all_ready_for + dt } else { Duration::ZERO };

        let left = are_ready.then(|| super::countdown(world).saturating_sub(self.all_ready_for));
        round::show_clock(world, left);
        if left == Some(Duration::ZERO) {
            super::travel(world, plan::LOBBY.next());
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
