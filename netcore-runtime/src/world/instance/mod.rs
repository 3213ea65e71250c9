//! The state of a game instance that is no object and no player: its mode, its clock, where it is and
//! where it is going.
//!
//! - `travel`, `map_registry` and `travel_orders`: what a URL means, and the order that waits.
//! - `way_back`: the server that a client returns to if it cannot join the next.
//! - `token`: reconnect tokens.
//! - `resources` and `feed`: the game's own state, and the changes that it has not read.
//! - `carried_state`: what of all this outlasts an endpoint.

mod carried_state;
mod feed;
mod map_registry;
mod resources;
mod token;
mod travel;
mod travel_orders;
mod way_back;

use std::time::Duration;

pub use self::carried_state::CarriedState;
pub use self::feed::Change;
use self::feed::Feed;
pub use self::map_registry::{Departure, Destination};
pub(crate) use self::map_registry::{MapRegistry, is_same_map};
use self::resources::Resources;
use self::token::Tokens;
pub use self::token::{Entropy, ReconnectToken};
pub use self::travel::{Travel, TravelError};
pub use self::travel_orders::Listening;
use self::travel_orders::TravelState;
use crate::wire::SendTime;

/// What this machine is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NetMode {
    /// A game with a local player and no network.
    Standalone,
    /// A server without a local player.
    DedicatedServer,
    /// A server with a local player.
    ListenServer,
    /// A copy of a server's world.
    Client,
}

/// Totals of the packets that one end has sent on a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct PacketCounts {
    /// All of them.
    pub sent: u64,
    /// Those that were not acknowledged in time.
    pub lost: u64,
}

pub(crate) struct Instance {
    mode: NetMode,
    elapsed: Duration,
    /// On a client, the time in the header of the newest update.
    pub(crate) newest_send: Option<SendTime>,
    /// On a client, its packets to the server.
    pub(crate) uplink: PacketCounts,
    travel: TravelState,
    tokens: Tokens,
    resources: Resources,
    feed: Feed,
}

impl Instance {
    pub(super) fn new(mode: NetMode, with_feed: bool) -> Self {
        Self {
            mode,
            elapsed: Duration::ZERO,
            newest_send: None,
            uplink: PacketCounts::default(),
            travel: TravelState::default(),
            tokens: Tokens::default(),
            resources: Resources::default(),
            feed: Feed::new(with_feed),
        }
    }

    #[inline]
    pub(super) fn mode(&self) -> NetMode {
        self.mode
    }

    #[inline]
    pub(super) fn elapsed(&self) -> Duration {
        self.elapsed
    }

    pub(crate) fn advance_clock(&mut self, dt: Duration) {
        self.elapsed = self.elapsed.saturating_add(dt);
    }

    #[inline]
    pub(super) fn resources(&self) -> &Resources {
        &self.resources
    }

    #[inline]
    pub(super) fn resources_mut(&mut self) -> &mut Resources {
        &mut self.resources
    }
}
