//! RPCs as events.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use netcore::NetValue;
use netcore_bevy::prelude::*;
use netcore_bevy::sim::AppSim;

use super::cast::*;
use crate::cast::Looking;

#[derive(NetEvent)]
#[rpc(server, reliable)]
struct Order {
    #[net(precision = 1.0)]
    to: Vec2,
    enemy: Option<Entity>,
}

#[derive(NetEvent)]
#[rpc(client, reliable)]
struct Whisper(String);

#[derive(NetEvent, NetValue, Debug)]
#[rpc(multicast, reliable)]
enum Noise {
    Bang,
    Count(u8),
}

#[derive(Resource, Default)]
struct Orders(Vec<(Entity, Option<Entity>, Vec2, Option<Entity>)>);

fn observe(app: &mut App) {
    app.init_resource::<Orders>()
        .add_observer(|order: On<Rpc<Order>>, mut orders: ResMut<Orders>| {
            orders.0.push((order.entity, order.sender, order.to, order.enemy));
        })
        .add_observer(|whisper: On<Rpc<Whisper>>, mut seen: ResMut<Seen>| {
            seen.0.push(whisper.0.clone());
        })
        .add_observer(|noise: On<Rpc<Noise>>, health: Query<&Health>, mut seen: ResMut<Seen>| {
            seen.0.push(format!("{:?} {:?}", noise.value, health.get(noise.entity).ok()));
        });
}

#[test]
fn the_server_learns_the_sender_and_refuses_anothers_entity() {
    let mut m = Match::of(game().input::<Vec2>(), 1, observe);
    let ann = m.player(m.ann);
    let unit = m.spawn(OwnedBy(ann));
    let pawn = m.spawn((PawnOf(ann), NetInput(Vec2::ZERO)));
    m.settle();
    for client in [m.ann, m.bob] {
        let [unit, pawn] = [unit, pawn].map(|it| m.copy(client, it).unwrap());
        m.command(client, |commands| {
            commands.entity(unit).rpc(Order { to: Vec2::splat(1.2), enemy: Some(pawn) });
            commands.entity(pawn).rpc(Order { to: Vec2::X, enemy: None });
        });
    }
    m.command(m.ann, |commands| _ = commands.rpc(Order { to: Vec2::Y, enemy: None }));
    m.settle();
    let wanted = [
        (unit, Some(ann), Vec2::ONE, Some(pawn)),
        (pawn, Some(ann), Vec2::X, None),
        (ann, Some(ann), Vec2::Y, None),
    ];
    assert_eq!(m.ecs(m.server).resource::<Orders>().0, wanted);
    assert_warned(&["does not own its target"; 2]);
}

#[test]
fn the_server_reaches_one_client_or_all_in_order() {
    let mut m = Match::of(game(), 1, observe);
    let ann = m.player(m.ann);
    m.command(m.server, |commands| {
        commands.rpc(Noise::Count(1)).entity(ann).rpc(Whisper("psst".into()));
        commands.rpc(Noise::Count(2)).rpc(Whisper("lost".into()));
    });
    m.settle();
    assert_eq!(m.take_seen(m.ann), ["Count(1) None", "psst", "Count(2) None"]);
    for app in [m.server, m.bob] {
        assert_eq!(m.take_seen(app), ["Count(1) None", "Count(2) None"]);
    }
    assert_warned(&["is for one client"]);
}

#[test]
fn an_event_finds_its_entity_as_it_was_though_that_is_despawned_at_once() {
    for seed in 0..4 {
        let mut m = Match::of(game(), seed, observe);
        let old = m.spawn(Health(50));
        m.settle();
        m.command(m.server, |commands| {
            commands.entity(old).insert(Health(0)).rpc(Noise::Bang).despawn();
            commands.spawn((Replicated, Health(1))).rpc(Noise::Bang).despawn();
        });
        m.settle();
        for app in [m.server, m.ann, m.bob] {
            assert_eq!(m.take_seen(app), ["Bang Some(Health(0))", "Bang Some(Health(1))"]);
            assert_eq!(m.count::<Health>(app), 0);
        }
        assert_warned(&[]);
    }
}

#[test]
fn a_host_sends_as_a_player_and_an_observers_write_replicates() {
    let app = || {
        let mut app = App::new();
        app.add_observer(|order: On<Rpc<Order>>, mut commands: Commands| {
            let player = order.sender.unwrap();
            commands.spawn((Replicated, PawnOf(player), Health(order.to.x as u16)));
        });
        app
    };
    let mut sim = AppSim::new(game(), 1);
    let host = sim.listen(app());
    let client = sim.connect(app(), crate::cast::lossy());
    sim.settle();
    sim.app(host).world_mut().commands().rpc(Order { to: Vec2::X, enemy: None });
    sim.app(host).world_mut().flush();
    sim.settle();
    for (app, is_own) in [(host, true), (client, false)] {
        let world = sim.app(app).world_mut();
        let mut pawns = world.query::<(&Health, Has<LocallyOwned>)>();
        assert_eq!(pawns.single(world).unwrap(), (&Health(1), is_own));
    }
}

#[test]
fn an_event_does_not_find_a_component_that_was_removed_before_it() {
    for seed in 0..4 {
        let mut m = Match::of(game(), seed, observe);
        let hero = m.spawn(Health(50));
        m.settle();
        m.command(m.server, |commands| {
            commands.entity(hero).remove::<Health>().rpc(Noise::Bang).despawn();
        });
        m.settle();
        for app in [m.server, m.ann, m.bob] {
            assert_eq!(m.take_seen(app), ["Bang None"]);
        }
    }
}

#[test]
fn a_host_observes_what_it_sends_before_its_first_frame() {
    let mut app = App::new();
    observe(app.init_resource::<Seen>());
    app.add_systems(Startup, |mut commands: Commands| {
        commands.rpc(Noise::Count(1)).rpc(Order { to: Vec2::X, enemy: None });
        commands.spawn((Replicated, Health(1))).rpc(Noise::Count(2));
    });
    let mut sim = AppSim::new(game(), 1);
    let host = sim.listen(app);
    sim.step();
    let world = sim.app(host).world_mut();
    assert_eq!(world.resource::<Seen>().0, ["Count(1) None", "Count(2) Some(Health(1))"]);
    let player = world.query_filtered::<Entity, With<NetPlayer>>().single(world).unwrap();
    let (entity, sender, ..) = world.resource::<Orders>().0[0];
    assert_eq!((entity, sender), (player, Some(player)));
}
