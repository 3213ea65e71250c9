//! A client's world that a replay fills, in place of a server.
//!
//! Types, fields and RPCs are places in this game's schema. Game code hears of spawns, ties and
//! values at [`ReplayClient::announce`], which must come before any call, removal or update.

use std::time::Duration;

use super::game::{Loading, MapState, Setup};
use crate::replication::{ClientReplicator, RecordedMember};
use crate::wire::{Encoder, NetId, Slot, Tick};
use crate::world::{
    CarriedState, LevelIndex, NetMode, RecordedActor, RecordedIds, Removal, Ties, World,
};

/// A world with no player and no connection.
pub struct ReplayClient {
    setup: Setup,
    world: World,
    map_state: MapState,
    replicator: ClientReplicator,
    marks: Vec<(Slot, u64)>,
}

impl ReplayClient {
    /// It is in no map yet.
    pub fn new(setup: Setup) -> Self {
        let world = setup.new_world(NetMode::Client, CarriedState::default());
        Self {
            setup,
            world,
            map_state: MapState::default(),
            replicator: ClientReplicator::default(),
            marks: Vec::new(),
        }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to change.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Ends the map but for the `carried` actors, and says whether the game has the next one.
    pub fn prepare_map(&mut self, map: &str, carried: &[NetId]) -> bool {
        let Self { setup, world, map_state, .. } = self;
        match carried {
            [] => map_state.leave(setup, world),
            _ => map_state.leave_seamlessly(setup, world, carried),
        }
        map_state.prepare_map(setup, world, map);
        self.replicator = ClientReplicator::carrying(world);
        setup.has_map(map)
    }

    /// Asks the game to load the map, and opens that if it is done. Its levels are yet to be built.
    pub fn load(&mut self, map: &str) -> Loading {
        let loading = self.map_state.load(&self.setup, &mut self.world);
        if loading == Loading::Done {
            self.map_state.open(&self.setup, &mut self.world, map);
        }
        loading
    }

    /// The names of the map's levels.
    pub fn levels(&self) -> Vec<String> {
        self.world.store().catalog().levels.iter().map(|level| level.name.clone()).collect()
    }

    /// Builds some of the actors of one of [`ReplayClient::levels`].
    pub fn build_level(&mut self, level: usize, first: NetId, ids: &mut RecordedIds) {
        let actors = self.world.build_level(LevelIndex(level as u16), first, Some(ids));
        self.replicator.adopt_level(&mut self.world, &actors, Tick::NEVER);
    }

    /// Sets what `is_level_loaded` says of one of [`ReplayClient::levels`].
    pub fn set_level_loaded(&mut self, level: usize, is_loaded: bool) {
        self.world.store_mut().set_level_built(LevelIndex(level as u16), is_loaded);
    }

    /// Runs the map's `on_start`.
    pub fn start(&mut self) {
        self.map_state.run_start_hooks(&self.setup, &mut self.world);
    }

    /// Says that what follows happened at the server's `time`, and may wait until that is shown.
    pub fn start_frame(&mut self, time: Duration) {
        self.replicator.recorded_at = Some(time);
    }

    /// Has what waits to be shown happen now, but its calls only with `runs_calls`. Nothing waits
    /// again before `start_frame`. Call it before a jump, and at the replay's end.
    pub fn finish_unshown(&mut self, runs_calls: bool) {
        self.replicator.recorded_at = None;
        // A call that the game's types refuse is left out of a replay.
        _ = match runs_calls {
            true => self.replicator.run_all_unshown(&mut self.world),
            false => self.replicator.skip_all_unshown(&mut self.world),
        };
    }

    /// Whether the world has the object, even if game code cannot find it yet.
    pub fn contains(&self, object: NetId) -> bool {
        self.world.store().find_with_unshown(object).is_some()
    }

    /// Adds an actor with its static subobjects. False if it cannot be added.
    pub fn add_actor(&mut self, actor: &RecordedActor) -> bool {
        self.replicator.play_actor(&mut self.world, actor).is_some()
    }

    /// Adds a dynamic subobject, or moves it to `parent`. False if that cannot be done.
    pub fn add_subobject(&mut self, id: NetId, class: usize, parent: NetId) -> bool {
        self.replicator.play_subobject(&mut self.world, id, class, parent).is_some()
    }

    /// Sets an actor's ties.
    pub fn tie(&mut self, actor: NetId, ties: Ties) {
        self.replicator.play_links(&mut self.world, actor, ties.links());
    }

    /// Sets a field. False if the value is refused.
    pub fn set(
        &mut self,
        field: RecordedMember,
        encode: impl FnOnce(&mut Encoder) -> bool,
    ) -> bool {
        self.replicator.play_field(&mut self.world, field, encode)
    }

    /// Runs the notifies, `begin_play` and the callbacks for owners.
    pub fn announce(&mut self) {
        self.replicator.end_unlisted(&mut self.world);
        self.replicator.announce_updates(&mut self.world);
    }

    /// Runs a multicast. False if the arguments are refused.
    pub fn call(&mut self, rpc: RecordedMember, encode: impl FnOnce(&mut Encoder) -> bool) -> bool {
        self.replicator.play_call(&mut self.world, rpc, encode)
    }

    /// The object, if it is there, and the subobjects below it.
    pub fn subtree(&self, object: NetId) -> impl Iterator<Item = NetId> {
        let members = self
            .world
            .store()
            .find_with_unshown(object)
            .map(|slot| self.world.store().subtree(slot));
        members.into_iter().flatten().map(|member| self.world.store()[member].id)
    }

    /// Ends an object, or hands it to this machine.
    pub fn remove(&mut self, object: NetId, why: Removal) {
        self.replicator.play_removal(&mut self.world, object, why);
    }

    /// Runs the systems, and ticks the actors. Their calls to a server go nowhere.
    pub fn update(&mut self, dt: Duration) {
        let Self { setup, world, map_state, replicator, marks } = self;
        // A call that the game's types refuse is left out of a replay.
        _ = map_state.update(setup, world, Some(replicator), dt);
        world.discard_calls();
        world.report_local_writes(marks);
    }
}
