//! Keeps a subobject on a client until the reliable calls on it have run, also when it moves.
//!
//! A pending call holds its target, and all that is above that. After a move the client may have the
//! target in either place. So the call gets a second entry, which holds the new place.

use smallvec::SmallVec;

use super::context::PeerContext;
use super::pending_calls::PendingCall;
use crate::replication::server::shadow::Shadows;
use crate::replication::server::tracking::ActorPhase;
use crate::wire::{Slot, Tick};
use crate::world::World;

/// The entry that would hold a call's target where it is now, if that is another place.
fn at_new_place(
    call: &PendingCall,
    world: &World,
    shadows: &Shadows,
    tick: Tick,
) -> Option<PendingCall> {
    // The world knows the place of a subobject up to the send at which it is gone.
    let is_in_world = |&part: &Slot| {
        shadows[part].alive || shadows[part].extras().is_some_and(|it| it.removed == tick)
    };
    let deepest = call.parts.iter().rposition(is_in_world)?;
    let mut parts: SmallVec<[Slot; 2]> = world.store().path_to_actor(call.parts[deepest]).collect();
    let actor = parts.pop()?;
    parts.reverse();
    parts.extend_from_slice(&call.parts[deepest + 1..]);
    let moved = PendingCall { end: call.end, actor, waits_for: Tick::NEVER, parts };
    (!is_same_place(call, &moved)).then_some(moved)
}

fn is_same_place(one: &PendingCall, other: &PendingCall) -> bool {
    one.actor == other.actor && one.parts == other.parts
}

impl PeerContext<'_> {
    /// Has each pending call hold its target's present place. Call it after the arrivals, and before
    /// the actors that have ended start to leave.
    pub(crate) fn follow_moved_calls(&mut self) {
        let Self { peer, world, shadows, tick, .. } = self;
        peer.has_moved_calls = false;
        for channel in peer.calls.channels_mut() {
            let mut at = 0;
            while let Some(call) = channel.calls.get(at) {
                at += 1;
                let Some(moved) = at_new_place(call, world, shadows, *tick) else { continue };
                // The client may get the new actor only later.
                peer.has_moved_calls = true;
                let first = channel.calls.partition_point(|other| other.end < moved.end);
                let behind = channel.calls.partition_point(|other| other.end <= moved.end);
                if channel.calls.range(first..behind).any(|other| is_same_place(other, &moved)) {
                    continue;
                }
                let Some(tracked) = peer.actors.track(moved.actor, shadows, *tick) else {
                    continue;
                };
                if !matches!(tracked.phase(), ActorPhase::Live | ActorPhase::Asleep) {
                    continue;
                }
                tracked.add_resend(*tick, |resend| resend.parts = true);
                let extras = tracked.extras_mut();
                extras.calls += 1;
                for &part in &moved.parts {
                    *extras.held.entry(part).or_insert_with(|| {
                        shadows.pin(part);
                        0
                    }) += 1;
                }
                peer.actors.mark_behind(moved.actor);
                channel.calls.insert(behind, moved);
            }
        }
    }
}
