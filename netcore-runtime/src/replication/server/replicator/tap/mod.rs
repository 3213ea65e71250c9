//! The connection of a replay. It loses nothing and has no budget, so in place of packets it gets
//! what each send captured, under the conditions that a replay meets.

mod take;
mod taking;

use rustc_hash::FxHashMap;

pub use self::take::{LevelOutline, MapOutline, ReplayEvent, ReplayFrame};
use self::taking::{Known, Taking};
use super::ServerReplicator;
use crate::interest::{SlotSet, is_public};
use crate::replication::Tick;
use crate::wire::{BitWriter, NetId, Slot};
use crate::world::{RecordedActor, Touch, World};

#[derive(Default)]
pub(crate) struct ReplayTracker {
    known: FxHashMap<NetId, Known>,
    /// The last send that it took. Unless the next one follows on that, it is a snapshot.
    taken: Tick,
    /// The actors that may come or go in this send.
    candidates: Vec<Slot>,
    is_candidate: SlotSet,
    bits: BitWriter,
}

impl ReplayTracker {
    /// Makes the next take a snapshot.
    pub(crate) fn lose_track(&mut self) {
        self.taken = Tick::NEVER;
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

    /// Before the capture: has it take in the actors that are about to come to the tap.
    pub(crate) fn ready_tap(&mut self, world: &World, tap: &mut ReplayTracker) {
        let touched =
            |wanted| self.frame.touched.iter().filter(move |(_, touch)| touch.has(wanted));
        if tap.taken.next() != self.tick {
            tap.known.clear();
            world.store().living_actors().for_each(|actor| tap.consider(actor));
        }
        // Who may see an actor also decides over those that follow it.
        let mut next = tap.candidates.len();
        touched(Touch::SETTINGS | Touch::LINKS).for_each(|&(actor, _)| tap.consider(actor));
        while let Some(&leader) = tap.candidates.get(next) {
            world.store().dependents_of(leader).for_each(|it| tap.consider(it));
            next += 1;
        }
        // The dead are nobody's dependents, but their last calls still go by their leaders.
        if next > 0 {
            touched(Touch::DESTROYED).for_each(|&(actor, _)| tap.consider(actor));
        }
        touched(Touch::SPAWNED).for_each(|&(actor, _)| tap.consider(actor));

        let arriving = tap.candidates.iter().filter(|&&actor| {
            self.dirty.contains(actor)
                && world.store().replicates_at(actor)
                && !tap.known.get(&world.store()[actor].id).is_some_and(|known| known.is_live)
                && is_public(world, actor)
        });
        self.frame.needed.extend(arriving);
    }

    /// After the capture, and before the dead are buried.
    pub(crate) fn take(&self, world: &World, tap: &mut ReplayTracker) -> ReplayFrame {
        let is_snapshot = std::mem::replace(&mut tap.taken, self.tick).next() != self.tick;
        let ReplayTracker { known, candidates, is_candidate, bits, .. } = tap;
        let take = ReplayFrame { time: world.elapsed(), is_snapshot, ..ReplayFrame::default() };
        let mut taking = Taking::new((world, &self.shadows, self.tick), known, bits, take);

        candidates.sort_unstable();
        candidates.iter().for_each(|&actor| taking.review(actor));
        for &actor in self.frame.changed.iter().filter(|&&actor| !is_candidate.contains(actor)) {
            taking.update(actor);
        }
        candidates.drain(..).for_each(|actor| _ = is_candidate.remove(actor));
        let outbox = world.outbox();
        outbox.calls.iter().for_each(|call| taking.call(call, &outbox));
        self.frame.touched.iter().for_each(|&(actor, touch)| taking.end(actor, touch));
        taking.finish()
    }

    /// The present map, whose levels start at the ids `firsts`.
    pub(crate) fn outline_map(&self, world: &World, firsts: &[NetId]) -> MapOutline {
        let ends = firsts.iter().skip(1).map(|first| first.slot().0);
        let ends = ends.chain([world.store().capacity() as u32]);
        let levels = world.store().catalog().levels.iter().zip(firsts).zip(ends);
        let levels = levels.map(|((level, &first), end)| LevelOutline {
            name: level.name.clone(),
            first,
            actors: (first.slot().0..end).filter_map(|slot| self.placed(Slot(slot))).collect(),
        });
        MapOutline { name: world.map_name().unwrap_or_default().into(), levels: levels.collect() }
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
