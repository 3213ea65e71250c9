//! Modes, login, player states, spectators and HUDs, through the public API.

mod bans;
mod bots;
mod cast;
mod churn;
mod hud;
mod limits;
#[path = "../behaviour/links.rs"]
mod links;
mod login;
mod maps;
mod match_states;
mod modes;
mod names;
mod pawns;
mod player_states;
mod reconnect;
#[path = "../behaviour/seeds.rs"]
mod seeds;
mod sockets;
mod spectators;
mod split_screen;
