//! A client builds the levels that both it and its server want, and says so. It ends one only when the
//! server tells it to, as only the server knows when the calls on the level's actors have run.

use super::{Handled, ServerLink, Welcome};
use crate::connection::Connection;
use crate::endpoints::protocol::{Control, LevelLoad};
use crate::replication::{Coverage, Tick, level_fingerprint};
use crate::wire::DecodeError;
use crate::world::{LevelIndex, World};

/// What the server has said of one level.
pub(super) struct ServerLevel {
    load: LevelLoad,
    /// No record of the actors of an earlier load is later than this.
    ended_at: Tick,
    /// The server has been asked to unload it, and has yet to answer.
    is_leaving: bool,
}

impl ServerLevel {
    pub(super) fn new(load: LevelLoad, ended_at: Tick) -> Self {
        Self { load, ended_at, is_leaving: false }
    }
}

impl Welcome {
    /// Tells the server of the built levels that game code no longer wants.
    pub(super) fn ask_to_unload(&mut self, world: &World, connection: &mut Connection) {
        let store = world.store();
        for (known, level) in self.levels.iter_mut().zip(store.levels()) {
            let Some((number, _)) = known.load else { continue };
            if store.is_level_built(level) && !store.is_level_wanted(level) && !known.is_leaving {
                known.is_leaving = true;
                Control::Unload { level: level.0, number }.send(connection);
            }
        }
    }
}

impl ServerLink {
    pub(super) fn build_levels(&mut self, world: &mut World, is_joining: bool) {
        let has_orders = world.store_mut().take_level_orders();
        let has_news = std::mem::take(&mut self.welcome.has_level_news);
        if !is_joining && !has_orders && !has_news {
            return;
        }
        self.owed.unloads |= has_orders;
        let mut levels = Vec::new();
        for (known, level) in self.welcome.levels.iter().zip(world.store().levels()) {
            let Some((number, first)) = known.load else { continue };
            if world.store().is_level_wanted(level) && !world.store().is_level_built(level) {
                let actors = world.build_level(level, first, None);
                let coverage = Coverage::Without(&self.welcome.removed_fields);
                levels.push((level.0, number, level_fingerprint(world, &actors, coverage).0));
                self.replicator.adopt_level(world, &actors, known.ended_at);
            }
        }
        if is_joining || !levels.is_empty() {
            self.connection.restart_ack_timeout();
            Control::Loaded { levels }.send(&mut self.connection);
            self.replicator.announce_updates(world);
        }
    }

    /// Ends what this client has of a level, and notes what the server has of it now.
    pub(super) fn replace_level(
        &mut self,
        world: &mut World,
        level: LevelIndex,
        news: ServerLevel,
    ) -> Handled {
        let known = self.welcome.levels.get_mut(level.index());
        let known = known.ok_or(DecodeError::Invalid("a level's index"))?;
        *known = news;
        self.welcome.has_level_news = true;
        if !world.store().is_level_built(level) {
            return Ok(());
        }
        self.replicator.end_level(world, level, known.ended_at)
    }
}
