//! The steps of a server's send, in their order.
//!
//! 1. [`Replicator::begin`]: game code's last word, then relevancy.
//! 2. [`Replicator::take_leave`], for each client: acks, losses, and the actors that it may no longer see.
//! 3. [`Replicator::capture`]: the changes, once.
//! 4. [`Replicator::send`], for each client: arrivals, calls, ends, and then its packets.
//! 5. [`Replicator::finish`]: the dead are buried.

use std::time::Duration;

use super::capture::{self, Capturing};
use super::costs::Costs;
use super::encodings::Encodings;
use super::outgoing::{self, Shared};
use super::peer::Peer;
use super::presence::Presence;
use super::routing::Routing;
use super::shadow::{Shadow, Shadows};
use crate::connection::Connection;
use crate::interest::{
    Interest, InterestSettings, Onlooker, SlotSet, holds_writes, holds_writes_from_all,
};
use crate::replication::Tick;
use crate::replication::record::Removal;
use crate::wire::{BitWriter, Slot};
use crate::world::{Change, DisconnectReason, Dormancy, LevelIndex, Touch, World};

/// What happened since the last send. The space is reused.
#[derive(Default)]
struct Frame {
    touched: Vec<(Slot, Touch)>,
    marked: Vec<(Slot, u64)>,
    dead: Vec<Slot>,
    /// Actors to capture whatever their rate: for a call, or for a client that is about to get them.
    needed: Vec<Slot>,
    changed: Vec<Slot>,
    /// Changed actors whose writes are held from the clients that they sleep for.
    held: Vec<Slot>,
}

pub(crate) struct Replicator {
    pub(crate) interest: Interest,
    pub(crate) costs: Option<Costs>,
    pub(super) reliable_limit: usize,
    pub(super) shadows: Shadows,
    /// The present send, or between sends the last one.
    pub(crate) tick: Tick,
    pub(super) now: Duration,
    frame_time: Duration,
    /// Actors with writes that are not captured.
    pub(super) dirty: SlotSet,
    /// Those of them that wait only for their update rate, and perhaps others.
    pub(super) waiting: Vec<Slot>,
    is_waiting: SlotSet,
    /// The placed actors that are gone, by level.
    gone: Vec<Vec<Slot>>,
    frame: Frame,
    encodings: Encodings,
    capture_scratch: capture::Scratch,
    outgoing_scratch: outgoing::Scratch,
    message: BitWriter,
}

impl Replicator {
    pub(crate) fn new(world: &World, interest: &InterestSettings, reliable_limit: usize) -> Self {
        Self {
            interest: Interest::new(interest, world),
            costs: None,
            reliable_limit,
            shadows: Shadows::new(world.schema()),
            tick: Tick::FIRST,
            now: Duration::ZERO,
            frame_time: Duration::ZERO,
            dirty: SlotSet::default(),
            waiting: Vec::new(),
            is_waiting: SlotSet::default(),
            gone: vec![Vec::new(); world.catalog.levels.len()],
            frame: Frame::default(),
            encodings: Encodings::default(),
            capture_scratch: Default::default(),
            outgoing_scratch: Default::default(),
            message: BitWriter::default(),
        }
    }

    /// Takes a level's actors as they were built, which is how clients have them too.
    pub(crate) fn capture_level(&mut self, world: &mut World, actors: &[Slot]) {
        let catalog = world.catalog.clone();
        let (shadows, scratch) = (&mut self.shadows, &mut self.capture_scratch);
        let mut capturing =
            Capturing { world, schema: &catalog.schema, shadows, scratch, tick: self.tick };
        for &actor in actors {
            capturing.shadows.ensure(capturing.world, actor).touch = Touch::SPAWNED;
            capturing.actor(actor);
        }
    }

    /// Call it between sends.
    pub(crate) fn set_costs(&mut self, costs: Option<Costs>) {
        self.costs = costs;
        self.encodings.reset(self.costs.as_mut());
    }

    pub(crate) fn add_peer(&mut self, onlooker: Onlooker, connection: &Connection) -> Peer {
        self.interest.add_connection(onlooker.connection);
        Peer::new(onlooker, connection, self.tick)
    }

    pub(crate) fn remove_peer(&mut self, mut peer: Peer) {
        self.interest.remove_connection(peer.onlooker.connection);
        peer.stays.clear(&mut self.shadows);
    }

    /// Notes that a client has built a level.
    pub(crate) fn load_level(&mut self, peer: &mut Peer, level: LevelIndex) {
        if !self.interest.has_level(peer.onlooker.connection, level) {
            self.interest.load_level(peer.onlooker.connection, level);
            peer.gone_before.extend(&self.gone[level.index()]);
        }
    }

    pub(super) fn has_level_of(
        interest: &Interest,
        world: &World,
        peer: &Onlooker,
        actor: Slot,
    ) -> bool {
        world
            .objects
            .details(actor)
            .level
            .is_none_or(|level| interest.has_level(peer.connection, level))
    }

    /// Whether the client has a copy of the actor, or is being sent one.
    pub(super) fn client_has(&self, world: &World, peer: &Peer, actor: Slot) -> bool {
        let is_placed = self.shadows.get(actor).is_some_and(|shadow| shadow.placed)
            && !world.objects.details(actor).torn_off;
        peer.stays.contains(actor)
            || (is_placed && Self::has_level_of(&self.interest, world, &peer.onlooker, actor))
    }

    pub(crate) fn begin(&mut self, world: &mut World, now: Duration) {
        (self.tick, self.frame_time, self.now) =
            (self.tick.next(), now.saturating_sub(self.now), now);
        self.shadows.history.begin_tick();
        world.run_server_notifies();
        world.run_pre_replication(|world, actor| {
            let (settings, touch) =
                (&world.objects.details(actor).settings, world.touches_of(actor));
            let is_due = self.shadows.get(actor).is_none_or(|shadow| shadow.pace.is_due(now));
            // A call or a client's arrival can have any write captured out of turn, and the callback
            // may be what keeps that write secret.
            let is_written = || world.family(actor).any(|member| world.marks.get(member) != 0);
            world.replicates_at(actor)
                && ((is_due && !settings.is_dormant()) || touch.has(Touch::URGENT) || is_written())
        });

        let frame = &mut self.frame;
        world.drain_touches(&mut frame.touched);
        world.marks.drain_into(&mut frame.marked);
        world.carry_server_notifies(&frame.marked);
        std::mem::swap(&mut frame.dead, &mut world.journal.dead);
        self.interest.update(world, now, &frame.touched, &frame.marked);
        self.note_writes(world);
    }

    fn note_writes(&mut self, world: &mut World) {
        for &(actor, touch) in &self.frame.touched {
            let shadow = self.shadows.ensure(world, actor);
            shadow.touch = shadow.touch | touch;
            self.dirty.insert(actor);
        }
        for &slot in &self.frame.dead {
            self.shadows.ensure(world, slot).alive = false;
        }
        for &(slot, marks) in &self.frame.marked {
            let (shadow, actor) = (self.shadows.ensure(world, slot), world.objects[slot].actor);
            shadow.marks |= marks;
            self.dirty.insert(actor);
            if !world.replicates_at(actor) {
                if shadow.alive {
                    world.feed.push(Change::Changed(shadow.id));
                }
            } else if self.is_waiting.insert(actor) {
                self.waiting.push(actor);
            }
        }
    }

    pub(crate) fn take_leave(
        &mut self,
        world: &World,
        peer: &mut Peer,
        connection: &mut Connection,
    ) {
        let (shadows, tick, now, id) =
            (&mut self.shadows, self.tick, self.now, peer.onlooker.connection);
        connection.detect_losses(now);
        peer.take_news(connection, shadows, tick);

        let (relevant, mut recheck) =
            (self.interest.relevant(id), std::mem::take(&mut peer.recheck));
        let reconfigured =
            self.frame.touched.iter().filter(|(_, touch)| touch.has(Touch::SETTINGS));
        recheck.retain(|&actor| shadows.get(actor).is_some_and(|shadow| shadow.alive));
        recheck.extend(reconfigured.map(|&(actor, _)| actor));
        let mut presence = Presence { peer, connection, world, shadows, tick, now };
        for &actor in self.interest.transitions(id).iter().chain(&recheck) {
            if !relevant.contains(actor) {
                presence.leave(actor);
            }
        }
        if !presence.peer.calls.is_empty() {
            let regarded =
                |(_, touch): &&(Slot, Touch)| touch.has(Touch::AUDIENCE | Touch::STRUCTURE);
            for &(actor, _) in self.frame.touched.iter().filter(regarded) {
                presence.hand_over_hidden_parts(actor);
            }
        }
        let arriving =
            self.interest.transitions(id).iter().filter(|&&actor| relevant.contains(actor));
        self.frame.needed.extend(arriving.filter(|&&actor| self.dirty.contains(actor)));
        recheck.clear();
        peer.recheck = recheck;
    }

    pub(crate) fn capture(&mut self, world: &mut World) {
        let Self { frame, dirty, now, frame_time, .. } = self;
        let calls = world.outbox.get_mut().calls.iter().filter(|call| call.reliable);
        frame.needed.extend(calls.map(|call| world.objects[call.target.slot()].actor));
        let ordered = |&&(actor, touch): &&(Slot, Touch)| {
            world.replicates_at(actor) && touch.has(Touch::URGENT)
        };
        frame.needed.extend(frame.touched.iter().filter(ordered).map(|&(actor, _)| actor));
        self.waiting.retain(|&actor| {
            let is_open = dirty.contains(actor)
                && world.replicates_at(actor)
                && !holds_writes_from_all(&world.objects.details(actor).settings);
            let is_due = is_open && self.shadows[actor].pace.is_due(*now);
            if is_due {
                frame.needed.push(actor);
            }
            let waits_on = is_open && !is_due;
            if !waits_on {
                self.is_waiting.remove(actor);
            }
            waits_on
        });
        frame.needed.sort_unstable();

        let catalog = world.catalog.clone();
        let (shadows, scratch) = (&mut self.shadows, &mut self.capture_scratch);
        let mut capturing =
            Capturing { world, schema: &catalog.schema, shadows, scratch, tick: self.tick };
        for &actor in frame.needed.iter().filter(|&&actor| dirty.remove(actor)) {
            let Shadow { touch, created, .. } = capturing.shadows[actor];
            let is_changed = capturing.actor(actor);
            let settings = &mut capturing.world.objects.details_mut(actor).settings;
            capturing.shadows[actor].pace.advance(settings, *now, *frame_time, is_changed);
            let is_held = holds_writes(settings) && !touch.has(Touch::FLUSHED);
            let is_news = is_changed && created != Tick::NEVER;
            let is_flushed =
                (is_news && !is_held) || (touch.has(Touch::FLUSHED) && !touch.has(Touch::SETTINGS));
            if settings.dormancy == Dormancy::Initial && is_flushed {
                settings.dormancy = Dormancy::DormantAll;
            }
            if is_news {
                frame.changed.push(actor);
                frame.held.extend(is_held.then_some(actor));
            }
        }
        for &slot in &frame.dead {
            let actor = capturing.world.objects[slot].actor;
            if actor != slot && frame.needed.binary_search(&actor).is_ok() {
                capturing.removed_part(slot);
            }
        }
    }

    /// An error is the reason to close this client's connection.
    pub(crate) fn send(
        &mut self,
        world: &World,
        (peer, connection): (&mut Peer, &mut Connection),
        room: usize,
        emit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), DisconnectReason> {
        self.prepare(world, peer, connection)?;
        let mut shared = Shared {
            world,
            interest: &self.interest,
            shadows: &mut self.shadows,
            encodings: &mut self.encodings,
            scratch: &mut self.outgoing_scratch,
            changed: &self.frame.changed,
            tick: self.tick,
            now: self.now,
        };
        let mut sending = connection.start_sending(self.now, room, emit);
        peer.send(&mut shared, &mut sending);
        sending.finish();
        Ok(())
    }

    /// Brings a client's stays in line with this frame, and queues its calls.
    fn prepare(
        &mut self,
        world: &World,
        peer: &mut Peer,
        connection: &mut Connection,
    ) -> Result<(), DisconnectReason> {
        let (interest, frame, id) = (&self.interest, &self.frame, peer.onlooker.connection);
        let (relevant, gone_before) =
            (interest.relevant(id), std::mem::take(&mut peer.gone_before));
        let has_level = |actor| {
            world.objects.details(actor).level.is_none_or(|level| interest.has_level(id, level))
        };
        let (shadows, tick, now) = (&mut self.shadows, self.tick, self.now);
        let mut presence = Presence { peer, connection, world, shadows, tick, now };
        let touched = |wanted| frame.touched.iter().filter(move |(_, touch)| touch.has(wanted));

        frame.held.iter().for_each(|&actor| presence.hold_back(actor));
        presence.wake_the_restless();
        touched(Touch::FLUSHED).for_each(|&(actor, _)| presence.wake(actor));

        for &actor in interest.transitions(id).iter().filter(|&&actor| relevant.contains(actor)) {
            presence.enter(actor);
        }
        // After the arrivals, so that a copy that thaws gets its new standing with its new state.
        touched(Touch::AUDIENCE).for_each(|&(actor, _)| presence.refresh_audience(actor));

        let outbox = &world.outbox.borrow();
        let (reliable_limit, message, costs) =
            (self.reliable_limit, &mut self.message, self.costs.as_mut());
        let mut routing = Routing { outbox, relevant, reliable_limit, message, costs };
        for call in &outbox.calls {
            presence.route(call, &mut routing, has_level)?;
        }

        for &(actor, touch) in touched(Touch::DESTROYED | Touch::TORN_OFF) {
            let why =
                if touch.has(Touch::TORN_OFF) { Removal::TornOff } else { Removal::Destroyed };
            if !world.objects.details(actor).torn_off {
                presence.end(actor, why, has_level(actor));
            }
        }
        gone_before.into_iter().for_each(|actor| presence.end(actor, Removal::Destroyed, true));
        Ok(())
    }

    pub(crate) fn finish(&mut self, world: &mut World) {
        let frame = &mut self.frame;
        for (actor, touch) in frame.touched.drain(..) {
            if !touch.has(Touch::DESTROYED | Touch::TORN_OFF) {
                continue;
            }
            let details = world.objects.details(actor);
            if let Some(level) =
                details.level.filter(|_| self.shadows[actor].placed && !details.torn_off)
            {
                self.gone[level.index()].push(actor);
            }
            if touch.has(Touch::DESTROYED) {
                self.interest.forget(actor);
                self.dirty.remove(actor);
            } else {
                world.finish_tear_off(actor);
            }
        }
        for slot in frame.dead.drain(..) {
            world.bury(slot);
            self.shadows.unpin(slot);
        }
        self.shadows.release_unpinned(world);
        self.encodings.reset(self.costs.as_mut());
        world.outbox.get_mut().clear();
        frame.marked.clear();
        frame.needed.clear();
        frame.changed.clear();
        frame.held.clear();
    }
}
