//! Controllers without a connection.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

use crate::cast::*;

#[test]
fn a_bot_is_a_player_to_the_mode_and_on_the_scoreboard_but_takes_no_place() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(with_places(1, 0), seed);
        let bot = sim.server().add_bot("Robo");
        sim.settle();
        assert_eq!(notes(sim.server()), ["login Robo", "post_login Robo"]);
        assert_eq!(sim.server().match_state(), Some(MatchState::WaitingToStart));

        let ann = join(&mut sim, "name=Ann", link);
        let hero = sim.server().pawn_of(bot).unwrap();
        assert!(state(sim.client(ann), hero).is_bot());
        assert!(!sim.client(ann).contains(bot));
        assert_eq!((sim.server().players().len(), sim.server().controllers().len()), (2, 1));
        sim.assert_converged();

        notes(sim.server());
        sim.server().remove_bot(bot);
        let person = player(&sim, ann);
        sim.server().remove_bot(person);
        sim.settle();
        assert_eq!(notes(sim.server()), ["logout Robo Left"]);
        assert_eq!(names(sim.client(ann)), ["Ann"]);
        assert!(!sim.server().contains(hero) && !sim.server().contains(bot));
    });
}

#[test]
fn a_bot_whose_controller_is_destroyed_leaves_no_state() {
    let mut sim = Sim::dedicated(game(), 1);
    let bot = sim.server().add_bot("Robo");
    sim.server().destroy(bot);
    sim.settle();
    assert_eq!(sim.server().refs::<PlayerState>(), []);
    assert_eq!(sim.server().players(), []);
}
