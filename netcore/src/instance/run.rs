//! The game loop for tokio users.

use std::ops::ControlFlow;
use std::time::Duration;

use netcore_runtime::world::{DisconnectReason, World};
use tokio::time::{Instant, MissedTickBehavior, interval};

use super::GameInstance;

impl GameInstance {
    /// Ticks once every `frame`, on tokio's timer, until `each_frame` breaks. That runs between the
    /// update and the send, with the frame's `dt`. It is safe to cancel, as in `select!`.
    /// Needs the feature `quic`.
    ///
    /// ```
    /// # use std::{ops::ControlFlow, time::Duration};
    /// # use netcore::prelude::*;
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let mut server = GameInstance::dedicated(Game::new("empty"), "127.0.0.1:0")?;
    /// let until = Duration::from_millis(50);
    /// server
    ///     .run(Duration::from_millis(10), |world, _dt| {
    ///         if world.elapsed() < until { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    ///     })
    ///     .await?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// On a client, when it loses its server or cannot reach it, and the game has no default map
    /// to go on in.
    ///
    /// # Panics
    /// If `frame` is zero, or outside a tokio runtime that has its timer on.
    pub async fn run<B>(
        &mut self,
        frame: Duration,
        mut each_frame: impl FnMut(&mut World, Duration) -> ControlFlow<B>,
    ) -> Result<B, DisconnectReason> {
        assert!(
            !frame.is_zero(),
            "a frame must take some time: for 30 a second, give `Duration::from_secs(1) / 30`"
        );
        let mut frames = interval(frame);
        let mut last = Instant::now();
        frames.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            frames.tick().await;
            let dt = std::mem::replace(&mut last, Instant::now()).elapsed();
            self.receive();
            self.update(dt);
            let flow = each_frame(self.world(), dt);
            self.send();
            if let ControlFlow::Break(result) = flow {
                return Ok(result);
            }
            if let Some(reason) = self.disconnect_reason().filter(|_| !self.world_ref().is_server())
            {
                return Err(reason);
            }
        }
    }
}
