//! The recordings that follow a server, from map to map until it stops.

use super::Server;
use crate::endpoints::GameOutline;
use crate::endpoints::host::Host;
use crate::replication::{ReplayFrame, ReplayTracker};
use crate::world::World;

/// Whether a [`ReplaySink`] wants this send.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SinkState {
    /// Yes.
    Ready,
    /// Not this one. The next that it takes will be a snapshot.
    Full,
    /// Never again.
    Closed,
}

/// Where a recording's takes go. Its methods run within a send, and must not wait.
pub trait ReplaySink: Send + 'static {
    /// Asked once in each send of a running map.
    fn state(&mut self) -> SinkState;
    /// Comes before the first take.
    fn begin(&mut self, game: GameOutline);
    /// One send.
    fn accept(&mut self, take: ReplayFrame);
}

struct Follower {
    sink: Box<dyn ReplaySink>,
    tap: ReplayTracker,
    has_begun: bool,
    knows_map: bool,
    is_taking: bool,
}

/// A resource, so that game code can start a recording.
#[derive(Default)]
struct Followers(Vec<Follower>);

/// Has the server of `world` feed `sink`, from its next send on.
pub fn attach_sink(world: &mut World, sink: Box<dyn ReplaySink>) {
    let mut followers = world.remove_resource::<Followers>().unwrap_or_default();
    let (tap, has_begun, knows_map, is_taking) = Default::default();
    followers.0.push(Follower { sink, tap, has_begun, knows_map, is_taking });
    world.insert_resource(followers);
}

impl Server {
    /// Comes before the capture. True if anything is recording.
    #[inline]
    pub(super) fn ready_taps(&mut self) -> bool {
        let Host { world, replicator, map_state, .. } = &mut self.host;
        let readied = world.with_resource(|world, Followers(followers)| {
            followers.retain_mut(|follower| {
                let state = if map_state.is_open() { Some(follower.sink.state()) } else { None };
                follower.is_taking = state == Some(SinkState::Ready);
                follower.knows_map &= !replicator.is_at_first_send();
                if !follower.knows_map {
                    follower.tap.lose_track();
                }
                if follower.is_taking {
                    replicator.ready_tap(world, &mut follower.tap);
                }
                state != Some(SinkState::Closed)
            });
        });
        readied.is_some()
    }

    /// Comes after the capture, and before the dead are buried.
    pub(super) fn feed_taps(&mut self) {
        let Host { world, replicator, setup, levels, .. } = &mut self.host;
        let Some(Followers(mut followers)) = world.remove_resource() else { return };
        for follower in followers.iter_mut().filter(|follower| follower.is_taking) {
            if !std::mem::replace(&mut follower.has_begun, true) {
                follower.sink.begin(setup.outline());
            }
            let mut take = replicator.take(world, &mut follower.tap);
            if !std::mem::replace(&mut follower.knows_map, true) {
                let firsts: Vec<_> = levels.iter().map(|&(first, _)| first).collect();
                take.map = Some(replicator.outline_map(world, &firsts));
            }
            follower.sink.accept(take);
        }
        if !followers.is_empty() && !self.is_shut_down {
            world.insert_resource(Followers(followers));
        }
    }
}
