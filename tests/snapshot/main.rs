//! Taking, storing and restoring snapshots.

mod callbacks;
mod changed_game;
mod damage;
mod files;
mod fixtures;
mod island;
mod killed;
mod lasting;
mod levels;
mod links;
mod players;
mod spread;
mod values;
