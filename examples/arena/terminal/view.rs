//! The whole screen of a game: the scene, with what each stage puts around it.

use arena_game::{Scene, Stage, Standings};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};

use super::scene::{self, Camera};
use super::{hud, panels};

#[derive(Default)]
pub(crate) struct View {
    pub(crate) camera: Camera,
    /// Whether the viewer plays, and so needs the lobby's panel.
    pub(crate) is_playing: bool,
}

impl View {
    /// Returns the area between the bars.
    pub(crate) fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        scene: &Scene,
        standings: &Standings,
        hints: &str,
    ) -> Rect {
        let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [top, middle, bottom] = Layout::vertical(rows).areas(area);
        let has_side = self.is_playing && standings.stage == Stage::Lobby;
        let side = if has_side { panels::LOBBY_WIDTH } else { 0 };
        let [side, map] =
            Layout::horizontal([Constraint::Length(side), Constraint::Fill(1)]).areas(middle);

        self.camera.follow(scene, map);
        scene::draw(frame.buffer_mut(), &self.camera, scene);
        hud::draw(frame, top, map, bottom, scene, standings, hints);
        if has_side {
            panels::lobby(frame, side, standings);
        } else if standings.stage == Stage::Over {
            panels::scores(frame, map, standings);
        }
        middle
    }
}
