//! Starting a server as the command line asks.

use netcore::prelude::*;
use netcore::{Options, ServerIdentity};

use crate::Result;
use crate::arguments::Arguments;

/// On a port of the system's choice.
pub(crate) const LOOPBACK: &str = "127.0.0.1:0";

pub(crate) fn dedicated(
    mut game: Game,
    usual_address: &str,
    arguments: &Arguments,
) -> Result<GameInstance> {
    if let Some(path) = &arguments.hosting.key {
        game = game.server_identity(ServerIdentity::load_or_create(path)?);
    }
    let address = arguments.hosting.bind.as_deref().unwrap_or(usual_address);
    let lobby = format!("/Lobby?seconds={}", arguments.hosting.seconds);
    Ok(GameInstance::dedicated_at(game, address, &lobby)?)
}

/// One with a player of its own.
pub(crate) fn listen(game: Game, arguments: &Arguments) -> Result<GameInstance> {
    let options = Options::default()
        .with("listen", arguments.hosting.bind.as_deref().unwrap_or(LOOPBACK))?
        .with("seconds", &arguments.hosting.seconds.to_string())?
        .with("name", arguments.name.as_deref().unwrap_or_default())?;
    Ok(GameInstance::open(game, &format!("/Lobby{options}"))?)
}

pub(crate) fn join_url(server: &GameInstance) -> String {
    server.join_url().expect("a server has a join URL")
}
