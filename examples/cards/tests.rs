use std::sync::mpsc;

use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Sim};

use crate::card::{Card, shuffled};
use crate::client::view;
use crate::hand::{self, Hand};
use crate::table::{HAND_SIZE, TURN_TIME, Table};
use crate::{bad_link, join, play_round, rules};

/// Three players, in the order of their seats, and a spectator.
const GUESTS: [&str; 4] = ["name=Ann", "name=Bob", "name=Cy", "spectate"];

fn dealt(seed: u64) -> (Sim, [ClientId; 4]) {
    let mut sim = Sim::dedicated(rules::game(shuffled(seed)), seed);
    let guests = GUESTS.map(|options| join(&mut sim, options));
    (sim, guests)
}

fn cards_known(world: &World) -> Vec<Card> {
    world.iter::<Hand>().flat_map(|(_, hand)| hand.cards.clone()).collect()
}

fn cards_at(world: &World, seat: usize) -> Vec<Card> {
    hand::of(world, Table::of(world).unwrap().seats[seat]).unwrap().cards.clone()
}

fn play(sim: &mut Sim, client: ClientId, card: Option<Card>) {
    let table = sim.client(client).single::<Table>().unwrap();
    assert_eq!(sim.client(client).rpc(table).play(card), Dispatch::ToServer);
    sim.settle();
}

#[test]
fn through_a_whole_game_each_machine_has_only_its_own_hand() {
    for seed in 0..2 {
        let (mut sim, [ann, bob, cy, eve]) = dealt(seed);
        while sim.server().match_state() == Some(MatchState::InProgress) {
            play_round(&mut sim, &[ann, bob, cy]);
            for (seat, player) in [ann, bob, cy].into_iter().enumerate() {
                assert_eq!(cards_known(sim.client(player)), cards_at(sim.server(), seat));
                assert_eq!(Table::of(sim.client(player)).unwrap().stock, []);
            }
            assert_eq!(cards_known(sim.client(eve)), []);
        }
        assert!(Table::of(sim.client(eve)).unwrap().turn > 12);
        assert_eq!(sim.client(eve).match_state(), Some(MatchState::WaitingPostMatch));
        sim.assert_converged();
    }
}

/// Every packet that each guest is sent, lost or not, while Ann shows no card, drops and returns.
fn packets(deck: Vec<Card>) -> [Vec<Vec<u8>>; 4] {
    let mut sim = Sim::dedicated(rules::game(deck), 1);
    let guests = GUESTS.map(|options| {
        let client = sim.connect_with_options(options, bad_link());
        let (tap, packets) = mpsc::channel();
        sim.intercept(client, move |direction, packet| {
            if direction == Direction::ToClient {
                _ = tap.send(packet.clone());
            }
        });
        sim.settle();
        (client, packets)
    });
    let [ann, bob, cy, _] = guests.each_ref().map(|(client, _)| *client);
    for _ in 0..3 {
        play(&mut sim, ann, None);
        sim.disconnect(ann);
        play_round(&mut sim, &[bob, cy]);
        sim.client(ann).reconnect().unwrap();
        sim.settle();
    }
    assert_eq!(Table::of(sim.server()).unwrap().turn, 9);
    guests.map(|(_, packets)| packets.try_iter().collect())
}

/// Searching packets for a card would miss one that is packed into bits. Comparing two runs misses
/// nothing: if other cards give the same bytes, the bytes say nothing of the cards.
#[test]
fn no_byte_that_others_are_sent_depends_on_a_hand() {
    let mut other_deck = shuffled(1);
    // Ann's cards change places with the bottom of the stock.
    for at in 0..HAND_SIZE {
        other_deck.swap(at, 3 * HAND_SIZE + at);
    }
    let one = packets(shuffled(1));
    let other = packets(other_deck);
    assert!(one.iter().all(|packets| packets.len() > 20));
    assert_eq!([0, 1, 2, 3].map(|guest| one[guest] == other[guest]), [false, true, true, true]);
}

#[test]
fn a_dropped_player_comes_back_to_the_same_seat_and_hand() {
    for seed in 0..3 {
        let (mut sim, [ann, bob, ..]) = dealt(seed);
        let before = view(sim.client(ann));
        let token = sim.client(ann).reconnect_token().unwrap();
        sim.disconnect(ann);
        sim.run_for(TURN_TIME / 3);
        assert!(view(sim.client(bob)).contains("Ann (away): ?? ?? ?? ?? ??"));
        let stranger = join(&mut sim, "name=Ann");
        assert_eq!(sim.disconnect_reason(stranger), Some(DisconnectReason::Full));

        // From a new process, which has saved nothing but the token.
        let ann = join(&mut sim, &format!("token={token}"));
        assert_eq!(view(sim.client(ann)), before);
        play(&mut sim, ann, None);
        assert_eq!(cards_known(sim.client(ann)).len(), HAND_SIZE + 1);
        sim.assert_converged();
    }
}

#[test]
fn wrong_moves_change_nothing_and_a_slow_player_draws() {
    let (mut sim, [ann, bob, _, eve]) = dealt(1);
    let before = view(sim.server());
    let top = Table::of(sim.server()).unwrap().top;
    let own = cards_at(sim.server(), 0);
    let unfit = own.iter().copied().find(|card| !card.fits(top));
    let not_held = shuffled(1).into_iter().find(|card| card.fits(top) && !own.contains(card));
    for (client, card) in [(bob, None), (eve, None), (ann, unfit), (ann, not_held)] {
        play(&mut sim, client, card);
        assert_eq!(view(sim.server()), before);
    }
    sim.run_for(TURN_TIME);
    assert_eq!(cards_at(sim.server(), 0).len(), HAND_SIZE + 1);
    assert_eq!(Table::of(sim.server()).unwrap().turn, 1);
}
