//! A server's game, and how it gets from one map to the next.

use super::tokens::KnownTokens;
use crate::endpoints::game::{Loading, MapState, Setup};
use crate::endpoints::protocol::{TravelEvent, TravelStage};
use crate::limits::{ConnectionCount, LogThrottle};
use crate::replication::{Coverage, ServerReplicator, level_fingerprint};
use crate::schema::Checksum;
use crate::wire::NetId;
use crate::world::{CarriedState, Destination, EndPlay, LevelIndex, NetMode, TravelError, World};

/// What a server runs, apart from its connections.
pub(crate) struct Host {
    pub(crate) setup: Setup,
    pub(crate) world: World,
    pub(crate) replicator: ServerReplicator,
    pub(crate) map_state: MapState,
    pub(super) travel_stage: TravelStage,
    pub(super) tokens: KnownTokens,
    pub(super) connection_count: ConnectionCount,
    pub(super) join_log: LogThrottle,
    /// Whether any client that seamless travel carried may still be loading.
    pub(super) has_travellers: bool,
    /// Whether any client may have copies from the last map that it has not heard of in this one.
    pub(super) has_carried_copies: bool,
    /// For each of the present map's levels, what a client must find after building it, at the number
    /// of the client's build.
    pub(crate) fingerprints: Vec<Vec<Checksum>>,
}

impl Host {
    pub(crate) fn new(
        setup: Setup,
        mode: NetMode,
        to: Destination,
        carried_state: CarriedState,
    ) -> Self {
        let world = setup.new_world(mode, carried_state);
        let replicator = new_replicator(&world, &setup);
        #[cfg(feature = "rayon")]
        let replicator = replicator.with_threads(setup.send_threads);

        let mut host = Self {
            setup,
            world,
            replicator,
            map_state: MapState::default(),
            travel_stage: TravelStage::Idle,
            tokens: KnownTokens::default(),
            connection_count: ConnectionCount::default(),
            join_log: LogThrottle::new(),
            has_travellers: false,
            has_carried_copies: false,
            fingerprints: Vec::new(),
        };
        host.prepare_map(to);
        host.load();
        host
    }

    /// Whether it has a map that players can be welcomed to.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.travel_stage, TravelStage::Playing)
    }

    pub(super) fn is_travelling(&self) -> bool {
        !matches!(self.travel_stage, TravelStage::Playing | TravelStage::Idle)
    }

    /// Starts to load a map. No client may have a peer.
    pub(crate) fn prepare_map(&mut self, to: Destination) {
        self.map_state.prepare_map(&self.setup, &mut self.world, &to.map);
        self.world.instance_mut().set_options(to.options.clone());
        self.replicate_afresh();
        self.world.store_mut().reuse_dead_slots();
        self.travel_stage.advance(TravelEvent::LoadStarted(to));
    }

    fn replicate_afresh(&mut self) {
        self.world.restart_replication();
        let next = new_replicator(&self.world, &self.setup);
        let last = std::mem::replace(&mut self.replicator, next);
        self.replicator.inherit_from(last);
    }

    /// Starts the map if it has loaded. One that fails gives way to the default map.
    pub(crate) fn load(&mut self) {
        let TravelStage::Loading(to) = &self.travel_stage else { return };
        match self.map_state.load(&self.setup, &mut self.world) {
            Loading::Pending => {}
            Loading::Done => self.start(&to.map.clone()),
            Loading::Failed(cause) => {
                let map = to.map.clone();
                let home = self.world.instance().map_registry().home(true);
                if map == home.map {
                    self.travel_stage.advance(TravelEvent::Stopped);
                    self.world.instance_mut().set_destination(None);
                    self.map_state.stop_loading();
                } else {
                    self.prepare_map(home);
                }
                self.world.instance_mut().fail_travel(TravelError::LoadFailed { map, cause });
            }
        }
    }

    fn start(&mut self, map: &str) {
        self.map_state.open(&self.setup, &mut self.world, map);
        self.replicate_afresh();
        self.travel_stage.advance(TravelEvent::Loaded);

        let levels = self.world.store().levels();
        self.fingerprints = self.world.store().levels().map(|_| Vec::new()).collect();
        let placed: Vec<NetId> = levels.flat_map(|level| self.build_level(level)).collect();
        self.world.store_mut().reuse_dead_slots();
        self.begin_placed(placed);
        self.setup.framework.start_map(&mut self.world);
        self.map_state.run_start_hooks(&self.setup, &mut self.world);
        self.log_in_local_players();
    }

    /// Builds the levels that game code has asked for again.
    #[inline]
    pub(super) fn load_wanted_levels(&mut self) {
        if !self.world.store_mut().take_level_orders() || !self.map_state.is_open() {
            return;
        }
        let mut placed = Vec::new();
        for level in self.world.store().levels() {
            let store = self.world.store();
            if store.is_level_wanted(level) && !store.is_level_built(level) {
                placed.extend(self.build_level(level));
            }
        }
        self.begin_placed(placed);
    }

    /// Returns the level's actors, which have yet to begin.
    fn build_level(&mut self, level: LevelIndex) -> Vec<NetId> {
        let Self { world, replicator, fingerprints, .. } = self;
        let actors = world.build_original_level(level);
        let by_build = replicator.builds.with_own().map(|build| {
            let coverage = build.map_or(Coverage::Without(&[]), Coverage::KnownTo);
            level_fingerprint(world, &actors, coverage)
        });
        fingerprints[level.index()] = by_build.collect();
        replicator.capture_level(world, &actors);
        actors.iter().map(|&actor| world.store()[actor].id).collect()
    }

    fn begin_placed(&mut self, placed: Vec<NetId>) {
        for id in placed {
            if let Some(actor) = self.world.store().find(id) {
                self.world.begin(actor);
            }
        }
    }

    /// Ends the map for good.
    pub(super) fn stop(&mut self, why: EndPlay) {
        self.travel_stage.advance(TravelEvent::Stopped);
        self.world.instance_mut().set_destination(None);
        self.world.instance_mut().shut_down();
        self.map_state.clear(&self.setup, &mut self.world, why);
    }
}

fn new_replicator(world: &World, setup: &Setup) -> ServerReplicator {
    ServerReplicator::new(world, &setup.interest, &setup.limits, setup.builds().unwrap_or_default())
}
