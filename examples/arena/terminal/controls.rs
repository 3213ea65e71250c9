//! From keys and the mouse to an `Input`.
//!
//! Most terminals never say that a key was let go, and repeat only the last one that is held. So a
//! tap on a movement key runs until the next one, which leaves the repeat to the fire keys. Once a
//! terminal does report a release, keys act for just as long as they are held.

use std::time::Duration;

use arena_game::{Input, Scene, Tile};
use netcore::Vec2;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, MouseEventKind};
use ratatui::layout::Position;

use super::scene::Camera;

/// A tap fires for this long, which bridges the pause before a held key repeats.
const BURST: Duration = Duration::from_millis(400);
/// A fire key aims at a rival up to 50° off its direction, so four keys cover the circle.
const ASSIST_COSINE: f32 = 0.64;
const ASSIST_RANGE: f32 = 18.0;

#[derive(Default)]
pub(crate) struct Controls {
    reports_releases: bool,
    /// The directions of the movement keys that count, the latest last.
    running: Vec<Vec2>,
    fire_direction: Option<Vec2>,
    fire_left: Duration,
    /// Where the mouse is, while a button is down or a click has yet to fire.
    pointer: Option<Position>,
}

impl Controls {
    pub(crate) fn handle(&mut self, event: &Event) {
        match event {
            Event::Key(key) => self.handle_key(key),
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::Down(_) | MouseEventKind::Drag(_) => {
                    self.pointer = Some(Position::new(mouse.column, mouse.row));
                    self.fire_left = Duration::MAX;
                }
                MouseEventKind::Up(_) => self.release_trigger(),
                _ => {}
            },
            _ => {}
        }
    }

    fn handle_key(&mut self, key: &KeyEvent) {
        if key.is_release() && !std::mem::replace(&mut self.reports_releases, true) {
            self.running.drain(..self.running.len().saturating_sub(1));
        }
        if let Some(direction) = direction(key.code, "wasd") {
            self.running.retain(|&held| held != direction);
            if !key.is_release() {
                self.running.push(direction);
            }
        } else if let Some(direction) = direction(key.code, "ijkl").or(arrow(key.code)) {
            if !key.is_release() {
                self.fire_direction = Some(direction);
                self.pointer = None;
                self.fire_left = if self.reports_releases { Duration::MAX } else { BURST };
            } else if self.fire_direction == Some(direction) {
                self.release_trigger();
            }
        } else if key.code == KeyCode::Char(' ') {
            self.running.clear();
        }
    }

    /// Not at once, or a press and a release within one frame would fire nothing.
    fn release_trigger(&mut self) {
        self.fire_left = self.fire_left.min(Duration::from_millis(60));
    }

    pub(crate) fn input(&mut self, scene: &Scene, camera: &Camera, dt: Duration) -> Input {
        let firing = !self.fire_left.is_zero();
        self.fire_left = self.fire_left.saturating_sub(dt);
        let Some(me) = scene.me() else { return Input::default() };
        if me.health == 0 && !self.reports_releases {
            self.running.clear();
        }
        let heading = self.heading(scene);
        let aim = match (self.pointer, self.fire_direction) {
            (Some(pointer), _) if firing => camera.point_at(pointer) - me.position,
            (None, Some(direction)) if firing => assist(scene, direction),
            _ => heading,
        };
        Input { heading, aim, firing }
    }

    fn heading(&mut self, scene: &Scene) -> Vec2 {
        let is_wall = |way: Vec2| {
            matches!(
                scene.terrain.tile((scene.focus + way).round().as_ivec2()),
                Tile::Wall | Tile::Crate
            )
        };
        if !self.reports_releases {
            // A turn into a wall waits: the old direction holds until there is a gap.
            let kept = match self.running[..] {
                [.., _, new] if is_wall(new) => 2,
                _ => 1,
            };
            self.running.drain(..self.running.len().saturating_sub(kept));
        }
        self.running.iter().sum()
    }
}

/// The way to the nearest rival in plain view that is roughly in `direction`, or else that itself.
fn assist(scene: &Scene, direction: Vec2) -> Vec2 {
    let from = scene.focus;
    scene
        .targets()
        .map(|rival| rival - from)
        .filter(|way| way.normalize_or_zero().dot(direction) >= ASSIST_COSINE)
        .filter(|&way| way.length() <= ASSIST_RANGE && scene.terrain.is_clear(from, from + way))
        .min_by(|a, b| a.length().total_cmp(&b.length()))
        .unwrap_or(direction)
}

const UP_LEFT_DOWN_RIGHT: [Vec2; 4] = [Vec2::NEG_Y, Vec2::NEG_X, Vec2::Y, Vec2::X];

fn direction(key: KeyCode, letters: &str) -> Option<Vec2> {
    letters.find(key.as_char()?.to_ascii_lowercase()).map(|index| UP_LEFT_DOWN_RIGHT[index])
}

fn arrow(key: KeyCode) -> Option<Vec2> {
    let arrows = [KeyCode::Up, KeyCode::Left, KeyCode::Down, KeyCode::Right];
    arrows.iter().position(|&arrow| arrow == key).map(|index| UP_LEFT_DOWN_RIGHT[index])
}
