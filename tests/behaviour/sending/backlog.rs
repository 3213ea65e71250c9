//! A join whose first states take many sends, of which the least urgent are scored only now and then.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

#[derive(Replicate, Default)]
struct Crate {
    #[replicated(location)]
    position: Vec3,
    rattles: u32,
}

impl Actor for Crate {}

#[rpcs]
impl Crate {
    #[rpc(multicast, reliable)]
    fn rattle(&mut self) {
        self.rattles += 1;
    }
}

#[test]
fn a_long_join_uses_its_budget_goes_by_distance_and_lets_a_call_through() {
    on_both_links(|link, seed| {
        let game = Game::new("backlog").actor::<Crate>().bandwidth(Some(20_000));
        let mut sim = Sim::dedicated(game, seed);
        let at = |x| Crate { position: Vec3::X * x as f32, rattles: 0 };
        let crates: Vec<_> = (0..5_000).rev().map(|x| sim.server().spawn(at(x))).collect();
        let client = sim.connect(link);
        while sim.client(client).iter::<Crate>().count() < 300 {
            sim.step();
        }
        let farthest = crates[0];
        let doomed = crates[1];
        sim.server().rpc(farthest).rattle();
        sim.server().destroy(doomed);
        let before = sim.bytes_to(client);
        for _ in 0..60 {
            sim.step();
        }

        assert!(sim.bytes_to(client) - before > 36_000, "the budget was left unused");
        let world = sim.client(client);
        assert_eq!(world.get(farthest).map(|it| it.rattles), Some(1));
        let count = world.iter::<Crate>().count();
        let beyond = world.iter::<Crate>().filter(|(_, it)| it.position.x > 2.0 * count as f32);
        assert!(count < 4_000 && beyond.count() <= 1, "{count} came, and not the nearest");
        sim.settle();
        sim.assert_converged();
    });
}
