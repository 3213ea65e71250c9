//! Takes a level away from one client, whichever end has unloaded it.
//!
//! Its spawned actors leave as any do. Its placed actors get no removals: once their reliable calls
//! have run, the connection forgets them, and one message has the client end them all.

use super::Peer;
use crate::replication::record::Removal;
use crate::replication::server::shadow::Shadows;
use crate::replication::server::tracking::{ActorPhase, TrackedActor};
use crate::wire::{NetId, Slot};
use crate::world::LevelIndex;

/// A level that the client still has, and is no longer sent.
#[derive(Debug)]
pub(super) struct LeavingLevel {
    level: LevelIndex,
    /// Its actors that the connection has yet to forget.
    actors: Vec<NetId>,
}

/// Whether nothing of a placed actor has to reach the client before the end of its level.
fn is_drained(tracked: &TrackedActor) -> bool {
    let extras = tracked.extras();
    matches!(tracked.phase(), ActorPhase::Frozen | ActorPhase::Removing(Removal::Unloaded))
        && extras.calls == 0
        && extras.transfers == 0
        && !extras.is_bundled
}

impl Peer {
    /// Whether the client must not be told yet that the level has ended.
    #[inline]
    pub(crate) fn is_leaving(&self, level: LevelIndex) -> bool {
        self.leaving_levels.iter().any(|leaving| leaving.level == level)
    }

    /// `placed` has the slots of the level's range, and `actors` its other actors, and perhaps more of
    /// the first.
    pub(in crate::replication::server) fn start_leaving(
        &mut self,
        level: LevelIndex,
        placed: Vec<Slot>,
        actors: impl Iterator<Item = Slot>,
        shadows: &Shadows,
    ) {
        self.gone_before.retain(|actor| placed.binary_search(actor).is_err());
        self.actors.ended += placed.len();
        let others = actors.filter(|actor| placed.binary_search(actor).is_err());
        let known = others.chain(placed.iter().copied()).filter(|&it| self.actors.contains(it));
        let actors: Vec<NetId> = known.map(|actor| shadows[actor].id).collect();
        // A frozen copy is not relevant already, so nothing else would take it away.
        let living = actors.iter().map(|id| id.slot()).filter(|&actor| shadows[actor].alive);
        self.recheck.extend(living);
        self.leaving_levels.push(LeavingLevel { level, actors });
    }

    /// Forgets the drained actors of the leaving levels, and the levels that have none left.
    #[inline]
    pub(in crate::replication::server) fn drain_levels(&mut self, shadows: &Shadows) {
        let Self { leaving_levels, actors, .. } = self;
        leaving_levels.retain_mut(|leaving| {
            leaving.actors.retain(|&id| {
                let actor = id.slot();
                if !actors.contains(actor) || shadows[actor].id != id {
                    return false;
                }
                let is_done = shadows[actor].placed && actors.get(actor).is_some_and(is_drained);
                if is_done {
                    actors.remove(actor);
                }
                !is_done
            });
            !leaving.actors.is_empty()
        });
    }
}
