//! What the framework promises of its players.

use std::collections::BTreeSet;

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use super::setup::MAX_SPECTATORS;
use crate::breach::{Checked, uphold};
use crate::features::Feature;
use crate::tally::Event;

/// Who a machine's first player is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Identity {
    /// The machine has no reconnect token yet.
    Unknown,
    /// The player's id, and the connection on which it was last seen.
    Known(PlayerId, ConnectionId),
    /// The server may have forgotten the player, after a kick or a hard travel.
    Forfeited,
}

fn scoreboard(world: &World) -> Vec<(PlayerId, &str, i32)> {
    world.player_states().map(|(_, state)| (state.id(), state.name(), state.score)).collect()
}

impl Run {
    pub(super) fn change_roster(&mut self, rng: &mut Rng) {
        let world = self.sim.server();
        let Some(player) = rng.choice(world.players()) else { return };
        let is_bot =
            world.player_state(player).and_then(|it| world.get(it)).is_some_and(|it| it.is_bot());
        let what = match rng.u8(..4) {
            0 if is_bot => {
                world.remove_bot(player);
                format!("the bot {player:?} goes")
            }
            0 => format!("the bot {:?} comes", world.add_bot("Robo")),
            1 => {
                world.rename_player(player, &format!("No. {}", rng.u8(..)));
                format!("{player:?} is renamed")
            }
            _ => {
                world.add_score(player, 1);
                format!("{player:?} scores")
            }
        };
        self.log(what);
    }

    /// Checks the limits on players, and that no two share an id. It runs after each server frame.
    pub(super) fn check_roster(&mut self) -> Checked {
        let world = self.sim.server_ref();
        let people = || world.player_states().map(|(_, state)| state).filter(|it| !it.is_bot());
        let spectators = people().filter(|state| state.is_spectator()).count() as u32;
        let players = people().count() as u32 - spectators;
        // The server's own guests are let in whatever the limit.
        let guests = world.local_controllers().len().saturating_sub(1) as u32;
        let has_room = spectators <= MAX_SPECTATORS
            && self.setup.max_players.is_none_or(|max| players <= max + guests);
        uphold!(Login, has_room, "it has {players} players and {spectators} spectators");
        let mut ids = BTreeSet::new();
        for (_, state) in world.iter::<PlayerState>() {
            uphold!(Login, ids.insert(state.id()), "two players are {:?}", state.id());
        }
        self.tally.add(Event::SpectatorFrame, spectators > 0);
        Ok(())
    }

    /// A machine that has its token is the same player on each later connection.
    pub(super) fn check_identity(&mut self, index: usize) -> Checked {
        let world = self.sim.server_ref();
        let machine = &mut self.machines[index];
        let Some(connection) = machine.connection else { return Ok(()) };
        let rules = self.client_models[&connection].rules(&self.server_model);
        let first =
            rules.players().map(|(id, _)| id).find(|&player| world.local_index(player) == Some(0));
        let Some(state) = first.and_then(|player| world.get(world.player_state(player)?)) else {
            return Ok(());
        };
        match machine.identity {
            Identity::Unknown
                if self.sim.client_ref(machine.client).reconnect_token().is_some() => {}
            Identity::Known(id, earlier) if earlier != connection => {
                uphold!(Login, id == state.id(), "it was {id:?}, and is back as {:?}", state.id());
                self.tally.count(Event::ReturningPlayer);
            }
            _ => return Ok(()),
        }
        machine.identity = Identity::Known(state.id(), connection);
        Ok(())
    }

    /// At rest, the server has the players that its clients have, and all have the same list.
    pub(super) fn check_players_at_rest(&self) -> Checked {
        let server = self.sim.server_ref();
        let mut local_players = server.local_controllers();
        for machine in self.machines.iter().filter(|it| self.open_connection(it).is_some()) {
            let client = machine.client;
            let world = self.sim.client_ref(machine.client);
            local_players.extend(world.local_controllers());
            let theirs = scoreboard(world);
            let ours = scoreboard(server);
            uphold!(Login, theirs == ours, "{client:?} lists {theirs:?}, not {ours:?}");
        }
        let mut controllers = server.controllers();
        controllers.sort_unstable();
        local_players.sort_unstable();
        uphold!(
            Connection,
            local_players == controllers,
            "the server has {controllers:?} for {local_players:?}"
        );
        let people = server.player_states().filter(|(_, state)| !state.is_bot()).count();
        let is_listed = !self.has(Feature::Framework) || people == controllers.len();
        uphold!(Login, is_listed, "{people} people are listed for {controllers:?}");
        Ok(())
    }
}
