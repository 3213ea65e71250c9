//! The inspector on a replay file. A thread stands in for the game, and goes to the moment that
//! each request names.

mod digest;
mod still;

use std::net::SocketAddr;
use std::sync::PoisonError;
use std::time::Duration;
use std::{fmt, thread};

use self::still::Still;
use super::Inspector;
use super::http::{Listener, Refusal};
use crate::replay::{Replay, ReplayError};

/// An inspector that shows a replay, until it is dropped. Needs the feature `inspector`.
#[must_use = "dropping it ends the inspector"]
pub struct ReplayInspector(Listener);

impl Inspector {
    /// Shows a replay in place of a game, with a timeline. It needs none of the game's code.
    ///
    /// It first reads the whole file, to add up its costs, and tells `progress` how far it has come.
    ///
    /// # Errors
    /// If any part of the file is damaged.
    pub fn show_replay(
        self,
        mut replay: Replay,
        progress: impl FnMut(Duration),
    ) -> Result<ReplayInspector, ReplayError> {
        let Self { desk, site, listener } = self;
        let chronicle = digest::chronicle(&mut replay, progress)?;
        *site.chronicle.lock().unwrap_or_else(PoisonError::into_inner) = chronicle;
        // It ends with the site, which the listener and its connections keep.
        thread::spawn(move || {
            let mut still = Still::new(replay);
            while let Some(errand) = desk.wait() {
                let sought = still.seek(errand.moment);
                errand.finish(match sought {
                    Ok(()) => Ok(&still),
                    Err(error) => Err(Refusal::Unreadable(error.to_string())),
                });
            }
        });
        Ok(ReplayInspector(listener))
    }
}

impl ReplayInspector {
    /// As [`Inspector::url`].
    pub fn url(&self) -> String {
        self.0.url()
    }

    /// As [`Inspector::local_addr`].
    pub fn local_addr(&self) -> SocketAddr {
        self.0.address()
    }
}

impl fmt::Debug for ReplayInspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ReplayInspector").field(&self.local_addr()).finish()
    }
}
