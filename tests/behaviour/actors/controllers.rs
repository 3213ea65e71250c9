//! Actors that possess others, and who has a say over an actor's links.

use netcore::prelude::*;
use netcore::replay::Recording;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

#[derive(Replicate, Default)]
struct Unit {}

impl Actor for Unit {}

#[derive(Replicate, Default)]
struct Glow {}

impl Subobject for Glow {}

fn game() -> Game {
    Game::new("squads").actor::<Unit>().subobject::<Glow>()
}

#[test]
fn a_destroyed_controller_leaves_its_owner_and_its_pawn() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(link);
        let recording = Recording::start_to(sim.server(), std::io::sink()).unwrap();
        let [squad, brain, pawn] = [(); 3].map(|()| sim.server().spawn(Unit {}));
        sim.server().set_owner(brain, squad);
        sim.server().possess(brain, pawn);
        sim.settle();

        sim.server().destroy(brain);
        sim.step();
        // It takes the slot that the controller had.
        sim.server().spawn(Unit {});
        sim.server().set_hidden(squad, true);
        sim.settle();
        assert_eq!(sim.server().owned_by(squad), []);
        assert_eq!(sim.client(client).controller_of(pawn), None);
        sim.assert_converged();
        recording.finish().unwrap();
    });
}

#[test]
fn a_client_cannot_change_a_copy_through_a_subobject_of_its_own() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(link);
        let [unit, other] = [(); 2].map(|()| sim.server().spawn(Unit {}));
        sim.settle();
        let player = sim.controller(client);
        let world = sim.client(client);
        let glow = world.add_subobject(unit, Glow {});

        world.set_owner(glow, player);
        world.possess(player, glow);
        world.attach(glow, other);
        world.set_instigator(glow, other);
        world.set_hidden(glow, true);
        world.set_autonomous(glow, true);
        assert_eq!([world.owner(unit), world.attached_to(unit), world.instigator(unit)], [None; 3]);
        assert!(!world.is_hidden(unit));
        assert_eq!(world.role(unit), NetRole::SimulatedProxy);
    });
}

#[test]
fn the_end_of_a_long_chain_of_owners_follows_its_top() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let clients = [link, link].map(|link| sim.connect(link));
        let top = sim.server().spawn(Unit {});
        let mut end = top;
        for _ in 0..200 {
            end = sim.server().spawn_with(Unit {}, Spawn::new().owner(end));
        }
        for owner in clients {
            sim.settle();
            let player = sim.controller(owner);
            sim.server().set_owner(top, player);
            sim.settle();
            assert_eq!(sim.server().owning_controller(end), Some(player));
            for client in clients {
                assert_eq!(sim.client(client).is_locally_owned(end), client == owner);
            }
        }
    });
}
