//! How friends reach a host: over iroh, with the relay that the directory's service has.

use netcore::Url;
use netcore::prelude::*;
use netcore_iroh::Iroh;

use crate::Result;
use crate::arguments::Arguments;

pub(crate) fn game(arguments: &Arguments) -> Result<Game> {
    Ok(arena_game::game().network(Iroh::NAME, Iroh::new(arguments.discovery.service())?))
}

/// Lets friends in, and returns the URL to give them in place of the server's first.
pub(crate) fn open(server: &mut GameInstance) -> Result<Option<Url>> {
    server.start_listening(Iroh::ADDRESS)?;
    Ok(server.transports().pop().and_then(|transport| transport.join_url))
}

/// Every host that this game can have is within reach.
pub(crate) fn check(_: &Url) -> Result {
    Ok(())
}
