//! The inspector on a replay file. A thread stands in for the game, and goes to the moment that
//! each request names.
//!
//! `summary` adds up the whole file once, and `moment` answers for one time in it.

mod moment;
mod summary;

use std::net::SocketAddr;
use std::sync::PoisonError;
use std::time::Duration;
use std::{fmt, thread};

use self::moment::ReplayMoment;
use crate::inspector::Inspector;
use crate::inspector::http::{HttpError, Listener};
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
        let Self { runner, site, listener } = self;
        let history = summary::history(&mut replay, progress)?;
        *site.history.lock().unwrap_or_else(PoisonError::into_inner) = history;
        // The thread ends when the queue's senders are gone, with the listener and its connections.
        thread::spawn(move || {
            let mut source = ReplayMoment::new(replay);
            while let Some(job) = runner.wait() {
                let sought = source.seek(job.moment);
                job.run(match sought {
                    Ok(()) => Ok(&source),
                    Err(error) => Err(HttpError::Unreadable(error.to_string())),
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
