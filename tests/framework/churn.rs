//! Players come, go, watch and travel at random, and the books still balance.

use std::collections::BTreeSet;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};
use netcore_test_support::links;
use netcore_test_support::seeds::seeds;

use crate::cast::*;
use crate::hud::Screen;

const PLAYERS: usize = 4;
const SPECTATORS: usize = 2;
const INACTIVE: usize = 3;

fn act(sim: &mut Sim, clients: &mut Vec<ClientId>, rng: &mut Rng) {
    let client = rng.choice(clients.iter().copied());
    let controllers = sim.server().refs::<PlayerController>();
    let player = rng.choice(controllers).unwrap_or_default();
    match (rng.u8(..15), client) {
        (0..3, _) if clients.len() < 10 => {
            let options = rng.choice(["", "", "spectate", "wait", "as=ann"]).unwrap();
            clients.push(sim.connect_with_options(options, links::bad()));
        }
        (0..4, Some(client)) => _ = sim.client(client).reconnect(),
        (4, Some(client)) => sim.disconnect(client),
        (5, Some(client)) => _ = sim.client(client).add_local_player(""),
        (6, Some(client)) => sim.client(client).remove_local_player(player),
        (7, _) => sim.server().kick(player, "bad luck"),
        (8, _) => _ = sim.server().set_spectator(player, rng.bool()),
        (9, _) => sim.server().restart_player(player),
        (10, _) => _ = sim.server().add_bot("Robo"),
        (11, _) => sim.server().remove_bot(player),
        (12, _) => _ = sim.server().server_travel(Travel::to("/B").seamless()),
        (13, _) if rng.bool() => _ = sim.server().server_travel("/A"),
        _ => {
            let answer = sim.server().mode_mut::<Skirmish>().and_then(|mode| mode.answers.pop());
            if let Some(answer) = answer {
                answer.send(Admission::accept());
            }
        }
    }
}

fn check_limits(world: &World) {
    let people = || world.player_states().map(|(_, state)| state).filter(|state| !state.is_bot());
    assert!(people().filter(|state| !state.is_spectator()).count() <= PLAYERS);
    assert!(people().filter(|state| state.is_spectator()).count() <= SPECTATORS);
    let ids: BTreeSet<_> = world.iter::<PlayerState>().map(|(_, state)| state.id()).collect();
    assert_eq!(ids.len(), world.refs::<PlayerState>().len());
}

fn check_rest(sim: &Sim, clients: &[ClientId]) {
    let world = sim.server_ref();
    let controllers = world.refs::<PlayerController>();
    assert_eq!(world.player_states().count(), controllers.len());
    assert!(world.refs::<PlayerState>().len() <= controllers.len() + INACTIVE);
    for &player in &controllers {
        let plays = !state(world, player).is_spectator()
            && world.match_state() == Some(MatchState::InProgress);
        assert!(!plays || world.pawn_of(player).is_some());
        assert!(!world.is_spectator(player) || world.pawn_of(player).is_none());
    }
    assert!(world.refs::<Hero>().iter().all(|&hero| world.controller_of(hero).is_some()));
    let inside = clients.iter().filter(|&&client| {
        sim.client_ref(client).net_mode() == NetMode::Client && is_in(sim, client)
    });
    for &client in inside {
        assert_eq!(names(sim.client_ref(client)), names(world));
        sim.check_converged(client).unwrap();
    }
}

#[test]
fn limits_hold_and_nothing_leaks() {
    for seed in seeds(6) {
        let session = GameSession::new()
            .with_max_players(PLAYERS as u32)
            .with_max_spectators(SPECTATORS as u32)
            .with_max_inactive(INACTIVE);
        let game = game().game_session(session).hud(Screen::default);
        let mut sim = Sim::dedicated(game.map("A", Map::new()).map("B", Map::new()), seed);
        let mut rng = Rng::with_seed(seed);
        let mut clients = Vec::new();
        for _ in 0..120 {
            act(&mut sim, &mut clients, &mut rng);
            for _ in 0..rng.u8(..20) {
                sim.step();
                check_limits(sim.server());
            }
        }
        // Until the places that were kept for travellers have lapsed.
        sim.run_for(62 * SECOND);
        sim.settle();
        check_rest(&sim, &clients);
    }
}
