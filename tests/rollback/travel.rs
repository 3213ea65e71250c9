//! Predicted actors that seamless travel carries to the next map.

use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};

use crate::pitch::{self, Ball, Bolt, Diary, Hero, add_ball};
use crate::{clean_link, join, ms};

fn joined(seed: u64) -> (Sim, ClientId) {
    let game = pitch::game().map("Home", Map::new()).map("Away", Map::new());
    let game = game.carry(|world, actors| {
        if world.is_server() {
            actors.extend(world.refs::<Ball>().into_iter().map(NetRef::id));
            actors.extend(world.refs::<Bolt>().into_iter().map(NetRef::id));
        }
    });
    let mut sim = Sim::dedicated(game, seed);
    let (client, _) = join::<Hero>(&mut sim, clean_link());
    (sim, client)
}

fn travel(sim: &mut Sim) {
    sim.server().server_travel(Travel::to("/Away").seamless()).unwrap();
}

#[test]
fn an_actor_whose_destruction_is_predicted_wrongly_is_carried() {
    for seed in 0..8 {
        let (mut sim, client) = joined(seed);
        sim.set_link(client, clean_link().jitter(ms(100)).loss(0.3));
        let settings = ActorSettings::new().predicted_by(PredictedBy::Everyone);
        let bolt = Bolt { at: Vec2::splat(5.0).into(), life: 4 };
        let bolt = sim.server().spawn_with(bolt, Spawn::new().settings(settings));
        for frame in 0..150 {
            // The client takes it to have a few ticks left, again and again.
            sim.server().get_mut(bolt).unwrap().life = 4;
            if frame == 30 {
                travel(&mut sim);
            }
            sim.step();
        }
        assert_eq!(sim.disconnect_reason(client), None);
        assert_eq!(sim.client(client).map_name(), Some("Away"));
        let diary = Diary::of(sim.client(client));
        assert_eq!((diary.began.len(), diary.ended.len()), (1, 0));
    }
}

#[test]
fn a_teleport_is_not_drawn_on_its_way_when_travel_cuts_a_change_of_sides_short() {
    for frames_before_teleport in 0..6 {
        let (mut sim, client) = joined(1);
        let ball = add_ball(&mut sim, Vec2::splat(10.0));
        sim.server().configure(ball, |settings| settings.predicted_by(PredictedBy::Nobody));
        sim.run_for(ms(1500));
        travel(&mut sim);
        for frame in 0..60 {
            if frame == frames_before_teleport {
                sim.server().configure(ball, |it| it.predicted_by(PredictedBy::Everyone));
                sim.server().get_mut(ball).unwrap().at.teleport(Vec2::splat(-10.0));
            }
            sim.step();
            let shown = sim.client(client).get(ball).unwrap().at.shown().x;
            assert!(shown.abs() > 9.99, "it is drawn at {shown}");
        }
    }
}
