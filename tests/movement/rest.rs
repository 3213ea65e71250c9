//! A client does no work for an interpolated actor at rest.

use std::collections::BTreeSet;

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links;

use crate::ms;

/// The objects that playback has visited in this machine's last frame.
#[derive(Default)]
struct Visited(BTreeSet<NetId>);

#[test]
fn only_what_moves_is_visited() {
    links::on_both_links(|link, seed| {
        let game = Game::new("buoys").system(Phase::PostTick, |world, _| {
            let buoys = world.written_objects().into_iter();
            let buoys = buoys.filter(|&id| world.get(id.cast::<Buoy>()).is_some());
            world.insert_resource(Visited(buoys.collect()));
        });
        let game = game.actor::<Buoy>().interpolate(|buoy: &mut Buoy| &mut buoy.movement);
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        let buoys = [(); 20].map(|()| sim.server().spawn(Buoy::default()));
        let visited = |sim: &Sim| sim.client_ref(client).resource::<Visited>().unwrap().0.clone();
        sim.run_for(ms(8_000));
        assert_eq!(visited(&sim), BTreeSet::new());

        let mut all_visited = BTreeSet::new();
        for _ in 0..30 {
            sim.server().get_mut(buoys[3]).unwrap().movement.location.x += 1.0;
            sim.step();
            all_visited.extend(visited(&sim));
        }
        assert_eq!(all_visited, BTreeSet::from([buoys[3].id()]));

        sim.run_for(ms(3_000));
        assert_eq!(visited(&sim), BTreeSet::new());
        assert_eq!(sim.client(client).get(buoys[3]).unwrap().movement.shown().location.x, 30.0);
    });
}

#[derive(Replicate, Default)]
struct Buoy {
    #[replicated(location)]
    movement: Interpolated<Movement>,
}

impl Actor for Buoy {}
