//! Those who have joined a game: their states, pawns, requests and views.

pub(super) mod members;
mod player_start;
mod player_state;
mod requests;
pub(super) mod restart;
pub(super) mod roster;
mod scoreboard;
pub(super) mod spectating;
mod view;

pub(crate) use self::members::{Identity, Member, MemberStatus, Members, Presence, held_places};
pub use self::player_start::PlayerStart;
pub use self::player_state::{PlayerId, PlayerState};
pub(crate) use self::player_state::{clean_name, default_name};
pub(crate) use self::requests::RequestChannel;
pub use self::requests::{PlayerRequest, Requests};
pub use self::restart::Restarts;
pub use self::roster::Roster;
pub use self::scoreboard::{Headcount, Scoreboard};
pub use self::spectating::Spectating;
pub(crate) use self::view::ViewChannel;
