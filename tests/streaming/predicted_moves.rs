//! A subobject with predicted fields is predicted with the actor that it is in.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Rack {
    #[replicated(predicted)]
    ticks: u32,
}

impl Actor for Rack {}

#[derive(Replicate, Default)]
struct Battery {
    #[replicated(predicted)]
    charge: u32,
}

impl Subobject for Battery {}

fn simulate(tick: &mut Tick<'_>) {
    for rack in tick.refs::<Rack>() {
        tick.get_mut(rack).unwrap().ticks += 1;
    }
    for battery in tick.refs::<Battery>() {
        tick.get_mut(battery).unwrap().charge += 1;
    }
}

#[test]
fn it_runs_ahead_only_while_it_is_in_a_predicted_actor() {
    let game = Game::new("racks").actor::<Rack>().subobject::<Battery>().simulate(simulate);
    let mut sim = Sim::dedicated(game, 0);
    let client = sim.connect(Link::perfect().latency(Duration::from_millis(80)).loss(0.05));
    let [first, second, watched] =
        [PredictedBy::Everyone, PredictedBy::Everyone, PredictedBy::Nobody]
            .map(|by| Spawn::new().settings(ActorSettings::new().predicted_by(by)))
            .map(|spawn| sim.server().spawn_with(Rack::default(), spawn));
    let battery = sim.server().add_subobject(first, Battery::default());
    sim.run_for(Duration::from_secs(3));

    for (rack, is_predicted) in [(second, true), (watched, false), (first, true)] {
        sim.server().move_subobject(battery, rack).unwrap();
        sim.run_for(Duration::from_secs(1));
        let rollbacks = sim.client(client).rollbacks();
        sim.run_for(Duration::from_secs(1));
        assert_eq!(sim.client(client).rollbacks(), rollbacks);

        // On both machines the battery gains as its rack does, and so is simulated once in a tick.
        let lag = |world: &World| {
            i64::from(world.get(rack).unwrap().ticks)
                - i64::from(world.get(battery).unwrap().charge)
        };
        assert_eq!((lag(sim.server_ref()), lag(sim.client_ref(client))), (0, 0));
        let [ours, theirs] =
            [sim.server_ref(), sim.client_ref(client)].map(|it| it.get(battery).unwrap().charge);
        assert_eq!(theirs > ours, is_predicted, "{theirs} against {ours}");
    }
}
