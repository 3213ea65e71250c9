//! Whether a client goes back to the server that sent it on, if it cannot join the next one.
//!
//! The table stands in words in `docs/internals/state-machines.md`.

use crate::url::Url;

#[derive(Debug, Default)]
pub(crate) enum WayBack {
    #[default]
    None,
    /// The server at this URL has given the order, and the client is still there.
    Ordered(Url),
    /// The client is joining the other server.
    Open(Url),
    /// That has failed, and the client is about to connect to the first.
    Taken,
    /// The present connection is the one by which it comes back.
    Returning,
}

impl WayBack {
    /// The instance has an order to travel, which may name a server to come back to.
    pub(super) fn on_order(&mut self, back_to: Option<Url>) {
        *self = back_to.map_or(Self::None, Self::Ordered);
    }

    /// The instance has started another connection.
    pub(super) fn on_connect(&mut self) {
        *self = match std::mem::take(self) {
            Self::Ordered(url) | Self::Open(url) => Self::Open(url),
            Self::Taken => Self::Returning,
            Self::None | Self::Returning => Self::None,
        };
    }

    /// A server has logged the client in.
    pub(crate) fn on_login(&mut self) {
        if self.is_open() {
            *self = Self::None;
        }
    }

    /// The other server cannot be joined. Returns where to go, at most once for each order.
    pub(in crate::world) fn take(&mut self) -> Option<Url> {
        let (Self::Ordered(url) | Self::Open(url)) = self else { return None };
        let url = url.clone();
        *self = Self::Taken;
        Some(url)
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self, Self::Open(_))
    }

    pub(crate) fn is_returning(&self) -> bool {
        matches!(self, Self::Returning)
    }
}
