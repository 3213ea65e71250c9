//! The example game arena, whose `host` can be joined from behind any router. All but `reach` is the
//! source of `examples/arena`.

#[path = "../../../examples/arena/arguments.rs"]
mod arguments;
#[path = "../../../examples/arena/bots.rs"]
mod bots;
#[path = "../../../examples/arena/check.rs"]
mod check;
#[path = "../../../examples/arena/commands.rs"]
mod commands;
#[path = "../../../examples/arena/discovery.rs"]
mod discovery;
#[path = "../../../examples/arena/friends.rs"]
mod friends;
#[path = "../../../examples/arena/play.rs"]
mod play;
mod reach;
#[path = "../../../examples/arena/serve.rs"]
mod serve;
#[path = "../../../examples/arena/server.rs"]
mod server;
#[path = "../../../examples/arena/terminal/mod.rs"]
mod terminal;
#[path = "../../../examples/arena/ticket.rs"]
mod ticket;
#[path = "../../../examples/arena/tools.rs"]
mod tools;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> std::process::ExitCode {
    commands::main()
}
