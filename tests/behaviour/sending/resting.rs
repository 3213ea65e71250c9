//! A server skips its work while nothing happens. What needs no write to an actor still takes effect.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

const GRACE: Duration = Duration::from_secs(4);

#[derive(Replicate, Default)]
struct Cairn {
    #[replicated(location)]
    position: Vec3,
    #[replicated]
    stones: u32,
}

impl Actor for Cairn {}

/// A client that has long been idle, and a cairn that is out of its sight.
fn at_rest(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Cairn>) {
    let mut sim = Sim::dedicated(Game::new("moor").actor::<Cairn>().relevancy_grace(GRACE), seed);
    let far = sim.server().spawn(Cairn { position: Vec3::X * 1e6, stones: 0 });
    let client = sim.connect(link);
    sim.settle();
    sim.run_for(GRACE);
    assert!(sim.client(client).get(far).is_none());
    (sim, client, far)
}

#[test]
fn a_view_target_and_the_end_of_a_grace_time_are_noticed() {
    on_both_links(|link, seed| {
        let (mut sim, client, far) = at_rest(link, seed);
        let controller = sim.controller(client);
        sim.server().set_view_target(controller, far);
        sim.run_for(2 * GRACE);
        sim.server().clear_view_target(controller);
        sim.run_for(GRACE / 2);
        assert!(sim.client(client).get(far).is_some());
        sim.run_for(2 * GRACE);
        assert!(sim.client(client).get(far).is_none());
    });
}

#[test]
fn force_relevant_ends() {
    on_both_links(|link, seed| {
        let (mut sim, client, far) = at_rest(link, seed);
        sim.server().force_relevant(far);
        sim.run_for(GRACE * 3 / 4);
        assert!(sim.client(client).get(far).is_some());
        sim.run_for(2 * GRACE);
        assert!(sim.client(client).get(far).is_none());
    });
}

#[test]
fn a_held_write_that_is_collected_for_one_client_is_not_lost_to_another() {
    on_both_links(|link, seed| {
        let (mut sim, early, far) = at_rest(link, seed);
        let held = ActorSettings::new().dormancy(Dormancy::DormantAll).manual_flush();
        sim.server().configure(far, |_| held);
        let late = sim.connect(link);
        sim.settle();
        let controllers = [early, late].map(|client| sim.controller(client));
        sim.server().set_view_target(controllers[0], far);
        sim.settle();
        sim.server().get_mut(far).unwrap().stones = 1;
        sim.run_for(GRACE);

        sim.server().set_view_target(controllers[1], far);
        sim.run_for(GRACE);
        let stones =
            |sim: &mut Sim| [early, late].map(|it| sim.client(it).get(far).unwrap().stones);
        assert_eq!(stones(&mut sim), [0, 1]);
        sim.server().flush_dormancy(far);
        sim.settle();
        assert_eq!(stones(&mut sim), [1, 1]);
    });
}
