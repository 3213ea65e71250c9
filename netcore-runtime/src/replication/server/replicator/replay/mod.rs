//! What a recording gets from each send.
//!
//! A recording is like a connection that loses nothing and has no budget. In place of packets it
//! gets a [`ReplayFrame`] of what the send captured, under the conditions that a replay meets.

mod builder;
mod frame;

use rustc_hash::FxHashMap;

use self::builder::{FrameBuilder, RecordedObject};
pub use self::frame::{LevelOutline, MapOutline, ReplayEvent, ReplayFrame};
use super::ServerReplicator;
use crate::interest::{SlotSet, is_public};
use crate::replication::Tick;
use crate::wire::{BitWriter, NetId, Slot};
use crate::world::{LevelIndex, RecordedActor, Touch, World};

/// What one recording has so far.
#[derive(Default)]
pub(crate) struct ReplayTracker {
    known: FxHashMap<NetId, RecordedObject>,
    /// The last send that was recorded. After a gap, the next frame is a snapshot.
    last_recorded: Tick,
    /// The actors that may come or go in this send.
    candidates: Vec<Slot>,
    is_candidate: SlotSet,
    /// The first id of each level as the recording has it, and the world's count of changes then.
    levels: Vec<NetId>,
    level_changes: u64,
    bits: BitWriter,
}

impl ReplayTracker {
    /// Makes the next frame a snapshot.
    pub(crate) fn lose_track(&mut self) {
        self.last_recorded = Tick::NEVER;
    }

    fn consider(&mut self, actor: Slot) {
        if self.is_candidate.insert(actor) {
            self.candidates.push(actor);
        }
    }
}

impl ServerReplicator {
    /// Whether this is the first send of its map.
    pub(crate) fn is_at_first_send(&self) -> bool {
        self.tick == Tick::FIRST.next()
    }

    /// Has the capture include the actors that are about to enter the recording. Call it before
    /// that.
    pub(crate) fn prepare_replay_frame(&mut self, world: &World, tracker: &mut ReplayTracker) {
        let touched =
            |wanted| self.frame.touched.iter().filter(move |(_, touch)| touch.has(wanted));
        if tracker.last_recorded.next() != self.tick {
            tracker.known.clear();
            for actor in world.store().living_actors() {
                tracker.consider(actor);
            }
        }
        // Who may see an actor also decides over those that follow it.
        let mut next = tracker.candidates.len();
        for &(actor, _) in touched(Touch::SETTINGS | Touch::LINKS) {
            tracker.consider(actor);
        }
        while let Some(&leader) = tracker.candidates.get(next) {
            for dependent in world.store().dependents_of(leader) {
                tracker.consider(dependent);
            }
            next += 1;
        }
        // A destroyed actor is nobody's dependent any more, but its last calls still go by its
        // leader.
        if next > 0 {
            for &(actor, _) in touched(Touch::DESTROYED) {
                tracker.consider(actor);
            }
        }
        for &(actor, _) in touched(Touch::SPAWNED) {
            tracker.consider(actor);
        }

        let arriving = tracker.candidates.iter().filter(|&&actor| {
            self.dirty.contains(actor)
                && world.store().replicates_at(actor)
                && !tracker.known.get(&world.store()[actor].id).is_some_and(|known| known.is_live)
                && is_public(world, actor)
        });
        self.frame.needed.extend(arriving);
    }

    /// The frame of this send. Call it after the capture, and before `finish`.
    pub(crate) fn replay_frame(&self, world: &World, tracker: &mut ReplayTracker) -> ReplayFrame {
        let is_snapshot =
            std::mem::replace(&mut tracker.last_recorded, self.tick).next() != self.tick;
        let mut frame =
            ReplayFrame { time: world.elapsed(), is_snapshot, ..ReplayFrame::default() };
        self.record_levels(world, tracker, &mut frame);
        let ReplayTracker { known, candidates, is_candidate, bits, .. } = tracker;
        let mut builder = FrameBuilder::new(world, &self.shadows, self.tick, known, bits, frame);

        candidates.sort_unstable();
        for &actor in &*candidates {
            builder.review(actor);
        }
        for &actor in self.frame.changed.iter().filter(|&&actor| !is_candidate.contains(actor)) {
            builder.update(actor);
        }
        for actor in candidates.drain(..) {
            is_candidate.remove(actor);
        }
        let outbox = world.outbox();
        for call in &outbox.calls {
            builder.call(call, &outbox);
        }
        for &(actor, touch) in &self.frame.touched {
            builder.end(actor, touch);
        }
        builder.finish()
    }

    /// Tells of the levels that differ from what the recording has. A snapshot starts from the map.
    fn record_levels(&self, world: &World, tracker: &mut ReplayTracker, frame: &mut ReplayFrame) {
        let store = world.store();
        let changes = std::mem::replace(&mut tracker.level_changes, store.level_changes());
        if frame.is_snapshot {
            let first_id = |level: LevelIndex| match &self.levels[level.index()].first_load {
                Some(outline) => outline.first,
                None => store.first_id_of_level(level),
            };
            tracker.levels = store.levels().map(first_id).collect();
        } else if changes == tracker.level_changes {
            return;
        }
        for (level, recorded) in store.levels().zip(&mut tracker.levels) {
            let first = store.level_load(level).map(|(_, first)| first).unwrap_or_default();
            if std::mem::replace(recorded, first) != first {
                frame.events.push((first, ReplayEvent::Level { index: level.index() }));
            }
        }
    }

    /// The present map.
    pub(crate) fn outline_map(&self, world: &World) -> MapOutline {
        let levels = world.store().levels().map(|level| self.outline_level(world, level));
        MapOutline { name: world.map_name().unwrap_or_default().into(), levels: levels.collect() }
    }

    /// A level with the ids of its first load.
    pub(super) fn outline_level(&self, world: &World, level: LevelIndex) -> LevelOutline {
        let store = world.store();
        self.levels[level.index()].first_load.clone().unwrap_or_else(|| LevelOutline {
            name: store.catalog().levels[level.index()].name.clone(),
            first: store.first_id_of_level(level),
            actors: store.slots_of_level(level).filter_map(|slot| self.placed(slot)).collect(),
        })
    }

    /// A placed actor's shadow stays when it is destroyed.
    fn placed(&self, slot: Slot) -> Option<RecordedActor> {
        let shadow = self.shadows.get(slot).filter(|shadow| shadow.placed)?;
        let statics = shadow.parts().iter().map(|&part| &self.shadows[part]);
        let statics = statics.filter(|part| part.extras().is_some_and(|extras| extras.is_static));
        shadow.extras().is_none_or(|extras| extras.parent.is_none()).then(|| RecordedActor {
            id: shadow.id,
            class: shadow.class.index(),
            statics: statics.map(|part| (part.class.index(), part.id)).collect(),
        })
    }
}
