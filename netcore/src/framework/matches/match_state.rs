//! The stages of a match, and which may follow which.

use netcore_derive::NetValue;

/// How far the match on this map has come.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum MatchState {
    /// The mode is starting. No player has entered yet.
    #[default]
    EnteringMap,
    /// Players may enter. By default they have no pawns yet.
    WaitingToStart,
    /// The match is being played.
    InProgress,
    /// The match is over, and the map runs on.
    WaitingPostMatch,
    /// The map is about to end. No state follows this one.
    LeavingMap,
    /// The match was given up, and the map runs on.
    Aborted,
}

impl MatchState {
    pub(super) fn may_follow(self, old: Self) -> bool {
        match self {
            Self::EnteringMap => false,
            Self::InProgress => old == Self::WaitingToStart,
            Self::WaitingPostMatch => old == Self::InProgress,
            Self::Aborted => matches!(old, Self::WaitingToStart | Self::InProgress),
            Self::WaitingToStart | Self::LeavingMap => old != self && old != Self::LeavingMap,
        }
    }
}
