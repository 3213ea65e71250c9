//! The networks that this build has, and how they work together for a game that allows WebSocket.

use netcore_runtime::url::Url;

use crate::game::Game;
use crate::transport::{Network, StartError, Transport};
#[cfg(feature = "quic")]
use crate::transport::{Quic, quic};

/// QUIC if that feature is on, and WebTransport in a page.
#[allow(unreachable_code, unused_variables)]
pub(super) fn over_udp(game: &Game) -> Option<Box<dyn Network>> {
    #[cfg(feature = "quic")]
    return Some(Box::new(Quic::new(game)));
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return Some(Box::new(crate::transport::page::Page { timeout: game.setup.timeout }));
    None
}

#[allow(unreachable_code, unused_variables)]
pub(super) fn over_tcp(game: &Game) -> Option<Box<dyn Network>> {
    #[cfg(feature = "websocket")]
    return Some(Box::new(crate::transport::WebSocket::new(game)));
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return Some(Box::new(crate::transport::page::PageWebSocket { timeout: game.setup.timeout }));
    None
}

/// Listens for QUIC, and for WebSocket beside it if the game allows that.
#[cfg(feature = "quic")]
pub(super) fn listen(
    address: impl std::net::ToSocketAddrs + std::fmt::Display,
    settings: &Quic,
    allows_websocket: bool,
) -> Result<Vec<Box<dyn Transport>>, StartError> {
    match allows_websocket {
        false => Ok(vec![Box::new(quic::bind(address, settings)?)]),
        #[cfg(feature = "websocket")]
        true => crate::transport::websocket::bind_beside_quic(address, settings),
        #[cfg(not(feature = "websocket"))]
        true => Err(StartError::NoWebSocketFeature),
    }
}

/// The built-in networks as one, for a game that allows WebSocket.
pub(super) struct WithWebSocket {
    game: Game,
}

impl WithWebSocket {
    pub(super) fn of(game: &Game) -> Option<Self> {
        game.allows_websocket.then(|| Self { game: game.clone() })
    }

    pub(super) fn listen(&self, address: &str) -> Result<Vec<Box<dyn Transport>>, StartError> {
        #[cfg(feature = "quic")]
        return listen(address, &Quic::new(&self.game), true);
        #[cfg(not(feature = "quic"))]
        Ok(vec![over_udp(&self.game).ok_or(StartError::NoNetwork)?.listen(address)?])
    }

    #[cfg(any(feature = "websocket", all(target_family = "wasm", target_os = "unknown")))]
    pub(super) fn connect(&self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        use crate::transport::fallback::Fallback;

        let mut tcp = over_tcp(&self.game).ok_or(StartError::NoWebSocketFeature)?;
        match over_udp(&self.game).ok_or(StartError::NoNetwork)?.connect(url) {
            Ok(first) => {
                let url = url.clone();
                Ok(Box::new(Fallback::new(first, Box::new(move || tcp.connect(&url)))))
            }
            Err(StartError::NoWebTransport) => tcp.connect(url),
            Err(error) => Err(error),
        }
    }

    #[cfg(not(any(feature = "websocket", all(target_family = "wasm", target_os = "unknown"))))]
    pub(super) fn connect(&self, _: &Url) -> Result<Box<dyn Transport>, StartError> {
        Err(StartError::NoWebSocketFeature)
    }
}
