//! Several players on one connection.

use netcore::TravelError;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

fn scores(world: &World) -> Vec<(&str, i32)> {
    let states = world.local_controllers().into_iter().map(|player| state(world, player));
    states.map(|state| (state.name(), state.score)).collect()
}

#[test]
fn each_has_a_state_and_a_pawn_and_gets_that_state_back() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let sofa = join(&mut sim, "name=Ann", link);
        sim.client(sofa).add_local_player("name=Bob").unwrap();
        sim.settle();
        for (points, player) in (1..).zip(sim.client(sofa).local_controllers()) {
            sim.server().add_score(player, points);
            let pawn = sim.client(sofa).pawn_of(player).unwrap();
            assert!(sim.client(sofa).is_locally_controlled(pawn));
        }
        leave(&mut sim, sofa);
        assert_eq!(names(sim.server()), [""; 0]);
        rejoin(&mut sim, sofa);
        assert_eq!(scores(sim.client(sofa)), [("Ann", 1), ("Bob", 2)]);
        sim.assert_converged();
    });
}

#[test]
fn a_new_guest_does_not_inherit_from_the_last() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let sofa = join(&mut sim, "name=Ann", link);
        sim.client(sofa).add_local_player("name=Bob").unwrap();
        sim.settle();
        let bob = sim.client(sofa).local_controllers()[1];
        sim.server().add_score(bob, 5);
        sim.client(sofa).remove_local_player(bob);
        sim.settle();
        sim.client(sofa).add_local_player("name=Cy").unwrap();
        sim.settle();
        assert_eq!(scores(sim.client(sofa)), [("Ann", 0), ("Cy", 0)]);
        assert_eq!(sim.server().refs::<PlayerState>().len(), 2);
    });
}

#[test]
fn a_party_that_does_not_fit_is_refused_whole_and_a_late_guest_alone() {
    let mut sim = Sim::listen(with_places(2, 0), 1);
    let party = sim.connect(Link::perfect());
    sim.client(party).add_local_player("").unwrap();
    sim.settle();
    assert_eq!(sim.disconnect_reason(party), Some(DisconnectReason::Full));

    let single = join(&mut sim, "", Link::perfect());
    sim.client(single).add_local_player("").unwrap();
    sim.settle();
    let refusal = TravelError::PlayerRefused(DisconnectReason::Full);
    assert_eq!(sim.client(single).travel_error(), Some(&refusal));
    assert!(is_in(&sim, single));
}

#[test]
fn a_listen_server_seats_guests_too() {
    let mut sim = Sim::listen(game(), 1);
    sim.server().add_local_player("name=Bob").unwrap();
    let ann = join(&mut sim, "name=Ann", Link::perfect());
    assert_eq!(names(sim.client(ann)), ["Player 1", "Bob", "Ann"]);
    assert_eq!(sim.client(ann).refs::<Hero>().len(), 3);
}

#[test]
fn a_client_cannot_have_guests_checked_in_every_frame() {
    let mut sim = Sim::dedicated(game(), 1);
    let sofa = join(&mut sim, "", Link::perfect());
    notes(sim.server());
    let end = sim.now() + 2 * SECOND;
    while sim.now() < end {
        while sim.client(sofa).add_local_player("rude").is_ok() {}
        sim.step();
    }
    let checks = notes(sim.server()).len();
    assert!((3..=3 * 9).contains(&checks), "{checks}");
}
