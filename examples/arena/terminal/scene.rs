//! The map and what is on it. A tile is two columns by one row, which is about square.

use std::f32::consts::TAU;

use netcore::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Span;

use super::style::{self, BACKGROUND};
use arena_game::bullet::Bullet;
use arena_game::effect::{Effect, Look};
use arena_game::fighter::{self, FULL_HEALTH, Fighter};
use arena_game::pickup::Pickup;
use arena_game::weapon::{self, WeaponKind};
use arena_game::{door, map};

const CELLS_PER_TILE: Vec2 = Vec2::new(2.0, 1.0);

/// Which part of the map is where on the screen.
#[derive(Default)]
pub(crate) struct Camera {
    area: Rect,
    /// The map's cell in the area's top left corner.
    corner: Vec2,
    focus: Vec2,
}

impl Camera {
    /// Centres on the local fighter, but stops at the edges of the map.
    pub(crate) fn follow(&mut self, world: &World, area: Rect) {
        let view = Vec2::new(area.width.into(), area.height.into());
        let spare = map::SIZE.as_vec2() * CELLS_PER_TILE - view;
        self.area = area;
        self.focus = fighter::local(world).map_or(map::SIZE.as_vec2() / 2.0, |(_, me)| me.position);
        let centred = (self.focus * CELLS_PER_TILE).round() - (view / 2.0).floor();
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
        let (x, y) = (cell.x - ((width - 1.0) / 2.0).floor(), cell.y);
        if x >= 0.0
            && x + width <= self.area.width.into()
            && y >= 0.0
            && y < self.area.height.into()
        {
            buffer.set_span(self.area.x + x as u16, self.area.y + y as u16, text, width as u16);
        }
    }
}

pub(crate) fn draw(buffer: &mut Buffer, camera: &Camera, world: &World) {
    draw_ground(buffer, camera, world);
    let mut write = |point, text: Span| camera.write(buffer, point, &text);
    for (_, pickup) in world.iter::<Pickup>() {
        // Out of sight, a dormant copy stays but is no longer kept up to date.
        let is_in_sight = pickup.position.distance(camera.focus) <= map::SIGHT;
        let badge = style::badge(pickup.item);
        let is_there = is_in_sight && !pickup.is_taken;
        write(pickup.position, if is_there { badge } else { "[ ]".fg(Color::Indexed(239)) });
    }
    let fighters = || world.iter::<Fighter>();
    fighters().for_each(|(_, fighter)| draw_label(&mut write, world, fighter));
    for (_, bullet) in world.iter::<Bullet>() {
        let symbol = match bullet.kind {
            WeaponKind::Pistol => "•",
            WeaponKind::Shotgun | WeaponKind::Minigun => "∙",
            WeaponKind::Rockets => "◆",
        };
        write(bullet.position, symbol.fg(style::colour_of(world, bullet.shooter)).bold());
    }
    world.iter::<Effect>().for_each(|(_, effect)| draw_effect(&mut write, effect));
    fighters().for_each(|(id, fighter)| draw_fighter(&mut write, world, id, fighter));
}

fn draw_ground(buffer: &mut Buffer, camera: &Camera, world: &World) {
    for cell in camera.area.positions() {
        let point = camera.point_at(cell);
        let tile = map::tile_at(point);
        let is_dotted = tile.x % 4 == 0 && tile.y % 2 == 0 && point.x < tile.x as f32;
        let (symbol, colour) = match map::symbol(tile) {
            _ if !map::contains(tile) => (' ', 0),
            map::WALL => ('█', 60),
            map::CRATE => ('▓', 95),
            _ if door::is_solid(world, tile) => ('▒', 178),
            _ if map::is_doorway(tile) => ('░', 58),
            _ => (if is_dotted { '.' } else { ' ' }, 238),
        };
        let is_in_sight = tile.as_vec2().distance(camera.focus) <= map::SIGHT;
        let colour = Color::Indexed(if is_in_sight { colour } else { 235 });
        buffer[cell].set_char(symbol).set_fg(colour).set_bg(BACKGROUND);
    }
}

/// The name above a fighter, and a health bar below once it is hurt.
fn draw_label(write: &mut impl FnMut(Vec2, Span), world: &World, fighter: &Fighter) {
    if !fighter.is_alive() {
        return write(fighter.position, "><".fg(style::colour_of(world, fighter.player)));
    }
    if !world.is_locally_owned(fighter.player) {
        write(fighter.position - Vec2::Y, style::name_of(world, fighter.player));
    } else if fighter.is_shielded {
        write(fighter.position - Vec2::Y, "YOU".fg(style::colour_of(world, fighter.player)).bold());
    }
    if fighter.health < FULL_HEALTH {
        let bar = "▔".repeat(fighter.health.div_ceil(FULL_HEALTH / 4).into());
        let colour = if fighter.health > 40 { Color::Green } else { Color::Red };
        write(fighter.position + Vec2::Y, format!("{bar:<4}").fg(colour));
    }
}

/// Its weapon's initial and the way it aims, in brackets while it is shielded.
fn draw_fighter(
    write: &mut impl FnMut(Vec2, Span),
    world: &World,
    id: NetRef<Fighter>,
    fighter: &Fighter,
) {
    if !fighter.is_alive() {
        return;
    }
    let eighth = (fighter.aim.to_angle() / TAU * 8.0).round().rem_euclid(8.0) as usize;
    let arrow = ['→', '↘', '↓', '↙', '←', '↖', '↑', '↗'][eighth];
    let body = match weapon::held_by(world, id) {
        WeaponKind::Pistol => '@',
        WeaponKind::Shotgun => 'S',
        WeaponKind::Minigun => 'M',
        WeaponKind::Rockets => 'R',
    };
    let colour = style::colour_of(world, fighter.player);
    if fighter.is_shielded {
        write(fighter.position, "(  )".fg(colour));
    }
    let fill = if fighter.flash > 0.0 { Color::White } else { colour };
    let style = Style::new().fg(Color::Black).bg(fill);
    write(fighter.position, Span::styled(format!("{body}{arrow}"), style));
}

fn draw_effect(write: &mut impl FnMut(Vec2, Span), effect: &Effect) {
    match effect.look {
        Look::Spark => write(effect.position, "*".light_yellow()),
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
