//! The methods of `Game` that say how much is sent, to whom, and for how long an end waits.

use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::endpoints::MAX_PACKET_BYTES;
use netcore_runtime::interest::{GraphNode, ViewDistances};
use netcore_runtime::limits::Limits;

use super::Game;

impl Game {
    /// The bytes a second that each end may send on a connection: 100,000 by default, and at least
    /// 1,150. With `None` there is no limit, and no slowing down on a congested path.
    #[track_caller]
    pub fn bandwidth(mut self, bytes_per_second: Option<u32>) -> Self {
        if let Some(bytes) = bytes_per_second {
            assert!(
                bytes as usize >= MAX_PACKET_BYTES,
                "a bandwidth of {bytes} bytes a second is too small for one packet: give at least \
                 {MAX_PACKET_BYTES}, or `None` for no limit"
            );
        }
        self.setup.bandwidth = bytes_per_second;
        self
    }

    /// How long a connection may be silent: 20 s by default.
    #[track_caller]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        assert!(
            timeout >= Duration::from_millis(200),
            "a timeout of {timeout:?} would end healthy connections, which speak every 100 ms: give at least 200 ms"
        );
        self.setup.timeout = timeout;
        self
    }

    /// What the other end of a connection may cost this one, in place of the defaults.
    ///
    /// ```
    /// # use netcore::prelude::*;
    /// let game = Game::new("duel").limits(Limits::new().connections(16).local_players(1));
    /// ```
    pub fn limits(mut self, limits: Limits) -> Self {
        self.setup.limits = limits;
        self
    }

    /// How long a call waits for its reply, before its [`Response`](crate::Response) ends with
    /// [`CallError::TimedOut`](crate::CallError::TimedOut): 30 seconds by default. That is game time: the
    /// sum of each `dt` that the world is ticked by.
    #[track_caller]
    pub fn reply_timeout(mut self, timeout: Duration) -> Self {
        assert!(!timeout.is_zero(), "a reply_timeout of 0 would let no reply come: give it longer");
        self.setup.reply_timeout = timeout;
        self
    }

    /// How many calls of one unreliable multicast an object may send in a frame: 2 by default.
    #[track_caller]
    pub fn multicast_cap(mut self, calls: u32) -> Self {
        assert!(
            calls > 0,
            "a multicast_cap of 0 would send no unreliable multicast: give at least 1"
        );
        self.setup.multicast_cap = calls;
        self
    }

    /// How many threads write a server's packets, the one that calls `send` included: 1 by default,
    /// and at most 256. The bytes are the same for any number. Needs the feature `rayon`.
    ///
    /// It pays from about a hundred busy connections on. A connection that is over its budget is
    /// still ranked on the calling thread, as scores may run game code.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn send_threads(mut self, count: usize) -> Self {
        assert!(
            (1..=256).contains(&count),
            "send_threads of {count} is out of range: give from 1 to 256"
        );
        self.setup.send_threads = count;
        self
    }

    /// How long an actor stays on a client after it stops being relevant: 5 s by default.
    pub fn relevancy_grace(mut self, grace: Duration) -> Self {
        self.setup.set_relevancy_grace(grace);
        self
    }

    /// With `false`, distance never makes an actor irrelevant.
    pub fn distance_culling(mut self, on: bool) -> Self {
        self.setup.set_distance_culling(on);
        self
    }

    /// The distances by which a saturated connection prefers what its player looks at.
    pub fn view_distances(mut self, distances: ViewDistances) -> Self {
        self.setup.set_view_distances(distances);
        self
    }

    /// Adds a node of the game's own to the replication graph. Nodes are asked in this order.
    pub fn graph_node(mut self, node: impl GraphNode) -> Self {
        self.setup.add_graph_node(Arc::new(node));
        self
    }
}
