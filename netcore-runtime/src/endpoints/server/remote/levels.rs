//! A map's levels as one client numbers and builds them. A client of an older build may lack some.

use super::RemoteClient;
use crate::endpoints::server::host::Host;
use crate::wire::{DecodeError, NetId};
use crate::world::{DisconnectReason, LevelIndex};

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

    /// The server's index of the level that the client has at `place`.
    fn level_at(&self, host: &Host, place: usize) -> Option<LevelIndex> {
        match &self.build {
            Some(build) => build.levels_of(host.world.map_name()?)?.get(place).copied(),
            None => (place < host.levels.len()).then_some(LevelIndex(place as u16)),
        }
    }

    /// The first id of each level that the client has.
    pub(super) fn first_ids(&self, host: &Host) -> Vec<NetId> {
        let levels = (0..).map_while(|place| self.level_at(host, place));
        levels.map(|level| host.levels[level.index()].first).collect()
    }

    /// The level that the client has built at `place`, if it has built it as the server did.
    pub(super) fn check_level(
        &self,
        host: &Host,
        place: u16,
        checksum: u64,
    ) -> Result<LevelIndex, DisconnectReason> {
        let level = self.level_at(host, place.into());
        let level = level.ok_or(DecodeError::Invalid("a level's index"))?;
        let build = self.build.as_ref().map_or(0, |build| build.number);
        if host.levels[level.index()].fingerprints[build].0 == checksum {
            return Ok(level);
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
