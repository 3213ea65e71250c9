//! How far the large calls have got.

use crate::wire::NetId;
use crate::world::World;
use crate::world::players::ConnectionId;

/// A reliable call that is larger than a packet, and is on its way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallProgress {
    /// The RPC's name in the schema.
    pub rpc: &'static str,
    /// The object that it is called on.
    pub target: NetId,
    /// Its `channel`, if it has one.
    pub channel: Option<&'static str>,
    /// On a server, the client at the other end.
    pub connection: Option<ConnectionId>,
    /// Whether this machine made the call.
    pub is_outgoing: bool,
    /// How many bytes this machine knows to have arrived without a gap.
    pub done: usize,
    /// How many bytes the call has.
    pub total: usize,
}

impl CallProgress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.done as f32 / self.total as f32
    }
}

impl World {
    /// The reliable calls of over a packet that are on their way to or from this machine, as of the
    /// start of this frame.
    ///
    /// The receiver lists one for each channel: the one that is arriving. A call leaves the list when
    /// all of it has arrived.
    pub fn call_progress(&self) -> &[CallProgress] {
        &self.progress
    }

    pub(crate) fn clear_progress(&mut self) {
        self.progress.clear();
    }

    pub(crate) fn add_progress(&mut self, progress: CallProgress) {
        self.progress.push(progress);
    }
}
