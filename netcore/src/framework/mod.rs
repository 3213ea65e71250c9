//! The gameplay framework: modes, login, player states, the match, spectators and HUDs.
//!
//! The runtime calls [`driver`], which keeps no state. All state is in the world's resources, where
//! game code reaches it. A game that uses nothing of this module gets no driver.
//!
//! | Folder | Job |
//! |---|---|
//! | [`mode`] | The game's rules: the `GameMode` trait, and how its hooks are run. |
//! | [`login`] | Who may join: bans, limits, accounts, and players who come back. |
//! | [`players`] | Those who have joined: their states, pawns, requests and views. |
//! | [`matches`] | The match's state, and the server's way from map to map. |

mod driver;
mod extensions;
mod hud;
mod installed;
mod login;
mod matches;
mod mode;
mod players;

pub(crate) use self::driver::install;
pub use self::extensions::FrameworkActor;
pub use self::hud::{Hud, Huds};
pub use self::login::{
    AccountHold, Accounts, Admission, Answer, Ban, BanError, BanTarget, GameSession, Login,
    Moderation, NoRoom,
};
pub(crate) use self::login::{
    OnlineSlots, comes_to_spectate, is_checked_after_proof, keeps_place_for, remembers,
};
pub use self::matches::{GameState, MatchFlow, MatchState};
pub(crate) use self::mode::{FrameworkRules, ModeFactory, is_same_name};
pub use self::mode::{GameMode, Handover, Modes};
pub use self::players::{
    Headcount, PlayerId, PlayerRequest, PlayerStart, PlayerState, Requests, Restarts, Roster,
    Scoreboard, Spectating,
};
pub(crate) use self::players::{RequestChannel, ViewChannel, held_places};
