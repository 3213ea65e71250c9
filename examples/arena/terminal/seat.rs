//! One person's view of a game, and their hands on it.

use std::time::Duration;

use arena_game::{Scene, Stage, Standings, WeaponKind, pilot};
use example_terminal::Frames;
use example_terminal::screen::{self, Screen};
use netcore::prelude::*;
use netcore::session::JoinCode;
use ratatui::crossterm::event::KeyCode;

use super::controls::Controls;
use super::traffic::Traffic;
use super::view::View;
use super::{hud, panels};
use crate::Result;

/// Why the player got up.
pub(crate) enum Exit {
    /// To leave this game.
    Leave,
    /// To end the program.
    Quit,
}

#[derive(Clone, Copy, PartialEq)]
enum Panel {
    Help,
    Scores,
    Traffic,
}

pub(crate) struct Seat<'a> {
    instance: &'a mut GameInstance,
    url: String,
    /// It is shown in the place of the URL.
    code: Option<String>,
    /// The address of its page.
    inspector: Option<String>,
    controls: Controls,
    view: View,
    traffic: Traffic,
    panel: Option<Panel>,
}

impl<'a> Seat<'a> {
    pub(crate) fn new(
        instance: &'a mut GameInstance,
        url: String,
        inspector: Option<String>,
    ) -> Self {
        let panel = inspector.is_some().then_some(Panel::Help);
        let view = View { camera: Default::default(), is_playing: true };
        Self {
            instance,
            url,
            code: None,
            inspector,
            controls: Controls::default(),
            view,
            traffic: Traffic::default(),
            panel,
        }
    }

    pub(crate) fn show_code(&mut self, code: JoinCode) {
        self.code = Some(code.to_string());
        self.panel = Some(Panel::Help);
    }

    /// Runs the game until the player has had enough. Losing the server is an error.
    pub(crate) fn play(
        mut self,
        screen: &mut Screen,
        frames: &mut Frames,
        mut after_frame: impl FnMut(&World, Duration) -> Result,
    ) -> Result<Exit> {
        for dt in frames {
            self.instance.receive();
            self.instance.disconnect_reason().map_or(Ok(()), Err)?;
            for event in screen::events()? {
                self.controls.handle(&event);
                match screen::pressed(&event) {
                    Some(screen::INTERRUPT) => return Ok(Exit::Quit),
                    Some(KeyCode::Char('q')) => return Ok(Exit::Leave),
                    Some(key) => self.press(key),
                    None => {}
                }
            }
            // The aim goes by what is on the screen, and the server judges the shot by the same.
            if let Some(scene) = Scene::of(self.instance.world()) {
                let input = self.controls.input(&scene, &self.view.camera, dt);
                pilot::steer(self.instance.world(), input);
            }
            self.instance.update(dt);
            self.instance.send();
            after_frame(self.instance.world_ref(), dt)?;
            self.traffic.sample(self.instance);
            self.draw(screen)?;
        }
        Ok(Exit::Quit)
    }

    fn press(&mut self, key: KeyCode) {
        let world = self.instance.world();
        match key {
            KeyCode::Char(digit @ '1'..='4') => {
                pilot::select(world, WeaponKind::ALL[digit as usize - '1' as usize]);
            }
            KeyCode::Enter if Stage::of(world) == Some(Stage::Lobby) => {
                let is_ready = Standings::of(world).and_then(|it| Some(it.me()?.is_ready));
                pilot::set_ready(world, is_ready != Some(true));
            }
            _ => {}
        }
        let toggle = |panel| (self.panel != Some(panel)).then_some(panel);
        self.panel = match key {
            KeyCode::Esc => None,
            KeyCode::Char('h' | '?') => toggle(Panel::Help),
            KeyCode::Char('n') => toggle(Panel::Traffic),
            KeyCode::Tab => toggle(Panel::Scores),
            _ => self.panel.filter(|&panel| panel != Panel::Help),
        };
    }

    fn draw(&mut self, screen: &mut Screen) -> Result {
        let world = self.instance.world_ref();
        let way_in = self.code.as_deref().unwrap_or(&self.url);
        screen.draw((self.panel == Some(Panel::Help)).then_some(way_in), |frame, area| {
            let Some((scene, standings)) = Scene::of(world).zip(Standings::of(world)) else {
                let news = world.destination().map_or("Connecting", |_| "Travelling");
                return panels::show(frame, area, " arena ", format!("{news}...").into());
            };
            let hints = hud::hints(world.ping());
            let middle = self.view.draw(frame, area, &scene, &standings, &hints);
            match self.panel {
                Some(Panel::Help) => {
                    panels::help(frame, area, self.inspector.as_deref(), self.code.is_some())
                }
                Some(Panel::Traffic) => self.traffic.draw(frame, middle, scene.corrections),
                Some(Panel::Scores) => panels::scores(frame, middle, &standings),
                None => {}
            }
        })?;
        Ok(())
    }
}
