//! Takes in what game code did since the last send, and decides which actors are captured now.

use std::time::Duration;

use super::ServerReplicator;
use crate::interest::{Moment, WriteFlow};
use crate::replication::Tick;
use crate::replication::server::shadow::{Capturing, Shadow};
use crate::wire::{Slot, look_ahead};
use crate::world::{Change, Touch, World};

impl ServerReplicator {
    /// Takes a level's actors as they were built, which is how clients have them too.
    pub(crate) fn capture_level(&mut self, world: &mut World, actors: &[Slot]) {
        let catalog = world.store().catalog().clone();
        let shadows = &mut self.shadows;
        let scratch = &mut self.capture_scratch;
        let builds = &self.builds;
        let mut capturing =
            Capturing { world, schema: &catalog.schema, builds, shadows, scratch, tick: self.tick };
        for &actor in actors {
            let shadow = capturing.shadows.ensure(capturing.world, actor);
            shadow.touch = Touch::SPAWNED;
            shadow.follow(capturing.world, actor);
            capturing.actor(actor);
        }
    }

    /// Starts a send: runs `pre_replication`, collects what game code has written, and updates
    /// relevancy.
    pub(crate) fn begin(&mut self, world: &mut World, now: Duration) {
        self.tick = self.tick.next();
        self.previous_send = self.now;
        self.now = now;
        self.frame.resolved = self.tick;
        self.shadows.history.begin_tick(self.tick);
        world.run_server_notifies();
        world.run_pre_replication(|world, actor| {
            let settings = &world.store().details(actor).settings;
            let touch = world.store().touches_of(actor);
            let is_due =
                self.shadows.get(actor).is_none_or(|shadow| shadow.timer.is_due(now.into()));
            (is_due && !settings.is_dormant()) || touch.has(Touch::URGENT)
        });

        let frame = &mut self.frame;
        world.store_mut().drain_moves(&mut frame.moved);
        world.store_mut().drain_unloaded_levels(&mut frame.unloaded_levels);
        world.store_mut().drain_touches(&mut frame.touched);
        world.store_mut().drain_marks(&mut frame.marked);
        world.store_mut().carry_server_notifies(&frame.marked);
        world.store_mut().drain_dead(&mut frame.dead);
        frame.is_empty = frame.touched.is_empty()
            && frame.marked.is_empty()
            && frame.dead.is_empty()
            && frame.unloaded_levels.is_empty()
            && self.waiting.is_empty()
            && world.outbox_mut().is_empty();
        self.interest.update(world, now, &frame.touched, &frame.marked);
        self.note_writes(world);
        self.frame.touches.fill(&self.frame.touched, world, &self.shadows);
    }

    fn note_writes(&mut self, world: &mut World) {
        for &(actor, touch) in &self.frame.touched {
            let shadow = self.shadows.ensure(world, actor);
            shadow.touch = shadow.touch | touch;
            shadow.follow(world, actor);
            self.dirty.insert(actor);
            world.instance_mut().report_relink(shadow.id);
        }
        for &slot in &self.frame.dead {
            self.shadows.ensure(world, slot).alive = false;
        }
        for (at, &(slot, marks)) in self.frame.marked.iter().enumerate() {
            look_ahead(&self.frame.marked, at, |(slot, _)| self.shadows.prefetch(slot), |_| {});
            let shadow = self.shadows.ensure(world, slot);
            let actor = world.store()[slot].actor;
            shadow.marks |= marks;
            self.dirty.insert(actor);
            let Shadow { id, alive, .. } = *shadow;
            self.shadows[actor].has_marked_parts |= slot != actor;
            if self.shadows[actor].flow == WriteFlow::Stopped {
                if alive {
                    world.instance_mut().report(Change::Changed(id));
                }
            } else if self.is_waiting.insert(actor) {
                self.waiting.push(actor);
            }
        }
    }

    /// Captures the written actors that are due by their update rate, or are needed now.
    pub(crate) fn capture(&mut self, world: &mut World) {
        let frame = &mut self.frame;
        let dirty = &mut self.dirty;
        let now = Moment::from(self.now);
        let before = Moment::from(self.previous_send);
        frame.calls.fill(&world.outbox().calls);
        for call in world.outbox().calls.iter().filter(|call| call.reliable) {
            // The target may have moved into a torn-off actor, whose last state must stay as it is.
            let actor = world.store()[call.target.slot()].actor;
            frame.needed.extend((!world.store().details(actor).torn_off).then_some(actor));
        }
        for reply in &world.outbox().replies {
            frame.needed.extend(reply.written.iter().filter_map(|&it| world.store().find(it)));
        }
        let ordered = |&&(actor, touch): &&(Slot, Touch)| {
            world.store().replicates_at(actor) && touch.has(Touch::URGENT)
        };
        frame.needed.extend(frame.touched.iter().filter(ordered).map(|&(actor, _)| actor));
        self.waiting.retain(|&actor| {
            let is_open = dirty.contains(actor)
                && matches!(self.shadows[actor].flow, WriteFlow::Open | WriteFlow::HeldFromSome);
            let is_due = is_open && self.shadows[actor].timer.is_due(now);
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

        let catalog = world.store().catalog().clone();
        let shadows = &mut self.shadows;
        let scratch = &mut self.capture_scratch;
        let builds = &self.builds;
        let mut capturing =
            Capturing { world, schema: &catalog.schema, builds, shadows, scratch, tick: self.tick };
        capturing.moves(&frame.moved, &mut frame.moves);
        for (at, &actor) in frame.needed.iter().enumerate() {
            look_ahead(
                &frame.needed,
                at,
                |it| capturing.world.store().prefetch_value(capturing.world.store().place(it)),
                |it| capturing.prefetch(it),
            );
            if !dirty.remove(actor) {
                continue;
            }
            let Shadow { touch, created, .. } = capturing.shadows[actor];
            let is_changed = capturing.actor(actor);
            let shadow = &mut capturing.shadows[actor];
            shadow.timer.advance(now, before, is_changed);
            let is_held = shadow.flow.holds_writes() && !touch.has(Touch::FLUSHED);
            let is_update = is_changed && created != Tick::NEVER;
            let is_flushed = (is_update && !is_held)
                || (touch.has(Touch::FLUSHED) && !touch.has(Touch::SETTINGS));
            if is_flushed && std::mem::take(&mut shadow.is_dormant_from_start) {
                capturing.world.store_mut().end_initial_dormancy(actor);
            }
            if is_update {
                tracing::trace!(object = %capturing.world.store().label(actor), is_held, "change captured");
                frame.changed.push(actor);
                frame.is_changed.insert(actor);
                frame.held.extend(is_held.then_some(actor));
            }
        }
        frame.held_list.fill(frame.held.iter().copied());
        self.runs.begin(&frame.changed);
        for &slot in &frame.dead {
            let actor = capturing.world.store()[slot].actor;
            if actor != slot && frame.needed.binary_search(&actor).is_ok() {
                capturing.removed_part(slot);
            }
        }
    }
}
