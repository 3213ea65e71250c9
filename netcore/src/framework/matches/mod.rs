//! The match's state, and a server's way from map to map.

mod game_state;
pub(super) mod map_flow;
pub(super) mod match_flow;
mod match_state;

pub use self::game_state::GameState;
pub use self::match_flow::MatchFlow;
pub use self::match_state::MatchState;
