//! The schedule `Simulate`.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_time::Time;
use bevy_transform::prelude::*;
use netcore::PredictedBy;
use netcore_bevy::prelude::*;
use netcore_bevy::sim::AppSim;

use super::cast::*;
use crate::cast::Looking;

#[derive(Component, NetComponent, Debug, Clone, Copy, PartialEq, Default)]
struct Velocity(#[replicated(predicted, precision = 0.001)] Vec2);

#[derive(NetEvent)]
#[rpc(multicast, reliable)]
struct Step(u64);

fn accelerate(mut pawns: Query<(&NetInput<Vec2>, &mut Velocity), With<Simulated>>) {
    for (input, mut velocity) in &mut pawns {
        velocity.0 = velocity.0.move_towards(input.0 * 6.0, 0.5);
    }
}

fn travel(mut bodies: Query<(&Velocity, &mut Transform), With<Simulated>>, time: Res<Time>) {
    for (velocity, mut transform) in &mut bodies {
        transform.translation += velocity.0.extend(0.0) * time.delta_secs();
    }
}

fn physics(app: &mut App) {
    app.add_systems(Simulate, (accelerate, travel).chain());
}

fn pitch(build: impl Fn(&mut App)) -> (Match, Entity) {
    let mut m = Match::of(game().input::<Vec2>(), 1, build);
    let ann = m.player(m.ann);
    let pawn =
        m.spawn((PawnOf(ann), NetInput(Vec2::ZERO), Velocity::default(), Transform::IDENTITY));
    m.settle();
    (m, pawn)
}

fn steer(m: &mut Match, pawn: Entity, heading: Vec2) {
    let copy = m.copy(m.ann, pawn).unwrap();
    m.ecs(m.ann).get_mut::<NetInput<Vec2>>(copy).unwrap().0 = heading;
}

fn assert_agreed(m: &mut Match, entity: Entity) -> Vec2 {
    let [truth, ann, bob] =
        [m.server, m.ann, m.bob].map(|app| m.read::<Transform>(app, entity).unwrap().translation);
    assert!(truth.abs_diff_eq(ann, 0.002) && truth.abs_diff_eq(bob, 0.002), "{truth} {ann} {bob}");
    truth.truncate()
}

#[test]
fn a_pawn_answers_at_once_and_needs_no_rollback() {
    let (mut m, pawn) = pitch(physics);
    assert_eq!([m.server, m.ann, m.bob].map(|app| m.count::<Simulated>(app)), [1, 1, 0]);
    steer(&mut m, pawn, Vec2::X);
    m.step();
    assert!(m.read::<Transform>(m.ann, pawn).unwrap().translation.x > 0.0);
    assert_eq!(m.read(m.server, pawn), Some(Transform::IDENTITY));
    m.settle();
    steer(&mut m, pawn, Vec2::ZERO);
    m.settle();
    assert!(assert_agreed(&mut m, pawn).x > 11.0);
    let ann = m.ann;
    assert_eq!(m.world(ann).recent_rollbacks().len(), 0, "{:?}", m.world(ann).recent_rollbacks());
    assert_warned(&[]);
}

#[test]
fn a_servers_write_is_followed_by_a_replay_of_the_schedule() {
    let (mut m, pawn) = pitch(|app| {
        physics(app);
        app.add_systems(Simulate, |tick: Res<SimulatedTick>, mut seen: ResMut<Seen>| {
            seen.0.extend(tick.is_replay.then(|| "replay".into()));
        });
    });
    m.take_seen(m.ann);
    m.original(pawn).insert(Velocity(Vec2::Y * 20.0));
    m.settle();
    assert!(assert_agreed(&mut m, pawn).y > 6.0);
    let ann = m.ann;
    assert_eq!(m.world(ann).rollbacks(), 1);
    assert!(!m.take_seen(m.ann).is_empty() && m.take_seen(m.server).is_empty());
    assert_warned(&[]);
}

#[test]
fn everyone_predicts_a_ball_and_only_the_server_what_is_not_predicted() {
    let hurt = |mut balls: Query<&mut Health, With<Simulated>>| {
        for mut health in balls.iter_mut().filter(|health| health.0 < 100) {
            health.0 += 1;
        }
    };
    let (mut m, _) = pitch(|app| physics(app.add_systems(Simulate, hurt)));
    let ball = m.spawn((
        Predicted(PredictedBy::Everyone),
        Velocity(Vec2::X),
        Transform::IDENTITY,
        Health(0),
    ));
    m.run_for(Duration::from_secs(1));
    let [truth, ahead] = [m.server, m.bob].map(|app| m.read::<Transform>(app, ball).unwrap());
    assert!(ahead.translation.x > truth.translation.x);
    let [truth, behind] = [m.server, m.bob].map(|app| m.read::<Health>(app, ball).unwrap());
    assert!(behind.0 < truth.0);
    m.original(ball).insert(Velocity::default());
    m.settle();
    assert_agreed(&mut m, ball);
    assert_eq!(m.read(m.bob, ball), Some(Health(100)));
    assert_warned(&[]);
}

#[test]
fn a_servers_tick_can_spawn_and_send() {
    fn fire(tick: Res<SimulatedTick>, mut commands: Commands) {
        if (300..303).contains(&tick.number) {
            commands.spawn((Replicated, Burning)).rpc(Step(tick.number));
        }
    }
    let (mut m, _) = pitch(|app| {
        let note = |step: On<Rpc<Step>>, mut seen: ResMut<Seen>| seen.0.push(step.0.to_string());
        app.add_systems(Simulate, fire.run_if(is_server)).add_observer(note);
    });
    m.run_for(Duration::from_secs(3));
    assert_eq!(m.take_seen(m.bob), ["300", "301", "302"]);
    assert_eq!(m.count::<Burning>(m.bob), 3);
}

#[test]
fn a_tick_can_end_the_game() {
    let mut app = App::new();
    app.add_systems(Simulate, |mut commands: Commands| _ = commands.remove_instance());
    let mut sim = AppSim::new(game().rollback(), 1);
    let host = sim.listen(app);
    sim.settle();
    assert_eq!(sim.app(host).world().resource::<netcore_bevy::NetStatus>().net_mode, None);
}

#[test]
fn a_host_drives_its_own_pawn() {
    let mut app = App::new();
    physics(app.add_observer(|player: On<Insert, NetPlayer>, mut commands: Commands| {
        let body = (Velocity(Vec2::X * 6.0), Transform::IDENTITY);
        commands.spawn((Replicated, PawnOf(player.entity), NetInput(Vec2::X), body));
    }));
    let mut sim = AppSim::new(game().input::<Vec2>(), 1);
    let host = sim.listen(app);
    sim.settle();
    let world = sim.app(host).world_mut();
    let mut pawns = world.query_filtered::<&Transform, With<Velocity>>();
    let x = pawns.single(world).unwrap().translation.x;
    assert!((11.5..12.2).contains(&x), "{x}");
}
