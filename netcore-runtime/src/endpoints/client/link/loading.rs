//! A client loads its server's map, builds its levels, and says so.

use super::{Handled, ServerLink};
use crate::endpoints::game::{Loading, MapState, Setup};
use crate::endpoints::protocol::{ClientEvent, Control};
use crate::replication::{Coverage, level_fingerprint};
use crate::world::{DisconnectReason, LevelIndex, World};

impl ServerLink {
    pub(super) fn load(
        &mut self,
        setup: &Setup,
        world: &mut World,
        map_state: &mut MapState,
    ) -> Handled {
        match map_state.load(setup, world) {
            Loading::Pending => return Ok(()),
            Loading::Failed(cause) => return Err(DisconnectReason::LoadFailed(cause)),
            Loading::Done => self.stage.advance(ClientEvent::MapLoaded),
        }
        let has_started = map_state.is_open();
        if !has_started {
            map_state.open(setup, world, &self.welcome.map);
        }
        self.held.release(world);
        self.build_levels(world, true);
        if !has_started {
            map_state.run_start_hooks(setup, world);
        }
        self.owed.guests |= !world.player_list().split_screen().is_empty();
        Ok(())
    }

    pub(super) fn build_levels(&mut self, world: &mut World, is_joining: bool) {
        let mut levels = Vec::new();
        for (index, &first) in self.welcome.levels.iter().enumerate() {
            let level = LevelIndex(index as u16);
            if world.store().is_level_requested(level)
                || (is_joining && !world.store().catalog().levels[index].streamed)
            {
                let actors = world.build_level(level, first, None);
                let coverage = Coverage::Without(&self.welcome.removed_fields);
                levels.push((level.0, level_fingerprint(world, &actors, coverage).0));
                self.replicator.adopt_level(world, &actors);
            }
        }
        if is_joining || !levels.is_empty() {
            self.connection.restart_ack_timeout();
            Control::Loaded { levels }.send(&mut self.connection);
            self.replicator.announce_updates(world);
        }
    }
}
