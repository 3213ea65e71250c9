//! Follows the arena on one machine, or in a replay.

use std::time::Duration;

use netcore::prelude::*;

use super::lifetimes::Lifetimes;
use super::screen::Screen;
use super::sparks::Sparks;
use crate::breach::Checked;
use crate::game::arena_log::{ArenaLog, Entry};
use crate::tally::Tally;

#[derive(Default)]
pub(crate) struct ArenaWatch {
    pub(crate) lifetimes: Lifetimes,
    pub(crate) sparks: Sparks,
    screen: Screen,
}

impl ArenaWatch {
    /// Checks a machine's last frame, and returns what it has logged.
    pub(crate) fn check_frame(
        &mut self,
        world: &mut World,
        server_time: Duration,
        tally: &mut Tally,
    ) -> Checked<Vec<Entry>> {
        let entries = std::mem::take(&mut ArenaLog::of(world).entries);
        for &entry in &entries {
            self.lifetimes.check_entry(entry, tally)?;
            self.sparks.check_entry(entry, tally)?;
            if let Entry::Ended { serial: Some(serial), .. } = entry {
                self.screen.forget(serial);
            }
        }
        self.lifetimes.check_world(world)?;
        self.screen.check(world, server_time, tally)?;
        Ok(entries)
    }
}
