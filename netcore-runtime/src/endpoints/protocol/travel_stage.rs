//! The stages of a server's travel, and every change between them.
//!
//! `server/travel.rs` does the work of each stage. The tables stand in words in
//! `docs/internals/state-machines.md`.

use std::time::Duration;

use crate::world::Destination;

/// Where a server is on its way from map to map.
pub(crate) enum TravelStage {
    /// It has no map: none could be loaded, or the server has shut down.
    Idle,
    /// It asks the map's `load` in each frame.
    Loading(Destination),
    /// The map runs, and players are welcomed.
    Playing,
    /// The map runs on while the clients are told. There is a deadline once they have been.
    Leaving { to: Destination, is_seamless: bool, deadline: Option<Duration> },
    /// In a hard travel, the clients are being dropped. The map's actors end next.
    Ending,
}

/// What moves a [`TravelStage`] on.
pub(crate) enum TravelEvent {
    /// Game code has called `server_travel`. A later order replaces an earlier one.
    Ordered {
        to: Destination,
        is_seamless: bool,
    },
    /// The clients have been sent `Leaving`, and have until `deadline` to answer.
    ClientsTold {
        deadline: Duration,
    },
    /// A hard travel or a `browse` ends the map.
    MapEnds,
    /// There is no present map any more, or the one that was loading has failed.
    LoadStarted(Destination),
    Loaded,
    /// The default map has failed to load too, or the server shuts down.
    Stopped,
}

impl TravelStage {
    pub(crate) fn advance(&mut self, event: TravelEvent) {
        let from = self.name();
        match (&mut *self, event) {
            (Self::Idle | Self::Playing, TravelEvent::Ordered { to, is_seamless }) => {
                *self = Self::Leaving { to, is_seamless, deadline: None };
            }
            (Self::Leaving { deadline, .. }, TravelEvent::Ordered { to, is_seamless }) => {
                *self = Self::Leaving { to, is_seamless, deadline: *deadline };
            }
            (Self::Leaving { deadline, .. }, TravelEvent::ClientsTold { deadline: first }) => {
                deadline.get_or_insert(first);
            }
            (_, TravelEvent::MapEnds) => *self = Self::Ending,
            (
                Self::Idle | Self::Loading(_) | Self::Leaving { .. } | Self::Ending,
                TravelEvent::LoadStarted(to),
            ) => {
                *self = Self::Loading(to);
            }
            (Self::Loading(_), TravelEvent::Loaded) => *self = Self::Playing,
            (_, TravelEvent::Stopped) => *self = Self::Idle,
            _ => debug_assert!(false, "no such transition from {from}"),
        }
        if self.name() != from {
            tracing::trace!(%from, to = %self.name(), "travel stage changes");
        }
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Idle => "Idle",
            Self::Loading(_) => "Loading",
            Self::Playing => "Playing",
            Self::Leaving { .. } => "Leaving",
            Self::Ending => "Ending",
        }
    }
}

/// How far one connection is with the notice that the server leaves the map. Each end keeps its
/// own, and starts afresh in the next map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum TravelNotice {
    #[default]
    NotGiven,
    /// The server has sent `Leaving`, or the client has received it.
    Given,
    /// The client has sent `Ready`, or the server has received it.
    Answered,
}

impl TravelNotice {
    /// Says whether this is the first notice in the map.
    pub(crate) fn give(&mut self) -> bool {
        let is_first = *self == Self::NotGiven;
        if is_first {
            *self = Self::Given;
        }
        is_first
    }

    pub(crate) fn answer(&mut self) {
        debug_assert_ne!(*self, Self::NotGiven, "only a notice is answered");
        *self = Self::Answered;
    }
}
