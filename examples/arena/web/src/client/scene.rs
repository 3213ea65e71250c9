//! Paints what the player can see.

use arena_game::{Effect, FULL_HEALTH, Figure, Item, Look, SIGHT, Scene};
use netcore::Vec2;

use super::canvas::{Canvas, css};
use super::ground;

const NIGHT: &str = "#0b0f17";
const BODY_RADIUS: f32 = 0.5;

pub(super) fn paint(canvas: &mut Canvas, scene: &Scene, seconds: f32) {
    canvas.clear(scene.focus, scene.terrain.size().as_vec2(), SIGHT, NIGHT);
    ground::paint(canvas, scene);
    for &(position, item) in &scene.pickups {
        pickup(canvas, position, item, seconds);
    }
    for figure in &scene.fighters {
        fighter(canvas, figure, seconds);
    }
    for &rocket in &scene.rockets {
        canvas.glow(rocket, 2.0, 0.1, "#ff9f43cc", 1.0, "#ff9f4300");
        canvas.disc(rocket, 0.2, "#fff3d6");
    }
    for it in &scene.effects {
        effect(canvas, it);
    }
    // The server sends nothing of what lies beyond.
    let side = canvas.reach().max_element() * 4.0;
    canvas.glow(scene.focus, side, SIGHT * 0.6, "#0b0f1700", SIGHT * 1.05, "#0b0f17d0");
}

fn pickup(canvas: &Canvas, position: Vec2, item: Option<Item>, seconds: f32) {
    canvas.ring(position, 0.5, 0.06, "#3a4762");
    let centre = position + Vec2::Y * 0.06 * (seconds * 3.0 + position.x).sin();
    match item {
        Some(Item::Health) => {
            canvas.glow(position, 2.0, 0.2, "#4ade8055", 1.0, "#4ade8000");
            canvas.rectangle(centre, Vec2::new(0.6, 0.2), "#4ade80");
            canvas.rectangle(centre, Vec2::new(0.2, 0.6), "#4ade80");
        }
        Some(Item::Weapon(kind)) => {
            canvas.glow(position, 2.0, 0.2, "#7dd3fc55", 1.0, "#7dd3fc00");
            canvas.disc(centre, 0.36, "#7dd3fc");
            canvas.text(centre + Vec2::Y * 0.03, 0.5, &format!("{kind:?}")[..1], NIGHT);
        }
        None => {}
    }
}

fn fighter(canvas: &Canvas, figure: &Figure, seconds: f32) {
    let centre = figure.position;
    let aim = figure.aim.normalize_or_zero();
    let colour = css(figure.who.colour);
    if figure.health == 0 {
        for corner in [Vec2::splat(0.3), Vec2::new(0.3, -0.3)] {
            canvas.line(centre - corner, centre + corner, 0.14, &colour);
        }
        return;
    }
    canvas.disc(centre + Vec2::new(0.08, 0.14), BODY_RADIUS, "#00000055");
    canvas.line(centre, centre + aim * 0.8, 0.2, "#dbe4f3");
    canvas.disc(centre, BODY_RADIUS, if figure.is_flashing { "#ffffff" } else { &colour });
    canvas.ring(centre, BODY_RADIUS, 0.07, if figure.who.is_me { "#ffffff" } else { NIGHT });
    canvas.disc(centre + aim * 0.2, 0.13, "#0b0f17aa");
    if figure.is_shielded {
        canvas.ring(centre, 0.72 + 0.04 * (seconds * 8.0).sin(), 0.06, "#7dd3fcaa");
    }

    let bar = centre - Vec2::Y * 0.85;
    let left = f32::from(figure.health) / f32::from(FULL_HEALTH);
    canvas.rectangle(bar, Vec2::new(1.08, 0.2), NIGHT);
    let health = if left > 0.3 { "#4ade80" } else { "#f87171" };
    canvas.rectangle(bar - Vec2::X * (1.0 - left) / 2.0, Vec2::new(left, 0.12), health);
    canvas.text(bar - Vec2::Y * 0.4, 0.46, &figure.who.name, &colour);
}

fn effect(canvas: &Canvas, &Effect { position, ref look, progress }: &Effect) {
    canvas.with_opacity(1.0 - progress * progress, || match *look {
        Look::Tracer { to } => {
            let tail = position.lerp(to, progress * 0.8);
            canvas.line(tail, to, 0.22, "#fde68a33");
            canvas.line(tail, to, 0.07, "#fde68a");
            canvas.disc(to, 0.1 + 0.15 * progress, "#fff7d6");
        }
        Look::Damage(amount) => {
            let risen = position + Vec2::new(0.8, -0.3 - progress);
            canvas.text(risen, 0.6, &format!("−{amount}"), "#fca5a5");
        }
        Look::Blast { radius } => {
            let radius = radius * progress.sqrt().max(0.1);
            canvas.glow(position, radius * 2.0, 0.0, "#fff3d6", radius, "#ff6b3500");
            canvas.ring(position, radius, 0.1, "#ff9f43");
        }
    });
}
