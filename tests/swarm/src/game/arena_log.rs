//! Records what the arena's actors and effects do on one machine. The log is a resource, so it outlives
//! maps and connections.

use netcore::Effect;
use netcore::prelude::*;

use super::arena::{self, Shot};

/// Numbers one machine's objects. Unlike an id, it stays when the server confirms a spawn, and differs
/// between two copies of one actor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Serial(u32);

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// The source is the fighter.
    Fired,
    /// The source is one of its darts, which the same tick destroys.
    Burst,
}

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spark {
    pub(crate) cause: Cause,
    pub(crate) shot: Shot,
    pub(crate) tick: u32,
    /// No server has had it, or will.
    pub(crate) is_private: bool,
}

impl Effect for Spark {
    fn run(&self, world: &mut World, source: NetId) {
        ArenaLog::of(world).entries.push(Entry::EffectRan { spark: *self, source });
    }

    fn cancel(&self, world: &mut World, _: NetId) {
        ArenaLog::of(world).entries.push(Entry::EffectCancelled(*self));
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Entry {
    Began { serial: Serial, id: NetId },
    Ended { serial: Option<Serial>, id: NetId, reason: EndPlay },
    EffectRan { spark: Spark, source: NetId },
    EffectCancelled(Spark),
}

#[derive(Default)]
pub(crate) struct ArenaLog {
    /// Since they were last taken.
    pub(crate) entries: Vec<Entry>,
    /// The actors of the newest tick.
    pub(crate) simulated: Vec<Serial>,
    serials: u32,
}

impl ArenaLog {
    pub(crate) fn of(world: &mut World) -> &mut Self {
        if world.resource::<Self>().is_none() {
            world.insert_resource(Self::default());
        }
        world.resource_mut().unwrap()
    }

    /// Gives the object a serial, unless it has begun before.
    pub(super) fn note_begin(&mut self, serial: &mut Option<Serial>, id: NetId) {
        self.serials += 1;
        let serial = *serial.get_or_insert(Serial(self.serials));
        self.entries.push(Entry::Began { serial, id });
    }

    pub(super) fn note_end(&mut self, serial: Option<Serial>, id: NetId, reason: EndPlay) {
        self.entries.push(Entry::Ended { serial, id, reason });
    }

    pub(super) fn note_simulated(tick: &mut Tick<'_>) {
        let simulated = arena::bodies(tick).filter(|body| tick.is_simulated(body.id));
        let simulated = simulated.filter_map(|body| body.serial).collect();
        Self::of(tick).simulated = simulated;
    }
}
