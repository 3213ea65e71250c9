//! How friends reach a host: at its own address, so its port must be open to them.

use std::io::{Write, stderr};

use netcore::Url;
use netcore::prelude::*;

use crate::Result;
use crate::arguments::Arguments;

const OTHER_BUILD: &str =
    "run `cargo run --release -p netcore-iroh-arena` in the folder netcore-iroh";

pub(crate) fn game(_: &Arguments) -> Result<Game> {
    Ok(arena_game::game())
}

/// Lets friends in, and returns the URL to give them in place of the server's first.
pub(crate) fn open(_: &mut GameInstance) -> Result<Option<Url>> {
    writeln!(
        stderr(),
        "Friends need an open port here (see --bind). To host from behind a router, {OTHER_BUILD}."
    )?;
    Ok(None)
}

/// Refuses a host that only the other build can reach.
pub(crate) fn check(url: &Url) -> Result {
    match url.network() {
        Some("iroh") => {
            Err(format!("this host is behind a relay; to join it, {OTHER_BUILD}").into())
        }
        _ => Ok(()),
    }
}
