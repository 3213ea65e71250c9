//! Modes, login, player states, spectators and HUDs, through the public API.

mod bans;
mod bots;
mod cast;
mod churn;
mod hud;
mod limits;
mod login;
mod maps;
mod match_states;
mod modes;
mod names;
mod pawns;
mod player_states;
mod reconnect;
mod sockets;
mod spectators;
mod split_screen;
