//! Playing in a terminal.

mod keys;
mod view;

use example_terminal::Frames;
use example_terminal::screen::{self, Screen};
use netcore::prelude::*;
use ratatui::crossterm::event::KeyCode;

use self::keys::Keys;
use crate::Result;
use crate::game::Player;

/// Runs the player's instance, and their own `server` if they have one, until they quit. `urls` is
/// shown for them to copy. Losing the server is an error.
pub(crate) fn play(
    mut instance: GameInstance,
    mut server: Option<GameInstance>,
    urls: &str,
) -> Result {
    let frames = Frames::start()?;
    let mut screen = Screen::open()?;
    let mut keys = Keys::default();
    for dt in frames {
        instance.receive();
        instance.disconnect_reason().map_or(Ok(()), Err)?;
        for event in screen::events()? {
            if let Some(screen::INTERRUPT | KeyCode::Char('q')) = screen::pressed(&event) {
                return Ok(());
            }
            keys.handle(&event);
        }
        let controls = keys.controls(dt);
        if let Some(me) = instance.world().local_pawn::<Player>() {
            instance.world().set_input(me, controls);
        }
        instance.update(dt);
        instance.send();
        if let Some(server) = &mut server {
            server.tick(dt);
        }
        let urls = Some(urls).filter(|urls| !urls.is_empty());
        screen.draw(urls, |frame, area| view::draw(frame, area, instance.world_ref()))?;
    }
    Ok(())
}
