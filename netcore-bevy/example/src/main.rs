//! Ships that collect coins. The arrow keys steer, and the space bar sounds a horn that draws coins in.
//!
//! With no argument it hosts on this machine alone, and logs the URL that others join by. The
//! argument is such a URL, or `/?listen` to host for the whole network.

mod game;

use bevy::prelude::*;
use netcore::{EndPlay, GameInstance};
use netcore_bevy::prelude::*;

use self::game::{Coin, FIELD, Horn, Ship};

const GOLD: Color = Color::srgb(1.0, 0.8, 0.2);

#[derive(Component, PartialEq)]
struct Coins(u16);

/// A sprite that grows and fades.
#[derive(Component)]
struct Puff;

fn main() -> AppExit {
    let url = std::env::args().nth(1).unwrap_or("/?listen=127.0.0.1:7777".into());
    let instance = match GameInstance::open(game::game(), &url) {
        Ok(instance) => instance,
        Err(error) => {
            eprintln!("{error}");
            return AppExit::error();
        }
    };
    let window = Window { title: "Coins".into(), resolution: (800, 500).into(), ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins(NetPlugin::new())
        .insert_instance(instance)
        .mirror::<Coin>()
        .mirror_component(|ship: &Ship| Coins(ship.coins))
        .add_message::<Horn>()
        .add_observer(dress_ship)
        .add_observer(dress_coin)
        .add_observer(puff_at_coin)
        .add_systems(Startup, set_scene)
        .add_systems(Update, (steer, grow_ships, puff_at_horns, fade_puffs, report))
        .run()
}

fn set_scene(mut commands: Commands, net: Net) {
    commands.spawn(Camera2d);
    let sea = Sprite::from_color(Color::srgb(0.05, 0.12, 0.2), FIELD.to_bevy() * 2.0 + 20.0);
    commands.spawn((sea, Transform::from_xyz(0.0, 0.0, -1.0)));
    if let Some(url) = net.join_url() {
        info!("join with: cargo run -p netcore-bevy-example -- '{url}'");
    }
}

fn dress_ship(add: On<Add, Replica<Ship>>, own: Query<&LocallyOwned>, mut commands: Commands) {
    let hue = if own.contains(add.entity) { 140.0 } else { 0.0 };
    let hull = Sprite::from_color(Color::hsl(hue, 0.7, 0.55), Vec2::new(36.0, 20.0));
    let bow =
        (Sprite::from_color(Color::WHITE, Vec2::splat(8.0)), Transform::from_xyz(18.0, 0.0, 1.0));
    commands.entity(add.entity).insert((hull, Transform::from_xyz(0.0, 0.0, 1.0))).with_child(bow);
}

fn dress_coin(add: On<Add, Replica<Coin>>, mut commands: Commands) {
    commands.entity(add.entity).insert(Sprite::from_color(GOLD, Vec2::splat(12.0)));
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut net: Net) {
    let Some(ship) = net.local_pawn::<Ship>() else { return };
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let x = axis(KeyCode::ArrowLeft, KeyCode::ArrowRight);
    net.set_input(ship, Vec2::new(x, axis(KeyCode::ArrowDown, KeyCode::ArrowUp)).to_net());
    if keys.just_pressed(KeyCode::Space) {
        net.rpc(ship).sound_horn();
    }
}

fn grow_ships(mut ships: Query<(&Coins, &mut Transform), Changed<Coins>>) {
    for (coins, mut transform) in &mut ships {
        transform.scale = Vec3::splat(1.0 + f32::from(coins.0).sqrt() / 5.0);
    }
}

fn puff(color: Color, size: f32, at: Vec3) -> impl Bundle {
    (Puff, Sprite::from_color(color, Vec2::splat(size)), Transform::from_translation(at))
}

fn puff_at_coin(
    removed: On<Removed>,
    coins: Query<&Transform, With<Replica<Coin>>>,
    mut commands: Commands,
) {
    if let (Ok(coin), EndPlay::Destroyed) = (coins.get(removed.entity), removed.reason) {
        commands.spawn(puff(GOLD, 12.0, coin.translation));
    }
}

fn puff_at_horns(mut horns: MessageReader<Horn>, mut commands: Commands) {
    for Horn(at) in horns.read() {
        commands.spawn(puff(Color::WHITE, 60.0, at.to_bevy()));
    }
}

fn fade_puffs(
    mut puffs: Query<(Entity, &mut Sprite, &mut Transform), With<Puff>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut sprite, mut transform) in &mut puffs {
        let alpha = sprite.color.alpha() - 2.0 * time.delta_secs();
        sprite.color.set_alpha(alpha);
        transform.scale += 6.0 * time.delta_secs();
        if alpha <= 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn report(
    mut joins: MessageReader<Joined>,
    mut losses: MessageReader<Disconnected>,
    mut exits: MessageWriter<AppExit>,
) {
    for joined in joins.read() {
        info!("{} joined", joined.controller.id());
    }
    for lost in losses.read() {
        error!("{}", lost.reason);
        exits.write(AppExit::error());
    }
}
