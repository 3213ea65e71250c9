//! From keys to `Controls`.
//!
//! Most terminals never say that a key was let go. There a tap runs until the next one, and two taps in
//! quick succession make a diagonal. Once a terminal does report a release, keys act while they are held.

use std::time::Duration;

use netcore::Vec2;
use ratatui::crossterm::event::{Event, KeyCode};

use crate::game::Controls;

/// Taps that are no further apart count as pressed together.
const TOGETHER: Duration = Duration::from_millis(120);
/// A tap on the kick key lasts this long, so it may come a little before the ball does.
const SWING: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Keys {
    reports_releases: bool,
    /// The directions that count, each with the time since its key went down.
    running: Vec<(Vec2, Duration)>,
    swing_left: Duration,
}

impl Keys {
    pub(super) fn handle(&mut self, event: &Event) {
        let Event::Key(key) = event else { return };
        self.reports_releases |= key.is_release();
        if let Some(direction) = direction(key.code) {
            self.running.retain(|&(held, _)| held != direction);
            if !key.is_release() {
                self.press(direction);
            }
        } else if key.code == KeyCode::Char(' ') && !key.is_release() {
            self.swing_left = SWING;
        } else if key.code == KeyCode::Char('x') {
            self.running.clear();
        }
    }

    fn press(&mut self, direction: Vec2) {
        if !self.reports_releases {
            self.running.retain(|&(held, age)| age <= TOGETHER && held != -direction);
        }
        self.running.push((direction, Duration::ZERO));
    }

    /// The input for a frame of this length.
    pub(super) fn controls(&mut self, dt: Duration) -> Controls {
        let kick = !self.swing_left.is_zero();
        self.swing_left = self.swing_left.saturating_sub(dt);
        for (_, age) in &mut self.running {
            *age += dt;
        }
        Controls { run: self.running.iter().map(|&(direction, _)| direction).sum(), kick }
    }
}

fn direction(key: KeyCode) -> Option<Vec2> {
    match key {
        KeyCode::Up | KeyCode::Char('w' | 'W') => Some(Vec2::NEG_Y),
        KeyCode::Left | KeyCode::Char('a' | 'A') => Some(Vec2::NEG_X),
        KeyCode::Down | KeyCode::Char('s' | 'S') => Some(Vec2::Y),
        KeyCode::Right | KeyCode::Char('d' | 'D') => Some(Vec2::X),
        _ => None,
    }
}
