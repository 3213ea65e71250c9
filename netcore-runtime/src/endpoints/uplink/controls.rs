//! A client's half of the handshake, and what its server tells it to do.

use super::{Handled, Owed, Stage, Uplink, Welcome};
use crate::connection::PeerRateLimiter;
use crate::endpoints::farewell;
use crate::endpoints::handshake::{Control, OUT_OF_TURN, PROTOCOL};
use crate::endpoints::map_state::MapState;
use crate::endpoints::setup::Setup;
use crate::limits::{End, Rates, TokenBucket};
use crate::replication::Tick;
use crate::wire::DecodeError;
use crate::world::{ReconnectToken, Travel, TravelError, World};

/// The most memory that the control messages of one frame may decode to.
const CONTROL_MEMORY: usize = 64 << 20;

impl Uplink {
    pub(super) fn greet(&mut self, setup: &Setup, world: &World) {
        let checksum = setup.checksum(world).0;
        Control::Hello { protocol: PROTOCOL, checksum }.send(&mut self.connection);
        Control::Apply {
            options: world.options().to_string(),
            token: world.reconnect_token().map(|token| token.0),
            players: world.player_list().split_screen().len() as u8 + 1,
            rates: Rates::of(End::Server, &setup.limits).to_wire(),
            reliable_queue: setup.limits.reliable_queue_bytes as u32,
        }
        .send(&mut self.connection);
        self.stage = Stage::Waiting;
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
        match (control, self.stage) {
            (Control::WantSchema {}, Stage::Waiting) if !self.has_told_schema => {
                self.has_told_schema = true;
                Control::Schema { lines: setup.agreement(world) }.send(&mut self.connection);
            }
            (Control::Welcome { map, tick, rates, levels }, Stage::Waiting)
                if setup.has_map(&map) =>
            {
                if !map_state.is_open() {
                    map_state.head_for(setup, world, &map);
                }
                if levels.len() != world.store().catalog().levels.len() {
                    return Err(DecodeError::Invalid("the list of levels").into());
                }
                let rates = Rates::from_wire(rates);
                self.connection.peer_limiter = PeerRateLimiter::new(rates);
                self.unreliable_calls = TokenBucket::of_sender(rates.calls, 1);
                self.replicator.tick = Tick(tick);
                self.stage = Stage::Loading;
                self.welcome = Welcome { map, levels };
            }
            (Control::Seats { token, seats }, Stage::Playing) if seats.len() <= u8::MAX.into() => {
                world.instance_mut().hold_token(ReconnectToken(token));
                world.set_local_logins(&seats);
            }
            (Control::Unseated { index, reason }, Stage::Playing) => {
                world.player_list_mut().remove_from_split_screen(index);
                world
                    .instance_mut()
                    .fail_travel(TravelError::PlayerRefused(farewell::read_close(&reason)));
            }
            (Control::SendOff { url, is_relative }, _) => {
                world.instance_mut().obey_send_off(&Travel { is_relative, ..Travel::to(url) });
            }
            (Control::Leaving { map }, Stage::Playing) if setup.has_map(&map) => {
                world.instance_mut().set_destination(Some(map));
                self.owed.ready.get_or_insert(true);
            }
            (Control::Transit { map, carried }, Stage::Crossing) if setup.has_map(&map) => {
                match &carried {
                    Some(copies) => map_state.leave_seamlessly(setup, world, copies),
                    None => map_state.leave(setup, world),
                }
                map_state.head_for(setup, world, &map);
                self.replicator.carry_over(world, &setup.limits);
                self.held.discard(world);
                self.owed =
                    Owed { ready: None, settled: carried.is_some(), party: carried.is_some() };
                self.stage = Stage::Waiting;
                if carried.is_some() {
                    map_state.start_transition(setup, world);
                }
            }
            (Control::Gone { actors }, Stage::Playing) => {
                actors.into_iter().for_each(|actor| self.replicator.disown(world, actor));
            }
            _ => return Err(OUT_OF_TURN.into()),
        }
        Ok(())
    }
}
