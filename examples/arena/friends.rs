//! Join codes: `host` gets one from the directory, and `join` looks one up.

use std::time::Duration;

use arena_game::game;
use netcore::Url;
use netcore::prelude::*;
use netcore::session::{Directory, JoinCode, Pending, SessionSettings, Sessions};

use crate::arguments::Arguments;
use crate::{Result, reach};

/// Opens a server to friends. No search shows it.
pub(crate) fn invite(server: &mut GameInstance, arguments: &Arguments) -> Result<JoinCode> {
    let mut settings = SessionSettings::new("Friends").advertised(false);
    if let Some(url) = reach::open(server)? {
        settings = settings.url(url);
    }
    let sessions = sessions(arguments)?;
    server.set_sessions(&sessions);
    wait(sessions.create(settings)).map_err(|error| {
        format!("{error}; start `netcore-service`, or give its URL with --directory")
    })?;
    wait(sessions.create_join_code())
}

/// The URL of the server that a join code or a join URL names.
pub(crate) fn locate(server: &str, arguments: &Arguments) -> Result<Url> {
    if server.contains(['.', ':']) || server == "localhost" {
        return Ok(server.parse()?);
    }
    let url = wait(sessions(arguments)?.join_by_code(server.parse()?))?;
    reach::check(&url)?;
    Ok(url)
}

fn sessions(arguments: &Arguments) -> Result<Sessions> {
    Ok(Sessions::new(&game(), Directory::new(arguments.discovery.service())?))
}

/// No game is being played yet, so this may block.
fn wait<T>(mut pending: Pending<T>) -> Result<T> {
    loop {
        if let Some(result) = pending.try_take() {
            return Ok(result?);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
