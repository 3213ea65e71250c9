//! A client's half of the handshake, and what its server tells it to do.

use super::credentials::Wanted;
use super::levels::ServerLevel;
use super::{Handled, Owed, ServerLink, Welcome};
use crate::connection::PeerRateLimiter;
use crate::endpoints::game::{MapState, Setup};
use crate::endpoints::protocol::{
    ClientEvent, ClientStage, Control, OUT_OF_TURN, PROTOCOL, farewell,
};
use crate::limits::{End, Rates, TokenBucket};
use crate::replication::Tick;
use crate::wire::DecodeError;
use crate::world::{LevelIndex, ReconnectToken, Travel, TravelError, World};

/// The most memory that the control messages of one frame may decode to.
const CONTROL_MEMORY: usize = 64 << 20;

impl ServerLink {
    pub(super) fn send_hello(&mut self, setup: &Setup, world: &World) {
        let checksum = setup.checksum(world).0;
        Control::Hello { protocol: PROTOCOL, checksum }.send(&mut self.connection);
        Control::Apply {
            options: world.options().to_string(),
            token: world.reconnect_token().map(|token| token.0),
            players: world.player_list().split_screen().len() as u8 + 1,
            has_credentials: setup.credentials.is_some(),
            came_back: world.instance().way_back().is_returning(),
            rates: Rates::of(End::Server, &setup.limits).to_wire(),
            reliable_queue: setup.limits.reliable_queue_bytes as u32,
        }
        .send(&mut self.connection);
        self.stage.advance(ClientEvent::HelloSent);
    }

    pub(super) fn run_messages(
        &mut self,
        setup: &Setup,
        world: &mut World,
        map_state: &mut MapState,
    ) -> Handled {
        let mut controls = Vec::new();
        let mut memory = CONTROL_MEMORY;
        self.replicator.dispatch(world, &mut self.connection, &mut |message| {
            controls.push(Control::read(message, &mut memory)?);
            Ok(())
        })?;
        controls
            .into_iter()
            .try_for_each(|control| self.handle_control(setup, world, map_state, control))
    }

    fn handle_control(
        &mut self,
        setup: &Setup,
        world: &mut World,
        map_state: &mut MapState,
        control: Control,
    ) -> Handled {
        tracing::trace!(kind = %control.name(), "control message received");
        match (control, self.stage) {
            (Control::WantSchema {}, ClientStage::Waiting) if !self.has_told_schema => {
                self.has_told_schema = true;
                Control::Schema { lines: setup.agreement(world) }.send(&mut self.connection);
            }
            (
                Control::WantCredential { request, index: index @ 0, max_bytes },
                ClientStage::Waiting,
            )
            | (
                Control::WantCredential { request, index: index @ 1.., max_bytes },
                ClientStage::Playing,
            ) if setup.credentials.is_some() => {
                self.credentials.want(index, Wanted { request, max_bytes });
            }
            (
                Control::Welcome { map, tick, rates, levels, removed_fields },
                ClientStage::Waiting,
            ) if setup.has_map(&map) => {
                if !map_state.is_open() {
                    map_state.prepare_map(setup, world, &map);
                }
                if levels.len() != world.store().catalog().levels.len() {
                    return Err(DecodeError::Invalid("the list of levels").into());
                }
                let rates = Rates::from_wire(rates);
                self.connection.peer_limiter = PeerRateLimiter::new(rates);
                self.unreliable_calls = TokenBucket::of_sender(rates.calls, 1);
                self.replicator.tick = Tick(tick);
                self.stage.advance(ClientEvent::Welcomed);
                let levels = levels.into_iter().map(|load| ServerLevel::new(load, Tick::NEVER));
                let levels = levels.collect();
                self.welcome = Welcome { map, levels, has_level_news: false, removed_fields };
            }
            (Control::Level { level, tick, load }, ClientStage::Loading | ClientStage::Playing) => {
                self.replace_level(world, LevelIndex(level), ServerLevel::new(load, Tick(tick)))?;
            }
            (Control::Resolved { tick }, ClientStage::Playing) => {
                self.replicator.note_resolved(Tick(tick));
            }
            (Control::Controllers { token, controllers }, ClientStage::Playing)
                if controllers.len() <= u8::MAX.into() =>
            {
                world.instance_mut().hold_token(ReconnectToken(token));
                world.instance_mut().way_back_mut().on_login();
                world.set_local_logins(&controllers);
            }
            // A guest whom seamless travel carries can be logged out before the map has loaded.
            (
                Control::GuestRemoved { index, reason },
                ClientStage::Waiting | ClientStage::Loading | ClientStage::Playing,
            ) => {
                world.player_list_mut().remove_from_split_screen(index);
                world
                    .instance_mut()
                    .fail_travel(TravelError::PlayerRefused(farewell::read_close(&reason)));
            }
            (Control::ClientTravel { url, is_relative, comes_back }, _) => {
                world.instance_mut().obey_client_travel_order(&Travel {
                    is_relative,
                    comes_back,
                    ..Travel::to(url)
                });
            }
            (Control::Leaving { map }, ClientStage::Playing) if setup.has_map(&map) => {
                world.instance_mut().set_destination(Some(map));
                self.owed.notice.give();
                self.owed.has_marked_channels = false;
            }
            (Control::NextMap { map, carried }, ClientStage::BetweenMaps)
                if setup.has_map(&map) =>
            {
                match &carried {
                    Some(copies) => map_state.leave_seamlessly(setup, world, copies),
                    None => map_state.leave(setup, world),
                }
                map_state.prepare_map(setup, world, &map);
                self.replicator.carry_over(world, &setup.limits);
                self.held.discard(world);
                self.owed = Owed {
                    settled: carried.is_some(),
                    guests: carried.is_some(),
                    ..Owed::default()
                };
                self.stage.advance(ClientEvent::NextMapNamed);
                if carried.is_some() {
                    map_state.start_transition(setup, world);
                }
            }
            (Control::Gone { actors }, ClientStage::Playing) => {
                for actor in actors {
                    self.replicator.disown(world, actor);
                }
            }
            _ => return Err(OUT_OF_TURN.into()),
        }
        Ok(())
    }
}
