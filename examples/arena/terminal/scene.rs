//! The map and what is on it. A tile is two columns by one row, which is about square.

use std::f32::consts::TAU;

use arena_game::{Effect, FULL_HEALTH, Figure, Look, SIGHT, Scene, Tile, WeaponKind};
use netcore::Vec2;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Span;

use super::style::{self, BACKGROUND};

const CELLS_PER_TILE: Vec2 = Vec2::new(2.0, 1.0);

/// Which part of the map is where on the screen.
#[derive(Default)]
pub(crate) struct Camera {
    area: Rect,
    /// The map's cell in the area's top left corner.
    corner: Vec2,
}

impl Camera {
    /// Centres on the local fighter, but stops at the edges of the map.
    pub(crate) fn follow(&mut self, scene: &Scene, area: Rect) {
        let view = Vec2::new(area.width.into(), area.height.into());
        let spare = scene.terrain.size().as_vec2() * CELLS_PER_TILE - view;
        self.area = area;
        let centred = (scene.focus * CELLS_PER_TILE).round() - (view / 2.0).floor();
        self.corner = centred.clamp(Vec2::ZERO, spare.max(Vec2::ZERO));
        self.corner += (spare.min(Vec2::ZERO) / 2.0).floor();
    }

    pub(crate) fn point_at(&self, cell: Position) -> Vec2 {
        let origin = Vec2::new(self.area.x.into(), self.area.y.into());
        let cell = Vec2::new(cell.x.into(), cell.y.into()) - origin + self.corner;
        (cell - Vec2::new(0.5, 0.0)) / CELLS_PER_TILE
    }

    /// Writes `text` centred on a point of the map. What would not fit whole is left out.
    fn write(&self, buffer: &mut Buffer, point: Vec2, text: &Span) {
        let width = text.width() as f32;
        let cell = (point * CELLS_PER_TILE).round() - self.corner;
        let x = cell.x - ((width - 1.0) / 2.0).floor();
        let y = cell.y;
        if x >= 0.0
            && x + width <= self.area.width.into()
            && y >= 0.0
            && y < self.area.height.into()
        {
            buffer.set_span(self.area.x + x as u16, self.area.y + y as u16, text, width as u16);
        }
    }
}

pub(crate) fn draw(buffer: &mut Buffer, camera: &Camera, scene: &Scene) {
    draw_ground(buffer, camera, scene);
    let mut write = |point, text: Span| camera.write(buffer, point, &text);
    for &(place, item) in &scene.pickups {
        write(place, item.map_or("[ ]".fg(Color::Indexed(239)), style::badge));
    }
    for figure in &scene.fighters {
        draw_label(&mut write, figure);
    }
    for effect in &scene.effects {
        draw_effect(&mut write, effect);
    }
    for &rocket in &scene.rockets {
        write(rocket, "◆".light_red().bold());
    }
    let living = scene.fighters.iter().filter(|figure| figure.health > 0);
    for figure in living {
        draw_fighter(&mut write, figure);
    }
}

fn draw_ground(buffer: &mut Buffer, camera: &Camera, scene: &Scene) {
    for cell in camera.area.positions() {
        let point = camera.point_at(cell);
        let tile = point.round().as_ivec2();
        let is_dotted = tile.x % 4 == 0 && tile.y % 2 == 0 && point.x < tile.x as f32;
        let (symbol, colour) = match scene.terrain.tile(tile) {
            Tile::Outside => (' ', 0),
            Tile::Wall => ('█', 60),
            Tile::Crate => ('▓', 95),
            Tile::ShutDoor => ('▒', 178),
            Tile::OpenDoor => ('░', 58),
            Tile::Floor => (if is_dotted { '.' } else { ' ' }, 238),
        };
        let is_in_sight = tile.as_vec2().distance(scene.focus) <= SIGHT;
        let colour = Color::Indexed(if is_in_sight { colour } else { 235 });
        buffer[cell].set_char(symbol).set_fg(colour).set_bg(BACKGROUND);
    }
}

/// The name above a fighter, and a health bar below once it is hurt.
fn draw_label(write: &mut impl FnMut(Vec2, Span), figure: &Figure) {
    let Figure { ref who, position, health, .. } = *figure;
    if health == 0 {
        return write(position, "><".fg(style::colour(who)));
    }
    if !who.is_me {
        write(position - Vec2::Y, style::name(who));
    } else if figure.is_shielded {
        write(position - Vec2::Y, "YOU".fg(style::colour(who)).bold());
    }
    if health < FULL_HEALTH {
        let bar = "▔".repeat(health.div_ceil(FULL_HEALTH / 4).into());
        let colour = if health > 40 { Color::Green } else { Color::Red };
        write(position + Vec2::Y, format!("{bar:<4}").fg(colour));
    }
}

/// Its weapon's initial and the way it aims, in brackets while it is shielded.
fn draw_fighter(write: &mut impl FnMut(Vec2, Span), figure: &Figure) {
    let eighth = (figure.aim.to_angle() / TAU * 8.0).round().rem_euclid(8.0) as usize;
    let arrow = ['→', '↘', '↓', '↙', '←', '↖', '↑', '↗'][eighth];
    let body = match figure.weapon {
        WeaponKind::Pistol => '@',
        WeaponKind::Shotgun => 'S',
        WeaponKind::Minigun => 'M',
        WeaponKind::Rockets => 'R',
    };
    let colour = style::colour(&figure.who);
    if figure.is_shielded {
        write(figure.position, "(  )".fg(colour));
    }
    let fill = if figure.is_flashing { Color::White } else { colour };
    let style = Style::new().fg(Color::Black).bg(fill);
    write(figure.position, Span::styled(format!("{body}{arrow}"), style));
}

fn draw_effect(write: &mut impl FnMut(Vec2, Span), effect: &Effect) {
    match effect.look {
        // Its tail runs after its head.
        Look::Tracer { to } => {
            let tail = effect.position.lerp(to, effect.progress);
            for dot in 1..tail.distance(to) as u8 {
                write(to.move_towards(tail, dot.into()), "∙".light_yellow());
            }
            write(to, "*".light_yellow().bold());
        }
        Look::Damage(damage) => {
            let rise = Vec2::new(0.0, 2.0 + effect.progress * 2.0);
            write(effect.position - rise, format!("-{damage}").light_red().bold());
        }
        Look::Blast { radius } => {
            let colour = Color::Indexed([231, 226, 208, 160][(effect.progress * 4.0) as usize % 4]);
            for spoke in 0..24_u8 {
                let way = Vec2::from_angle(f32::from(spoke) / 24.0 * TAU);
                write(effect.position + way * radius * effect.progress.sqrt(), "#".fg(colour));
            }
        }
    }
}
