//! A top-down shooter for the terminal. `docs/guide/arena.md` says which file shows which feature.
//!
//! `netcore-iroh/arena` builds the same modules, with a `reach` of its own.

mod arguments;
mod bots;
mod check;
mod commands;
mod discovery;
mod friends;
mod play;
mod reach;
mod serve;
mod server;
mod terminal;
mod ticket;
mod tools;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> std::process::ExitCode {
    commands::main()
}
