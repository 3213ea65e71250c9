//! The gameplay framework: modes, login, player states, the match, spectators and HUDs.
//!
//! The runtime calls [`driver`], which keeps no state: all of that is in the world's resources,
//! where game code reaches it. A game that uses nothing of this module gets no driver.

mod admission;
mod bans;
mod driver;
mod extensions;
mod game_state;
mod handover;
mod hud;
mod login;
mod map_flow;
mod match_flow;
mod match_state;
mod members;
mod mode;
mod moderation;
mod places;
mod player_start;
mod player_state;
mod request;
mod requests;
mod restart;
mod roster;
mod rules;
mod running_mode;
mod scoreboard;
mod session;
mod spectating;
mod view;

pub use admission::{Admission, Answer, Login};
pub use bans::{Ban, BanError, BanTarget};
pub(crate) use driver::install;
pub use extensions::FrameworkActor;
pub use game_state::GameState;
pub use handover::Handover;
pub use hud::{Hud, Huds};
pub(crate) use login::{comes_to_spectate, keeps_place_for, remembers};
pub use match_flow::MatchFlow;
pub use match_state::MatchState;
pub(crate) use members::held_places;
pub use mode::GameMode;
pub use moderation::Moderation;
pub use places::NoRoom;
pub(crate) use places::SlotCheck;
pub use player_start::PlayerStart;
pub use player_state::{PlayerId, PlayerState};
pub use request::PlayerRequest;
pub(crate) use requests::RequestDesk;
pub use requests::Requests;
pub use restart::Restarts;
pub use roster::Roster;
pub(crate) use rules::{ModeFactory, Rules, is_same_name};
pub use running_mode::Modes;
pub use scoreboard::{Headcount, Scoreboard};
pub use session::GameSession;
pub use spectating::Spectating;
pub(crate) use view::View;
