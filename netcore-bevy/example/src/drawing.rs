//! Sprites for what the server has spawned. It is the same on every machine.

use bevy::image::Image;
use bevy::prelude::*;
use netcore_bevy::prelude::*;

use crate::game::{Ball, Player};
use crate::pitch::{BALL_RADIUS, GOAL, PITCH, PLAYER_RADIUS};

const GOLD: Color = Color::srgb(1.0, 0.8, 0.2);
const CHALK: Color = Color::srgba(1.0, 1.0, 1.0, 0.25);

/// A white disc.
#[derive(Resource)]
struct Disc(Handle<Image>);

impl Disc {
    fn sprite(&self, color: Color, radius: f32) -> Sprite {
        let custom_size = Some(Vec2::splat(2.0 * radius));
        Sprite { image: self.0.clone(), color, custom_size, ..default() }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, draw_pitch).add_systems(Update, (draw_balls, draw_players));
}

fn draw_pitch(mut images: ResMut<Assets<Image>>, mut commands: Commands) {
    let disc = Disc(images.add(disc_image()));
    let at = |x, z| Transform::from_xyz(x, 0.0, z);
    commands.spawn(Camera2d);
    commands.spawn((Sprite::from_color(Color::srgb(0.1, 0.35, 0.15), PITCH * 2.0), at(0.0, -2.0)));
    commands.spawn((disc.sprite(CHALK, 60.0), at(0.0, -1.0)));
    for side in [-1.0, 1.0] {
        let goal = Sprite::from_color(CHALK, Vec2::new(2.0 * BALL_RADIUS, 2.0 * GOAL));
        commands.spawn((goal, at(side * (PITCH.x - BALL_RADIUS), -1.0)));
    }
    commands.insert_resource(disc);
}

fn disc_image() -> Image {
    const SIZE: u32 = 128;
    let mut image = Image::default();
    image.texture_descriptor.size.width = SIZE;
    image.texture_descriptor.size.height = SIZE;
    let radius = SIZE as f32 / 2.0;
    let texels = (0..SIZE * SIZE).flat_map(|texel| {
        let offset = UVec2::new(texel % SIZE, texel / SIZE).as_vec2() + 0.5 - radius;
        [255, 255, 255, ((radius - offset.length()) * 255.0) as u8]
    });
    image.data = Some(texels.collect());
    image
}

fn draw_balls(balls: Query<Entity, Added<Ball>>, disc: Res<Disc>, mut commands: Commands) {
    for ball in balls {
        let patch = (disc.sprite(Color::BLACK, 3.0), Transform::from_xyz(6.0, 0.0, 1.0));
        commands.entity(ball).insert(disc.sprite(Color::WHITE, BALL_RADIUS)).with_child(patch);
    }
}

/// Our own player is blue. Each has a dot for each goal, up to ten.
fn draw_players(
    players: Query<(Entity, &Player, Has<LocallyOwned>), Changed<Player>>,
    disc: Res<Disc>,
    mut commands: Commands,
) {
    for (entity, player, is_own) in players {
        let shirt = Color::hsl(if is_own { 210.0 } else { 0.0 }, 0.8, 0.55);
        let mut entity = commands.entity(entity);
        entity.insert(disc.sprite(shirt, PLAYER_RADIUS)).despawn_children();
        for goal in 0..player.goals.min(10) {
            let at = Vec2::from_angle(goal as f32 * std::f32::consts::TAU / 10.0) * 13.0;
            entity
                .with_child((disc.sprite(GOLD, 4.0), Transform::from_translation(at.extend(1.0))));
        }
    }
}
