//! Instances on the built-in transport, and the loop for tokio users.

use std::fmt::Display;
use std::net::ToSocketAddrs;
use std::ops::ControlFlow;
use std::time::Duration;

use tokio::time::{Instant, MissedTickBehavior, interval};

use super::GameInstance;
use crate::transport::StartError;
use crate::transport::quic::QuicTransport;
use crate::{DisconnectReason, Game, NetMode, World};

impl GameInstance {
    /// A server without a local player, listening on `address`, such as `"0.0.0.0:7777"`. Port 0
    /// picks a free one.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn dedicated(
        game: Game,
        address: impl ToSocketAddrs + Display,
    ) -> Result<Self, StartError> {
        Self::bind(game, NetMode::DedicatedServer, address)
    }

    /// As [`dedicated`](Self::dedicated), with a local player.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn listen(game: Game, address: impl ToSocketAddrs + Display) -> Result<Self, StartError> {
        Self::bind(game, NetMode::ListenServer, address)
    }

    fn bind(
        game: Game,
        mode: NetMode,
        address: impl ToSocketAddrs + Display,
    ) -> Result<Self, StartError> {
        let transport = QuicTransport::listen(address, game.0.timeout)?;
        let listening = transport.local_addr().zip(transport.join_url().map(|url| url.to_string()));
        Ok(Self { listening, ..Self::host(game, mode, Some(Box::new(transport))) })
    }

    /// A client of the server at `url`. It returns at once, and joins as it is ticked. An absent
    /// server or a wrong key shows in [`disconnect_reason`](Self::disconnect_reason).
    ///
    /// A URL without `?key=` is encrypted too, but anyone on the path could pose as the server.
    ///
    /// # Errors
    /// If the URL cannot be read.
    pub fn connect(game: Game, url: &str) -> Result<Self, StartError> {
        let transport = QuicTransport::connect(&url.parse()?, game.0.timeout)?;
        Ok(Self::connect_over(game, transport))
    }

    /// Ticks once every `frame`, on tokio's timer, until `each_frame` breaks. That runs between the
    /// update and the send, with the frame's `dt`. It is safe to cancel, as in `select!`.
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
    /// On a client, when it loses its server or cannot reach it.
    ///
    /// # Panics
    /// If `frame` is zero.
    pub async fn run<B>(
        &mut self,
        frame: Duration,
        mut each_frame: impl FnMut(&mut World, Duration) -> ControlFlow<B>,
    ) -> Result<B, DisconnectReason> {
        assert!(
            !frame.is_zero(),
            "a frame must take some time: for 30 a second, give `Duration::from_secs(1) / 30`"
        );
        let (mut frames, mut last) = (interval(frame), Instant::now());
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
            if let Some(reason) = self.disconnect_reason() {
                return Err(reason);
            }
        }
    }
}
