//! The steps of a server's send, in their order.
//!
//! 1. [`ServerReplicator::begin`]: `pre_replication`, then relevancy.
//! 2. [`ServerReplicator::process_departures`], for each client: acks, losses, and the actors that it may
//!    no longer see.
//! 3. [`ServerReplicator::capture`]: the changes, once.
//! 4. [`ServerReplicator::prepare`], for each client: arrivals, calls and removals.
//! 5. [`ServerReplicator::write`]: the runs, once, and then each client's packets.
//! 6. [`ServerReplicator::finish`]: destroyed objects are freed.

mod call_index;
mod changes;
mod levels;
mod per_client;
mod recipient;
mod replay;
#[cfg(feature = "rayon")]
mod threads;
mod touch_index;
mod writing;

use std::sync::Arc;
use std::time::Duration;

use self::call_index::CallIndex;
use self::levels::LevelHistory;
pub use self::recipient::Outlet;
pub(crate) use self::recipient::Recipient;
pub(crate) use self::replay::ReplayTracker;
pub use self::replay::{LevelOutline, MapOutline, ReplayEvent, ReplayFrame};
use self::touch_index::TouchIndex;
use self::writing::Writers;
use super::diagnostics::Costs;
use super::encoding::Runs;
use super::peer::{CallQuota, Peer};
use super::shadow::{CaptureScratch, PartMove, Shadows};
use super::tracking::ActorPhase;
use super::tracking::RunHistory;
use crate::connection::Connection;
use crate::interest::{Interest, InterestSettings, Observer, SlotList, SlotSet};
use crate::limits::Limits;
use crate::replication::Tick;
use crate::replication::builds::{AcceptedBuilds, ConvertedArguments, OlderBuild};
use crate::wire::{BitWriter, Slot, ValueLimits};
use crate::world::{LevelIndex, Touch, World};

/// What happened since the last send. The space is reused.
#[derive(Default)]
struct ChangesSinceSend {
    /// Nothing has happened.
    is_empty: bool,
    touched: Vec<(Slot, Touch)>,
    marked: Vec<(Slot, u64)>,
    dead: Vec<Slot>,
    /// The subobjects that moved, ascending, and those of them that left an actor's list.
    moved: Vec<Slot>,
    moves: Vec<PartMove>,
    unloaded_levels: Vec<LevelIndex>,
    /// Actors to capture whatever their rate: for a call, or for a client that is about to get them.
    needed: Vec<Slot>,
    changed: Vec<Slot>,
    is_changed: SlotSet,
    /// The earliest of the clients' baselines.
    resolved: Tick,
    /// Changed actors whose writes are held from the clients that they sleep for.
    held: Vec<Slot>,
    held_list: SlotList,
    touches: TouchIndex,
    calls: CallIndex,
}

/// The state of replication that all of a map's connections share.
pub(crate) struct ServerReplicator {
    pub(crate) interest: Interest,
    pub(crate) costs: Option<Costs>,
    pub(super) limits: Limits,
    pub(super) value_limits: ValueLimits,
    pub(crate) builds: Arc<AcceptedBuilds>,
    pub(super) shadows: Shadows,
    /// The present send, or between sends the last one.
    pub(crate) tick: Tick,
    pub(super) now: Duration,
    previous_send: Duration,
    /// Actors with writes that are not captured.
    pub(super) dirty: SlotSet,
    /// Those of them that wait only for their update rate, and perhaps others.
    pub(super) waiting: Vec<Slot>,
    is_waiting: SlotSet,
    levels: Vec<LevelHistory>,
    frame: ChangesSinceSend,
    runs: Runs,
    run_history: RunHistory,
    writers: Writers,
    capture_scratch: CaptureScratch,
    message: BitWriter,
    converted: ConvertedArguments,
}

impl ServerReplicator {
    pub(crate) fn new(
        world: &World,
        interest: &InterestSettings,
        limits: &Limits,
        builds: Arc<AcceptedBuilds>,
    ) -> Self {
        let value_limits = ValueLimits::of(limits);
        Self {
            interest: Interest::new(interest, world),
            costs: None,
            limits: limits.clone(),
            value_limits,
            shadows: Shadows::new(world.schema(), &builds),
            builds,
            tick: Tick::FIRST,
            now: Duration::ZERO,
            previous_send: Duration::ZERO,
            dirty: SlotSet::default(),
            waiting: Vec::new(),
            is_waiting: SlotSet::default(),
            levels: world.store().levels().map(|_| LevelHistory::default()).collect(),
            frame: ChangesSinceSend::default(),
            runs: Runs::default(),
            run_history: RunHistory::default(),
            writers: Writers::default(),
            capture_scratch: CaptureScratch::within(value_limits),
            message: BitWriter::default(),
            converted: ConvertedArguments::default(),
        }
    }

    /// Call it between sends.
    pub(crate) fn set_costs(&mut self, costs: Option<Costs>) {
        self.costs = costs;
        self.writers.reset(&mut self.runs, self.costs.as_mut());
    }

    /// Takes over what outlasts a map, from the replicator of the last one.
    pub(crate) fn inherit_from(&mut self, last: Self) {
        #[cfg(feature = "rayon")]
        self.writers.take_threads(last.writers);
        self.set_costs(last.costs);
    }

    /// No more than `reliable_limit` bytes of reliable calls may wait for the client.
    pub(crate) fn add_peer(
        &mut self,
        observer: Observer,
        build: Option<Arc<OlderBuild>>,
        connection: &Connection,
        reliable_limit: usize,
    ) -> Peer {
        let known_types = build.as_ref().map(|build| build.known_types.clone());
        self.interest.add_connection(observer.connection, known_types);
        Peer::new(
            observer,
            build,
            connection,
            self.tick,
            CallQuota::new(&self.limits),
            reliable_limit,
        )
    }

    pub(crate) fn remove_peer(&mut self, mut peer: Peer) {
        self.interest.remove_connection(peer.observer.connection);
        peer.actors.clear(&mut self.shadows);
    }

    /// Whether the client has a copy of the actor, or is being sent one.
    pub(crate) fn client_has(&self, world: &World, peer: &Peer, actor: Slot) -> bool {
        let is_placed =
            self.shadows.get(actor).is_some_and(|shadow| shadow.placed && peer.knows(shadow.class))
                && !world.store().details(actor).torn_off;
        let has_level = || {
            self.interest.has_level_of(world, peer.observer.connection, actor)
                || world.store().details(actor).level.is_some_and(|level| peer.is_leaving(level))
        };
        peer.actors.contains(actor) || (is_placed && has_level())
    }

    /// Whether the actor was frozen before any of its state was acknowledged. No more of it is sent.
    pub(crate) fn is_frozen_unheard(&self, peer: &Peer, actor: Slot) -> bool {
        let tracked = peer.actors.get(actor);
        tracked.is_some_and(|it| it.phase() == ActorPhase::Frozen && it.acked().is_none())
    }

    /// Whether the client has a frozen copy that it is about to be told to forget.
    pub(crate) fn has_far_copies(&self, world: &World, peer: &Peer) -> bool {
        peer.has_far_copies(world, &self.interest)
    }

    /// Ends a send: frees the objects that were destroyed, and the shadows that no client needs.
    pub(crate) fn finish(&mut self, world: &mut World) {
        let frame = &mut self.frame;
        let destroyed = frame.touched.iter().filter(|(_, touch)| touch.has(Touch::DESTROYED));
        self.interest.forget(destroyed.map(|&(actor, _)| actor));
        for (actor, touch) in frame.touched.drain(..) {
            if !touch.has(Touch::DESTROYED | Touch::TORN_OFF) {
                continue;
            }
            let details = world.store().details(actor);
            if let Some(level) =
                details.level.filter(|_| self.shadows[actor].placed && !details.torn_off)
            {
                self.levels[level.index()].gone.push(actor);
            }
            if touch.has(Touch::DESTROYED) {
                self.dirty.remove(actor);
            } else {
                world.store_mut().finish_tear_off(actor);
            }
        }
        for slot in frame.dead.drain(..) {
            world.store_mut().free_dead(slot);
            self.shadows.unpin(slot);
        }
        while let Some(level) = self.frame.unloaded_levels.pop() {
            self.release_level(world, level);
        }
        let frame = &mut self.frame;
        frame.moved.clear();
        frame.moves.clear();
        self.shadows.release_unpinned(world);
        self.writers.reset(&mut self.runs, self.costs.as_mut());
        world.outbox_mut().clear();
        self.converted.clear();
        frame.marked.clear();
        frame.needed.clear();
        for actor in frame.changed.drain(..) {
            frame.is_changed.remove(actor);
        }
        self.run_history.forget_up_to(frame.resolved);
        frame.held.clear();
    }
}
