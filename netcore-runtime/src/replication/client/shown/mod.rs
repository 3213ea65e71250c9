//! Spawns, calls and destructions that wait until the client draws their moment.
//!
//! A client draws other actors a little in the past, at its *shown time*. What is marked
//! `when_shown` or `lives_in_shown_time` comes with the shown time that it belongs to, and waits in
//! a [`queue`]. A frame has three steps, so that game code sees what is drawn in that frame:
//!
//! 1. [`ClientReplicator::reveal_due`] lets game code find the actors whose time has come.
//! 2. The interpolated fields advance, those of the new actors too.
//! 3. [`ClientReplicator::run_due`] begins those actors, and runs the calls and the ends.
//!
//! One actor's events keep their order. An actor or a subobject that has calls waiting does not end
//! before they have run.

mod queue;

use std::time::Duration;

pub(super) use self::queue::{PartRemoval, ShownEvent, ShownQueue};
use super::ClientReplicator;
use super::calls::Handled;
use crate::replication::calls::IncomingCall;
use crate::replication::shown_at::ShownAt;
use crate::wire::{BitReader, Slot};
use crate::world::{EndPlay, Life, World};

impl ClientReplicator {
    /// Keeps a new copy from game code until `at` is shown, unless that is past.
    pub(super) fn begin_when_shown(&mut self, world: &mut World, actor: Slot, at: ShownAt) {
        if !self.shown.is_past(at) {
            world.store_mut().conceal(actor);
            self.shown.push(actor, at, ShownEvent::Begin);
        }
    }

    /// Queues a call that must wait, and says whether it did. `at` is given for a `when_shown` RPC.
    /// Any other call waits only for its actor to begin.
    #[inline]
    pub(super) fn defer_call(
        &mut self,
        world: &World,
        target: Slot,
        call: IncomingCall,
        at: Option<ShownAt>,
        arguments: &BitReader<'_>,
    ) -> bool {
        let object = &world.store()[target];
        let event = || ShownEvent::Call(call, arguments.to_bits());
        match at.and_then(|at| self.wait_for(world, object.actor, at)) {
            Some(due) => self.shown.push(object.actor, due, event()),
            None if object.life == Life::Unshown => self.shown.push_at_begin(object.actor, event()),
            None => return false,
        }
        tracing::trace!(rpc = call.name(world), "call waits to be shown");
        true
    }

    /// Ends a subobject that was removed, once its actor's waiting calls have run.
    pub(super) fn end_part_when_shown(&mut self, world: &mut World, part: Slot) {
        let object = world.store()[part];
        if !self.shown.has_events(object.actor) {
            self.end_part(world, part);
        } else if self.replicas[part].waiting_removal.is_none() {
            self.replicas[part].waiting_removal =
                Some(self.shown.push_end_of_part(object.actor, object.id));
        }
    }

    fn end_part(&mut self, world: &mut World, part: Slot) {
        self.forget_subtree(world, part);
        world.end_when_free(part, EndPlay::Destroyed);
    }

    /// Acts on the destructions that the reliable stream has brought. It follows the frame's unreliable
    /// calls, so that those still find their targets.
    pub(super) fn apply_shown_ends(&mut self, world: &mut World) {
        for (id, at) in std::mem::take(&mut self.shown_ends) {
            let copy = self.server_slots.get(id.slot()).and_then(|entry| entry.copy);
            if let Some(copy) = copy.filter(|copy| world.store()[copy.slot].id == id) {
                self.end_when_shown(world, copy.slot, at);
            }
        }
    }

    /// Runs the events that can no longer wait, as those of a player's own pawn, which is drawn in the
    /// present.
    pub(super) fn show_early(&mut self, world: &mut World) -> Handled {
        while let Some(actor) = self.shown_early.pop() {
            self.run_unshown_of(world, actor)?;
        }
        Ok(())
    }

    /// Ends a destroyed copy when `at` is shown, and its waiting calls have run.
    pub(super) fn end_when_shown(&mut self, world: &mut World, actor: Slot, at: ShownAt) {
        match self.wait_for(world, actor, at) {
            Some(due) => self.shown.push(actor, due, ShownEvent::End),
            None => self.end_destroyed(world, actor),
        }
    }

    /// The time for which to queue an event of `actor` that belongs to `at`. `None` if it can
    /// happen at once.
    fn wait_for(&self, world: &World, actor: Slot, at: ShownAt) -> Option<ShownAt> {
        // A player's own pawn is drawn in the present.
        let is_due = world.store().details(actor).autonomous || self.shown.is_past(at);
        match is_due {
            true => self.shown.has_events(actor).then(ShownAt::default),
            false => Some(at),
        }
    }

    /// Whether anything waits for the shown time.
    pub(crate) fn has_unshown(&self) -> bool {
        !self.shown.is_empty()
    }

    /// Starts a frame that draws `time`. With `None` nothing is drawn late, and so nothing waits.
    #[inline]
    pub(crate) fn reveal_due(&mut self, world: &mut World, time: Option<Duration>) {
        self.shown.advance(time.map(ShownAt::from));
        self.reveal(world);
    }

    #[inline]
    fn reveal(&mut self, world: &mut World) {
        if !self.shown.has_due() {
            return;
        }
        for actor in self.shown.due_spawns() {
            self.reveal_actor(world, actor);
        }
    }

    /// Lets game code find an actor, and says whether it was unshown.
    pub(super) fn reveal_actor(&mut self, world: &mut World, actor: Slot) -> bool {
        if world.store()[actor].life != Life::Unshown {
            return false;
        }
        world.store_mut().reveal(actor);
        self.arrived.extend(world.store().subtree(actor).map(|it| world.store()[it].id));
        self.note_update(actor);
        self.replicas[actor].has_part_updates = true;
        true
    }

    /// Follows `reveal_due`. An error is a malformed call.
    #[inline]
    pub(crate) fn run_due(&mut self, world: &mut World) -> Handled {
        if !self.shown.has_due() {
            return Ok(());
        }
        world.store_mut().begin_server_events();
        let outcome = self.run_events(world);
        world.store_mut().end_server_events();
        outcome
    }

    fn run_events(&mut self, world: &mut World) -> Handled {
        self.announce_updates(world);
        let mut outcome = Ok(());
        while let Some((actor, event)) = self.shown.pop_due() {
            match event {
                ShownEvent::Begin => {}
                ShownEvent::Call(call, arguments) => {
                    if let Some(target) = call.find_target(world) {
                        outcome = outcome.and(self.run(world, target, call, arguments.reader()));
                    }
                }
                ShownEvent::EndPart(id, removal) => {
                    let is_gone =
                        |&part: &Slot| self.replicas[part].waiting_removal == Some(removal);
                    if let Some(part) = world.store().find(id).filter(is_gone) {
                        self.end_part(world, part);
                    }
                }
                ShownEvent::End => self.end_destroyed(world, actor),
            }
        }
        outcome
    }

    /// Runs the earliest events early, if too much waits. It follows each receive, so that the limit
    /// holds also for a client that is not updated.
    #[inline]
    pub(super) fn limit_unshown(&mut self, world: &mut World) -> Handled {
        self.shown.enforce_limit();
        self.reveal(world);
        self.run_due(world)
    }

    /// Runs all that waits, early, as the map or the connection ends.
    pub(crate) fn run_all_unshown(&mut self, world: &mut World) -> Handled {
        self.reveal_due(world, None);
        self.run_due(world)
    }

    /// Runs all that waits for one actor, early, as it leaves without being destroyed.
    pub(super) fn run_unshown_of(&mut self, world: &mut World, actor: Slot) -> Handled {
        self.shown.make_due(actor);
        self.reveal(world);
        self.run_due(world)
    }

    /// As `run_all_unshown`, but the calls are dropped, as a replay seeks away from them.
    pub(crate) fn skip_all_unshown(&mut self, world: &mut World) -> Handled {
        self.reveal_due(world, None);
        self.shown.drop_due_calls();
        self.run_events(world)
    }

    /// Ends a destroyed actor. Its removal may still be to come.
    fn end_destroyed(&mut self, world: &mut World, actor: Slot) {
        let place = world.store().place(actor);
        let id = world.store()[actor].id;
        self.server_slots.end_before_removal(id, place);
        self.forget_subtree(world, actor);
        world.end_when_free(actor, EndPlay::Destroyed);
    }
}
