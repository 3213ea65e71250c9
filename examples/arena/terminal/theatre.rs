//! Watching a replay. It is played into a client's world, so the game's own view draws it.

use std::time::Duration;

use arena_game::{Scene, Standings};
use example_terminal::Frames;
use example_terminal::screen::{self, Screen};
use netcore::prelude::*;
use netcore::replay::{Playback, ReplayError};
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use ratatui::widgets::LineGauge;

use super::panels;
use super::style::{BACKGROUND, FAINT, TEXT};
use super::view::View;
use crate::Result;

const JUMP: Duration = Duration::from_secs(5);
const KEYS: &str = " Space pause  ← → seek  0-9 jump  ↑ ↓ speed  F follow  Tab scores  Q quit";

pub(crate) struct Theatre {
    playback: Playback,
    view: View,
    /// Whom the viewer has picked. They are not in every part of a replay.
    chosen: Option<NetRef<PlayerState>>,
    shows_scores: bool,
}

impl Theatre {
    pub(crate) fn new(playback: Playback) -> Self {
        Self { playback, view: View::default(), chosen: None, shows_scores: false }
    }

    pub(crate) fn play(mut self, screen: &mut Screen, frames: &mut Frames) -> Result {
        for dt in frames {
            for key in screen::events()?.iter().filter_map(screen::pressed) {
                match key {
                    screen::INTERRUPT | KeyCode::Char('q') => return Ok(()),
                    key => self.press(key)?,
                }
            }
            self.playback.tick(dt)?;
            screen.draw(None, |frame, area| self.draw(frame, area))?;
        }
        Ok(())
    }

    fn press(&mut self, key: KeyCode) -> std::result::Result<(), ReplayError> {
        let playback = &mut self.playback;
        match key {
            KeyCode::Char(' ') => playback.set_paused(!playback.is_paused()),
            KeyCode::Left => playback.seek(playback.time().saturating_sub(JUMP))?,
            KeyCode::Right => playback.seek(playback.time() + JUMP)?,
            KeyCode::Char(digit @ '0'..='9') => {
                playback.seek(playback.duration() * (digit as u32 - '0' as u32) / 10)?;
            }
            KeyCode::Up => playback.set_speed((playback.speed() * 2.0).min(8.0)),
            KeyCode::Down => playback.set_speed((playback.speed() / 2.0).max(0.125)),
            KeyCode::Char('f') => {
                let players: Vec<_> = self.players().collect();
                let place = players.iter().position(|&player| Some(player) == self.followed());
                self.chosen = place.map(|place| players[(place + 1) % players.len()]);
            }
            KeyCode::Tab => self.shows_scores = !self.shows_scores,
            _ => {}
        }
        Ok(())
    }

    fn players(&self) -> impl Iterator<Item = NetRef<PlayerState>> {
        self.playback.world_ref().player_states().map(|(player, _)| player)
    }

    fn followed(&self) -> Option<NetRef<PlayerState>> {
        self.players().find(|&player| Some(player) == self.chosen).or(self.players().next())
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
        let [game, timeline, keys] = Layout::vertical(rows).areas(area);
        frame.render_widget(self.timeline(), timeline);
        frame.render_widget(Line::from(KEYS).fg(FAINT).bg(BACKGROUND), keys);

        let world = self.playback.world_ref();
        let viewer = self.followed().unwrap_or_default();
        let seen = Scene::seen_by(world, viewer).zip(Standings::seen_by(world, viewer));
        let Some((scene, standings)) = seen else {
            return panels::show(frame, game, " replay ", "Between maps".into());
        };
        let following = standings.me().map(|me| format!("following {} ", me.who.name));
        let hints = following.unwrap_or("nobody is here ".into());
        let middle = self.view.draw(frame, game, &scene, &standings, &hints);
        if self.shows_scores {
            panels::scores(frame, middle, &standings);
        }
    }

    fn timeline(&self) -> LineGauge<'static> {
        let playback = &self.playback;
        let state = match (playback.is_at_end(), playback.is_paused()) {
            (true, _) => "the end",
            (_, true) => "paused",
            _ => "playing",
        };
        let time = playback.time();
        let length = playback.duration();
        let clock = |time: Duration| format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60);
        let label =
            format!(" {state:<7} ×{:<5} {} / {}", playback.speed(), clock(time), clock(length));
        LineGauge::default()
            .label(label)
            .ratio(if time < length { time.div_duration_f64(length) } else { 1.0 })
            .filled_symbol("━")
            .filled_style(Color::LightCyan)
            .unfilled_style(FAINT)
            .fg(TEXT)
            .bg(BACKGROUND)
    }
}
