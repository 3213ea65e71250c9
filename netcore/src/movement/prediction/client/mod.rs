//! A client's ticks. One frame goes through these steps:
//!
//! 1. [`Simulation::before_updates`] puts the server's last values back into the predicted fields, so that
//!    updates and notifies work on them as on any other field.
//! 2. [`Simulation::after_updates`] compares what has arrived with the history. An actor that was predicted
//!    right gets its present back. Any other shows the server's state to the frame's notifies and calls.
//! 3. [`Simulation::start_client_frame`] rolls back, if it must. That waits for those callbacks, as a tick
//!    may read what they set up.
//! 4. [`Simulation::run_client_frame`] runs the new ticks, sends their inputs, and draws.
//!
//! | File | Subject |
//! |---|---|
//! | `copies` | Which actors are predicted, and the change between predicting and playing back |
//! | `reconcile`, `replay` | Steps 1 and 2, and step 3 |
//! | `mistakes` | What differed from the server's state, and the report of it |
//! | `history`, `effects` | What is kept of recent ticks |
//! | `pace`, `margin` | The clock |
//! | `sending`, `drawing` | The end of a frame |
//! | `landing` | Whether a corrected teleport is the one that was drawn |

mod copies;
mod drawing;
mod effects;
mod history;
mod landing;
mod margin;
mod mistakes;
mod pace;
mod reconcile;
mod replay;
mod sending;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use netcore_runtime::wire::SpawnKey;
use netcore_runtime::world::{World, WorldInternals};

pub(super) use self::copies::{PredictedCopy, PredictedSpawn};
use self::effects::EffectLog;
use self::history::ExternalHistory;
pub(super) use self::history::History;
use self::pace::{LinkState, Pace};
pub(crate) use self::replay::ReplayEveryTick;
pub(super) use self::replay::fail_check;
use super::channel::InputChannel;
use super::members::{Driver, Member, Side};
use super::messages::ServerStatus;
use super::server::Original;
use super::simulation::{Pass, Simulation, TickRun};
use super::time::{LONGEST_FRAME, TickNumber};
use crate::clock::{ServerClock, best_server_time};
use crate::movement::ticked::visit_ticked;
use crate::movement::view::PredictedPresent;

/// The history reaches this far before the newest tick that is heard of, for updates that come late.
const HISTORY_SLACK: Duration = Duration::from_millis(250);

pub(super) struct ClientSide {
    /// `None` until the client has something of the server's to predict or to drive. Its own actors go by
    /// its own clock meanwhile.
    pace: Option<Pace>,
    /// The world's `elapsed` at the start of the last frame.
    elapsed: Duration,
    /// The part of the predicted time that this frame covers.
    span: Range<Duration>,
    pub(super) unread_status: Option<ServerStatus>,

    /// The newest tick that the server is known to have run, and to have run all this client's inputs of.
    heard: TickNumber,
    inputs_done: TickNumber,
    /// The client has heard of all spawns and effects up to this tick.
    pub(super) settled: TickNumber,
    /// No rollback goes back further.
    oldest: TickNumber,
    /// The ticks after this one ran with all that is known now.
    undisturbed_since: TickNumber,

    /// The predicted fields have the server's values, between the first two steps of a frame.
    is_showing_server: bool,
    /// It has warned that it is beyond the window, and has not been inside it since.
    is_snapping: bool,
    external: ExternalHistory,
    pub(super) effects: EffectLog,
    pub(super) unconfirmed_spawns: usize,
    /// The spawns that have ended, each with the newest tick then. A replay must not bring them back.
    ended_spawns: VecDeque<(TickNumber, SpawnKey)>,
    unsent_for: Duration,
    /// How many doubted actors have been asked about, so that all get their turn.
    doubts_sent: usize,
    /// The server has answered since they were last asked about.
    has_new_answer: bool,
}

impl ClientSide {
    pub(super) fn new(elapsed: Duration) -> Self {
        Self {
            pace: None,
            elapsed,
            span: elapsed..elapsed,
            unread_status: None,
            heard: TickNumber::default(),
            inputs_done: TickNumber::default(),
            settled: TickNumber::default(),
            oldest: TickNumber::default(),
            undisturbed_since: TickNumber::default(),
            is_showing_server: false,
            is_snapping: false,
            external: ExternalHistory::default(),
            effects: EffectLog::default(),
            unconfirmed_spawns: 0,
            ended_spawns: VecDeque::new(),
            unsent_for: Duration::ZERO,
            doubts_sent: 0,
            has_new_answer: false,
        }
    }

    pub(super) fn note_ended(&mut self, member: &Member, newest: TickNumber) {
        if self.pace.is_some() {
            self.ended_spawns.extend(member.order.spawn_key().map(|key| (newest, key)));
        }
        if member.predicted().is_some() {
            self.undisturbed_since = newest;
        }
    }

    /// Whether the server may yet tell of this spawn.
    pub(super) fn may_spawn(&self, tick: TickNumber, key: SpawnKey) -> bool {
        let ended_since = self.ended_spawns.iter().rev().take_while(|&&(ended, _)| ended >= tick);
        self.pace.is_some()
            && tick > self.settled
            && ended_since.into_iter().all(|&(_, ended)| ended != key)
    }
}

fn link_of(world: &World) -> LinkState {
    // The pings' median is steadier than the connection's own figure, which serves until there is one.
    let round_trip = world.ping().or_else(|| world.ping_of(world.first_local_player()?));
    LinkState { round_trip: round_trip.unwrap_or_default(), packets: world.uplink_counts() }
}

impl Simulation {
    pub(super) fn start_client_frame(&mut self, world: &mut World) {
        let dt = world.elapsed().saturating_sub(self.client.elapsed);
        self.client.elapsed = world.elapsed();
        self.update_members(world);
        let before = self.client.span.end;
        let Some(pace) = &mut self.client.pace else {
            self.client.span = before..before.saturating_add(dt.min(LONGEST_FRAME));
            return;
        };
        if let Some(status) = self.client.unread_status.take() {
            pace.on_answer(&status);
            let newest = status.newest.bounded();
            self.client.heard = self.client.heard.max(newest);
            self.client.inputs_done = newest.minus(status.waiting.into());
            self.client.has_new_answer = true;
        }
        self.choose_predicted(world, dt);

        let Some(pace) = &mut self.client.pace else { return };
        self.client.span = pace.advance(dt, self.client.heard, link_of(world));
        let skipped_to = self.tick.covering(self.client.span.start);
        self.drop_ticks_before(world, skipped_to.minus(self.tick.count_in(self.rules.window())));
        self.refuse_spawns(world);
        self.roll_back(world, skipped_to, self.client.span.start != before);
    }

    pub(super) fn run_client_frame(&mut self, world: &mut World, dt: Duration) {
        self.update_members(world);
        if self.client.pace.is_none() {
            self.start_pace(world, dt);
        }
        self.take_in_writes(world);
        self.show_predictions(world);

        let Range { start, end } = self.client.span;
        let before = self.newest;
        let due = self.tick.covering(end);
        if self.client.pace.is_none() && !self.members.iter().any(|member| member.is_active) {
            self.newest = due;
        }
        for number in self.newest.up_to(due) {
            self.run_tick(world, TickRun { number, pass: Pass::First });
        }
        if before >= due && start < end {
            self.run_early_tick(world, due);
        }
        self.undo_unpredicted_writes(world);
        self.send_inputs(world, before, dt);

        self.forget_old_ticks();
        self.announce(world);
        self.draw_originals(world, end, dt);
        self.draw_predictions(world, dt);
        if self.client.pace.is_some() {
            world.insert_map_resource(PredictedPresent(end));
            self.draw_riders(world, end, dt);
        }
    }

    /// Joins the server's timeline, if there is anything to predict or to drive.
    fn start_pace(&mut self, world: &mut World, dt: Duration) {
        if InputChannel::of_client(world).is_none() || !self.has_anything_to_predict(world) {
            return;
        }
        let link = link_of(world);
        let Some(server_time) = best_server_time(world, link.round_trip, dt) else { return };
        let pace = Pace::new(self.tick, self.rules.is_shared(), server_time, link, dt);
        let end = pace.present();
        let heard = self.tick.covering(end.saturating_sub(pace.lead(link) + dt));
        self.client.span = end.saturating_sub(dt.min(LONGEST_FRAME))..end;
        self.client.pace = Some(pace);
        self.newest = self.tick.covering(self.client.span.start);
        self.client.heard = heard;
        self.client.inputs_done = heard;
        self.forget_old_ticks();
        self.client.external.save(world, &self.rules.external, self.client.oldest);
        tracing::debug!(tick = self.newest.0, "prediction starts");

        // This client's own actors have gone by another clock so far.
        for member in self.members.iter_mut().filter(|member| member.is_active) {
            member.side = Side::Original(Original::new(self.newest));
            for object in &member.objects {
                visit_ticked(world, object.handle, |field, _| field.forget_samples());
            }
        }
        self.choose_predicted(world, dt);
        self.roll_back(world, self.newest, false);
    }

    /// Drops what no rollback can need any more.
    fn forget_old_ticks(&mut self) {
        let client = &mut self.client;
        let needed = client.heard.min(client.inputs_done).minus(self.tick.count_in(HISTORY_SLACK));
        let allowed = self.newest.minus(self.tick.count_in(self.rules.window()));
        client.oldest = client.oldest.max(needed).max(allowed).min(self.newest);
        client.effects.settle(client.settled, client.oldest, self.tick, &mut self.due_effects);
        if client.pace.is_none() {
            client.oldest = TickNumber::default();
            return;
        }

        client.external.forget_before(client.oldest);
        let ended =
            client.ended_spawns.iter().take_while(|&&(ended, _)| ended < client.oldest).count();
        client.ended_spawns.drain(..ended);
        for member in self.members.iter_mut() {
            for object in &mut member.objects {
                object.history.forget_before(client.oldest);
            }
            if let Some(Driver::Autonomous(log)) = member.pawn.as_mut().map(|pawn| &mut pawn.driver)
            {
                log.forget_up_to(client.oldest);
            }
        }
    }
}
