//! What a player can ask of the mode.

use netcore_derive::NetValue;

use super::player_state::MAX_NAME_BYTES;

/// A player's wish, which the framework carries out if
/// [`GameMode::allows`](crate::GameMode::allows) it.
#[derive(NetValue, Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayerRequest {
    /// A pawn, for a player who has none and whom the mode can restart.
    Restart,
    /// Another name. The mode sees it cleaned, as it would be shown.
    Rename(#[net(max_len = MAX_NAME_BYTES)] String),
    /// To become a spectator, if there is room.
    Spectate,
    /// To stop being one, if there is room.
    Play,
    /// To watch the next player.
    WatchNext,
}
