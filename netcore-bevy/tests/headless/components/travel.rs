//! Components through a change of maps.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use netcore::{Map, Travel};
use netcore_bevy::prelude::*;

use super::cast::*;
use crate::cast::Looking;

fn walk(pawns: Query<(&NetInput<f32>, &mut Transform), With<Simulated>>) {
    for (input, mut transform) in pawns {
        transform.translation.x = (transform.translation.x + input.0).min(50.0);
    }
}

fn join(player: On<Insert, NetPlayer>, mut commands: Commands) {
    let body = (NetInput(0.0_f32), Health(1), Transform::IDENTITY);
    commands.spawn((Replicated, PawnOf(player.entity), body));
}

#[test]
fn a_new_map_ends_the_entities_and_each_player_gets_a_pawn_that_works() {
    for tick_in_fixed_steps in [false, true] {
        let game = game().input::<f32>().map("Lobby", Map::new()).map("Harbour", Map::new());
        let mut m = Match::of(game, 1, |app| {
            if tick_in_fixed_steps {
                app.add_plugins(NetPlugin::new().tick_in(FixedPostUpdate));
            }
            app.add_observer(join).add_systems(Simulate, walk);
        });
        for travel in [Travel::to("/Harbour").seamless(), Travel::to("/Lobby")] {
            m.spawn(Burning);
            m.settle();
            let server = m.server;
            m.world(server).server_travel(travel).unwrap();
            for _ in 0..4 {
                m.settle();
            }
            let world = m.ecs(m.ann);
            let mut inputs = world.query_filtered::<&mut NetInput<f32>, With<LocallyOwned>>();
            inputs.single_mut(world).unwrap().0 = 1.0;
            m.settle();
            for app in [m.server, m.ann, m.bob] {
                assert_eq!(m.count::<Burning>(app), 0);
                let world = m.ecs(app);
                let mut pawns = world.query_filtered::<&Transform, With<Health>>();
                let mut places: Vec<_> = pawns.iter(world).map(|it| it.translation.x).collect();
                places.sort_by(f32::total_cmp);
                assert_eq!(places, [0.0, 50.0]);
            }
        }
        assert_warned(&[]);
    }
}
