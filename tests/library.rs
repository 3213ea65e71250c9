//! An actor of another crate than the tests that use it, as a game's shared library has them.

use netcore::prelude::*;

/// Counts how often it was rung.
#[derive(Replicate, Default, Debug)]
pub struct Bell {
    /// So far.
    #[replicated]
    pub rings: u32,
}

impl Actor for Bell {}

#[rpcs]
impl Bell {
    /// Rings it.
    #[rpc(server, reliable, any_client)]
    pub fn ring(&mut self, times: u32) {
        self.rings += times;
    }
}
