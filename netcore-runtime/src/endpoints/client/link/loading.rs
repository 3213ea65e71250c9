//! A client loads its server's map.

use super::{Handled, ServerLink};
use crate::endpoints::game::{Loading, MapState, Setup};
use crate::endpoints::protocol::ClientEvent;
use crate::world::{DisconnectReason, World};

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
}
