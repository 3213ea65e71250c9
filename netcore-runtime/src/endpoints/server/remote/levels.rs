//! A map's levels as one client numbers, builds and unloads them. A client of an older build may
//! lack some.
//!
//! The server can unload a level and load it again while a client's word of it is under way. So each
//! load has a number, and a word of any other than the present one is ignored: the client will be told
//! to end that load anyway.

use std::time::Duration;

use super::RemoteClient;
use crate::endpoints::protocol::{Control, LevelLoad, OUT_OF_TURN, ServerStage};
use crate::endpoints::server::host::Host;
use crate::wire::{DecodeError, Tick};
use crate::world::{DisconnectReason, LevelIndex, World};

/// The least time between two unloadings of one level that a client has asked for. Each costs the
/// server a look at all of the level's actors.
const UNLOAD_INTERVAL: Duration = Duration::from_secs(1);

/// What a client knows of one level.
struct RemoteLevel {
    /// The server's index.
    level: LevelIndex,
    /// What the client was last told.
    load: LevelLoad,
    /// The client has asked to unload it, and waits for the answer.
    is_asked_to_end: bool,
    next_answer: Duration,
}

#[derive(Default)]
pub(super) struct RemoteLevels {
    /// In the client's order.
    levels: Vec<RemoteLevel>,
    /// The world's count of changes to its levels, when the client was last told all of them.
    changes: u64,
    /// The client is owed word of a level, which has to wait.
    is_behind: bool,
}

impl RemoteLevels {
    pub(super) fn pending(&self) -> Option<&'static str> {
        self.is_behind.then_some("a level is being unloaded")
    }

    /// The level that the client has at `place`, if `number` is that of its present load.
    fn current(
        &mut self,
        world: &World,
        place: u16,
        number: u32,
    ) -> Result<Option<&mut RemoteLevel>, DecodeError> {
        let known = self.levels.get_mut(usize::from(place));
        let known = known.ok_or(DecodeError::Invalid("a level's index"))?;
        if known.is_asked_to_end {
            return Err(OUT_OF_TURN);
        }
        let is_current = known.load == world.store().level_load(known.level)
            && known.load.is_some_and(|(told, _)| told == number);
        Ok(is_current.then_some(known))
    }
}

impl RemoteClient {
    /// Refuses a client whose build lacks a map.
    pub(crate) fn check_map(&self, map: &str) -> Result<(), DisconnectReason> {
        match &self.build {
            Some(build) if build.levels_of(map).is_none() => {
                Err(DisconnectReason::Mismatch(format!(
                    "the server's map `{map}` is not in the client's build, which needs an update"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Starts a map. Returns the present load of each level that the client has.
    pub(super) fn list_levels(&mut self, world: &World) -> Vec<LevelLoad> {
        let indices: Vec<LevelIndex> = match &self.build {
            Some(build) => {
                world.map_name().and_then(|map| build.levels_of(map)).unwrap_or_default().to_vec()
            }
            None => world.store().levels().collect(),
        };
        let levels = indices.into_iter().map(|level| RemoteLevel {
            level,
            load: world.store().level_load(level),
            is_asked_to_end: false,
            next_answer: Duration::ZERO,
        });
        let changes = world.store().level_changes();
        self.levels = RemoteLevels { levels: levels.collect(), changes, is_behind: false };
        self.levels.levels.iter().map(|known| known.load).collect()
    }

    /// Tells the client of the levels that have been loaded or unloaded, as far as their reliable calls
    /// have run. Call it in the send of `tick`, when the replicator has prepared the client.
    #[inline]
    pub(crate) fn tell_of_levels(&mut self, world: &World, tick: Tick, now: Duration) {
        let changes = world.store().level_changes();
        if !self.levels.is_behind && self.levels.changes == changes {
            return;
        }
        let peer = match &self.stage {
            // A connection that has been ended may be of an earlier map.
            _ if self.ending.is_some() => return,
            ServerStage::Playing(peer) => Some(peer),
            ServerStage::Loading => None,
            _ => return,
        };
        self.levels.changes = changes;
        self.levels.is_behind = false;
        for (known, place) in self.levels.levels.iter_mut().zip(0..) {
            let load = world.store().level_load(known.level);
            if known.load == load && !known.is_asked_to_end {
                continue;
            }
            // Only the newest word matters, so none is queued behind a backlog.
            let must_wait = peer.is_some_and(|peer| peer.is_leaving(known.level))
                || (known.is_asked_to_end && now < known.next_answer)
                || self.connection.reliable.outgoing.unacked() >= self.limits.reliable_limit;
            if must_wait {
                self.levels.is_behind = true;
                continue;
            }
            if std::mem::take(&mut known.is_asked_to_end) {
                known.next_answer = now + UNLOAD_INTERVAL;
            }
            known.load = load;
            Control::Level { level: place, tick: tick.0, load }.send(&mut self.connection);
        }
    }

    /// Starts to take away the level that the client has at `place`, as it has asked.
    pub(super) fn unload_level(
        &mut self,
        host: &mut Host,
        place: u16,
        number: u32,
    ) -> Result<(), DecodeError> {
        let ServerStage::Playing(peer) = &mut self.stage else { return Err(OUT_OF_TURN) };
        if let Some(known) = self.levels.current(&host.world, place, number)? {
            known.is_asked_to_end = true;
            host.replicator.unload_level(&host.world, peer, known.level);
            self.levels.is_behind = true;
        }
        Ok(())
    }

    /// The level that the client has built at `place`, if it has built it as the server did. `None` if
    /// the server no longer has that load.
    pub(super) fn check_level(
        &mut self,
        host: &Host,
        place: u16,
        number: u32,
        checksum: u64,
    ) -> Result<Option<LevelIndex>, DisconnectReason> {
        let Some(&mut RemoteLevel { level, .. }) =
            self.levels.current(&host.world, place, number)?
        else {
            return Ok(None);
        };
        let build = self.build.as_ref().map_or(0, |build| build.number);
        if host.fingerprints[level.index()][build].0 == checksum {
            return Ok(Some(level));
        }
        let name = &host.world.store().catalog().levels[level.index()].name;
        let cure = match self.build {
            Some(_) => {
                "so a later build must keep its actors, their values and their static subobjects, \
                 and add to it only at its end or in a new level"
            }
            None => "so its builder must not read a clock, a random number or a file that differs",
        };
        Err(DisconnectReason::Mismatch(format!(
            "level `{name}` is not built of the same actors with the same values on both, {cure}"
        )))
    }
}
