//! A server's game, and how it gets from one map to the next.

use std::time::Duration;

use super::admission::Admission;
use super::map::Loading;
use super::map_state::MapState;
use super::setup::Setup;
use crate::limits::{ConnectionCount, LogThrottle};
use crate::replication::{ServerReplicator, level_fingerprint};
use crate::schema::Checksum;
use crate::wire::NetId;
use crate::world::{CarriedState, Destination, EndPlay, LevelIndex, NetMode, TravelError, World};

pub(super) enum Progress {
    Loading(Destination),
    Playing,
    /// The map runs on while the clients are told. There is a deadline once they have been.
    Leaving {
        to: Destination,
        is_seamless: bool,
        deadline: Option<Duration>,
    },
    /// The clients are being dropped, and the map's actors end next.
    Ending,
    /// No map could be loaded, or the server has shut down.
    Idle,
}

/// What a server runs, apart from its connections.
pub(super) struct Host {
    pub(super) setup: Setup,
    pub(super) world: World,
    pub(super) replicator: ServerReplicator,
    pub(super) map_state: MapState,
    pub(super) progress: Progress,
    pub(super) admission: Admission,
    pub(super) crowd: ConnectionCount,
    pub(super) join_log: LogThrottle,
    /// Whether any client that seamless travel carried may still be loading.
    pub(super) has_travellers: bool,
    /// Whether any client may have copies from the last map that it has not heard of in this one.
    pub(super) has_carried_copies: bool,
    /// Each level's first id and checksum.
    pub(super) levels: Vec<(NetId, Checksum)>,
}

impl Host {
    pub(super) fn new(
        setup: Setup,
        mode: NetMode,
        to: Destination,
        carried_state: CarriedState,
    ) -> Self {
        let world = setup.new_world(mode, carried_state);
        let replicator = new_replicator(&world, &setup);
        #[cfg(feature = "rayon")]
        let replicator = replicator.with_threads(setup.send_threads);
        let (map_state, admission, has_travellers, has_carried_copies, levels) = Default::default();
        let mut host = Self {
            setup,
            world,
            replicator,
            map_state,
            progress: Progress::Idle,
            admission,
            crowd: ConnectionCount::default(),
            join_log: LogThrottle::new(),
            has_travellers,
            has_carried_copies,
            levels,
        };
        host.head_for(to);
        host.load();
        host
    }

    /// Whether it has a map that players can be welcomed to.
    pub(super) fn is_open(&self) -> bool {
        matches!(self.progress, Progress::Playing)
    }

    pub(super) fn is_on_its_way(&self) -> bool {
        !matches!(self.progress, Progress::Playing | Progress::Idle)
    }

    /// Starts to load a map. No client may have a peer.
    pub(super) fn head_for(&mut self, to: Destination) {
        self.map_state.head_for(&self.setup, &mut self.world, &to.map);
        self.world.instance_mut().set_options(to.options.clone());
        self.replicate_afresh();
        self.world.store_mut().reuse_dead_slots();
        self.progress = Progress::Loading(to);
    }

    fn replicate_afresh(&mut self) {
        self.world.restart_replication();
        let next = new_replicator(&self.world, &self.setup);
        let last = std::mem::replace(&mut self.replicator, next);
        self.replicator.succeed(last);
    }

    /// Starts the map if it has loaded. One that fails gives way to the default map.
    pub(super) fn load(&mut self) {
        let Progress::Loading(to) = &self.progress else { return };
        match self.map_state.load(&self.setup, &mut self.world) {
            Loading::Pending => {}
            Loading::Done => self.start(&to.map.clone()),
            Loading::Failed(cause) => {
                let map = to.map.clone();
                let home = self.world.instance().map_registry().home(true);
                if map == home.map {
                    self.progress = Progress::Idle;
                    self.world.instance_mut().set_destination(None);
                    self.map_state.stop_loading();
                } else {
                    self.head_for(home);
                }
                self.world.instance_mut().fail_travel(TravelError::LoadFailed { map, cause });
            }
        }
    }

    fn start(&mut self, map: &str) {
        self.map_state.open(&self.setup, &mut self.world, map);
        self.replicate_afresh();
        self.progress = Progress::Playing;

        let Self { setup, world, replicator, levels, .. } = self;
        let mut placed = Vec::new();
        levels.clear();
        for level in 0..world.store().catalog().levels.len() {
            let first = world.store().next_new_id();
            let actors = world.build_level(LevelIndex(level as u16), first, None);
            levels.push((first, level_fingerprint(world, &actors)));
            replicator.capture_level(world, &actors);
            placed.extend(actors.iter().map(|&actor| world.store()[actor].id));
        }
        world.store_mut().reuse_dead_slots();
        for id in placed {
            world.store().find(id).map(|actor| world.begin(actor));
        }
        setup.framework.start_map(world);
        self.map_state.run_start_hooks(setup, world);
        self.seat_own_players();
    }

    /// Ends the map for good.
    pub(super) fn stop(&mut self, why: EndPlay) {
        self.progress = Progress::Idle;
        self.world.instance_mut().set_destination(None);
        self.world.instance_mut().shut_down();
        self.map_state.clear(&self.setup, &mut self.world, why);
    }
}

fn new_replicator(world: &World, setup: &Setup) -> ServerReplicator {
    ServerReplicator::new(world, &setup.interest, &setup.limits)
}
