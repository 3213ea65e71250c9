//! The map that one machine is in or is loading, and the game's part of each frame. Servers and
//! clients share this code.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::map::{Loading, MapSetup, Phase, System};
use super::setup::Setup;
use crate::replication::ClientReplicator;
use crate::wire::NetId;
use crate::world::CallError;
use crate::world::{Change, DisconnectReason, EndPlay, HookPoint, NetMode, World};

#[derive(Default)]
pub(crate) struct MapState {
    /// A map has started, and the framework has not been told of its end.
    is_open: bool,
    /// The map whose levels the world is set up for, until it starts.
    loading: Option<String>,
    /// During seamless travel, the actors that go on to the next map.
    carried: Option<FxHashSet<NetId>>,
    systems: Vec<(Phase, Arc<System>)>,
    /// The controllers that the framework knows as this machine's.
    local_players: Vec<NetId>,
}

impl MapState {
    pub(crate) fn is_open(&self) -> bool {
        self.is_open
    }

    /// Sets the world up for a map, unless it is.
    pub(crate) fn prepare_map(&mut self, setup: &Setup, world: &mut World, map: &str) {
        if self.loading.as_deref() != Some(map) {
            world.store_mut().change_catalog(setup.catalog(map));
            self.loading = Some(map.into());
            world.instance_mut().set_destination(Some(map.into()));
        }
    }

    pub(crate) fn load(&self, setup: &Setup, world: &mut World) -> Loading {
        let map = self.loading.as_deref().and_then(|name| setup.map(name));
        map.and_then(|map| map.load.as_ref()).map_or(Loading::Done, |load| load(world))
    }

    pub(crate) fn stop_loading(&mut self) {
        self.loading = None;
    }

    /// Ends any transition map, and makes `map` the present one. Its levels are yet to be built.
    pub(crate) fn open(&mut self, setup: &Setup, world: &mut World, map: &str) {
        if let Some(carried) = self.carried.take() {
            world.end_all_but(&carried, EndPlay::Travel);
        }
        self.is_open = true;
        self.loading = None;
        world.instance_mut().set_map(Some(map.into()));
        world.instance_mut().set_destination(None);
        self.systems = parts_of(setup, map).flat_map(|part| &part.systems).cloned().collect();
    }

    pub(crate) fn run_start_hooks(&self, setup: &Setup, world: &mut World) {
        let map = world.map_name().unwrap_or_default().to_owned();
        if !map.is_empty() {
            world.instance_mut().report(Change::MapStarted(map.clone()));
        }
        for hook in parts_of(setup, &map).flat_map(|part| &part.on_start) {
            hook(world);
        }
    }

    /// Tells the framework that the map ends, unless it knows.
    pub(crate) fn close(&mut self, setup: &Setup, world: &mut World, is_seamless: bool) {
        if std::mem::take(&mut self.is_open) {
            world.fail_requests(CallError::MapEnded);
            world.run_hooks(HookPoint::MapEnd);
            setup.framework.end_map(world, is_seamless);
        }
    }

    /// Ends the map with all its actors.
    pub(crate) fn clear(&mut self, setup: &Setup, world: &mut World, why: EndPlay) {
        self.close(setup, world, false);
        self.carried = None;
        world.end_all_but(&FxHashSet::default(), why);
        self.note_local_players(setup, world);
    }

    /// Ends the map, and is then between maps.
    pub(crate) fn leave(&mut self, setup: &Setup, world: &mut World) {
        self.clear(setup, world, EndPlay::Travel);
        self.forget_map(world);
    }

    /// Ends the map but for the carried actors, which on a client include the server's `copies`.
    /// Follow it with `prepare_map` and `start_transition`.
    pub(crate) fn leave_seamlessly(&mut self, setup: &Setup, world: &mut World, copies: &[NetId]) {
        let mut listed: Vec<NetId> = self.carried.take().into_iter().flatten().collect();
        if self.is_open {
            setup.framework.carry(world, &mut listed);
        }
        // The server carries a copy even if this client has predicted its destruction.
        world.store_mut().begin_server_events();
        let mut carried = world.carriable([&listed, copies].concat());
        let copies: FxHashSet<&NetId> = copies.iter().collect();
        carried.retain(|id| world.has_authority(*id) || copies.contains(id));
        world.store_mut().end_server_events();
        self.close(setup, world, true);
        world.end_all_but(&carried, EndPlay::Travel);
        self.carried = Some(carried);
        self.forget_map(world);
    }

    fn forget_map(&mut self, world: &mut World) {
        world.forget_map();
        world.instance_mut().set_map(None);
        self.loading = None;
        self.systems.clear();
    }

    pub(crate) fn start_transition(&mut self, setup: &Setup, world: &mut World) {
        if let Some(transition) = &setup.transition_map {
            self.systems.clone_from(&transition.systems);
            for level in &transition.levels {
                world.build_locally(level);
            }
            for hook in &transition.on_start {
                hook(world);
            }
        }
    }

    /// Tells the framework of this machine's players who have come or gone.
    pub(crate) fn note_local_players(&mut self, setup: &Setup, world: &mut World) {
        if world.net_mode() == NetMode::DedicatedServer
            || world.player_list().local(world.store()).eq(self.local_players.iter().copied())
        {
            return;
        }
        let new: Vec<NetId> = world.player_list().local(world.store()).collect();
        let old = std::mem::replace(&mut self.local_players, new.clone());
        for &gone in old.iter().filter(|id| !new.contains(id)) {
            setup.framework.local_player_removed(world, gone);
        }
        for &added in new.iter().filter(|id| !old.contains(id)) {
            setup.framework.local_player_added(world, added);
        }
    }

    /// Runs a frame. A client gives its `replicator`, whose events wait for the shown time. An error
    /// is a malformed call among those, and the rest of the frame has run all the same.
    pub(crate) fn update(
        &self,
        setup: &Setup,
        world: &mut World,
        mut replicator: Option<&mut ClientReplicator>,
        dt: Duration,
    ) -> Result<(), DisconnectReason> {
        let run = |world: &mut World, phase| {
            for (_, system) in self.systems.iter().filter(|(when, _)| *when == phase) {
                system(world, dt);
            }
        };
        world.instance_mut().advance_clock(dt);
        world.expire_requests();
        for hook in &setup.on_frame {
            hook(world);
        }
        let shown_time = setup.render_clock.as_ref().and_then(|clock| clock.advance(world));
        if let Some(replicator) = &mut replicator {
            replicator.reveal_due(world, shown_time);
        }
        for (_, advance) in &setup.interpolation {
            advance(world, dt);
        }
        if let Some(advance) = &setup.owner_fields {
            advance(world, dt);
        }
        let outcome = replicator.map_or(Ok(()), |replicator| replicator.run_due(world));
        run(world, Phase::PreTick);
        world.tick_objects(dt);
        run(world, Phase::PostTick);
        outcome
    }
}

/// What every map has, and then what this one has.
fn parts_of<'a>(setup: &'a Setup, map: &str) -> impl Iterator<Item = &'a MapSetup> + use<'a> {
    [&setup.every_map].into_iter().chain(setup.map(map))
}
