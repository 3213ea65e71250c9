//! Playing in a terminal. It reads the world, and acts on it only through a `Pilot`.

mod controls;
mod hud;
mod panels;
mod scene;
mod screen;
mod style;
mod traffic;

use std::io::{IsTerminal, stdin, stdout};
use std::ops::ControlFlow;
use std::time::Duration;

use netcore::prelude::*;
use ratatui::Frame;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout};

use self::controls::Controls;
use self::scene::Camera;
use self::screen::Screen;
use self::traffic::Traffic;
use crate::Result;
use crate::bots::Squad;
use crate::frames::Frames;
use arena_game::name::Name;
use arena_game::pilot::Pilot;
use arena_game::weapon::WeaponKind;
use arena_game::{player, round};

/// Plays on a listen server. The bots wait for the first person, so as to have no head start.
pub(crate) fn host(server: GameInstance, name: Name, bots: u8, frames: Frames) -> Result {
    let url = server.join_url().expect("a server has a join URL");
    let mut seat = Seat::new(server, &url, name)?;
    let mut squad = Squad::default();
    for dt in frames {
        if seat.play(dt)?.is_break() {
            break;
        }
        if squad.len() == 0 && !player::ranking(seat.instance.world()).is_empty() {
            squad = Squad::connect(&url, bots)?;
        }
        squad.tick(dt);
    }
    Ok(())
}

pub(crate) fn join(client: GameInstance, url: &str, name: Name, frames: Frames) -> Result {
    if !(stdin().is_terminal() && stdout().is_terminal()) {
        return Err("`join` needs a terminal; `bots` plays without one".into());
    }
    let mut seat = Seat::new(client, &url.parse::<netcore::Url>()?.to_string(), name)?;
    for dt in frames {
        if seat.play(dt)?.is_break() {
            break;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Panel {
    Help,
    Scores,
    Traffic,
}

/// One person's view of the game, and their hands on it.
struct Seat {
    /// First, so that the terminal is put back before the goodbyes are said.
    screen: Screen,
    instance: GameInstance,
    url: String,
    pilot: Pilot,
    /// Not until the first key, so that there is time to read the help.
    has_entered: bool,
    controls: Controls,
    camera: Camera,
    traffic: Traffic,
    panel: Option<Panel>,
}

impl Seat {
    fn new(instance: GameInstance, url: &str, name: Name) -> Result<Self> {
        Ok(Self {
            screen: Screen::open()?,
            instance,
            url: url.into(),
            pilot: Pilot::new(name),
            has_entered: false,
            controls: Controls::default(),
            camera: Camera::default(),
            traffic: Traffic::default(),
            panel: Some(Panel::Help),
        })
    }

    fn play(&mut self, dt: Duration) -> Result<ControlFlow<()>> {
        self.instance.receive();
        if let Some(reason) = self.instance.disconnect_reason() {
            return Err(reason.into());
        }
        while event::poll(Duration::ZERO)? {
            let event = event::read()?;
            if let Event::Key(key) = event
                && key.is_press()
                && self.press(key).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
            self.controls.handle(&event);
        }
        if self.has_entered {
            let world = self.instance.world();
            let input = self.controls.input(world, &self.camera, dt);
            self.pilot.steer(world, input);
        }
        self.instance.update(dt);
        self.instance.send();
        self.traffic.sample(&self.instance);
        self.draw()?;
        Ok(ControlFlow::Continue(()))
    }

    fn press(&mut self, key: KeyEvent) -> ControlFlow<()> {
        let toggle = |panel| (self.panel != Some(panel)).then_some(panel);
        self.panel = match key.code {
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                return ControlFlow::Break(());
            }
            KeyCode::Esc => None,
            KeyCode::Char('q' | 'Q') => return ControlFlow::Break(()),
            KeyCode::Char('h' | 'H' | '?') => toggle(Panel::Help),
            KeyCode::Char('n' | 'N') => toggle(Panel::Traffic),
            KeyCode::Tab => toggle(Panel::Scores),
            _ => self.panel.filter(|&panel| panel != Panel::Help),
        };
        if let KeyCode::Char(digit @ '1'..='4') = key.code {
            let kind = WeaponKind::ALL[digit as usize - '1' as usize];
            self.pilot.select(self.instance.world(), kind);
        }
        self.has_entered = true;
        ControlFlow::Continue(())
    }

    fn draw(&mut self) -> Result {
        let world = self.instance.world_ref();
        let url = (self.panel == Some(Panel::Help)).then_some(self.url.as_str());
        self.screen.draw(url, |frame: &mut Frame, area| {
            let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
            let [top, middle, bottom] = Layout::vertical(rows).areas(area);
            self.camera.follow(world, middle);
            scene::draw(frame.buffer_mut(), &self.camera, world);
            hud::draw(frame, [top, middle, bottom], world);
            match self.panel {
                Some(Panel::Help) => panels::help(frame, area, world),
                Some(Panel::Traffic) => self.traffic.draw(frame, middle),
                Some(Panel::Scores) => panels::scores(frame, middle, world),
                None if round::is_on(world) => {}
                None => panels::scores(frame, middle, world),
            }
        })?;
        Ok(())
    }
}
