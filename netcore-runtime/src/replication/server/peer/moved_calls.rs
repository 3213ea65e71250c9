//! Keeps a subobject on a client until the reliable calls on it have run, also when it moves.
//!
//! A pending call holds its target, and all that is above that. After some moves the client may have
//! the target below any parent that it has had, and that parent in any place that it has had. So the
//! call comes to hold each of those subobjects, with one entry for each of those actors.

use smallvec::SmallVec;

use super::context::PeerContext;
use super::pending_calls::PendingCall;
use crate::connection::StreamOffset;
use crate::interest::Audience;
use crate::replication::server::tracking::ActorPhase;
use crate::wire::{ChannelId, Slot, Tick};

/// All that one call keeps on the client.
#[derive(Default)]
struct Holds {
    actors: SmallVec<[Slot; 4]>,
    parts: SmallVec<[Slot; 4]>,
}

fn add_new(list: &mut SmallVec<[Slot; 4]>, slot: Slot) {
    if !list.contains(&slot) {
        list.push(slot);
    }
}

impl PeerContext<'_> {
    /// Has each pending call hold the present places of its subobjects. Call it after the arrivals, and
    /// before the actors that have ended start to leave.
    pub(crate) fn follow_moved_calls(&mut self) {
        self.peer.has_moved_calls = false;
        for channel in self.connection.channels() {
            let mut first = 0;
            while let Some(end) = self.peer.calls.of(channel).calls.get(first).map(|call| call.end)
            {
                let mut holds = Holds::default();
                let entries = self.peer.calls.of(channel).calls.range(first..);
                for entry in entries.take_while(|entry| entry.end == end) {
                    holds.actors.push(entry.actor);
                    for &part in &entry.parts {
                        add_new(&mut holds.parts, part);
                    }
                }
                if self.add_present_places(&mut holds) {
                    // The client may get a new place only later.
                    self.peer.has_moved_calls = true;
                    for (at, &actor) in (first..).zip(&holds.actors) {
                        self.extend_entry(channel, at, end, actor, &holds.parts);
                    }
                }
                first += holds.actors.len();
            }
        }
    }

    /// Adds the places that the client is sent, and says whether any of the subobjects has ever moved.
    fn add_present_places(&self, holds: &mut Holds) -> bool {
        let mut has_moved = false;
        for part in holds.parts.clone() {
            let shadow = &self.shadows[part];
            let Some(extras) = shadow.extras().filter(|it| it.moved != Tick::NEVER) else {
                continue;
            };
            has_moved = true;
            // The world knows the place of a subobject up to the send at which it is gone.
            if (shadow.alive || extras.removed == self.tick) && self.is_sent(part) {
                let actor = self.world.store()[part].actor;
                add_new(&mut holds.actors, actor);
                for above in self.world.store().path_to_actor(part).filter(|&it| it != actor) {
                    add_new(&mut holds.parts, above);
                }
            }
        }
        has_moved
    }

    fn is_sent(&self, part: Slot) -> bool {
        let world = self.world;
        let actor = world.store()[part].actor;
        let is_live = match self.peer.actors.get(actor) {
            Some(tracked) => matches!(tracked.phase(), ActorPhase::Live | ActorPhase::Asleep),
            None => self.peer.actors.in_step.contains(actor),
        };
        let mut audience = Audience::of(world, actor, &self.peer.observer);
        for member in world.store().path_to_actor(part) {
            audience.add_groups_of(world, member, &self.peer.observer);
        }
        is_live
            && audience.gets(world, part)
            && self.peer.build.as_ref().is_none_or(|build| build.knows_object(world, part))
    }

    /// Has the entry at `at` hold all of `parts`. It is made if the call has none for `actor`.
    fn extend_entry(
        &mut self,
        channel: ChannelId,
        at: usize,
        end: StreamOffset,
        actor: Slot,
        parts: &[Slot],
    ) {
        let Self { peer, shadows, tick, .. } = self;
        let calls = &mut peer.calls.of(channel).calls;
        let tracked = peer.actors.track(actor, shadows, *tick);
        let tracked = tracked.expect("the client has each actor that a call holds");
        if calls.get(at).is_none_or(|entry| entry.end != end) {
            tracked.extras_mut().calls += 1;
            calls.insert(
                at,
                PendingCall { end, actor, waits_for: Tick::NEVER, parts: SmallVec::new() },
            );
        }
        let entry = &mut calls[at];
        if entry.parts.len() == parts.len() {
            return;
        }
        for &part in parts {
            if !entry.parts.contains(&part) {
                entry.parts.push(part);
                *tracked.extras_mut().held.entry(part).or_insert_with(|| {
                    shadows.pin(part);
                    0
                }) += 1;
            }
        }
        tracked.add_resend(*tick, |resend| resend.parts = true);
        peer.actors.mark_behind(actor);
    }
}
