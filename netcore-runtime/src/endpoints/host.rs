//! A server's game: how it starts, and how a player enters and leaves it.

use super::setup::Setup;
use crate::replication::{Replicator, level_fingerprint};
use crate::schema::{Checksum, Line};
use crate::wire::{NetId, Slot};
use crate::world::{Change, DisconnectReason, LevelIndex, NetMode, World};

/// What a server runs, apart from its connections.
pub(super) struct Host {
    pub(super) setup: Setup,
    pub(super) world: World,
    pub(super) replicator: Replicator,
    pub(super) agreement: (Vec<Line>, Checksum),
    /// Each level's first slot and checksum.
    pub(super) levels: Vec<(u32, Checksum)>,
}

impl Host {
    pub(super) fn new(setup: Setup, mode: NetMode) -> Self {
        let mut world = setup.new_world(mode);
        let mut replicator = Replicator::new(&world, &setup.interest, setup.reliable_limit);
        let (mut levels, mut placed) = (Vec::new(), Vec::new());
        for level in 0..world.catalog.levels.len() {
            let first = world.objects.capacity() as u32;
            let actors = world.build_level(LevelIndex(level as u16), Slot(first));
            levels.push((first, level_fingerprint(&world, &actors)));
            replicator.capture_level(&mut world, &actors);
            placed.extend(actors.iter().map(|&actor| world.objects[actor].id));
        }
        for id in placed {
            world.objects.find(id).map(|actor| world.begin(actor));
        }
        setup.on_start.iter().for_each(|hook| hook(&mut world));

        let lines = setup.agreement(&world);
        let checksum = Checksum::of_lines(&lines);
        let mut host = Self { setup, world, replicator, agreement: (lines, checksum), levels };
        if mode != NetMode::DedicatedServer {
            let controller = (host.setup.add_player)(&mut host.world, None);
            host.greet(controller);
        }
        host
    }

    pub(super) fn greet(&mut self, controller: NetId) {
        self.world.feed.push(Change::Joined(controller));
        self.setup.on_join.iter().for_each(|hook| hook(&mut self.world, controller));
    }

    /// The pawn goes with the controller, unless a hook has unpossessed it.
    pub(super) fn see_off(&mut self, controller: NetId, reason: &DisconnectReason) {
        let world = &mut self.world;
        world.remove_player(controller);
        world.feed.push(Change::Left(controller, reason.clone()));
        self.setup.on_leave.iter().for_each(|hook| hook(world, controller, reason));
        if let Some(pawn) = world.pawn_of(controller) {
            world.destroy(pawn);
        }
        world.destroy(controller);
    }
}
