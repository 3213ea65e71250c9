//! Tells each client that predicts how early its ticks arrive, and whether the game is paused.

use std::time::Duration;

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{ConnectionId, PredictionView, World};

use crate::movement::prediction::channel::InputChannel;
use crate::movement::prediction::members::{Driver, Member, Side};
use crate::movement::prediction::messages::{Arrival, ClientStatus, ServerStatus};
use crate::movement::prediction::simulation::Simulation;
use crate::movement::prediction::time::TickNumber;

/// An answer is due after this much game time, or ticks of this length, as in slow motion.
const ANSWER_EVERY: Duration = Duration::from_millis(30);
/// The game is paused once ticks of this length have come in several frames without any time.
const PAUSED_AFTER: Duration = Duration::from_millis(50);
/// A client that waits for a later tick is told this often how far the server has got.
const REACHED_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct RemoteClient {
    channel: NetRef<InputChannel>,
    /// The newest tick that it has told of.
    newest: TickNumber,
    /// It has been heard of since the last answer.
    has_news: bool,
    latest_arrival: Option<Arrival>,
    unanswered_for: Duration,
    /// The length of its ticks that have come since the last answer, and since the last frame.
    unanswered_ticks: Duration,
    new_ticks: Duration,
    pause: PauseWatch,
    /// The tick that it waits to hear of, and the last that it has.
    awaits: TickNumber,
    reached: TickNumber,
    /// How many ticks its pawns are behind, in the present send.
    waiting: u64,
}

/// Tells a pause from a frame that happens to take no time.
#[derive(Default)]
struct PauseWatch {
    /// The frames in a row that took no time, and the length of the client's ticks that came in them.
    timeless_frames: u32,
    timeless_ticks: Duration,
    is_paused: bool,
}

impl PauseWatch {
    /// A single frame with time does not end a pause while the client is ahead, so that a game can be
    /// advanced frame by frame without its inputs piling up.
    fn watch(&mut self, dt: Duration, new_ticks: Duration, is_client_ahead: bool) {
        if dt.is_zero() {
            self.timeless_frames = self.timeless_frames.saturating_add(1);
            self.timeless_ticks = self.timeless_ticks.saturating_add(new_ticks);
            self.is_paused |= self.timeless_frames > 1 && self.timeless_ticks >= PAUSED_AFTER;
        } else {
            self.is_paused &= self.timeless_frames > 0 && is_client_ahead;
            self.timeless_frames = 0;
            self.timeless_ticks = Duration::ZERO;
        }
    }
}

impl Simulation {
    pub(in crate::movement::prediction) fn receive_status(
        &mut self,
        world: &World,
        sender: ConnectionId,
        channel: NetRef<InputChannel>,
        status: &ClientStatus,
    ) {
        let client = self.server.clients.entry(sender).or_default();
        client.channel = channel;
        client.has_news = true;
        client.newest = status.newest;
        client.awaits = status.awaits.unwrap_or_default();
        client.new_ticks = client.new_ticks.saturating_add(self.tick.0 * status.new_ticks.into());
        if status.new_ticks > 0 {
            let tick = status.newest.minus(status.new_ticks.into()).next();
            let arrival = Arrival { tick, spare: tick.ahead_of(self.newest.next()) };
            if client.latest_arrival.is_none_or(|latest| arrival.spare <= latest.spare) {
                client.latest_arrival = Some(arrival);
            }
        }

        let view = PredictionView::of(world);
        for actor in status.doubted.iter().filter_map(|&id| view.find(id)) {
            let is_owner = world.owning_connection(actor.id()) == Some(sender);
            if let Some(Member { side: Side::Original(original), .. }) =
                self.members.get_mut(view, actor)
            {
                original.stamping.note_doubt(is_owner);
            }
        }
    }

    pub(super) fn watch_clients(&mut self, dt: Duration) {
        for client in self.server.clients.values_mut() {
            let new_ticks = std::mem::take(&mut client.new_ticks);
            client.unanswered_for = client.unanswered_for.saturating_add(dt);
            client.unanswered_ticks = client.unanswered_ticks.saturating_add(new_ticks);
            client.pause.watch(dt, new_ticks, client.newest > self.newest);
        }
    }

    pub(super) fn answer_clients(&mut self, world: &mut World) {
        let clients = &mut self.server.clients;
        clients.retain(|&connection, client| {
            world.owning_connection(client.channel) == Some(connection)
        });
        for member in self.members.iter() {
            if let Member { pawn: Some(pawn), side: Side::Original(original), .. } = member
                && let Driver::Remote(remote) = &pawn.driver
                && let Some(client) = clients.get_mut(&remote.queue.connection)
            {
                client.waiting = client.waiting.max(self.newest.since(original.done));
            }
        }

        let lead = self.tick.time_of(self.newest).saturating_sub(world.elapsed());
        for client in clients.values_mut() {
            let waiting = std::mem::take(&mut client.waiting);
            let is_paused = client.pause.is_paused;
            let is_due =
                is_paused || client.unanswered_for.max(client.unanswered_ticks) >= ANSWER_EVERY;
            if is_due && std::mem::take(&mut client.has_news) {
                client.unanswered_for = Duration::ZERO;
                client.unanswered_ticks = Duration::ZERO;
                world.rpc(client.channel).answer(ServerStatus {
                    newest: self.newest,
                    waiting: u16::try_from(waiting).unwrap_or(u16::MAX),
                    queued: client.newest.ahead_of(self.newest),
                    arrival: client.latest_arrival.take(),
                    is_paused,
                    lead_millis: u8::try_from(lead.as_millis()).unwrap_or(u8::MAX),
                });
            }

            let next_report =
                client.awaits.min(client.reached.plus(self.tick.count_in(REACHED_EVERY)));
            if client.reached < client.awaits && self.newest >= next_report {
                client.reached = self.newest;
                world.rpc(client.channel).reached(self.newest);
            }
        }
    }
}
